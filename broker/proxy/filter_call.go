package proxy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/jsonmask"
)

// A call is a tool call of the model's, as far as it has come.
type call struct {
	// streamed are the pieces of its arguments, and whole the forms in which they came at once.
	streamed strings.Builder
	whole    []string
	// open says that more of it will come, and pending that it has changed since it was judged.
	open, pending bool
	// refusal, unless empty, is said in its place. told says that this has been done.
	refusal string
	told    bool
	// id is that of the message that says it, where messages have one.
	id string
}

// A site is the path of a part of a call in an event.
type site struct {
	*call
	path string
}

// call returns the one with that name, which is about to be added to. Without a name it is a new one.
func (t *turn) call(name string) *call {
	c := t.calls[name]
	if c == nil || name == "" {
		c = &call{}
		t.calls[name] = c
	}
	if !c.pending {
		c.pending, t.unjudged = true, append(t.unjudged, c)
	}
	return c
}

// wholeCall returns the site of a call that came in one piece.
func (t *turn) wholeCall(name, path, arguments string) site {
	c := t.call(name)
	c.whole, c.open = append(c.whole, arguments), false
	return site{c, path}
}

const (
	markerRefusal = "sec: a tool call was not run, because it holds %s. That marker stands for a secret, " +
		"and the tool would get only its text, which in a file would destroy the value. Edit round the value, " +
		"or give it to a command with `sec run -s`. After `sec hooks install`, edits can go through markers.\n"
	laterRefusal = "sec: the next call was not run either, since it may depend on that one.\n"
)

// judge decides about the calls that have come since it last did.
func (t *turn) judge() {
	for _, c := range t.unjudged {
		text := textOf(c.streamed.String())
		for _, whole := range c.whole {
			text += textOf(whole)
		}
		t.counsel.Wrote(text)
		c.pending, c.open = false, false
		switch names := markersIn(text, t.barred); {
		case c.refusal != "":
		case len(names) > 0:
			c.refusal, t.refused = fmt.Sprintf(markerRefusal, mask.Marker(names[0])), true
			t.counsel.Audit(Act{Names: names, KeptCall: true})
		case c.told: // it is being repeated, and passed the first time
		case t.refused:
			c.refusal = laterRefusal
		default:
			c.told, t.passed = true, true
		}
	}
	t.unjudged = nil
}

// tell returns a refusal the first time, and then nothing.
func (c *call) tell() string {
	if c.told {
		return ""
	}
	c.told = true
	return c.refusal
}

// textOf returns the strings of arguments that are JSON, however often they were encoded, a line for each.
func textOf(arguments string) string {
	isContainer := strings.HasPrefix(strings.TrimSpace(arguments), "{") || strings.HasPrefix(arguments, "[")
	if !isContainer || jsonmask.Check([]byte(arguments)) != nil {
		return arguments + "\n"
	}
	var text strings.Builder
	for _, inner := range jsonmask.Strings([]byte(arguments)) {
		text.WriteString(textOf(string(inner)))
	}
	return text.String()
}

// guillemetEscape matches a guillemet as code, a shell or a URL may spell it.
var guillemetEscape = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\\+(?:u00|U000000|xc2\\+x|x|u\{0*)[ab]b\}?|%c2%[ab]b|\\+302\\+2[57]3|&[lr]aquo;`)
})

// markersIn returns the names of the barred markers in text.
func markersIn(text string, barred map[string]bool) (names []string) {
	for name := range barred {
		if !strings.Contains(text, name) {
			continue
		}
		// Which way a guillemet points makes no difference here.
		plain := strings.ReplaceAll(guillemetEscape().ReplaceAllString(text, "«"), "»", "«")
		if strings.Contains(plain, "«"+name+"«") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
