package shape

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	hexadecimal "encoding/hex"
	"hash"
	"net/url"
	"unicode/utf8"
)

// suffixLength is the number of hex digits that end a marker's name.
const suffixLength = 8

// A namer makes markers' names. It asks for the key when it first needs it.
type namer struct {
	key func() []byte
	mac hash.Hash
	sum [sha256.Size]byte
}

func (n *namer) name(kind string, value []byte) string {
	if n.mac == nil {
		n.mac = hmac.New(sha256.New, n.key())
	}
	n.mac.Reset()
	n.mac.Write(value)
	var suffix [suffixLength]byte
	hexadecimal.Encode(suffix[:], n.mac.Sum(n.sum[:0])[:suffixLength/2])
	return kind + ":" + string(suffix[:])
}

// identity returns a finding's value without the marks of its surroundings
// (escapes, line breaks, grouping), so that one value gets one marker.
// It is valid until the next call.
func (s *scan) identity(f finding) []byte {
	if f.lines != nil {
		var value []byte
		for _, line := range f.lines {
			value = s.decode(value, line.extent)
		}
		return value
	}
	return canonical(f.kind, s.decode(s.sample[:0], f.extent))
}

func canonical(kind string, value []byte) []byte {
	switch {
	case isPersonal(kind) && kind != kindEmail:
		return base62.Filter(value)
	case kind == kindSecret && bytes.IndexByte(value, '%') >= 0:
		if unescaped, err := url.PathUnescape(string(value)); err == nil {
			return []byte(unescaped)
		}
	}
	return value
}

// decode appends the text of e to dst, with its escapes undone.
func (s *scan) decode(dst []byte, e extent) []byte {
	for i := e.start; i < e.end; {
		plain, _, escaped := bytes.Cut(s.text[i:e.end], []byte(`\`))
		if dst = append(dst, plain...); !escaped {
			break
		}
		c := s.char(i + len(plain))
		dst, i = utf8.AppendRune(dst, c.r), c.next
	}
	return dst
}
