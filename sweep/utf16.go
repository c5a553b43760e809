package sweep

import (
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"

	"github.com/sec/sec/mask"
)

// The matcher finds known values in UTF-16 as it is. Detection by shape needs
// the text, so what has a byte order mark is read a second time, decoded.

// maxKeptUTF16 bounds the memory for that second reading, of a stream that can be read only once.
const maxKeptUTF16 = 32 << 20

func isMarkedUTF16(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff"))
}

// scanUTF16Shapes visits what is detected by shape in text that starts with a byte order mark.
func (r *run) scanUTF16Shapes(text io.Reader, visit visitor) error {
	decoded := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Reader(text)
	var at position
	return r.scanText(decoded, &at, func(name string, text []byte, line int64) {
		if isShape(name) {
			visit(name, text, line)
		}
	})
}

func isShape(name string) bool {
	_, detected := mask.ParseMarker(name, nil)
	return detected
}
