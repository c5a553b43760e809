package main

import (
	"os"

	"github.com/sec/sec/cmd/sec/internal/demo"
	"github.com/urfave/cli/v2"
)

func demoCommand() *cli.Command {
	return &cli.Command{
		Name:  "demo",
		Usage: "show a command leaking a made-up secret, and then the same command under sec",
		Description: `It uses a throwaway key and store, reads none of yours, and leaves nothing behind.

Example:
   sec demo`,
		Action: func(c *cli.Context) error {
			if _, err := exactly(c, 0); err != nil {
				return err
			}
			sec, err := os.Executable()
			if err != nil {
				return err
			}
			transcript, err := demo.Run(sec)
			if err != nil {
				return err
			}
			_, err = os.Stdout.WriteString(transcript)
			return err
		},
	}
}
