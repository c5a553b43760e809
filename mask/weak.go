package mask

import (
	"bytes"
	"slices"

	"github.com/sec/sec/internal/secret"
)

const (
	// minStrong is the shortest value that is masked unasked.
	minStrong = secret.MinStrong
	// minEncoded is the shortest value that is looked for inside words and in encodings.
	minEncoded = 8
)

// Weak reports whether a value is too short or too common to be masked wherever
// it appears. Masking a common word garbles output, and gives the word away.
func Weak(name string, data []byte) bool {
	data = bytes.TrimSpace(data)
	return secret.Weak(data) || secret.ReadsAsSetting(data) && !secret.Sounds(name)
}

// Public reports whether a value is never masked, even if it is asked for by name: it is a common word, a
// default password, a plain setting or a public key. Masking "postgres" hides nothing, and spoils a dump.
func Public(name string, data []byte) bool {
	data = bytes.TrimSpace(data)
	isSetting := secret.PlainSetting(data) && !secret.Sounds(name)
	return isSetting || secret.Common(data) || isPublicKey(data)
}

// soughtAsWord reports whether a weak value is masked all the same, where it stands as a word.
func (v Value) soughtAsWord() bool {
	data := bytes.TrimSpace(v.Data)
	isPublic := Public(v.Name, data) || slices.Contains(v.GivenAway, string(data))
	return v.Named && len(data) >= MinLength && !isPublic
}
