package claude

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"text/template"
	"time"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/rules"
)

//go:embed scripts plugin/.claude-plugin plugin/hooks plugin/README.md
var embedded embed.FS

// Each limit lies inside the next, so that a hang is always answered by sec and never by the client.
const (
	watchdog      = guard.DefaultDeadline + 2*time.Second
	clientTimeout = 2 * watchdog
)

// files returns the scripts and the plugin, for the binary and the prefix that record names.
func (s Site) files(record record) ([]file, error) {
	failure := guard.Unchecked + "\nsec: its program is missing, crashed or hung\n" + guard.WayOut(guard.OffFile())
	values := map[string]any{
		"Binary": record.Binary, "Previous": prefixWords(record.Runs), "OffFile": guard.OffFile(),
		"Seconds": int(watchdog.Seconds()), "Failure": failure, "Fallbacks": fallbacks(failure),
		"Interpreter": "/bin/sh", "ServerShell": "/bin/sh",
	}
	if _, err := os.Stat("/bin/bash"); err == nil {
		// With these flags bash reads no start-up file.
		values["Interpreter"], values["ServerShell"] = "/bin/bash -p", "/bin/bash --norc -p"
	}
	scripts, err := template.New("").Funcs(template.FuncMap{"quote": guard.ShellQuote}).ParseFS(embedded, "scripts/*")
	if err != nil {
		return nil, err
	}
	var files []file
	for _, path := range []string{s.hookScript(), s.shellScript()} {
		var script bytes.Buffer
		if err := scripts.ExecuteTemplate(&script, filepath.Base(path)+".sh", values); err != nil {
			return nil, err
		}
		files = append(files, file{path, script.Bytes(), 0o755})
	}
	err = fs.WalkDir(embedded, "plugin", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := embedded.ReadFile(name)
		if entry.Name() == "installed.ts" {
			content = fmt.Appendf(nil, "export const script: string = %s;\nexport const failure: string = %s;\nexport const timeoutMs: number = %d;\n",
				quote(s.hookScript()), quote(failure), watchdog.Milliseconds())
		}
		files = append(files, file{filepath.Join(s.pluginDir(), strings.TrimPrefix(name, "plugin")), content, 0o644})
		return err
	})
	return files, err
}

// prefixWords splits a shell prefix as the client does: what follows the last " -" is flags.
func prefixWords(prefix string) []string {
	if i := strings.LastIndex(prefix, " -"); i > 0 {
		return append([]string{prefix[:i]}, strings.Fields(prefix[i:])...)
	}
	if prefix == "" {
		return nil
	}
	return []string{prefix}
}

// A fallback is what scripts/hook.sh prints in sec's place, when EVENT/TOOL matches the pattern.
type fallback struct{ Pattern, Reply string }

func fallbacks(failure string) []fallback {
	var all []fallback
	add := func(pattern string, e guard.Event, r guard.Reply) {
		all = append(all, fallback{e.Name + "/" + pattern, strings.TrimSpace(string(Client{}.Encode(&e, r)))})
	}
	notices := []string{"sec: " + failure}
	refusal := guard.Reply{Verdict: rules.Verdict{Decision: rules.Deny, Rule: guard.FailureRule, Reason: failure}}
	add("*", guard.Event{Kind: guard.ToolCall, Name: preToolUse}, refusal)
	add("*", guard.Event{Kind: guard.Prompt, Name: userPromptSubmit}, refusal)
	add("*", guard.Event{Kind: guard.SessionStart, Name: sessionStart}, guard.Reply{Notices: notices})
	add("*", guard.Event{Kind: guard.SessionEnd, Name: sessionEnd}, guard.Reply{Notices: notices})
	for _, form := range append(forms(), form{tool: "*"}) {
		e := guard.Event{Kind: guard.Reading, Name: postToolUse, Tool: form.tool}
		add(form.tool, e, guard.Reply{Content: Client{}.Withheld(&e, failure)})
	}
	return all
}
