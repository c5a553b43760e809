package main

import "github.com/urfave/cli/v2"

func getCommand() *cli.Command { return &cli.Command{Name: "get"} }
