package proc

import (
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	getTermios            = unix.TIOCGETA
	setTermios            = unix.TIOCSETA
	setTermiosWhenDrained = unix.TIOCSETAW
	countUnread           = 0x4004667f // FIONREAD

	// MaxVariable is the limit on the arguments and the environment together.
	MaxVariable = 1 << 20
)

func self() (string, error) { return os.Executable() }

// macOS has no signal on a parent's death and no folder in memory, and sizes its pipes itself.
func dieWithParent(*syscall.SysProcAttr) {}
func inMemory(string) bool               { return false }
func widen(int) bool                     { return false }
func movePages(_, _, _ int) (int, error) { return 0, unix.ENOSYS }

// awaitInput waits until fd or wake, which may be noFD, can be read. It uses
// select because poll does not work on terminals here, so a lost reader shows only at the next write.
func awaitInput(fd, wake, _ int, timeout time.Duration) (readable, sinkGone bool) {
	var set unix.FdSet
	set.Set(fd)
	if wake != noFD {
		set.Set(wake)
	}
	var limit *unix.Timeval
	if timeout != forever {
		limit = new(unix.NsecToTimeval(timeout.Nanoseconds()))
	}
	n, err := unix.Select(max(fd, wake)+1, &set, nil, nil, limit)
	return err == nil && n > 0 && set.IsSet(fd), false
}

func awaitRoom(fd int) {
	var set unix.FdSet
	set.Set(fd)
	_, _ = unix.Select(fd+1, nil, &set, nil, nil)
}

// setDefaultAction does what signal.Reset does not: the runtime keeps its own handler.
func setDefaultAction(sig syscall.Signal) {
	var action [3]uint64 // all zero is SIG_DFL
	_, _, _ = syscall.RawSyscall(syscall.SYS_SIGACTION, uintptr(sig), uintptr(unsafe.Pointer(&action)), 0)
}
