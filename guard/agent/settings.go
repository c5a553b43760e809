package agent

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
)

// Settings are a file of a client's, edited so that it keeps its comments and the order of its keys.
// It is TOML if its name says so, and otherwise JSON. Either way keys are gjson paths, and values JSON.
type Settings struct {
	Path string
	// saved is the file as it lies on disk, or nil if there is none.
	saved []byte
	json  []byte
	// toml is the text of a TOML file, and commented that of a JSON file which has comments.
	toml      tomlText
	commented []byte
	// err is the first edit that failed.
	err error
}

// ReadSettings takes a missing or empty file for an empty object.
func ReadSettings(path string) (*Settings, error) { return readSettings(path, false) }

// ReadCommentedSettings is ReadSettings for a client that allows comments and trailing commas in JSON.
func ReadCommentedSettings(path string) (*Settings, error) { return readSettings(path, true) }

func readSettings(path string, comments bool) (*Settings, error) {
	saved, err := readIfThere(path)
	if err != nil {
		return nil, err
	}
	return parseSettings(path, saved, comments)
}

func parseSettings(path string, saved []byte, comments bool) (*Settings, error) {
	s := &Settings{Path: path, saved: saved, json: bytes.TrimPrefix(saved, []byte(files.ByteOrderMark))}
	text := bytes.ReplaceAll(s.json, []byte("\r\n"), []byte("\n"))
	if s.isTOML() {
		s.keepTOML(text)
		return s, s.err
	}
	if len(bytes.TrimSpace(s.json)) == 0 {
		s.json = []byte("{}")
	} else if plain := withoutComments(text); comments && !bytes.Equal(plain, text) {
		s.json, s.commented = plain, text
	}
	if problem := syntaxProblem(s.json); problem != "" {
		if comments {
			problem = strings.Replace(problem, strictly, "", 1)
		}
		return nil, s.unfit(problem)
	}
	return s, nil
}

func (s *Settings) isTOML() bool { return filepath.Ext(s.Path) == ".toml" }

const strictly = " (no comments or trailing commas)"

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
		what, offset := "is not valid JSON"+strictly, int64(len(text))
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
func (s *Settings) Set(key string, value []byte) {
	if s.isTOML() {
		s.keepTOML(s.toml.set(splitKey(key), s.Get(key), value))
	} else {
		s.keep(sjson.SetRawBytes(s.json, key, value))
	}
}

// SetList gives a member a list.
func (s *Settings) SetList(key string, items []gjson.Result) {
	spelled := make([]string, len(items))
	for i, item := range items {
		spelled[i] = item.Raw
	}
	s.Set(key, []byte("["+strings.Join(spelled, ", ")+"]"))
}

// Delete removes a member.
func (s *Settings) Delete(key string) {
	if s.isTOML() {
		s.keepTOML(s.toml.without(splitKey(key)))
	} else {
		s.keep(sjson.DeleteBytes(s.json, key))
	}
}

func (s *Settings) keepTOML(edited tomlText) {
	view, err := edited.asJSON()
	if err != nil {
		err = s.unfit(err.Error())
	} else {
		s.toml = edited
	}
	s.keep(view, err)
}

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
	if s.isTOML() {
		return
	}
	_, members, _ := bytes.Cut(s.saved, []byte("{"))
	_, second, _ := bytes.Cut(members, []byte("\n"))
	unit := string(second[:len(second)-len(bytes.TrimLeft(second, " \t"))])
	value := jsontext.Value(bytes.Clone(s.json))
	err := value.Indent(jsontext.WithIndent(cmp.Or(unit, "  ")))
	s.keep(append(value, '\n'), err)
}

// text returns the file to save, with the line ends and byte order mark that it had.
func (s *Settings) text() ([]byte, error) {
	text := s.json
	if s.isTOML() {
		text = s.toml
	} else if s.commented != nil {
		var err error
		if text, err = withCommentsOf(s.commented, s.json); err != nil {
			return nil, s.unfit("has comments that sec cannot keep")
		}
	}
	if bytes.Contains(s.saved, []byte("\r\n")) {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	if bytes.HasPrefix(s.saved, []byte(files.ByteOrderMark)) {
		text = slices.Concat([]byte(files.ByteOrderMark), text)
	}
	return text, s.err
}

// SameJSON reports whether two texts say the same, whatever their layout.
func SameJSON(x, y []byte) bool {
	canonical := func(text []byte) (jsontext.Value, error) {
		value := jsontext.Value(bytes.Clone(bytes.TrimPrefix(text, []byte(files.ByteOrderMark))))
		err := value.Canonicalize()
		return value, err
	}
	a, errA := canonical(x)
	b, errB := canonical(y)
	return errors.Join(errA, errB) == nil && bytes.Equal(a, b)
}
