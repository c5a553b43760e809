package mask

import (
	"bytes"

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
