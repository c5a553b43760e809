package main

import (
	"errors"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/broker/proc"
	"github.com/sec/sec/internal/hint"
)

func runCommand() *cli.Command {
	return &cli.Command{
		Name:      "run",
		Usage:     "run a command with the values that it names, and mask its output",
		ArgsUsage: "-- COMMAND...",
		Description: `Every known value is masked, whether or not the command was given it.
Your own shell would expand $API_TOKEN too early, so leave that to an inner one.

Examples:
   sec run -s API_TOKEN -- sh -c 'curl -H "Authorization: Bearer $API_TOKEN" "$URL"'
   sec run --env prod --all -- ./deploy.sh
   sec run --all --env-file .env -- npm start
   sec run -s PGPASSWORD=db.password -- psql
   sec run --file KUBECONFIG=PROD_KUBECONFIG -- kubectl get pods
   sec run --stdin REGISTRY_TOKEN -- docker login -u ci --password-stdin

The exit status is the command's, or 125 if sec failed, 126 if the command
could not be run and 127 if it was not found.`,
		Flags: withScopeFlags(
			&cli.StringSliceFlag{Name: "s", Usage: "set the value `NAME` as a variable; ENV=NAME renames it"},
			&cli.BoolFlag{Name: "all", Usage: "set each value of the project's that you have not set"},
			&cli.StringSliceFlag{Name: "env-file", Usage: "set the rest from the .env file at `PATH`", TakesFile: true},
			&cli.StringSliceFlag{Name: "file", Usage: "with `ENV=NAME`, set ENV to a file that holds the value"},
			&cli.StringSliceFlag{Name: "stdin", Usage: "feed the value `NAME` to the command's stdin"},
		),
		OnUsageError: func(c *cli.Context, err error, sub bool) error {
			const order = "sec's flags come first, then --, then the command: sec run -s NAME -- COMMAND"
			return exitError{proc.StatusFailed, hint.With(badOption(c, err, sub), order)}
		},
		Action: run,
	}
}

func run(c *cli.Context) error {
	grant, err := requestedGrant(c)
	if err != nil {
		return exitError{proc.StatusFailed, err}
	}
	for _, note := range grant.Notes {
		say("sec: %s", note)
	}
	result, err := grant.Run(auditUse)
	notes := grant.Afterwards
	if len(result.Masked) > 0 {
		notes = append(notes, "masked in this output: "+strings.Join(result.Masked, ", "))
	}
	if len(notes) > 0 && result.MidLine {
		writeNote("\n")
	}
	for _, note := range notes {
		writeNote("sec: " + note + "\n")
	}
	result.PassOnInterrupt()
	return exitError{result.Status, err}
}

// writeNote goes round os.Stderr, which would end sec with SIGPIPE,
// and lose the command's status, if the reader has gone.
func writeNote(text string) { _, _ = syscall.Write(syscall.Stderr, []byte(text)) }

func requestedGrant(c *cli.Context) (*broker.Grant, error) {
	request := broker.Request{
		Argv: c.Args().Slice(), Variables: c.StringSlice("s"), Files: c.StringSlice("file"), All: c.Bool("all"),
		EnvFiles: c.StringSlice("env-file"),
	}
	if len(request.Argv) == 0 {
		return nil, hint.With(errors.New("there is no command to run"), "sec run -s NAME -- COMMAND")
	}
	if names := c.StringSlice("stdin"); len(names) > 1 || len(names) == 1 && names[0] == "" {
		return nil, errors.New("--stdin takes one name")
	} else if len(names) == 1 {
		request.Stdin = names[0]
	}
	scope, err := scopeOf(c)
	if err != nil {
		return nil, err
	}
	scope.Keys, scope.Steering = request.Keys(), steeringVariables()
	known, err := broker.Load(scope)
	if err != nil {
		return nil, err
	}
	defer sayFaults(known)
	return known.Grant(request)
}
