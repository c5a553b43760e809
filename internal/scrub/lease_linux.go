package scrub

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// quiet is how long a file must have gone unwritten to be swapped.
	quiet = 50 * time.Millisecond
	// grace lets an open call that found the old file just before the swap run into its lease.
	grace = 2 * time.Millisecond
)

// exchange swaps the two files under leases, which are granted only on a file
// that nobody else has open, and hold up whoever opens it next.
func exchange(f, masked *os.File, info fs.FileInfo) error {
	defer release(f)
	if !lease(f) || !lease(masked) {
		return errInUse
	}
	path := f.Name()
	if now, err := os.Lstat(path); err != nil || !os.SameFile(now, info) || now.Size() != info.Size() || !now.ModTime().Equal(info.ModTime()) {
		return errInUse
	}
	copied, err := masked.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	spare := filepath.Join(filepath.Dir(path), fmt.Sprintf(".sec-%d", info.Sys().(*syscall.Stat_t).Ino))
	if err := unix.Linkat(unix.AT_FDCWD, procPath(masked), unix.AT_FDCWD, spare, unix.AT_SYMLINK_FOLLOW); err != nil {
		return err
	}
	defer os.Remove(spare)
	flip := func() error { return unix.Renameat2(unix.AT_FDCWD, spare, unix.AT_FDCWD, path, unix.RENAME_EXCHANGE) }
	if err := flip(); err != nil {
		return err
	}
	time.Sleep(grace)
	if undisturbed(f) {
		return nil
	}
	// Someone is waiting to write to the original, so it has to stay.
	if err := flip(); err != nil {
		return err
	}
	release(f)
	return errors.Join(errInUse, carryOver(path, masked, copied))
}

// carryOver appends to path what was written to the withdrawn copy, past from,
// by anyone who opened it in the moment that it was in place.
func carryOver(path string, withdrawn *os.File, from int64) error {
	time.Sleep(grace)
	release(withdrawn)
	for deadline := time.Now().Add(time.Second); !lease(withdrawn) && time.Now().Before(deadline); {
		time.Sleep(grace)
	}
	f, _, err := Open(path, os.O_WRONLY|os.O_APPEND)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, io.NewSectionReader(withdrawn, from, math.MaxInt64-from))
	return errors.Join(err, f.Close())
}

func procPath(f *os.File) string { return fmt.Sprintf("/proc/self/fd/%d", f.Fd()) }

func lease(f *os.File) bool {
	_, err := unix.FcntlInt(f.Fd(), unix.F_SETLEASE, unix.F_WRLCK)
	return err == nil
}

func release(f *os.File) { _, _ = unix.FcntlInt(f.Fd(), unix.F_SETLEASE, unix.F_UNLCK) }

func undisturbed(f *os.File) bool {
	state, err := unix.FcntlInt(f.Fd(), unix.F_GETLEASE, 0)
	return err == nil && state == unix.F_WRLCK
}

// local reports whether f is on one of this machine's own file systems. A lease
// on a shared folder knows nothing of the writers on the other side.
func local(f *os.File) bool {
	const zfs = 0x2fc12fc1
	var system unix.Statfs_t
	if unix.Fstatfs(int(f.Fd()), &system) != nil {
		return false
	}
	switch uint32(system.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfs:
		return true
	}
	return false
}
