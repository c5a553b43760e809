package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/guard/claude"
	"github.com/sec/sec/guard/codex"
	"github.com/sec/sec/guard/copilot"
	"github.com/sec/sec/guard/gemini"
	"github.com/sec/sec/guard/opencode"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/sweep"
)

// agents returns every agent that sec has an adapter for. The first is
// the one that `hooks run` speaks for unless told, and is always set up.
func agents() []agent.Agent {
	return []agent.Agent{
		claude.Agent{},
		codex.Agent{},
		copilot.Agent{},
		gemini.Agent{},
		opencode.Agent{},
	}
}

// agentsInUse returns the first agent, and each other whose folder exists.
func agentsInUse() (used []agent.Agent) {
	for i, a := range agents() {
		if i == 0 || agent.InUse(a) {
			used = append(used, a)
		}
	}
	return used
}

// agentsToExamine is agentsInUse, without the first for a user who has only others.
func agentsToExamine() []agent.Agent {
	used := agentsInUse()
	if len(used) > 1 && !agent.InUse(used[0]) {
		return used[1:]
	}
	return used
}

// profiles returns that of every agent, for the project round the absolute folder dir.
func profiles(dir string) (all []agent.Profile) {
	project := paths.Project(dir)
	for _, a := range agents() {
		all = append(all, a.Profile(project))
	}
	return all
}

// steeringVariables returns the patterns of the variables that steer any agent.
func steeringVariables() (patterns []string) {
	for _, a := range agents() {
		patterns = append(patterns, a.Profile("").SteeringVariables...)
	}
	return patterns
}

// agentPolicy returns the rules for an agent that started in project and is now in dir.
func agentPolicy(project, dir string) rules.Policy {
	policy := agent.Policy(agents(), project, dir)
	policy.Widens = widens
	return policy
}

func agentFlag(usage string) cli.Flag { return &cli.StringFlag{Name: "agent", Usage: usage} }

// chosenAgents returns the one that --agent names, or else the usual ones.
func chosenAgents(c *cli.Context, usual []agent.Agent) ([]agent.Agent, error) {
	if !c.IsSet("agent") {
		return usual, nil
	}
	var names []string
	for _, a := range agents() {
		name := a.Profile("").Name
		if name == c.String("agent") {
			return []agent.Agent{a}, nil
		}
		names = append(names, name)
	}
	return nil, hint.With(fmt.Errorf("there is no agent called %q", c.String("agent")),
		"--agent takes one of: %s", strings.Join(names, ", "))
}

// agentPlaces returns where the agents leave what they have seen.
func agentPlaces() (places sweep.Places) {
	for _, p := range profiles(agent.WorkingDir()) {
		places.Add(sweep.Places{
			Folders: p.Folders, Traces: p.Traces, Rewind: p.Rewind, Undo: p.Undo, Kept: p.Kept, Locks: p.Locks,
		})
	}
	return places
}
