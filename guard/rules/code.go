package rules

import (
	"slices"
	"strings"

	"github.com/sec/sec/guard/shell"
)

// A snippet is a one-liner under study. It is not parsed: each mention of the
// environment or of a file is followed outwards, through the members and calls
// round it, until it is printed, reduced to something harmless or handed to a
// function that is not known to print.
type snippet struct {
	*judge
	c          *shell.Command
	tokens     tokens
	uses       map[string][]int // where each name occurs; taken out while it is being followed
	enumerates bool             // some name that indexes the environment may be a secret's
	importsEnv bool             // as by `const {env} = process`
	pathsBound map[string]int
	steps      int
}

// A datum is what an expression holds: the environment, a file's name or text with secrets.
type datum struct {
	environment bool
	values      bool // of the environment: iterating gives its values, not only its names
	path        string
	text        string
}

const (
	environmentNames = "environ|environb|ENV|%ENV|$ENV|$_ENV|$_SERVER|ENVIRON|getenv|Getenv|get_env"
	printers         = printWords + "|log|warning|SystemExit|Error|error|info|debug|dir|table|pprint|print_r|" +
		"var_dump|var_export|println|write|exit|cat|readfile"
	passers = "str|repr|dict|dumps|dump|loads|load|safe_load|stringify|parse|inspect|format|pformat|" +
		"String|Dumper|json_encode|generate|pretty_generate|join|implode|sorted|list|tuple|map|from|fromEntries|" +
		"assign|b64encode|b64decode|btoa|sprintf|expanduser|Path|resolve|expand_path|enumerate|decode|encode"
	reducers = "keys|key?|has_key?|include?|includes|hasOwnProperty|has|each_key|length|size|count|" +
		"startswith|startsWith|endswith|endsWith|start_with?|nil?|empty?|present?|exists|is_file|stat|sections"
	fileReaders = "open|read|read_text|read_bytes|readlines|readFileSync|readFile|readTextFile|" +
		"readTextFileSync|file_get_contents|file|readfile|foreach|load_file|require|dotenv_values|parse_ini_file"
	fileWritingCalls = "write_text|write_bytes|writeFileSync|writeFile|file_put_contents|touch|unlink|unlinkSync|remove"
	conditions       = "if|elif|unless|not|!|==|!=|keys|defined|exists|typeof|length|assert|while"
)

const (
	maxPathsBound      = 8
	maxCodeSteps       = 1 << 20
	maxVariableName    = 64
	maxParameterTokens = 12 // from a callback's bracket to its body
	maxLoopTokens      = 8  // from for to in
	maxOptionTokens    = 32 // from a command to the option that captures its output
)

// code judges a script of a language other than the shell's. args are its arguments.
func (j *judge) code(c *shell.Command, script string, l language, args []string) {
	s := snippet{judge: j, c: c, tokens: tokenize(script, l), uses: map[string][]int{}, pathsBound: map[string]int{}}
	s.survey()
	for i, t := range s.tokens {
		switch {
		case shell.HasSecret(t.text):
			s.follow(i, i, datum{text: t.text})
		case t.literal && s.startsCommand(i):
			s.runCommand(i)
		case t.literal && mayNameFile(t.text):
			s.follow(i, i, datum{path: t.text})
		case s.isEnvironment(i):
			s.follow(i, i, datum{environment: true})
		case shell.Among(t.text, "stdin|STDIN"), t.text == "0" && s.tokens.text(i-2) == "readFileSync":
			s.follow(i, i, datum{text: shell.Secrets(c.Stdin())})
		case t.text == "dotenv_values" && s.tokens.text(i+2) == ")":
			s.follow(i, i+2, datum{text: c.ReadFile(".env")})
		case t.text == "dotenv" && i >= 2 && s.tokens.are(i+3, "config", "("): // it returns what it loads
			s.follow(i-2, max(i+4, s.tokens[i+4].partner), datum{text: c.ReadFile(".env")})
		case s.isWholeHome(i):
			s.follow(i, i+2, datum{path: j.home})
		case shell.Among(t.text, "argv|ARGV") && len(args) > 0:
			s.follow(i, i, datum{path: args[len(args)-1], text: shell.Secrets(args...)})
		}
	}
}

// survey notes where names are used, and how the script treats the environment as a whole.
func (s *snippet) survey() {
	for i, t := range s.tokens {
		if t.literal {
			s.enumerates = s.enumerates || len(t.text) < maxVariableName && s.secretName(t.text)
			continue
		}
		s.uses[t.text] = append(s.uses[t.text], i)
		if s.tokens.are(i, "env", "}") && i+3 < len(s.tokens) {
			s.importsEnv = s.importsEnv || shell.Among(s.tokens[i+3].text, "process|node:process")
		}
		indexed := shell.Among(s.tokens.text(i+1), "[|{|(") || s.tokens.text(i+2) == "get"
		s.enumerates = s.enumerates || s.isEnvironment(i) && !indexed
	}
}

func mayNameFile(text string) bool {
	return text != "" && text != "dotenv" && !strings.ContainsAny(text, " \n")
}

// isWholeHome reports whether token i asks for the home folder, as an argument with nothing added to it.
func (s *snippet) isWholeHome(i int) bool {
	return s.tokens.are(i, "homedir|home", "(", ")") && (s.tokens.text(i+3) == ")" || s.tokens.text(i+4) == "{")
}

func (s *snippet) isEnvironment(i int) bool {
	text, before := s.tokens.text(i), s.tokens.text(i-1)
	switch {
	case before == "import":
		return false
	case text == "env":
		return shell.Among(s.tokens.text(i-2), "process|Deno|Bun") || s.importsEnv && before != "."
	}
	return shell.Among(text, environmentNames)
}

func (d datum) harmless() bool { return !d.environment && d.path == "" && !shell.HasSecret(d.text) }

// follow finds out what becomes of d, which the tokens from first to last give.
func (s *snippet) follow(first, last int, d datum) {
	t := s.tokens
	for range shell.MaxDepth {
		if s.steps++; s.steps > maxCodeSteps {
			s.refuse(tooComplex, "this command cannot be checked: its script is too long")
			return
		}
		for t.text(first-1) == "." && !t[first].literal && t.isWord(first-2) { // back to the os of os.environ
			first -= 2
		}
		var alive bool
		if last, d, alive = s.members(last, d); !alive || d.harmless() {
			return
		}
		if s.settle(first, last, d) || t[first].parent < 0 {
			return
		}
		first = t[first].parent
		last = t[first].partner
		if t.text(first) == "(" && t.isWord(first-1) && !shell.Among(t.text(first-1), "in|of|return|foreach") {
			if d, alive = s.call(first, d); !alive {
				return
			}
			first--
		}
	}
}

// settle reports whether the words next to an expression test it, print it or give it a name, and follows that.
func (s *snippet) settle(first, last int, d datum) bool {
	t := s.tokens
	switch before, after := t.text(first-1), t.text(last+1); {
	case shell.Among(before, conditions) || shell.Among(after, "==|!=|?|&&|and|is|in|=|=~"):
	case before == "each": // Perl's ($name, $value) = each %ENV
		s.bind(s.nameBefore(first-2), s.element(d))
	case before == "in" || before == "of":
		if s.isLoop(first-1) && (!d.environment || d.values) {
			s.bind(s.nameBefore(first-1), s.element(d))
		}
	case after == "as":
		s.bind(t.text(last+2), d)
		s.bind(t.text(last+4), s.element(d)) // PHP's as $name => $value
	case t[first].printing:
		s.print(d)
	case before == "=" && (t[first].parent < 0 || t.text(t[first].parent) == "{"):
		s.assign(first-2, d)
	default:
		return false
	}
	return true
}

// bind follows every use of a name that holds d.
func (s *snippet) bind(name string, d datum) {
	uses := s.uses[name]
	if name == "" || !isWordRune(rune(name[0])) || s.steps > maxCodeSteps {
		return
	}
	if d.path != "" { // any string may be a file's name, and a long script reuses its variables
		if s.pathsBound[name]++; s.pathsBound[name] > maxPathsBound {
			return
		}
	}
	delete(s.uses, name)
	for _, i := range uses {
		if s.tokens.text(i-1) != "." {
			s.follow(i, i, d)
		}
	}
	s.uses[name] = uses
}

// assign binds the name at token i, or the names that `const {A, B} =` takes out of d.
func (s *snippet) assign(i int, d datum) {
	if s.tokens.text(i) != "}" {
		s.bind(s.tokens.text(i), d)
		return
	}
	for i--; i >= 0 && s.tokens.text(i) != "{"; i-- {
		if name := s.tokens.text(i); name != "," {
			s.bind(name, s.field(d, name))
		}
	}
}

// callback binds the last parameter of the function or block that starts at token open.
func (s *snippet) callback(open int, d datum) {
	head := s.tokens[min(open, len(s.tokens)):min(open+maxParameterTokens, len(s.tokens))]
	end := slices.IndexFunc(head, func(t token) bool { return t.text == "=>" })
	if bar := slices.IndexFunc(head, func(t token) bool { return t.text == "|" }); end < 0 && bar >= 0 {
		end = bar + 1 + slices.IndexFunc(head[bar+1:], func(t token) bool { return t.text == "|" })
	}
	switch {
	case s.tokens.text(open+1) == "console":
		s.print(d)
	case end > 0 && (!d.environment || s.tokens.text(open+end-4) != "["): // ([name]) => leaves the value out
		s.bind(s.nameBefore(open+end), s.element(d))
	}
}

func (s *snippet) isLoop(i int) bool {
	return slices.ContainsFunc(s.tokens[max(0, i-maxLoopTokens):i], func(t token) bool { return t.text == "for" })
}

func (s *snippet) nameBefore(i int) string {
	for i--; shell.Among(s.tokens.text(i), ")|]"); i-- {
	}
	return s.tokens.text(i)
}
