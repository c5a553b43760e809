// Package memory keeps the values that have been seen on this machine, encrypted.
//
// It lets the mask find a value that is no longer in a store, or whose store is
// out of sight, and it lets a value that was removed or replaced be brought back.
//
// Each key has a file of its own, so that a process which lacks a key never
// overwrites what that key opens. A process reads the files of all its keys, and
// writes to that of the first. Where it cannot write, as in an agent's sandbox, it
// leaves its records in the temporary folder, and the next process that can takes them in.
package memory

import (
	"errors"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/paths"
)

// A Key encrypts a file of the memory.
type Key interface {
	// ID names the key's file.
	ID() string
	// Seal starts each result with something random.
	Seal(plain []byte) ([]byte, error)
	Open(sealed []byte) (io.Reader, error)
}

// Options say how to reach the memory.
type Options struct {
	// Keys yields at least one key. Those after the first are asked for only if there is a file that may be theirs.
	Keys iter.Seq[Key]
	// TempDirs are where sandboxed processes may have left records, beside this process's own temporary folder.
	TempDirs []string
	// Committed reports whether git has a record's value. It is asked only when something has to be dropped.
	Committed func(Record) bool
	// Earlier, unless nil, spares the decrypting of a file that has been read before.
	Earlier *files.Memo[Contents]
}

// A Memory is what the machine remembered when it was last read. It is not safe for concurrent use.
type Memory struct {
	options Options
	key     Key
	// dir is the folder that is written to.
	dir string
	// own is the content of key's file, and others that of the other keys'.
	own, others Contents
	// pending is what sandboxed processes have left, in the files called left.
	pending Contents
	left    []string
}

// Dir returns the memory's folder.
func Dir() string { return filepath.Join(paths.State(), folderName) }

// dirs returns Dir, and then the folder that it is for a process with other XDG variables.
func dirs() (found []string) {
	for _, state := range paths.States() {
		found = append(found, filepath.Join(state, folderName))
	}
	return found
}

// Open reads the memory. With an error it still returns all that could be read.
func Open(options Options) (*Memory, error) {
	m := &Memory{options: options, dir: Dir()}
	return m, m.read()
}

func (m *Memory) read() (err error) {
	*m = Memory{options: m.options, dir: m.dir}
	left := m.leftFiles()
	unread := slices.Clone(left)
	for _, dir := range dirs() {
		unread = append(unread, filesIn(dir)...)
	}
	for key := range m.options.Keys {
		if m.key == nil {
			m.key = key
		}
		unread = slices.DeleteFunc(unread, func(path string) bool {
			if !belongsTo(key, path) {
				return false
			}
			contents, fault := readFile(m.options.Earlier, path, key)
			switch {
			case slices.Contains(left, path):
				m.pending.Add(contents.Records...)
				m.left = append(m.left, path)
			case path == m.file():
				m.own, err = contents, errors.Join(err, fault)
			default:
				m.others.Records = append(m.others.Records, contents.Records...)
				m.others.Places = append(m.others.Places, contents.Places...)
				m.others.Decisions = append(m.others.Decisions, contents.Decisions...)
				if filepath.Dir(path) == m.dir { // the other folder has a machine key of its own
					err = errors.Join(err, fault)
				}
			}
			return true
		})
		if len(unread) == 0 {
			break
		}
	}
	now := time.Now()
	m.own.expire(now)
	m.others.expire(now)
	m.pending.expire(now)
	return err
}

func (m *Memory) file() string { return filepath.Join(m.dir, m.key.ID()+fileSuffix) }

// Records returns every record. The caller must not change them.
func (m *Memory) Records() []Record {
	return append(slices.Clip(m.own.Records), slices.Concat(m.others.Records, m.pending.Records)...)
}

// Saved returns those that do not lie in a temporary folder.
func (m *Memory) Saved() []Record { return slices.Concat(m.own.Records, m.others.Records) }

// Places returns every store that is remembered.
func (m *Memory) Places() []Place { return slices.Concat(m.own.Places, m.others.Places) }

// Unsaved reports whether sandboxed processes have left records that the next Change will take in.
func (m *Memory) Unsaved() bool { return len(m.left) > 0 }

// Change edits the memory as it is now, under its lock, and saves what fits. It waits for the
// lock no longer than patience. A file that does not decrypt is set aside, and a new one begun.
func (m *Memory) Change(patience time.Duration, edit func(*Contents)) error {
	unlock, err := lock(m.dir, patience)
	if err != nil {
		return unwritable(err)
	}
	defer unlock()
	if m.read() != nil {
		if err := setAsideIfDamaged(m.file(), m.key); err != nil {
			return err
		}
	}
	edited := m.own.clone()
	edited.Add(m.pending.Records...)
	edit(&edited)
	edited.bound(m.options.Committed)
	if err := writeFile(m.file(), m.key, edited); err != nil {
		return unwritable(err)
	}
	for _, path := range m.left {
		os.Remove(path)
	}
	m.own, m.pending, m.left = edited, Contents{}, nil
	removeStaleFiles(m.dir)
	paths.PutUpSignposts()
	return nil
}

// Forget drops the records that match, from the file of every key at hand.
func (m *Memory) Forget(patience time.Duration, match func(Record) bool) (err error) {
	drop := func(c *Contents) { c.Records = slices.DeleteFunc(c.Records, match) }
	if err := m.Change(patience, drop); err != nil || !slices.ContainsFunc(m.others.Records, match) {
		return err
	}
	for key := range m.options.Keys {
		for _, dir := range dirs() {
			alone := Options{Keys: slices.Values([]Key{key}), Committed: m.options.Committed}
			other := Memory{options: alone, key: key, dir: dir}
			if held, _ := readFile(nil, other.file(), key); slices.ContainsFunc(held.Records, match) {
				err = errors.Join(err, other.Change(patience, drop))
			}
		}
	}
	return errors.Join(err, m.read())
}
