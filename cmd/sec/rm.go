package main

import "github.com/urfave/cli/v2"

func rmCommand() *cli.Command { return &cli.Command{Name: "rm"} }
