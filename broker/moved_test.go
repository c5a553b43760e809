package broker

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sec/sec/broker/memory"
	"github.com/sec/sec/internal/git"
	"github.com/sec/sec/internal/testhome"
	"github.com/sec/sec/store"
)

// worded is masked only in its own project.
const worded = "Wintergarden77!"

func runGit(t *testing.T, dir string, commands ...string) {
	t.Helper()
	for _, command := range commands {
		_, err := git.Output(dir, strings.Fields(command)...)
		must(t, err)
	}
}

func projectAt(t *testing.T, dir string) project {
	return project{t, Scope{Dirs: []string{dir}}, filepath.Join(dir, store.FileName)}
}

func (p project) restores(name, want string) {
	p.Helper()
	_, err := p.Edit(p.path).Restore(name)
	must(p.T, err)
	if found, _ := p.load().Lookup(name); found.Value.Reveal() != want {
		p.Errorf("%s is restored to %s, not %s", name, found.Value.Reveal(), want)
	}
}

func TestTheMemoryFollowsAStore(t *testing.T) {
	for name, move := range map[string]func(t *testing.T, from, to, public string){
		"renamed": func(t *testing.T, from, to, _ string) { must(t, os.Rename(from, to)) },
		"copied and deleted": func(t *testing.T, from, to, _ string) {
			must(t, os.CopyFS(to, os.DirFS(from)))
			must(t, os.RemoveAll(from))
		},
		"its name taken over": func(t *testing.T, from, to, public string) {
			must(t, os.Rename(from, to))
			newProject(t, from, public).load()
		},
		"renamed and made anew": func(t *testing.T, from, to, public string) {
			must(t, os.Rename(from, to))
			must(t, os.Remove(filepath.Join(to, store.FileName)))
			storeWith(t, filepath.Join(to, store.FileName), public)
		},
	} {
		t.Run(name, func(t *testing.T) {
			home, public := emptyHome(t)
			old, other := newProject(t, home+"/old", public), newProject(t, home+"/other", public)
			second, present := random(), random()
			old.put("DB_PASSWORD", worded)
			old.put("DB_PASSWORD", second)
			old.put("DB_PASSWORD", present)
			commit(t, home+"/old")
			move(t, home+"/old", home+"/new", public)

			p := projectAt(t, home+"/new")
			if !p.masks(worded) || other.masks(worded) {
				t.Error("the password should be masked in its project, and only there")
			}
			if _, err := other.Edit(other.path).Restore("DB_PASSWORD"); err == nil {
				t.Error("it was restored into another project")
			}
			p.put("DB_PASSWORD", present)
			p.restores("DB_PASSWORD", second)
			p.restores("DB_PASSWORD", worded)
			p.restores("DB_PASSWORD", present)
			must(t, p.Edit(p.path).Forget("DB_PASSWORD"))
			if p.masks(worded) {
				t.Error("it is not forgotten")
			}
		})
	}
}

func TestAStoreOfAnotherNameInAnotherWorkTree(t *testing.T) {
	home, public := emptyHome(t)
	p, value := newProject(t, home+"/shop", public), random()
	storeWith(t, home+"/shop/deploy.yaml", public)
	commit(t, home+"/shop")
	runGit(t, home+"/shop", "worktree add ../tree")
	tree := project{t, Scope{Dirs: []string{home + "/tree"}}, home + "/tree/deploy.yaml"}
	if tree.arrives("API_TOKEN", value); tree.masks(value) {
		t.Fatal("a file that sec was never pointed at is read")
	}
	if p.Edit(home + "/shop/deploy.yaml").Introduce(); !tree.masks(value) {
		t.Error("the work tree's version is not masked")
	}
}

func TestAStoreThatIsNotCheckedOut(t *testing.T) {
	for _, command := range []string{"sparse-checkout set web", "sparse-checkout set --sparse-index web"} {
		home, public := emptyHome(t)
		api := projectAt(t, home+"/shop/apps/api")
		storeWith(t, api.path, public)
		api.arrives("DB_PASSWORD", worded)
		commit(t, home+"/shop")
		runGit(t, home+"/shop", command)
		if _, err := os.Stat(api.path); err == nil {
			t.Fatal("the store is checked out")
		}
		root := projectAt(t, home+"/shop")
		if !root.masks(worded) || len(root.AbsentStores()) != 1 {
			t.Errorf("after %s the store is not found", command)
		}
		if !root.masks(worded) || len(root.load().absent) > 0 {
			t.Errorf("after %s the memory does not stand in for git", command)
		}
	}
}

func TestAnEnvironmentRoundANestedRepository(t *testing.T) {
	home, public := emptyHome(t)
	newProject(t, home+"/shop", public)
	inner := newProject(t, home+"/shop/vendor/lib", public)
	storeWith(t, home+"/shop/sec.prod.sops.yaml", public)
	project{T: t, path: home + "/shop/sec.prod.sops.yaml"}.arrives("DB_PASSWORD", worded)
	if !inner.masks(worded) {
		t.Error("a store that is not committed yet is hidden")
	}
}

func TestWithAndWithoutXDGVariables(t *testing.T) {
	for _, moved := range [][2]bool{{true, false}, {false, true}} {
		home, public := emptyHome(t)
		move := func(on bool) {
			for _, variable := range []string{"XDG_CONFIG_HOME", "XDG_STATE_HOME"} {
				if t.Setenv(variable, ""); on {
					t.Setenv(variable, home+"/moved/"+variable)
				}
			}
		}
		move(moved[0])
		p, own := newProject(t, home+"/shop", public), random()
		p.put("DB_PASSWORD", worded)
		p.put("DB_PASSWORD", random())
		storeWith(t, store.UserPath(), public)
		project{T: t, path: store.UserPath()}.arrives("OWN", own)

		move(moved[1])
		if !p.masks(own) || !p.masks(worded) {
			t.Errorf("%v: the user's store or the memory is out of sight", moved)
		}
		if elsewhere := p.load().Elsewhere(); len(elsewhere) > 0 {
			t.Errorf("%v: the user's store is offered as an app's: %v", moved, elsewhere)
		}
		if _, err := p.load().Lookup("OWN"); moved[0] && err != nil {
			t.Errorf("without the variable: %v", err)
		}
		if must(t, p.Edit(p.path).Forget("DB_PASSWORD")); p.masks(worded) {
			t.Errorf("%v: the other folder has not forgotten", moved)
		}
		move(moved[0])
		project{T: t, path: store.UserPath()}.arrives("DB_PASSWORD", worded+"x")
		users := store.UserPath()
		move(moved[1])
		p.load()
		if must(t, os.Remove(users)); !p.masks(worded + "x") {
			t.Errorf("%v: the user's values are remembered as one project's", moved)
		}
	}
}

func TestTheMachineKeyOfTheOtherStateFolder(t *testing.T) {
	home := testhome.New(t)
	p := project{T: t, Scope: Scope{Dirs: []string{home}}}
	caught := map[string]string{home + "/moved": random(), "": random()}
	for state, value := range caught {
		t.Setenv("XDG_STATE_HOME", state)
		p.load().Remember(Catch{"jwt:500b7179", store.NewValue([]byte(value))})
	}
	for state := range caught {
		t.Setenv("XDG_STATE_HOME", state)
		for where, value := range caught {
			if !p.masks(value) {
				t.Errorf("with the state in %q, a catch in %q is not masked", state, where)
			}
		}
	}
}

func TestAFolderThatAnyUserCanWrite(t *testing.T) {
	home, public := emptyHome(t)
	newProject(t, home+"/shop", public)
	app := projectAt(t, home+"/shop/app")
	storeWith(t, app.path, public)
	storeWith(t, store.UserPath(), public, "OWN")
	for mode, works := range map[os.FileMode]bool{0o700: true, 0o777: false} {
		must(t, os.Chmod(home+"/shop/app", mode))
		must(t, os.Chmod(filepath.Dir(store.UserPath()), mode))
		if path, err := app.Writable(); (err == nil) != works {
			t.Errorf("in mode %o a write goes to %q: %v", mode, path, err)
		}
		if _, err := app.load().Lookup("OWN"); (err == nil) != works {
			t.Errorf("in mode %o the user's store gives %v", mode, err)
		}
	}
}

func TestAJobWithNoHome(t *testing.T) {
	home, public := emptyHome(t)
	p, value := newProject(t, home+"/shop", public), random()
	p.arrives("API_TOKEN", value)
	t.Setenv("HOME", os.DevNull)
	t.Setenv("VENDOR_TOKEN", "op://vault/vendor/token")
	if faults := p.load().Faults(); len(faults) > 0 || !p.masks(value) || p.masks("op://vault/vendor/token") {
		t.Errorf("the faults are %v, and the names %v", faults, p.load().Names())
	}
}

func TestAValueWhosePlaceIsGone(t *testing.T) {
	home, public := emptyHome(t)
	p, value := newProject(t, home+"/shop", public), store.Generate()
	e := p.Edit(p.path)
	must(t, e.memory.Change(patiently, func(c *memory.Contents) {
		c.Add(memory.Record{Store: p.path, Name: "hosts.1", Value: value, Seen: memory.Now()})
	}))
	restored, err := e.Restore("hosts.1")
	must(t, err)
	if found, _ := p.load().Lookup("hosts_1"); restored.Name != "hosts_1" || !found.Value.Equal(value) {
		t.Errorf("got %+v", restored)
	}
}
