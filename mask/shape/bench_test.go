package shape

import (
	"bytes"
	b64 "encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/sec/sec/mask"
)

const benchSize = 16 << 20

// benchDetect feeds text in windows of the size that a pipe gives.
func benchDetect(b *testing.B, text []byte) {
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		stream(plain, text, func() (int, mask.Flow) { return 256 << 10, mask.Flowing })
	}
}

// goSample returns every fourth file of Go's source.
func goSample(b *testing.B) (files [][]byte) {
	n := 0
	keep := func(path string) bool {
		n++
		return n%4 == 0 && isGoSource(path)
	}
	eachTextFile(b, goSourceDir(), keep, func(_ string, text []byte) { files = append(files, text) })
	return files
}

func fill(line func() string) []byte {
	var text []byte
	for len(text) < benchSize {
		text = append(text, line()...)
	}
	return text
}

func BenchmarkDetect(b *testing.B) {
	g := newGenerator(1)
	b.Run("base64", func(b *testing.B) {
		benchDetect(b, fill(func() string { return b64.StdEncoding.EncodeToString(g.bytes(57)) + "\n" }))
	})
	b.Run("go", func(b *testing.B) { benchDetect(b, bytes.Join(goSample(b), nil)) })
	b.Run("log", func(b *testing.B) {
		benchDetect(b, fill(func() string {
			return g.expand(`{"time":"2026-03-14T09:26:53.{d3}Z","level":"info","msg":"request done","method":"GET","path":"/api/v1/users/{d5}",` +
				`"status":200,"ms":{d2},"request_id":"{uuid}","user":"user{d4}@example.com"}` + "\n")
		}))
	})
	b.Run("transcript", func(b *testing.B) {
		var text []byte
		for _, file := range goSample(b) {
			for ; len(file) > 0; file = file[min(len(file), 2000):] {
				content, _ := json.Marshal(string(file[:min(len(file), 2000)]))
				text = fmt.Appendf(text, g.expand(`{"uuid":"{uuid}","message":{"id":"msg_{a24}","content":%s,"usage":{"input_tokens":{d3},"output_tokens":{d2}}}}`+"\n"), content)
			}
		}
		benchDetect(b, text)
	})
	b.Run("coloured", func(b *testing.B) {
		benchDetect(b, fill(func() string {
			return g.expand("\x1b[2m09:26:53\x1b[0m \x1b[32mINFO\x1b[0m request done \x1b[36mpath=\x1b[0m/users/{d5}\n")
		}))
	})
	b.Run("secrets", func(b *testing.B) {
		benchDetect(b, fill(func() string { return g.expand("GITHUB_TOKEN=ghp_{a36}\nDB_PASSWORD={a20}\n") }))
	})
}

// hostile lists texts that make a rule start over and over.
var hostile = []string{
	"token=", "token: ", `token="`, "key", "sk-ant-", "glpat-Xq7Zk2Vb9Jw4-", "eyJ-", "eyJhbGciOi.", `\/ABSK`, "a://b:", "://a:b@", `\`, "4539 ",
	"DE89 ", "-----BEGIN PRIVATE KEY-----\n", "-----BEGIN PRIVATE KEY-----\nXq7Zk2Vb9Jw4Xq7Zk2Vb9Jw4\n", "\x1b[0m", " -u ", " -p", "M-", "1", "sig=",
}

func BenchmarkHostile(b *testing.B) {
	for _, unit := range hostile {
		b.Run(fmt.Sprintf("%.12q", unit), func(b *testing.B) { benchDetect(b, []byte(strings.Repeat(unit, 1<<20/len(unit)))) })
	}
}

func BenchmarkFirstUse(b *testing.B) {
	for b.Loop() {
		newTables()
	}
}

func BenchmarkShortText(b *testing.B) {
	for b.Loop() {
		find(plain, []byte("/home/dev/project/cmd/server/main.go"))
	}
}
