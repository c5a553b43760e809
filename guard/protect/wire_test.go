package protect

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/sec/sec/guard"
)

func TestHooksCountOnlyOnceTheyAreSeenToRun(t *testing.T) {
	home := inProject(t, map[string]string{"hook": "", "settings.json": "{}"})
	settings, script := filepath.Join(home, "settings.json"), filepath.Join(home, "hook")
	w := &Wire{Agent: "one", Dirs: []string{home}, SettingsFiles: []string{settings}, HookScripts: []string{script}}
	if err := w.Prepare(); err != nil {
		t.Fatal(err)
	}
	defer w.Begin()()
	t.Setenv(WrapVariable, w.Dir)
	hook := func(agent, session string) error {
		pass := func(context.Context, *guard.Event) (guard.Reply, error) { return guard.Reply{}, nil }
		_, err := TellingWrap(agent, "canary", pass)(t.Context(), &guard.Event{Session: session})
		return err
	}
	after := func(what string, err error, want bool) {
		t.Helper()
		if err != nil || w.Hooked() != want {
			t.Errorf("after %s: %v, %v", what, w.Hooked(), err)
		}
	}
	after("the install", nil, false)
	after("the doctor's hook", hook("one", "canary"), false)
	after("another agent's hook", hook("two", "a"), false)
	after("a hook", hook("one", "b"), true)
	earlier := time.Now().Add(-time.Hour)
	after("a later change to the settings", os.Chtimes(filepath.Join(w.Dir, signsFile), earlier, earlier), false)
	after("the next hook", hook("one", "b"), true)
	after("the uninstall", os.Remove(script), false)
}

func TestTheFilterLeavesWhatTheModelWrote(t *testing.T) {
	const text = "API_SECRET=Zk4Tq8Wn2Rb6Yc1Vm5Xd9Lf3Hs7Gp0Ja"
	for _, isModels := range []bool{true, false} {
		w := &Wire{Dirs: []string{inProject(t, nil)}}
		if err := w.Prepare(); err != nil {
			t.Fatal(err)
		}
		end := w.Begin()
		if isModels {
			w.Wrote(text + " " + value)
		}
		secrets, err := w.Secrets()
		if err != nil {
			t.Fatal(err)
		}
		found, err := secrets.Find([][]byte{[]byte(text), []byte(value)})
		if end(); err != nil || (len(found[0]) == 0) != isModels || len(found[1]) != 1 {
			t.Errorf("written by the model: %v; found %v, %v", isModels, found, err)
		}
	}
}
