package main

import "github.com/urfave/cli/v2"

func maskCommand() *cli.Command { return &cli.Command{Name: "mask"} }
