package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/internal/hint"
)

func auditCommand() *cli.Command {
	return &cli.Command{
		Name:  "audit",
		Usage: "show what the hooks have masked, refused and let by",
		Description: `Prints a record a line, oldest first. The log holds names and rules, never a value or a command.

Example:
   sec audit | tail
   sec audit --json | jq 'select(.outcome == "found")'`,
		Flags:  []cli.Flag{jsonFlag()},
		Action: showAudit,
	}
}

func showAudit(c *cli.Context) error {
	if c.Args().Present() {
		return hint.With(errors.New("audit takes no argument"), "to pick records: sec audit | grep WORD")
	}
	out := bufio.NewWriter(os.Stdout)
	encoder, asJSON, records := json.NewEncoder(out), c.Bool("json"), 0
	damaged, err := guard.ReadAudit(func(r guard.Record) {
		records++
		if asJSON {
			_ = encoder.Encode(r) // Flush reports it
		} else {
			fmt.Fprintln(out, r)
		}
	})
	if err != nil {
		return err
	}
	if err := out.Flush(); err != nil {
		return err
	}
	if damaged > 0 {
		fmt.Fprintf(os.Stderr, "sec: lines left out because they are not records: %d\n", damaged)
	} else if records == 0 {
		fmt.Fprintln(os.Stderr, "No hook has run yet.")
	}
	return nil
}
