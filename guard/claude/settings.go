package claude

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/sec/sec/internal/hint"
)

const (
	prefixVariable = "CLAUDE_CODE_SHELL_PREFIX"
	prefixKey      = "env." + prefixVariable
	byteOrderMark  = "\ufeff"
)

// A settingsFile is one of the client's, edited so that its keys keep their order.
type settingsFile struct {
	path string
	// saved is the file as it lies on disk, or nil if there is none.
	saved []byte
	json  []byte
	// err is the first edit that failed.
	err error
}

func readSettings(path string) (*settingsFile, error) {
	saved, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	f := &settingsFile{path: path, saved: saved, json: bytes.TrimPrefix(saved, []byte(byteOrderMark))}
	if len(bytes.TrimSpace(f.json)) == 0 {
		f.json = []byte("{}")
	}
	if problem := f.problem(); problem != "" {
		return nil, hint.With(fmt.Errorf("%s %s", path, problem), "mend the file and try again; sec has not changed it")
	}
	return f, nil
}

// problem names a line or a key, and never quotes the file, which may hold a token.
func (f *settingsFile) problem() string {
	if !utf8.Valid(f.json) || bytes.IndexByte(f.json, 0) >= 0 {
		return "is not saved as UTF-8"
	}
	value := jsontext.Value(bytes.Clone(f.json))
	if err := value.Format(); err != nil {
		what, offset := "is not valid JSON (no comments or trailing commas)", int64(len(f.json))
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			offset = min(syntax.ByteOffset, offset)
		}
		if errors.Is(err, jsontext.ErrDuplicateName) {
			what = "has a key twice"
		}
		return fmt.Sprintf("%s, at line %d", what, 1+bytes.Count(f.json[:offset], []byte("\n")))
	}
	if value.Kind() != '{' {
		return "is not a JSON object"
	}
	for _, key := range []string{"env", "hooks"} {
		if member := f.get(key); member.Exists() && !member.IsObject() {
			return fmt.Sprintf("has %q, but not as an object", key)
		}
	}
	for _, event := range hookedEvents() {
		if groups := f.get("hooks." + event); groups.Exists() && !groups.IsArray() {
			return fmt.Sprintf("has hooks for %s, but not as a list", event)
		}
	}
	return ""
}

func (f *settingsFile) get(key string) gjson.Result { return gjson.GetBytes(f.json, key) }

func (f *settingsFile) set(key string, value []byte) {
	f.keep(sjson.SetRawBytes(f.json, key, value))
}

func (f *settingsFile) delete(key string) { f.keep(sjson.DeleteBytes(f.json, key)) }

func (f *settingsFile) keep(edited []byte, err error) {
	if f.err = cmp.Or(f.err, err); err == nil {
		f.json = edited
	}
}

func (f *settingsFile) deleteIfEmpty(key string) {
	if member := f.get(key); (member.IsObject() || member.IsArray()) && strings.Trim(member.Raw, "{}[] \t\r\n") == "" {
		f.delete(key)
	}
}

// indent lays the file out with the indentation that it was saved with.
func (f *settingsFile) indent() {
	_, second, _ := bytes.Cut(f.saved, []byte("\n"))
	unit := string(second[:len(second)-len(bytes.TrimLeft(second, " \t"))])
	value := jsontext.Value(bytes.Clone(f.json))
	err := value.Indent(jsontext.WithIndent(cmp.Or(unit, "  ")))
	f.keep(append(value, '\n'), err)
}

// text returns the file to save, with the line ends and byte order mark that it had.
func (f *settingsFile) text() []byte {
	text := f.json
	if bytes.Contains(f.saved, []byte("\r\n")) {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	if bytes.HasPrefix(f.saved, []byte(byteOrderMark)) {
		text = slices.Concat([]byte(byteOrderMark), text)
	}
	return text
}

// sameJSON reports whether two texts say the same, whatever their layout.
func sameJSON(x, y []byte) bool {
	a, b := jsontext.Value(bytes.Clone(x)), jsontext.Value(bytes.Clone(y))
	return a.Canonicalize() == nil && b.Canonicalize() == nil && bytes.Equal(a, b)
}
