package memory

import (
	"bytes"
	"crypto/rand"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
)

const (
	folderName = "memory"
	// fileSuffix carries the version of the format: Contents as gob, encrypted.
	fileSuffix    = ".v1"
	damagedSuffix = ".damaged"
	maxFileSize   = 2 * maxWeight
	// maxLeftFiles bounds what piles up in a temporary folder that no hook empties.
	maxLeftFiles = 64
	// uniqueStart is how much of a file tells it from any other, since it takes in a Key's random nonce.
	uniqueStart = 1 << 10
)

var errDamaged = errors.New("it does not decrypt")

func belongsTo(key Key, path string) bool {
	return strings.HasPrefix(filepath.Base(path), key.ID()+".")
}

// filesIn lists the memory's files in dir.
func filesIn(dir string) (found []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), fileSuffix) {
			found = append(found, filepath.Join(dir, entry.Name()))
		}
	}
	return found
}

// readFile takes the contents from earlier, which may be nil, if the file has not been written since.
// They are shared, and must not be changed.
func readFile(earlier *files.Memo[Contents], path string, key Key) (c Contents, err error) {
	err = files.View(path, func(sealed []byte) (err error) {
		if len(sealed) > maxFileSize {
			return files.ErrTooLarge
		}
		start := sealed[:min(len(sealed), uniqueStart)]
		c, err = files.Recall(earlier, path, start, func() (Contents, error) { return unseal(sealed, key) })
		return err
	})
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return c, nil
	}
	err = fmt.Errorf("the memory in %s cannot be read, so only the stores' present values are masked: %w",
		hint.Printable(path), hint.Cause(err))
	return Contents{}, hint.With(err, "to begin a new one: rm -r %s", hint.Quote(path))
}

// unseal drops the libraries' errors, as they may quote plaintext.
func unseal(sealed []byte, key Key) (c Contents, err error) {
	if plain, err := key.Open(sealed); err != nil || gob.NewDecoder(plain).Decode(&c) != nil {
		return Contents{}, errDamaged
	}
	return c, nil
}

func writeFile(path string, key Key, c Contents) error {
	var plain bytes.Buffer
	if err := gob.NewEncoder(&plain).Encode(c); err != nil {
		return err
	}
	sealed, err := key.Seal(plain.Bytes())
	if err != nil {
		return err
	}
	return files.WritePrivate(path, sealed)
}

// setAsideIfDamaged makes way for a new file. One that merely cannot be read just now is never replaced.
func setAsideIfDamaged(path string, key Key) error {
	_, err := readFile(nil, path, key)
	if errors.Is(err, errDamaged) {
		return os.Rename(path, path+damagedSuffix)
	}
	return err
}

// removeStaleFiles removes the files of keys that have not been used for a lifetime, and what a killed write left.
func removeStaleFiles(dir string) {
	files.RemoveOlder(dir, Lifetime)
	unfinished, _ := fs.Glob(os.DirFS(dir), ".*")
	for _, name := range unfinished {
		os.Remove(filepath.Join(dir, name))
	}
}

func unwritable(err error) error {
	return hint.With(fmt.Errorf("the memory cannot be written: %w", err),
		"make %s a folder that you can write to", hint.Quote(Dir()))
}

// lock gives up after patience, so that a process which was stopped while it held the lock stops no other.
func lock(dir string, patience time.Duration) (unlock func(), err error) {
	const retryEvery = 2 * time.Millisecond
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(patience); ; time.Sleep(retryEvery) {
		unlock, err = files.TryLock(dir)
		if !errors.Is(err, files.ErrLocked) || time.Now().After(deadline) {
			return unlock, err
		}
	}
}

// Leave puts records in the temporary folder, encrypted, where Change cannot be used. They count from then on.
func (m *Memory) Leave(records ...Record) (err error) {
	for _, temp := range m.tempDirs() {
		if err = m.leaveIn(leftDir(temp), records); err == nil {
			break
		}
	}
	return err
}

// tempDirs has the sandbox's first, since its commands all see those.
func (m *Memory) tempDirs() []string {
	dirs := slices.Clone(m.options.TempDirs)
	if !slices.Contains(dirs, os.TempDir()) {
		dirs = append(dirs, os.TempDir())
	}
	return dirs
}

func (m *Memory) leaveIn(dir string, records []Record) error {
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if !files.IsPrivateFolder(dir) {
		return fmt.Errorf("%s is not a private folder", hint.Printable(dir))
	}
	// Past the bound, the files that were read give way to one that has all of theirs.
	var joined Contents
	var replaced []string
	if len(m.left) >= maxLeftFiles {
		joined.Add(m.pending.Records...)
		replaced, m.left = m.left, nil
	}
	joined.Add(records...)
	joined.bound(nil)
	path := filepath.Join(dir, m.key.ID()+"."+rand.Text()+fileSuffix)
	if err := writeFile(path, m.key, joined); err != nil {
		return err
	}
	for _, path := range replaced {
		os.Remove(path)
	}
	m.pending.Add(records...)
	m.left = append(m.left, path)
	return nil
}

func leftDir(temp string) string {
	return filepath.Join(temp, fmt.Sprintf("sec-memory-%d", os.Geteuid()))
}

func (m *Memory) leftFiles() (found []string) {
	for _, temp := range m.tempDirs() {
		if dir := leftDir(temp); files.IsPrivateFolder(dir) { // anyone can encrypt to a key
			found = append(found, filesIn(dir)...)
		}
	}
	return found
}
