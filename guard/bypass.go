package guard

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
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

// inEitherState returns the places of one of the state folder's files, for processes with and without XDG variables.
// Otherwise an agent could be switched off by a file that the person's shell neither shows nor removes.
func inEitherState(file string) (places []string) {
	for _, dir := range paths.States() {
		places = append(places, filepath.Join(dir, filepath.Base(file)))
	}
	return places
}

// SwitchedOff reports whether the OffFile exists.
func SwitchedOff() bool {
	return slices.ContainsFunc(inEitherState(OffFile()), func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	})
}

// LiftedUntil reports whether refusals are lifted now, and until when.
func LiftedUntil() (until time.Time, lifted bool) {
	const longest = 1 << 10
	for _, path := range inEitherState(LiftFile()) {
		text, _ := files.Read(path, longest)
		if end, err := time.Parse(time.RFC3339Nano, strings.TrimSpace(string(text))); err == nil && end.After(until) {
			until = end
		}
	}
	return until, time.Now().Before(until)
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
	paths.PutUpSignposts()
	if err := remove(LiftFile()); err != nil {
		return err
	}
	if err := files.WritePrivate(LiftFile(), []byte(until.UTC().Format(time.RFC3339Nano)+"\n")); err != nil {
		return err
	}
	return remove(OffFile())
}

// SwitchOff switches every layer off until Revoke.
func SwitchOff() error {
	paths.PutUpSignposts()
	return files.WritePrivate(OffFile(), nil)
}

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

// remove takes a file out of either state folder.
func remove(file string) (failed error) {
	for _, path := range inEitherState(file) {
		if files.Exists(path) {
			failed = errors.Join(failed, os.Remove(path))
		}
	}
	return failed
}
