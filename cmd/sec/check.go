package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/broker/proxy"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/guard/shell"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/store"
)

func checkCommand() *cli.Command {
	return &cli.Command{
		Name:      "check",
		Usage:     "say whether the rules would refuse a command to an agent, and why",
		ArgsUsage: "COMMAND-LINE",
		Description: `Nothing is run. Put the line in single quotes, or give - to read it from stdin.
It exits 0 if the line passes, 1 if it is refused or asked about, and 2 if the settings have a mistake.

Examples:
   sec check 'echo "${API_TOKEN:-unset}"'
   sec check --json - < deploy.sh`,
		Flags:        []cli.Flag{jsonFlag()},
		OnUsageError: couldNotLook,
		Action:       looking(check),
	}
}

type checkResult struct {
	Decision string   `json:"decision"`
	Rule     string   `json:"rule,omitempty"`
	Reason   string   `json:"reason,omitempty"`
	Advice   string   `json:"advice,omitempty"`
	Instead  string   `json:"instead,omitempty"`
	Problems []string `json:"problems,omitempty"`
}

func check(c *cli.Context) (refused, badSettings bool, err error) {
	line, asJSON, err := lineToCheck(c)
	if err != nil {
		return false, false, err
	}
	dir, err := os.Getwd()
	if err != nil {
		return false, false, err
	}
	project := paths.Project(dir)
	policy := agentPolicy(project, dir)
	v := policy.Judge(rules.Call{Kind: rules.Shell, Command: line, Dir: dir, Project: project})

	result := checkResult{
		Decision: v.Decision.String(), Rule: v.Rule, Reason: v.Reason, Advice: v.Advice, Instead: v.Instead,
	}
	for _, problem := range rules.Problems(policy.Settings) {
		result.Problems = append(result.Problems, problem.Error())
		fmt.Fprintln(os.Stderr, hint.Text(problem))
	}
	if result.Problems != nil {
		say("hint: mend or remove what is named above; until then the rest of the settings apply")
	}
	if asJSON {
		err = printJSON(result)
	} else {
		_, err = fmt.Println(strings.TrimSpace(result.Decision + " " + v.String()))
	}
	return v.Decision != rules.Pass, result.Problems != nil, err
}

// lineToCheck takes several arguments for the words of one command.
func lineToCheck(c *cli.Context) (line string, asJSON bool, err error) {
	args, asJSON := c.Args().Slice(), c.Bool("json")
	if len(args) == 2 && args[1] == "--json" {
		args, asJSON = args[:1], true
	}
	switch {
	case len(args) == 0:
		return "", false, usageError(c, "usage: sec check [--json] 'COMMAND-LINE'")
	case len(args) > 1:
		for _, arg := range args {
			if name, value, ok := strings.Cut(arg, "="); ok {
				line += hint.Quote(name) + "=" + hint.Quote(value) + " "
			} else {
				line += hint.Quote(arg) + " "
			}
		}
		return line, asJSON, nil
	case args[0] == "-":
		text, err := io.ReadAll(io.LimitReader(os.Stdin, shell.MaxSize+1))
		return string(text), asJSON, err
	}
	return args[0], asJSON, nil
}

// widens tells the rules whether a binding adds a host to those of a bound value.
// Where the store cannot be opened, it may.
func widens(b rules.Binding) bool {
	known, err := broker.Load(broker.Scope{Dirs: []string{b.Dir}, Store: b.Store, Env: b.Env, User: b.User}.Chosen())
	if err != nil {
		return true
	}
	bound, err := known.HostsOf(b.Name)
	if err != nil || len(bound) == 0 {
		return err != nil && !errors.Is(err, store.ErrNotFound)
	}
	return slices.ContainsFunc(b.Hosts, func(text string) bool {
		host, err := proxy.ParseHost(text)
		return err != nil || !proxy.HostsOf(bound).Cover(host)
	})
}
