package mask

import (
	"encoding/base64"
	"unicode/utf8"
)

// minBlob is the size from which looking for lines, fields and words in a value is felt in every hook.
const minBlob = 64 << 10

// addBlob adds a very large value that is nothing but noise, as it is or in base64, and reports whether it is one.
// Such a value, an archive or a key store, has no part that is public or secret apart from the rest.
func (p *parts) addBlob(value []byte) bool {
	if len(value) < minBlob {
		return false
	}
	forms := [][]byte{value}
	if decoded, err := base64.StdEncoding.AppendDecode(nil, value); err == nil { // which skips line breaks
		forms = append(forms, decoded)
	}
	if !isNoise(forms[len(forms)-1]) {
		return false
	}
	for _, form := range forms {
		*p = append(*p, part{data: form, secret: true, random: true})
	}
	return true
}

// isNoise reports whether data is binary, and has no long stretch that is readable or that repeats.
func isNoise(data []byte) bool {
	return !utf8.Valid(data) && len(longReadableRuns(data)) == 0 && len(repetitions(data)) == 0
}
