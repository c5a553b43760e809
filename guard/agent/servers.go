package agent

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/internal/paths"
)

// Servers is the member of a client's settings that has its MCP servers by name. A stdio server
// has a "command" and "args" there. Wrapped, its command is the shell script, which is given
// the rest: that alone masks its errors, and what the client writes to disk before any hook.
type Servers struct {
	Key  string
	Site Site
	// Agent is the client's name.
	Agent string
}

// wrapper returns the words that go before a server's command. macOS takes
// the loader's variables from a script, so a server that sets one gets sec itself.
func (v Servers) wrapper(server gjson.Result) []string {
	// Codex's env_vars lists those that the server inherits.
	names := slices.Concat(server.Get("env.@keys").Array(), server.Get("env_vars").Array())
	isLoaders := func(name gjson.Result) bool { return strings.HasPrefix(name.Str, "DYLD_") }
	if self, err := paths.Self(); err == nil && slices.ContainsFunc(names, isLoaders) {
		return append([]string{self}, v.ownArguments()...)
	}
	return []string{v.Site.ShellScript()}
}

func (v Servers) ownArguments() []string {
	return []string{"hooks", "server", "--agent", v.Agent, "--"}
}

// wrapperLength returns how many words of a server's command and arguments are sec's.
func (v Servers) wrapperLength(server gjson.Result) int {
	if IsShellScript(server.Get("command").Str) {
		return 1
	}
	own := v.ownArguments()
	for i, word := range own {
		if server.Get(fmt.Sprint("args.", i)).Str != word {
			return 0
		}
	}
	return 1 + len(own)
}

// stdio returns the key of each server that the client starts, and which is wrapped or is not.
func (v Servers) stdio(s *Settings, wrapped bool) (keys []string) {
	for name, server := range s.Get(v.Key).ForEach {
		command, args := server.Get("command"), server.Get("args")
		isStdio := command.Type == gjson.String && (args.IsArray() || !args.Exists())
		if isStdio && (v.wrapperLength(server) > 0) == wrapped {
			keys = append(keys, v.Key+"."+gjson.Escape(name.Str))
		}
	}
	return keys
}

// Wrapped returns the key of each server that starts through sec.
func (v Servers) Wrapped(s *Settings) []string { return v.stdio(s, true) }

// Wrap is for a SettingsEdit's Add.
func (v Servers) Wrap(s *Settings) {
	v.Unwrap(s)
	for _, key := range v.stdio(s, false) {
		for _, word := range slices.Backward(v.wrapper(s.Get(key))) {
			s.SetList(key+".args", slices.Insert(s.Get(key+".args").Array(), 0, s.Get(key+".command")))
			s.Set(key+".command", Quote(word))
		}
	}
}

// Unwrap is for a SettingsEdit's Remove.
func (v Servers) Unwrap(s *Settings) (found bool) {
	for _, key := range v.stdio(s, true) {
		for range v.wrapperLength(s.Get(key)) {
			if args := s.Get(key + ".args").Array(); len(args) > 0 {
				s.Set(key+".command", Quote(args[0].Str))
				s.SetList(key+".args", args[1:])
				found = true
			}
		}
	}
	return found
}

// Review finds the servers in some settings that are not wrapped. Those in ours are an install away from it.
func (v Servers) Review(ours string, all ...*Settings) (findings []Finding) {
	const effect = "%s in %s is not masked at the source, so its errors reach the model as they are"
	for _, s := range all {
		for _, key := range v.stdio(s, false) {
			detail := fmt.Sprintf(effect, strings.Join(splitKey(key), "."), s.Path)
			if s.Path == ours {
				findings = append(findings, Fault("MCP servers", detail, v.Site.installCommand()))
			} else {
				findings = append(findings, Caution("MCP servers", detail,
					"define it in "+ours+", and run `"+v.Site.installCommand()+"`"))
			}
		}
	}
	return findings
}
