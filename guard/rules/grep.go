package rules

import (
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/sec/sec/guard/shell"
)

const grepFlags = "-e|--regexp|-f|--file|-A|-B|-C|-m|--max-count|--include|--exclude|--exclude-dir|--context|" +
	"--after-context|--before-context"

const (
	ripgrepFlags = grepFlags + "|-g|--glob|--iglob|-t|--type|-T|--type-not|-r|--replace|-M|-j|--max-depth"
	contextFlags = "-A|-B|-C|--context|--after-context|--before-context|-1|-2|-3|-4|-5|-6|-7|-8|-9|" +
		"-z|--null-data|-U|--multiline|--passthru|--passthrough"
	invertFlags = "-v|--invert-match"
	quietFlags  = "-q|--quiet|--silent|--count-matches|--files"
	// iniHeadings are the patterns that people find a file's sections with.
	iniHeadings = `^\[|^\[.*\]|^\[.*\]$|^\[.*]`
)

const somePath = shell.Unknown + "/" + shell.Unknown

func (j *judge) grep(c *shell.Command) {
	valued := grepFlags
	if isRipgrep(c) {
		valued = ripgrepFlags
	}
	o := shell.Parse(c.Args, valued)
	patterns, files := program(o, "-e|--regexp|-f|--file")
	test := grepTest(c.Name, o, patterns)
	s := grepSearch(c, o, test)
	fromStdin := len(files) == 0 && !s.recursive
	text := j.searched(c, s, files)
	pattern := "" // if there is just one
	if len(patterns) == 1 {
		pattern = patterns[0]
	}
	switch inverted := o.Has(invertFlags); {
	case o.Has("-l|--files-with-matches"):
		c.Print(j.grepLists(c, o, s, files, having(test, o, true)))
		c.Print(asList(unreadSecretFiles(c, test, files)) + somePath)
	case o.Has("--files-without-match"), o.Has("-L") && !isRipgrep(c):
		c.Print(j.grepLists(c, o, s, files, having(test, o, false)))
	case o.Has("--files") && j.gist().deletes:
		c.Print(j.grepLists(c, o, s, o.Operands, func(string) bool { return true }))
	case o.Has("-c|--count"):
		c.Print(shell.Number + "\n")
	case o.Has(quietFlags):
	case o.Has("-o|--only-matching") && namesOnly(pattern) != "":
		c.Print(secretLines(shell.Before(text, namesOnly(pattern))))
	case inverted && pattern == "=",
		!inverted && !s.context && shell.Among(pattern, iniHeadings):
		c.Print(secretLines(shell.Before(text, "=")))
	case fromStdin && inverted:
		matches := test.surely()
		c.Print(secretLines(text) + j.secretFileNames(c, func(name string) bool { return !matches(name) }))
	case fromStdin && text == "*\n": // ls | grep NAME
		c.Print(shell.Unknown + "/" + strings.NewReplacer("^", "", "$", "", `\`, "").Replace(s.pattern) + "\n")
	case !fromStdin && o.Has("-n|--line-number") && !o.Has("-o|--only-matching"):
		c.Print(shell.Number + secretLines(text))
	case fromStdin && !o.Has("-n|--line-number|-o|--only-matching"):
		c.Print(secretLines(text) + j.secretFileNames(c, test.surely()))
	default:
		c.Print(secretLines(text))
	}
}

// ripgreps search folders unasked, and leave out hidden and ignored files.
const ripgreps = "rg|ag|ack"

func isRipgrep(c *shell.Command) bool { return shell.Among(c.Name, ripgreps) }

func grepSearch(c *shell.Command, o shell.Options, test lineTest) search {
	s := search{
		fileGlobs: fileGlobs{o.Values("--include"), o.Values("--exclude|--exclude-dir")},
		rule:      readSecretFile, onDisk: !c.Remote,
		recursive: isRipgrep(c) || o.Has("-r|-R|--recursive"),
		context:   o.Has(contextFlags),
		hidden:    !isRipgrep(c) || o.Has("-uu|-uuu|--hidden|-."),
		ignored:   !isRipgrep(c) || o.Has("-u|--no-ignore*"),
	}
	for _, glob := range o.Values("-g|--glob|--iglob") {
		s.addGlob(glob)
	}
	if !o.Has(invertFlags + "|-f") {
		s.lineTest = test
	}
	return s
}

// searched returns the text that a grep may show of its files, or else of its input.
func (j *judge) searched(c *shell.Command, s search, files []string) string {
	var text strings.Builder
	if len(files) == 0 {
		text.WriteString(j.pipedUnmatched(s, c.Stdin()))
		if s.recursive {
			files = []string{"."}
		}
	}
	for _, file := range files {
		if !strings.Contains(file, "*") {
			text.WriteString(j.withoutUnmatched(s, c.ReadFile(file), c.Path(file)))
		}
		if s.recursive || strings.Contains(file, "*") {
			text.WriteString(j.found(s, c.Path(file)))
		}
	}
	return text.String()
}

// pipedUnmatched is withoutUnmatched for input that is one file and nothing else, as from cat, or a trace of curl's.
func (j *judge) pipedUnmatched(s search, text string) string {
	j.each(text, func(file exposure) {
		if text == j.emit(file) {
			text = j.withoutUnmatched(s, text, file.path)
		}
		if file.sent && s.picksReply() {
			text = strings.ReplaceAll(text, j.mark(file), "")
		}
	})
	return text
}

// namesOnly returns the separator, = or :, that no match of a pattern can reach
// past, or "" if it could match within a value.
func namesOnly(pattern string) string {
	if pattern == "" {
		return ""
	}
	pattern, _, looksAhead := strings.Cut(pattern, "(?=")
	pattern = strings.NewReplacer(
		`\+`, "+", `\?`, "?", `\(`, "(", `\)`, ")", `\|`, "|", `\{`, "{", `\}`, "}",
	).Replace(pattern)
	for _, separator := range [...]string{"=", ":"} {
		name, ended := strings.CutSuffix(pattern, separator)
		parsed, err := syntax.Parse(name, syntax.Perl)
		if err != nil || canMatch(parsed, rune(separator[0])) {
			continue
		}
		if separator == "=" && strings.HasSuffix(pattern, ":") {
			continue
		}
		anchored := strings.HasPrefix(pattern, "^") || ended || looksAhead
		// A value has small letters, so a pattern of capitals needs no anchor.
		capitals := !canMatch(parsed, 'q') && strings.Contains(name, "_")
		if anchored || capitals {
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
