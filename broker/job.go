package broker

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// settle lets the last words of a command that has stopped reach the screen before sec stops too.
	settle = 50 * time.Millisecond
	// raiseLimit is how long a signal to this process may take to act.
	raiseLimit = 250 * time.Millisecond
	// patience is how long a reader that takes nothing can delay an end that was asked for.
	patience = time.Second
	// ownGroup is the target by which kill(2) means the caller's process group.
	ownGroup = 0
)

// A job makes a command and sec look like one process to whoever signals, stops or waits for them.
type job struct {
	process
	wiring  *wiring
	signals chan os.Signal
	witness witness

	stopped     bool           // the command is stopped
	stopAsked   bool           // sec got SIGTSTP, and stops once the command has
	lastSignal  syscall.Signal // the last one to ask for an end
	lastToGroup bool           // and whether it went to the whole group
	killed      bool           // the command died of it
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
	j.witness.start()
	for _, sig := range j.witness.signals {
		signal.Notify(j.signals, sig)
	}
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
	signal.Stop(j.signals)
}

// wait passes signals on until the command ends.
func (j *job) wait() Result {
	for {
		select {
		case sig := <-j.signals:
			j.relay(sig.(syscall.Signal))
		case state := <-j.states:
			if ended(state) {
				return j.result(state)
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
	switch {
	case !toGroup:
		_ = unix.Kill(j.pid, sig)
	case session != nil:
		_ = unix.Kill(-j.pid, sig)
	}
}

// suspend stops sec because the command has stopped, and returns when it is to go on.
func (j *job) suspend() {
	j.stopped, j.stopAsked = false, false
	time.Sleep(settle)
	target := os.Getpid()
	if j.wiring.session != nil {
		j.wiring.session.pause()
		target = ownGroup // Ctrl-Z went to the command's terminal, so the rest of the job has not seen it
	}
	if continued := raise(target, unix.SIGTSTP); !continued {
		// No shell is there to continue the job, so the system has dropped the stop, as it would have the command's.
		j.relay(unix.SIGCONT)
	}
	signal.Notify(j.signals, unix.SIGTSTP)
}

func (j *job) result(state syscall.WaitStatus) Result {
	if state.Exited() {
		return Result{Status: state.ExitStatus()}
	}
	sig := state.Signal()
	result := Result{Status: signalStatus(sig)}
	j.killed = sig == j.lastSignal
	toGroup := j.killed && j.lastToGroup || j.witness.heard(sig)
	j.killed = j.killed || toGroup
	if session, _ := unix.Getsid(0); sig != unix.SIGINT || session == os.Getpid() {
		return result
	}
	switch {
	case j.wiring.session != nil && j.wiring.session.sawInterrupt():
		result.interruptTarget = new(ownGroup)
	case toGroup && inForeground():
		result.interruptTarget = new(os.Getpid())
	}
	return result
}

// await waits, after the command's end, for its output to be passed on. It gives
// up if sec has been told to end and the reader does not take the rest.
func (j *job) await(drained <-chan struct{}) bool {
	var giveUp <-chan time.Time
	for toldToEnd := j.killed; ; {
		if toldToEnd && giveUp == nil {
			giveUp = time.After(patience)
		}
		select {
		case <-drained:
			return true
		case <-giveUp:
			return false
		case sig := <-j.signals:
			toldToEnd = sig == unix.SIGINT || sig == unix.SIGTERM || sig == unix.SIGHUP || sig == unix.SIGQUIT
		}
	}
}

// raise sends sig to target, which is or includes this process, and lets it take
// its default action here. It reports whether this process was stopped and continued.
func raise(target int, sig syscall.Signal) (continued bool) {
	cont := make(chan os.Signal, 1)
	signal.Notify(cont, unix.SIGCONT)
	defer signal.Stop(cont)
	signal.Ignore(sig) // so that the runtime knows its handler is gone
	setDefaultAction(sig)
	_ = unix.Kill(target, sig)
	// The first wait runs out during a long stop, just as SIGCONT is on its way.
	for range 2 {
		select {
		case <-cont:
			return true
		case <-time.After(raiseLimit):
		}
	}
	return false
}
