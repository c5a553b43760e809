package doctor

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/sec/sec/broker/remote"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/shape"
	"github.com/sec/sec/store"
)

// checkEnvironment finds the secrets that an agent started from here would inherit.
func (e *exam) checkEnvironment() {
	inherited := map[string]bool{} // every secret variable, and whether this process has it
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); e.isSecret(name, value) {
			inherited[name] = true
		}
	}
	assignments := append(startupAssignments(e.project()), e.agentAssignments()...)
	for _, a := range assignments {
		// Another shell's start-up file counts too: the agent may be started from that one.
		if !inherited[a.name] && e.setsSecret(a) {
			inherited[a.name] = false
		}
	}
	for _, name := range slices.Sorted(maps.Keys(inherited)) {
		var places []string
		for _, a := range assignments {
			if a.name == name {
				places = append(places, fmt.Sprintf("%s:%d", hint.Printable(a.file), a.line))
			}
		}
		detail, remove := "is in this environment, so an agent started here has it", "stop exporting it"
		if len(places) > 0 {
			detail, remove = detail+": set at "+hint.List(places, shown), "delete that line"
		}
		if !inherited[name] {
			detail = "is set at " + hint.List(places, shown) + ", so an agent can inherit it"
		}
		e.add("environment", Problem, e.environmentFix(name, remove), "%s %s", hint.Printable(name), detail)
	}
	e.otherwiseOK("environment", "no secret is exported")
}

// setsSecret judges a value that is fetched at start-up by its variable's name.
func (e *exam) setsSecret(a assignment) bool {
	if a.fetched {
		return e.isSecret(a.name, "fetched-at-start-up")
	}
	return a.literal && e.isSecret(a.name, a.value)
}

func (e *exam) isSecret(name, value string) bool {
	// Anything shorter is a switch or a count.
	// A server's token is meant for the agent's box, and opens nothing else.
	if len(value) < mask.MinLength || name == remote.TokenVariable {
		return false
	}
	// An environment is full of ids that only look random.
	class := secret.Entry(name, value, shape.Holds)
	showsItself := class.Secret() && class != secret.Unnamed
	return showsItself || e.settings.SecretVariable(name) || len(e.matcher.Find([]byte(value))) > 0
}

func (e *exam) environmentFix(name, remove string) string {
	switch advice := e.ownKeyAdvice(name); {
	case name == store.KeyVariable:
		return fmt.Sprintf("keep the key in %s (mode 600), and %s", hint.Printable(store.KeyPath()), remove)
	case advice != "":
		return advice + ", and " + remove
	}
	return fmt.Sprintf("sec put --user %s, %s, and hand it to commands with sec run -s %[1]s -- COMMAND",
		hint.Quote(name), remove)
}
