package proc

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
	// ownGroup is the target by which kill(2) means the caller's process group.
	ownGroup = 0
)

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
