package main

import (
	"fmt"

	"github.com/sec/sec/store"
	"github.com/urfave/cli/v2"
)

func initCommand() *cli.Command {
	return &cli.Command{
		Name:            "init",
		Usage:           "make a key and a store, or join the store of a clone",
		Flags:           []cli.Flag{userFlag(), storeFlag()},
		HideHelpCommand: true,
		Action:          initStore,
	}
}

func initStore(c *cli.Context) error {
	if _, err := exactly(c, 0); err != nil {
		return err
	}
	path, err := store.InitPath(c.String("store"), c.Bool("user"))
	if err != nil {
		return err
	}
	public, keyFile, err := store.EnsureKey()
	if err != nil {
		return err
	}
	if keyFile != "" {
		say("Made an age key in %s. Back it up: without it, nothing that you store can be read.", store.Display(keyFile))
	}
	if _, err := store.Create(path, public); err != nil {
		return err
	}
	fmt.Println(public)
	return nil
}
