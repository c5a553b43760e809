package store

import (
	"maps"
	"os"
	"path/filepath"
	"testing"
)

// The first release wrote testdata/released, with a key made for the purpose and the project's store at this path.
const releasedPath = "/tmp/sec-example/project/sec.sops.yaml"

func TestFilesOfTheFirstReleaseOpenWhole(t *testing.T) {
	newHome(t)
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/released")))
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(dir, "config"))
	t.Setenv("XDG_STATE_HOME", filepath.Join(dir, "state"))
	project := filepath.Join(dir, FileName)
	must(t, os.Rename(seenPath(releasedPath), seenPath(project)))

	recipients, err := Recipients(project)
	must(t, err)
	if len(recipients) != 2 || recipients[1].Own || !recipients[1].Seen {
		t.Errorf("the teammate should be known: %+v", recipients)
	}
	for _, c := range []struct {
		path string
		want map[string]string
	}{
		{project, map[string]string{
			"API_TOKEN": "made-up-Zq81xLm2pT7", "LINES": "first\nsecond\n", "BINARY": "\x00\xffa", "no": "007",
		}},
		{PreviousPath(), map[string]string{"OWN_TOKEN": "made-up-old-4Kd93"}},
		{UserPath(), map[string]string{"OWN_TOKEN": "made-up-new-8Hq2x"}},
	} {
		must(t, put(c.path, "LATER", "later"))
		c.want["LATER"] = "later"
		if got := content(t, c.path); !maps.Equal(got, c.want) {
			t.Errorf("%s holds %q", c.path, got)
		}
	}
}
