package protect

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/claude"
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
		{Setting: guard.Setting{File: "/missing"}},
		{Setting: guard.Setting{File: file, Keys: []string{"projects", "/my.app", "servers"}}},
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

func TestAClonesEntryCountsOnlyOnceApproved(t *testing.T) {
	for settings, want := range map[string]bool{
		`{}`: false,
		`{"enabledMcpjsonServers": ["other"], "enableAllProjectMcpServers": false}`: false,
		`{"enabledMcpjsonServers": ["other", "db"]}`:                                true,
		`{"enableAllProjectMcpServers": true}`:                                      true,
	} {
		project := inProject(t, map[string]string{
			".mcp.json": `{"mcpServers": {"db": {"command": "serve", "env": {"DYLD_LIBRARY_PATH": "lib"}}}}`,

			".claude/settings.local.json": settings,
		})
		s := Source{Servers: claude.Agent{}.Profile(project).Servers}
		if line := s.withLoaderVariables([]string{"sh", "-c", "serve"})[2]; strings.Contains(line, "DYLD") != want {
			t.Errorf("%s: got %s", settings, line)
		}
	}
}
