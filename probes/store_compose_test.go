package probes

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"
)

// composeEnvironment returns what the real Compose would give the service web. It needs no daemon for that.
func (u *user) composeEnvironment(prefix ...string) map[string]string {
	u.t.Helper()
	u.must("", append(prefix, "docker-compose", "config", "--format", "json", "--output", "../config.json")...)
	var config struct {
		Services map[string]struct{ Environment map[string]string }
	}
	if err := json.Unmarshal([]byte(u.read("../config.json")), &config); err != nil {
		u.t.Fatal(err)
	}
	return config.Services["web"].Environment
}

func TestComposeServiceKeepsItsValuesAfterAMove(t *testing.T) {
	t.Parallel()
	needProgram(t, "docker-compose")
	for _, file := range []string{".env", "api/web.env"} {
		u, secret := newUser(t), canary()
		u.git("init")
		u.initStore()
		u.write("compose.yaml", "services:\n  web:\n    image: web\n    env_file:\n      - "+file+"\n")
		u.write(file, "PORT=3000\nexport DB_PASSWORD='"+secret+" #$x'\nURL=db://app:${DB_PASSWORD}@db\n"+
			"SIGNING_KEY=\""+secret+"\n"+secret+"\"\nmail.token="+secret+"\nAPI_TOKEN="+secret)
		before := u.composeEnvironment()
		u.must("", "sec", "import", file, "--move")
		if left := u.read(file); strings.Contains(left, secret) || len(before) != 6 {
			t.Fatalf("%s had %d entries, and now has %q", file, len(before), left)
		}
		if after := u.composeEnvironment("sec", "run", "--all", "--"); !maps.Equal(after, before) {
			t.Errorf("%s: got %q, want %q", file, after, before)
		}
		if u.composeEnvironment()["API_TOKEN"] != "" {
			t.Error("the value should come from sec alone")
		}
	}
}
