package broker

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/sec/sec/store"
)

func TestALoadThatHasBegunOutlivesWhatTheCommandDestroys(t *testing.T) {
	home, public := emptyHome(t)
	app := newProject(t, home+"/shop", public)
	tracked, untracked, other := app, app, newProject(t, home+"/other", public)
	tracked.path = filepath.Join(home, "shop/api", store.FileName)
	storeWith(t, tracked.path, public)
	commit(t, home+"/shop")
	untracked.path = filepath.Join(home, "shop/web", store.FileName)
	storeWith(t, untracked.path, public)
	untracked.put("FIRST", random())
	values := []string{random(), random(), random(), random()}
	app.arrives("HERE", values[0])
	tracked.arrives("TRACKED", values[1])
	untracked.arrives("UNTRACKED", values[2])
	other.put("REMEMBERED", values[3])

	finish, err := BeginLoad(app.Scope)
	must(t, err)
	must(t, os.Remove(app.path))
	must(t, os.Remove(tracked.path))
	matcher := PendingMask(finish).Matcher()
	for i, value := range values {
		if len(matcher.Find([]byte(value))) == 0 || !app.masks(value) {
			t.Errorf("value %d is not masked, or not remembered", i)
		}
	}
	if len(matcher.Find([]byte(random()))) > 0 {
		t.Error("an unknown value is masked")
	}
}

func TestADamagedStoreOnTheWayStopsALoadAsItBegins(t *testing.T) {
	home, public := emptyHome(t)
	app := newProject(t, home+"/shop", public)
	for _, path := range []string{app.path, home + "/shop/sec.prod.sops.yaml", store.UserPath()} {
		if _, err := BeginLoad(app.Scope); err != nil {
			t.Fatal(err)
		}
		write(t, path, "[")
		if _, err := BeginLoad(app.Scope); err == nil {
			t.Errorf("%s was missed", path)
		}
		must(t, os.Remove(path))
	}
}
