package claude

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/internal/hint"
)

// Status says how a check came out.
type Status int

// The statuses of a check.
const (
	Pass Status = iota
	Warn        // worth knowing, though nothing is shown to be wrong
	Fail        // a secret can get past
)

// A Check is one thing that `sec doctor` says about the hooks.
type Check struct {
	Name   string
	Status Status
	Detail string
	// Fix says what to do, unless the check passed.
	Fix string
}

// Checks examines the hooks as they would work in the absolute folder dir. It
// runs the installed scripts on a made-up secret, and never starts the client.
func Checks(ctx context.Context, dir string) []Check {
	config, checks := readConfig(dir)
	site, ok := config.installed()
	if !ok {
		return append(append(checks, Check{"hooks", Fail, "not installed in Claude Code", "sec hooks install"}), config.telemetry()...)
	}
	current := site.checkCurrent()
	checks = append(checks, current)
	if guard.SwitchedOff() {
		return append(checks, Check{"bypass", Fail, "sec is switched off: nothing is masked or refused", "sec bypass --revoke"})
	}
	if _, lifted := guard.LiftedUntil(); lifted {
		checks = append(checks, Check{"bypass", Warn, guard.BypassState(), "sec bypass --revoke"})
	}
	if err := site.safeToRun(current); err != nil {
		checks = append(checks, Check{"layers", Fail, "not proved: " + err.Error(), cmp.Or(hint.Of(err), site.installCommand())})
	} else {
		c := canary{ctx, site, dir, "tok_" + rand.Text()}
		checks = append(checks, c.shell(), c.commandHooks(), c.functionHooks())
	}
	return slices.Concat(checks, config.overrides(site), config.rivalHooks(), config.sandbox(), config.telemetry())
}

// safeToRun fails for a project's scripts unless this very sec wrote them, since they may have come with a clone.
func (s Site) safeToRun(current Check) error {
	if s.project == "" {
		return nil
	}
	if err := s.untracked(); err != nil {
		return err
	}
	// By name: a path such as /proc/self/exe is this file here, and another in the script.
	if binary, _ := binaryPath(); current.Status != Pass || s.record().Binary != binary {
		return fmt.Errorf("the scripts in %s are not this sec's", s.scriptsDir())
	}
	return nil
}

func (s Site) installCommand() string {
	if s.project != "" {
		return "sec hooks install --project"
	}
	return "sec hooks install"
}

// checkCurrent compares what is installed with what this sec would install.
func (s Site) checkCurrent() Check {
	stale := func(status Status, detail string) Check { return Check{"hooks", status, detail, s.installCommand()} }
	settings, err := readSettings(s.Settings)
	if err != nil {
		return stale(Fail, err.Error())
	}
	for _, event := range hookedEvents() {
		groups := settings.get("hooks." + event).Array()
		for _, entry := range s.entries(event) {
			if !slices.ContainsFunc(groups, func(group gjson.Result) bool { return sameJSON([]byte(group.Raw), []byte(entry)) }) {
				return stale(Fail, fmt.Sprintf("a %s hook in %s is missing or changed", event, s.Settings))
			}
		}
	}
	files, err := s.files(s.record())
	if err != nil {
		return stale(Fail, err.Error())
	}
	for _, f := range files {
		if _, err := os.Stat(f.path); err != nil {
			return stale(Fail, f.path+" is missing")
		}
		if !f.current() {
			return stale(Warn, f.path+" is not what this version of sec installs")
		}
	}
	return Check{Name: "hooks", Detail: "installed in " + s.Settings}
}
