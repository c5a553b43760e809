package broker

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/internal/settings"
	"github.com/sec/sec/mask/shape"
)

const (
	machineKeySize = 32
	machineKeyMode = 0o600
)

// Shapes is detection by shape, with markers under this machine's key. Hand it to [mask.Matcher.With].
type Shapes struct {
	*shape.Detector
	degraded atomic.Pointer[error]
}

// NewShapes returns a detector. It opens nothing until it finds something.
func NewShapes(options shape.Options) *Shapes {
	s := &Shapes{}
	s.Detector = shape.New(sync.OnceValue(func() []byte {
		key, degraded := machineKey(MachineKeyPath())
		s.degraded.Store(&degraded)
		return key
	}), options)
	return s
}

// ShapeOptions returns the detector's options that the settings ask for.
func ShapeOptions(from settings.Shapes) shape.Options {
	options := shape.Options{Email: from.Email, Phone: from.Phone, Allowed: from.Allow}
	for _, p := range from.Patterns {
		// The settings list a pattern that does not compile as a problem, and leave it out.
		options.Patterns = append(options.Patterns, shape.Pattern{Name: p.Name, Regexp: regexp.MustCompile(p.Expr)})
	}
	return options
}

// Degraded says what was wrong with the machine key, and what was done about
// it. Masking works all the same. Ask after masking: until something has been
// found the key is not read, and the answer is nil.
func (s *Shapes) Degraded() error {
	if degraded := s.degraded.Load(); degraded != nil {
		return *degraded
	}
	return nil
}

// MachineKeyPath returns the file of the key behind the suffixes of shapes' markers.
func MachineKeyPath() string { return filepath.Join(paths.State(), "machine.key") }

// PrepareMachineKey makes or mends the key now, for the sake of sandboxed
// commands that could not. Its error is the one that [Shapes.Degraded] would give.
func PrepareMachineKey() error {
	_, degraded := machineKey(MachineKeyPath())
	return degraded
}

// machineKey always returns a key: the one in path, a new one that it saves
// there, or failing both one that lasts as long as this process.
func machineKey(path string) (key []byte, degraded error) {
	if key, degraded = readMachineKey(path); key != nil {
		return key, degraded
	}
	fresh := make([]byte, machineKeySize)
	rand.Read(fresh)
	unsaved := func(err error) ([]byte, error) {
		return fresh, hint.With(
			fmt.Errorf("the machine key cannot be saved, so the same secret may get different markers: %w", err),
			"make %s a folder that you can write to, with nothing else in the key's place", filepath.Dir(path))
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return unsaved(err)
	}
	// Hooks run side by side: the first to get the lock makes the key, and the rest read it.
	lock := flock.New(path+".lock", flock.SetPermissions(machineKeyMode))
	if err := lock.Lock(); err != nil {
		return unsaved(err)
	}
	defer lock.Close()
	if key, degraded = readMachineKey(path); key != nil {
		return key, degraded
	}
	os.Remove(path) // or the new file would inherit its mode
	if err := renameio.WriteFile(path, fresh, machineKeyMode); err != nil {
		return unsaved(err)
	}
	if errors.Is(degraded, fs.ErrNotExist) {
		return fresh, nil
	}
	return fresh, fmt.Errorf("the machine key was replaced, so markers have new suffixes: %w", degraded)
}

// readMachineKey returns the key in path, or nil and why not. It mends a wrong
// mode, and returns that fault along with the key.
func readMachineKey(path string) (key []byte, fault error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	damaged := fmt.Errorf("%s did not hold a key", path)
	if !info.Mode().IsRegular() || info.Size() != machineKeySize {
		return nil, damaged
	}
	if mode := info.Mode().Perm(); mode != machineKeyMode {
		if err := os.Chmod(path, machineKeyMode); err != nil {
			return nil, err
		}
		fault = fmt.Errorf("the machine key %s had mode %04o, and is now %04o again", path, mode, machineKeyMode)
	}
	if key, err = os.ReadFile(path); err != nil {
		return nil, err
	}
	if len(key) != machineKeySize {
		return nil, damaged
	}
	return key, fault
}
