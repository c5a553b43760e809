package guard

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/sec/sec/mask"
)

const (
	// shortestCut is the length below which no client cuts a text unannounced.
	shortestCut = 2000
	// maxNotice is the longest notice of a cut, and besideCut how much text on either side of it is searched again.
	maxNotice = 80
	besideCut = 256
)

// find is Matcher.Find for a text that a client may have shortened: at its end,
// or anywhere that a notice such as "... [120 characters truncated] ..." stands.
// What a cut leaves of a value can be too short for Find.
func find(m *mask.Matcher, text []byte, cut bool) []mask.Match {
	var matches []mask.Match
	if cut || len(text) >= shortestCut {
		matches = m.FindCut(text)
	} else {
		matches = m.Find(text)
	}
	whole := len(matches)
	for at := 0; ; {
		start, end, ok := nextNotice(text, at)
		if !ok {
			break
		}
		from := max(start-besideCut, 0)
		if before := m.FindCut(text[from:start]); len(before) > 0 {
			if last := before[len(before)-1]; from+last.End == start {
				matches = append(matches, mask.Match{Start: from + last.Start, End: start, Name: last.Name})
			}
		}
		if after := m.FindCut(text[end:min(end+besideCut, len(text))]); len(after) > 0 && after[0].Start == 0 {
			matches = append(matches, mask.Match{Start: end, End: end + after[0].End, Name: after[0].Name})
		}
		at = end
	}
	if len(matches) == whole {
		return matches
	}
	return merged(matches)
}

// nextNotice finds the first notice of a cut in text[at:], with the dots and space round it.
func nextNotice(text []byte, at int) (start, end int, ok bool) {
	for {
		i := bytes.IndexByte(text[at:], '[')
		if i < 0 {
			return 0, 0, false
		}
		start, at = at+i, at+i+1
		inside := text[at:min(at+maxNotice, len(text))]
		i = bytes.IndexByte(inside, ']')
		if i < 0 || !bytes.Contains(inside[:i], []byte("truncated")) && !bytes.Contains(inside[:i], []byte("TRUNCATED")) {
			continue
		}
		const filler = ".… \n"
		return len(bytes.TrimRight(text[:start], filler)), len(text) - len(bytes.TrimLeft(text[at+i+1:], filler)), true
	}
}

// merged returns matches in order, with those that overlap joined under the first one's name.
func merged(matches []mask.Match) []mask.Match {
	slices.SortStableFunc(matches, func(a, b mask.Match) int { return cmp.Compare(a.Start, b.Start) })
	joined := matches[:1]
	for _, match := range matches[1:] {
		if last := &joined[len(joined)-1]; match.Start < last.End {
			last.End = max(last.End, match.End)
		} else {
			joined = append(joined, match)
		}
	}
	return joined
}
