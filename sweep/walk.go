package sweep

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/mask/scrub"
)

// entriesAtOnce bounds the memory that a huge folder takes.
const entriesAtOnce = 1024

// A file is one that the walk has come to.
type file struct {
	path  string // as people know it
	real  string // absolute, and through no symlink
	named bool   // given outright, not found in a folder
}

// A walker visits each file once. It remembers where it started and where
// links led, not every file, so its memory does not grow with the tree.
type walker struct {
	visit func(file, error)
	// followFolders is for agents' folders. Elsewhere a link to a folder could lead to the whole disk.
	followFolders bool
	queue         []file
	queued        map[string]bool
}

// walk visits the regular files at or below the named paths, or with none the
// places, and with an error whatever cannot be read.
func walk(named []string, places Places, visit func(file, error)) {
	w := &walker{visit: visit, followFolders: len(named) == 0, queued: map[string]bool{}}
	for _, path := range named {
		if resolved, err := realPath(path); err != nil {
			visit(file{path: path}, err)
		} else {
			w.enqueue(file{path, resolved, true})
		}
	}
	if len(named) == 0 {
		for _, path := range places.roots() {
			if resolved, ok := w.resolve(path); ok {
				w.enqueue(file{path: path, real: resolved})
			}
		}
	}
	// Links join the queue as the walk goes.
	for i := 0; i < len(w.queue); i++ {
		f := w.queue[i]
		switch info, err := os.Stat(f.real); {
		case err != nil:
			visit(f, err)
		case info.IsDir():
			w.folder(f)
		case info.Mode().IsRegular() || f.named:
			visit(f, nil)
		}
	}
}

// enqueue takes a database in place of its log or journal.
func (w *walker) enqueue(f file) {
	if database, ok := scrub.CompanionOf(f.real); ok {
		f.path, f.real = strings.TrimSuffix(f.path, f.real[len(database):]), database
	}
	if !w.queued[f.real] {
		w.queued[f.real] = true
		w.queue = append(w.queue, f)
	}
}

// resolve is silent about a path that leads nowhere or in a circle: nothing lies there.
func (w *walker) resolve(path string) (resolved string, ok bool) {
	_, err := os.Stat(path)
	if err == nil {
		resolved, err = realPath(path)
	}
	leadsNowhere := errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ELOOP) || errors.Is(err, syscall.ENOTDIR)
	if err != nil && !leadsNowhere {
		w.visit(file{path: path}, err)
	}
	return resolved, err == nil
}

func (w *walker) folder(dir file) {
	opened, err := os.OpenFile(dir.real, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err == nil {
		defer opened.Close()
	}
	for err == nil {
		var entries []fs.DirEntry
		entries, err = opened.ReadDir(entriesAtOnce)
		for _, entry := range entries {
			w.entry(file{path: join(dir.path, entry.Name()), real: join(dir.real, entry.Name())}, entry.Type())
		}
	}
	isStandbys := errors.Is(err, fs.ErrPermission) && strings.HasPrefix(filepath.Base(dir.real), paths.StandbyPrefix)
	if !errors.Is(err, io.EOF) && !errors.Is(err, fs.ErrNotExist) && !isStandbys {
		w.visit(dir, err)
	}
}

// entry passes over FIFOs, sockets and devices, in which nothing rests.
func (w *walker) entry(f file, kind fs.FileMode) {
	switch {
	case w.queued[f.real]:
	case kind.IsDir():
		w.folder(f)
	case kind.IsRegular():
		if _, isReadWithDatabase := scrub.CompanionOf(f.real); !isReadWithDatabase {
			w.visit(f, nil)
		}
	case kind == fs.ModeSymlink:
		if target, ok := w.resolve(f.path); ok && w.follows(f, target) {
			w.enqueue(file{path: f.path, real: target})
		}
	}
}

func (w *walker) follows(link file, target string) bool {
	if w.covered(target) {
		return false
	}
	if info, err := os.Stat(target); err != nil || !info.IsDir() {
		return true
	}
	leadsUp := paths.Within(target, link.real)
	return w.followFolders && !leadsUp
}

// covered reports whether the walk comes to path anyway.
func (w *walker) covered(path string) bool {
	for ; path != "/"; path = filepath.Dir(path) {
		if w.queued[path] {
			return true
		}
	}
	return w.queued[path]
}

// realPath returns the absolute path of a file that exists, through no link.
func realPath(path string) (string, error) {
	// Links first: Abs would take link/.. for the folder that holds the link.
	path, err := filepath.EvalSymlinks(path)
	if err != nil || filepath.IsAbs(path) {
		return path, err
	}
	dir, err := os.Getwd()
	return filepath.Join(paths.Resolved(dir), path), err
}

// join keeps dir as it was written: cleaning it would misread link/.. .
func join(dir, name string) string {
	if dir == "." {
		return name
	}
	return strings.TrimSuffix(dir, "/") + "/" + name
}
