package probes

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sec/sec/internal/corpus"
)

// The benchmarks time the binary as users call it. Each takes turns with a peer
// on the same input, and reports the ratio of their median wall times:
//
//	go test ./probes -run '^$' -bench . -benchtime 9x -timeout 1h

const largeText = 300 << 20

// A contender does the job once.
type contender func()

func inTurn(steps ...contender) contender {
	return func() {
		for _, step := range steps {
			step()
		}
	}
}

// race times sec against a peer, in turns, and returns sec's milliseconds. With no peer it reports those alone.
func race(b *testing.B, sec, peer contender) float64 {
	b.Helper()
	contenders := []contender{sec}
	if peer != nil {
		contenders = append(contenders, peer)
	}
	times := make([][]float64, len(contenders))
	for _, warmUp := range contenders {
		warmUp()
	}
	for b.Loop() {
		for i, run := range contenders {
			times[i] = append(times[i], milliseconds(run))
		}
	}
	if peer == nil {
		report(b, median(times[0]), 0)
	} else {
		report(b, median(times[0]), median(times[1]))
	}
	return median(times[0])
}

func milliseconds(run contender) float64 {
	start := time.Now()
	run()
	return float64(time.Since(start)) / float64(time.Millisecond)
}

func median(times []float64) float64 { return slices.Sorted(slices.Values(times))[len(times)/2] }

// report gives times in milliseconds. The peer's is zero if there is none.
func report(b *testing.B, sec, peer float64) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(sec, "sec-ms")
	if peer > 0 {
		b.ReportMetric(peer, "peer-ms")
		b.ReportMetric(sec/peer, "ratio")
	}
}

// direct runs argv with its output discarded. A status of 1 is a finding, and no failure.
func (u *user) direct(stdin []byte, argv ...string) contender {
	return func() {
		var stderr bytes.Buffer
		cmd := u.command(argv...)
		if cmd.Stderr = &stderr; stdin != nil {
			cmd.Stdin = bytes.NewReader(stdin)
		}
		err := cmd.Run()
		isFinding := cmd.ProcessState.ExitCode() == 1 && !strings.Contains(stderr.String(), "hint:")
		if err != nil && !isFinding {
			u.t.Fatalf("%q: %v\n%s", argv, err, &stderr)
		}
	}
}

func (u *user) pipeline(script string) contender { return u.direct(nil, "sh", "-c", script) }

func secretName(i int) string { return fmt.Sprintf("SECRET_%d", i) }

func dotenvOf(values []string) string {
	var file strings.Builder
	for i, value := range values {
		fmt.Fprintf(&file, "%s='%s'\n", secretName(i), value)
	}
	return file.String()
}

// benchUser returns a user whose store holds values.
func benchUser(b *testing.B, values []string) *user {
	b.Helper()
	u := newUser(b)
	u.storeValues(values)
	return u
}

// storeValues makes the working directory a repository whose store holds values.
func (u *user) storeValues(values []string) {
	u.must("", "git", "init", "-q")
	u.must("", "sec", "init")
	u.must("", "sec", "import", "--all", "--move", u.write("values.env", dotenvOf(values)))
}

// writeCorpus writes a text to the file "input", and returns it.
func (u *user) writeCorpus(kind string, size int, values []string) []byte {
	text, err := corpus.Text(kind, size, values)
	if err == nil {
		err = os.WriteFile(filepath.Join(u.dir, "input"), text, 0o600)
	}
	if err != nil {
		u.t.Fatal(err)
	}
	return text
}

func needPeer(b *testing.B, program string) {
	b.Helper()
	if _, err := exec.LookPath(program); err != nil {
		b.Skipf("%s is not on PATH", program)
	}
}

// A benchStore is a number of values of one mix.
type benchStore struct {
	name   string
	values []string
}

func benchStores(tokenCounts []int, mixedCounts ...int) (stores []benchStore) {
	for _, n := range tokenCounts {
		stores = append(stores, benchStore{fmt.Sprint("tokens=", n), corpus.Tokens(n)})
	}
	for _, n := range mixedCounts {
		stores = append(stores, benchStore{fmt.Sprint("mixed=", n), corpus.Mixed(n)})
	}
	return stores
}

// forEachStore runs a benchmark as a user with each of the stores.
func forEachStore(b *testing.B, name string, stores []benchStore, run func(b *testing.B, u *user, values []string)) {
	for _, s := range stores {
		b.Run(name+"/"+s.name, func(b *testing.B) { run(b, benchUser(b, s.values), s.values) })
	}
}
