package proc

import (
	"bytes"
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

// keyboardTick is how often sec looks for what no signal announces: a move to
// the foreground, or a change of the command's modes.
const keyboardTick = 100 * time.Millisecond

// maxTypedLine is the most that a terminal holds of a line.
const maxTypedLine = 4096

// A keyboard is the input side of the real terminal.
//
// If it is the command's stdin, it is raw for as long as sec is in the foreground.
// If not, it may well be in use by another command of the pipeline or script. Then
// it is raw only while the command has changed its own modes, as a pager or a
// password prompt does, and otherwise the command gets just the lines that nobody else reads.
type keyboard struct {
	fd      int
	isStdin bool
	paused  bool
	showing bool          // the command's output is being written
	saved   *unix.Termios // the modes to restore; nil unless it is raw
	applied unix.Termios

	typed       []byte // read and not yet passed on
	echoed      []byte // shown by the real terminal, and about to be echoed again by the command's
	interrupted bool   // Ctrl-C was typed
}

func (t *terminal) attachKeyboard(isStdin bool) {
	if !isStdin {
		t.leaveLineEndsToScreen()
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	// Opening it anew gives reads that do not block, without changing the shell's descriptor.
	if _, err := foregroundGroup(stdin); isStdin && err != nil {
		t.fd, _ = duplicate(stdin)
	} else {
		t.fd = openControllingTerminal()
	}
	if modes := t.modes(); modes != nil {
		t.isStdin, t.initial = isStdin, *modes
		t.followCommand()
	}
}

// followCommand puts the real terminal in raw mode or takes it out, as things now stand.
func (t *terminal) followCommand() {
	if t.fd == noFD {
		return
	}
	if inBackground(t.fd) {
		t.saved = nil // the shell has put its own modes in place
		return
	}
	modes := t.modes()
	if !t.wantsRaw(modes) {
		t.restore()
		return
	}
	if t.saved == nil {
		saved, err := modesOf(t.fd)
		if err != nil {
			return
		}
		t.readLines()
		t.saved, t.applied = saved, unix.Termios{}
	}
	raw := rawModes(*t.saved)
	// The command's terminal has put in the carriage returns. Other programs' lines still need theirs.
	if t.showing && (t.isStdin || modes.Oflag != t.initial.Oflag) {
		raw.Oflag &^= unix.OPOST
	}
	if raw != t.applied {
		t.applied = raw
		_ = unix.IoctlSetTermios(t.fd, setTermios, &raw)
	}
}

// wantsRaw reports whether a command with these modes, nil once it is gone, is to get each key as it comes.
func (t *terminal) wantsRaw(modes *unix.Termios) bool {
	if modes == nil || t.paused {
		return false
	}
	return t.isStdin || modes.Lflag != t.initial.Lflag
}

func (t *terminal) restore() {
	// If it was raw already, whoever made it so may have restored it by now.
	if t.saved != nil && *t.saved != t.applied {
		_ = unix.IoctlSetTermios(t.fd, setTermios, t.saved)
		_, _ = unix.IoctlGetInt(t.fd, countUnread) // macOS has just set PENDIN, and clears it when asked for input
	}
	t.saved = nil
}

// rawModes passes every key on as it comes.
func rawModes(modes unix.Termios) unix.Termios {
	modes.Iflag &^= unix.IGNBRK | unix.BRKINT | unix.PARMRK | unix.ISTRIP
	modes.Iflag &^= unix.INLCR | unix.IGNCR | unix.ICRNL | unix.IXON
	modes.Lflag &^= unix.ECHO | unix.ECHONL | unix.ICANON | unix.ISIG | unix.IEXTEN
	modes.Cc[unix.VMIN], modes.Cc[unix.VTIME] = 1, 0
	return modes
}

// readLines takes what was typed while the real terminal was not raw. Going raw would garble a Ctrl-D in it.
func (t *terminal) readLines() {
	modes, err := modesOf(t.fd)
	if err != nil || modes.Lflag&unix.ICANON == 0 {
		return
	}
	for {
		line, ok := t.readKeys()
		if !ok {
			return
		}
		t.typed = append(t.typed, line...)
		if !bytes.HasSuffix(line, []byte("\n")) {
			t.typed = append(t.typed, t.initial.Cc[unix.VEOF])
			return
		}
		if !t.isStdin && modes.Lflag&unix.ECHO != 0 {
			t.echoed = append(t.echoed, line...)
		}
	}
}

func (t *terminal) readKeys() (keys []byte, ok bool) {
	if readable, _ := awaitInput(t.fd, noFD, noFD, 0); !readable {
		return nil, false
	}
	keys = make([]byte, maxTypedLine)
	n, err := unix.Read(t.fd, keys)
	return keys[:max(n, 0)], err == nil
}

// relayKeyboard passes what is typed to the command, until its terminal is closed.
func (t *terminal) relayKeyboard() {
	if t.fd == noFD {
		return
	}
	for waited := false; ; {
		keys, raw, open := t.takeKeys(waited)
		if !open {
			return
		}
		if len(keys) > 0 {
			if _, err := t.input.Write(keys); errors.Is(err, unix.EIO) {
				return
			}
			waited = false
			continue
		}
		readable, _ := awaitInput(t.fd, noFD, noFD, keyboardTick)
		// Input that another process may be about to read is left for a tick. So is a hang-up, which stays readable.
		if readable && (!raw || waited) {
			time.Sleep(keyboardTick)
		}
		waited = readable
	}
}

// takeKeys returns the input that is the command's. Lines count only if they have waited.
func (t *terminal) takeKeys(waited bool) (keys []byte, raw, open bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.followCommand()
	switch {
	case t.closed:
		return nil, false, false
	case t.saved != nil:
		keys, _ = t.readKeys()
		t.interrupted = t.interrupted || bytes.IndexByte(keys, t.initial.Cc[unix.VINTR]) >= 0
	case waited && !t.paused && !inBackground(t.fd):
		t.readLines()
	}
	keys, t.typed = append(t.typed, keys...), nil
	return keys, t.saved != nil, true
}

func (t *terminal) sawInterrupt() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.interrupted
}
