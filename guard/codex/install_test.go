package codex

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/internal/testhome"
)

const ownConfig = `# mine
model = "m" # the good one

[shell_environment_policy]
include_only = ["PATH"] # no more
set = { BASH_ENV = "/own.sh" }

[mcp_servers.db]
command = "db"
args = [
  "-v", # loud
]
`

func TestUninstallRestoresTheSettings(t *testing.T) {
	for name, saved := range map[string]string{
		"own": ownConfig, "windows": "\ufeff" + strings.ReplaceAll(ownConfig, "\n", "\r\n"), "empty": "",
		"no last line break": `model = "m"`, "no arguments": "[mcp_servers.db]\ncommand = 'db'\n",
	} {
		t.Run(name, func(t *testing.T) {
			testhome.New(t)
			site := Agent{}.Site("")
			write(t, configFile(site.Dir), saved)
			if !adapter.Install(t, site) || adapter.Install(t, site) {
				t.Error("the first install must change something, and the second nothing")
			}
			if findings := (Agent{}).Review(agent.Exam{Site: site, Installed: true}); len(findings) > 0 {
				t.Errorf("the review finds %v", findings)
			}
			adapter.Uninstall(t, site)
			if left, _ := os.ReadDir(site.Dir); read(t, configFile(site.Dir)) != saved || len(left) != 1 {
				t.Errorf("left %v, and\n%s", left, read(t, configFile(site.Dir)))
			}
		})
	}
}

func TestUninstallKeepsLaterChanges(t *testing.T) {
	testhome.New(t)
	site, config := Agent{}.Site(""), configFile(configDir())
	write(t, config, ownConfig)
	adapter.Install(t, site)
	write(t, config, "# later\n"+read(t, config))
	adapter.Uninstall(t, site)
	if got := read(t, config); got != "# later\n"+ownConfig {
		t.Errorf("got\n%s", got)
	}
}

func TestOthersHooksKeepTheirTrust(t *testing.T) {
	for name, change := range map[string]func(*testing.T, agent.Site){
		"install":   func(t *testing.T, site agent.Site) { adapter.Install(t, site) },
		"uninstall": adapter.Uninstall,
	} {
		t.Run(name, func(t *testing.T) {
			testhome.New(t)
			site, config := Agent{}.Site(""), configFile(configDir())
			adapter.Install(t, site)
			// Two hooks follow sec's, and the person has trusted the first.
			ours := `Stop","timeout":20,"type":"command"}]}`
			at := strings.LastIndex(read(t, site.Entry), ours) + len(ours)
			const theirs = `, {"hooks": [{"command": "a"}]}, {"hooks": [{"command": "b"}]}`
			write(t, site.Entry, read(t, site.Entry)[:at]+theirs+read(t, site.Entry)[at:])
			trusted := fmt.Sprintf("[hooks.state.'%s:stop:1:0']\ntrusted_hash = 'a'\n", site.Entry)
			write(t, config, read(t, config)+trusted)
			change(t, site)
			settings, _ := agent.ReadSettings(config)
			hash := func(group int) string {
				return settings.Get(stateKey(site.Entry, stop, group, 0) + ".trusted_hash").Str
			}
			if hash(0) != "a" || hash(1) != "" || (hash(2) != "") != (name == "install") {
				t.Errorf("got\n%s", read(t, config))
			}
		})
	}
}

func TestReviewFindsWhatTakesALayerAway(t *testing.T) {
	for want, spoil := range map[string]*strings.Replacer{
		"is not trusted":  strings.NewReplacer("sha256:", "sha256:0"),
		"turns hooks off": strings.NewReplacer("# mine", "features.hooks = false"),
		"BASH_ENV in":     strings.NewReplacer("/sec/rerun", "/other"),
		"include_only":    strings.NewReplacer(`"BASH_ENV", `, ""),
		"mcp_servers.late in": strings.NewReplacer("[mcp_servers.db]",
			"[mcp_servers.late]\ncommand='x'\n[mcp_servers.db]"),
		"hides sec's key": strings.NewReplacer("# mine",
			"default_permissions='p'\npermissions.p.filesystem.'/keys'='deny'"),
	} {
		testhome.New(t)
		site, config := Agent{}.Site(""), configFile(configDir())
		write(t, config, ownConfig)
		adapter.Install(t, site)
		write(t, config, spoil.Replace(read(t, config)))
		findings := Agent{}.Review(agent.Exam{Site: site, Installed: true, KeyFiles: []string{"/keys/age"}})
		if len(findings) != 1 || !strings.Contains(findings[0].Detail, want) {
			t.Errorf("%s: got %v", want, findings)
		}
	}
}

func TestInABoxTheScriptLeadsToTheServer(t *testing.T) {
	for token, isHeld := range map[string]bool{"/run/sec/token": true, "sec_server_made_up": false} {
		testhome.New(t)
		t.Setenv("SEC_SERVER", "unix:/run/sec/sec.sock")
		t.Setenv("SEC_SERVER_TOKEN", token)
		site := Agent{}.Site("")
		adapter.Install(t, site)
		script, err := os.ReadFile(site.ShellScript())
		if !strings.Contains(string(script), "/run/sec/sec.sock") || strings.Contains(string(script), token) != isHeld {
			t.Errorf("with %s: %s, %v", token, script, err)
		}
	}
}

func TestServersGetWhatSecNeeds(t *testing.T) {
	testhome.New(t)
	t.Setenv("SEC_SERVER", "unix:/run/sec")
	const saved = ownConfig + "env = { DYLD_LIBRARY_PATH = '/opt' }\n"
	site, config := Agent{}.Site(""), configFile(configDir())
	write(t, config, saved)
	adapter.Install(t, site)
	settings, _ := agent.ReadSettings(config)
	const want = `[["hooks","server","--agent","codex","--","db","-v"],["SEC_SERVER_TOKEN","SEC_SERVER"],6]`
	if got := settings.Get("[mcp_servers.db.args,mcp_servers.db.env_vars," + includedKey + ".#]").Raw; got != want {
		t.Errorf("got %s", got)
	}
	if adapter.Uninstall(t, site); read(t, config) != saved {
		t.Errorf("left\n%s", read(t, config))
	}
}

func TestAServerThatInheritsTheLoadersVariablesGetsNoScript(t *testing.T) {
	testhome.New(t)
	config := configFile(configDir())
	write(t, config, ownConfig+"env_vars = ['DYLD_LIBRARY_PATH']\n")
	adapter.Install(t, Agent{}.Site(""))
	if settings, _ := agent.ReadSettings(config); settings.Get("mcp_servers.db.args.0").Str != "hooks" {
		t.Errorf("got\n%s", read(t, config))
	}
}
