package store

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// newHome gives the test a home of its own with an age key in it, and returns the public key.
func newHome(t testing.TB) string {
	t.Helper()
	t.Setenv("HOME", resolved(t.TempDir()))
	for _, variable := range []string{
		"XDG_CONFIG_HOME", "XDG_STATE_HOME", "SOPS_AGE_KEY", "SOPS_AGE_KEY_FILE", "SOPS_AGE_KEY_CMD",
		"SOPS_AGE_SSH_PRIVATE_KEY_FILE", "SOPS_AGE_SSH_PRIVATE_KEY_CMD",
	} {
		t.Setenv(variable, "")
		os.Unsetenv(variable)
	}
	public, _, err := EnsureKey()
	must(t, err)
	return public
}

// newStore returns the path of a store in a new home, with names and values in turn.
func newStore(t testing.TB, file string, pairs ...string) string {
	t.Helper()
	public := newHome(t)
	path := filepath.Join(os.Getenv("HOME"), file)
	_, err := Create(path, public)
	must(t, err)
	must(t, put(path, pairs...))
	return path
}

func put(path string, pairs ...string) error {
	return Update(path, LocalKeys(), func(d *Draft) error {
		for i := 0; i < len(pairs); i += 2 {
			if err := d.Set(pairs[i], valueOf(pairs[i+1])); err != nil {
				return err
			}
		}
		return nil
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func numbered(count int) (pairs []string) {
	for i := range count {
		pairs = append(pairs, fmt.Sprintf("SERVICE_%d_TOKEN", i), Generate().Reveal())
	}
	return pairs
}

func BenchmarkStore(b *testing.B) {
	for _, file := range []string{FileName, "s.json", "s.env"} {
		for _, count := range []int{20, 1000, 10000} {
			path := newStore(b, file, numbered(count)...)
			b.Run(fmt.Sprintf("read/%s/%d", file, count), func(b *testing.B) {
				for b.Loop() {
					_, err := Read(path, LocalKeys())
					must(b, err)
				}
			})
			b.Run(fmt.Sprintf("put/%s/%d", file, count), func(b *testing.B) {
				for b.Loop() {
					must(b, put(path, "ONE", Generate().Reveal()))
				}
			})
		}
	}
}
