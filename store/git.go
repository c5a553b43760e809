package store

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/git"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
	"mvdan.cc/sh/v3/shell"
)

const driverArguments = " merge --driver -- %O %A %B %P"

// The first release set staleSetting to staleValue in each clone. See mendBase for the harm.
const staleSetting, staleValue = "merge.sec.recursive", "binary"

func (t tracked) hasStaleSetting() bool {
	value, _ := t.git("config", staleSetting)
	return value == staleValue+"\n"
}

// MendClone takes staleSetting out of the clone round dir. While that is there, git merges some
// criss-crosses wrongly without calling the driver. A clone that is in order costs one small read.
func MendClone(dir string) {
	const maxConfig = 1 << 20
	root, ok := paths.Repository(dir)
	if !ok {
		return
	}
	config, _ := files.Read(filepath.Join(git.CommonDir(root), "config"), maxConfig)
	t := tracked{root, FileName}
	if bytes.Contains(config, []byte("recursive = "+staleValue)) && t.hasStaleSetting() {
		_ = t.bringUpToDate() // the doctor reports a clone that is not
	}
}

// HasDriver reports whether git merges and shows the store at path through a sec that exists.
func HasDriver(path string) bool {
	t, ok := track(path)
	if !ok {
		return false
	}
	attributes, _ := t.git("check-attr", "merge", "diff", "--", t.name)
	driver, _ := t.git("config", "merge.sec.driver")
	quoted, _, _ := strings.Cut(driver, driverArguments)
	words, _ := shell.Fields(strings.ReplaceAll(quoted, "%%", "%"), nil)
	if len(words) != 1 || strings.Count(attributes, ": sec\n") != 2 {
		return false
	}
	_, err := exec.LookPath(words[0])
	return err == nil
}

// SetUpGit makes this clone merge and show the store at path through the running
// sec. It changes nothing that is committed, and nothing outside a repository.
func SetUpGit(path string) error {
	t, ok := track(path)
	if !ok {
		return nil
	}
	program, err := paths.Self() // an editor's git may have another PATH
	if err != nil {
		return err
	}
	program = hint.Quote(program)
	for _, setting := range [][2]string{
		{"merge.sec.name", "sec: merge a store name by name"},
		{"merge.sec.driver", strings.ReplaceAll(program, "%", "%%") + driverArguments},
		{"diff.sec.textconv", program + " merge --textconv --"},
	} {
		if current, _ := t.git("config", "--local", setting[0]); current != setting[1]+"\n" {
			if _, err := t.git("config", "--local", setting[0], setting[1]); err != nil {
				return err
			}
		}
	}
	return t.bringUpToDate()
}

// bringUpToDate gives the driver every environment's store, in any folder, and t if that has another name.
func (t tracked) bringUpToDate() error {
	_, _ = t.git("config", "--local", "--unset-all", staleSetting, staleValue) // fails if there is none
	patterns := []string{FileName, FileNameFor("*")}
	if _, ok := EnvironmentOf(t.name); !ok {
		glob := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(t.name)
		patterns = append(patterns, `"/`+strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(glob)+`"`)
	}
	for _, pattern := range patterns {
		if err := git.AddInfoLine(t.root, "attributes", pattern+" merge=sec diff=sec"); err != nil {
			return err
		}
	}
	return nil
}
