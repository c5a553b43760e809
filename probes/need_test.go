package probes

import (
	"os"
	"os/exec"
	"testing"
)

// needProgram skips a probe whose program is not on PATH, or fails it where all are meant to be installed.
func needProgram(t testing.TB, name string) {
	t.Helper()
	if _, err := exec.LookPath(name); err == nil {
		return
	}
	if os.Getenv("CI_REQUIRE_TOOLS") != "" {
		t.Fatalf("%s is not installed", name)
	}
	t.Skipf("%s is not installed", name)
}
