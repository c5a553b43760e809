package broker

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/secretname"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/shape"
)

// Exit statuses of a command that did not run, as env(1) has them.
const (
	StatusFailed        = 125
	StatusNotExecutable = 126
	StatusNotFound      = 127
)

// A Mask says what to hide. It is plain data, so that it can follow a daemon's output into another process.
type Mask struct {
	Values []mask.Value
	// Shapes, unless nil, turns on detection by shape.
	Shapes *shape.Options
}

func (m Mask) matcher() *mask.Matcher {
	matcher := mask.New(m.Values)
	if m.Shapes != nil {
		return matcher.With(NewShapes(*m.Shapes))
	}
	return matcher
}

// A Command is a program to run under a mask, in this process's place: it takes
// over stdin, stdout, stderr and the signals. Nothing is written to disk.
type Command struct {
	Argv []string
	// Env is the whole environment.
	Env  []string
	Mask Mask
	// Stdin, unless nil, is fed to the command in place of this process's stdin.
	Stdin []byte
	// Filter, unless nil, carries stdout in place of the mask, until src ends.
	Filter func(dst io.Writer, src io.Reader) error
}

// A Result says how a command ended.
type Result struct {
	// Status is the command's exit status, 128 plus the signal that killed it, or one of the constants above.
	Status int
	// Masked names, in order, what was masked in output that did not go to a terminal.
	Masked []string
	// MidLine says that the last line on stderr has no end.
	MidLine bool

	interruptTarget *int
}

// Run runs the command to its end, and returns once all that it wrote has been
// passed on. The Result has a status even if there is an error.
func (c Command) Run() (Result, error) {
	path, err := lookPath(c.Argv[0])
	if err != nil {
		return c.notStarted(err)
	}
	// On Linux the command is killed when the thread that started it ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	wiring, err := c.wire()
	if err != nil {
		return Result{Status: StatusFailed}, fmt.Errorf("cannot connect the command's output: %w", err)
	}
	defer wiring.close()
	job := newJob(wiring)
	defer job.close()
	if err := job.start(path, c.Argv, c.Env); err != nil {
		return c.notStarted(err)
	}
	wiring.closeChildEnds()
	drained := wiring.copy(c.Mask)

	result := job.wait()
	wiring.commandEnded()
	if !job.await(drained) {
		result.Status = cmp.Or(result.Status, signalStatus(job.endedBy)) // output was lost, so it is no success
		return result, nil
	}
	for _, s := range wiring.streams {
		if !s.toTerminal {
			result.Masked = append(result.Masked, s.masked...)
		}
		result.MidLine = s.sink.midLine // the last stream is stderr's
		err = cmp.Or(err, s.err)
	}
	result.Masked = slices.Compact(slices.Sorted(slices.Values(result.Masked)))
	if err != nil && (result.Status == 0 || result.Status == signalStatus(syscall.SIGPIPE)) {
		result.Status = StatusFailed
	}
	return result, err
}

func (c Command) notStarted(err error) (Result, error) {
	// A slip in quoting can put a value where the program's name belongs, and so can `-- TOKEN=value COMMAND`.
	typed := []byte(c.Argv[0])
	name := string(mask.Replace(typed, mask.New(c.Mask.Values).Find(typed)))
	if secretname.Random(name) && !strings.HasPrefix(name, "/") || shape.Holds([]byte(name)) {
		name = "..."
	} else if variable, _, assigns := strings.Cut(name, "="); assigns {
		name = variable + "=..."
	}
	if !errors.Is(err, os.ErrNotExist) {
		return Result{Status: StatusNotExecutable}, fmt.Errorf("cannot run %q: %w", name, err)
	}
	err = fmt.Errorf("%q: command not found", name)
	if strings.ContainsAny(c.Argv[0], " |;$=") {
		err = hint.With(err, "a command line needs a shell: sec run -- sh -c 'COMMAND LINE'")
	}
	return Result{Status: StatusNotFound}, err
}

// PassOnInterrupt ends this process with SIGINT if Ctrl-C ended the command, and
// otherwise returns. Only that makes a shell give up the loop or script round it.
func (r Result) PassOnInterrupt() {
	if r.interruptTarget != nil {
		raise(*r.interruptTarget, syscall.SIGINT)
	}
}

func signalStatus(sig syscall.Signal) int { return 128 + int(sig) }
