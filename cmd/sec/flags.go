package main

import (
	"cmp"
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/internal/hint"
)

// withScopeFlags adds the options that choose a store to a command's own.
func withScopeFlags(own ...cli.Flag) []cli.Flag {
	return append(own,
		&cli.StringFlag{Name: "env", Usage: "use the environment `NAME`, which is sec.NAME.sops.yaml [$SEC_ENV]"},
		&cli.StringFlag{Name: "store", Usage: "use the SOPS file at `PATH` [$SEC_STORE]", TakesFile: true},
		&cli.BoolFlag{Name: "user", Usage: "use your own store, which every project sees"})
}

// scopeOf returns what those options say, before or after a subcommand's name. Call it after operands.
// Every command that uses a store comes through here, so it first puts right what an earlier sec has left.
func scopeOf(c *cli.Context) (scope broker.Scope, err error) {
	mendClone()
	finishRemovals()
	for _, level := range slices.Backward(c.Lineage()) {
		if level.Command == nil {
			continue
		}
		if level.IsSet("env") && level.String("env") == "" {
			// As from --env "$STAGE" with none set. The default environment would be a guess.
			return scope, hint.With(errors.New("--env is empty"), "name an environment, or leave the option out")
		}
		scope.Env = cmp.Or(level.String("env"), scope.Env)
		scope.Store = cmp.Or(level.String("store"), scope.Store)
		scope.User = scope.User || level.Bool("user")
	}
	return scope.Chosen(), nil
}

// targetOf returns the store that a command changes.
func targetOf(c *cli.Context) (string, error) {
	scope, err := scopeOf(c)
	if err != nil {
		return "", err
	}
	return scope.Target()
}

// editorOf returns an editor for that store, which it makes if it is the user's.
func editorOf(c *cli.Context) (*broker.Editor, error) {
	scope, err := scopeOf(c)
	if err != nil {
		return nil, err
	}
	path, err := scope.Writable()
	if err != nil {
		return nil, err
	}
	editor := scope.Edit(path)
	editor.Force = c.Bool("force")
	return editor, nil
}

func forceFlag() cli.Flag {
	return &cli.BoolFlag{Name: "force", Usage: "drop an uncommitted value even if it could not be restored"}
}

func jsonFlag() cli.Flag { return &cli.BoolFlag{Name: "json", Usage: "print JSON"} }
