package shape

import (
	"slices"
	"strings"

	"github.com/sec/sec/internal/chars"
)

// The sets that the rules and the table of vendors are written in.
const (
	digit      = chars.Digit
	lowerHex   = chars.LowerHex
	upperHex   = chars.UpperHex
	dash       = chars.Dash
	underscore = chars.Underscore
	dot        = chars.Dot
	plus       = chars.Plus
	slash      = chars.Slash
	equals     = chars.Equals
	tilde      = chars.Tilde
	percent    = chars.Percent
	dollar     = chars.Dollar
	blank      = chars.Blank
	lower      = chars.Lower
	upper      = chars.Upper
	letter     = chars.Letter
	hex        = chars.Hex
	lower36    = chars.Lower36
	upper36    = chars.Upper36
	base62     = chars.Base62
	base64     = chars.Base64
	base64URL  = chars.Base64URL
	anyBase64  = chars.AnyBase64

	padded    = base64URL | equals
	dotted    = base64URL | dot
	urlPath   = base64URL | slash
	percented = base64 | percent
	dollars   = base62 | dollar
)

func containsByte(set string, c byte) bool { return strings.IndexByte(set, c) >= 0 }

// containsAnyFold reports whether text has one of words, which are in small letters, in either case.
func containsAnyFold(text []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return chars.ContainsFold(text, word) })
}

func hasSuffixFold(text []byte, word string) bool {
	return chars.ContainsFold(text[max(0, len(text)-len(word)):], word)
}
