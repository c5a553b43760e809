package main

import "github.com/urfave/cli/v2"

func recipientsCommand() *cli.Command { return &cli.Command{Name: "recipients"} }
