package shape

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sec/sec/internal/corpus"
	"github.com/sec/sec/mask"
)

const benchSize = 16 << 20

// benchDetect feeds text in windows of the size that a pipe gives.
func benchDetect(b *testing.B, text []byte) {
	b.SetBytes(int64(len(text)))
	start := cpuTime(b)
	for b.Loop() {
		stream(plain, text, func() (int, mask.Flow) { return 256 << 10, mask.Flowing })
	}
	b.ReportMetric(float64(b.N*len(text))/1e6/(cpuTime(b)-start).Seconds(), "MB/cpu-s")
}

// cpuTime is steadier than the clock on a busy machine.
func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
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
	for _, kind := range []string{"base64", "go", "json", "escapes"} {
		b.Run(kind, func(b *testing.B) {
			text, err := corpus.Text(kind, benchSize, nil)
			if err != nil {
				b.Fatal(err)
			}
			benchDetect(b, text)
		})
	}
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
	"token=", "token: ", `token="`, "key", "sk-ant-", "glpat-Xq7Zk2Vb9Jw4-", "eyJ-", "eyJhbGciOi.", `\/ABSK`, "a://b:",
	"://a:b@", `\`, "4539 ",
	"DE89 ", "-----BEGIN PRIVATE KEY-----\n", "-----BEGIN PRIVATE KEY-----\nXq7Zk2Vb9Jw4Xq7Zk2Vb9Jw4\n", "\x1b[0m",
	" -u ", " -p", "M-", "1", "sig=",
	"kind: Secret\n", "apiVersion: v1\n", `"apiVersion":"v1",`, `"kty":`, `"d":"Xq7Zk2Vb9Jw4Xq7Zk2Vb9Jw4",`, `"d" `,
	"kty ",
	"token: |\n ", " token: |\n Xq7Zk2Vb9Jw4Xq7Zk2Vb9Jw4\n", "token%3D", "://a/hook/", "MIIEowIBAAKCAQEA=", ":*:",
	"MIIEowIBAAKCAQEAXq7Zk2Vb9Jw4Xq7Zk2Vb9Jw4Xq7Zk2Vb9Jw4Xq7Zk2Vb9Jw4\n", `"a"==token `, "htpasswd -b ",
	`variable "token" {`, `login(a,"a",`, "echo a | ", "net user ", `token=a\tX`, `equals("a", token `,
}

func BenchmarkHostile(b *testing.B) {
	for _, unit := range hostile {
		text := []byte(strings.Repeat(unit, 1<<20/len(unit)))
		b.Run(fmt.Sprintf("%.12q", unit), func(b *testing.B) { benchDetect(b, text) })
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
