// Command sec lets a coding agent or a CI job use a secret without the value
// reaching a model, a transcript or a log.
package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/broker/proc"
)

func main() {
	putOffCollection()
	proc.RunHelper(broker.DecodeMask)
	os.Exit(exitStatus(newApp().Run(os.Args)))
}

// putOffCollection lets the heap reach 32 MB before the first collection, and then puts the usual pace back.
// The libraries' start-up takes half of the usual 4 MB, and most runs are over before collecting would pay.
func putOffCollection() {
	const eightfold = 800
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(eightfold)
		runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, usual)
	}
}

func newApp() *cli.App {
	cli.VersionFlag = &cli.BoolFlag{Name: "version", Usage: "print the version", DisableDefaultText: true}
	app := &cli.App{
		Name:      "sec",
		Usage:     "use secrets without showing them",
		UsageText: "sec COMMAND [OPTION...] [ARGUMENT...]",
		Version:   releaseVersion(),
		Description: `Example:
   sec init
   sec put API_TOKEN
   sec run -s API_TOKEN -- ./deploy.sh
   sec hooks install`,
		Commands: []*cli.Command{
			demoCommand(), initCommand(), putCommand(), lsCommand(), rmCommand(), restoreCommand(), getCommand(),
			importCommand(), recipientsCommand(), mergeCommand(),
			bindCommand(), wrapCommand(), filterCommand(), serveCommand(), runCommand(), maskCommand(),
			hooksCommand(), checkCommand(), auditCommand(), bypassCommand(),
			sweepCommand(), doctorCommand(), completionCommand(),
		},
		Action: chooseCommand,
		CommandNotFound: func(c *cli.Context, _ string) {
			os.Exit(exitStatus(usageError(c, "there is no such command")))
		},
		OnUsageError: badOption,
		// Names may hold commas.
		DisableSliceFlagSeparator: true,
		// Errors are printed in one place, below.
		ExitErrHandler: func(*cli.Context, error) {},
	}
	setDefaults(app.Commands)
	return app
}

// version is set by the linker in a release.
var version string

// releaseVersion returns the release's version, or else the one that `go install` recorded.
func releaseVersion() string {
	if version != "" {
		return version
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return strings.TrimPrefix(build.Main.Version, "v")
	}
	return "(devel)"
}
