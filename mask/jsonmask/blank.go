package jsonmask

import "bytes"

// Numbers of this many digits may be secrets, and a tag is a word of at most maxTag letters.
const (
	minSecretDigits = 12
	maxTag          = 20
)

// Blank returns doc with the same structure and none of its text: the first string says text, the
// rest are empty, and long numbers are 0. The values of o.TagKeys stay if they are plain words.
func Blank(doc []byte, text string, o Options) ([]byte, error) {
	if err := Check(doc); err != nil {
		return nil, err
	}
	var out []byte
	at := 0
	for l := range members(doc) {
		switch {
		case l.isNumber && len(l.text) >= minSecretDigits:
			out, at = append(append(out, doc[at:l.start]...), '0'), l.end
		case l.isStringValue() && !o.isTag(l):
			out, at = append(append(out, doc[at:l.start-1]...), quote(text)...), l.end+1
			text = ""
		}
	}
	return append(out, doc[at:]...), nil
}

func (o *Options) isTag(l member) bool {
	isWord := len(l.text) <= maxTag && len(bytes.Trim(l.text, "abcdefghijklmnopqrstuvwxyz_")) == 0
	return isWord && l.hasKeyIn(o.TagKeys)
}
