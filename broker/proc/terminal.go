package proc

import (
	"bytes"
	"os"
	"sync"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// A terminal is the pseudo-terminal that a command gets in place of the real one.
type terminal struct {
	screen int    // the real terminal
	name   string // the path of the command's side

	mu      sync.Mutex
	closed  bool
	master  int
	input   *os.File     // master, for writes that close can interrupt
	initial unix.Termios // the modes that the command started with
	keyboard
}

// openTerminal returns a terminal like screen, and a descriptor for each of its sides.
func openTerminal(screen int) (t *terminal, master, slave int, err error) {
	masterFile, slaveFile, err := pty.Open()
	if err != nil {
		return nil, noFD, noFD, err
	}
	defer masterFile.Close()
	defer slaveFile.Close()
	var fds [3]int
	for i, file := range []*os.File{masterFile, masterFile, slaveFile} {
		if fds[i], err = duplicate(int(file.Fd())); err != nil {
			closeAll(fds[:i]...)
			return nil, noFD, noFD, err
		}
	}
	_ = unix.SetNonblock(fds[0], true)
	t = &terminal{screen: screen, name: slaveFile.Name(), master: fds[0], keyboard: keyboard{fd: noFD}}
	t.input = os.NewFile(uintptr(t.master), "terminal")
	// In the background the real modes are those of the shell's line editor, and the defaults are nearer the mark.
	if modes, err := modesOf(screen); err == nil && !inBackground(screen) {
		t.setModes(modes)
	}
	if screen != stdout {
		t.leaveLineEndsToScreen()
	}
	t.resize()
	return t, fds[1], fds[2], nil
}

// leaveLineEndsToScreen is for a screen that is not in raw mode, and so adds carriage returns itself.
func (t *terminal) leaveLineEndsToScreen() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if modes := t.modes(); modes != nil {
		modes.Oflag &^= unix.OPOST
		t.setModes(modes)
	}
}

// modes returns the command's present modes, or nil once its terminal is gone.
func (t *terminal) modes() *unix.Termios {
	if t.closed {
		return nil
	}
	modes, err := modesOf(t.master)
	if err != nil {
		return nil
	}
	return modes
}

// setModes goes through the command's side. Through the master, macOS would drop the output that is unread.
func (t *terminal) setModes(modes *unix.Termios) {
	if fd, err := unix.Open(t.name, unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC, 0); err == nil {
		_ = unix.IoctlSetTermios(fd, setTermios, modes)
		closeAll(fd)
	}
}

// modesOf returns what has been chosen for a terminal. It leaves out
// the flags in which macOS keeps its own state, so that modes can be compared.
func modesOf(fd int) (*unix.Termios, error) {
	modes, err := unix.IoctlGetTermios(fd, getTermios)
	if err == nil {
		modes.Lflag &^= unix.PENDIN | unix.FLUSHO
	}
	return modes, err
}

// resize follows the screen's size, and reports whether that had changed.
func (t *terminal) resize() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	size, err := unix.IoctlGetWinsize(t.screen, unix.TIOCGWINSZ)
	if err != nil || t.closed {
		return false
	}
	if old, err := unix.IoctlGetWinsize(t.master, unix.TIOCGWINSZ); err == nil && *old == *size {
		return false
	}
	return unix.IoctlSetWinsize(t.master, unix.TIOCSWINSZ, size) == nil
}

// show writes the command's output to the screen. The modes are brought up to
// date first, as echo has to be off by the time that a password's prompt appears.
func (t *terminal) show(output []byte) error {
	t.mu.Lock()
	if n := min(len(output), len(t.echoed)); bytes.Equal(output[:n], t.echoed[:n]) {
		output, t.echoed = output[n:], t.echoed[n:]
	} else {
		t.echoed = nil
	}
	t.showing = true
	t.followCommand()
	t.mu.Unlock()

	_, err := writeAll(t.screen, output) // unlocked, so that Ctrl-C gets through a flood

	t.mu.Lock()
	defer t.mu.Unlock()
	t.showing = false
	t.followCommand()
	return err
}

// pause gives the real terminal back, in the modes that it had.
func (t *terminal) pause() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.paused = true
	t.followCommand()
}

// resume follows any stop, during which the shell may have changed the real terminal's modes and size.
func (t *terminal) resume() {
	t.resize()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.paused, t.applied = false, unix.Termios{}
	t.followCommand()
}

func (t *terminal) close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.closed {
		t.closed = true
		t.followCommand()
		t.input.Close()
	}
}

// inBackground reports whether fd is sec's controlling terminal and another job has it.
func inBackground(fd int) bool {
	group, err := foregroundGroup(fd)
	return err == nil && group != unix.Getpgrp()
}

func foregroundGroup(fd int) (int, error) { return unix.IoctlGetInt(fd, unix.TIOCGPGRP) }

func openControllingTerminal() int {
	fd, err := unix.Open("/dev/tty", unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return noFD
	}
	return fd
}
