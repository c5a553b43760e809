package probes

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sec/sec/internal/corpus"
)

// BenchmarkCommand times each everyday command against `sops exec-env` on the same store.
func BenchmarkCommand(b *testing.B) {
	for _, s := range benchStores(nil, 20, 1000) {
		b.Run(s.name, func(b *testing.B) {
			u := benchUser(b, s.values)
			u.write("app.env", "PORT=3000\nURL=https://example.com/?key=${SECRET_0}\n")
			u.must("", "sec", "bind", "SECRET_6", "api.example.com")
			u.must("", "sec", "hooks", "install")
			u.must("", "sh", "-c", "git add . && git commit -qm values")
			for _, c := range [][2]string{
				{"ls", "sec ls"},
				{"rm+restore", "sec rm SECRET_7 && sec restore SECRET_7"},
				{"run-all", "sec run --all -- true"},
				{"run-env-file", "sec run -s SECRET_0 --env-file app.env -- true"},
				{"run-bound", "sec run -s SECRET_6 -- true"},
				{"check", "sec check 'go test ./... | tail'"},
				{"sweep", "sec sweep ."},
				{"doctor", "sec doctor"},
			} {
				b.Run(c[0], func(b *testing.B) { race(b, u.pipeline(c[1]), u.sopsExecEnv()) })
			}
		})
	}
}

// BenchmarkProject times the scripts of one Bash call, as BenchmarkToolCall does, where something is large.
func BenchmarkProject(b *testing.B) {
	for _, c := range []struct {
		name string
		grow func(u *user)
	}{
		{"files=100000", func(u *user) { u.trackFiles(100_000) }},
		{"stores=50", func(u *user) { u.addStores(50) }},
		{"memory=full", (*user).fillMemory},
	} {
		b.Run(c.name, func(b *testing.B) {
			u := benchUser(b, corpus.Mixed(20))
			c.grow(u)
			race(b, u.bashCall(), u.sopsExecEnv())
		})
	}
}

// trackFiles puts n paths in git's index. No hook looks at the files, so they are not written.
func (u *user) trackFiles(n int) {
	blob := strings.TrimSpace(u.must("package main\n", "git", "hash-object", "-w", "--stdin").stdout)
	var entries strings.Builder
	for i := range n {
		fmt.Fprintf(&entries, "100644 %s\tpackages/service-%03d/internal/handlers/file_%06d.go\n", blob, i/200, i)
	}
	u.must(entries.String(), "git", "update-index", "--index-info")
}

// addStores gives each of n apps a store of 20 tokens.
func (u *user) addStores(n int) {
	const each = 20
	values := corpus.Tokens(each * (n + 1))[each:]
	for i := range n {
		app := *u
		app.dir = filepath.Dir(u.write(fmt.Sprintf("apps/%d/values.env", i), dotenvOf(values[i*each:][:each])))
		app.must("", "sh", "-ec", `sec init --store sec.sops.yaml
			sec import --store sec.sops.yaml --all --move values.env`)
	}
	u.must("", "git", "add", ".")
}

// fillMemory has other projects leave as many tokens as the memory takes.
func (u *user) fillMemory() {
	const projects, each = 4, 2500
	values := corpus.Tokens((projects + 1) * each)[each:]
	for i := range projects {
		u.remember(values[i*each:][:each])
	}
}

// BenchmarkEdit times an edit whose old text has a marker, in a file of 5 MB: the plugin's start, and the hook's.
func BenchmarkEdit(b *testing.B) {
	forEachStore(b, "5MB", benchStores(nil, 20), func(b *testing.B, u *user, values []string) {
		path := u.write("large.go", string(u.writeCorpus("go", 5<<20, nil))+`const key = "`+values[0]+"\"\n")
		edit := func(event, value string) []byte {
			return u.encodeEvent(benchEvent{"hook_event_name": event, "tool_name": "Edit", "tool_input": benchEvent{
				"file_path": path, "old_string": `const key = "` + value, "new_string": `var key = "` + value,
			}})
		}
		marked := edit("tool.call", "«SECRET_0»")
		if !strings.Contains(u.must(string(marked), "sec", "hooks", "run", "module").stdout, values[0]) {
			b.Fatal("the value was not put back")
		}
		race(b, inTurn(
			u.direct(marked, "sec", "hooks", "run", "module"),
			u.direct(edit("PreToolUse", values[0]), "sec", "hooks", "run"),
		), u.sopsExecEnv())
	})
}

// BenchmarkAllTokens times a result that is nothing but a vendor's tokens, none of which has been seen before.
func BenchmarkAllTokens(b *testing.B) {
	for _, count := range []int{500, 50_000} {
		b.Run(fmt.Sprint("tokens=", count), func(b *testing.B) {
			u := benchUser(b, corpus.Mixed(20))
			var text strings.Builder
			for range count {
				text.WriteString(strings.Replace(canary(), "tok_", "ghp_", 1) + "\n")
			}
			u.write("input", text.String())
			forget := func() { os.RemoveAll(filepath.Join(u.home, ".local/state/sec/memory")) }
			b.Run("hook", func(b *testing.B) {
				hook := u.direct(u.encodeEvent(afterBash(text.String())), "sec", "hooks", "run")
				race(b, inTurn(forget, hook), u.sopsExecEnv())
			})
			b.Run("shell", func(b *testing.B) {
				race(b, inTurn(forget, u.direct(nil, "sec", "hooks", "shell", "cat", "input")), u.sopsExecEnv())
			})
		})
	}
}
