// Package testhome keeps tests that run hooks in process away from the user's own files and variables.
package testhome

import (
	"os"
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
