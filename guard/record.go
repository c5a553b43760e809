package guard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
)

// An Outcome says how a run ended.
type Outcome string

// The outcomes. Only Clean says that there was something to check, and nothing in it.
const (
	Clean     Outcome = "clean"
	Found     Outcome = "found"     // something was masked, refused or asked about
	Empty     Outcome = "empty"     // there was no text
	Unscanned Outcome = "unscanned" // there was an image, a PDF, or an event that sec does not judge
	Failed    Outcome = "error"     // the check failed
	Bypassed  Outcome = "bypassed"  // the person had lifted the check
	Degraded  Outcome = "degraded"  // the check ran, but something that it relies on was amiss
)

// A Record is one line of the audit log. It never holds a value, or a command's text.
type Record struct {
	Time     time.Time `json:"time"`
	Agent    string    `json:"agent,omitempty"`
	Event    string    `json:"event"`
	Tool     string    `json:"tool,omitempty"`
	Outcome  Outcome   `json:"outcome"`
	Decision string    `json:"decision,omitempty"`
	Rule     string    `json:"rule,omitempty"`
	Names    []string  `json:"names,omitempty"`
	// Cause sorts a failure: input, deadline, panic or check.
	Cause string `json:"cause,omitempty"`
	// Note describes a change to the bypass, with the person's reason.
	Note    string `json:"note,omitempty"`
	Session string `json:"session,omitempty"`
}

func (r *Record) describe(e *Event, reply Reply) {
	r.Event = "unknown"
	if e != nil {
		r.Event, r.Tool, r.Session = label(e.Name), label(e.Tool), label(e.Session)
	}
	r.Rule, r.Names, r.Outcome = reply.Verdict.Rule, reply.Names, reply.Outcome
	if reply.Refuses() {
		r.Decision = reply.Verdict.Decision.String()
	}
	if r.Outcome == "" {
		r.Outcome = Clean
		replaces := reply.Content != nil || reply.Input != nil
		if reply.Refuses() || replaces || len(r.Names) > 0 {
			r.Outcome = Found
		}
	}
}

// label bounds a name that came with the event.
func label(name string) string {
	const longest = 128
	return name[:min(len(name), longest)]
}

// String is the record as a row of a table, safe to print to a terminal.
func (r Record) String() string {
	details := []string{r.Decision, r.Rule, strings.Join(r.Names, ","), r.Cause, r.Note}
	if r.Agent != "" {
		details = append(details, "("+r.Agent+")")
	}
	details = slices.DeleteFunc(details, func(detail string) bool { return detail == "" })
	row := fmt.Sprintf("%s  %-16s  %-12s  %-9s  %s",
		r.Time.Local().Format(time.DateTime), r.Event, cmp.Or(r.Tool, "-"), r.Outcome, strings.Join(details, " "))
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, strings.TrimSpace(row))
}
