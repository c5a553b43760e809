package broker

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
)

const (
	machineKeyName = "machine.key"
	machineKeySize = 32
	machineKeyMode = 0o600
)

// MachineKeyPath returns the file of the key behind the suffixes of shapes' markers.
func MachineKeyPath() string { return filepath.Join(paths.State(), machineKeyName) }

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
	unlock, err := files.Lock(filepath.Dir(path))
	if err != nil {
		return unsaved(err)
	}
	defer unlock()
	if key, degraded = readMachineKey(path); key != nil {
		return key, degraded
	}
	os.Remove(path) // it may be an empty folder
	if err := files.WritePrivate(path, fresh); err != nil {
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

// machineMemoryKey encrypts the memory of a user who has no local key.
type machineMemoryKey struct{}

func (machineMemoryKey) ID() string { return "machine" }

func memoryCipher(machine []byte) (cipher.AEAD, error) {
	key, err := hkdf.Key(sha256.New, machine, nil, "sec memory", machineKeySize)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func (machineMemoryKey) Seal(plain []byte) ([]byte, error) {
	machine, _ := machineKey(MachineKeyPath())
	c, err := memoryCipher(machine)
	if err != nil {
		return nil, err
	}
	return c.Seal(nil, nil, plain, nil), nil
}

// Open also tries the key that a process with other XDG variables has.
func (machineMemoryKey) Open(sealed []byte) (io.Reader, error) {
	err := errors.New("the machine key does not open it")
	for _, state := range paths.States() {
		machine, _ := readMachineKey(filepath.Join(state, machineKeyName))
		c, unusable := memoryCipher(machine)
		if machine == nil || unusable != nil {
			continue
		}
		if plain, wrong := c.Open(nil, nil, sealed, nil); wrong == nil {
			return bytes.NewReader(plain), nil
		}
	}
	return nil, err
}
