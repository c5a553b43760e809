package rules

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/sec/sec/guard/shell"
)

// TestSplicedLines reaches deeper into the tables than a fuzzer's bytes do: it
// cuts the labelled commands up and joins the parts at random.
func TestSplicedLines(t *testing.T) {
	home, project := newHome(t)
	var lines []string
	for _, r := range readCorpus(t, home) {
		lines = append(lines, r.Command)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range *splices {
		at := random.IntN(len(lines))
		line, other := lines[at], lines[max(0, at-random.IntN(20))]
		from, start := random.IntN(len(line)+1), random.IntN(len(other)+1)
		to, end := min(len(line), from+random.IntN(12)), min(len(other), start+random.IntN(12))
		checkAnyLine(t, project, line[:from]+other[start:end]+line[to:])
	}
}

var splices = flag.Int("splices", 3000, "how many spliced lines to judge")

// checkAnyLine holds for every line: no crash, a message fit to show, and no hiding of a leak before it.
func checkAnyLine(t *testing.T, project, line string) {
	defer func() {
		if crash := recover(); crash != nil {
			t.Fatalf("%q: %v\n%s", line, crash, debug.Stack())
		}
	}()
	v := Policy{}.Judge(Call{Kind: Shell, Command: line, Dir: project})
	if !shell.Known(v.String()) || strings.Contains(v.String(), "\x1b") {
		t.Errorf("%q: unfit for a terminal: %q", line, v)
	}
	for _, kind := range []Kind{Shell, PowerShell} {
		if v := (Policy{}).Judge(Call{Kind: kind, Command: "cat .env\n" + line, Dir: project}); v.Decision == Pass {
			t.Errorf("%q hides a leak on the line before", line)
		}
	}
}

func FuzzJudge(f *testing.F) {
	home, project := newHome(f)
	for i, r := range readCorpus(f, home) {
		if i%16 == 0 {
			f.Add(r.Command)
		}
	}
	f.Fuzz(func(t *testing.T, line string) { checkAnyLine(t, project, line) })
}

func BenchmarkJudge(b *testing.B) {
	home, project := newHome(b)
	rows := readCorpus(b, home)
	b.Run("case", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			Policy{}.Judge(rows[i%len(rows)].call(project))
		}
	})
	b.Run("search", func(b *testing.B) {
		for i := range 3000 {
			writeFile(b, fmt.Sprintf("%s/tree/%d/%d.%s", project, i/15, i, [...]string{"go", "ts", "json"}[i%3]), "")
		}
		for b.Loop() {
			Policy{}.Judge(Call{Kind: Search, Pattern: "word", Path: "tree", Dir: project})
		}
	})
	for _, input := range []struct{ name, start, line string }{
		{"heredoc", "cat > big <<EOF\n", "some text with a $VARIABLE in it\n"},
		{"python", "python3 - <<'EOF'\n", "x = f(os.environ['HOME'], 'a.txt'); print(x)\n"},
		{"commands", "", "grep -n word file | sort > out\n"},
	} {
		for _, size := range []int{1 << 17, 1 << 20} {
			command := input.start + strings.Repeat(input.line, size/len(input.line)) + "EOF"
			b.Run(fmt.Sprintf("%s/%dKB", input.name, size>>10), func(b *testing.B) {
				for b.Loop() {
					if v := (Policy{}).Judge(Call{Kind: Shell, Command: command, Dir: project}); v.Decision != Pass {
						b.Fatal(v)
					}
				}
			})
		}
	}
}
