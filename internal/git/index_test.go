package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sec/sec/internal/testhome"
)

func TestMain(m *testing.M) { testhome.Main(m) }

func TestEachTrackedAgreesWithGit(t *testing.T) {
	names := []string{"a", "b c/é.yaml", "deep/" + strings.Repeat("x", 200) + "/one", "deep/z", "e/sec.sops.yaml"}
	for _, c := range []struct{ init, then string }{
		{"init", "update-index --index-version 2"},
		{"init", "add --intent-to-add late"},
		{"init", "update-index --index-version 4"},
		{"init", "update-index --split-index"},
		{"init --object-format=sha256", "update-index --index-version 4"},
	} {
		root := t.TempDir()
		run := func(args ...string) string {
			out, err := Output(root, args...)
			if err != nil {
				t.Fatal(args, err)
			}
			return out
		}
		for _, name := range append(names, "late") {
			path := filepath.Join(root, name)
			if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(name), 0o600) != nil {
				t.Fatal("cannot write", path)
			}
		}
		run(strings.Fields(c.init)...)
		run(append([]string{"add"}, names...)...)
		run(strings.Fields(c.then)...)
		want := strings.Split(strings.TrimSuffix(run("ls-files", "-z"), "\x00"), "\x00")
		var got []string
		err := EachTracked(root, func(path []byte, _ bool) {
			if len(path) > 0 {
				got = append(got, string(path))
			}
		})
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%v: got %q, %v; want %q", c, got, err, want)
		}

		index, _ := os.ReadFile(filepath.Join(root, ".git/index"))
		for cut := range index {
			_, _ = eachEntry(index[:cut], 20, func(Entry) {}) // must not panic
		}
	}
}
