package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/broker/proc"
	"github.com/sec/sec/internal/hint"
)

func maskCommand() *cli.Command {
	return &cli.Command{
		Name:  "mask",
		Usage: "copy standard input to standard output with every known value masked",
		Description: `Examples:
   kubectl logs api | sec mask
   sec mask --shapes < build.log > build.shareable.log`,
		Flags: withScopeFlags(
			&cli.BoolFlag{Name: "shapes", Usage: "also mask what looks like a secret, though no store holds it"},
		),
		Action: maskStdin,
	}
}

func maskStdin(c *cli.Context) error {
	if c.Args().Present() {
		return usageError(c, "this command reads standard input: sec mask < FILE")
	}
	scope, err := scopeOf(c)
	if err != nil {
		return err
	}
	scope.Shapes, scope.Catch = c.Bool("shapes"), true
	known, err := broker.Load(scope)
	if err != nil {
		return err
	}
	defer sayFaults(known)
	defer known.Flush()
	for _, skipped := range known.Skipped {
		if skipped.Handing {
			say("sec: the values in %s are not masked, as you have no key for it", hint.Printable(skipped.Path))
		}
	}
	if scope.Shapes {
		for _, problem := range known.Settings.Problems {
			say("sec: %v", problem)
		}
	}
	status, err := proc.MaskStdin(known.Matcher())
	if err == nil && known.Unreached() != nil {
		return fmt.Errorf("text was withheld, since %w", known.Unreached())
	}
	return exitError{status, err}
}
