package main

import (
	"fmt"
	"os"

	"github.com/sec/sec/cmd/sec/internal/completion"
	"github.com/urfave/cli/v2"
)

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print a script that completes commands, options and stored names",
		ArgsUsage: "bash|zsh|fish",
		Description: `Examples:
   eval "$(sec completion bash)"    # in ~/.bashrc
   eval "$(sec completion zsh)"     # in ~/.zshrc, after compinit
   sec completion fish > ~/.config/fish/completions/sec.fish`,
		// What the scripts call.
		Flags:  []cli.Flag{&cli.BoolFlag{Name: "words", Hidden: true}},
		Action: complete,
	}
}

func complete(c *cli.Context) error {
	if c.Bool("words") {
		for _, candidate := range completion.Candidates(c.App.Commands, c.Args().Slice()) {
			fmt.Println(candidate)
		}
		return nil
	}
	script, ok := completion.Script(c.Args().First())
	if !ok || c.NArg() != 1 {
		return usageError(c, "name one shell: bash, zsh or fish")
	}
	_, err := os.Stdout.Write(script)
	return err
}
