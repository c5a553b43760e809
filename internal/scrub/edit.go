package scrub

import (
	"bytes"
	"io"
	"strings"

	"github.com/sec/sec/mask"
)

// An edit puts a marker in place of the bytes from start to end.
type edit struct {
	start, end int64
	name       string
	quoted     bool // it replaces a JSON number, so it has to be a string
}

func (e edit) text() string {
	marker := mask.Marker(strings.Map(func(r rune) rune {
		if r < ' ' || r == '"' || r == '\\' {
			return '_'
		}
		return r
	}, e.name))
	if e.quoted {
		return `"` + marker + `"`
	}
	return marker
}

// fitted returns a text of exactly the length that e replaces.
func (e edit) fitted() string {
	room := int(e.end - e.start)
	text := e.text()
	for len(text) > room && e.name != "" {
		e.name = strings.ToValidUTF8(e.name[:len(e.name)-1], "")
		text = e.text()
	}
	switch {
	case len(text) <= room:
	case e.quoted:
		text = "0"
	default:
		text = ""
	}
	return text + strings.Repeat(" ", room-len(text))
}

// plan calls apply, in order, with the edits that mask the first size bytes of
// f, and notes their names in found. It fails if a match is gone when its turn comes.
func plan(f io.ReaderAt, size int64, m *mask.Matcher, found map[string]bool, apply func(edit) error) error {
	var at, line, edited int64
	var again []byte
	doc := newDocument(f, size)
	return m.Scan(io.NewSectionReader(f, 0, size), func(text []byte, name string) error {
		match, matchLine := edit{start: max(at, edited), end: at + int64(len(text)), name: name}, line
		if i := bytes.LastIndexByte(text, '\n'); i >= 0 {
			line = at + int64(i) + 1
		}
		at = match.end
		if name == "" {
			return nil
		}
		found[name] = true
		if match.start >= match.end {
			return nil
		}
		text = text[len(text)-int(match.end-match.start):]
		again = append(again[:0], text...)
		if _, err := f.ReadAt(again, match.start); err != nil || !bytes.Equal(again, text) {
			return ErrRewritten
		}
		for _, e := range doc.edits(match, matchLine) {
			if err := apply(e); err != nil {
				return err
			}
			edited = e.end
		}
		return nil
	})
}
