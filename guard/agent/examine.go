package agent

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
)

// A Status says how a check came out, in the doctor's words.
type Status string

// The statuses of a finding.
const (
	OK      Status = "ok"
	Note    Status = "note"    // worth knowing, though nothing is shown to be wrong
	Problem Status = "problem" // a secret can get past
)

// A Finding is one thing that `sec doctor` says about an agent.
type Finding struct {
	Check  string
	Status Status
	Detail string
	// Fix says what to do, unless the status is OK.
	Fix string
}

// Fault returns a finding with the status Problem.
func Fault(check, detail, fix string) Finding { return Finding{check, Problem, detail, fix} }

// Caution returns a finding with the status Note.
func Caution(check, detail, fix string) Finding { return Finding{check, Note, detail, fix} }

// An Exam is a look at one client, as it would run in one folder.
type Exam struct {
	// Dir is that folder, and Project the root of its project.
	Dir, Project string
	// KeyFiles are those that open the stores. There are none if the environment has the key.
	KeyFiles []string
	// Site is the nearest that has the hooks, if they are Installed.
	Site      Site
	Installed bool
}

// InstallCommand returns the command that brings the exam's site up to date.
func (e Exam) InstallCommand() string { return e.Site.installCommand() }

func (s Site) installCommand() string {
	if s.Project != "" {
		return "sec hooks install --project"
	}
	return "sec hooks install"
}

// Examine checks an agent's hooks as they would work in the absolute folder dir. It
// runs the installed scripts on a made-up secret, and never starts the client.
func Examine(ctx context.Context, a Agent, dir string, keyFiles []string) []Finding {
	exam := Exam{Dir: dir, Project: paths.Project(dir), KeyFiles: keyFiles}
	var plan Plan
	if exam.Site, plan, exam.Installed = nearestInstall(a, exam.Project); !exam.Installed {
		missing := Fault("hooks", "not installed in "+a.Profile(exam.Project).Title, "sec hooks install")
		return append([]Finding{missing}, a.Review(exam)...)
	}
	current := plan.checkCurrent(exam.Site)
	findings := []Finding{current}
	if guard.SwitchedOff() {
		off := Fault("bypass", "sec is switched off: nothing is masked or refused", "sec bypass --revoke")
		return append(findings, off)
	}
	if _, lifted := guard.LiftedUntil(); lifted {
		findings = append(findings, Caution("bypass", guard.BypassState(), "sec bypass --revoke"))
	}
	if err := plan.safeToRun(exam.Site, current); err != nil {
		fix := cmp.Or(hint.Of(err), exam.InstallCommand())
		findings = append(findings, Fault("layers", "not proved: "+err.Error(), fix))
	} else {
		findings = append(findings, a.Prove(newCanary(ctx, a, exam))...)
	}
	return append(findings, a.Review(exam)...)
}

// nearestInstall returns the project's site or else the user's, if it has the hooks.
func nearestInstall(a Agent, project string) (site Site, plan Plan, found bool) {
	for _, site := range []Site{a.Site(project), a.Site("")} {
		if site.Dir == "" {
			continue
		}
		if plan, err := a.Plan(site, site.Record()); err == nil && plan.installed(site) {
			return site, plan, true
		}
	}
	return Site{}, Plan{}, false
}

// installed reports whether the client would find any of the plan at a site.
func (p Plan) installed(site Site) bool {
	edited := slices.ContainsFunc(p.Edits, func(edit Edit) bool {
		_, _, found, _ := edit.read()
		return found
	})
	return edited || slices.ContainsFunc(site.Own, func(path string) bool {
		return paths.Within(path, site.Entry) && p.owns(site, path)
	})
}

// checkCurrent compares what is installed with what this sec would install.
func (p Plan) checkCurrent(site Site) Finding {
	for _, edit := range p.Edits {
		saved, err := readIfThere(edit.Path)
		if err == nil && edit.Lacks != nil {
			err = edit.Lacks(saved)
		}
		if err != nil {
			return Fault("hooks", err.Error(), site.installCommand())
		}
	}
	isMissing := func(f File) bool { return !files.Exists(f.Path) && !p.isNewerThanInstall(f) }
	if i := slices.IndexFunc(p.Files, isMissing); i >= 0 {
		return Fault("hooks", p.Files[i].Path+" is missing", site.installCommand())
	}
	if i := slices.IndexFunc(p.Files, func(f File) bool { return !f.current() }); i >= 0 {
		return Caution("hooks", p.Files[i].Path+" is not what this version of sec installs", site.installCommand())
	}
	return Finding{Check: "hooks", Status: OK, Detail: "installed in " + site.Entry}
}

// isNewerThanInstall reports whether an earlier sec did without a file: one that now imports it is there, and does not.
func (p Plan) isNewerThanInstall(f File) bool {
	imported := []byte(`"./` + filepath.Base(f.Path) + `"`)
	return slices.ContainsFunc(p.Files, func(importer File) bool {
		installed, _ := readIfThere(importer.Path)
		return bytes.Contains(importer.Content, imported) && len(installed) > 0 && !bytes.Contains(installed, imported)
	})
}

// safeToRun fails for a project's scripts unless this very sec wrote them, since they may have come with a clone.
func (p Plan) safeToRun(site Site, current Finding) error {
	if site.Project == "" {
		return nil
	}
	if err := p.untracked(site); err != nil {
		return err
	}
	// By name: a path such as /proc/self/exe is this file here, and another in the script.
	if binary, _ := paths.Self(); current.Status != OK || site.Record()[binaryKey] != binary {
		return fmt.Errorf("the scripts in %s are not this sec's", site.ScriptsDir())
	}
	return nil
}
