package guard_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/internal/testhome"
)

func TestAuditRotatesWithoutLosingALine(t *testing.T) {
	testhome.New(t)
	const writers, each = 8, 150
	var all sync.WaitGroup
	for writer := range writers {
		all.Go(func() {
			for i := range each {
				err := guard.Audit(guard.Record{Event: strconv.Itoa(writer*each + i), Outcome: guard.Clean,
					Note: strings.Repeat("x", 10<<10)})
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
	seen := map[string]bool{}
	for _, r := range records(t) {
		seen[r.Event] = true
	}
	if len(seen) != writers*each {
		t.Errorf("%d of %d records are left", len(seen), writers*each)
	}
	for _, path := range []string{guard.AuditFile(), guard.AuditFile() + ".1"} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
}

func TestUnsafeLogIsReportedAndMaskingGoesOn(t *testing.T) {
	t.Setenv("DEMO_TOKEN", value)
	for want, spoil := range map[string]func(log, other string) error{
		"symlink":      func(log, other string) error { return os.Symlink(other, log) },
		"directory":    func(log, _ string) error { return os.Mkdir(log, 0o700) },
		"audit.ndjson": func(log, _ string) error { return syscall.Mkfifo(log, 0o600) },
		"another user": func(log, other string) error {
			if err := os.Link(other, log); err != nil {
				return err
			}
			return os.Chown(log, os.Getuid()+1, -1)
		},
	} {
		t.Run(want, func(t *testing.T) {
			other := filepath.Join(testhome.New(t), "other")
			if err := os.MkdirAll(filepath.Dir(guard.AuditFile()), 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(other, nil, 0o666); err != nil {
				t.Fatal(err)
			}
			if err := spoil(guard.AuditFile(), other); err != nil {
				t.Skip(err)
			}
			reply := run(t, guard.Hook{Check: secsCheck()}, strings.NewReader(resultEvent))
			if !strings.Contains(reply.Get("systemMessage").Str, want) || reply.Get(stdoutPath).Str != "«DEMO_TOKEN»" {
				t.Errorf("got %s", reply)
			}
			if text, _ := os.ReadFile(other); len(text) > 0 {
				t.Errorf("wrote %s", text)
			}
		})
	}
}

func TestRecordPrintsNoControlCharacter(t *testing.T) {
	if row := (guard.Record{Event: "a\x1b[2J\nb", Outcome: guard.Clean}).String(); strings.ContainsAny(row, "\x1b\n") {
		t.Errorf("%q", row)
	}
}
