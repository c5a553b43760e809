package proc

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/sec/sec/internal/hint"
)

// janitorScript removes a folder once its stdin ends, which is when sec does.
const janitorScript = `trap '' HUP INT TERM; read -r l; rm -rf -- "$1"`

// A folder holds the files of one run. They are real files, as programs resolve
// such paths, mount them in containers and put locks beside them.
type folder struct {
	path string
	// A janitor in a session of its own removes the folder if sec is killed outright.
	janitor, lifeline int
}

// newFolder makes a private folder, in memory where the system has such a place.
func newFolder() (*folder, error) {
	bases := []string{os.Getenv("XDG_RUNTIME_DIR"), "/dev/shm"}
	bases = slices.DeleteFunc(bases, func(dir string) bool { return !inMemory(dir) })
	var err error
	for _, base := range append(bases, os.TempDir()) {
		f := &folder{lifeline: noFD}
		if f.path, err = filepath.Abs(filepath.Join(base, "sec-"+rand.Text())); err != nil {
			continue
		}
		if err = os.Mkdir(f.path, 0o700); err == nil {
			f.hireJanitor()
			return f, nil
		}
	}
	return nil, hint.With(fmt.Errorf("cannot make a folder for --file: %w", err),
		"set TMPDIR to a folder that you can write to")
}

// hireJanitor does without one on a system that has no shell.
func (f *folder) hireJanitor() {
	r, w, err := newPipe()
	if err != nil {
		return
	}
	defer closeAll(r)
	f.lifeline = w
	argv := []string{"sh", "-c", janitorScript, "sec-file-janitor", f.path}
	env := []string{"PATH=" + defaultPath + ":" + os.Getenv("PATH")}
	f.janitor, _ = spawn(systemShell, argv, env, []int{r, r, r}, &syscall.SysProcAttr{Setsid: true})
}

func (f *folder) write(name string, data []byte) (path string, err error) {
	path = filepath.Join(f.path, name)
	return path, os.WriteFile(path, data, 0o600)
}

func (f *folder) remove() {
	if os.RemoveAll(f.path) == nil && f.janitor != 0 {
		_ = unix.Kill(f.janitor, unix.SIGKILL)
		waitFor(f.janitor, 0)
	}
	closeAll(f.lifeline)
}
