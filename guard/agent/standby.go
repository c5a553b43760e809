package agent

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/sec/sec/guard"
)

const (
	// StandbyEvent is the argument with which a plugin has the hook script start a standby.
	StandbyEvent = "standby"
	// StandbyVariable is set by a plugin, to SESSION:PIDS, while each event that the
	// client hands to the hook script has been found clear. The script then leaves sec out.
	StandbyVariable = "SEC_STANDBY"
	// ClientVariable has the client's process ID, for a hook script that is not the client's own child.
	ClientVariable = "SEC_CLIENT"
	// maxScreened is the longest event that a plugin sends to a standby, in UTF-16 units.
	maxScreened = 256 << 10
	// standbyPatience is how long a plugin waits for an answer before it ends the standby.
	standbyPatience = 3 * time.Second
)

// A HookFor returns the hook that answers an argument of the hook script's.
type HookFor func(event string) guard.Hook

// Standby spares a plugin the start of a process for each event, which costs more than the check. It only
// ever says that there is nothing to do: all else, and any failure here, goes to the hook script as usual.
//
// It first writes {"pids"}, its parent's and its own. Then it reads lines of the hook script's argument, a space
// and an event, and answers each with {"clear", "notice"}. It ends with its input, or once sec has been replaced.
func Standby(hookFor HookFor, in io.Reader, out io.Writer) error {
	program, started, err := runningProgram()
	if err != nil {
		return err
	}
	var reply Line
	reply.Text("pids", fmt.Sprintf("%d:%d", os.Getppid(), os.Getpid()))
	for lines := bufio.NewReader(in); ; {
		if _, err := out.Write(reply.Bytes()); err != nil {
			return err
		}
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) || !isUnchanged(program, started) {
			return nil
		} else if err != nil {
			return err
		}
		name, event, _ := bytes.Cut(line, []byte(" "))
		screening, err := hookFor(string(name)).Screen(event)
		if err != nil {
			return err
		}
		reply = nil
		reply.Raw("clear", fmt.Append(nil, screening.Clear))
		reply.Text("notice", strings.Join(screening.Notices, "\n"))
	}
}

func runningProgram() (path string, info os.FileInfo, err error) {
	if path, err = os.Executable(); err == nil {
		info, err = os.Stat(path)
	}
	return path, info, err
}

func isUnchanged(path string, was os.FileInfo) bool {
	now, err := os.Stat(path)
	return err == nil && os.SameFile(now, was) && now.ModTime().Equal(was.ModTime())
}
