package proc

import (
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	getTermios            = unix.TCGETS
	setTermios            = unix.TCSETS
	setTermiosWhenDrained = unix.TCSETSW
	countUnread           = unix.TIOCINQ

	// widePipe is the most that Linux grants an ordinary user by default.
	widePipe = 1 << 20
	// MaxVariable is the kernel's limit on one string of the environment.
	MaxVariable = 128 << 10
)

// self names the running program, even once an upgrade has replaced its file.
func self() (string, error) { return "/proc/self/exe", nil }

// dieWithParent makes a SIGKILL to sec, which cannot be passed on, end the command too.
func dieWithParent(sys *syscall.SysProcAttr) { sys.Pdeathsig = syscall.SIGKILL }

// widen enlarges fd's buffer if it is a pipe and the user's quota allows, and reports whether it is wide.
func widen(fd int) bool {
	size, err := unix.FcntlInt(uintptr(fd), unix.F_GETPIPE_SZ, 0)
	if err == nil && size < widePipe {
		_, err = unix.FcntlInt(uintptr(fd), unix.F_SETPIPE_SZ, widePipe)
	}
	return err == nil
}

// movePages moves up to n bytes from one pipe to another, without a copy and without waiting.
func movePages(from, to, n int) (int, error) {
	moved, err := unix.Splice(from, nil, to, nil, n, unix.SPLICE_F_NONBLOCK)
	return int(moved), err
}

// awaitInput waits until fd or wake can be read, or sink has lost its reader. wake and sink may be noFD.
func awaitInput(fd, wake, sink int, timeout time.Duration) (readable, sinkGone bool) {
	fds := [...]unix.PollFd{
		{Fd: int32(fd), Events: unix.POLLIN},
		{Fd: int32(wake), Events: unix.POLLIN},
		{Fd: int32(sink)},
	}
	_, _ = unix.Poll(fds[:], int(timeout.Milliseconds())) // callers look again after an interruption
	return fds[0].Revents != 0, fds[2].Revents != 0
}

func awaitRoom(fd int) { _, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLOUT}}, -1) }

// setDefaultAction does what signal.Reset does not: the runtime keeps its own handler.
func setDefaultAction(sig syscall.Signal) {
	const sigsetSize = 8
	var action [4]uint64 // all zero is SIG_DFL
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION,
		uintptr(sig), uintptr(unsafe.Pointer(&action)), 0, sigsetSize, 0, 0)
}

func inMemory(dir string) bool {
	var fs unix.Statfs_t
	return unix.Statfs(dir, &fs) == nil && fs.Type == unix.TMPFS_MAGIC
}
