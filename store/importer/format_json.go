package importer

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

type jsonFormat struct{}

func (jsonFormat) parse(text string) ([]entry, error) {
	w, err := walkJSON(text, nil)
	return w.entries, err
}

func (jsonFormat) cuts(text string, _ []entry, gone map[string]bool) ([]span, error) {
	w, err := walkJSON(text, gone)
	slices.SortFunc(w.cuts, func(a, b span) int { return a.start - b.start })
	return w.cuts, err
}

// A jsonWalk collects a text's entries, and the cuts that remove those that are to go.
type jsonWalk struct {
	text    string
	decoder *jsontext.Decoder
	gone    map[string]bool
	entries []entry
	cuts    []span

	line, counted int // line is that of the offset counted
}

func walkJSON(text string, gone map[string]bool) (*jsonWalk, error) {
	// A name with two values is reported later, as in the other formats.
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true))
	w := &jsonWalk{text: text, decoder: decoder, gone: gone, line: 1}
	if strings.TrimSpace(text) == "" {
		return w, nil
	}
	if kind := w.decoder.PeekKind(); kind != '{' && kind != 0 {
		return w, errNoNames()
	}
	_, err := w.value("")
	if err == nil {
		if _, err = w.decoder.ReadToken(); errors.Is(err, io.EOF) {
			return w, nil
		}
	}
	if _, ok := errors.AsType[syntaxError](err); ok {
		return w, err
	}
	// The library's words would quote the text.
	offset := w.offset()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset = min(int(syntax.ByteOffset), len(text))
	}
	return w, syntaxError{1 + strings.Count(text[:offset], "\n"), doubt("this is not valid JSON",
		"look for comments or text round the data, a comma too many, or a quote or backslash that is not escaped")}
}

func (w *jsonWalk) offset() int { return int(w.decoder.InputOffset()) }

func (w *jsonWalk) currentLine() int {
	w.line += strings.Count(w.text[w.counted:w.offset()], "\n")
	w.counted = w.offset()
	return w.line
}

// value reads the value at path, and reports whether it is an entry that is to go.
func (w *jsonWalk) value(path string) (goes bool, err error) {
	token, err := w.decoder.ReadToken()
	if err != nil {
		return false, err
	}
	e := entry{path: path, line: w.currentLine()}
	switch kind := token.Kind(); kind {
	case '{', '[':
		if len(path) > maxPath {
			return false, syntaxError{e.line, errTooDeep()}
		}
		return false, w.members(path, kind == '{')
	case 'n':
	default:
		e.value = token.String() // a number keeps its spelling
	}
	e.refers = strings.HasPrefix(e.value, "${") && strings.HasSuffix(e.value, "}") && hasReference(e.value)
	w.entries = append(w.entries, e)
	return w.gone[path], nil
}

// members reads an object or an array. A member goes with the comma and the space
// before it, or if no member that stays comes before it, with those after it.
func (w *jsonWalk) members(path string, named bool) error {
	opened, anyStays := w.offset(), false
	leading := span{start: -1}
	for i := 0; w.decoder.PeekKind() != '}' && w.decoder.PeekKind() != ']'; i++ {
		previousEnd := w.offset()
		start := len(w.text) - len(strings.TrimLeft(w.text[previousEnd:], ", \t\r\n"))
		key := strconv.Itoa(i)
		if named {
			token, err := w.decoder.ReadToken()
			if err != nil {
				return err
			}
			key = token.String()
		}
		goes, err := w.value(joinPath(path, key))
		switch {
		case err != nil:
			return err
		case goes && anyStays:
			w.cuts = append(w.cuts, span{previousEnd, w.offset()})
		case goes && leading.start < 0:
			leading.start = start
		case !goes && !anyStays:
			anyStays, leading.end = true, start
		}
	}
	if leading.start >= 0 {
		if !anyStays {
			leading = span{opened, w.offset()}
		}
		w.cuts = append(w.cuts, leading)
	}
	_, err := w.decoder.ReadToken()
	return err
}
