package main

import "github.com/urfave/cli/v2"

func bypassCommand() *cli.Command { return &cli.Command{Name: "bypass"} }
