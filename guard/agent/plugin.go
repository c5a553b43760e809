package agent

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/mask/jsonmask"
)

// PluginEvent is the argument with which a plugin runs the hook script.
const PluginEvent = "module"

// Plugin is the protocol between sec and code of its own that runs inside a client. That sends
// {"hook_event_name", "tool_name", "session_id", "cwd", "project", "texts"}, and always gets an
// object back: "texts" if they changed, a "notice" for the person, or a "failure". In place
// of texts it may send a "tool_input", and gets an "input" if the tool is to run with that instead,
// or a "refusal" of its markers. An input that it calls "recorded" is never given values.
// Other rules are left to the client's own hook, which can ask.
type Plugin struct {
	Usual
	// Agent is the client's name.
	Agent string
	// JSON is as in its Profile.
	JSON jsonmask.Options
	// Tools, unless nil, are the client's.
	Tools Tools
}

// Traits implements guard.Client.
func (p Plugin) Traits() guard.Traits { return guard.Traits{Agent: p.Agent, CannotAsk: true} }

// Decode implements guard.Client.
func (p Plugin) Decode(input []byte) (*guard.Event, error) {
	fields, err := ReadFields(input)
	e := NewEvent(fields, fields.Text("project"))
	if e == nil {
		return nil, cmp.Or(err, ErrNoEvent)
	}
	if input := fields.Raw("tool_input"); input != nil && p.Tools != nil {
		e.Kind, e.Input = guard.ToolCall, input
		err := p.Tools.ReadToRestore(e)
		if string(fields.Raw("recorded")) == "true" {
			e.Rewrite = nil
		}
		return e, err
	}
	e.Kind, e.Content, e.JSON = guard.Reading, fields.Raw("texts"), p.JSON
	return e, err
}

// Encode implements guard.Client.
func (Plugin) Encode(_ *guard.Event, r guard.Reply) []byte {
	var reply Line
	if r.Outcome == guard.Failed {
		reply.Raw("failure", r.Content)
	} else {
		reply.Raw("texts", r.Content)
		reply.Raw("input", r.Input)
		if r.Refuses() && r.Verdict.Rule == rules.MarkerWrittenBack {
			reply.Text("refusal", r.Reason())
		}
		reply.Text("notice", strings.Join(r.Notices, "\n"))
	}
	return reply.Bytes()
}

// installedValues returns this machine's script and failure, and the limits, each declared with these words.
func installedValues(site Site, declare string) []byte {
	const values = `%[1]s script = %[2]s;
%[1]s failure = %[3]s;
%[1]s timeoutMs = %[4]d;
%[1]s maxScreened = %[5]d;
%[1]s patienceMs = %[6]d;
`
	return fmt.Appendf(nil, values, declare, Quote(site.HookScript()), Quote(failure()),
		watchdog.Milliseconds(), maxScreened, standbyPatience.Milliseconds())
}

// PluginFiles returns the files below root in source, as they are to lie below dir.
// One named installed.ts is replaced by this machine's values.
func PluginFiles(site Site, source fs.FS, root, dir string) (plugin []File, err error) {
	err = fs.WalkDir(source, root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(source, name)
		if entry.Name() == "installed.ts" {
			content = installedValues(site, "export const")
		}
		plugin = append(plugin, File{filepath.Join(dir, strings.TrimPrefix(name, root)), content, 0o644})
		return err
	})
	return plugin, err
}

// LonePlugin returns a plugin of one file, with this machine's values in place of its import of installed.ts.
// A client goes on in silence without a plugin that fails to load, so it imports no file that could go missing.
func LonePlugin(site Site, code, path string) File {
	before, after, _ := strings.Cut(code, `from "./installed.ts";`+"\n")
	before = before[:strings.LastIndexByte(before, '\n')+1]
	return File{path, fmt.Appendf(nil, "%s\n%s%s", before, installedValues(site, "const"), after), 0o644}
}
