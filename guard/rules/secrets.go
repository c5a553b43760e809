package rules

import (
	"strings"

	"github.com/sec/sec/guard/shell"
)

// An exposure is what a mark in the shell's text stands for.
type exposure struct {
	leak   Verdict // the refusal, should it reach the transcript
	what   string  // its name in a message: $TOKEN, .env
	form   form
	path   string // the file that it came from
	masked bool   // sec run injected it, and masks it
	sent   bool   // it is in the lines of curl -v that show the request, and in none of the reply's
}

// A form says how secrets lie in a text, and so which filters leave them out.
type form int

const (
	bare      form = iota // the value and nothing else
	pairs                 // lines of NAME=value
	document              // JSON, YAML or lines of name: value, in which most fields may be secret
	container             // a description in which only the environment is secret
	names                 // the names of all variables, which are no secret until they are looked up
)

// emit returns a text of the secret's form, with its mark where the values are.
func (j *judge) emit(s exposure) string {
	switch s.form {
	case pairs, container:
		return shell.Unknown + "=" + j.mark(s) + "\n"
	case document:
		return shell.Unknown + ":" + j.mark(s) + "\n"
	}
	return j.mark(s)
}

func (j *judge) mark(s exposure) string {
	if mark, ok := j.marks[s]; ok {
		return mark
	}
	if len(j.secrets) == shell.MaxMarks {
		j.refuse(tooComplex, "this command cannot be checked: it handles thousands of secrets")
		return shell.Unknown
	}
	j.marks[s] = shell.Mark(len(j.secrets))
	j.secrets = append(j.secrets, s)
	return j.marks[s]
}

// each calls f with every secret in text.
func (j *judge) each(text string, f func(exposure)) {
	for _, n := range shell.Marks(shell.Secrets(text)) {
		if n < len(j.secrets) {
			f(j.secrets[n])
		}
	}
}

// change returns the marks of what f makes of the secrets in text.
func (j *judge) change(text string, f func(*exposure)) string {
	var marks strings.Builder
	j.each(text, func(s exposure) {
		if s.form != names {
			f(&s)
		}
		marks.WriteString(j.mark(s))
	})
	return marks.String()
}

// Show refuses the secrets in text, which reaches the transcript.
func (j *judge) Show(text string) {
	j.each(text, func(s exposure) {
		if !s.masked && s.form != names {
			j.record(s.leak)
		}
	})
}

// Trace returns the secrets in text as leaks of a trace.
func (j *judge) Trace(text string) string {
	return j.change(text, func(s *exposure) {
		s.leak, s.form = refusal(traceCredentials, "the trace would print "+s.what), bare
	})
}

// garbled returns the secrets in text after a change that the mask does not see through.
func (j *judge) garbled(text string) string {
	return shell.Unknown + j.change(text, func(s *exposure) { s.masked, s.sent, s.form = false, false, bare }) + "\n"
}

// secretLines returns what may be left of text after a filter: something, and every line with a secret.
func secretLines(text string) string {
	var kept strings.Builder
	kept.WriteString(shell.Unknown + "\n")
	for line := range strings.Lines(text) {
		if shell.HasSecret(line) {
			kept.WriteString(strings.TrimSuffix(line, "\n") + "\n")
		}
	}
	return kept.String()
}
