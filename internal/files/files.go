// Package files reads, replaces and locks files, any of which a stranger may have put in place.
package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/google/renameio/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sec/sec/internal/paths"
)

// Why a file is not read. Each comes inside an [fs.PathError].
var (
	ErrNotRegular = errors.New("not a regular file")
	ErrTooLarge   = errors.New("too large")
)

// Exists reports whether anything is at path, be it a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// IsPrivateFolder reports whether path is a folder, and no link, that only this user can have written to.
func IsPrivateFolder(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.IsDir() {
		return false
	}
	return info.Mode().Perm()&0o077 == 0 && int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid()
}

// Open opens a regular file, and fails with ErrNotRegular for anything else.
// It looks first, since opening a device can act on it and opening a FIFO waits.
func Open(path string, flag int) (*os.File, fs.FileInfo, error) {
	notRegular := &fs.PathError{Op: "open", Path: path, Err: ErrNotRegular}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, nil, notRegular
	}
	f, err := os.OpenFile(path, flag|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0o600)
	if err != nil {
		return nil, nil, err
	}
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = notRegular
	}
	if err != nil {
		f.Close()
		return nil, nil, err
	}
	return f, info, nil
}

// Read returns the content of a regular file of at most limit bytes. It reads
// no more than the size that the file admits to, as those in /proc can be endless.
func Read(path string, limit int64) ([]byte, error) {
	f, info, err := Open(path, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if info.Size() > limit {
		return nil, &fs.PathError{Op: "read", Path: path, Err: ErrTooLarge}
	}
	data := make([]byte, info.Size())
	n, err := io.ReadFull(f, data)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil // it has shrunk meanwhile
	}
	return data[:n], err
}

// View is Read with no copy, for a large file that is replaced and never rewritten. It hands the content to look.
func View(path string, look func(data []byte) error) error {
	f, info, err := Open(path, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer f.Close()
	if info.Size() == 0 {
		return look(nil)
	}
	data, err := syscall.Mmap(int(f.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_PRIVATE)
	if err != nil {
		return &fs.PathError{Op: "mmap", Path: path, Err: err}
	}
	defer func() { _ = syscall.Munmap(data) }()
	return look(data)
}

// ByteOrderMark is what some editors put before UTF-8. It is for those who keep offsets, and so cannot use [Text].
const ByteOrderMark = "\ufeff"

// Text returns data without its byte order mark, and as UTF-8 if the mark says UTF-16.
func Text(data []byte) string {
	if len(data) == 0 || data[0] < utf8.RuneSelf {
		return string(data) // no mark starts so, and the decoder would copy it twice more
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // the decoders replace, and do not fail
	return string(text)
}

// Write replaces the file at path in one step, and durably. It writes through a link, and keeps
// the mode and owner of a file that is there. A new file gets perm, less the umask.
// A kill can leave the new content beside it, under a dot, the file's name and a number.
func Write(path string, data []byte, perm fs.FileMode) error {
	return replace(paths.Resolved(path), data, renameio.WithPermissions(perm), renameio.WithExistingPermissions())
}

// WritePrivate is Write for sec's own state. It makes the folder, and whatever
// was at path, leaves a regular file that only the user can read.
func WritePrivate(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return replace(path, data, renameio.WithStaticPermissions(0o600))
}

func replace(path string, data []byte, options ...renameio.Option) error {
	dir := filepath.Dir(path)
	pending, err := renameio.NewPendingFile(path, append(options, renameio.WithTempDir(dir))...)
	if err != nil {
		return err
	}
	defer func() { _ = pending.Cleanup() }()
	if old, err := os.Lstat(path); err == nil {
		owner := old.Sys().(*syscall.Stat_t)
		_ = pending.Chown(int(owner.Uid), int(owner.Gid)) // only root can, and only root needs to
	}
	if _, err := pending.Write(data); err != nil {
		return err
	}
	if err := pending.CloseAtomicallyReplace(); err != nil {
		return err
	}
	if folder, err := os.Open(dir); err == nil {
		defer folder.Close()
		_ = folder.Sync() // the new file is in place; some file systems cannot sync a folder
	}
	return nil
}

// ErrLocked says that another process holds a lock.
var ErrLocked = errors.New("locked by another process")

// Lock waits until no other sec changes a file in the folder dir. The lock is on the folder because
// each Write replaces the file, and a lock file would be left lying in the user's repository.
func Lock(dir string) (unlock func(), err error) { return lock(dir, syscall.LOCK_EX) }

// TryLock is Lock, but fails with ErrLocked rather than wait.
func TryLock(dir string) (unlock func(), err error) {
	return lock(dir, syscall.LOCK_EX|syscall.LOCK_NB)
}

func lock(dir string, how int) (unlock func(), err error) {
	folder, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	if err = syscall.Flock(int(folder.Fd()), how); err != nil {
		folder.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			err = ErrLocked
		}
		return nil, fmt.Errorf("locking %s: %w", dir, err)
	}
	return func() { folder.Close() }, nil
}

// RemoveOlder removes the files in dir that have not been written for age.
func RemoveOlder(dir string, age time.Duration) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > age {
			os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
