package agent

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/mask"
)

// The variable by which the layers know a canary, and the session that it is audited under.
const (
	CanaryVariable = "SEC_DOCTOR_TOKEN"
	CanarySession  = "sec-doctor"
)

// A Canary is a made-up secret, to be passed through the installed scripts.
type Canary struct {
	Exam
	Value string

	ctx     context.Context
	profile Profile
}

func newCanary(ctx context.Context, a Agent, exam Exam) Canary {
	return Canary{exam, "tok_" + rand.Text(), ctx, a.Profile(exam.Project)}
}

// Hook returns what the hook script makes of an event, which gains a session_id and a cwd.
func (c Canary) Hook(event map[string]any, args ...string) []byte {
	event["session_id"], event["cwd"] = CanarySession, c.Dir
	input, _ := json.Marshal(event)
	return c.Run(input, c.Site.HookScript(), args...)
}

// Run returns all that a program prints, in the environment that the client would give it.
func (c Canary) Run(input []byte, program string, args ...string) []byte {
	ctx, cancel := context.WithTimeout(c.ctx, watchdog+time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.WaitDelay, cmd.Stdin = c.Dir, time.Second, bytes.NewReader(input)
	cmd.Env = append(os.Environ(), CanaryVariable+"="+c.Value, "SHELL=/bin/sh")
	told := map[string]string{c.profile.SessionVariable: CanarySession, c.profile.ProjectVariable: c.Dir}
	for name, value := range told {
		if name != "" {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	out, _ := cmd.CombinedOutput()
	return out
}

// Judge passes a layer whose output has the marker where the canary was. covers says what the layer masks.
func (c Canary) Judge(layer string, out []byte, covers string) Finding {
	switch {
	case bytes.Contains(out, []byte(mask.Marker(CanaryVariable))) && !bytes.Contains(out, []byte(c.Value)):
		return Finding{Check: layer, Status: OK, Detail: "masked a canary in " + covers}
	case bytes.Contains(out, []byte("withheld")):
		return Fault(layer, "sec fails here, so everything is withheld",
			"mend the store if it is damaged, or else run `"+c.InstallCommand()+"`")
	}
	return Fault(layer, "did not mask a canary in "+covers, c.InstallCommand())
}

// EchoCanary is a command line that prints the canary.
const EchoCanary = `echo "$` + CanaryVariable + `"`

// ProveServer passes the canary through the shell script, as the error of a wrapped MCP server.
func (c Canary) ProveServer() Finding {
	const server = `printf '{"jsonrpc":"2.0","id":1,"error":{"message":"%s"}}\n' "$` + CanaryVariable + `"`
	return c.Judge("MCP wrapper", c.Run(nil, c.Site.ShellScript(), "/bin/sh", "-c", server), "a server's error")
}

// ProveHook judges the hook's reply to an event that has the canary. A notice for the person makes it a problem.
func (c Canary) ProveHook(layer, covers string, event map[string]any, args ...string) Finding {
	reply := c.Hook(event, args...)
	// A client may need what is not ASCII escaped.
	plain := jsontext.Value(bytes.Clone(reply))
	if plain.Canonicalize() == nil {
		reply = plain
	}
	finding := c.Judge(layer, reply, covers)
	notice := cmp.Or(gjson.GetBytes(reply, "systemMessage").Str, gjson.GetBytes(reply, "notice").Str)
	if finding.Status != OK || notice == "" {
		return finding
	}
	detail, fix, _ := strings.Cut(strings.TrimPrefix(notice, "sec: "), "\nhint: ")
	return Fault(layer, detail, fix)
}

// LastSession returns the events that the audit log has for the last of the client's
// sessions that had a given one. It shows which layers the client really loads.
func (c Canary) LastSession(with string) (events map[string]bool) {
	last, sessions := "", map[string]map[string]bool{}
	_, _ = guard.ReadAudit(func(r guard.Record) {
		anothers := r.Agent != "" && r.Agent != c.profile.Name
		noSession := r.Session == "" || r.Session == CanarySession
		if anothers || noSession || r.Outcome == guard.Bypassed {
			return
		}
		if sessions[r.Session] == nil {
			sessions[r.Session] = map[string]bool{}
		}
		sessions[r.Session][r.Event] = true
		if r.Event == with {
			last = r.Session
		}
	})
	return sessions[last]
}
