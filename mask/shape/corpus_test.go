package shape

import (
	"bytes"
	"flag"
	"fmt"
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	corpusDirs  = flag.String("corpus", "", "folders, separated by commas, to count markers in")
	corpusMatch = flag.String("match", "", "a regular expression for the paths to read")
	corpusSkip  = flag.String("skip", `_test\.go$|/testdata/`, "a regular expression for the paths to leave out")
)

// eachTextFile reads the text files below dir whose paths pass keep.
func eachTextFile(t testing.TB, dir string, keep func(path string) bool, visit func(path string, text []byte)) {
	t.Helper()
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !keep(path) {
			return err
		}
		text, err := os.ReadFile(path)
		if bytes.IndexByte(text, 0) < 0 {
			visit(path, text)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// survey lists the markers that the files below dir would get, and returns the files' size.
func survey(t *testing.T, dir string, keep func(path string) bool) (markers []string, size int) {
	eachTextFile(t, dir, keep, func(path string, text []byte) {
		size += len(text)
		for _, m := range find(plain, text) {
			before := text[max(0, m.Start-50):m.Start]
			before = before[bytes.LastIndexByte(before, '\n')+1:]
			markers = append(markers, fmt.Sprintf("%s %s: %s«%.60q»", m.Name, path, before, text[m.Start:m.End]))
		}
	})
	return markers, size
}

func goSourceDir() string { return filepath.Join(build.Default.GOROOT, "src") + "/" }

func isGoSource(path string) bool {
	return strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") && !strings.Contains(path, "/testdata/")
}

func TestGoSourceIsLeftAlone(t *testing.T) {
	markers, size := survey(t, goSourceDir(), isGoSource)
	if size < 50<<20 {
		t.Fatalf("read only %d bytes of Go's source", size)
	}
	if len(markers) > 10 {
		t.Errorf("%d markers in Go's source, want at most 10:\n%s", len(markers), strings.Join(markers, "\n"))
	}
}

// TestSurvey measures the rates in docs/shapes.md.
func TestSurvey(t *testing.T) {
	if *corpusDirs == "" {
		t.Skip("name folders with -corpus")
	}
	match, skip := regexp.MustCompile(*corpusMatch), regexp.MustCompile(*corpusSkip)
	for dir := range strings.SplitSeq(*corpusDirs, ",") {
		markers, size := survey(t, dir, func(path string) bool { return match.MatchString(path) && !skip.MatchString(path) })
		for _, marker := range markers {
			fmt.Println(marker)
		}
		fmt.Printf("%s: %d markers in %.1f MB\n", dir, len(markers), float64(size)/1e6)
	}
}
