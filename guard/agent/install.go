package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
)

// A Report says what Install did.
type Report struct {
	Changed bool
	// Backups hold the user's files as they were before the first install.
	Backups []string
	Notes   []string
}

// Install puts the agent's layers in place at a site, or brings them up to date.
// It checks all that it can before it writes.
func Install(a Agent, site Site) (report Report, err error) {
	record, err := newRecord(a, site)
	if err != nil {
		return report, err
	}
	plan, err := a.Plan(site, record)
	if err != nil {
		return report, err
	}
	changes, err := plan.changes(site, record)
	if err != nil {
		return report, err
	}
	if err := plan.fit(a, site); err != nil {
		return report, err
	}
	if err := plan.hideFromGit(site); err != nil {
		return report, err
	}
	for _, change := range changes {
		if err := change.write(); err != nil {
			err = fmt.Errorf("cannot write %s: %w", change.path, err)
			return report, hint.With(err, "make it and its folder writable, and try again")
		}
		report.Changed = true
	}
	report.Backups, report.Notes = plan.backups(), plan.Notes
	return report, nil
}

func newRecord(a Agent, site Site) (Record, error) {
	prepared, err := a.Prepare(site)
	if err != nil {
		return nil, err
	}
	binary, err := paths.Self()
	record := Record{}
	maps.Copy(record, prepared)
	record[binaryKey] = binary
	return record, err
}

// A change is one file that is not yet as the plan has it.
type change struct {
	path  string
	write func() error
}

// changes returns sec's own files and the backups first, and then the edits.
func (p Plan) changes(site Site, record Record) ([]change, error) {
	recorded, err := json.Marshal(record)
	if err != nil {
		return nil, err
	}
	whole := append([]File{{site.recordFile(), append(recorded, '\n'), 0o644}}, p.Files...)
	var written, edited []change
	for _, edit := range p.Edits {
		saved, _, again, err := edit.read()
		if err != nil {
			return nil, err
		}
		text, err := edit.With(saved)
		if err != nil {
			return nil, err
		}
		if bytes.Equal(text, saved) {
			continue
		}
		if saved != nil && !again {
			whole = append(whole, File{edit.backup(), saved, 0o600})
		}
		edited = append(edited, change{edit.Path, func() error { return edit.save(text) }})
	}
	for _, f := range whole {
		if !f.current() {
			written = append(written, change{f.Path, f.write})
		}
	}
	return append(written, edited...), nil
}

// read returns the file as it is saved and without sec's part, and reports whether it has one.
func (e Edit) read() (saved, rest []byte, found bool, err error) {
	if saved, err = readIfThere(e.Path); err == nil {
		rest, found, err = e.Without(saved)
	}
	return saved, rest, found, err
}

// save keeps the file's mode, and writes behind its symlink if it is one.
func (e Edit) save(text []byte) error {
	if err := os.MkdirAll(filepath.Dir(e.Path), 0o700); err != nil {
		return err
	}
	return files.Write(e.Path, text, 0o600)
}

// readIfThere returns nil for a missing file, and never for an empty one.
func readIfThere(path string) ([]byte, error) {
	text, err := files.Read(path, maxFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}

// backups returns those that exist.
func (p Plan) backups() (found []string) {
	for _, edit := range p.Edits {
		if files.Exists(edit.backup()) {
			found = append(found, edit.backup())
		}
	}
	return found
}

// fit says why the hooks cannot go to a site.
func (p Plan) fit(a Agent, site Site) error {
	if posesAsUsers(a, site) {
		return hint.With(fmt.Errorf("%s is, or leads to, your own folder and not a project's", site.Dir),
			"run `sec hooks install`, which covers every project")
	}
	for _, path := range site.owned() {
		if occupied(path) && !p.owns(site, path) {
			return hint.With(fmt.Errorf("%s is in the way, and is not sec's", path), "rename it, and try again")
		}
	}
	return p.untracked(site)
}

// posesAsUsers reports whether a project's site is the user's: in the home folder, or by a link that came with a clone.
func posesAsUsers(a Agent, site Site) bool {
	if site.Project == "" {
		return false
	}
	user := a.Site("")
	users := append(user.owned(), user.Dir)
	return slices.ContainsFunc(append(site.owned(), site.Dir), func(path string) bool {
		return slices.ContainsFunc(users, func(own string) bool { return own == path || paths.SameFile(own, path) })
	})
}

// occupied reports whether there is a file at path, or a folder with something in it.
func occupied(path string) bool {
	entries, err := os.ReadDir(path)
	return len(entries) > 0 || err != nil && files.Exists(path)
}

// owns reports whether Install made what is at one of the site's own paths. A folder must hold a file that
// only sec would put there, as a README or a manifest is anyone's. A lone file must name one of the scripts.
func (p Plan) owns(site Site, path string) bool {
	if path == site.ScriptsDir() {
		return files.Exists(site.recordFile()) || files.Exists(site.HookScript())
	}
	return slices.ContainsFunc(p.Files, func(f File) bool {
		if !paths.Within(path, f.Path) {
			return false
		}
		content, _ := files.Read(f.Path, maxFile)
		return bytes.Contains(content, []byte(hookScriptSuffix)) || f.current() && len(content) > anyonesFile
	})
}

// anyonesFile is the size up to which a file could be the same in another's plugin.
const anyonesFile = 256
