package proxy

import (
	"crypto/sha256"
	"maps"
	"slices"
	"sync"

	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/jsonmask"
)

// maxTexts is the size of one of a history's two generations, and far more than one request has.
const maxTexts = 1 << 18

// Secrets are what a Filter looks for at one moment.
type Secrets interface {
	// Find returns the matches in each text.
	Find(texts [][]byte) ([][]mask.Match, error)
	// FindLasting is Find without the values that are known only because they were caught.
	FindLasting(texts [][]byte) ([][]mask.Match, error)
	// Version changes when FindLasting may find more.
	Version() uint64
	// IsMarker tells a marker's name from a word in French quotes.
	IsMarker(name string) bool
}

// A history remembers how each text was masked. An agent sends its whole conversation every time, and
// the model's cache holds only while that stays the same. So a text keeps its markers, whatever is
// caught, renamed or removed later. It gains one only for a value that has been stored since.
type history struct {
	mu            sync.Mutex
	recent, older map[textSum]*pinned
	// markers are the names of all that the model has been shown.
	markers map[string]bool
}

type textSum = [sha256.Size]byte

// pinned is what was found in a text, by the Secrets of some version.
type pinned struct {
	matches []mask.Match
	version uint64
}

// A masker masks the parts of a request.
type masker struct{ matcher *mask.Matcher }

func (m masker) text(text string) string { return m.matcher.Masked(text) }

func (m masker) document(doc []byte, spared []jsonmask.Span) []byte {
	result := jsonmask.MaskChecked(doc, m.matcher, jsonmask.Options{
		MediaTypeKeys: []string{"type", "media_type", "mimeType", "mime_type"},
		MediaDataKeys: []string{"data", "url", "image_url", "file_data"},
		Spared:        spared,
	})
	if result.JSON == nil {
		return doc
	}
	return result.JSON
}

// mask runs work, which masks one request, and returns the names of the markers that are new in it.
// The first run only gathers the texts that need a search, so there is a second if they hold anything.
func (h *history) mask(secrets Secrets, work func(masker)) (names []string, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.recent == nil || len(h.recent) > maxTexts {
		h.recent, h.older = map[textSum]*pinned{}, h.recent
	}
	p := &pass{history: h, version: secrets.Version(), listed: map[textSum]bool{}}
	m := masker{mask.New(nil).With(p)}
	work(m)
	for _, batch := range []struct {
		batch
		find func([][]byte) ([][]mask.Match, error)
	}{{p.unseen, secrets.Find}, {p.outdated, secrets.FindLasting}} {
		if len(batch.texts) == 0 {
			continue
		}
		found, err := batch.find(batch.texts)
		if err != nil {
			return nil, err
		}
		for i, sum := range batch.sums {
			names = append(names, h.pin(sum, found[i], p.version)...)
			h.noteMarkers(batch.texts[i], secrets)
		}
	}
	if len(names) > 0 {
		work(m)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// pin adds to a text's matches those that they do not cover, and returns the names of these.
func (h *history) pin(sum textSum, found []mask.Match, version uint64) (names []string) {
	var matches []mask.Match
	if before := h.recent[sum]; before != nil {
		matches = before.matches
	}
	found = slices.DeleteFunc(found, func(m mask.Match) bool {
		i, _ := slices.BinarySearchFunc(matches, m.End, func(old mask.Match, end int) int { return old.End - end })
		return i < len(matches) && matches[i].Start <= m.Start
	})
	for _, m := range found {
		names = append(names, m.Name)
		h.noteMarker(m.Name)
	}
	if len(found) > 0 {
		matches = mask.Merge(slices.Concat(matches, found))
	}
	h.recent[sum] = &pinned{matches, version}
	return names
}

// noteMarkers notes those that a text came with, as from `sec run` or in the summary of an earlier conversation.
func (h *history) noteMarkers(text []byte, secrets Secrets) {
	for _, marker := range mask.Markers(text) {
		if secrets.IsMarker(marker.Name) {
			h.noteMarker(marker.Name)
		}
	}
}

func (h *history) noteMarker(name string) {
	if h.markers == nil {
		h.markers = map[string]bool{}
	}
	h.markers[name] = true
}

// shown returns the names of the markers that the model has been shown.
func (h *history) shown() map[string]bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return maps.Clone(h.markers)
}

// A pass is a [mask.Detector] that answers from the history, and lists the texts for which that is not enough.
type pass struct {
	*history
	version          uint64
	listed           map[textSum]bool
	unseen, outdated batch
}

type batch struct {
	sums  []textSum
	texts [][]byte
}

// Detect implements [mask.Detector] for whole texts.
func (p *pass) Detect(found []mask.Match, text []byte, _ int, _ mask.Flow) ([]mask.Match, int) {
	sum := sha256.Sum256(text)
	known := p.recent[sum]
	if known == nil && p.older[sum] != nil {
		known = p.older[sum]
		p.recent[sum] = known
	}
	switch {
	case known == nil:
		p.list(&p.unseen, sum, text)
		return found, len(text)
	case known.version != p.version:
		p.list(&p.outdated, sum, text)
	}
	return append(found, known.matches...), len(text)
}

func (p *pass) list(b *batch, sum textSum, text []byte) {
	if !p.listed[sum] {
		p.listed[sum] = true
		b.sums, b.texts = append(b.sums, sum), append(b.texts, text)
	}
}
