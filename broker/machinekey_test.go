package broker

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/sec/sec/internal/settings"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/shape"
)

// shapeMarker masks one made-up token as a new process would.
func shapeMarker(t *testing.T) (name string, degraded error) {
	shapes := NewShapes(shape.Options{})
	found, _ := shapes.Detect(nil, []byte("ghp_"+strings.Repeat("Xq7Zk2Vb9Jw4", 3)), 0, mask.Ended)
	if len(found) != 1 {
		t.Errorf("found %v", found)
		return "", nil
	}
	return found[0].Name, shapes.Degraded()
}

func checkMachineKeyIsPrivate(t *testing.T) {
	t.Helper()
	if info, err := os.Lstat(MachineKeyPath()); err != nil || info.Mode() != 0o600 {
		t.Errorf("the key is %v, %v", info, err)
	}
}

func TestMachineKeyIsMadeOnceAndOnlyWhenNeeded(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	NewShapes(shape.Options{}).Detect(nil, []byte("nothing to find"), 0, mask.Ended)
	if _, err := os.Stat(filepath.Dir(MachineKeyPath())); err == nil {
		t.Error("the key's folder was made although nothing was found")
	}

	names := make([]string, 16)
	var group sync.WaitGroup
	for i := range names {
		group.Go(func() {
			var degraded error
			if names[i], degraded = shapeMarker(t); degraded != nil {
				t.Error(degraded)
			}
		})
	}
	group.Wait()
	if len(slices.Compact(names)) != 1 {
		t.Errorf("one token got the markers %v", names)
	}
	checkMachineKeyIsPrivate(t)

	t.Setenv("XDG_STATE_HOME", t.TempDir())
	if elsewhere, _ := shapeMarker(t); elsewhere == names[0] {
		t.Error("another machine gives the same marker")
	}
}

func TestMachineKeyIsMended(t *testing.T) {
	replaceWith := func(create func(path string) error) func(string) error {
		return func(path string) error {
			os.Remove(path)
			return create(path)
		}
	}
	for name, c := range map[string]struct {
		harm  func(path string) error
		keeps bool
	}{
		"open to others": {func(path string) error { return os.Chmod(path, 0o644) }, true},
		"unreadable":     {func(path string) error { return os.Chmod(path, 0) }, true},
		"unwritable":     {func(path string) error { return os.Chmod(path, 0o400) }, true},
		"empty and open": {replaceWith(func(path string) error { return os.WriteFile(path, nil, 0o644) }), false},
		"a fifo":         {replaceWith(func(path string) error { return syscall.Mkfifo(path, 0o600) }), false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("XDG_STATE_HOME", t.TempDir())
			before, _ := shapeMarker(t)
			if err := c.harm(MachineKeyPath()); err != nil {
				t.Fatal(err)
			}
			after, degraded := shapeMarker(t)
			if degraded == nil || (after == before) != c.keeps {
				t.Errorf("%s became %s, with the report %v", before, after, degraded)
			}
			checkMachineKeyIsPrivate(t)
			if again, degraded := shapeMarker(t); again != after || degraded != nil {
				t.Errorf("once mended, %s became %s, with the report %v", after, again, degraded)
			}
		})
	}
}

func TestMachineKeyThatCannotBeSavedIsRandom(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", os.DevNull)
	first, degraded := shapeMarker(t)
	if second, _ := shapeMarker(t); degraded == nil || first == second || PrepareMachineKey() == nil {
		t.Errorf("got %s and %s, with the report %v", first, second, degraded)
	}
}

func TestShapeOptions(t *testing.T) {
	options := ShapeOptions(settings.Shapes{
		Email: true, Patterns: []settings.Pattern{{Name: "badge", Expr: `B-\d{5}`}}, Allow: []string{"B-00000"},
	})
	detector := shape.New(func() []byte { return nil }, options)
	found, _ := detector.Detect(nil, []byte("B-00000 B-48213 ann@corp.io"), 0, mask.Ended)
	if len(found) != 2 || !strings.HasPrefix(found[0].Name, "badge:") || !strings.HasPrefix(found[1].Name, "email:") {
		t.Errorf("found %v", found)
	}
}
