package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/protect"
	"github.com/sec/sec/internal/hint"
)

func bypassCommand() *cli.Command {
	return &cli.Command{
		Name:  "bypass",
		Usage: "lift the hooks' refusals for a while, or switch sec off",
		Description: `With no flag it says what is in force. Starting a bypass needs a terminal, and is audited.
For one command, the agent can put SEC_BYPASS=1 before it, and you are asked.

Example:
   sec bypass --for 2m --reason 'reset the branch'
   sec bypass --until-revoked
   sec bypass --revoke`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "for", Usage: "lift refusals for `DURATION`, such as 90s or 2m; masking goes on"},
			&cli.BoolFlag{Name: "until-revoked", Usage: "switch everything off, masking too"},
			&cli.BoolFlag{Name: "revoke", Usage: "end either kind of bypass"},
			&cli.StringFlag{Name: "reason", Usage: "put `TEXT` in the audit log"},
		},
		Action: bypass,
	}
}

func bypass(c *cli.Context) error {
	lift, off, revoke := c.IsSet("for"), c.Bool("until-revoked"), c.Bool("revoke")
	starts := lift || off
	bothStarts, startsAndEnds := lift && off, starts && revoke
	reasonAlone := c.IsSet("reason") && !starts && !revoke
	atTerminal := term.IsTerminal(int(os.Stdin.Fd())) || term.IsTerminal(int(os.Stdout.Fd()))
	duration, _ := time.ParseDuration(c.String("for"))
	var change string
	var err error
	switch {
	case c.Args().Present(), bothStarts, startsAndEnds, reasonAlone:
		return hint.With(errors.New("bypass takes one of --for, --until-revoked and --revoke"), "sec bypass --for 2m")
	case lift && duration <= 0:
		return hint.With(errors.New("--for needs a time above zero, with its unit"), "sec bypass --for 2m")
	case starts && !atTerminal:
		return hint.With(errors.New("a bypass is for the person to start, and needs a terminal"),
			"run it yourself, in a terminal of your own")
	case lift:
		change, err = "for "+duration.String(), guard.Lift(time.Now().Add(duration))
	case off:
		change, err = "until revoked", guard.SwitchOff()
	case revoke:
		change, err = "revoked", guard.Revoke()
	default:
		fmt.Println(guard.BypassState())
		return nil
	}
	if err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, guard.BypassState())
	dir, _ := os.Getwd()
	if err := protect.AuditBypass(change, c.String("reason"), dir); err != nil {
		fmt.Fprintln(os.Stderr, hint.Text(err))
	}
	return nil
}
