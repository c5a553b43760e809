package doctor

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/store"
)

// checkHooks examines each agent. Where there are several, a finding says whose it is.
func (e *exam) checkHooks(ctx context.Context) {
	keys := keyFiles()
	for _, a := range e.agents {
		for _, finding := range agent.Examine(ctx, a, e.dir, keys) {
			detail, title := hint.Printable(finding.Detail), a.Profile("").Title
			isAgents := finding.Check != "bypass"
			if len(e.agents) > 1 && isAgents && !strings.Contains(detail, title) {
				detail = title + ": " + detail
			}
			result := Result{finding.Check, Status(finding.Status), detail, hint.Printable(finding.Fix)}
			if !slices.Contains(e.results, result) {
				e.results = append(e.results, result)
			}
		}
	}
}

// keyFiles returns the files that the hooks take their keys from. SSH keys count where there is no age key.
func keyFiles() []string {
	if os.Getenv(store.KeyVariable) != "" {
		return nil
	}
	missing := func(path string) bool { return !files.Exists(path) }
	if found := slices.DeleteFunc(store.AgeKeyFiles(), missing); len(found) > 0 {
		return found
	}
	return slices.DeleteFunc(store.SSHKeyFiles(), missing)
}

// agentAssignments returns the variables that the agents' settings give to every command.
func (e *exam) agentAssignments() (found []assignment) {
	for _, a := range e.agents {
		profile := a.Profile(e.project())
		if profile.VariablesKey == "" {
			continue
		}
		for _, path := range paths.Distinct(profile.SettingsFiles) {
			text := readSmall(path)
			for name, value := range gjson.Get(text, profile.VariablesKey).ForEach {
				line := 1 + strings.Count(text[:value.Index], "\n")
				found = append(found, assignment{
					file: path, line: line, name: name.Str, value: value.String(), literal: true,
				})
			}
		}
	}
	return found
}

// ownKeyAdvice says what to do about a variable that holds an agent's own credential, or else returns "".
func (e *exam) ownKeyAdvice(variable string) string {
	for _, a := range e.agents {
		if profile := a.Profile(""); slices.Contains(profile.KeyVariables, variable) {
			return profile.KeyAdvice
		}
	}
	return ""
}
