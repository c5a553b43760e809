package main

import "github.com/urfave/cli/v2"

func putCommand() *cli.Command { return &cli.Command{Name: "put"} }
