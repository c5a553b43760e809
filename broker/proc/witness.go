package proc

import (
	"bufio"
	"errors"
	"os"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// witnessScript prints the number of each signal that it gets, and an empty line for each line that it reads.
const witnessScript = `for s; do trap "echo $s; t=1" $s; done; while t=; read -r l && echo || [ "$t" ]; do :; done`

const (
	// sameSignal is how close two signals of a kind are taken for one, as the kernel merges those that are pending.
	sameSignal = 50 * time.Millisecond
	// answerLimit bounds the wait for a witness that someone has stopped.
	answerLimit = time.Second
)

// A witness is an idle shell in sec's process group. A process cannot tell
// whether a signal was sent to it or to its group, where the command has got it
// already; but only in the second case has the witness got it too.
//
// Giving the command a group of its own would need no witness, but would cut it
// off from the terminal, and from a SIGKILL or SIGSTOP to the group.
type witness struct {
	signals []syscall.Signal
	pid     int // 0 if there is none, as on a system without a shell
	ask     int
	answers *os.File
	lines   *bufio.Scanner
	heardAt map[syscall.Signal]time.Time
}

func (w *witness) start() {
	argv := []string{"sh", "-c", witnessScript, "sec-signal-witness"}
	for _, sig := range w.signals {
		argv = append(argv, strconv.Itoa(int(sig)))
	}
	questions, ask, err := newPipe()
	if err != nil {
		return
	}
	answers, answer, err := newPipe()
	defer closeAll(questions, answer)
	if err == nil {
		w.pid, err = spawn(systemShell, argv, nil, []int{questions, answer, answer}, nil)
	}
	if err != nil {
		closeAll(ask, answers)
		return
	}
	_ = unix.SetNonblock(answers, true) // for the deadline
	w.ask, w.answers = ask, os.NewFile(uintptr(answers), "witness")
	w.lines = bufio.NewScanner(w.answers)
}

// heard reports whether sig, which sec has just got, went to its whole group.
func (w *witness) heard(sig syscall.Signal) bool {
	if w.pid == 0 {
		return false
	}
	if w.heardAt == nil {
		w.heardAt = map[syscall.Signal]time.Time{}
	}
	// A shell runs its traps before its next command, so all that it has heard comes before the answer.
	asked := time.Now()
	_, _ = writeAll(w.ask, []byte("\n"))
	_ = w.answers.SetReadDeadline(time.Now().Add(answerLimit))
	for w.lines.Scan() {
		if w.lines.Text() == "" {
			return asked.Sub(w.heardAt[sig]) < sameSignal
		}
		if number, err := strconv.Atoi(w.lines.Text()); err == nil {
			w.heardAt[syscall.Signal(number)] = time.Now()
		}
	}
	// Unless it is stopped, it died of the signal before its traps were set.
	timedOut := errors.Is(w.lines.Err(), os.ErrDeadlineExceeded)
	state := w.stop()
	w.start()
	return !timedOut && state.Signaled() && state.Signal() == sig
}

func (w *witness) stop() (state syscall.WaitStatus) {
	if w.pid != 0 {
		_ = unix.Kill(w.pid, unix.SIGKILL)
		state = waitFor(w.pid, 0)
		closeAll(w.ask)
		w.answers.Close()
		w.pid = 0
	}
	return state
}
