package proc

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/shape"
)

// Exit statuses of a command that did not run, as env(1) has them.
const (
	StatusFailed        = 125
	StatusNotExecutable = 126
	StatusNotFound      = 127
)

// A Mask says what to hide.
type Mask interface {
	Matcher() *mask.Matcher
	// MarshalBinary lets the mask follow a daemon's output into another process: see [RunHelper].
	encoding.BinaryMarshaler
}

// noMask hides nothing.
type noMask struct{}

func (noMask) Matcher() *mask.Matcher         { return mask.New(nil) }
func (noMask) MarshalBinary() ([]byte, error) { return nil, nil }

// A Secret is a value that does not print. It is revealed only as the command gets it.
type Secret interface{ Reveal() string }

// A Command is a program to run under a mask, in this process's place: it takes
// over stdin, stdout, stderr and the signals.
type Command struct {
	Argv []string
	// Env is the environment, to which Variables and Files are added.
	Env []string
	// Variables are set to their values, and Files to the paths of files that hold them until the command ends.
	Variables, Files map[string]Secret
	// Stdin, unless nil, is fed to the command in place of this process's stdin.
	Stdin Secret
	// Mask may be nil.
	Mask Mask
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
	if c.Mask == nil {
		c.Mask = noMask{}
	}
	path, err := lookPath(c.Argv[0])
	if err != nil {
		return c.notStarted(err)
	}
	env, removeFiles, err := c.environment()
	if err != nil {
		return Result{Status: StatusFailed}, err
	}
	defer removeFiles()

	wiring, err := c.wire()
	if err != nil {
		return Result{Status: StatusFailed}, fmt.Errorf("cannot connect the command's output: %w", err)
	}
	defer wiring.close()
	job := newJob(wiring)
	defer job.close()
	// On Linux the command is killed when the thread that started it ends. Locked, newJob would be slower.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := job.start(path, c.Argv, env); err != nil {
		return c.notStarted(err)
	}
	wiring.closeChildEnds()
	matcher := c.Mask.Matcher()
	matcher.Prepare() // any sooner, it would hold up the start
	out := wiring.streams[0]
	out.leader = job.leader
	drained := wiring.copy(c.Mask, matcher)

	result := Result{Status: job.wait()}
	wiring.commandEnded()
	passedOn := job.await(drained)
	if job.leader != nil {
		job.leader.dismiss(!passedOn || out.source.outlived)
	}
	result.interruptTarget = job.interruptTarget
	if !passedOn {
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

// environment returns the command's whole environment, and writes the files that it names.
func (c Command) environment() (env []string, removeFiles func(), err error) {
	var added []string
	for name, value := range c.Variables {
		added = append(added, name+"="+value.Reveal())
	}
	removeFiles = func() {}
	if len(c.Files) > 0 {
		folder, err := newFolder()
		if err != nil {
			return nil, nil, err
		}
		removeFiles = folder.remove
		for name, value := range c.Files {
			path, err := folder.write(name, []byte(value.Reveal()))
			if err != nil {
				removeFiles()
				return nil, nil, err
			}
			added = append(added, name+"="+path)
		}
	}
	slices.Sort(added)
	inherited := slices.DeleteFunc(slices.Clone(c.Env), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return c.Variables[name] != nil || c.Files[name] != nil
	})
	return append(inherited, added...), removeFiles, nil
}

func (c Command) notStarted(err error) (Result, error) {
	// A slip in quoting can put a value where the program's name belongs, and so can `-- TOKEN=value COMMAND`.
	typed := []byte(c.Argv[0])
	name := string(mask.Replace(typed, c.Mask.Matcher().Find(typed)))
	if secret.IsValue(name, shape.Holds) {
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

// PassOnInterrupt ends this process with SIGINT if Ctrl-C, or that signal to the whole group, ended
// the command, and otherwise returns. Only that makes a shell give up the loop or script round it.
func (r Result) PassOnInterrupt() {
	if r.interruptTarget != nil {
		raise(*r.interruptTarget, syscall.SIGINT)
	}
}

func signalStatus(sig syscall.Signal) int { return 128 + int(sig) }
