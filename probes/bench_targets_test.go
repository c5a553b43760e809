package probes

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// BenchmarkTargets gives the figures by which sec's speed is judged, in one run.
func BenchmarkTargets(b *testing.B) {
	b.Run("call", benchClients)
	for _, kind := range ordinaryTexts {
		forEachStore(b, "stream/"+kind, benchStores(nil, 17, 1000),
			throughput(kind, largeText, "exec sec run -- cat input", "cat input | cat"))
	}
	b.Run("portable", benchPortable)
}

// benchPortable times, on one core, a build that has no vector code. Every Apple laptop runs that code.
func benchPortable(b *testing.B) {
	portable := filepath.Join(b.TempDir(), "sec")
	build := exec.Command("go", "build", "-tags", releaseTags+",purego", "-o", portable, "../cmd/sec")
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	for _, kind := range ordinaryTexts {
		forEachStore(b, kind, benchStores(nil, 17), func(b *testing.B, u *user, values []string) {
			u.writeCorpus(kind, largeText, values)
			for _, c := range [][2]string{{"values", ""}, {"shapes", "--shapes"}} {
				b.Run(c[0], func(b *testing.B) {
					sec := u.direct(nil, "sh", "-c", `GOMAXPROCS=1 exec "$0" mask $1 < input`, portable, c[1])
					b.ReportMetric(largeText/1e3/race(b, sec, u.pipeline("cat input | cat")), "MB/s")
				})
			}
		})
	}
}
