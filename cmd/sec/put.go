package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/prompt"
	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/shape"
	"github.com/sec/sec/store"
)

func putCommand() *cli.Command {
	return &cli.Command{
		Name:      "put",
		Usage:     "store a value, from a hidden prompt or standard input",
		ArgsUsage: "NAME",
		Description: `A value is never taken from the command line, where history and ps would show it.

Examples:
   sec put API_TOKEN
   gh auth token | sec put GITHUB_TOKEN --user
   sec put KUBECONFIG_PROD --file prod.kubeconfig
   sec put SESSION_SECRET --generate --env prod
   sec put DEPLOY_TOKEN --from github-token:500b7179`,
		Flags: withScopeFlags(
			&cli.StringFlag{Name: "file", Usage: "take the file at `PATH`, byte for byte", TakesFile: true},
			&cli.BoolFlag{Name: "generate", Usage: "store a fresh random value, unless the name has one"},
			&cli.StringFlag{Name: "from", Usage: "keep the value that a `MARKER` such as jwt:500b7179 stands for"},
			&cli.BoolFlag{Name: "raw", Usage: "keep the newline after a value of one line"},
			forceFlag(),
		),
		Action: put,
	}
}

func put(c *cli.Context) error {
	args, err := operands(c)
	switch {
	case err != nil:
		return err
	case len(args) == 0:
		return usageError(c, "usage: sec put NAME")
	case len(args) > 1 || strings.Contains(args[0], "="):
		return hint.With(errors.New("a value is never taken from the command line, and nothing was stored"),
			"run `sec put NAME` and paste it at the prompt, or pipe it in; this one may be in your shell's history now")
	case secret.IsValue(args[0], shape.Holds):
		err := errors.New("that name looks like a secret itself, and names are stored in clear; nothing was stored")
		return hint.With(err, "give a name such as API_TOKEN, and paste the value at the prompt")
	case len(sourcesGiven(c)) > 1:
		return usageError(c, strings.Join(sourcesGiven(c), " and ")+" cannot go together")
	}
	editor, err := editorOf(c)
	if err != nil {
		return err
	}
	name, path := args[0], editor.Path
	if err := store.CanHold(path, name); err != nil {
		return err
	}
	if prompts(c) {
		// Nobody should fetch and paste a value only to hear that they have no key.
		if _, err := editor.Read(); err != nil {
			return err
		}
	}
	value, err := valueToPut(c, name)
	if err != nil {
		return err
	}
	var old store.Value
	var replaced bool
	err = editor.Update(func(d *store.Draft) error {
		if old, replaced = d.Get(name); replaced && c.Bool("generate") {
			return hint.With(fmt.Errorf("%s has a value, and --generate never replaces one", name),
				"to replace it, first run: sec rm %s%s", name, store.Option(path))
		}
		if replaced && !old.Equal(value) && isMissingField(c, value) {
			err := fmt.Errorf("the value is what a missing field prints, such as null, so %s was kept", name)
			return hint.With(err, "check the command that it comes from; to store that word, use printf and --raw")
		}
		if err := refuseMarkers(value, d); err != nil {
			return err
		}
		return d.Set(name, value)
	})
	if err != nil {
		return err
	}
	switch {
	case old.Equal(value):
		say("Replaced %s in %s with the same value.", name, hint.Printable(path))
	case replaced:
		say("Replaced %s in %s.", name, hint.Printable(path))
	default:
		say("Stored %s in %s.", name, hint.Printable(path))
	}
	noteBinding(editor, name)
	noteLimits(name, value.Bytes())
	return nil
}

// sourcesGiven returns the options that each say where the value comes from.
func sourcesGiven(c *cli.Context) (given []string) {
	for _, option := range []string{"file", "generate", "from"} {
		if c.IsSet(option) && c.Value(option) != false {
			given = append(given, "--"+option)
		}
	}
	return given
}

// withoutByteOrderMark reads one line as Windows saves it. All but plain ASCII could be binary, and stays as it is.
func withoutByteOrderMark(data []byte) []byte {
	text := []byte(files.Text(data))
	line := withoutNewline(text)
	if len(line) == 0 || bytes.ContainsFunc(line, func(r rune) bool { return r < ' ' || r > '~' }) {
		return data
	}
	return text
}

// withoutNewline drops the newline that echo or Enter leaves after a value of one line.
// A value of several lines keeps it: OpenSSH does not load a key without one.
func withoutNewline(data []byte) []byte {
	line, ok := bytes.CutSuffix(data, []byte("\n"))
	if !ok || bytes.Contains(bytes.TrimRight(line, "\r\n"), []byte("\n")) {
		return data
	}
	return bytes.TrimSuffix(line, []byte("\r"))
}

func caughtValue(marker string) (store.Value, error) {
	name, ok := mask.ParseMarker(marker, nil)
	if !ok {
		return store.Value{}, hint.With(errors.New("--from takes the name in a marker, such as jwt:500b7179"),
			copyHint)
	}
	known, err := broker.Load(broker.Scope{})
	if err != nil {
		return store.Value{}, err
	}
	found, err := known.Lookup(name)
	return found.Value, err
}

const copyHint = `to copy a stored value: sec run -s OLD -- sh -c 'printf %%s "$OLD" | sec put --raw NEW'`

func prompts(c *cli.Context) bool {
	return len(sourcesGiven(c)) == 0 && term.IsTerminal(int(os.Stdin.Fd()))
}

func valueToPut(c *cli.Context, name string) (store.Value, error) {
	var data []byte
	var err error
	const pastLimit = store.MaxValueSize + int64(len("\r\n")) + 1
	switch {
	case c.Bool("generate"):
		return store.Generate(), nil
	case c.IsSet("from"):
		return caughtValue(c.String("from"))
	case c.IsSet("file"):
		var f *os.File
		if f, err = os.Open(c.String("file")); err == nil {
			defer f.Close()
			data, err = io.ReadAll(io.LimitReader(f, pastLimit))
		}
		if err != nil {
			// Not the path: `--file "$TOKEN"` is an easy slip.
			return store.Value{}, fmt.Errorf("cannot read the file given to --file: %w", hint.Cause(err))
		}
	case prompts(c):
		data, err = prompt.Secret("Value for " + name + " (hidden): ")
	default:
		data, err = io.ReadAll(io.LimitReader(os.Stdin, pastLimit))
	}
	if err != nil {
		return store.Value{}, fmt.Errorf("nothing was stored: %w", err)
	}
	if !c.IsSet("file") && !c.Bool("raw") {
		data = withoutNewline(withoutByteOrderMark(data))
	}
	if len(data) == 0 {
		return store.Value{}, hint.With(errors.New("the value is empty, and nothing was stored"),
			"if it comes from a command, check that the command works")
	}
	return store.NewValue(data), nil
}

// isMissingField reports whether a piped value is what jq, Node, Python or a Go template prints for nothing.
func isMissingField(c *cli.Context, value store.Value) bool {
	isPiped := len(sourcesGiven(c)) == 0 && !prompts(c)
	words := []string{"null", "undefined", "None", "<nil>", "<no value>"}
	lines := slices.Compact(strings.Split(strings.TrimSpace(value.Reveal()), "\n")) // jq prints one for each item
	return isPiped && !c.Bool("raw") && len(lines) == 1 && slices.Contains(words, lines[0])
}

// refuseMarkers keeps masked output from being stored as if it were the value.
func refuseMarkers(value store.Value, d *store.Draft) error {
	if !broker.HoldsMarker(value, d.Before) {
		return nil
	}
	const problem = "the value holds a marker, so it is masked output and not the secret itself; nothing was stored"
	return hint.With(errors.New(problem), copyHint)
}

// noteLimits says what sec cannot do with a value that it has stored.
func noteLimits(name string, data []byte) {
	if len(data) < mask.MinLength {
		say("note: this value is weak, and too short to be masked at all (under %d bytes).", mask.MinLength)
	} else if mask.Public(name, data) {
		say("note: this value is public (a common word, a plain setting or a public key), so it is never masked.")
	} else if mask.Weak(name, data) {
		say("note: this value is weak (short, or like a setting), "+
			"so it is masked only by a `sec run -s %s`.", name)
	}
	if bytes.IndexByte(data, 0) >= 0 {
		say("note: this value has a NUL byte, which no variable can hold: " +
			"hand it over with `sec run --file` or `--stdin`.")
	}
}
