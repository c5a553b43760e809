package guard

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sec/sec/mask"
)

// An edit puts text in place of doc[start:end], which is all or part of a literal.
type edit struct {
	start, end int
	text       []byte
}

// masking returns the edits that put a marker in place of each match in l.text.
func (l literal) masking(matches []mask.Match) (edits []edit) {
	from := seam{l.start, 0}
	var pending []mask.Match // since from, and counted from there
	for _, to := range append(l.seams, seam{l.end, len(l.text)}) {
		for ; len(matches) > 0 && matches[0].Start < to.text; matches = matches[1:] {
			pending = append(pending, mask.Match{Start: matches[0].Start - from.text, End: matches[0].End - from.text, Name: matches[0].Name})
		}
		if len(pending) > 0 {
			if from.text+pending[len(pending)-1].End > to.text {
				continue
			}
			edits = append(edits, edit{from.doc, to.doc, mask.Replace(l.text[from.text:to.text], pending)})
		}
		from, pending = to, pending[:0]
	}
	return edits
}

// rewrite returns doc with the edits made, and every other byte as it was.
func rewrite(doc []byte, edits []edit) []byte {
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	out, at := make([]byte, 0, len(doc)+len(doc)/16), 0
	var quoted []byte
	for _, e := range edits {
		// The only error is for invalid UTF-8, which has been replaced.
		quoted, _ = jsontext.AppendQuote(quoted[:0], e.text)
		out, at = append(append(out, doc[at:e.start]...), quoted[1:len(quoted)-1]...), e.end
	}
	return append(out, doc[at:]...)
}

// Blank returns doc with the same structure and none of its text: the first
// string says text, and the rest are empty. Strings that tell a client which
// form the document has, such as its "type", stay if they are plain words.
func Blank(doc []byte, text string) ([]byte, error) {
	if err := checkJSON(doc); err != nil {
		return nil, err
	}
	var edits []edit
	eachLiteral(doc, func(l literal) {
		switch string(l.key) {
		case "type", "kind", "status", "mode", "operation":
			if len(l.text) <= 20 && len(bytes.Trim(l.text, "abcdefghijklmnopqrstuvwxyz_")) == 0 {
				return
			}
		}
		if !l.isKey {
			edits, text = append(edits, edit{l.start, l.end, []byte(text)}), ""
		}
	})
	return rewrite(doc, edits), nil
}
