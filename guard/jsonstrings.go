package guard

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// A literal is one string of a JSON document, with its quotes at doc[start:end].
type literal struct {
	start, end int
	text       []byte
	isKey      bool
	key        []byte // of the member whose value this is
	in         *container
}

// A container is an object or an array.
type container struct {
	parent  *container
	isArray bool
	// isMedia is set once a member has said that the object is an image or a PDF.
	isMedia bool
}

// errJSON replaces the decoder's errors, which quote the text.
var errJSON = errors.New("not valid JSON")

// eachLiteral visits the strings of doc in order, keys included.
func eachLiteral(doc []byte, visit func(literal)) error {
	// A client that cuts a text may leave half a surrogate pair.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(doc), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	in := &container{}
	var key []byte
	for {
		if decoder.PeekKind() != '"' {
			token, err := decoder.ReadToken()
			switch kind := token.Kind(); {
			case errors.Is(err, io.EOF):
				return nil
			case err != nil:
				return errJSON
			case kind == '{' || kind == '[':
				in = &container{parent: in, isArray: kind == '['}
			case kind == '}' || kind == ']':
				in = in.parent
			}
			key = nil
			continue
		}
		quoted, err := decoder.ReadValue()
		if err != nil {
			return errJSON
		}
		end := int(decoder.InputOffset())
		l := literal{start: end - len(quoted), end: end, key: key, in: in}
		l.text = unquote(doc[l.start:end])
		kind, position := decoder.StackIndex(decoder.StackDepth())
		l.isKey, key = kind == '{' && position%2 == 1, nil
		if l.isKey {
			key = l.text
		}
		visit(l)
	}
}

func unquote(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	// The only error left is for invalid UTF-8, which has been replaced.
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(quoted)), quoted)
	return text
}

// rewrite returns doc with the text of each changed literal in its place, and every other byte as it was.
func rewrite(doc []byte, changed []literal) []byte {
	slices.SortFunc(changed, func(a, b literal) int { return cmp.Compare(a.start, b.start) })
	out, at := make([]byte, 0, len(doc)+len(doc)/16), 0
	for _, l := range changed {
		out, _ = jsontext.AppendQuote(append(out, doc[at:l.start]...), l.text) // as in unquote
		at = l.end
	}
	return append(out, doc[at:]...)
}

// Blank returns doc with the same structure and none of its text: the first
// string says text, and the rest are empty. Strings that tell a client which
// form the document has, such as its "type", stay if they are plain words.
func Blank(doc []byte, text string) ([]byte, error) {
	var changed []literal
	err := eachLiteral(doc, func(l literal) {
		switch string(l.key) {
		case "type", "kind", "status", "mode", "operation":
			if len(l.text) <= 20 && len(bytes.Trim(l.text, "abcdefghijklmnopqrstuvwxyz_")) == 0 {
				return
			}
		}
		if !l.isKey {
			l.text, text = []byte(text), ""
			changed = append(changed, l)
		}
	})
	return rewrite(doc, changed), err
}
