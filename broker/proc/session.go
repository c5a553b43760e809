package proc

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// A command that has its own terminal needs a parent in that terminal's session,
// to play the part of the shell. Were the command the leader itself, the system
// would drop Ctrl-Z, and would hang up on its background processes when it ended.
//
// The leader reports over a socket, in 32-bit numbers: the command's pid, or minus the errno of its
// failure to start, and then each wait status. It stays until that socket is closed, by sec or by
// the copier of a daemon's output, since macOS takes a terminal away from everyone when its leader exits.

// A leader is the process that leads a command's session.
type leader struct {
	pid     int // 0 once it has been waited for
	reports *os.File
}

// dismiss lets the leader go, and waits for it unless a copier may keep it.
func (l *leader) dismiss(mayBeKept bool) {
	l.reports.Close()
	if !mayBeKept && l.pid != 0 {
		waitFor(l.pid, 0)
	}
}

// startSession starts a command whose controlling terminal is its stdout.
func startSession(path string, argv, env []string, stdio [3]int) (process, error) {
	program, err := self()
	if err != nil {
		return process{}, err
	}
	// The leader's end keeps its number, so as not to displace a descriptor that the command inherits.
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return process{}, err
	}
	unix.CloseOnExec(ends[0])
	reports := os.NewFile(uintptr(ends[0]), "session")
	argv = append([]string{leaderName, strconv.Itoa(ends[1]), path}, argv...)
	l := &leader{reports: reports}
	l.pid, err = spawn(program, argv, env, stdio[:], &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: stdout})
	closeAll(ends[1])
	if err != nil {
		reports.Close()
		return process{}, err
	}
	var pid int32
	if err := binary.Read(reports, binary.NativeEndian, &pid); err != nil {
		l.dismiss(false)
		return process{}, errors.New("its terminal session did not start")
	} else if pid < 0 {
		l.dismiss(false)
		return process{}, syscall.Errno(-pid)
	}
	states := make(chan syscall.WaitStatus)
	go func() {
		var state syscall.WaitStatus
		for binary.Read(reports, binary.NativeEndian, &state) == nil {
			if states <- state; ended(state) {
				return
			}
		}
		state, l.pid = waitFor(l.pid, 0), 0 // someone killed the leader
		states <- state
	}()
	return process{int(pid), states, l}, nil
}

// runLeader runs the command in args, after the socket's number and the program's path.
func runLeader(args []string) (status int) {
	if len(args) < 3 {
		return StatusFailed
	}
	socket, err := strconv.Atoi(args[0])
	if err != nil {
		return StatusFailed
	}
	unix.CloseOnExec(socket)
	reports := os.NewFile(uintptr(socket), "session")
	report := func(number any) { _ = binary.Write(reports, binary.NativeEndian, number) }

	// Signals are sec's to pass on. These are caught, not ignored, since the command would inherit that.
	for _, sig := range relayed() {
		signal.Notify(make(chan os.Signal, 1), sig)
	}
	foreground := &syscall.SysProcAttr{Foreground: true, Ctty: stdout}
	command, err := startProcess(args[1], args[2:], os.Environ(), [3]int{stdin, stdout, stderr}, foreground)
	if err != nil {
		errno, _ := errors.AsType[syscall.Errno](err)
		report(-int32(max(errno, 1)))
		return StatusFailed
	}
	report(int32(command.pid))
	closed := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, reports)
		close(closed)
	}()
	for secGone := closed; ; {
		select {
		case <-secGone:
			secGone = nil
			_ = unix.Kill(-command.pid, unix.SIGKILL)
		case state := <-command.states:
			if !ended(state) {
				report(state)
				continue
			}
			// The foreground group is hung up on when the leader exits: let that be the leader's own.
			signal.Ignore(unix.SIGTTOU)
			_ = unix.IoctlSetPointerInt(stdout, unix.TIOCSPGRP, os.Getpid())
			letGo()
			report(state)
			<-closed
			return 0
		}
	}
}

// letGo closes all that the leader has inherited, so that the terminal ends with its last other user.
func letGo() {
	// On macOS, a terminal's last close waits only briefly for its output to be read.
	if modes, err := modesOf(stdout); err == nil {
		_ = unix.IoctlSetTermios(stdout, setTermiosWhenDrained, modes)
	}
	closeAll(inherited()...)
	for _, fd := range [...]int{stdin, stdout, stderr} {
		release(fd)
	}
	_ = os.Chdir("/") // so as not to keep a volume busy
}
