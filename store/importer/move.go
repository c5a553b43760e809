package importer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/store"
)

const moveByHand = "import without --move, and remove the values yourself"

// prepareRemoval works out the source without the chosen entries, so that a move
// that cannot be done is refused before anything is stored. remove then writes it.
func (s *source) prepareRemoval(chosen []choice, leaveNames bool, keys *store.Keys) (remove func() error, err error) {
	if !s.isFile() {
		return nil, errors.New("--move needs a regular file")
	}
	gone := map[string]bool{}
	for _, c := range chosen {
		gone[c.path] = true
	}
	if s.format == nil {
		return func() error { return store.Update(s.path, keys, s.removeFromDraft(gone)) }, nil
	}
	cuts, err := s.format.cuts(s.text, s.entries, gone)
	if fault, ok := errors.AsType[syntaxError](err); ok {
		return nil, fmt.Errorf("%s: %w", s.place(fault.line), err)
	} else if err != nil {
		return nil, err
	}
	after, err := s.format.parse(s.without(cuts, nil))
	if err != nil || !slices.Equal(valuesOf(after, nil), valuesOf(s.entries, gone)) {
		return nil, hint.With(fmt.Errorf("removing those entries would change others in %s", s.name), moveByHand)
	}
	instead := map[span]string{}
	if leaveNames {
		for _, c := range chosen {
			instead[c.text] = c.passThrough(c.name, lineEndOf(s.text))
		}
	}
	content, err := s.encoding.NewEncoder().String(s.bom + s.without(cuts, instead))
	return func() error { return s.replace(content) }, err
}

// without returns the source's text with each cut taken out, or replaced by what instead has for it.
func (s *source) without(cuts []span, instead map[span]string) string {
	var rest strings.Builder
	at := 0
	for _, cut := range cuts {
		rest.WriteString(s.text[at:max(at, cut.start)] + instead[cut])
		at = max(at, cut.end)
	}
	return rest.String() + s.text[at:]
}

func lineEndOf(text string) string {
	line := splitLines(text)[0]
	return cmp.Or(line[len(strings.TrimRight(line, "\r\n")):], "\n")
}

// valuesOf goes by values alone: a list's later items change their paths, and a map that is emptied
// becomes an empty value.
func valuesOf(entries []entry, except map[string]bool) (values []string) {
	for _, e := range entries {
		if e.value != "" && !except[e.path] {
			values = append(values, e.value)
		}
	}
	return values
}

var errChanged = errors.New("it changed during the import")

func (s *source) removeFromDraft(gone map[string]bool) func(*store.Draft) error {
	return func(d *store.Draft) error {
		for _, e := range s.entries {
			if !gone[e.path] {
				continue
			}
			if now, _ := d.Get(e.path); now.Reveal() != e.value {
				return errChanged
			}
			if err := d.Remove(e.path); err != nil {
				return err
			}
		}
		return nil
	}
}

// stagingFolder holds the source's new content until that is whole. It has git ignore all that is in it,
// since a kill leaves it behind, and no rule for the source's own name need cover another.
const stagingFolder = ".sec-move"

// replace keeps no backup, which would be one more copy in clear.
func (s *source) replace(content string) error {
	path := paths.Resolved(s.path)
	unlock, err := files.Lock(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer unlock()
	if now, err := files.Read(path, store.MaxStoreSize); err != nil || !bytes.Equal(now, s.raw) {
		return errChanged
	}
	staging := filepath.Join(filepath.Dir(path), stagingFolder)
	if err := os.RemoveAll(staging); err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	if err := os.Mkdir(staging, 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(staging, ".gitignore"), []byte("*\n"), 0o600); err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(content), s.info.Mode().Perm(),
		renameio.IgnoreUmask(), renameio.WithTempDir(staging))
}

// byLines gives cuts to the formats in which an entry has lines of its own.
type byLines struct{}

func (byLines) cuts(_ string, entries []entry, gone map[string]bool) (cuts []span, err error) {
	for _, e := range entries {
		if !gone[e.path] {
			continue
		}
		if e.text == (span{}) {
			return nil, syntaxError{e.line,
				doubt(e.label()+" shares its line, so it cannot be removed alone", moveByHand)}
		}
		cuts = append(cuts, e.text)
	}
	return cuts, nil
}

// splitLines returns the lines of text with their ends: LF, CRLF, or CR in a file that has no LF.
func splitLines(text string) []string {
	if !strings.Contains(text, "\n") {
		return strings.SplitAfter(text, "\r")
	}
	return strings.SplitAfter(text, "\n")
}
