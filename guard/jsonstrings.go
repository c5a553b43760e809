package guard

import (
	"bytes"
	"errors"

	"github.com/go-json-experiment/json/jsontext"
)

// A literal is one string of a JSON document, which lies between its quotes at doc[start:end].
type literal struct {
	start, end int
	text       []byte
	seams      []seam
	isKey      bool
	key        []byte // of the member whose value this is
	in         *container
}

// A seam is one place inside a long literal, as an offset into the document and
// into the text. A change is quoted again only from seam to seam.
type seam struct{ doc, text int }

// seamEvery is the least distance between two seams.
const seamEvery = 16 << 10

// A container is an object or an array.
type container struct {
	parent  *container
	isArray bool
	// isMedia is set once a member has said that the object is an image or a PDF.
	isMedia bool
}

var errJSON = errors.New("not valid JSON")

func checkJSON(doc []byte) error {
	// A client that cuts a text may leave half a surrogate pair.
	if len(doc) > 0 && !jsontext.Value(doc).IsValid(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) {
		return errJSON
	}
	return nil
}

// eachLiteral visits the strings of doc in order, keys included. doc must be valid JSON, or empty.
func eachLiteral(doc []byte, visit func(literal)) {
	in := &container{}
	var key []byte
	for at := 0; at < len(doc); at++ {
		switch doc[at] {
		case '{', '[':
			in, key = &container{parent: in, isArray: doc[at] == '['}, nil
		case '}', ']':
			in = in.parent
		case ',':
			key = nil
		case '"':
			l := literal{start: at + 1, end: closingQuote(doc, at), key: key, in: in}
			l.unquote(doc)
			if l.isKey = in.parent != nil && !in.isArray && key == nil; l.isKey {
				key = l.text
			}
			visit(l)
			at = l.end
		}
	}
}

// closingQuote returns the offset of the first quote after open that is not escaped.
func closingQuote(doc []byte, open int) int {
	for at := open + 1; ; at++ {
		next := bytes.IndexByte(doc[at:], '"')
		if next < 0 {
			panic(errJSON)
		}
		at += next
		backslashes := 0
		for doc[at-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return at
		}
	}
}

func (l *literal) unquote(doc []byte) {
	if l.text = doc[l.start:l.end]; bytes.IndexByte(l.text, '\\') < 0 {
		return
	}
	l.text = make([]byte, 0, l.end-l.start)
	var quoted []byte
	for at := l.start; at < l.end; {
		if at > l.start {
			l.seams = append(l.seams, seam{at, len(l.text)})
		}
		// No escape and no character has a space in it.
		end := min(at+seamEvery, l.end)
		word, _, _ := bytes.Cut(doc[end:l.end], []byte(" "))
		end += len(word)
		quoted = append(append(append(quoted[:0], '"'), doc[at:end]...), '"')
		// The only error left is for invalid UTF-8, which has been replaced.
		l.text, _ = jsontext.AppendUnquote(l.text, quoted)
		at = end
	}
}
