package probes

import (
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/sec/sec/internal/corpus"
)

var ordinaryTexts = []string{"base64", "go", "json"}

// throughput races two pipelines that read the file "input".
func throughput(kind string, size int, sec, peer string) func(*testing.B, *user, []string) {
	return func(b *testing.B, u *user, values []string) {
		u.writeCorpus(kind, size, values)
		race(b, u.pipeline(sec), u.pipeline(peer))
	}
}

func BenchmarkRun(b *testing.B) {
	const sec, peer = "exec sec run -- cat input", "cat input | cat"
	for _, kind := range ordinaryTexts {
		forEachStore(b, kind, benchStores([]int{1, 17, 1000, 10000}), throughput(kind, largeText, sec, peer))
	}
	for _, kind := range []string{"escapes", "matches", "near-matches"} {
		forEachStore(b, kind, benchStores([]int{17, 1000}, 17), throughput(kind, largeText/10, sec, peer))
	}
}

func BenchmarkRunInto(b *testing.B) {
	stores := benchStores([]int{17})
	forEachStore(b, "pipe", stores, throughput("go", largeText, "sec run -- cat input | cat", "cat input | cat | cat"))
	forEachStore(b, "file", stores,
		throughput("go", largeText, "sec run -- cat input > output", "cat input | cat > output"))
	forEachStore(b, "terminal", stores, func(b *testing.B, u *user, values []string) {
		u.writeCorpus("go", largeText/30, values)
		race(b, u.onDrainedTerminal("sec", "run", "--", "cat", "input"), u.onDrainedTerminal("cat", "input"))
	})
}

func (u *user) onDrainedTerminal(argv ...string) contender {
	return func() {
		cmd := u.command(argv...)
		terminal, err := pty.Start(cmd)
		if err != nil {
			u.t.Fatal(err)
		}
		defer terminal.Close()
		_, _ = io.Copy(io.Discard, terminal) // ends with EIO
		if err := cmd.Wait(); err != nil {
			u.t.Fatal(err)
		}
	}
}

func BenchmarkMask(b *testing.B) {
	for _, kind := range ordinaryTexts {
		forEachStore(b, "values/"+kind, benchStores([]int{17}),
			throughput(kind, largeText, "cat input | sec mask", "cat input | cat"))
		forEachStore(b, "shapes/"+kind, benchStores([]int{17}),
			throughput(kind, largeText, "cat input | sec mask --shapes", "cat input | cat"))
	}
}

func BenchmarkStart(b *testing.B) {
	forEachStore(b, "run", benchStores([]int{1, 20, 1000, 10000}), func(b *testing.B, u *user, _ []string) {
		race(b, u.direct(nil, "sec", "run", "-s", secretName(0), "--", "true"), u.sopsExecEnv())
	})
}

func (u *user) sopsExecEnv() contender {
	return u.direct(nil, sopsPath(u.t), "exec-env", "sec.sops.yaml", "true")
}

// BenchmarkOtherMasks runs sec beside the tools that also hand values to a command and redact its output.
func BenchmarkOtherMasks(b *testing.B) {
	for _, peer := range []string{"dotenvx run --quiet --no-armor --redact", "varlock run"} {
		for _, job := range []string{"true", "cat input"} {
			program, _, _ := strings.Cut(peer, " ")
			b.Run(program+"/"+job, func(b *testing.B) {
				needPeer(b, program)
				values := corpus.Tokens(17)
				u := benchUser(b, values)
				u.env = append(u.env, "VARLOCK_TELEMETRY_DISABLED=1")
				u.write(".env", dotenvOf(values))
				u.write(".env.schema", "# @defaultSensitive=true\n# ---\n"+dotenvOf(make([]string, len(values))))
				if shown := u.must("", "sh", "-c", peer+" -- cat .env").stdout; strings.Contains(shown, values[0]) {
					b.Fatalf("%s does not redact", program)
				}
				u.writeCorpus("go", largeText, values)
				race(b, u.pipeline("sec run --all -- "+job), u.pipeline(peer+" -- "+job))
			})
		}
	}
}
