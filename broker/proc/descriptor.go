package proc

import (
	"errors"
	"os"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Streams use descriptors directly. An os.File would add a trip through the
// runtime's poller to each wait, and would kill sec when its reader goes away.

const (
	noFD    = -1
	forever = -time.Millisecond
)

func newPipe() (r, w int, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	var ends [2]int
	if err := unix.Pipe(ends[:]); err != nil {
		return noFD, noFD, err
	}
	unix.CloseOnExec(ends[0])
	unix.CloseOnExec(ends[1])
	return ends[0], ends[1], nil
}

func duplicate(fd int) (int, error) { return unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 3) }

func closeAll(fds ...int) {
	for _, fd := range fds {
		if fd != noFD {
			_ = unix.Close(fd)
		}
	}
}

func openNull() (int, error) { return unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0) }

// release lets go of what a standard descriptor refers to, and keeps its number taken.
func release(fd int) {
	if null, err := openNull(); err == nil {
		_ = unix.Dup2(null, fd)
		closeAll(null)
	}
}

func sameFile(a, b int) bool {
	var statA, statB unix.Stat_t
	return unix.Fstat(a, &statA) == nil && unix.Fstat(b, &statB) == nil &&
		statA.Dev == statB.Dev && statA.Ino == statB.Ino
}

// KeepInheritedFromHelpers keeps the descriptors that sec inherited from any
// further child. A helper that held one would keep a lock or a pipe open.
func KeepInheritedFromHelpers() {
	for _, fd := range inherited() {
		unix.CloseOnExec(fd)
	}
}

// inherited returns the descriptors above stderr that a child would get. Go opens none like that.
func inherited() (fds []int) {
	dir, err := os.Open("/dev/fd")
	if err != nil {
		return nil
	}
	defer dir.Close()
	// Names alone: on macOS, ReadDir gives up at the runtime's kqueue (go.dev/issue/80143).
	names, _ := dir.Readdirnames(0)
	for _, name := range names {
		fd, _ := strconv.Atoi(name)
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
		if fd > stderr && err == nil && flags&unix.FD_CLOEXEC == 0 {
			fds = append(fds, fd)
		}
	}
	return fds
}

// writeAll writes p even if another process has made fd non-blocking.
func writeAll(fd int, p []byte) (written int, err error) {
	for written < len(p) {
		n, err := unix.Write(fd, p[written:])
		switch {
		case err == nil:
			written += n
		case errors.Is(err, unix.EAGAIN):
			awaitRoom(fd)
		case !errors.Is(err, unix.EINTR):
			return written, err
		}
	}
	return written, nil
}

// readerGone reports whether a write failed only because nobody listens any more.
func readerGone(err error) bool {
	return errors.Is(err, unix.EPIPE) || errors.Is(err, unix.ECONNRESET)
}
