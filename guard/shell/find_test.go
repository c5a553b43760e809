package shell

import (
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestExpressionsAgreeWithFind(t *testing.T) {
	dir := t.TempDir()
	run := func(argv ...string) []string {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir = dir
		output, err := cmd.Output()
		if err != nil {
			t.Fatalf("%q: %v", argv, err)
		}
		return slices.Sorted(strings.FieldsSeq(string(output)))
	}
	run("sh", "-ec", `mkdir -p a/b/c none .hidden; echo 1 > a/One.yaml; seq 900 > a/b/two.log; : > a/b/c/void
		echo 1 > .hidden/run; chmod 755 .hidden/run; touch -t 202001010000 a/b/two.log a/b/c`)
	for line := range strings.Lines(`-name *.yaml
		-iname one.* -o -name [tv]*
		-name *.yaml -o -name *.log -print
		( -name *.yaml -o -name *.log ) -mtime +7
		-path ./a/* -type f
		-path ./a/b -prune -o -type f -print
		-depth -path ./a/b -prune -o -type f -print
		-mindepth 2 -maxdepth 2 ! -type d
		-regex .*/t.*g
		-empty
		-type f -size +1 -size -9
		-type f -size 2c
		-type f -perm -100
		-mmin -60 -not -newer a/b/two.log -o -mtime +365`) {
		words := strings.Fields(line)
		e := parseFindExpression(&Shell{Dir: dir}, words)
		var got []string
		_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
			if e.reaches(0, ".", strings.TrimPrefix(path[len(dir):], "/"), path) {
				got = append(got, "."+path[len(dir):])
			}
			return nil
		})
		if want := run(append([]string{"find", "."}, words...)...); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", words, got, want)
		}
	}
}
