package agent

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/sec/sec/internal/git"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
)

// written returns every file and folder that the plan writes.
func (p Plan) written(site Site) (all []string) {
	for _, edit := range p.Edits {
		all = append(all, edit.Path, edit.backup())
	}
	return append(all, site.owned()...)
}

// inProject returns those that lie in the site's project, which the user's site has none of.
func (p Plan) inProject(site Site) (inside []string) {
	for _, path := range p.written(site) {
		if site.Project != "" && paths.Within(site.Project, path) {
			inside = append(inside, path)
		}
	}
	return inside
}

// untracked fails if git tracks anything that a project's install would write.
// That names this machine's paths, so it is no use to a teammate.
func (p Plan) untracked(site Site) error {
	for _, path := range p.inProject(site) {
		path, err := filepath.EvalSymlinks(path)
		if err != nil {
			continue
		}
		if tracked, err := git.Tracks(path); err != nil {
			return err
		} else if tracked {
			return hint.With(fmt.Errorf("git tracks %s, and sec would write this machine's paths there", path),
				"run `sec hooks install` without --project, or untrack it: git rm -r --cached %s", hint.Quote(path))
		}
	}
	return nil
}

// hideFromGit lists a project's install in the repository's own exclude file, which is never committed.
func (p Plan) hideFromGit(site Site) error {
	return p.editExcludes(site, func(text, block string) string {
		if strings.Contains(text, block) {
			return text
		}
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		return text + block
	})
}

// showToGit undoes hideFromGit, unless a backup is still there.
func (p Plan) showToGit(site Site) error {
	if len(p.backups()) > 0 {
		return nil
	}
	return p.editExcludes(site, func(text, block string) string { return strings.Replace(text, block, "", 1) })
}

func (p Plan) editExcludes(site Site, edit func(text, block string) string) error {
	if site.Project == "" {
		return nil
	}
	if root, _ := paths.Repository(site.Project); root != site.Project {
		return nil
	}
	block := "# sec hooks install --project\n"
	for _, path := range p.inProject(site) {
		block += strings.TrimPrefix(path, site.Project) + "\n"
	}
	return git.EditInfo(site.Project, "exclude", func(text string) string { return edit(text, block) })
}
