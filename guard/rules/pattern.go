package rules

import (
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"

	"github.com/sec/sec/guard/shell"
)

// A lineTest is a pattern of grep's or sed's, and how it is applied to a line.
type lineTest struct {
	pattern                string // empty if any line may pass
	dialect                dialect
	exactCase              bool
	wholeWords, wholeLines bool
}

type dialect int

const (
	anyDialect dialect = iota
	basic
	extended
)

// grepTest reads the options that say which lines match, and that every grep has. It leaves -v to the caller.
func grepTest(program string, o shell.Options, patterns []string) lineTest {
	t := lineTest{
		pattern: strings.Join(patterns, "\n"), dialect: basic,
		wholeWords: o.Has("-w|--word-regexp"), wholeLines: o.Has("-x|--line-regexp"),
	}
	isSmart := o.Has("-S|--smart-case") || program == "ag"
	hasCapital := t.pattern != strings.ToLower(t.pattern) && !strings.ContainsAny(t.pattern, `\(`) // \S is none
	t.exactCase = !o.Has("-i|--ignore-case") && (!isSmart || hasCapital)
	switch {
	case o.Has("-f|--file|--and|--not"):
		t.pattern = shell.Unknown
	case o.Has("-F|--fixed-strings") || program == "fgrep":
		t.pattern, t.dialect = regexp.QuoteMeta(t.pattern), extended
	case o.Has("-E|-P|--extended*|--perl*") || shell.Among(program, "egrep|"+ripgreps):
		t.dialect = extended
	case program == "ugrep":
		t.dialect = anyDialect
	}
	return t
}

// compile returns an expression for all that the pattern may match, or nil if it cannot be read.
func (t lineTest) compile() *regexp.Regexp {
	if !shell.Known(t.pattern) {
		return nil
	}
	var readings []string
	for pattern := range strings.SplitSeq(t.pattern, "\n") {
		pattern = strings.NewReplacer(`\<`, `\b`, `\>`, `\b`, `\K`, "").Replace(pattern)
		more := t.dialect.readings(pattern)
		if len(more) == 0 { // a slip, of which the program will tell
			more = anyDialect.readings(pattern)
		}
		if len(more) == 0 {
			return nil
		}
		readings = append(readings, more...)
	}
	either := "(?:" + strings.Join(readings, ")|(?:") + ")"
	switch {
	case t.wholeLines:
		either = "^(?:" + either + ")$"
	case t.wholeWords:
		either = `(?:^|\W)(?:` + either + `)(?:\W|$)`
	}
	if !t.exactCase {
		either = "(?i)" + either
	}
	compiled, _ := regexp.Compile(either)
	return compiled
}

// surely returns a test for the lines that are known, and match.
func (t lineTest) surely() func(line string) bool {
	compiled := sync.OnceValue(t.compile)
	return func(line string) bool { return shell.Known(line) && compiled() != nil && compiled().MatchString(line) }
}

// readings returns what a pattern may mean in Go's syntax.
func (d dialect) readings(pattern string) (readings []string) {
	parses := func(reading string) bool {
		_, err := syntax.Parse(reading, syntax.Perl)
		return err == nil
	}
	mayBePerls := strings.Contains(pattern, "(?") || strings.Contains(pattern, "*+") // which Go lacks
	switch {
	case d == basic:
	case parses(pattern):
		readings = append(readings, pattern)
	case mayBePerls:
		return nil
	}
	if d != extended && parses(toExtended(pattern)) { // "main(" is only a basic one
		readings = append(readings, toExtended(pattern))
	}
	return readings
}

// toExtended turns a basic regular expression into an extended one, in which a backslash has the opposite effect.
func toExtended(pattern string) string {
	swaps := []string{`\{`, "{", `\}`, "}"}
	for _, operator := range [...]string{"(", ")", "+", "?", "|"} {
		swaps = append(swaps, `\`+operator, operator, operator, `\`+operator)
	}
	return strings.NewReplacer(swaps...).Replace(pattern)
}

// hasLine reports whether any line of text passes a test.
func hasLine(text string, passes func(line string) bool) bool {
	for line := range strings.Lines(text) {
		if passes(strings.TrimRight(line, "\r\n")) {
			return true
		}
	}
	return false
}
