package agent

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/sec/sec/guard"
)

// A client without a plugin has its hook script ask the standby, through two named pipes. A script takes
// its turn by creating a file, writes a question, reads the answer, and writes a line break to end its turn.
// Once anything else has happened the standby ends, and its pipes with it, so no answer reaches another script.

// A question is these fields and the event's length, each ended by a NUL, which a shell's variables cannot hold.
type question struct {
	// asker is the script's process ID, and argument the one that the client gave it.
	asker, argument string
	// binary is the sec that the script would start, and exports what its `export -p` prints.
	binary, exports string
	// event may be only the start of one, which is then no whole object.
	event string
}

var errGarbled = errors.New("the standby's pipe held no question")

func readQuestion(in *bufio.Reader) (q question, err error) {
	var length string
	for _, field := range []*string{&q.asker, &q.argument, &q.binary, &q.exports, &q.event, &length} {
		text, err := in.ReadString(0)
		if err != nil {
			return q, err
		}
		*field = strings.TrimSuffix(text, "\x00")
	}
	// A program that reads every file may have taken bytes from the pipe.
	if length != strconv.Itoa(len(q.event)) {
		return q, errGarbled
	}
	return q, nil
}

// answerScripts answers each question with a line, and calls endTurn once that has been read.
// It returns when it can no longer stand in for a new sec. If it never could, no successor could
// either, so it stays and answers that nothing is clear, rather than have each event start one.
func answerScripts(hookFor HookFor, in io.Reader, out io.Writer, endTurn func(hasServed bool) error) error {
	_, program, err := runningProgram()
	if err != nil {
		return err
	}
	hasServed := false
	for questions := bufio.NewReader(in); ; {
		q, err := readQuestion(questions)
		if err != nil {
			return err
		}
		answer := ""
		if q.wouldStart(program) {
			hasServed = true
			if answer, err = q.answer(hookFor(q.argument)); err != nil {
				return err
			}
		} else if hasServed {
			return nil
		}
		if _, err := fmt.Fprintln(out, answer); err != nil {
			return err
		}
		if end, err := questions.ReadByte(); err != nil || end != '\n' {
			return errGarbled
		}
		if err := endTurn(hasServed); err != nil {
			return err
		}
	}
}

// answer returns the asker, a space and the reply if the event is clear, and else nothing.
func (q question) answer(hook guard.Hook) (string, error) {
	screening, err := hook.Screen([]byte(q.event))
	if screening.Clear {
		reply := hook.Client.Encode(screening.Event, guard.Reply{Notices: screening.Notices})
		return q.asker + " " + strings.TrimSuffix(string(reply), "\n"), nil
	}
	if len(screening.Notices) > 0 {
		forgetNotices(screening.Event.Session) // so that the sec which comes next gives them
	}
	return "", err
}

// wouldStart reports whether the script would start this very program, with these variables and in this folder.
func (q question) wouldStart(program os.FileInfo) bool {
	binary, err := exec.LookPath(q.binary)
	if err != nil || !isUnchanged(binary, program) || WorkingDir() != os.Getenv("PWD") {
		return false
	}
	exported, err := parseExports(q.exports)
	own := map[string]string{}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		own[name] = value
	}
	maps.DeleteFunc(exported, isShellsOwn)
	maps.DeleteFunc(own, isShellsOwn)
	return err == nil && maps.Equal(exported, own)
}

// isShellsOwn reports whether a shell changes a variable as it goes, or does not list it.
func isShellsOwn(name, _ string) bool {
	return name == "_" || name == "SHLVL" || name == "OLDPWD" || !syntax.ValidName(name)
}

// parseExports returns the variables in the output of `export -p`.
func parseExports(listing string) (variables map[string]string, err error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(listing), "")
	if err != nil {
		return nil, errGarbled // the parser's own error may quote a value
	}
	variables = map[string]string{}
	for node := range syntax.Preorder(file) {
		if assign, ok := node.(*syntax.Assign); ok && !assign.Naked {
			if variables[assign.Name.Value], err = expand.Literal(&expand.Config{}, assign.Value); err != nil {
				return nil, errGarbled
			}
		}
	}
	return variables, nil
}
