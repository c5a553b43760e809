// Package scrub masks a file where it lies, while other programs may be using it.
//
// Each match is overwritten with a marker that is padded or cut to its length.
// Nothing moves, so a writer that appends loses nothing, offsets into the file
// hold, no free space is needed, and a kill leaves a whole file. JSON stays valid.
//
// A SQLite database is changed only through SQLite: see database.go.
package scrub

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/mask"
)

// Why a file is left as it is.
var (
	ErrSealed    = errors.New("an archive or another format that a marker would damage")
	ErrLogin     = errors.New("a table of logins holds it, which a marker would end")
	ErrRewritten = errors.New("another program is rewriting it")
)

// HeadSize is how much of a file's start tells its format.
const HeadSize = 512

// File replaces what m finds in the file at path with markers, and returns
// their names, sorted. A clean file is not touched. A symlink is followed.
// In a file that is no database, the stretches that are spared stay as they are.
func File(path string, m *mask.Matcher, spared ...mask.Match) (names []string, err error) {
	found := map[string]bool{}
	if database, ok := Database(path); ok {
		err = mendDatabase(database, m, found)
	} else {
		err = mendFile(path, m, found, spared)
	}
	return slices.Sorted(maps.Keys(found)), err
}

func mendFile(path string, m *mask.Matcher, found map[string]bool, spared []mask.Match) error {
	f, info, err := files.Open(path, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer f.Close()
	if dirty, err := holdsMatch(io.NewSectionReader(f, 0, info.Size()), m); !dirty {
		return err
	}
	if Sealed(Head(f)) {
		return ErrSealed
	}
	return overwriteFile(path, m, found, spared)
}

// Head returns up to HeadSize bytes from the start of f, as far as they can be read.
func Head(f io.ReaderAt) []byte {
	head := make([]byte, HeadSize)
	n, _ := f.ReadAt(head, 0)
	return head[:n]
}

// sealedFormats are how the formats begin whose content lies under a checksum or an index.
var sealedFormats = [...]string{
	"\x1f\x8b", "\x28\xb5\x2f\xfd", "PK\x03\x04", // gzip, zstd, zip
	"%PDF-", "\x89PNG", "\xff\xd8\xff", // PDF, PNG, JPEG
	"DIRC\x00", "PACK\x00", // git's index and packs
	databaseMagic, "\x37\x7f\x06\x82", "\x37\x7f\x06\x83", "\xd9\xd5\x05\xf9", // SQLite, its log and its journal
}

// Sealed reports whether overwriting bytes would damage what starts with head.
func Sealed(head []byte) bool {
	return slices.ContainsFunc(sealedFormats[:], func(magic string) bool {
		return bytes.HasPrefix(head, []byte(magic))
	})
}

func holdsMatch(r io.Reader, m *mask.Matcher) (bool, error) {
	errFound := errors.New("found")
	err := m.Scan(r, func(_ []byte, name string) error {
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
