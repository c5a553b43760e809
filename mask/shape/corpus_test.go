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
	isTest := strings.HasSuffix(path, "_test.go") || strings.Contains(path, "/testdata/")
	return strings.HasSuffix(path, ".go") && !isTest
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

// container is what docker inspect prints, less most of the fields that hold no random text.
const container = `{
	"Id": "{h64}", "Created": "2026-03-14T09:26:53.{d9}Z", "Image": "sha256:{h64}",
	"State": {"Pid": {d5}, "StartedAt": "2026-03-14T09:26:54.{d9}Z"},
	"LogPath": "/var/lib/docker/containers/{h64}/{h64}-json.log",
	"HostConfig": {"Memory": {d10}, "MaskedPaths": ["/proc/keys"],
		"Binds": ["/run/secrets/api_key:/run/secrets/api_key:ro"]},
	"GraphDriver": {"Data": {
		"LowerDir": "/var/lib/docker/overlay2/{h64}-init/diff:/var/lib/docker/overlay2/{l25}/diff"}},
	"Config": {
		"Hostname": "{h12}",
		"Env": ["PATH=/usr/local/bin:/usr/bin", "GPG_KEY={H40}", "GPG_KEYS={H40} {H40}", "PYTHON_SHA256={h64}",
			"POSTGRES_PASSWORD_FILE=/run/secrets/db", "POSTGRES_HOST_AUTH_METHOD=scram-sha-256", "POSTGRES_PASSWORD=¦"],
		"Labels": {"com.docker.compose.config-hash": "{h64}", "org.opencontainers.image.revision": "{h40}",
			"io.kubernetes.pod.uid": "{uuid}"}
	},
	"NetworkSettings": {"SandboxID": "{h64}", "SandboxKey": "/var/run/docker/netns/{h12}",
		"EndpointID": "{h64}", "MacAddress": "02:42:{h2}:{h2}:{h2}:{h2}"}
}`

func TestContainersLoseOnlyTheirPasswords(t *testing.T) {
	g := newGenerator(13)
	for range 1000 {
		text := g.expand(container)
		got := masked(plain, strings.Replace(text, "¦", g.text(base62, 20), 1))
		if got != strings.Replace(text, "¦", "«secret»", 1) {
			t.Fatal(got)
		}
	}
}

// TestSurvey measures the rates in docs/shapes.md.
func TestSurvey(t *testing.T) {
	if *corpusDirs == "" {
		t.Skip("name folders with -corpus")
	}
	match, skip := regexp.MustCompile(*corpusMatch), regexp.MustCompile(*corpusSkip)
	for dir := range strings.SplitSeq(*corpusDirs, ",") {
		keep := func(path string) bool { return match.MatchString(path) && !skip.MatchString(path) }
		markers, size := survey(t, dir, keep)
		for _, marker := range markers {
			fmt.Println(marker)
		}
		fmt.Printf("%s: %d markers in %.1f MB\n", dir, len(markers), float64(size)/1e6)
	}
}
