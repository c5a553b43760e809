package protect

import (
	"fmt"
	"os"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/broker/proc"
	"github.com/sec/sec/guard"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/mask/jsonmask"
)

// The events under which the audit log lists what was masked at the source.
const (
	shellEvent  = "shell"
	serverEvent = "server"
)

// A Source is the place in an agent's session where a command or a server is started.
type Source struct {
	// Agent and Session are for the audit log.
	Agent, Session string
	// Dir is the working directory, and Project where the session started.
	Dir, Project string
	// TempDirs are as in Guard.
	TempDirs []string
	// HookKeys are members by which the first input shows a server to be someone's hook.
	HookKeys []string
	// Servers are where the client lists them.
	Servers []guard.ServerList
	// JSON is how a server's messages are laid out.
	JSON jsonmask.Options
}

// RunShell runs a shell command of the agent's under the mask, and returns its
// exit status. It leaves the environment as it is, and prints nothing of its own
// unless it fails. If the secrets cannot be loaded the command does not run.
func (s Source) RunShell(argv []string) (status int, err error) {
	if guard.SwitchedOff() {
		return runBare(argv)
	}
	known, err := s.load()
	if err != nil {
		return s.refuseToRun(shellEvent, err)
	}
	result, err := known.Checked(proc.Command{Argv: argv, Env: os.Environ(), Mask: known.Mask()}.Run())
	known.Flush()
	s.auditMasked(shellEvent, result.Masked)
	result.PassOnInterrupt()
	return result.Status, err
}

func (s Source) load() (*broker.Known, error) {
	talk := conversationOf(s.Session, s.Project, true)
	return broker.Load(broker.Scope{
		Dirs: []string{s.Dir, s.Project}, TempDirs: s.TempDirs,
		Shapes: true, Catch: true, Public: talk.public, Began: talk.began,
	})
}

func runBare(argv []string) (status int, err error) {
	result, err := proc.Command{Argv: argv, Env: os.Environ()}.Run()
	result.PassOnInterrupt()
	return result.Status, err
}

func (s Source) refuseToRun(event string, failure error) (status int, err error) {
	s.audit(guard.Record{Event: event, Outcome: guard.Failed, Cause: "check"})
	return proc.StatusFailed, hint.With(fmt.Errorf("not run, and its output withheld: %w", failure),
		"%s\n%s", hint.Of(failure), guard.WayOut())
}

// auditMasked records what the later layers will never see.
func (s Source) auditMasked(event string, names []string) {
	if len(names) > 0 {
		s.audit(guard.Record{Event: event, Outcome: guard.Found, Names: names})
	}
}

// audit fails in silence, since the log cannot be written from a client's sandbox.
func (s Source) audit(record guard.Record) {
	record.Agent, record.Session = s.Agent, s.Session
	_ = guard.Audit(record)
}
