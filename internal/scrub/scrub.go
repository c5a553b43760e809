// Package scrub masks a file where it lies, while other programs may be using it.
//
// A file that nobody has open is swapped for a masked copy, in one step. Any
// other is overwritten match by match, with markers padded or cut to the
// match's length: nothing moves, so a writer that appends loses nothing, and no
// free space is needed. Either way JSON stays valid, the mode and times are
// kept, and a kill leaves a whole file.
package scrub

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/sec/sec/mask"
)

// Why a file is left as it is.
var (
	ErrNotRegular = errors.New("not a regular file")
	ErrBinary     = errors.New("a database, an archive or another binary format, which a marker would damage")
	ErrRewritten  = errors.New("another program is rewriting it")
)

// File replaces what m finds in the file at path with markers, and returns
// their names, sorted. A clean file is not touched. A symlink is followed.
func File(path string, m *mask.Matcher) (names []string, err error) {
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return nil, err
	}
	f, info, err := Open(path, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if dirty, err := holdsMatch(f, info.Size(), m); !dirty {
		return nil, err
	}
	if Binary(f) {
		return nil, ErrBinary
	}
	found := map[string]bool{}
	// Whatever stands in the way of a swap, overwriting is still safe.
	if swap(f, info, m, found) != nil {
		err = overwrite(path, m, found)
	}
	return slices.Sorted(maps.Keys(found)), err
}

// String masks a short text, such as a file's name on its way into a report.
func String(text string, m *mask.Matcher) string {
	return string(mask.Replace([]byte(text), m.Find([]byte(text))))
}

// Open opens a regular file. It does not wait on a FIFO, and where the system
// allows it reading leaves the access time alone.
func Open(path string, flag int) (*os.File, fs.FileInfo, error) {
	f, err := os.OpenFile(path, flag|syscall.O_NONBLOCK|syscall.O_NOCTTY|noAccessTime, 0)
	// EPERM: someone else's file. EWOULDBLOCK: a regular file, leased for a moment.
	if errors.Is(err, syscall.EPERM) {
		f, err = os.OpenFile(path, flag|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	} else if errors.Is(err, syscall.EWOULDBLOCK) {
		f, err = os.OpenFile(path, flag, 0)
	}
	if err != nil {
		return nil, nil, err
	}
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = &fs.PathError{Op: "open", Path: path, Err: ErrNotRegular}
	}
	if err != nil {
		f.Close()
		return nil, nil, err
	}
	return f, info, nil
}

// Binary reports whether f is in a format that has lengths, offsets or checksums.
func Binary(f *os.File) bool {
	head := make([]byte, 8<<10)
	n, _ := f.ReadAt(head, 0)
	head = head[:n]
	for _, magic := range []string{"\x1f\x8b", "\x28\xb5\x2f\xfd", "PK\x03\x04", "SQLite format 3\x00", "%PDF-"} {
		if bytes.HasPrefix(head, []byte(magic)) {
			return true
		}
	}
	// Saved output holds whatever a command printed, and a crash leaves zeros in a log.
	for _, suffix := range []string{".txt", ".output", ".log", ".jsonl", "sh_history"} {
		if strings.HasSuffix(f.Name(), suffix) {
			return false
		}
	}
	return bytes.IndexByte(head, 0) >= 0
}

func holdsMatch(f *os.File, size int64, m *mask.Matcher) (bool, error) {
	errFound := errors.New("found")
	err := m.Scan(io.NewSectionReader(f, 0, size), func(_ []byte, name string) error {
		if name != "" {
			return errFound
		}
		return nil
	})
	if errors.Is(err, errFound) {
		return true, nil
	}
	return false, err
}
