package mask

import (
	"bytes"
	"strings"
)

const (
	markerOpen  = "«"
	markerClose = "»"
	// maxMarkerName bounds the search for a marker's end.
	maxMarkerName = 256
	// digestLength is that of the hex suffix with which a Detector's names end.
	digestLength = 8
)

// Marker returns the text that stands in for the value called name.
func Marker(name string) string { return markerOpen + name + markerClose }

func appendMarker(text []byte, name string) []byte {
	return append(append(append(text, markerOpen...), name...), markerClose...)
}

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
		if name := nameAround(text, at, at); name.end > at && bytes.HasPrefix(text[name.end:], []byte(markerClose)) {
			found = append(found, Match{start, name.end + len(markerClose), string(text[at:name.end])})
		}
	}
}

// nameAround widens text[start:end] over the bytes that a marker's name may have.
func nameAround(text []byte, start, end int) span {
	isNameByte := func(c byte) bool { return isWordByte(c) || c == '-' || c == '.' || c == ':' }
	for start > 0 && end-start < maxMarkerName && isNameByte(text[start-1]) {
		start--
	}
	for end < len(text) && end-start < maxMarkerName && isNameByte(text[end]) {
		end++
	}
	return span{start, end}
}

// inMarker reports whether a match lies in one of our own markers. A value that
// some program put between guillemets does not.
func (s *search) inMarker(start, end int) bool {
	around := nameAround(s.text, start, end)
	if !bytes.HasSuffix(s.text[:around.start], []byte(markerOpen)) || !bytes.HasPrefix(s.text[around.end:], []byte(markerClose)) {
		return false
	}
	name := string(s.text[around.start:around.end])
	colon := strings.LastIndexByte(name, ':')
	detected := colon > 0 && len(name)-colon-1 == digestLength && strings.Trim(name[colon+1:], "0123456789abcdef") == ""
	return s.names[name] || detected && end <= around.start+colon
}

// unfinishedMarker returns where a marker starts that the end of text cuts short, or len(text).
func unfinishedMarker(text []byte) int {
	end := len(bytes.TrimSuffix(text, []byte(markerClose[:1])))
	if start := nameAround(text, end, end).start; bytes.HasSuffix(text[:start], []byte(markerOpen)) {
		return start
	}
	return len(text)
}
