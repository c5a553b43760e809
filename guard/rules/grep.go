package rules

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/sec/sec/guard/shell"
)

const grepFlags = "-e|--regexp|-f|--file|-A|-B|-C|-m|--max-count|--include|--exclude|--exclude-dir|--context|--after-context|--before-context"

func (j *judge) grep(c *shell.Command) {
	valued, quiet := grepFlags, "-q|--quiet|--silent|-c|--count|--count-matches|-l|--files-with-matches|--files-without-match|--files"
	ripgrep := shell.Among(c.Name, "rg|ag|ack")
	if ripgrep {
		valued += "|-g|--glob|--iglob|-t|--type|-T|--type-not|-r|--replace|-M|-j|--max-depth"
	} else {
		quiet += "|-L"
	}
	o := shell.Parse(c.Args, valued)
	patterns, files := program(o, "-e|--regexp|-f|--file")
	s := search{
		pattern: strings.Join(patterns, "|"), include: o.Values("--include"), exclude: o.Values("--exclude|--exclude-dir"),
		rule: readSecretFile, onDisk: !c.Remote,
		recursive: ripgrep || o.Has("-r|-R|--recursive"),
		context:   o.Has("-A|-B|-C|--context|--after-context|--before-context"),
		exactCase: !o.Has("-i|--ignore-case|-S|--smart-case") && c.Name != "ag",
		hidden:    !ripgrep || o.Has("-uu|-uuu|--hidden|-."),
		ignored:   !ripgrep || o.Has("-u|--no-ignore*"),
	}
	for _, glob := range o.Values("-g|--glob|--iglob") {
		s.addGlob(glob)
	}
	if o.Has("-v|--invert-match|-f") {
		s.pattern = ""
	} else if o.Has("-F|--fixed-strings") {
		s.pattern = strings.ReplaceAll(regexp.QuoteMeta(s.pattern), `\|`, "|")
	}
	var text strings.Builder
	if len(files) == 0 {
		text.WriteString(c.Stdin())
		if s.recursive {
			files = []string{"."}
		}
	}
	for _, file := range files {
		if !strings.Contains(file, "*") {
			text.WriteString(c.ReadFile(file))
		}
		if s.recursive || strings.Contains(file, "*") {
			text.WriteString(j.found(s, c.Path(file)))
		}
	}
	switch {
	case o.Has("-l|--files-with-matches"):
		c.Print(strings.Join(slices.DeleteFunc(files, func(file string) bool { return classify(c.Path(file)).certainty == ordinary }), "\n") + "\n" + shell.Unknown)
	case o.Has(quiet):
	case o.Has("-o|--only-matching") && len(patterns) == 1 && namesOnly(patterns[0]) != "":
		c.Print(secretLines(shell.Before(text.String(), namesOnly(patterns[0]))))
	case o.Has("-v") && s.pattern == "" && slices.Equal(patterns, []string{"="}):
		c.Print(secretLines(shell.Before(text.String(), "=")))
	case len(patterns) == 1 && shell.Among(patterns[0], `^\[|^\[.*\]|^\[.*\]$|^\[.*]`) && !o.Has("-v|-A|-B|-C"): // the headings of an INI file
		c.Print(secretLines(shell.Before(text.String(), "=")))
	case len(files) == 0 && text.String() == "*\n" && !o.Has("-v"): // ls | grep NAME
		c.Print(shell.Unknown + "/" + strings.NewReplacer("^", "", "$", "", `\`, "").Replace(s.pattern) + "\n")
	case len(files) == 0 && o.Has("-v"):
		c.Print(secretLines(text.String()) + secretFileNames(c))
	default:
		c.Print(secretLines(text.String()))
	}
}

// namesOnly returns the separator, = or :, that no match of a pattern can reach
// past, or "" if it could match within a value.
func namesOnly(pattern string) string {
	pattern, _, looksAhead := strings.Cut(pattern, "(?=")
	pattern = strings.NewReplacer(`\+`, "+", `\?`, "?", `\(`, "(", `\)`, ")", `\|`, "|", `\{`, "{", `\}`, "}").Replace(pattern)
	for _, separator := range [...]string{"=", ":"} {
		name, ended := strings.CutSuffix(pattern, separator)
		parsed, err := syntax.Parse(name, syntax.Perl)
		if err != nil || canMatch(parsed, rune(separator[0])) {
			continue
		}
		// A value has small letters, so a pattern of capitals needs no anchor.
		anchored := strings.HasPrefix(pattern, "^") || ended || looksAhead
		if (anchored || !canMatch(parsed, 'q') && strings.Contains(name, "_")) && (separator == ":" || !strings.HasSuffix(pattern, ":")) {
			return separator
		}
	}
	return ""
}

// canMatch reports whether r can be a part of a match of re.
func canMatch(re *syntax.Regexp, r rune) bool {
	switch re.Op {
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return true
	case syntax.OpLiteral:
		return slices.Contains(re.Rune, r)
	case syntax.OpCharClass:
		for bounds := range slices.Chunk(re.Rune, 2) {
			if r >= bounds[0] && r <= bounds[1] {
				return true
			}
		}
	}
	return slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return canMatch(sub, r) })
}
