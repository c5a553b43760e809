package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/sec/sec/internal/hint"
	"github.com/urfave/cli/v2"
)

// looking makes the action of a command that exits 0 for clean, 1 for findings and 2 when it could not look.
func looking(look func(*cli.Context) (found, incomplete bool, err error)) cli.ActionFunc {
	return func(c *cli.Context) error {
		switch found, incomplete, err := look(c); {
		case errors.As(err, new(exitError)):
			return err
		case err != nil || incomplete:
			return exitError{2, err}
		case found:
			return exitError{1, nil}
		}
		return nil
	}
}

// couldNotLook keeps a mistyped option from passing for a finding.
func couldNotLook(c *cli.Context, err error, isSubcommand bool) error {
	return exitError{2, badOption(c, err, isSubcommand)}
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
