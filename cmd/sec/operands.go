package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/sec/sec/internal/hint"
	"github.com/urfave/cli/v2"
)

// operands returns a command's arguments, and applies the options that stand
// among them: the parser stops at the first argument, as in `sec put NAME --user`.
func operands(c *cli.Context) ([]string, error) {
	// The parser has dropped a -- that stood before the first argument.
	typed := c.Lineage()[1].Args().Slice()
	if last := len(typed) - c.NArg() - 1; last >= 0 && typed[last] == "--" {
		return c.Args().Slice(), nil
	}
	var found []string
	for rest := c.Args().Slice(); len(rest) > 0; {
		word := rest[0]
		rest = rest[1:]
		if word == "--" {
			return append(found, rest...), nil
		}
		if len(word) < 2 || word[0] != '-' {
			found = append(found, word)
			continue
		}
		name, value, hasValue := strings.Cut(strings.TrimPrefix(word[1:], "-"), "=")
		i := slices.IndexFunc(c.Command.Flags, func(f cli.Flag) bool { return slices.Contains(f.Names(), name) })
		if i < 0 {
			return nil, usageError(c, "there is no such option")
		}
		if c.Command.Flags[i] == cli.HelpFlag {
			return nil, exitError{0, cli.ShowSubcommandHelp(c)}
		}
		if _, isSwitch := c.Command.Flags[i].(*cli.BoolFlag); isSwitch && !hasValue {
			value = "true"
		} else if !hasValue {
			if len(rest) == 0 {
				return nil, usageError(c, "--"+name+" needs a value")
			}
			value, rest = rest[0], rest[1:]
		}
		if c.Set(c.Command.Flags[i].Names()[0], value) != nil {
			return nil, usageError(c, "--"+name+" does not take that value")
		}
	}
	return found, nil
}

// exactly is operands for a command that takes count of them.
func exactly(c *cli.Context, count int) ([]string, error) {
	found, err := operands(c)
	if err == nil && len(found) != count {
		return nil, usageError(c, strings.TrimSpace("usage: "+c.Command.HelpName+" "+c.Command.ArgsUsage))
	}
	return found, err
}

// usageError never repeats what was typed, which may be a value.
func usageError(c *cli.Context, problem string) error {
	return hint.With(errors.New(problem), "see: %s --help", c.Command.HelpName)
}
