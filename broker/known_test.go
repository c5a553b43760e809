package broker

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sec/sec/broker/memory"
	"github.com/sec/sec/internal/git"
	"github.com/sec/sec/internal/testhome"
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
		if name, _, _ := strings.Cut(variable, "="); name != "PATH" {
			t.Setenv(name, "")
		}
	}
	t.Setenv("TMPDIR", home)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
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
		set := func(d *store.Draft) error { return d.Set(name, store.Generate()) }
		err = errors.Join(err, store.Update(path, store.LocalKeys(), set))
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestStoresThatHandOver(t *testing.T) {
	home, _ := emptyHome(t)
	for _, name := range []string{
		"../sec.sops.yaml", "sec.sops.yaml", "loose/sec.sops.yaml", ".config/sec/sec.sops.yaml", "repo/.git/HEAD",
		"repo/sec.sops.yaml", "repo/sec.prod.sops.yaml", "repo/open/sec.sops.yaml", "repo/open/app/sec.sops.yaml",
	} {
		write(t, filepath.Join(home, name), "")
	}
	must(t, os.Chmod(filepath.Join(home, "repo/open"), 0o777))
	must(t, os.Mkdir(filepath.Join(home, "repo/open/app/.git"), 0o700))
	must(t, os.Symlink("repo/open/app", filepath.Join(home, "link")))
	const own = " .config/sec/sec.sops.yaml"
	for _, c := range []struct {
		dir, variable string
		scope         Scope
		want          string
	}{
		{dir: "loose", want: "loose/sec.sops.yaml sec.sops.yaml" + own},
		{dir: "repo/open/app", want: "repo/open/app/sec.sops.yaml repo/sec.sops.yaml" + own},
		{dir: "link", want: "repo/open/app/sec.sops.yaml repo/sec.sops.yaml" + own},
		{dir: ".config/sec", want: "sec.sops.yaml" + own},
		{dir: "link", scope: Scope{Env: "prod"}, want: "repo/sec.prod.sops.yaml"},
		{dir: "link", variable: "SEC_ENV=prod", want: "repo/sec.prod.sops.yaml"},
		{dir: "repo", variable: "SEC_STORE=ci.yaml", want: "repo/ci.yaml" + own},
		{dir: "repo", variable: "SEC_STORE=ci.yaml", scope: Scope{Env: "prod"}, want: "repo/sec.prod.sops.yaml"},
		{dir: "repo", variable: "SEC_ENV=prod", scope: Scope{User: true}, want: own},
		{dir: "repo", scope: Scope{Env: "prdo"}},
		{dir: "repo", scope: Scope{Env: "../x"}},
		{dir: "repo", scope: Scope{Env: "prod", Store: "ci.yaml"}},
	} {
		t.Setenv(StoreVariable, "")
		t.Setenv(EnvVariable, "")
		if name, value, ok := strings.Cut(c.variable, "="); ok {
			t.Setenv(name, value)
		}
		c.scope.Dirs = []string{filepath.Join(home, c.dir)}
		got, err := c.scope.Stores()
		for i := range got {
			got[i] = strings.TrimPrefix(got[i], home+"/")
		}
		if !slices.Equal(got, strings.Fields(c.want)) || (err != nil) != (c.want == "") {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestEveryStoreOfTheRepositoryIsMasked(t *testing.T) {
	home, public := emptyHome(t)
	in := func(dir string) string { return filepath.Join(home, "work", dir) }
	_, stranger, err := store.NewKey()
	must(t, err)
	storeWith(t, store.UserPath(), public, "OWN")
	storeWith(t, in("repo/sec.sops.yaml"), public, "ROOT")
	storeWith(t, in("repo/sec.prod.sops.yaml"), public, "PROD")
	storeWith(t, in("repo/apps/api/sec.sops.yaml"), public, "API")
	storeWith(t, in("repo/open/sec.sops.yaml"), public, "OPEN")
	storeWith(t, in("repo/locked/sec.sops.yaml"), stranger)
	storeWith(t, in("other/sec.sops.yaml"), public, "OTHER")
	write(t, in("repo/broken/sec.sops.yaml"), "not a store")
	commit(t, in("repo"))
	must(t, os.Chmod(in("repo/open"), 0o777))
	must(t, os.MkdirAll(in("repo/sub/.git"), 0o700))
	write(t, in("repo/vendor/lib/a"), "")
	commit(t, in("repo/vendor/lib"))
	t.Setenv("GITHUB_TOKEN", store.Generate().Reveal())
	t.Setenv("MAX_TOKENS", "4096")

	for _, dir := range []string{"repo", "repo/apps/api", "repo/open", "repo/sub", "repo/vendor/lib"} {
		must(t, os.RemoveAll(memory.Dir()))
		k, err := Load(Scope{Dirs: []string{in(dir)}})
		must(t, err)
		if got := strings.Join(k.Names(), " "); got != AgeKeyName+" API GITHUB_TOKEN OPEN OWN PROD ROOT" {
			t.Errorf("%s masks %s", dir, got)
		}
		if len(k.Skipped) != 1 || len(k.Faults()) != 1 {
			t.Errorf("%s skips %v, with the faults %v", dir, k.Skipped, k.Faults())
		}
	}
	if _, err := Load(Scope{Dirs: []string{in("repo/broken")}}); !errors.Is(err, store.ErrDamaged) {
		t.Errorf("a damaged store on the way gives %v", err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var write = testhome.Write

// commit makes dir a repository if it is none, and commits all that is in it.
func commit(t *testing.T, dir string) {
	t.Helper()
	for _, args := range []string{"init", "add -A", "-c user.name=test -c user.email=test@example.com commit -m work"} {
		_, err := git.Output(dir, strings.Fields(args)...)
		must(t, err)
	}
}

func TestSteers(t *testing.T) {
	for want, names := range map[bool]string{
		true: `PATH Path LD_PRELOAD LD_AUDIT LD_ANY_KEY DYLD_INSERT_LIBRARIES BASH_ENV ENV IFS PS4
			PROMPT_COMMAND ZDOTDIR SHELLOPTS CDPATH
			NODE_OPTIONS NODE_PATH PYTHONPATH PYTHONSTARTUP PERL5OPT PERL5LIB RUBYOPT _JAVA_OPTIONS
			CLASSPATH GCONV_PATH HOME
			GIT_SSH_COMMAND GIT_CONFIG_KEY_0 SSH_ASKPASS npm_config_script_shell https_proxy SOPS_AGE_KEY_CMD SEC_STORE
			SEC_ENV SEC_SERVER_TOKEN`,
		false: `API_TOKEN DATABASE_URL NODE_ENV PORT LDAP_PASSWORD GITHUB_TOKEN GIT_TOKEN
			NODE_AUTH_TOKEN UV_PUBLISH_TOKEN
			CARGO_REGISTRY_TOKEN SSH_PRIVATE_KEY UPLOAD_PATH CONFIG_PATH AWS_SECRET_ACCESS_KEY`,
	} {
		for name := range strings.FieldsSeq(names) {
			if steers(name, nil) != want {
				t.Errorf("steers(%s) is %v", name, !want)
			}
		}
	}
}
