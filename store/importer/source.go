package importer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/mask/shape"
	"github.com/sec/sec/store"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// A format reads one kind of file, and says how to take entries out of it.
type format interface {
	parse(text string) ([]entry, error)
	// cuts returns, in order, the spans to cut from text so that the entries at the given paths go.
	cuts(text string, entries []entry, gone map[string]bool) ([]span, error)
}

// A source is a file to import, as it was when it was read.
type source struct {
	path    string
	name    string // as messages show it
	info    fs.FileInfo
	raw     []byte
	entries []entry

	// These are unset for a SOPS file.
	format    format
	encoding  encoding.Encoding
	bom, text string
}

func readSource(r Request) (*source, error) {
	path := r.File
	s := &source{path: path, name: hint.Printable(path)}
	if path == "-" {
		s.name = "standard input"
	}
	if err := s.read(); err != nil {
		// As after `sec import "$(cat .env)"` or `sec import NAME=VALUE`.
		if strings.ContainsAny(path, "=\n") || secret.IsValue(path, shape.Holds) {
			s.name = "that file, whose name is not repeated here as it may be a value"
		}
		return nil, fmt.Errorf("cannot read %s: %w", s.name, hint.Cause(err))
	}
	if bytes.Contains(s.raw, []byte("sops")) && store.IsSOPS(s.raw) {
		return s, s.decrypt(r)
	}
	err := s.decode()
	if err == nil {
		s.format = formatOf(path, s.text, r.Stored)
		s.entries, err = s.format.parse(s.text)
	}
	if err != nil {
		fault, _ := errors.AsType[syntaxError](err)
		return nil, fmt.Errorf("%s: %w", s.place(fault.line), err)
	}
	return s, nil
}

func (s *source) read() (err error) {
	file := os.Stdin
	if s.path != "-" {
		if file, err = os.Open(s.path); err != nil {
			return err
		}
		defer file.Close()
	}
	if s.info, err = file.Stat(); err != nil {
		return err
	}
	if s.raw, err = io.ReadAll(io.LimitReader(file, store.MaxStoreSize+1)); len(s.raw) > store.MaxStoreSize {
		return fmt.Errorf("it is larger than the limit of %d MB", store.MaxStoreSize>>20)
	}
	return err
}

func (s *source) decrypt(r Request) error {
	if !s.isFile() {
		return hint.With(errors.New("a SOPS file cannot be imported from a pipe"), "give its path: sec import FILE")
	}
	sops, err := store.Read(s.path, r.Keys)
	if err != nil {
		return err
	}
	if r.Opened != nil {
		r.Opened(sops)
	}
	for _, stored := range sops.Entries {
		e := entry{path: stored.Name, value: stored.Value.Reveal()}
		if stored.Disputed {
			_, e.doubt = sops.Get(stored.Name)
		}
		s.entries = append(s.entries, e)
	}
	return nil
}

// decode leaves all but UTF-16 as it is, so that a value keeps the bytes that a shell would have given it.
func (s *source) decode() error {
	s.encoding = encoding.Nop
	if len(s.raw) >= 2 {
		switch start := string(s.raw[:2]); {
		case start == "\xff\xfe", start[1] == 0:
			s.encoding = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
		case start == "\xfe\xff", start[0] == 0:
			s.encoding = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
		}
	}
	text, err := s.encoding.NewDecoder().String(string(s.raw))
	again, _ := s.encoding.NewEncoder().String(text)
	if err != nil || again != string(s.raw) || strings.Contains(text, "\x00") {
		return doubt("this is not text in UTF-8 or UTF-16",
			"to store a whole file as one value: sec put NAME --file FILE")
	}
	s.text = strings.TrimLeft(text, files.ByteOrderMark)
	s.bom = text[:len(text)-len(s.text)]
	return nil
}

// formatOf goes by the file's ending, or else by its first line that is no comment.
func formatOf(path, text string, stored func(string) bool) format {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".json":
		return jsonFormat{}
	case ".yaml", ".yml":
		return yamlFormat{}
	}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		key, rest, hasColon := strings.Cut(line, ":")
		startsWithKey := hasColon && !strings.ContainsAny(key, "= ")
		switch {
		case line[0] == '{':
			return jsonFormat{}
		case line == "---", startsWithKey && (rest == "" || rest[0] == ' '):
			return yamlFormat{}
		}
		break
	}
	return dotenvFormat{stored: stored}
}

func (s *source) isFile() bool { return s.path != "-" && s.info.Mode().IsRegular() }

func (s *source) is(path string) bool {
	info, err := os.Stat(path)
	return err == nil && os.SameFile(s.info, info)
}

func (s *source) place(line int) string {
	if line == 0 {
		return s.name
	}
	return fmt.Sprintf("%s, line %d", s.name, line)
}
