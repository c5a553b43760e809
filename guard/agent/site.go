package agent

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
)

// A Site is a place where the hooks can be installed.
type Site struct {
	// Dir is the client's folder. The scripts go in its subfolder sec.
	Dir string
	// Project is the root of the one project that the site covers, or empty for the user's site.
	Project string
	// Entry is the file from which the client learns of the hooks.
	Entry string
	// Own are the other files and folders that are sec's alone, such as a plugin.
	// The agent may not touch them, and the uninstall removes them.
	Own []string
}

// ScriptsDir returns the folder of the scripts and the record.
func (s Site) ScriptsDir() string { return filepath.Join(s.Dir, "sec") }

// HookScript returns the path of the script that answers an event.
func (s Site) HookScript() string { return filepath.Join(s.ScriptsDir(), "hook") }

// HookCommand returns the command line that runs that script for an event.
func (s Site) HookCommand(event string) string { return hint.Quote(s.HookScript()) + " " + event }

// ShellScript returns the path of the script that runs a command under the mask.
func (s Site) ShellScript() string { return filepath.Join(s.ScriptsDir(), "shell") }

// RerunScript returns the path of the file that a shell reads to start again through the ShellScript.
func (s Site) RerunScript() string { return s.Dir + RerunSuffix }

// RerunSuffix ends the path of every site's RerunScript.
const RerunSuffix = "/sec/rerun"

func (s Site) recordFile() string { return filepath.Join(s.ScriptsDir(), "installed.json") }

func (s Site) owned() []string {
	if s.Dir == "" {
		return nil
	}
	return append([]string{s.ScriptsDir()}, s.Own...)
}

// A Record is what an install must remember, such as a setting that it replaced.
type Record map[string]string

// binaryKey is where a Record has the path of sec.
const binaryKey = "binary"

// maxFile bounds a settings file, and any other that the installer reads.
const maxFile = 64 << 20

// Record returns what the install at s remembered, which is empty if there is none.
func (s Site) Record() Record {
	record := Record{}
	if text, err := files.Read(s.recordFile(), maxFile); err == nil {
		_ = json.Unmarshal(text, &record)
	}
	return record
}

// A Plan is all that an install changes.
type Plan struct {
	// Files are sec's alone. They lie in the site's ScriptsDir, or in its Own.
	Files []File
	// Edits are made after the files are written, in order, so that none names a script that is not there.
	Edits []Edit
	// Notes are for the person, once the plan has been carried out.
	Notes []string
}

// A File is one that Install writes whole.
type File struct {
	Path    string
	Content []byte
	Mode    fs.FileMode
}

// An Edit is sec's part in a file of the user's, in any format. A missing file is nil.
type Edit struct {
	Path string
	// With returns the file with sec's part as it should be, whether or not it had one.
	With func(saved []byte) ([]byte, error)
	// Without returns the file without sec's part, and reports whether it had one.
	Without func(saved []byte) (rest []byte, found bool, err error)
	// Same reports whether two results of Without say the same, whatever their layout.
	Same func(a, b []byte) bool
	// Lacks fails if a hook is missing from the file or has been changed. It may be nil.
	Lacks func(saved []byte) error
}

// backup returns where Install keeps the file as it was.
func (e Edit) backup() string { return e.Path + ".before-sec" }

func (f File) current() bool {
	content, err := files.Read(f.Path, maxFile)
	if err != nil || !bytes.Equal(content, f.Content) {
		return false
	}
	info, err := os.Stat(f.Path)
	return err == nil && info.Mode().Perm() == f.Mode
}

// write replaces whatever is at the path, since a link there may have come with a clone.
func (f File) write() error {
	if err := files.WritePrivate(f.Path, f.Content); err != nil {
		return err
	}
	return os.Chmod(f.Path, f.Mode)
}
