package sweep

import (
	"archive/tar"
	"bufio"
	"bytes"
	"cmp"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"

	"github.com/sec/sec/mask/scrub"
)

const (
	// maxDepth ends an archive that holds itself.
	maxDepth = 6
	// maxWindow is the most memory that the zstd program grants a file unasked.
	maxWindow = 128 << 20
	// maxInnerZip bounds a zip file that has to be held in memory, because its index is at its end.
	maxInnerZip = 32 << 20
)

// A format is how a file's bytes stand for its text. It is told by content, never by name.
type format string

const (
	plain       format = ""
	gzipFormat  format = "gzip"
	zstdFormat  format = "zstd"
	bzip2Format format = "bzip2"
	zipFormat   format = "zip"
	tarFormat   format = "tar"
)

var signatures = [...]struct {
	offset int
	magic  string
	format format
}{
	{0, "\x1f\x8b\x08", gzipFormat},
	{0, "\x28\xb5\x2f\xfd", zstdFormat},
	{1, "\x2a\x4d\x18", zstdFormat}, // a skippable frame, as pzstd begins with
	{4, "1AY&SY", bzip2Format},
	{0, "PK\x03\x04", zipFormat},
	{257, "ustar\x00", tarFormat},
	{257, "ustar  \x00", tarFormat},
	// These are known only so as not to be called clean.
	{0, "\xfd7zXZ\x00", "xz"},
	{0, "\x04\x22\x4d\x18", "lz4"},
	{0, "7z\xbc\xaf\x27\x1c", "7z"},
	{0, "Rar!\x1a\x07", "rar"},
}

func formatOf(head []byte) format {
	for _, s := range &signatures {
		if len(head) > s.offset && bytes.HasPrefix(head[s.offset:], []byte(s.magic)) {
			return s.format
		}
	}
	return plain
}

// eachText calls scan with each text in source, through every layer of packing.
func eachText(source io.Reader, depth int, scan func(*bufio.Reader) error) error {
	readable := &untilError{Reader: source}
	in := bufio.NewReaderSize(readable, 32<<10)
	head, _ := in.Peek(scrub.HeadSize)
	var err error
	switch kind := formatOf(head); {
	case kind == plain:
		err = scan(in)
	case depth == maxDepth:
		err = fmt.Errorf("packed more than %d layers deep", maxDepth)
	default:
		err = unpack(kind, in, source, func(inner io.Reader) error { return eachText(inner, depth+1, scan) })
		if err != nil {
			err = fmt.Errorf("%s: %w", kind, err)
		}
	}
	return cmp.Or(readable.err, err)
}

// untilError makes a damaged stream end early rather than fail, so that what
// the matcher holds back is still judged.
type untilError struct {
	io.Reader
	err error
}

func (u *untilError) Read(p []byte) (int, error) {
	if u.err != nil {
		return 0, io.EOF
	}
	n, err := u.Reader.Read(p)
	if err != nil && err != io.EOF {
		u.err, err = err, io.EOF
	}
	return n, err
}

// unpack calls scan with each stream inside in, which is source with a buffer.
func unpack(kind format, in, source io.Reader, scan func(io.Reader) error) error {
	switch kind {
	case gzipFormat:
		inner, err := gzip.NewReader(in)
		if err != nil {
			return err
		}
		return scan(inner)
	case zstdFormat:
		inner, err := zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return err
		}
		defer inner.Close()
		return scan(inner)
	case bzip2Format:
		return scan(bzip2.NewReader(in))
	case tarFormat:
		return unpackTar(in, scan)
	case zipFormat:
		if whole, ok := source.(*io.SectionReader); ok {
			return unpackZip(whole, whole.Size(), scan)
		}
		whole, err := io.ReadAll(io.LimitReader(in, maxInnerZip+1))
		if err != nil || len(whole) > maxInnerZip {
			return cmp.Or(err, fmt.Errorf("over %d MB, and not a file of its own", maxInnerZip>>20))
		}
		return unpackZip(bytes.NewReader(whole), int64(len(whole)), scan)
	}
	return errors.New("sec cannot unpack this format")
}

// unpackTar, like unpackZip, goes on past a member that cannot be read.
func unpackTar(in io.Reader, scan func(io.Reader) error) (first error) {
	for archive := tar.NewReader(in); ; {
		if _, err := archive.Next(); errors.Is(err, io.EOF) {
			// Archives may be joined, and a checksum is checked only at its stream's end.
			return cmp.Or(first, scan(in))
		} else if err != nil {
			return cmp.Or(first, err)
		}
		first = cmp.Or(first, scan(archive))
	}
}

func unpackZip(whole io.ReaderAt, size int64, scan func(io.Reader) error) (first error) {
	archive, err := zip.NewReader(whole, size)
	if err != nil {
		return err
	}
	for _, member := range archive.File {
		inner, err := member.Open()
		if err == nil {
			err = cmp.Or(scan(inner), inner.Close())
		}
		first = cmp.Or(first, err)
	}
	return first
}
