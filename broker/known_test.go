package broker

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sec/sec/store"
)

// emptyHome clears the environment for a test, and gives it a home and a key.
func emptyHome(t *testing.T) (home, public string) {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		t.Setenv(name, "")
	}
	key, public, err := store.NewKey()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", home)
	t.Setenv(store.KeyVariable, key.Reveal())
	return home, public
}

// storeWith makes a store at path for a public key, with a fresh value for each name.
func storeWith(t *testing.T, path, public string, names ...string) {
	t.Helper()
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		_, err = store.Create(path, public)
	}
	for _, name := range names {
		err = errors.Join(err, store.Update(path, store.LocalKeys(), func(d *store.Draft) error { return d.Set(name, store.Generate()) }))
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestLoad(t *testing.T) {
	home, public := emptyHome(t)
	in := func(dir string) string { return filepath.Join(home, dir) }
	_, stranger, err := store.NewKey()
	if err != nil {
		t.Fatal(err)
	}
	storeWith(t, store.UserPath(), public, "OWN")
	storeWith(t, in("work/"+store.FileName), public, "OUTSIDE")
	storeWith(t, in("work/repo/"+store.FileName), public, "ROOT")
	storeWith(t, in("work/repo/app/"+store.FileName), public, "APP")
	storeWith(t, in("work/repo/app/ci.yaml"), public, "CHOSEN")
	storeWith(t, in("other/"+store.FileName), public, "OTHER")
	storeWith(t, in("locked/"+store.FileName), stranger)
	if err := os.WriteFile(in("work/repo/.git"), []byte("gitdir: elsewhere"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GITHUB_TOKEN", store.Generate().Reveal())
	t.Setenv("//registry:_authToken", store.Generate().Reveal())
	t.Setenv("MAX_TOKENS", "4096")
	app := []string{in("work/repo/app")}

	for _, c := range []struct {
		name, variable string
		scope          Scope
		masked, usable string
		skipped        int
	}{
		{name: "up to the root", scope: Scope{Dirs: app}, masked: "APP OWN ROOT", usable: "APP OWN"},
		{name: "two folders", scope: Scope{Dirs: []string{in("work/repo"), "", in("other")}}, masked: "OTHER OWN ROOT", usable: "OTHER OWN ROOT"},
		{name: "a chosen store", scope: Scope{Dirs: app, Store: in("work/repo/app/ci.yaml")}, masked: "APP CHOSEN OWN ROOT", usable: "CHOSEN OWN"},
		{name: "SEC_STORE", variable: "ci.yaml", scope: Scope{Dirs: app}, masked: "APP CHOSEN OWN ROOT", usable: "CHOSEN OWN"},
		{name: "SEC_STORE is missing", variable: "gone.yaml", scope: Scope{Dirs: app}, masked: "APP OWN ROOT", usable: "OWN"},
		{name: "no key", scope: Scope{Dirs: []string{in("locked")}}, masked: "OWN", usable: "OWN", skipped: 1},
		{name: "the environment", scope: Scope{Dirs: []string{home}, Environment: true}, masked: "GITHUB_TOKEN OWN __registry__authToken", usable: "OWN"},
	} {
		t.Setenv("SEC_STORE", c.variable)
		k, err := Load(c.scope)
		if err != nil {
			t.Errorf("%s: %v", c.name, err)
			continue
		}
		if masked := strings.Join(k.Names(), " "); masked != AgeKeyName+" "+c.masked {
			t.Errorf("%s: masks %s", c.name, masked)
		}
		if !slices.Equal(k.Usable(), strings.Fields(c.usable)) || len(k.Skipped) != c.skipped {
			t.Errorf("%s: offers %s, and skips %v", c.name, k.Usable(), k.Skipped)
		}
	}
}

func TestSteers(t *testing.T) {
	for want, names := range map[bool]string{
		true: `PATH Path LD_PRELOAD LD_AUDIT LD_ANY_KEY DYLD_INSERT_LIBRARIES BASH_ENV ENV IFS PS4 PROMPT_COMMAND ZDOTDIR SHELLOPTS CDPATH
			NODE_OPTIONS NODE_PATH PYTHONPATH PYTHONSTARTUP PERL5OPT PERL5LIB RUBYOPT _JAVA_OPTIONS CLASSPATH GCONV_PATH HOME
			GIT_SSH_COMMAND GIT_CONFIG_KEY_0 SSH_ASKPASS npm_config_script_shell https_proxy SOPS_AGE_KEY_CMD SEC_STORE`,
		false: `API_TOKEN DATABASE_URL NODE_ENV PORT LDAP_PASSWORD GITHUB_TOKEN GIT_TOKEN NODE_AUTH_TOKEN UV_PUBLISH_TOKEN
			CARGO_REGISTRY_TOKEN SSH_PRIVATE_KEY UPLOAD_PATH CONFIG_PATH AWS_SECRET_ACCESS_KEY`,
	} {
		for name := range strings.FieldsSeq(names) {
			if steers(name) != want {
				t.Errorf("steers(%s) is %v", name, !want)
			}
		}
	}
}
