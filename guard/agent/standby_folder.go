package agent

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/sec/sec/broker/proc"
	"github.com/sec/sec/guard"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/paths"
)

// The files in a StandbyFolder. The hook script knows them by these names too.
const (
	questionsPipe = "questions"
	answersPipe   = "answers"
	turnFile      = "turn"
)

const (
	// standbyWatch is how often a standby looks whether to end. Twice this and a hook's deadline make the watchdog.
	standbyWatch = (watchdog - guard.DefaultDeadline) / 2
	// standbyIdle is how long it stays without a question.
	standbyIdle = 10 * time.Minute
)

// A StandbyFolder is where a hook script finds the standby of its client's process.
// The script chooses the path, which opens with standbyFolders and has that process's ID for its extension.
//
// A program that reads every file would hang on a pipe, and could take an event from it. So the folder cannot be
// listed, and as that does not stop root, it lies outside the home where the system has a place for such things.
type StandbyFolder string

const unlistable = 0o300

func standbyFolders() string {
	if shared := "/dev/shm"; files.Exists(shared) {
		return filepath.Join(shared, paths.StandbyPrefix)
	}
	return filepath.Join(paths.State(), paths.StandbyPrefix)
}

func (f StandbyFolder) file(name string) string { return filepath.Join(string(f), name) }

// Starting returns a check that also starts a standby, by running sec with args, while a turn is under way
// and the folder has none. That fails in silence, and then each event only goes on to get a sec of its own.
func (f StandbyFolder) Starting(args []string, check guard.Check) guard.Check {
	return func(ctx context.Context, e *guard.Event) (guard.Reply, error) {
		reply, err := check(ctx, e)
		isInTurn := e.Kind == guard.Prompt || e.Kind == guard.ToolCall || e.Kind == guard.Reading
		if err == nil && isInTurn && e.Session != CanarySession {
			_ = f.start(args)
		}
		return reply, err
	}
}

// start makes the folder whole before it has its name. Of two that race for that name, one fails.
func (f StandbyFolder) start(args []string) error {
	if f.isAttended() {
		return nil
	}
	dir := filepath.Dir(string(f))
	removeAbandoned(dir)
	program, err := os.Executable()
	if err != nil {
		return err
	}
	draft := StandbyFolder(filepath.Join(dir, paths.StandbyPrefix+rand.Text()))
	if err := os.Mkdir(string(draft), unlistable); err != nil {
		return err
	}
	defer draft.remove()
	questions, err := draft.makePipe(questionsPipe)
	if err != nil {
		return err
	}
	defer questions.Close()
	answers, err := draft.makePipe(answersPipe)
	if err != nil {
		return err
	}
	defer answers.Close()
	if err := os.Rename(string(draft), string(f)); err != nil {
		return err
	}
	proc.KeepInheritedFromHelpers()
	standby := exec.Command(program, args...)
	standby.Stdin, standby.Stdout, standby.SysProcAttr = questions, answers, &syscall.SysProcAttr{Setsid: true}
	return standby.Start()
}

// removeAbandoned clears away the folders of this user's standbys that were killed.
func removeAbandoned(dir string) {
	names, _ := fs.Glob(os.DirFS(dir), paths.StandbyPrefix+"*")
	for _, name := range names {
		if f := StandbyFolder(filepath.Join(dir, name)); files.IsPrivateFolder(string(f)) && !f.isAttended() {
			f.remove()
		}
	}
}

// makePipe opens it both ways, so that it does not end with each script that lets go of it.
func (f StandbyFolder) makePipe(name string) (*os.File, error) {
	if err := syscall.Mkfifo(f.file(name), 0o600); err != nil {
		return nil, err
	}
	return os.OpenFile(f.file(name), os.O_RDWR, 0)
}

// isAttended reports whether a process reads the questions. A pipe that has no reader cannot be opened so.
func (f StandbyFolder) isAttended() bool {
	pipe, err := os.OpenFile(f.file(questionsPipe), os.O_WRONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer pipe.Close()
	info, err := pipe.Stat()
	return err == nil && info.Mode().Type() == os.ModeNamedPipe
}

// remove takes the turn away last, so that no second script gets to the pipes.
func (f StandbyFolder) remove() {
	for _, name := range []string{questionsPipe, answersPipe, turnFile, "."} {
		os.Remove(f.file(name))
	}
}

// Standby is what [Standby] is to a plugin, on the folder's pipes. The process must end once it returns. That is
// when the client has ended or long been idle, a script's turn has stalled, or the script would start another sec.
func (f StandbyFolder) Standby(hookFor HookFor, questions *os.File, answers io.Writer) error {
	client, err := strconv.Atoi(strings.TrimPrefix(filepath.Ext(string(f)), "."))
	if err != nil {
		return errors.New("a standby's folder must name its client's process")
	}
	defer func() {
		if f.hasPipe(questions) {
			f.remove()
		}
	}()
	idle, ended, terminated := time.NewTimer(standbyIdle), make(chan error, 1), make(chan os.Signal, 1)
	signal.Notify(terminated, syscall.SIGTERM)
	go func() {
		ended <- answerScripts(hookFor, questions, answers, func(hasServed bool) error {
			if hasServed {
				idle.Reset(standbyIdle)
			}
			return os.Remove(f.file(turnFile))
		})
	}()
	var turn os.FileInfo // as it was at the last look
	for watch := time.Tick(standbyWatch); ; turn, _ = os.Stat(f.file(turnFile)) {
		select {
		case err := <-ended:
			return err
		case <-idle.C:
			return nil
		case <-terminated:
			return nil
		case <-watch:
		}
		hasStalled := turn != nil && isUnchanged(f.file(turnFile), turn)
		if hasStalled || !proc.IsRunning(client) || !f.hasPipe(questions) {
			return nil
		}
	}
}

// hasPipe reports whether the folder is still that of the standby which reads questions.
func (f StandbyFolder) hasPipe(questions *os.File) bool {
	own, err := questions.Stat()
	there, missing := os.Stat(f.file(questionsPipe))
	return err == nil && missing == nil && os.SameFile(own, there)
}
