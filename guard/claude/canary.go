package claude

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/mask"
)

// A canary is a made-up secret, which the layers know by its variable.
type canary struct {
	ctx   context.Context
	site  Site
	dir   string
	value string
}

const (
	canaryName    = "SEC_DOCTOR_TOKEN"
	canarySession = "sec-doctor"
)

// run returns what a script prints, given the event as JSON if there is one.
func (c canary) run(event map[string]any, script string, args ...string) []byte {
	ctx, cancel := context.WithTimeout(c.ctx, watchdog+time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, script, args...)
	cmd.Dir, cmd.WaitDelay = c.dir, time.Second
	cmd.Env = append(os.Environ(), canaryName+"="+c.value, "CLAUDE_CODE_SESSION_ID="+canarySession, "CLAUDE_PROJECT_DIR="+c.dir, "SHELL=/bin/sh")
	if event != nil {
		event["session_id"], event["cwd"] = canarySession, c.dir
		input, _ := json.Marshal(event)
		cmd.Stdin = bytes.NewReader(input)
	}
	out, _ := cmd.CombinedOutput()
	return out
}

// judge passes a layer whose output has the marker where the canary was.
func (c canary) judge(name string, out []byte, covers string) Check {
	switch {
	case bytes.Contains(out, []byte(mask.Marker(canaryName))) && !bytes.Contains(out, []byte(c.value)):
		return Check{Name: name, Detail: "masked a canary in " + covers}
	case bytes.Contains(out, []byte("withheld")):
		return Check{name, Fail, "sec fails here, so everything is withheld", "mend the store if it is damaged, or else run `" + c.site.installCommand() + "`"}
	}
	return Check{name, Fail, "did not mask a canary in " + covers, c.site.installCommand()}
}

func (c canary) shell() Check {
	if earlier := c.site.record().Runs; c.site.project != "" && earlier != "" {
		return Check{"shell prefix", Warn, fmt.Sprintf("not proved, as that would run %q on the project's say-so", earlier), "install without --project"}
	}
	out := c.run(nil, c.site.shellScript(), `echo "$`+canaryName+`" && pwd -P >| /dev/null`)
	return c.judge("shell prefix", out, "a command's output")
}

func (c canary) commandHooks() Check {
	out := c.run(map[string]any{
		"hook_event_name": postToolUse, "tool_name": "Bash", "tool_response": map[string]any{"stdout": c.value},
	}, c.site.hookScript(), postToolUse, "Bash")
	check := c.judge("command hooks", out, "a tool's result")
	if notice := gjson.GetBytes(out, "systemMessage").Str; check.Status == Pass && notice != "" {
		detail, fix, _ := strings.Cut(strings.TrimPrefix(notice, "sec: "), "\nhint: ")
		return Check{check.Name, Fail, detail, fix}
	}
	return check
}

// withoutFunctionHooks says what only the third layer covers.
const withoutFunctionHooks = "@-mentioned files, CLAUDE.md, changed-file reminders and the errors of remote MCP servers are not masked, " +
	"and a prompt with a secret is refused, not masked"

// functionHooks proves sec's side with the canary. Whether the client loads the module shows in the audit log.
func (c canary) functionHooks() Check {
	const name = "function hooks"
	if _, err := os.Stat(c.site.moduleFile()); err != nil {
		return Check{name, Fail, "the plugin is missing, so " + withoutFunctionHooks, c.site.installCommand()}
	}
	out := c.run(map[string]any{"hook_event_name": "session.append", "texts": []string{c.value}}, c.site.hookScript(), "module")
	check := c.judge(name, out, "a prompt or an attached file")
	if check.Status != Pass {
		return check
	}
	switch prompted, loaded := lastSession(); {
	case !prompted:
		return Check{name, Warn, check.Detail + ", but no session has shown yet that the client loads them; if it does not, " + withoutFunctionHooks,
			"send Claude Code a prompt, and run `sec doctor` again"}
	case !loaded:
		fix := "update Claude Code, or put CLAUDE_CODE_DISABLE_ATTACHMENTS=1 in its settings' env, which turns mentions and reminders off"
		if c.site.project != "" {
			fix = "start Claude Code in " + c.site.project + " and trust the folder, or install without --project; failing that, " + fix
		}
		return Check{name, Fail, "the client did not load them in its last session, so " + withoutFunctionHooks, fix}
	}
	check.Detail += ", and the client loaded them in its last session"
	return check
}

// lastSession reports whether any session has had a prompt, and whether function hooks ran in the last that did.
func lastSession() (prompted, loaded bool) {
	last, ran := "", map[string]bool{}
	_, _ = guard.ReadAudit(func(r guard.Record) {
		switch {
		case r.Session == "" || r.Session == canarySession || r.Outcome == guard.Bypassed:
		case r.Event == userPromptSubmit:
			last = r.Session
		case strings.Contains(r.Event, "."): // as only function hooks' events do
			ran[r.Session] = true
		}
	})
	return last != "", ran[last]
}
