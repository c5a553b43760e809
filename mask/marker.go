package mask

import "bytes"

const (
	markerOpen  = "«"
	markerClose = "»"
	// maxMarkerName bounds the search for a marker's end.
	maxMarkerName = 256
)

// Marker returns the text that stands in for the value called name.
func Marker(name string) string { return markerOpen + name + markerClose }

// Markers returns everything in text that has a marker's form. French and
// Russian prose has it too, so callers compare the names with those they know.
func Markers(text []byte) []Match {
	var found []Match
	for at := 0; ; {
		i := bytes.Index(text[at:], []byte(markerOpen))
		if i < 0 {
			return found
		}
		start := at + i
		at = start + len(markerOpen)
		end := at
		for end < len(text) && end-at < maxMarkerName && isNameByte(text[end]) {
			end++
		}
		if end > at && bytes.HasPrefix(text[end:], []byte(markerClose)) {
			found = append(found, Match{start, end + len(markerClose), string(text[at:end])})
		}
	}
}

func isNameByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_' || c == '-' || c == '.' || c == ':'
}
