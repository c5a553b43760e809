package main

import (
	"fmt"
	"os"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/broker/proc"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/settings"
	"github.com/urfave/cli/v2"
)

func maskCommand() *cli.Command {
	return &cli.Command{
		Name:  "mask",
		Usage: "copy standard input to standard output with every known value masked",
		Description: `Examples:
   kubectl logs api | sec mask
   sec mask --shapes < build.log > build.shareable.log`,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "shapes", Usage: "also mask what looks like a secret, though no store holds it"},
			storeFlag(),
		},
		Action: maskStdin,
	}
}

func maskStdin(c *cli.Context) error {
	if c.Args().Present() {
		return usageError(c, "this command reads standard input: sec mask < FILE")
	}
	known, err := broker.Load(broker.Scope{Store: c.String("store")})
	if err != nil {
		return err
	}
	for _, skipped := range known.Skipped {
		say("sec: the values in %s are not masked, as you have no key for it", hint.Printable(skipped.Path))
	}
	matcher := known.Matcher()
	if c.Bool("shapes") {
		dir, _ := os.Getwd() // without one, the user's settings still apply
		applied := settings.Load(dir)
		for _, problem := range applied.Problems {
			say("sec: %v", problem)
		}
		shapes := broker.NewShapes(broker.ShapeOptions(applied.Shapes))
		defer func() {
			if err := shapes.Degraded(); err != nil {
				fmt.Fprintln(os.Stderr, hint.Text(err))
			}
		}()
		matcher = matcher.With(shapes)
	}
	status, err := proc.MaskStdin(matcher)
	return exitError{status, err}
}
