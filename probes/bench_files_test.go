package probes

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/sec/sec/internal/corpus"
)

// ripgrepPatterns gives each value raw and in three base64 alignments, which is a part of what sec looks for.
func ripgrepPatterns(values []string) string {
	var patterns strings.Builder
	for _, value := range values {
		fmt.Fprintln(&patterns, value)
		for shift := range 3 {
			encoded := base64.RawStdEncoding.EncodeToString([]byte(strings.Repeat("x", shift) + value))
			fmt.Fprintln(&patterns, encoded[(8*shift+5)/6:8*(shift+len(value))/6])
		}
	}
	return patterns.String()
}

func BenchmarkSweep(b *testing.B) {
	sweep := func(files int) func(*testing.B, *user, []string) {
		return func(b *testing.B, u *user, values []string) {
			needPeer(b, "rg")
			const fileSize = largeText / 400
			text := u.writeCorpus("json", largeText, values)
			for i := range files {
				content := text[i%400*(fileSize-100):][:fileSize]
				content = content[bytes.IndexByte(content, '\n')+1 : bytes.LastIndexByte(content, '\n')+1]
				leak := ""
				if i%100 == 0 {
					leak = `{"stdout":"` + values[i%len(values)] + "\"}\n"
				}
				u.write(fmt.Sprintf("transcripts/%d/%d.jsonl", i%20, i), string(content)+leak)
			}
			u.write("patterns", ripgrepPatterns(values))
			if found := u.run("", "sec", "sweep", "transcripts"); found.status != 1 {
				b.Fatalf("the sweep exits %d: %s", found.status, found.stderr)
			}
			race(b, u.direct(nil, "sec", "sweep", "transcripts"),
				u.direct(nil, "rg", "-cFf", "patterns", "transcripts"))
		}
	}
	forEachStore(b, "300MB", benchStores([]int{15, 100, 1000, 10000}), sweep(400))
	forEachStore(b, "1.1GB", benchStores([]int{15, 1000}), sweep(1400))
}

func BenchmarkStore(b *testing.B) {
	stores := benchStores([]int{1, 17, 1000, 10000})
	forEachStore(b, "put", stores, func(b *testing.B, u *user, _ []string) {
		race(b,
			func() { u.direct([]byte(canary()), "sec", "put", "ADDED")() },
			func() {
				u.direct([]byte(`"`+canary()+`"`), sopsPath(b), "set", "--value-stdin", "sec.sops.yaml", `["ADDED"]`)()
			})
	})
	forEachStore(b, "import", stores, func(b *testing.B, u *user, values []string) {
		u.write("values.env", dotenvOf(values))
		u.must("", "sec", "init", "--store", "empty.sops.yaml")
		recipient := strings.Fields(u.must("", "sec", "recipients", "ls").stdout)[0]
		race(b,
			u.pipeline("cp empty.sops.yaml new.sops.yaml && sec import --store new.sops.yaml --all values.env"),
			u.pipeline("cp empty.sops.yaml new.sops.yaml && "+sopsPath(b)+" encrypt --age "+recipient+
				" --output-type yaml values.env > new.sops.yaml"))
	})
	forEachStore(b, "merge", stores, func(b *testing.B, u *user, _ []string) {
		extra := corpus.Tokens(2)
		u.must("", "sh", "-ec", `git add .; git commit -qm base; git branch theirs
			echo "$1" | sec put OURS; git commit -qam ours; git tag ours; git checkout -q theirs
			echo "$2" | sec put THEIRS; git commit -qam theirs`, "sh", extra[0], extra[1])
		race(b, u.pipeline("git checkout -q --detach ours && git merge -q -m merged theirs || exit 2"), nil)
	})
}
