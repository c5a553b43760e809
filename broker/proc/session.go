package proc

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A command that has its own terminal needs a parent in that terminal's session,
// to play the part of the shell. Were the command the leader itself, the system
// would drop Ctrl-Z, and would hang up on its background processes when it ended.
//
// The leader reports over a socket, in 32-bit numbers: the command's pid, or minus
// the errno of its failure to start, and then each wait status. After the last
// it exits, or else sends one more number to say that it stays for a daemon.

// daemonTick is how often a leader that has stayed looks whether the daemon has ended.
const daemonTick = time.Second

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
	leader, err := spawn(program, argv, env, stdio[:], &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: stdout})
	closeAll(ends[1])
	if err != nil {
		reports.Close()
		return process{}, err
	}
	finish := func() syscall.WaitStatus {
		defer reports.Close()
		return waitFor(leader, 0)
	}
	var pid int32
	if err := binary.Read(reports, binary.NativeEndian, &pid); err != nil {
		finish()
		return process{}, errors.New("its terminal session did not start")
	} else if pid < 0 {
		finish()
		return process{}, syscall.Errno(-pid)
	}
	states := make(chan syscall.WaitStatus)
	go func() {
		var state syscall.WaitStatus
		for binary.Read(reports, binary.NativeEndian, &state) == nil {
			if ended(state) {
				if stays := binary.Read(reports, binary.NativeEndian, new(int32)) == nil; stays {
					go finish()
				} else {
					finish()
				}
				states <- state
				return
			}
			states <- state
		}
		states <- finish() // someone killed the leader
	}()
	return process{int(pid), states}, nil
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
	secGone := make(chan struct{}, 1)
	go func() {
		_, _ = io.Copy(io.Discard, reports)
		secGone <- struct{}{}
	}()
	for {
		select {
		case <-secGone:
			_ = unix.Kill(-command.pid, unix.SIGKILL)
		case state := <-command.states:
			if !ended(state) {
				report(state)
				continue
			}
			// The foreground group is hung up on when the leader exits: let that be the leader's own.
			signal.Ignore(unix.SIGTTOU)
			_ = unix.IoctlSetPointerInt(stdout, unix.TIOCSPGRP, os.Getpid())
			report(state)
			if groupExists(command.pid) {
				stayFor(command.pid, func() { report(int32(0)) })
			}
			return 0
		}
	}
}

// stayFor keeps the session until a process group ends or the terminal is hung up, since macOS takes a
// terminal away from everyone when its leader exits. It first lets go of all that it holds, and then calls ready.
func stayFor(group int, ready func()) {
	hangUp := make(chan os.Signal, 1)
	signal.Notify(hangUp, unix.SIGHUP)
	// On macOS, a terminal's last close waits only briefly for its output to be read.
	if modes, err := modesOf(stdout); err == nil {
		_ = unix.IoctlSetTermios(stdout, setTermiosWhenDrained, modes)
	}
	closeAll(inherited()...)
	for _, fd := range [...]int{stdin, stdout, stderr} {
		release(fd)
	}
	_ = os.Chdir("/") // so as not to keep a volume busy
	ready()
	for groupExists(group) {
		select {
		case <-hangUp:
			return
		case <-time.After(daemonTick):
		}
	}
}

func groupExists(group int) bool { return !errors.Is(unix.Kill(-group, 0), unix.ESRCH) }
