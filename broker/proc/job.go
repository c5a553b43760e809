package proc

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// patience is how long a reader that takes nothing can delay an end that was asked for.
const patience = time.Second

// A job makes a command and sec look like one process to whoever signals, stops or waits for them.
type job struct {
	process
	wiring  *wiring
	signals chan os.Signal
	witness witness

	exited      bool
	stopped     bool           // the command is stopped
	stopAsked   bool           // sec got SIGTSTP, and stops once the command has
	lastSignal  syscall.Signal // the last one to ask for an end
	lastToGroup bool           // and whether it went to the whole group
	endedBy     syscall.Signal // sec got it, and it killed the command or came after its end
	// interruptTarget, unless nil, is who is to get SIGINT once sec has finished.
	interruptTarget *int
}

// relayed returns the signals to pass on. One that sec was started with ignored, as by nohup, stays so.
func relayed() (signals []syscall.Signal) {
	for _, sig := range [...]syscall.Signal{
		unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGABRT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2,
		unix.SIGALRM, unix.SIGWINCH, unix.SIGTSTP, unix.SIGCONT,
	} {
		if !signal.Ignored(sig) {
			signals = append(signals, sig)
		}
	}
	return signals
}

func newJob(w *wiring) *job {
	j := &job{wiring: w, signals: make(chan os.Signal, 64), witness: witness{signals: relayed()}}
	var starting sync.WaitGroup
	starting.Go(j.witness.start)
	for _, sig := range j.witness.signals {
		signal.Notify(j.signals, sig)
	}
	starting.Wait()
	return j
}

func (j *job) start(path string, argv, env []string) (err error) {
	if j.wiring.session != nil {
		j.process, err = startSession(path, argv, env, j.wiring.stdio)
	} else {
		j.process, err = startProcess(path, argv, env, j.wiring.stdio, &syscall.SysProcAttr{})
	}
	return err
}

func (j *job) close() {
	j.witness.stop()
	go signal.Stop(j.signals) // slow, and as a rule the process is about to exit
}

// wait passes signals on until the command ends.
func (j *job) wait() (status int) {
	for {
		select {
		case sig := <-j.signals:
			j.relay(sig.(syscall.Signal))
		case state := <-j.states:
			if j.exited = ended(state); j.exited {
				return j.exitStatus(state)
			}
			j.stopped = true
			// In sec's own group, other stops either hit sec too or are a debugger's business.
			j.stopAsked = j.stopAsked || j.wiring.session != nil || state.StopSignal() == unix.SIGTSTP
		}
		if j.stopped && j.stopAsked {
			j.suspend()
		}
	}
}

func (j *job) relay(sig syscall.Signal) {
	toGroup, session := j.witness.heard(sig), j.wiring.session
	switch sig {
	case unix.SIGTSTP:
		j.stopAsked = true
	case unix.SIGCONT:
		j.stopped, j.stopAsked = false, false
		if session != nil {
			session.resume()
			toGroup = true
		}
	case unix.SIGWINCH:
		resized := false
		for _, t := range j.wiring.terminals {
			resized = t.resize() || resized
		}
		if resized && session != nil {
			return // its terminal has told the command
		}
		// The command may have looked before the size of its stderr had changed.
		toGroup = toGroup && !resized
	default:
		j.lastSignal, j.lastToGroup = sig, toGroup
	}
	if j.exited {
		return
	}
	// The command is in another group if it has its own terminal, or has moved, as timeout(1) does.
	switch group, _ := unix.Getpgid(j.pid); {
	case toGroup && group == j.pid:
		_ = unix.Kill(-group, sig)
	case !toGroup || group != unix.Getpgrp():
		_ = unix.Kill(j.pid, sig)
	}
}

// exitStatus turns the command's end into a status, and notes whether sec's own signal caused it.
func (j *job) exitStatus(state syscall.WaitStatus) int {
	if state.Exited() {
		return state.ExitStatus()
	}
	sig := state.Signal()
	toGroup := sig == j.lastSignal && j.lastToGroup || j.witness.heard(sig)
	if sig == j.lastSignal || toGroup {
		j.endedBy = sig
	}
	if sig == unix.SIGINT {
		j.noteInterrupt(toGroup)
	}
	return signalStatus(sig)
}

// noteInterrupt decides who must get the SIGINT that ended the command. A shell gives
// up its script only if it got the signal itself and its child then died of it.
func (j *job) noteInterrupt(toGroup bool) {
	switch session, _ := unix.Getsid(0); {
	case session == os.Getpid():
		// No script shares sec's group.
	case j.wiring.session != nil && j.wiring.session.sawInterrupt():
		j.interruptTarget = new(ownGroup) // Ctrl-C went to the command's terminal alone
	case toGroup:
		j.interruptTarget = new(os.Getpid())
	}
}

// await waits, after the command's end, for its output to be passed on. It gives
// up if sec has been told to end and the reader does not take the rest.
func (j *job) await(drained <-chan struct{}) bool {
	var giveUp <-chan time.Time
	endedAt := time.Now()
	for {
		if j.endedBy != 0 && giveUp == nil {
			giveUp = time.After(patience)
		}
		select {
		case <-drained:
			return true
		case <-giveUp:
			return false
		case sig := <-j.signals:
			switch sig := sig.(syscall.Signal); sig {
			case unix.SIGINT:
				j.endedBy = sig
				// One this soon is the one that the command has dealt with, and its own end has said what follows.
				if time.Since(endedAt) >= sameSignal {
					j.noteInterrupt(j.witness.heard(sig))
				}
			case unix.SIGTERM, unix.SIGHUP, unix.SIGQUIT:
				j.endedBy = sig
			case unix.SIGTSTP: // as in a pager that has yet to read the rest
				j.suspend()
			default:
				j.relay(sig)
			}
		}
	}
}
