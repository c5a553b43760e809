package main

import "github.com/urfave/cli/v2"

func storeFlag() cli.Flag {
	return &cli.StringFlag{Name: "store", Usage: "use the SOPS file at `PATH` as the project's store", EnvVars: []string{"SEC_STORE"}, TakesFile: true}
}

func userFlag() cli.Flag {
	return &cli.BoolFlag{Name: "user", Usage: "use your own store, which every project sees"}
}

func jsonFlag() cli.Flag {
	return &cli.BoolFlag{Name: "json", Usage: "print JSON"}
}
