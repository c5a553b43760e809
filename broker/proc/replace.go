package proc

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/sec/sec/internal/paths"
)

// parentPoll is how long a companion may outlive its parent.
const parentPoll = 100 * time.Millisecond

// Replace makes this process the command, with only its Argv and Env. So the terminal, the
// signals and the exit status are the command's own. It returns only if that fails.
func (c Command) Replace() (Result, error) {
	c.Mask = noMask{}
	path, err := lookPath(c.Argv[0])
	if err == nil {
		err = syscall.Exec(path, c.Argv, c.Env)
	}
	if errors.Is(err, syscall.ENOEXEC) {
		err = syscall.Exec(systemShell, append([]string{"sh", path}, c.Argv[1:]...), c.Env)
	}
	return c.notStarted(err)
}

// StartCompanion starts this program again, out of reach of the terminal and its signals,
// with input on its stdin and file as descriptor 3.
func StartCompanion(args, env []string, input []byte, file *os.File) error {
	self, err := paths.Self()
	if err != nil {
		return err
	}
	companion := exec.Command(self, args...)
	companion.Env, companion.ExtraFiles = env, []*os.File{file}
	companion.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	pipe, err := companion.StdinPipe()
	if err != nil {
		return err
	}
	defer pipe.Close()
	if err := companion.Start(); err != nil {
		return err
	}
	_, err = pipe.Write(input)
	return err
}

// Outlive returns once the process with that id is no longer this one's parent.
func Outlive(parent int) {
	for os.Getppid() == parent {
		time.Sleep(parentPoll)
	}
}

// IsRunning reports whether a process of this user's has that id.
func IsRunning(id int) bool { return id > 0 && syscall.Kill(id, 0) == nil }

// WithVariables returns env with variables in place of any that have their names.
func WithVariables(env []string, variables map[string]string) []string {
	env = slices.DeleteFunc(slices.Clone(env), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		_, isReplaced := variables[name]
		return isReplaced
	})
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		env = append(env, name+"="+variables[name])
	}
	return env
}
