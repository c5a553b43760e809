package proc

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	systemShell = "/bin/sh"
	defaultPath = "/usr/local/bin:/usr/bin:/bin"
)

// A process is a running command.
type process struct {
	pid int
	// states has each stop, and then the end.
	states <-chan syscall.WaitStatus
	// leader is nil unless the command has a session of its own.
	leader *leader
}

// lookPath finds a program as execvp does. Unlike exec.LookPath it honours
// relative folders, and tells a missing program from one that may not be run.
func lookPath(name string) (string, error) {
	if strings.Contains(name, "/") {
		return name, nil
	}
	dirs, set := os.LookupEnv("PATH")
	if !set {
		dirs = defaultPath
	}
	failure := syscall.ENOENT
	for dir := range strings.SplitSeq(dirs, ":") {
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err != nil || info.IsDir() {
			continue
		}
		if unix.Access(path, unix.X_OK) == nil {
			return path, nil
		}
		failure = syscall.EACCES
	}
	return "", failure
}

// spawn starts a program with files as its first descriptors. As in a shell, a
// script without a #! line is run by sh, and descriptors that sec inherited are passed on.
func spawn(path string, argv, env []string, files []int, sys *syscall.SysProcAttr) (pid int, err error) {
	attr := &syscall.ProcAttr{Env: env, Sys: sys}
	for _, fd := range files {
		attr.Files = append(attr.Files, uintptr(fd))
	}
	pid, err = syscall.ForkExec(path, argv, attr)
	if errors.Is(err, syscall.ENOEXEC) {
		return syscall.ForkExec(systemShell, append([]string{"sh", path}, argv[1:]...), attr)
	}
	return pid, err
}

// startProcess starts a command as a child of this process.
func startProcess(path string, argv, env []string, stdio [3]int, sys *syscall.SysProcAttr) (process, error) {
	dieWithParent(sys)
	pid, err := spawn(path, argv, env, stdio[:], sys)
	if err != nil {
		return process{}, err
	}
	states := make(chan syscall.WaitStatus)
	go func() {
		for {
			state := waitFor(pid, syscall.WUNTRACED)
			states <- state
			if ended(state) {
				return
			}
		}
	}()
	return process{pid: pid, states: states}, nil
}

// ended is not !state.Stopped(), which on macOS leaves SIGSTOP out.
func ended(state syscall.WaitStatus) bool { return state.Exited() || state.Signaled() }

func waitFor(pid, options int) syscall.WaitStatus {
	for {
		var state syscall.WaitStatus
		switch _, err := syscall.Wait4(pid, &state, options, nil); {
		case err == nil:
			return state
		case !errors.Is(err, syscall.EINTR):
			return StatusFailed << 8
		}
	}
}
