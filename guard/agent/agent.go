// Package agent is all that the adapters for coding agents share.
//
// An adapter implements [Agent], and says only what is particular to its client:
// the JSON of its events, where its files lie, and which entries its settings need.
// The rest is here:
//
//   - [Profile] is the client as plain data, for the rules, the sweep and the doctor.
//   - [Install] carries out a [Plan] with a backup, and [Uninstall] undoes it.
//   - [Scripts] start sec, and answer for it when it is missing, crashes or hangs.
//   - [Settings] edits JSON and TOML, and keeps their comments and order.
//   - [ReadEvent], [Tools] and [Answer] read events and calls, and write replies.
//   - [Examine] proves an install with a [Canary].
//
// Nothing here opens a store, so neither does an adapter.
package agent

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/internal/settings"
	"github.com/sec/sec/mask/jsonmask"
)

// An Agent fits sec to one client.
type Agent interface {
	// Profile describes the client in the project with that root. Every hook asks, so it opens no file.
	Profile(project string) Profile
	// Client returns the protocol for an event, which the hook script names. The name may be empty.
	Client(event string) guard.Client

	// Site says where an install goes: for the project with that root, or for the user if that is empty.
	// It is the zero Site if the client has no hooks for one project.
	Site(project string) Site
	// Prepare fails if the hooks cannot go to the site. Otherwise it returns what Plan must know
	// of the client as it is now, which is kept for the uninstall.
	Prepare(Site) (Record, error)
	// Plan returns the changes that install sec. It changes nothing itself.
	Plan(Site, Record) (Plan, error)

	// Prove passes a canary through each layer that is installed.
	Prove(Canary) []Finding
	// Review looks for what takes a layer away, or leaks past all of them.
	Review(Exam) []Finding
}

// A Profile is what the rest of sec needs to know of a client. Paths are absolute, and need not exist.
type Profile struct {
	// Name is what --agent and the audit log call the client, and Title what people do.
	Name, Title string

	// Folders are where the client leaves what it has seen. The sweep searches them.
	Folders []string
	// Traces match the files there that may be mended: transcripts, saved results, logs and
	// histories. Rewind matches the copies from which the client restores a file, where a
	// marker could take a value's place. Both are patterns, as Patterns makes them.
	Traces, Rewind []string
	// Undo names the members of a trace's JSON that have a file before and after an edit, if a rewind reads them.
	Undo [][2]string
	// Kept matches the client's login, settings and code. They are never mended, even if the person names them.
	Kept []string
	// Locks has the lock that the client takes before it writes to a trace, by the trace's path.
	Locks map[string]func(path string) (unlock func(), err error)

	// SettingsFiles may hold sec's hooks or switch them off. The later ones take precedence.
	SettingsFiles []string
	// SettingsComments says that the client allows comments in those that are JSON.
	SettingsComments bool
	// VariablesKey is the member of those files whose variables every command inherits.
	VariablesKey string
	// Rules is what else keeps the hooks in force. Policy adds the SettingsFiles, the ProjectVariable and
	// the HookWords that every install has.
	Rules rules.Agent

	// SessionVariable and ProjectVariable are where the client names its session and the project's root.
	SessionVariable, ProjectVariable string
	// TempDirs are where the client's sandbox lets a command write, and sec may leave records for the memory.
	TempDirs []string
	// HookKeys are members of every hook's event. They tell a hook from an MCP server,
	// in a client that starts both in the same way.
	HookKeys []string
	// Servers are the lists, in order of precedence, of the servers that the client starts through sec's shell script.
	Servers []guard.ServerList
	// SteeringVariables make the client run other code or read other settings. They are patterns for path.Match.
	SteeringVariables []string
	// KeyVariables hold the client's own credential, and KeyAdvice says what to do instead.
	KeyVariables []string
	KeyAdvice    string

	// JSON is how the client lays out results.
	JSON jsonmask.Options
	// API is how the client is pointed at another address for its model.
	API ModelAPI
}

// InUse reports whether the user has the client's folder.
func InUse(a Agent) bool { return files.Exists(a.Site("").Dir) }

// Policy returns the rules for an agent that started in project and is now in dir. They keep
// it from the bypass files, and from what Install wrote for any of the agents.
func Policy(agents []Agent, project, dir string) rules.Policy {
	policy := rules.Policy{
		Settings:  settings.Load(project, dir),
		Protected: []string{guard.OffFile(), guard.LiftFile()},
	}
	root := paths.Project(project)
	for _, a := range agents {
		profile := a.Profile(root)
		policy.Protected = append(policy.Protected, a.Site("").owned()...)
		policy.Protected = append(policy.Protected, a.Site(root).owned()...)
		own := profile.Rules
		own.SettingsFiles = settingsFiles(a, root, project)
		own.HookWords = append(own.HookWords, hookScriptSuffix, shellScriptSuffix, "hooks run")
		own.Folders = map[string]string{profile.ProjectVariable: project}
		maps.Copy(own.Folders, profile.Rules.Folders)
		policy.Agents = append(policy.Agents, own)
	}
	return policy
}

// settingsFiles returns those of a project's root, and then those of a folder in it where a session may start.
func settingsFiles(a Agent, root, dir string) []string {
	all := a.Profile(root).SettingsFiles
	for _, path := range a.Profile(paths.Resolved(dir)).SettingsFiles {
		if !slices.Contains(all, path) {
			all = append(all, path)
		}
	}
	return all
}

// AndUsual returns the client's folder and, if a variable has moved that, the usual one, for what was left there.
func AndUsual(dir, belowHome string) []string {
	return slices.Compact([]string{dir, filepath.Join(paths.Home(), belowHome)})
}

// Folder returns the folder that a variable names, or else the usual one below the home folder.
func Folder(variable, belowHome string) string {
	if named := os.Getenv(variable); named != "" {
		if dir, err := filepath.Abs(named); err == nil {
			return dir
		}
	}
	return filepath.Join(paths.Home(), belowHome)
}
