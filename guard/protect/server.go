package protect

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sys/unix"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/broker/proc"
	"github.com/sec/sec/guard"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/jsonmask"
)

// RunServer runs a stdio MCP server with known values masked in all that it
// writes, and returns its exit status. Outside errors, shapes are left to the later layers: in
// the protocol itself a token-like cursor or id must come back unchanged.
//
// If the client turns out to be sending a hook's event, argv runs unmasked.
func (s Source) RunServer(argv []string) (status int, err error) {
	if runtime.GOOS == "darwin" {
		argv = s.withLoaderVariables(argv)
	}
	if guard.SwitchedOff() {
		return runBare(argv)
	}
	if isHook, err := s.startsHook(); err != nil {
		return proc.StatusFailed, err
	} else if isHook {
		return runBare(argv)
	}
	known, err := s.load()
	if err != nil {
		return s.refuseToRun(serverEvent, err)
	}
	filter := messageFilter{s, known, time.Now()}
	valuesOnly := known.Mask()
	valuesOnly.Shapes = nil
	result, err := proc.Command{Argv: argv, Env: os.Environ(), Mask: valuesOnly, Filter: filter.copy}.Run()
	s.auditMasked(serverEvent, result.Masked)
	return result.Status, err
}

// startsHook reports whether standard input opens with a hook's event.
func (s Source) startsHook() (bool, error) {
	if len(s.HookKeys) == 0 {
		return false, nil
	}
	first, err := peekInput()
	return slices.ContainsFunc(s.HookKeys, func(key string) bool { return gjson.GetBytes(first, key).Exists() }), err
}

// peekInput returns the first bytes of standard input, and leaves them there to
// be read again. The client speaks first, and at once, to servers and hooks alike.
func peekInput() ([]byte, error) {
	const patienceMs = 1000
	if ready, _ := unix.Poll([]unix.PollFd{{Fd: 0, Events: unix.POLLIN}}, patienceMs); ready <= 0 {
		return nil, nil
	}
	first := make([]byte, 4096)
	n, _ := unix.Read(0, first)
	if n <= 0 {
		return nil, nil
	}
	first = first[:n]
	original, err := unix.FcntlInt(0, unix.F_DUPFD_CLOEXEC, 3)
	if err != nil {
		return nil, err
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	go func() {
		defer w.Close()
		_, _ = io.Copy(w, io.MultiReader(bytes.NewReader(first), os.NewFile(uintptr(original), "stdin")))
	}()
	return first, unix.Dup2(int(r.Fd()), 0)
}

// A messageFilter masks a server's output one line, and so one message, at a time.
type messageFilter struct {
	source   Source
	known    *broker.Known
	loadedAt time.Time
}

// reloadAfter lets a server that runs for hours learn of a value stored meanwhile.
const reloadAfter = 2 * time.Second

func (f *messageFilter) copy(dst io.Writer, src io.Reader) error {
	lines := bufio.NewReaderSize(src, 64<<10)
	for {
		line, readErr := lines.ReadBytes('\n')
		_, err := dst.Write(f.mask(line))
		if errors.Is(readErr, io.EOF) {
			return err
		}
		if err := cmp.Or(err, readErr); err != nil {
			return err
		}
	}
}

// isFailure reports whether a message is an error. That has no cursor, and some clients show it to no hook.
func isFailure(message []byte) bool {
	mayBe := bytes.Contains(message, []byte(`"error"`)) || bytes.Contains(message, []byte(`"isError"`))
	return mayBe && (gjson.GetBytes(message, "error").IsObject() || gjson.GetBytes(message, "result.isError").Bool())
}

func (f *messageFilter) mask(line []byte) []byte {
	if len(line) == 0 || guard.SwitchedOff() {
		return line
	}
	if time.Since(f.loadedAt) > reloadAfter {
		// While a store is damaged the old values serve, and the hooks refuse every call.
		if known, err := f.source.load(); err == nil {
			f.known = known
		}
		f.loadedAt = time.Now()
	}
	matcher := matcherFor(f.known, !isFailure(line))
	defer f.known.Flush()
	masked, err := jsonmask.Mask(line, matcher, f.source.JSON)
	if err != nil || bytes.IndexByte(line, '{') < 0 {
		// Not a message, but the client logs it.
		matches := matcher.Find(line)
		masked = jsonmask.Result{JSON: mask.Replace(line, matches)}
		for _, match := range matches {
			masked.Names = append(masked.Names, match.Name)
		}
	}
	if masked.JSON == nil {
		return line
	}
	f.source.auditMasked(serverEvent, masked.Names)
	return masked.JSON
}
