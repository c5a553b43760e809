package codex

import (
	"cmp"
	_ "embed"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/broker/remote"
	"github.com/sec/sec/guard/agent"
)

//go:embed rerun.sh
var rerunScript string

// The client gives a server few variables, and may give a command none. These lead sec to its key and its state.
const chooseScript = `{{range $name, $value := .Data.Places}}[ "${ {{- $name}}-}" ] || export {{$name}}={{quote $value}}
{{end}}` + agent.ChooseByFlag

func placeVariables() []string {
	names := []string{"HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "SOPS_AGE_KEY_FILE", remote.AddressVariable}
	// In a box the key is the server's. A script may hold the path of its token, but not the token.
	if filepath.IsAbs(os.Getenv(remote.TokenVariable)) {
		names = append(names, remote.TokenVariable)
	}
	return names
}

func serverVariables() []string { return []string{"SEC_SERVER", "SEC_SERVER_TOKEN"} }

const (
	policyKey    = "shell_environment_policy"
	variablesKey = policyKey + ".set"
	includedKey  = policyKey + ".include_only"

	// The record has these before a variable's name. They mark the value that the settings had, for the
	// uninstall to put back; the one in force, which a command still gets; one of the placeVariables;
	// and a name that the install added to the list of those that commands get.
	replaced, earlier, place, included = "replaced ", "earlier ", "place ", "included "
	// served marks an install where `sec serve` does the masking, which commands and servers must then reach.
	served = "served"
)

// startVariables make bash and zsh read the rerun file. A bash that is the first of its line may skip BASH_ENV.
func startVariables(site agent.Site) [][2]string {
	return [][2]string{{"BASH_ENV", site.RerunScript()}, {"ZDOTDIR", site.ScriptsDir()}, {"SHLVL", "1"}}
}

func startsWithSec(s *agent.Settings) bool {
	return strings.HasSuffix(s.Get(variablesKey+".BASH_ENV").Str, agent.RerunSuffix)
}

// Site implements agent.Agent.
func (Agent) Site(project string) agent.Site {
	dir := configDir()
	if project != "" {
		dir = filepath.Join(project, ".codex")
	}
	return agent.Site{Dir: dir, Project: project, Entry: hooksFile(dir)}
}

// Prepare implements agent.Agent.
func (a Agent) Prepare(site agent.Site) (agent.Record, error) {
	config, err := agent.ReadSettings(configFile(site.Dir))
	if err != nil {
		return nil, err
	}
	record := agent.Record{}
	if startsWithSec(config) {
		record = site.Record()
	}
	for _, variable := range startVariables(site) {
		name := variable[0]
		if own := config.Get(variablesKey + "." + name); own.Exists() && !startsWithSec(config) {
			record[replaced+name] = own.Str
		}
		inForce := cmp.Or(record[replaced+name], a.Site("").Record()[replaced+name], os.Getenv(name))
		if name != "SHLVL" && inForce != "" && !strings.HasPrefix(inForce+"/", site.ScriptsDir()+"/") {
			record[earlier+name] = inForce
		}
	}
	needed := []string{"BASH_ENV", "ZDOTDIR", "SHLVL"}
	if os.Getenv(serverVariables()[0]) != "" {
		needed, record[served] = append(needed, serverVariables()...), "yes"
	}
	for _, name := range needed {
		if only := config.Get(includedKey).Array(); len(only) > 0 && !slices.ContainsFunc(only, is(name)) {
			record[included+name] = name
		}
	}
	for _, name := range placeVariables() {
		if value := os.Getenv(name); value != "" {
			record[place+name] = value
		}
	}
	return record, nil
}

func is(text string) func(gjson.Result) bool {
	return func(item gjson.Result) bool { return item.Str == text }
}

// recorded returns the variables that a record has under one mark.
func recorded(record agent.Record, mark string) map[string]string {
	variables := map[string]string{}
	for _, name := range append(placeVariables(), "BASH_ENV", "ZDOTDIR") {
		if value, ok := record[mark+name]; ok {
			variables[name] = value
		}
	}
	return variables
}

// Plan implements agent.Agent.
func (a Agent) Plan(site agent.Site, record agent.Record) (plan agent.Plan, err error) {
	scripts := agent.Scripts{Events: hookedEvents(), KeepsStandby: true, Choose: chooseScript, Rerun: rerunScript}
	scripts.Data = map[string]any{"Earlier": recorded(record, earlier), "Places": recorded(record, place)}
	if plan.Files, err = scripts.Files(a, site, record); err != nil {
		return plan, err
	}
	forZsh := plan.Files[len(plan.Files)-1]
	forZsh.Path = filepath.Join(site.ScriptsDir(), ".zshenv")
	plan.Files = append(plan.Files, forZsh)

	hooks := agent.SettingsEdit{Path: site.Entry}
	for _, e := range hookedEvents() {
		hooks.Hooks = append(hooks.Hooks, agent.HookGroup{Event: e.Name, JSON: `{"hooks": [` + hook(site, e) + `]}`})
	}
	saved, err := agent.ReadSettings(site.Entry)
	if err != nil {
		return plan, err
	}
	source, trust := sourceEdit(site, record), trust{site, saved}
	// Only the user's settings can trust a hook.
	trusting := agent.SettingsEdit{Path: configFile(configDir()), Add: trust.add, Remove: trust.remove}
	if site.Project == "" {
		plan.Edits = []agent.Edit{hooks.Edit(), both(source, trusting).Edit()}
	} else {
		plan.Edits = []agent.Edit{hooks.Edit(), source.Edit(), trusting.Edit()}
		plan.Notes = []string{"Codex reads a project's settings only in a folder that you have trusted."}
	}
	plan.Notes = append(plan.Notes, "Marked sec's own hooks as trusted in "+trusting.Path+
		". After you add an MCP server, run `sec hooks install` again.")
	return plan, nil
}

// both joins two edits of one file.
func both(first, second agent.SettingsEdit) agent.SettingsEdit {
	joined := first
	joined.Add = func(s *agent.Settings) {
		first.Add(s)
		second.Add(s)
	}
	joined.Remove = func(s *agent.Settings) bool {
		found := second.Remove(s)
		return first.Remove(s) || found
	}
	return joined
}

func servers(site agent.Site) agent.Servers {
	return agent.Servers{Key: "mcp_servers", Site: site, Agent: name}
}

// passedOn yields each list of the variables that the client passes on, with a name that the install puts there.
func passedOn(s *agent.Settings, site agent.Site, record agent.Record) iter.Seq2[string, string] {
	return func(yield func(list, name string) bool) {
		for _, key := range slices.Sorted(maps.Keys(record)) {
			filters := len(s.Get(includedKey).Array()) > 0
			if filters && strings.HasPrefix(key, included) && !yield(includedKey, record[key]) {
				return
			}
		}
		for _, server := range servers(site).Wrapped(s) {
			for _, name := range serverVariables() {
				if record[served] != "" && !yield(server+".env_vars", name) {
					return
				}
			}
		}
	}
}

// sourceEdit has commands and servers masked as they run.
func sourceEdit(site agent.Site, record agent.Record) agent.SettingsEdit {
	return agent.SettingsEdit{
		Path: configFile(site.Dir), Objects: []string{variablesKey, policyKey},
		Add: func(s *agent.Settings) {
			servers(site).Wrap(s)
			for _, variable := range startVariables(site) {
				s.Set(variablesKey+"."+variable[0], agent.Quote(variable[1]))
			}
			for list, name := range passedOn(s, site, record) {
				if items := s.Get(list).Array(); !slices.ContainsFunc(items, is(name)) {
					s.SetList(list, slices.Insert(items, 0, gjson.ParseBytes(agent.Quote(name))))
				}
			}
		},
		Remove: func(s *agent.Settings) bool {
			for list, name := range passedOn(s, site, record) {
				if items := s.Get(list).Array(); slices.ContainsFunc(items, is(name)) {
					s.SetList(list, slices.DeleteFunc(items, is(name)))
				}
			}
			if found := servers(site).Unwrap(s); !startsWithSec(s) {
				return found
			}
			for _, variable := range startVariables(site) {
				name := variable[0]
				if value, ok := record[replaced+name]; ok {
					s.Set(variablesKey+"."+name, agent.Quote(value))
				} else {
					s.Delete(variablesKey + "." + name)
				}
			}
			return true
		},
	}
}
