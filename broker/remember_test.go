package broker

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/sec/sec/broker/memory"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/git"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/store"
)

// A project is a repository with a store.
type project struct {
	*testing.T
	Scope
	path string
}

func newProject(t *testing.T, dir, public string) project {
	p := project{t, Scope{Dirs: []string{dir}}, filepath.Join(dir, store.FileName)}
	storeWith(t, p.path, public)
	commit(t, dir)
	return p
}

func (p project) put(name, value string) {
	p.Helper()
	must(p.T, p.Edit(p.path).Update(func(d *store.Draft) error { return d.Set(name, store.NewValue([]byte(value))) }))
}

// arrives stores a value as a pull would, without the memory's knowledge.
func (p project) arrives(name, value string) {
	p.Helper()
	set := func(d *store.Draft) error { return d.Set(name, store.NewValue([]byte(value))) }
	must(p.T, store.Update(p.path, store.LocalKeys(), set))
}

func (p project) load() *Known {
	p.Helper()
	k, err := Load(p.Scope)
	must(p.T, err)
	return k
}

func (p project) masks(value string) bool {
	p.Helper()
	return len(p.load().Matcher().Find([]byte("use "+value+" here"))) > 0
}

func random() string { return "Q7x9" + store.Generate().Reveal() + "4k2" }

func TestWhatCountsOutsideItsProject(t *testing.T) {
	home, public := emptyHome(t)
	shop, clone := newProject(t, home+"/shop", public), newProject(t, home+"/clone", public)
	other := newProject(t, home+"/other", public)
	written, cloned, asked := random(), random(), random()
	const worded = "handleRequest"
	shop.put("WRITTEN", written)
	shop.put("DB_PASSWORD", worded)
	clone.arrives("CLONED", cloned)
	clone.arrives("ASKED", asked)
	_, err := clone.load().Grant(Request{Variables: []string{"ASKED"}})
	must(t, err)
	if !shop.masks(worded) || !clone.masks(cloned) {
		t.Error("a value is not masked in its own project")
	}
	for value, want := range map[string]bool{written: true, asked: true, cloned: false, worded: false} {
		if other.masks(value) != want {
			t.Errorf("masking %s in another project is %v", value, !want)
		}
	}

	must(t, os.Remove(clone.path))
	shop.put("DB_PASSWORD", random())
	if !clone.masks(cloned) || !shop.masks(worded) {
		t.Error("a value that has left its store is not masked")
	}
	must(t, filepath.WalkDir(home, func(path string, _ fs.DirEntry, err error) error {
		if text, _ := os.ReadFile(path); bytes.Contains(text, []byte(written)) {
			t.Errorf("%s holds plaintext", path)
		}
		return err
	}))
}

func TestAnUnchangedStoreWritesNothing(t *testing.T) {
	home, public := emptyHome(t)
	p := newProject(t, home+"/shop", public)
	p.put("API_TOKEN", random())
	file, _ := filepath.Glob(memory.Dir() + "/*")
	before, err := os.ReadFile(file[0])
	must(t, err)
	_, err = p.load().Grant(Request{All: true})
	must(t, err)
	if after, _ := os.ReadFile(file[0]); !bytes.Equal(before, after) {
		t.Error("the memory was written again")
	}
}

func TestAFaultInTheMemoryStopsNothing(t *testing.T) {
	for name, spoil := range map[string]func(t *testing.T, file string){
		"garbage": func(t *testing.T, file string) { write(t, file, "garbage") },
		"a folder": func(t *testing.T, file string) {
			must(t, os.Remove(file))
			must(t, os.Mkdir(file, 0o700))
		},
		"no state folder": func(t *testing.T, _ string) {
			must(t, os.RemoveAll(paths.State()))
			write(t, paths.State(), "")
		},
		"locked": func(t *testing.T, _ string) {
			unlock, err := files.Lock(memory.Dir())
			must(t, err)
			t.Cleanup(unlock)
		},
	} {
		t.Run(name, func(t *testing.T) {
			home, public := emptyHome(t)
			p, value := newProject(t, home+"/shop", public), random()
			p.put("FIRST", random())
			file, _ := filepath.Glob(memory.Dir() + "/*")
			spoil(t, file[0])
			p.arrives("API_TOKEN", value)
			if k := p.load(); len(k.Faults()) != 1 || len(k.Matcher().Find([]byte(value))) == 0 {
				t.Errorf("the faults are %v, and the names %v", k.Faults(), k.Names())
			}
		})
	}
}

func TestCaughtValuesFromASandbox(t *testing.T) {
	home, public := emptyHome(t)
	p, value := newProject(t, home+"/shop", public), random()
	const name = "jwt:500b7179"
	write(t, home+"/no-state", "")
	write(t, home+"/sandbox/keep", "")
	t.Setenv("XDG_STATE_HOME", home+"/no-state")
	t.Setenv("TMPDIR", home+"/sandbox")
	p.load().Remember(Catch{name, store.NewValue([]byte(value))})
	if found, err := p.load().Lookup(name); err != nil || found.Value.Reveal() != value {
		t.Errorf("inside the sandbox: %v", err)
	}

	t.Setenv("XDG_STATE_HOME", "")
	t.Setenv("TMPDIR", home)
	if p.masks(value) {
		t.Fatal("the value is known without the sandbox's records")
	}
	p.TempDirs = []string{home + "/sandbox"}
	p.load()
	must(t, os.RemoveAll(home+"/sandbox"))
	if !p.masks(value) {
		t.Error("the next process outside did not take the value in")
	}
}

func TestEachKeyKeepsItsOwnMemory(t *testing.T) {
	home, public := emptyHome(t)
	p, old, caught := newProject(t, home+"/shop", public), random(), random()
	p.put("API_TOKEN", old)
	p.put("API_TOKEN", random())
	key := os.Getenv(store.KeyVariable)
	t.Setenv(store.KeyVariable, "")
	p.load().Remember(Catch{"jwt:500b7179", store.NewValue([]byte(caught))})
	if p.masks(old) || !p.masks(caught) {
		t.Error("the machine key alone should open what was caught, and no more")
	}
	t.Setenv(store.KeyVariable, key)
	if !p.masks(old) || !p.masks(caught) {
		t.Error("a process without the key has cost a value")
	}
}

func TestWritersSideBySideLoseNothing(t *testing.T) {
	home, public := emptyHome(t)
	values := make([]string, 6)
	var writers sync.WaitGroup
	for i := range values {
		values[i] = random()
		p := newProject(t, fmt.Sprint(home, "/", i), public)
		writers.Go(func() {
			p.put("API_TOKEN", values[i])
			p.put("API_TOKEN", random())
		})
	}
	writers.Wait()
	for i, value := range values {
		if !(project{T: t, Scope: Scope{Dirs: []string{home}}}).masks(value) {
			t.Errorf("value %d is gone", i)
		}
	}
}

func TestAGrantDoesNotPrint(t *testing.T) {
	home, public := emptyHome(t)
	p, value := newProject(t, home+"/shop", public), random()
	p.put("A", value)
	k := p.load()
	g, err := k.Grant(Request{Variables: []string{"A"}, Files: []string{"F=A"}, Stdin: "A"})
	must(t, err)
	if g.Command.Variables["A"].Reveal() != value {
		t.Fatal("the value is not granted")
	}
	printed := fmt.Sprintf("%v %+[1]v %#[1]v %[2]v %+[2]v %#[2]v", g, k)
	for _, form := range []string{value, fmt.Sprintf("%d", []byte(value))[1:30]} {
		if bytes.Contains([]byte(printed), []byte(form)) {
			t.Errorf("the value is printed as %s", form)
		}
	}
}

func TestAPasswordThatThePathsGiveAway(t *testing.T) {
	home, public := emptyHome(t)
	p := newProject(t, home+"/shopfront", public)
	p.put("MYSQL_PASSWORD", "petclinic")
	p.put("REDIS_PASSWORD", "shopfront")
	write(t, home+"/shopfront/src/petclinic/a.go", "")
	_, err := git.Output(home+"/shopfront", "add", "src")
	must(t, err)
	if !p.masks("petclinic") || p.masks("shopfront") {
		t.Error("the project's name is public, and a path that is only staged is not")
	}
	commit(t, home+"/shopfront")
	g, err := p.load().Grant(Request{Variables: []string{"MYSQL_PASSWORD"}})
	must(t, err)
	if p.masks("petclinic") || len(g.Command.Mask.Matcher().Find([]byte("src/petclinic/a.go"))) > 0 {
		t.Error("a committed path is garbled")
	}
}
