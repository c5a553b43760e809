package scrub

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/jsonmask"
)

// maxLine bounds memory. A longer line is mended in parts, and so as plain text.
const maxLine = 256 << 20

// overwriteFile masks the file at path, and keeps its time of change.
func overwriteFile(path string, m *mask.Matcher, found map[string]bool, spared []mask.Match) error {
	f, before, err := openToWrite(path)
	if err != nil {
		return err
	}
	defer f.Close()
	err = overwrite(f, before.Size(), m, found, spared...)
	// A file that grew meanwhile has earned its new time.
	if after, statErr := f.Stat(); statErr == nil && after.Size() == before.Size() {
		_ = os.Chtimes(path, time.Time{}, before.ModTime()) // only the owner may, and the values are gone all the same
	}
	return errors.Join(err, f.Sync())
}

// openToWrite also opens a file that its owner has made read-only.
func openToWrite(path string) (*os.File, fs.FileInfo, error) {
	f, info, err := files.Open(path, os.O_RDWR)
	if !errors.Is(err, fs.ErrPermission) {
		return f, info, err
	}
	locked, statErr := os.Stat(path)
	if statErr != nil || os.Chmod(path, locked.Mode()|0o200) != nil {
		return nil, nil, err
	}
	defer func() { _ = os.Chmod(path, locked.Mode()) }()
	return files.Open(path, os.O_RDWR)
}

type readerWriterAt interface {
	io.ReaderAt
	io.WriterAt
}

// A mender follows a scan through a file, and overwrites each match once its line has ended.
type mender struct {
	file   readerWriterAt
	isJSON bool
	found  map[string]bool
	spared []mask.Match

	// lines is what has been read from offset start, where a line begins, and matches are counted from there.
	start   int64
	lines   []byte
	matches []mask.Match
}

// overwrite masks the first size bytes of f, and notes the markers' names in found.
func overwrite(f readerWriterAt, size int64, m *mask.Matcher, found map[string]bool, spared ...mask.Match) error {
	w := mender{file: f, isJSON: jsonmask.Opens(Head(f)), found: found, spared: spared}
	if err := m.Scan(io.NewSectionReader(f, 0, size), w.take); err != nil {
		return err
	}
	return w.flush()
}

func (w *mender) take(text []byte, name string) error {
	if name != "" {
		w.matches = append(w.matches, mask.Match{Start: len(w.lines), End: len(w.lines) + len(text), Name: name})
		w.lines = append(w.lines, text...)
		return nil
	}
	first, last := bytes.IndexByte(text, '\n'), bytes.LastIndexByte(text, '\n')
	if first < 0 {
		if w.lines = append(w.lines, text...); len(w.lines) > maxLine {
			return w.flush()
		}
		return nil
	}
	w.lines = append(w.lines, text[:first+1]...)
	err := w.flush()
	w.start, w.lines = w.start+int64(last-first), append(w.lines, text[last+1:]...)
	return err
}

// flush overwrites the matches in the lines so far. It fails if one is no longer there.
func (w *mender) flush() error {
	for _, e := range jsonmask.Fit(w.lines, w.matches, w.isJSON) {
		old, offset := w.lines[e.Start:e.End], w.start+int64(e.Start)
		holds := func(s mask.Match) bool { return int64(s.Start) <= offset && offset < int64(s.End) }
		if slices.ContainsFunc(w.spared, holds) {
			continue
		}
		now := make([]byte, len(old))
		if _, err := w.file.ReadAt(now, offset); err != nil || !bytes.Equal(now, old) {
			return ErrRewritten
		}
		if _, err := w.file.WriteAt(replacement(e, old), offset); err != nil {
			return err
		}
		w.found[e.Name] = true
	}
	w.start, w.lines, w.matches = w.start+int64(len(w.lines)), w.lines[:0], w.matches[:0]
	return nil
}

// replacement returns the marker that overwrites old. In UTF-16 it is UTF-16 too,
// where each of a marker's characters has one byte that is not zero.
func replacement(e jsonmask.Edit, old []byte) []byte {
	phase, ok := utf16Phase(old)
	if !ok {
		return e.Padded()
	}
	e.Start, e.End = 0, (len(old)-phase+1)/2
	marker, wide := []rune(string(e.Padded())), make([]byte, len(old))
	for i := range e.End {
		wide[phase+2*i] = ' '
		if i < len(marker) {
			wide[phase+2*i] = byte(marker[i])
		}
	}
	return wide
}

// utf16Phase reports whether most of every other byte of text is zero, and whether the others start at 0 or 1.
func utf16Phase(text []byte) (phase int, ok bool) {
	var zeros [2]int
	for i, c := range text {
		if c == 0 {
			zeros[i%2]++
		}
	}
	if zeros[0] > zeros[1] {
		phase = 1
	}
	return phase, zeros[1-phase] > len(text)/4
}
