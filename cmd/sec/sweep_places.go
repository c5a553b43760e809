package main

import (
	"path/filepath"
	"slices"

	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/sweep"
)

// agentPlaces returns where the agents leave what they have seen.
func agentPlaces() (places sweep.Places) {
	all := profiles(agent.WorkingDir())
	for _, p := range profilesWithoutAdapter() {
		if !slices.ContainsFunc(all, func(adapted agent.Profile) bool { return adapted.Name == p.Name }) {
			all = append(all, p)
		}
	}
	for _, p := range all {
		places.Add(sweep.Places{Folders: p.Folders, Traces: p.Traces, Rewind: p.Rewind, Kept: p.Kept, Locks: p.Locks})
	}
	return places
}

// profilesWithoutAdapter are agents that sec sweeps up after, though it has no hooks for them.
func profilesWithoutAdapter() []agent.Profile {
	gemini := agent.Profile{Name: "gemini"}
	add := func(p *agent.Profile, dir string, traces, kept []string) {
		p.Folders = append(p.Folders, dir)
		p.Traces = append(p.Traces, paths.Patterns(dir, traces...)...)
		p.Kept = append(p.Kept, paths.Patterns(dir, kept...)...)
	}
	for _, home := range []string{paths.Home(), agent.Folder("GEMINI_CLI_HOME", "")} {
		add(&gemini, filepath.Join(home, ".gemini"),
			[]string{"tmp/*/{chats,tool-outputs}/**", "tmp/*/{logs.json,shell_history}", "tmp/**/background-*.log"},
			[]string{"*oauth*.json", "settings.json", "{extensions,hooks,skills}/**"})
	}
	return []agent.Profile{gemini}
}
