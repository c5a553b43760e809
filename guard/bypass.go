package guard

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/paths"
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
	const longest = 1 << 10
	text, err := files.Read(LiftFile(), longest)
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
	if err := files.WritePrivate(LiftFile(), []byte(until.UTC().Format(time.RFC3339Nano)+"\n")); err != nil {
		return err
	}
	return remove(OffFile())
}

// SwitchOff switches every layer off until Revoke.
func SwitchOff() error { return files.WritePrivate(OffFile(), nil) }

// Revoke ends both kinds of bypass.
func Revoke() error { return errors.Join(remove(OffFile()), remove(LiftFile())) }

// offReply answers while sec is switched off. Each session starts with a reminder.
func offReply(e *Event) Reply {
	reply := Reply{Outcome: Bypassed}
	if e.Kind == SessionStart {
		reply.Notices = []string{BypassState()}
	}
	return reply
}

func remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
