package store

import (
	"os/exec"
	"path/filepath"
	"strings"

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

func (t tracked) dropStaleSetting() {
	_, _ = t.git("config", "--local", "--unset-all", staleSetting, staleValue) // fails if there is none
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
	t.dropStaleSetting()
	return git.AddInfoLine(t.root, "attributes", t.pattern()+" merge=sec diff=sec")
}

// pattern returns what matches the store in an attributes file.
func (t tracked) pattern() string {
	if filepath.Base(t.name) == FileName {
		return FileName
	}
	glob := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(t.name)
	return `"/` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(glob) + `"`
}
