package rules

import (
	"strings"

	"github.com/sec/sec/guard/shell"
)

// A token is a name, a string or a piece of punctuation, in any scripting language.
type token struct {
	text     string
	literal  bool // a string, of which text is the content
	parent   int  // the bracket that it lies within, or -1
	partner  int  // for an opening bracket, the closing one
	printing bool // a word such as puts came earlier in its statement
}

type tokens []token

// text returns the text of token i, unless that is a string or there is none.
func (t tokens) text(i int) string {
	if i < 0 || i >= len(t) || t[i].literal {
		return ""
	}
	return t[i].text
}

// are reports whether the tokens from i on are among the choices, one after another.
func (t tokens) are(i int, choices ...string) bool {
	for offset, choice := range choices {
		if !shell.Among(t.text(i+offset), choice) {
			return false
		}
	}
	return true
}

// isWord reports whether token i is a name or a number.
func (t tokens) isWord(i int) bool { return t.text(i) != "" && isWordRune(rune(t.text(i)[0])) }

// printWords print without needing brackets.
const printWords = "print|puts|p|pp|say|echo|printf|warn|die"

func tokenize(code string, l language) tokens {
	t := scan(nil, code, l, 0)
	parent, printing := -1, false
	for i := range t {
		text := t.text(i)
		if shell.Among(text, ")|]|}") && parent >= 0 {
			t[parent].partner = i
			parent, printing = t[parent].parent, t[parent].printing
		}
		t[i].parent, t[i].printing = parent, printing
		switch {
		case shell.Among(text, "(|[|{"):
			t[i].partner = len(t) - 1
			parent, printing = i, false
		case text == ";" || shell.Among(text, "if|unless") && l != python:
			printing = false
		case shell.Among(text, printWords) && !shell.Among(t.text(i+1), "=|.|in|,"):
			printing = true
		}
	}
	return t
}

// scan appends the tokens of code. The end of a line is a semicolon, and any way to name a member a dot.
func scan(t tokens, code string, l language, depth int) tokens {
	for code != "" {
		size, text := 1, ""
		switch c := code[0]; {
		case c == ' ' || c == '\t' || c == '\r':
		case c == '\n':
			text = ";"
		case c == '#' && l != javascript, strings.HasPrefix(code, "//") && l == javascript:
			if size = strings.IndexByte(code, '\n'); size < 0 {
				size = len(code)
			}
		case c == '"' || c == '\'' || c == '`':
			var content string
			content, size = quoted(code)
			t = appendString(t, content, c, l, depth)
		case isWordRune(rune(c)), l == perl && (c == '%' || c == '@'):
			size = len(code) - len(strings.TrimLeftFunc(code[1:], isWordRune))
			if l == ruby && strings.HasPrefix(code[size:], "?") {
				size++
			}
			text = code[:size]
		case shell.Among(code[:min(2, len(code))], "?.|::|->"):
			size, text = 2, "."
		case shell.Among(code[:min(2, len(code))], "==|!=|=>|&&|??|=~|<>"), strings.HasPrefix(code, "||"):
			size, text = 2, code[:2]
		default:
			text = code[:1]
		}
		if text != "" {
			t = append(t, token{text: text})
		}
		code = code[size:]
	}
	return t
}

func isWordRune(r rune) bool { return isNameRune(r) || r == '$' || r >= 0x80 }

// quoted returns the content of the string at the start of code, and its size with the quotes.
func quoted(code string) (content string, size int) {
	quote := code[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(code, triple) {
		quote = triple
	}
	for i := len(quote); i < len(code); i++ {
		switch {
		case code[i] == '\\':
			i++
		case strings.HasPrefix(code[i:], quote):
			return code[len(quote):i], i + len(quote)
		case code[i] == '\n' && len(quote) == 1 && quote != "`":
			return code[1:i], i
		}
	}
	return code[len(quote):], len(code)
}

// maxInterpolations is how deeply strings within strings are followed.
const maxInterpolations = 2

// appendString appends a string, and after it in brackets any code that it interpolates.
func appendString(t tokens, content string, quote byte, l language, depth int) tokens {
	opener, closer := "", "}"
	switch {
	case l == python && t.text(len(t)-1) == "f":
		t, opener = t[:len(t)-1], "{"
	case l == javascript && quote == '`':
		opener = "${"
	case l == ruby && quote == '"':
		opener = "#{"
	case l == perl && quote == '"':
		opener, closer = "$", " "
	}
	t = append(t, token{text: content, literal: true})
	if opener == "" || depth > maxInterpolations {
		return t
	}
	for _, after := range strings.Split(content, opener)[1:] {
		code, _, _ := strings.Cut(after, closer)
		if l == perl {
			code = "$" + strings.ReplaceAll(strings.ReplaceAll(code, "=", ","), `\n`, "")
			if strings.HasSuffix(code, "{") { // $ENV{$key} was cut at its second $
				code += "$_}"
			}
			code = strings.TrimSuffix(code, "}") + strings.Repeat("}", strings.Count(code, "{"))
		}
		t = append(scan(append(t, token{text: "("}), code, l, depth+1), token{text: ")"})
	}
	return t
}
