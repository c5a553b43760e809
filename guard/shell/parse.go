package shell

import (
	"errors"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Eval follows a script in this shell. What does not parse, as Bash or as zsh,
// is taken a line at a time, and at the last word by word.
func (sh *Shell) Eval(script string) {
	sh.walker.nested(func() {
		for script != "" && sh.walker.err == nil {
			stmts, rest := sh.walker.parse(script)
			sh.stmts(stmts)
			var line string
			line, script, _ = strings.Cut(strings.TrimLeft(rest, "; \t\n"), "\n")
			if sh.walker.err == nil {
				sh.oddLine(line)
			}
		}
	})
}

// parse returns the statements at the start of script, and the text that follows them.
func (w *walker) parse(script string) (stmts []*syntax.Stmt, rest string) {
	stmts, err := w.parseAs(syntax.LangBash, script)
	if err == nil {
		return stmts, ""
	}
	if zsh, err := w.parseAs(syntax.LangZsh, script); err == nil {
		return zsh, ""
	}
	// A shell lets the end of its input close a here-document.
	if _, quoted, ok := strings.Cut(err.Error(), "unclosed here-document "); ok {
		if closed, err := w.parseAs(syntax.LangBash, script+"\n"+strings.Trim(quoted, "`\"'")+"\n"); err == nil {
			return closed, ""
		}
	}
	if len(stmts) == 0 {
		return nil, script
	}
	return stmts, script[min(int(stmts[len(stmts)-1].End().Offset()), len(script)):]
}

func (w *walker) parseAs(language syntax.LangVariant, script string) (stmts []*syntax.Stmt, err error) {
	if !w.spend(parserCost) {
		return nil, w.err
	}
	source := &shallowReader{Reader: *strings.NewReader(script)}
	for stmt, stmtErr := range syntax.NewParser(syntax.Variant(language)).StmtsSeq(source) {
		if stmtErr != nil {
			err = stmtErr
		} else if err == nil {
			stmts = append(stmts, stmt)
		}
	}
	if errors.Is(err, ErrTooDeep) {
		w.err = ErrTooDeep
	}
	w.spend(len(script) - source.Len())
	return stmts, err
}

// shallowReader stops the parser, which recurses without limit, before it
// overflows the stack: that cannot be recovered from.
type shallowReader struct{ strings.Reader }

// maxFrames is far more than MaxDepth levels of parsing and walking need.
const maxFrames = 64 * MaxDepth

func (r *shallowReader) Read(p []byte) (int, error) {
	var frame [1]uintptr
	if r.Len() > 0 && r.Size() > int64(len(p)) && runtime.Callers(maxFrames, frame[:]) > 0 {
		return 0, ErrTooDeep
	}
	return r.Reader.Read(p)
}

// oddLine follows each command of a line that does not parse as a whole.
func (sh *Shell) oddLine(line string) {
	for _, piece := range splitCommands(line) {
		if strings.TrimSpace(piece) == "" || sh.walker.err != nil {
			continue
		}
		stmts, err := sh.walker.parseAs(syntax.LangBash, piece)
		if err != nil {
			stmts, _ = sh.walker.parseAs(syntax.LangBash, plainWords(piece))
		}
		sh.stmts(stmts)
	}
}

// splitCommands cuts a line at ; && || and brackets, outside quotes.
func splitCommands(line string) (pieces []string) {
	var quote byte
	start := 0
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && quote != '\'':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '#' && (i == 0 || line[i-1] == ' '):
			line = line[:i]
		case strings.HasPrefix(line[i:], "&&"), strings.HasPrefix(line[i:], "||"):
			pieces, start = append(pieces, line[start:i]), i+2
			i++
		case strings.IndexByte(";()`", c) >= 0:
			pieces, start = append(pieces, line[start:i]), i+1
		}
	}
	if start < len(line) {
		pieces = append(pieces, line[start:])
	}
	return pieces
}

func isConnective(word string) bool { return syntax.IsKeyword(word) || word == "elif" || word == "|" }

// plainWords drops what keeps a piece from parsing: leading keywords, stray
// quotes and braces, and an operator with nothing after it.
func plainWords(piece string) string {
	words := strings.Fields(strings.Map(func(r rune) rune {
		if strings.ContainsRune("\"'`{}();\\", r) {
			return -1
		}
		return r
	}, piece))
	for len(words) > 0 && isConnective(words[0]) {
		words = words[1:]
	}
	return strings.TrimRight(strings.Join(words, " "), "|&<> ")
}
