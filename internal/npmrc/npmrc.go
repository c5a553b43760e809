// Package npmrc reads npm's settings, where sec overrides one and must keep what the user chose.
package npmrc

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/paths"
)

const maxSize = 1 << 20

// Variable returns the name of the variable that overrides a setting. npm reads it in either case.
func Variable(setting string) string { return "npm_config_" + strings.ReplaceAll(setting, "-", "_") }

// Get returns a setting from the environment, or else from the first of folders, or home, whose .npmrc has it.
func Get(setting string, folders ...string) string {
	chosen := cmp.Or(os.Getenv(Variable(setting)), os.Getenv(strings.ToUpper(Variable(setting))))
	for _, folder := range append(folders, paths.Home()) {
		if chosen != "" {
			break
		}
		text, _ := files.Read(filepath.Join(folder, ".npmrc"), maxSize)
		for line := range strings.Lines(files.Text(text)) {
			if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == setting {
				chosen = paths.Expand(strings.Trim(value, " \t\r\n\"'"))
			}
		}
	}
	return chosen
}
