package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// streams is where a process's input comes from and its output goes.
type streams struct {
	in  string
	out [10]*sink // by descriptor; nil is /dev/null
}

// A sink keeps what is written to it, or else passes it on.
type sink struct {
	text    strings.Builder
	forward func(text string)
}

func (sh *Shell) write(to *sink, text string) {
	switch {
	case to == nil || !sh.walker.spend(len(text)):
	case to.forward != nil:
		to.forward(text)
	default:
		to.text.WriteString(text)
	}
}

// Stdin returns the standard input.
func (sh *Shell) Stdin() string {
	if !sh.walker.spend(len(sh.in)) {
		return Unknown
	}
	return sh.in
}

// PrintErr writes text to the standard error.
func (sh *Shell) PrintErr(text string) { sh.write(sh.out[2], text) }

// OutputIsUsed reports whether the standard output goes anywhere but straight to the transcript.
func (sh *Shell) OutputIsUsed() bool { return sh.out[1] != sh.transcript }

// capture returns what f prints in a child of the shell.
func (sh *Shell) capture(f func(child *Shell)) string {
	child := sh.child()
	output := new(sink)
	child.out[1] = output
	f(child)
	return output.text.String()
}

// Output follows a script in a child of the shell, and returns what it prints.
func (sh *Shell) Output(script string) string {
	return sh.capture(func(child *Shell) { child.Eval(script) })
}

// ReadFile returns the content of the named file. Something unknown that the line
// wrote under a secret file's name is as secret as that file.
func (sh *Shell) ReadFile(name string) string {
	if name == "-" || name == "/dev/stdin" || name == "/dev/fd/0" {
		return sh.Stdin()
	}
	path := sh.Path(name)
	if file, ok := sh.walker.files[sh.fileKey(path)]; ok && sh.walker.spend(file.text.Len()) {
		if text := file.text.String(); Known(text) || HasSecret(text) || !HasSecret(sh.walker.Open(sh, path)) {
			return text
		}
	}
	if !sh.walker.spend(len(path) + commandCost) {
		return Unknown
	}
	return sh.walker.Open(sh, path)
}

// WriteFile replaces the named file with text, or appends text to it.
func (sh *Shell) WriteFile(name, text string, appending bool) {
	sh.write(sh.openFile(name, appending), text)
}

func (sh *Shell) openFile(name string, appending bool) *sink {
	path := sh.Path(name)
	switch path {
	case "/dev/null":
		return nil
	case "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1":
		return sh.out[1]
	case "/dev/stderr", "/dev/fd/2", "/proc/self/fd/2":
		return sh.out[2]
	case "/dev/tty", "/dev/console":
		return sh.transcript
	}
	file, written := sh.walker.files[sh.fileKey(path)]
	if written && file.forward != nil {
		return file
	}
	sh.walker.Write(sh, path, appending)
	if written && appending {
		return file
	}
	file = new(sink)
	if appending {
		sh.write(file, sh.ReadFile(path)+"\n")
	}
	sh.walker.files[sh.fileKey(path)] = file
	return file
}

func (sh *Shell) fileKey(path string) string {
	if sh.Remote {
		return "remote:" + path
	}
	return path
}

func (sh *Shell) redirect(r *syntax.Redirect) {
	if r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc {
		sh.in = sh.heredoc(r)
		return
	}
	target, fd := sh.text(r.Word), 1
	if r.N != nil {
		if fd, _ = strconv.Atoi(r.N.Value); fd >= len(sh.out) {
			fd = 0
		}
	}
	op := r.Op.String()
	switch other, err := strconv.Atoi(strings.TrimSuffix(target, "-")); {
	case r.Op == syntax.WordHdoc:
		sh.in = target + "\n"
	case r.Op == syntax.RdrIn || r.Op == syntax.RdrInOut:
		sh.in = sh.ReadFile(target)
	case r.Op == syntax.DplIn:
	case r.Op == syntax.DplOut && target == "-":
		sh.out[fd] = nil
	case r.Op == syntax.DplOut && err == nil:
		if other >= 0 && other < len(sh.out) {
			sh.out[fd] = sh.out[other]
		}
	case strings.Contains(op, "&"):
		sh.out[1] = sh.openFile(target, strings.Contains(op, ">>"))
		sh.out[2] = sh.out[1]
	default:
		sh.out[fd] = sh.openFile(target, strings.Contains(op, ">>"))
	}
}

func (sh *Shell) heredoc(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		return r.Hdoc.Lit()
	}
	e := expansion{sh: sh}
	e.parts(r.Hdoc.Parts, inHeredoc)
	return strings.Join(e.finish(), " ")
}

// processFile returns the name of the file that <(…) or >(…) stands for.
func (sh *Shell) processFile(p *syntax.ProcSubst) string {
	file := new(sink)
	if p.Op == syntax.CmdOut {
		outer := sh.child()
		file.forward = func(text string) {
			child := outer.child()
			child.in = text
			child.block(p.Stmts)
		}
		file.forward(Unknown)
	} else {
		file.text.WriteString(sh.capture(func(child *Shell) { child.block(p.Stmts) }))
	}
	name := "/dev/fd/" + strconv.Itoa(len(sh.out)+len(sh.walker.files))
	sh.walker.files[sh.fileKey(name)] = file
	return name
}
