// Command sec lets a coding agent or a CI job use a secret without the value
// reaching a model, a transcript or a log.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/broker/proc"
	"github.com/sec/sec/internal/hint"
)

func main() {
	proc.RunHelper(broker.DecodeMask)
	os.Exit(exitStatus(newApp().Run(os.Args)))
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
			runCommand(), maskCommand(),
			hooksCommand(), checkCommand(), auditCommand(), bypassCommand(),
			sweepCommand(), doctorCommand(), completionCommand(),
		},
		Action:          chooseCommand,
		CommandNotFound: func(c *cli.Context, _ string) { os.Exit(exitStatus(usageError(c, "there is no such command"))) },
		OnUsageError:    badOption,
		// Names may hold commas.
		DisableSliceFlagSeparator: true,
		// Errors are printed in one place, below.
		ExitErrHandler: func(*cli.Context, error) {},
	}
	setDefaults(app.Commands)
	return app
}

// exitError ends sec with a chosen status, and says why if err is not nil.
type exitError struct {
	status int
	err    error
}

func (e exitError) Error() string { return fmt.Sprint(e.err) }
func (e exitError) Unwrap() error { return e.err }

// exitStatus prints err, and returns the status that it stands for.
func exitStatus(err error) int {
	if err == nil {
		return 0
	}
	exit, ok := errors.AsType[exitError](err)
	if !ok {
		exit = exitError{1, err}
	}
	if exit.err != nil {
		fmt.Fprintln(os.Stderr, hint.Text(exit.err))
	}
	return exit.status
}
