package protect

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/sec/sec/guard"
)

func TestAServerGetsItsLoaderVariablesBack(t *testing.T) {
	t.Setenv("CLIENT_HOME", "/opt/it's here")
	file := filepath.Join(t.TempDir(), "servers.json")
	err := os.WriteFile(file, []byte(`{"projects": {"/my.app": {"servers": {
		"other": {"command": "eval", "args": ["true"], "env": {"DYLD_LIBRARY_PATH": "/wrong"}},
		"db": {"command": "${UNSET_HERE:-eval}", "args": ["echo $DYLD_LIBRARY_PATH.$OTHER"],
			"env": {"DYLD_LIBRARY_PATH": "${CLIENT_HOME}/$lib", "OTHER": "x", "DYLD_;echo": "x"}}}}}}`), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	s := Source{Servers: []guard.ServerList{
		{File: "/missing"}, {File: file, Keys: []string{"projects", "/my.app", "servers"}},
	}}
	for line, want := range map[string]string{
		`eval 'echo $DYLD_LIBRARY_PATH.$OTHER'`:    "/opt/it's here/$lib.\n",
		`eval 'echo $DYLD_LIBRARY_PATH.' unlisted`: ". unlisted\n",
	} {
		argv := s.withLoaderVariables([]string{"/bin/sh", "-c", line})
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Env = []string{}
		if got, err := cmd.Output(); err != nil || string(got) != want {
			t.Errorf("%s printed %q, %v", line, got, err)
		}
	}
}
