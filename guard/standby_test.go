package guard_test

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/guard/claude"
	"github.com/sec/sec/internal/testhome"
)

// standby returns the answers to events, after the first line.
func standby(check guard.Check, events ...string) (answers []string, err error) {
	var out strings.Builder
	hookFor := func(string) guard.Hook { return guard.Hook{Client: claude.Client{}, Check: check} }
	in := strings.NewReader("EVENT " + strings.Join(events, "\nEVENT ") + "\n")
	err = agent.Standby(hookFor, in, &out)
	return strings.Split(strings.TrimSpace(out.String()), "\n")[1:], err
}

func TestAStandbyClearsOnlyWhatNeedsNoReply(t *testing.T) {
	saved := filepath.Join(testhome.New(t), "saved.txt")
	testhome.Write(t, saved, value)
	t.Setenv("DEMO_TOKEN", value)
	cleanResult := strings.Replace(resultEvent, value, "fine", 1)
	unclear := []string{
		resultEvent, strings.Replace(callEvent, `"ls"`, `"printenv"`, 1),
		strings.Replace(cleanResult, `"fine"`, `"fine","persistedOutputPath":"`+saved+`"`, 1),
		strings.Replace(promptEvent, value, "fine", 1), `{"hook_event_name":"SessionEnd"}`,
		`{"hook_event_name":"PostToolUse"}`, cleanResult[:40], "",
	}
	answers, err := standby(secsCheck(), append(unclear, callEvent, cleanResult)...)
	want := strings.Repeat(`{"clear":false}`, len(unclear)) + `{"clear":true}{"clear":true}`
	if got := strings.Join(answers, ""); got != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
	if got := records(t); len(got) != 2 || got[0].Event != "PreToolUse" || got[1].Outcome != guard.Clean {
		t.Errorf("the audit log has %v", got)
	}
	if testhome.Read(t, saved) != value {
		t.Error("a file was mended before the hook that reports it")
	}
}

func TestAStandbyPassesNoticesOnAndEndsAfterAPanic(t *testing.T) {
	testhome.New(t)
	answers, err := standby(func(_ context.Context, e *guard.Event) (guard.Reply, error) {
		if e.Kind == guard.Reading {
			panic(value)
		}
		return guard.Reply{Notices: []string{"two\nlines"}}, nil
	}, callEvent, resultEvent, callEvent)
	if len(answers) != 1 || answers[0] != `{"clear":true,"notice":"two\nlines"}` {
		t.Errorf("got %q", answers)
	}
	if err == nil || strings.Contains(err.Error(), value) {
		t.Errorf("it ended with %v", err)
	}
}
