package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/prompt"
	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/shape"
	"github.com/sec/sec/store"
	"github.com/urfave/cli/v2"
	"golang.org/x/term"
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
   sec put SESSION_SECRET --generate`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "file", Usage: "take the value from the file at `PATH`, byte for byte", TakesFile: true},
			&cli.BoolFlag{Name: "generate", Usage: "store a fresh random value, unless the name has one"},
			&cli.BoolFlag{Name: "raw", Usage: "keep a trailing newline"},
			userFlag(), storeFlag(),
		},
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
	case isToken(args[0]):
		return hint.With(errors.New("that name looks like a secret itself, and names are stored in clear; nothing was stored"),
			"give a name such as API_TOKEN, and paste the value at the prompt")
	case c.IsSet("file") && c.Bool("generate"):
		return usageError(c, "--file and --generate cannot go together")
	}
	name, keys := args[0], store.AllKeys()
	path, err := store.Writable(c.String("store"), c.Bool("user"), keys)
	if err != nil {
		return err
	}
	if err := store.CanHold(path, name); err != nil {
		return err
	}
	if prompts(c) {
		// Nobody should fetch and paste a value only to hear that they have no key.
		if _, err := store.Read(path, keys); err != nil {
			return err
		}
	}
	value, err := valueToPut(c, name)
	if err != nil {
		return err
	}
	var old store.Value
	var replaced bool
	err = store.Update(path, keys, func(d *store.Draft) error {
		if old, replaced = d.Get(name); replaced && c.Bool("generate") {
			return hint.With(fmt.Errorf("%s has a value, and --generate never replaces one", name), "to replace it, first run: sec rm %s%s", name, store.Option(path))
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
	noteLimits(name, value.Bytes())
	return nil
}

// isToken catches `sec put "$TOKEN"`. A name with a random ending, such as KEY_3f9a, is none.
func isToken(name string) bool {
	_, isCredential := shape.Credential([]byte(name))
	return isCredential || secret.Random(name) && !strings.Contains(name, "_")
}

func prompts(c *cli.Context) bool {
	return !c.Bool("generate") && !c.IsSet("file") && term.IsTerminal(int(os.Stdin.Fd()))
}

func valueToPut(c *cli.Context, name string) (store.Value, error) {
	var data []byte
	var err error
	const pastLimit = store.MaxValueSize + int64(len("\r\n")) + 1
	switch {
	case c.Bool("generate"):
		return store.Generate(), nil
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
	if line, ok := bytes.CutSuffix(data, []byte("\n")); ok && !c.IsSet("file") && !c.Bool("raw") {
		data = bytes.TrimSuffix(line, []byte("\r"))
	}
	if len(data) == 0 {
		return store.Value{}, hint.With(errors.New("the value is empty, and nothing was stored"), "if it comes from a command, check that the command works")
	}
	return store.NewValue(data), nil
}

// refuseMarkers keeps masked output from being stored as if it were the value.
// A plain word in French quotes is no marker, unless it is a stored name.
func refuseMarkers(value store.Value, d *store.Draft) error {
	data := value.Bytes()
	for _, marker := range mask.Markers(data) {
		_, stored := d.Get(marker.Name)
		prose := marker.Name != strings.ToUpper(marker.Name) && !strings.ContainsAny(marker.Name, "_:.0123456789")
		if stored || !prose || marker.End-marker.Start == len(data) {
			return hint.With(errors.New("the value holds a marker, so it is masked output and not the secret itself; nothing was stored"),
				"to copy a stored value: sec run -s OLD -- sh -c 'printf %%s \"$OLD\" | sec put --raw NEW'")
		}
	}
	return nil
}

// noteLimits says what sec cannot do with a value that it has stored.
func noteLimits(name string, data []byte) {
	const shortestMasked = 4
	if len(data) < shortestMasked {
		say("note: this value is weak, and too short to be masked at all (under %d bytes).", shortestMasked)
	} else if mask.Weak(name, data) {
		say("note: this value is weak (short, common or like a setting), so it is masked only by a `sec run -s %s`.", name)
	}
	if bytes.IndexByte(data, 0) >= 0 {
		say("note: this value has a NUL byte, which no variable can hold: hand it over with `sec run --file` or `--stdin`.")
	}
}
