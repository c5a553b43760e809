package agent

import (
	"bytes"
	"embed"
	"fmt"
	"strings"
	"text/template"
	"time"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
)

//go:embed scripts
var scripts embed.FS

// Each limit lies inside the next, so that a hang is always answered by sec and never by the client.
const (
	watchdog = guard.DefaultDeadline + 2*time.Second
	// ClientTimeout is the time that the client's settings should allow a hook.
	ClientTimeout = 2 * watchdog
)

// Scripts describes the shell scripts through which a client starts sec.
type Scripts struct {
	// Events are those that the client runs the hook script for, each with its Kind and Name. Without sec
	// the script cannot read an event, and answers by its arguments: that Name and, if given here, a Tool.
	Events []guard.Event
	// Screened names those of them that a plugin puts to its standby first. See StandbyVariable.
	Screened []string
	// KeepsStandby has the hook script itself put calls and readings to a standby first. See StandbyFolder.
	KeepsStandby bool
	// Choose, if not empty, asks for a shell script, and is a template for the lines that open it.
	// They set sec_kind to shell, server or hook, which is run unmasked, and "$@" to the command.
	// They can use quote, .PlainShell, which reads no start-up file, and .Data.
	Choose string
	// Rerun, if not empty, asks for a file that a command's shell reads first, and is a template for the
	// lines that open it. They set "$@" to the shell that is to run $sec_line under the mask, or empty that line.
	Rerun string
	Data  any
}

// ChooseByFlag is the Choose of a client whose commands come by the rerun file, and its servers by their entries.
const ChooseByFlag = `sec_kind=server
[ "$1" = --shell ] && sec_kind=shell && shift`

// scriptValues are what the templates see.
type scriptValues struct {
	Profile
	Data                           any
	Binary, OffFile, Failure       string
	Interpreter, PlainShell        string
	ShellScript                    string
	PluginEvent, StartEvent        string
	StandbyEvent, StandbyVariable  string
	StandbyFolders, ClientVariable string
	Screened, Asked                []string
	Seconds                        float64
	Fallbacks                      []fallback
	ForVisitors                    string
	Refusal                        string
	RefusalStatus                  int
}

// A fallback is what the hook script prints in sec's place, when EVENT/TOOL matches the pattern.
type fallback struct{ Pattern, Reply string }

// Files returns the scripts for a site.
func (s Scripts) Files(a Agent, site Site, record Record) ([]File, error) {
	functions := template.FuncMap{"quote": quoteForSh, "join": strings.Join}
	templates, err := template.New("").Funcs(functions).ParseFS(scripts, "scripts/*")
	if err != nil {
		return nil, err
	}
	for name, text := range map[string]string{"choose": s.Choose, "rerun": s.Rerun} {
		if _, err := templates.New(name).Parse(text); err != nil {
			return nil, err
		}
	}
	wanted := [][2]string{{"hook.sh", site.HookScript()}}
	if s.Choose != "" {
		wanted = append(wanted, [2]string{"shell.sh", site.ShellScript()})
	}
	if s.Rerun != "" {
		wanted = append(wanted, [2]string{"rerun.sh", site.RerunScript()})
	}
	values := s.values(a, site, record)
	var written []File
	for _, script := range wanted {
		var text bytes.Buffer
		if err := templates.ExecuteTemplate(&text, script[0], values); err != nil {
			return nil, err
		}
		written = append(written, File{script[1], text.Bytes(), 0o755})
	}
	return written, nil
}

func (s Scripts) values(a Agent, site Site, record Record) scriptValues {
	v := scriptValues{
		Profile: a.Profile(site.Project), Data: s.Data,
		Binary: record[binaryKey], OffFile: guard.OffFile(), Failure: failure(),
		Interpreter: "/bin/sh", PlainShell: "/bin/sh", ShellScript: site.ShellScript(),
		PluginEvent: PluginEvent, Seconds: watchdog.Seconds(),
		StandbyEvent: StandbyEvent, StandbyVariable: StandbyVariable, Screened: s.Screened,
		StandbyFolders: standbyFolders(), ClientVariable: ClientVariable,
	}
	if files.Exists("/bin/bash") {
		// With these flags bash reads no start-up file.
		v.Interpreter, v.PlainShell = "/bin/bash -p", "/bin/bash --norc -p"
	}
	refusal, status := a.Client("").Refuse("sec: " + v.Failure)
	v.Refusal, v.RefusalStatus = string(refusal), status

	if site.Project != "" {
		// A Visitor runs a project's hooks without their arguments.
		v.ForVisitors = strings.TrimSpace(string(BlockAnything("sec: " + v.Failure)))
	}

	var anyTool []fallback
	for _, e := range s.Events {
		if e.Kind == guard.SessionStart {
			v.StartEvent = e.Name
		}
		if s.KeepsStandby && (e.Kind == guard.ToolCall || e.Kind == guard.Reading) {
			v.Asked = append(v.Asked, e.Name)
		}
		reply := strings.TrimSpace(string(failedReply(a.Client(e.Name), &e)))
		if e.Tool == "" {
			anyTool = append(anyTool, fallback{e.Name + "/*", reply})
		} else {
			v.Fallbacks = append(v.Fallbacks, fallback{e.Name + "/" + e.Tool, reply})
		}
	}
	v.Fallbacks = append(v.Fallbacks, anyTool...)
	return v
}

// failure is what the model and the person read when a script or a plugin answers for sec.
func failure() string {
	return guard.Unchecked + "\nsec: its program is missing, crashed or hung\n" + guard.WayOut()
}

// failedReply refuses or withholds an event, or else tells the person.
func failedReply(client guard.Client, e *guard.Event) []byte {
	reply := guard.Reply{Outcome: guard.Failed}
	switch e.Kind {
	case guard.ToolCall, guard.Prompt:
		reply.Verdict = rules.Verdict{Decision: rules.Deny, Rule: guard.FailureRule, Reason: failure()}
	case guard.Reading:
		reply.Content = client.Withheld(e, failure())
	default:
		reply.Notices = []string{"sec: " + failure()}
	}
	return client.Encode(e, reply)
}

// quoteForSh is hint.Quote for a plain sh, which lacks the $'…' that a line break or a tab would be given.
func quoteForSh(text string) (string, error) {
	var word strings.Builder
	for {
		end := strings.IndexAny(text+"\n", "\t\n")
		piece := hint.Quote(text[:end])
		if strings.HasPrefix(piece, "$'") {
			return "", fmt.Errorf("a script cannot hold %s", piece)
		}
		word.WriteString(piece)
		if end == len(text) {
			return word.String(), nil
		}
		word.WriteString("'" + text[end:end+1] + "'")
		text = text[end+1:]
	}
}
