package agent

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/sec/sec/internal/hint"
)

const byteOrderMark = "\ufeff"

// Settings are a JSON file of a client's, edited so that its keys keep their order. Keys are gjson paths.
type Settings struct {
	Path string
	// saved is the file as it lies on disk, or nil if there is none.
	saved []byte
	json  []byte
	// err is the first edit that failed.
	err error
}

// ReadSettings takes a missing or empty file for an empty object.
func ReadSettings(path string) (*Settings, error) {
	saved, err := readIfThere(path)
	if err != nil {
		return nil, err
	}
	return parseSettings(path, saved)
}

func parseSettings(path string, saved []byte) (*Settings, error) {
	s := &Settings{Path: path, saved: saved, json: bytes.TrimPrefix(saved, []byte(byteOrderMark))}
	if len(bytes.TrimSpace(s.json)) == 0 {
		s.json = []byte("{}")
	}
	if problem := syntaxProblem(s.json); problem != "" {
		return nil, s.unfit(problem)
	}
	return s, nil
}

func (s *Settings) unfit(problem string) error {
	return hint.With(fmt.Errorf("%s %s", s.Path, problem), "mend the file and try again; sec has not changed it")
}

// syntaxProblem names a line, and never quotes the text, which may hold a token.
func syntaxProblem(text []byte) string {
	if !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return "is not saved as UTF-8"
	}
	value := jsontext.Value(bytes.Clone(text))
	if err := value.Format(); err != nil {
		what, offset := "is not valid JSON (no comments or trailing commas)", int64(len(text))
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			offset = min(syntax.ByteOffset, offset)
		}
		if errors.Is(err, jsontext.ErrDuplicateName) {
			what = "has a key twice"
		}
		return fmt.Sprintf("%s, at line %d", what, 1+bytes.Count(text[:offset], []byte("\n")))
	}
	if value.Kind() != '{' {
		return "is not a JSON object"
	}
	return ""
}

// Get returns a member.
func (s *Settings) Get(key string) gjson.Result { return gjson.GetBytes(s.json, key) }

// Set gives a member a JSON value, in its place or else after the others.
func (s *Settings) Set(key string, value []byte) { s.keep(sjson.SetRawBytes(s.json, key, value)) }

// Delete removes a member.
func (s *Settings) Delete(key string) { s.keep(sjson.DeleteBytes(s.json, key)) }

func (s *Settings) keep(edited []byte, err error) {
	if s.err = cmp.Or(s.err, err); err == nil {
		s.json = edited
	}
}

func (s *Settings) deleteIfEmpty(key string) {
	if member := s.Get(key); member.Type == gjson.JSON && strings.Trim(member.Raw, "{}[] \t\r\n") == "" {
		s.Delete(key)
	}
}

// indent lays the file out with the indentation that it was saved with.
func (s *Settings) indent() {
	_, second, _ := bytes.Cut(s.saved, []byte("\n"))
	unit := string(second[:len(second)-len(bytes.TrimLeft(second, " \t"))])
	value := jsontext.Value(bytes.Clone(s.json))
	err := value.Indent(jsontext.WithIndent(cmp.Or(unit, "  ")))
	s.keep(append(value, '\n'), err)
}

// text returns the file to save, with the line ends and byte order mark that it had.
func (s *Settings) text() ([]byte, error) {
	text := s.json
	if bytes.Contains(s.saved, []byte("\r\n")) {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	if bytes.HasPrefix(s.saved, []byte(byteOrderMark)) {
		text = slices.Concat([]byte(byteOrderMark), text)
	}
	return text, s.err
}

// SameJSON reports whether two texts say the same, whatever their layout.
func SameJSON(x, y []byte) bool {
	canonical := func(text []byte) (jsontext.Value, error) {
		value := jsontext.Value(bytes.Clone(bytes.TrimPrefix(text, []byte(byteOrderMark))))
		err := value.Canonicalize()
		return value, err
	}
	a, errA := canonical(x)
	b, errB := canonical(y)
	return errors.Join(errA, errB) == nil && bytes.Equal(a, b)
}
