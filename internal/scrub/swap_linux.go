package scrub

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/sec/sec/mask"
	"golang.org/x/sys/unix"
)

const noAccessTime = unix.O_NOATIME

var errInUse = errors.New("in use")

func accessTime(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Atim.Unix())
}

// swap puts a masked copy in f's place, if nobody else has f open. On an error
// the original is in its place.
func swap(f *os.File, info fs.FileInfo, m *mask.Matcher, found map[string]bool) error {
	// Another link would keep the values.
	if info.Sys().(*syscall.Stat_t).Nlink > 1 || !local(f) || !lease(f) {
		return errInUse
	}
	release(f)
	// The copy has no name until it is whole, so a kill leaves nothing behind.
	masked, err := os.OpenFile(filepath.Dir(f.Name()), os.O_RDWR|unix.O_TMPFILE, 0o600)
	if err != nil {
		return err
	}
	defer masked.Close()
	if err := copyMasked(masked, f, info.Size(), m, found); err != nil {
		return err
	}
	if err := errors.Join(copyAttributes(masked, f, info), masked.Sync()); err != nil {
		return err
	}
	time.Sleep(min(quiet, quiet-time.Since(info.ModTime())))
	return exchange(f, masked, info)
}

func copyMasked(dst io.Writer, src io.ReaderAt, size int64, m *mask.Matcher, found map[string]bool) error {
	in, out := bufio.NewReaderSize(io.NewSectionReader(src, 0, size), 64<<10), bufio.NewWriterSize(dst, 64<<10)
	var at int64
	// Hiding out's ReadFrom keeps short runs in its buffer.
	buffered, buffer := struct{ io.Writer }{out}, make([]byte, 64<<10)
	err := plan(src, size, m, found, func(e edit) error {
		_, copyErr := io.CopyBuffer(buffered, io.LimitReader(in, e.start-at), buffer)
		_, skipErr := in.Discard(int(e.end - e.start))
		_, writeErr := out.WriteString(e.text())
		at = e.end
		return errors.Join(copyErr, skipErr, writeErr)
	})
	if err != nil {
		return err
	}
	_, err = io.Copy(buffered, in)
	return errors.Join(err, out.Flush())
}

// copyAttributes copies the owner, the extended attributes (access lists among them), the mode and the times.
func copyAttributes(dst, src *os.File, info fs.FileInfo) error {
	stat := info.Sys().(*syscall.Stat_t)
	err := dst.Chown(int(stat.Uid), int(stat.Gid))
	names, value := make([]byte, 64<<10), make([]byte, 64<<10)
	n, _ := unix.Flistxattr(int(src.Fd()), names)
	for name := range strings.FieldsFuncSeq(string(names[:max(n, 0)]), func(r rune) bool { return r == 0 }) {
		n, getErr := unix.Fgetxattr(int(src.Fd()), name, value)
		err = errors.Join(err, getErr, unix.Fsetxattr(int(dst.Fd()), name, value[:max(n, 0)], 0))
	}
	return errors.Join(err, dst.Chmod(info.Mode()), os.Chtimes(procPath(dst), accessTime(info), info.ModTime()))
}
