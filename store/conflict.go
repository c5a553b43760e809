package store

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/getsops/sops/v3"
	"github.com/sec/sec/internal/hint"
)

// markerSize is the least length of git's conflict markers.
const markerSize = 7

// conflictMarker returns the character of the conflict marker that line is, or 0.
// No line that sops writes starts like one: YAML's block text is indented.
func conflictMarker(line string) byte {
	if len(line) < markerSize || !strings.ContainsRune("<|=>", rune(line[0])) {
		return 0
	}
	rest := strings.TrimLeft(line, line[:1])
	if len(line)-len(rest) < markerSize || rest != "" && !strings.ContainsRune(" \r\n", rune(rest[0])) {
		return 0
	}
	return line[0]
}

// splitConflict returns our side and their side of a text that has whole conflicts
// in it, and nil for one that has no marker.
func splitConflict(text string) (sides []string, err error) {
	text = strings.TrimPrefix(text, "\uFEFF")
	marked := false
	for line := range strings.Lines(text) {
		marked = marked || conflictMarker(line) != 0
	}
	if !marked {
		return nil, nil
	}
	var ours, theirs strings.Builder
	// section is the marker last seen: outside a conflict, that is the closing one.
	section, number, opened := byte('>'), 0, 0
	for line := range strings.Lines(text) {
		number++
		if marker := conflictMarker(line); marker != 0 {
			if !slices.Contains([]string{"><", "<|", "<=", "|=", "=>"}, string([]byte{section, marker})) {
				return nil, strayMarker(number)
			}
			section, opened = marker, number
			continue
		}
		if section == '>' || section == '<' {
			ours.WriteString(line)
		}
		if section == '>' || section == '=' {
			theirs.WriteString(line)
		}
	}
	if section != '>' {
		return nil, strayMarker(opened)
	}
	return []string{ours.String(), theirs.String()}, nil
}

func strayMarker(line int) error {
	return hint.With(fmt.Errorf("line %d is a git conflict marker that is not part of a whole conflict", line),
		"during a merge, run `sec merge`; otherwise restore the file with git")
}

// joinConflict returns the text that splits into ours and theirs. It has one
// conflict, so that an editor's "take this side" leaves a file whose MAC is right.
func joinConflict(ours, theirs string) string {
	lines := func(text string) []string {
		return slices.Collect(strings.Lines(strings.TrimSuffix(text, "\n") + "\n"))
	}
	a, b := lines(ours), lines(theirs)
	head, tail, most := 0, 0, min(len(a), len(b))
	for head < most && a[head] == b[head] {
		head++
	}
	for head+tail < most && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return strings.Join(slices.Concat(a[:head],
		[]string{"<<<<<<< ours (settle this with: sec merge)\n"}, a[head:len(a)-tail],
		[]string{"=======\n"}, b[head:len(b)-tail],
		[]string{">>>>>>> theirs\n"}, a[len(a)-tail:]), "")
}

// parseSides returns the one document of a text, or the two of a conflict.
func parseSides(text string) ([]*document, error) {
	sides, err := splitConflict(text)
	if err != nil {
		return nil, err
	}
	if sides == nil {
		sides = []string{text}
	}
	return parseAll(sides)
}

func parseAll(texts []string) ([]*document, error) {
	documents := make([]*document, len(texts))
	for i, text := range texts {
		var err error
		if documents[i], err = parseDocument(text); err != nil {
			return nil, err
		}
	}
	return documents, nil
}

func readConflict(path string, sides []string, keys *Keys) (*Store, error) {
	versions, err := openSides(path, sides, keys)
	if err != nil {
		return nil, err
	}
	s := &Store{Path: path, Conflicted: true}
	first := map[string]int{}
	for _, p := range versions {
		for _, n := range p.values {
			if *n.slot == (secret{locked{}}) {
				continue
			}
			e := n.entry()
			if i, ok := first[e.Name]; !ok {
				first[e.Name] = len(s.Entries)
			} else if s.Entries[i].Value.Equal(e.Value) {
				continue
			} else {
				s.Entries[i].Disputed, e.Disputed = true, true
			}
			s.Entries = append(s.Entries, e)
		}
	}
	return s, nil
}

// openSides decrypts both sides of a conflict. Git has merged the lines outside
// the markers, so a side may fail its MAC, and hold values under either's data key.
func openSides(path string, sides []string, keys *Keys) ([]*plain, error) {
	documents, err := parseAll(sides)
	if err != nil {
		return nil, damaged(path, hint.With(err, "%s", hint.Of(inConflict(path))))
	}
	ring := &cipherRing{path: path, keys: keys}
	ring.add(documents)
	versions := make([]*plain, len(documents))
	for i, d := range documents {
		if versions[i], _, err = d.decryptWith(ring); err != nil {
			return nil, damaged(path, hint.With(err, "%s", hint.Of(inConflict(path))))
		}
	}
	if len(ring.ciphers) == 0 && ring.refusal != nil {
		return nil, ring.refusal
	}
	return versions, nil
}

// locked stands for a value under a data key that this user was never given.
type locked struct{}

// A cipherRing is a sops.Cipher that decrypts with any of several data keys.
type cipherRing struct {
	sops.Cipher
	path     string
	keys     *Keys
	ciphers  []*valueCipher
	refusal  error // why some side's data key is missing
	askedGit bool
}

func (r *cipherRing) add(documents []*document) {
	for _, d := range documents {
		if c, err := r.keys.cipherFor(r.path, d); err == nil {
			r.ciphers = append(r.ciphers, c)
		} else if !errors.Is(r.refusal, ErrNoKey) {
			r.refusal = err
		}
	}
}

// Decrypt implements sops.Cipher.
func (r *cipherRing) Decrypt(ciphertext string, _ []byte, path string) (any, error) {
	for _, c := range r.ciphers {
		if scalar, err := c.Decrypt(ciphertext, nil, path); err == nil {
			return scalar, nil
		}
	}
	if !isCiphertext(ciphertext) {
		return nil, errUndecryptable
	}
	if errors.Is(r.refusal, ErrNoKey) {
		return locked{}, nil
	}
	return nil, errUndecryptable
}
