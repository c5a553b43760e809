package claude

import (
	"fmt"
	"os"

	"github.com/sec/sec/broker/proc"
	"github.com/sec/sec/guard"
	"github.com/sec/sec/internal/hint"
)

// The events under which the audit log lists what was masked at the source.
const (
	shellEvent  = "shell"
	serverEvent = "server"
)

// RunShell runs a shell command of the agent's under the mask, and returns its
// exit status. It leaves the environment as it is, and prints nothing of its own
// unless it fails. If the secrets cannot be loaded the command does not run.
func RunShell(argv []string) (status int, err error) {
	if guard.SwitchedOff() {
		return runBare(argv)
	}
	dir := workingDir()
	// A CLAUDE_PROJECT_DIR here could only be an outer session's.
	secrets, err := guard.Load(notedProject(sessionID(), os.Getenv("CLAUDE_PROJECT_DIR")), dir, nil)
	if err != nil {
		return refuseToRun(shellEvent, err)
	}
	result, err := proc.Command{Argv: argv, Env: os.Environ(), Mask: secrets.Mask()}.Run()
	auditSource(shellEvent, result.Masked)
	return result.Status, err
}

func sessionID() string { return os.Getenv("CLAUDE_CODE_SESSION_ID") }

func runBare(argv []string) (status int, err error) {
	result, err := proc.Command{Argv: argv, Env: os.Environ()}.Run()
	return result.Status, err
}

func refuseToRun(event string, failure error) (status int, err error) {
	_ = guard.Audit(guard.Record{Event: event, Session: sessionID(), Outcome: guard.Failed, Cause: "check"})
	return proc.StatusFailed, hint.With(fmt.Errorf("not run, and its output withheld: %w", failure),
		"%s\n%s", hint.Of(failure), guard.WayOut(guard.OffFile()))
}

// auditSource records what the later layers will never see. In the client's
// sandbox the log cannot be written, and that must not show.
func auditSource(event string, names []string) {
	if len(names) > 0 {
		_ = guard.Audit(guard.Record{Event: event, Session: sessionID(), Outcome: guard.Found, Names: names})
	}
}
