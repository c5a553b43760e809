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

// ParseMarker returns the name in marker, which may come with or without its
// guillemets, and whether it is one of ours: a name that known accepts, or a
// Detector's, such as jwt:0123abcd. With a nil known, only a Detector's is.
func ParseMarker(marker string, known func(name string) bool) (name string, ours bool) {
	name = marker
	if inner, ok := strings.CutPrefix(marker, markerOpen); ok {
		if name, ok = strings.CutSuffix(inner, markerClose); !ok {
			return "", false
		}
	}
	return name, detectedKind(name) != "" || known != nil && known(name)
}

// detectedKind returns the kind in a Detector's name, kind:digest, or "" for any other name.
func detectedKind(name string) string {
	kind, digest, _ := strings.Cut(name, ":")
	isDigest := len(digest) == digestLength && strings.Trim(digest, "0123456789abcdef") == ""
	if !isDigest || !consistsOf([]byte(kind), nameBytes) {
		return ""
	}
	return kind
}

// isCaught reports whether a Value of this name is one that a Detector found earlier.
func isCaught(name string) bool { return detectedKind(name) != "" }

// nameBytes are those that a marker's name may have.
var nameBytes = byteSet{digitBits | 1<<'-' | 1<<'.' | 1<<':', lowerBits | upperBits | 1<<('_'-64)}

// Markers returns everything in text that has a marker's form. French and
// Russian prose has it too, so callers put each name to [ParseMarker].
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
	for start > 0 && end-start < maxMarkerName && nameBytes.has(text[start-1]) {
		start--
	}
	for end < len(text) && end-start < maxMarkerName && nameBytes.has(text[end]) {
		end++
	}
	return span{start, end}
}

// inMarker reports whether a match lies in one of our own markers. A value that
// some program put between guillemets does not.
func (s *search) inMarker(start, end int) bool {
	around := nameAround(s.text, start, end)
	opened := bytes.HasSuffix(s.text[:around.start], []byte(markerOpen))
	if !opened || !bytes.HasPrefix(s.text[around.end:], []byte(markerClose)) {
		return false
	}
	name := string(s.text[around.start:around.end])
	return s.matcher.names()[name] || end <= around.start+len(detectedKind(name))
}

// unfinishedMarker returns where a marker starts that the end of text cuts short, or len(text).
func unfinishedMarker(text []byte) int {
	end := len(bytes.TrimSuffix(text, []byte(markerClose[:1])))
	if start := nameAround(text, end, end).start; bytes.HasSuffix(text[:start], []byte(markerOpen)) {
		return start
	}
	return len(text)
}
