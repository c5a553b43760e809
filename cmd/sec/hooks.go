package main

import "github.com/urfave/cli/v2"

func hooksCommand() *cli.Command { return &cli.Command{Name: "hooks"} }
