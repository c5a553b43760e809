// Package testhome keeps tests that run hooks in process away from the user's own files and variables.
package testhome

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// Main runs a package's tests with an empty home folder, and no variable but PATH.
func Main(m *testing.M) {
	home, err := os.MkdirTemp("", "sec-home-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	path := os.Getenv("PATH")
	os.Clearenv()
	for name, value := range map[string]string{"PATH": path, "HOME": home, "TMPDIR": home, "GIT_CONFIG_NOSYSTEM": "1"} {
		os.Setenv(name, value)
	}
	m.Run()
}

// New gives one test a home folder of its own, and returns it.
func New(t testing.TB) string {
	home := t.TempDir()
	t.Setenv("HOME", home)
	return home
}

// Write makes a file, and the folders above it.
func Write(t testing.TB, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

// Read returns the text of a file that must be there.
func Read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
