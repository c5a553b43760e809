package proc

import (
	"cmp"
	"encoding/json"
	"os"
	"syscall"

	"github.com/sec/sec/mask"
)

// handoverFD is where a copier finds its handover.
const handoverFD = 3

// A handover is all that a copier needs to go on where a stream stopped. It
// holds values, so it travels through a pipe: never a file, argv or the environment.
type handover struct {
	Mask []byte
	// Writer is the state of the stream's mask.Writer, which may be in the middle of a value.
	Writer []byte
}

// detach leaves the stream to a process that lives as long as a daemon writes
// to it. That process holds nothing else open, so it delays nobody whom the
// daemon would not have delayed itself.
func (s *stream) detach(m Mask, writerState []byte) error {
	encoded, err := m.MarshalBinary()
	if err != nil {
		return err
	}
	message, err := json.Marshal(handover{encoded, writerState})
	if err != nil {
		return err
	}
	program, err := self()
	if err != nil {
		return err
	}
	null, err := openNull()
	if err != nil {
		return err
	}
	defer closeAll(null)
	r, w, err := newPipe()
	if err != nil {
		return err
	}
	defer closeAll(w)
	if s.sink.terminal != nil {
		s.sink.terminal.leaveLineEndsToScreen()
	}
	KeepInheritedFromHelpers()
	// These locate the machine key and the memory.
	var env []string
	for _, name := range []string{"HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "TMPDIR"} {
		env = append(env, name+"="+os.Getenv(name))
	}
	// In a session of its own, it outlasts a signal to the group just as the daemon may.
	files := []int{stdin: s.source.fd, stdout: s.sink.fd, stderr: null, handoverFD: r}
	if s.leader != nil {
		files = append(files, int(s.leader.reports.Fd()))
	}
	_, err = spawn(program, []string{copierName}, env, files, &syscall.SysProcAttr{Setsid: true})
	closeAll(r)
	if err != nil {
		return err
	}
	_, err = writeAll(w, message)
	return err
}

// runCopier masks stdin to stdout, as its handover says.
func runCopier(decode func([]byte) (*mask.Matcher, error)) (status int) {
	_ = os.Chdir("/") // so as not to keep a volume busy
	var h handover
	message := os.NewFile(handoverFD, "handover")
	if json.NewDecoder(message).Decode(&h) != nil {
		return StatusFailed
	}
	message.Close()
	matcher := noMask{}.Matcher()
	if len(h.Mask) > 0 {
		var err error
		if matcher, err = decode(h.Mask); err != nil {
			return StatusFailed
		}
	}
	w := mask.NewWriter(&sink{fd: stdout}, matcher)
	if w.Resume(h.Writer) != nil {
		return StatusFailed
	}
	_, err := w.ReadFrom(&source{fd: stdin, sink: stdout, end: &ending{wake: noFD}})
	if cmp.Or(err, w.Close()) != nil {
		return StatusFailed
	}
	return 0
}
