package git

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/paths"
)

// The index's layout, from gitformat-index(5).
const (
	indexHeaderSize  = 12
	entryStatSize    = 40
	entryModeOffset  = 24
	extendedFlag     = 0x4000
	submoduleMode    = 0o160000
	folderMode       = 0o040000
	firstPackedIndex = 4 // from this version on, a path gives only what differs from the one before
)

const maxPointerSize = 1 << 20 // of .git as a file, commondir and config

var errIndex = errors.New("git's index cannot be read")

// gitDir returns the folder that holds the index of the work tree at root.
func gitDir(root string) string {
	dir := filepath.Join(root, ".git")
	if pointer, err := files.Read(dir, maxPointerSize); err == nil {
		return pointedAt(root, strings.TrimPrefix(string(pointer), "gitdir:"))
	}
	return dir
}

// CommonDir returns the git folder that the work tree at root shares with the other work trees of its clone.
func CommonDir(root string) string {
	dir := gitDir(root)
	if pointer, err := files.Read(filepath.Join(dir, "commondir"), maxPointerSize); err == nil {
		return pointedAt(dir, string(pointer))
	}
	return dir
}

// Fingerprint tells the clone with that git folder from any other, under whatever name its folder is given.
// It goes by a file that git writes once: an inode alone is soon used again. It is empty if that file is missing.
func Fingerprint(commonDir string) string {
	info, err := os.Lstat(filepath.Join(commonDir, "description"))
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Sys().(*syscall.Stat_t).Ino, "@", info.ModTime().UnixNano())
}

func pointedAt(from, pointer string) string {
	if pointer = strings.TrimSpace(pointer); !filepath.IsAbs(pointer) {
		pointer = filepath.Join(from, pointer)
	}
	return paths.Resolved(pointer)
}

// An Entry is what the index has for one path. Its bytes are valid only during a visit.
type Entry struct {
	// Path is relative to the work tree, and Object is the binary name of the content.
	Path, Object []byte
	// Submodule is set for one of those, and Folded for a whole folder that a sparse index leaves out.
	Submodule, Folded bool
}

// EachTracked is EachEntry for those who need only the paths.
func EachTracked(root string, visit func(path []byte, submodule bool)) error {
	return EachEntry(root, func(e Entry) { visit(e.Path, e.Submodule) })
}

// EachEntry visits the index of the work tree at root. It reads the index itself: every hook asks, and git
// takes milliseconds to start, may be missing, and refuses a clone that another user owns, as in a container.
func EachEntry(root string, visit func(Entry)) error {
	dir := gitDir(root)
	hashSize, maybeSplit := objectNameSize(root), false
	visitAll := func(index []byte) error {
		extensions, err := eachEntry(index, hashSize, visit)
		maybeSplit = bytes.HasPrefix(extensions, []byte("link")) || bytes.HasPrefix(extensions, []byte("IEOT"))
		return err
	}
	if err := files.View(filepath.Join(dir, "index"), visitAll); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil || !maybeSplit {
		return err
	}
	// A split index leaves most of its entries to a shared one.
	shared, _ := fs.Glob(os.DirFS(dir), "sharedindex.*")
	for _, name := range shared {
		_ = files.View(filepath.Join(dir, name), visitAll)
	}
	return nil
}

func objectNameSize(root string) int {
	config, _ := files.Read(filepath.Join(CommonDir(root), "config"), maxPointerSize)
	if bytes.Contains(bytes.ToLower(config), []byte("objectformat = sha256")) {
		return sha256.Size
	}
	return sha1.Size
}

// eachEntry visits the entries of one index file, and returns what follows them.
func eachEntry(index []byte, hashSize int, visit func(Entry)) (rest []byte, err error) {
	if len(index) < indexHeaderSize || !bytes.HasPrefix(index, []byte("DIRC")) {
		return nil, errIndex
	}
	version, count := binary.BigEndian.Uint32(index[4:]), binary.BigEndian.Uint32(index[8:])
	rest = index[indexHeaderSize:]
	var path []byte
	for range count {
		pathAt := entryStatSize + hashSize + 2
		if len(rest) < pathAt+2 {
			return nil, errIndex
		}
		if binary.BigEndian.Uint16(rest[pathAt-2:])&extendedFlag != 0 {
			pathAt += 2
		}
		kept := 0
		if version >= firstPackedIndex {
			dropped, size := offsetNumber(rest[pathAt:])
			kept, pathAt = len(path)-dropped, pathAt+size
		}
		length := bytes.IndexByte(rest[pathAt:], 0)
		if length < 0 || kept < 0 {
			return nil, errIndex
		}
		end := pathAt + length + 1
		if version < firstPackedIndex {
			path = rest[pathAt : end-1 : end-1]
		} else {
			path = append(path[:kept], rest[pathAt:end-1]...)
		}
		mode := binary.BigEndian.Uint32(rest[entryModeOffset:])
		visit(Entry{path, rest[entryStatSize:][:hashSize], mode == submoduleMode, mode == folderMode})
		if version < firstPackedIndex {
			end = (end + 7) &^ 7
		}
		rest = rest[min(end, len(rest)):]
	}
	return rest, nil
}

// offsetNumber reads git's own form of a number of variable size.
func offsetNumber(data []byte) (n, size int) {
	const longest = 4 // enough for any path
	for size < min(len(data), longest) {
		c := data[size]
		n, size = n<<7|int(c&0x7f), size+1
		if c&0x80 == 0 {
			break
		}
		n++
	}
	return n, size
}

// Committed returns what HEAD holds at the absolute path, or nothing.
func Committed(path string) string {
	text, err := Output(filepath.Dir(path), "cat-file", "blob", "HEAD:./"+filepath.Base(path))
	if err != nil {
		return ""
	}
	return text
}
