package main

import "github.com/urfave/cli/v2"

func sweepCommand() *cli.Command { return &cli.Command{Name: "sweep"} }
