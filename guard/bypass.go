package guard

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/internal/scrub"
)

// OffFile returns the file whose mere presence switches every layer off. The
// installed scripts test for it themselves, so it works without the binary.
func OffFile() string { return filepath.Join(paths.State(), "off") }

// LiftFile returns the file that holds the time until which refusals are lifted.
func LiftFile() string { return filepath.Join(paths.State(), "bypass") }

// SwitchedOff reports whether the OffFile exists.
func SwitchedOff() bool {
	_, err := os.Stat(OffFile())
	return err == nil
}

// LiftedUntil reports whether refusals are lifted now, and until when.
func LiftedUntil() (until time.Time, lifted bool) {
	text, err := os.ReadFile(LiftFile())
	if err != nil {
		return until, false
	}
	until, err = time.Parse(time.RFC3339Nano, strings.TrimSpace(string(text)))
	return until, err == nil && time.Now().Before(until)
}

// BypassState says in a sentence which bypass is in force.
func BypassState() string {
	if SwitchedOff() {
		return "sec is switched off: nothing is masked or refused. To switch it on, run: sec bypass --revoke"
	}
	if until, lifted := LiftedUntil(); lifted {
		return "Refusals are lifted until " + until.Local().Format(time.DateTime) + ". Masking goes on."
	}
	return "No bypass is in force."
}

// Lift lets refused calls run until the given time. Masking goes on, or comes back on.
func Lift(until time.Time) error {
	if err := writeState(LiftFile(), until.UTC().Format(time.RFC3339Nano)+"\n"); err != nil {
		return err
	}
	return remove(OffFile())
}

// SwitchOff switches every layer off until Revoke.
func SwitchOff() error { return writeState(OffFile(), "") }

// Revoke ends both kinds of bypass.
func Revoke() error { return errors.Join(remove(OffFile()), remove(LiftFile())) }

// AuditBypass records a change to the bypass. The reason is free text, so it is
// masked, and left out if that cannot be done.
func AuditBypass(change, reason, dir string) error {
	if reason != "" {
		if secrets, err := Load(dir, dir, nil); err == nil {
			change += ": " + scrub.String(reason, secrets.Matcher())
		}
	}
	return Audit(Record{Event: "bypass", Outcome: Bypassed, Note: change})
}

// offReply answers while sec is switched off. Each session starts with a reminder.
func offReply(e *Event) Reply {
	reply := Reply{Outcome: Bypassed}
	if e.Kind == SessionStart {
		reply.Notices = []string{BypassState()}
	}
	return reply
}

func writeState(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(content), 0o600)
}

func remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
