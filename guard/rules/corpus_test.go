package rules

import (
	"cmp"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The corpus has a file for each rule, testdata/RULE.txt, with the calls that the rule is to refuse and the near
// misses that are to pass. A heading labels the rows below it:
//
//	## deny [with FILE] [gets RULE]
//	## allow KIND [with FILE] [gets RULE]
//
// FILE holds a credential meanwhile. "gets" marks rows that the rules are known to get wrong, and says what
// they do instead: "pass", or another rule. A row is a command, in which ⏎ is a line break, or a tool's input as JSON.
// /home/user stands for the home folder.

var corpus = flag.String("corpus", "testdata/*.txt", "the files of labelled calls to judge")

// A row is a labelled call.
type row struct {
	label
	text                                        string
	Tool, Command, Pattern, Path, Glob, Content string
	FilePath                                    string `json:"file_path"`
	OutputMode                                  string `json:"output_mode"`
	Old                                         string `json:"old_string"`
	New                                         string `json:"new_string"`
}

// A label has the name of a rule, or "pass", for the right verdict and for the one that is expected today.
type label struct{ right, expected, with string }

func (r row) call(project string) Call {
	call := Call{
		Dir: project, Project: project, Command: r.Command, Path: r.FilePath + r.Path,
		Pattern: r.Pattern, Glob: r.Glob, Old: r.Old, Content: r.Content + r.New,
	}
	call.Kind = map[string]Kind{
		"Bash": Shell, "PowerShell": PowerShell, "Read": Read, "Write": Write, "Edit": Edit,
	}[r.Tool]
	if r.OutputMode == "content" {
		call.Kind = Search
	}
	return call
}

const credential = "API_KEY=Zq3vN8sLw1XbT6yHc0RkM5uJ\n"

// newHome makes an empty home folder with a repository in it, and returns both.
func newHome(t testing.TB) (home, project string) {
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	home = filepath.Join(home, "user")
	t.Setenv("HOME", home)
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME", "SOPS_AGE_KEY_FILE"} {
		t.Setenv(name, "")
	}
	project = filepath.Join(home, "project")
	writeFile(t, project+"/.git/HEAD", "ref: refs/heads/work\n")
	return home, project
}

func writeFile(t testing.TB, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func readCorpus(t testing.TB, home string) (rows []row) {
	names, _ := filepath.Glob(*corpus)
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		var heading label
		for line := range strings.Lines(strings.ReplaceAll(string(text), "/home/user", home)) {
			r := row{label: heading, text: strings.TrimSuffix(line, "\n"), Tool: "Bash"}
			switch {
			case strings.HasPrefix(line, "## "):
				heading = readLabel(r.text, strings.TrimSuffix(filepath.Base(name), ".txt"))
				continue
			case r.text == "" || strings.HasPrefix(line, "# "):
				continue
			case strings.HasPrefix(line, `{"tool"`):
				if err := json.Unmarshal([]byte(line), &r); err != nil {
					t.Fatal(err)
				}
			default:
				r.Command = strings.ReplaceAll(r.text, "⏎", "\n")
			}
			rows = append(rows, r)
		}
	}
	if len(rows) == 0 {
		t.Fatal("no rows in " + *corpus)
	}
	return rows
}

func readLabel(heading, rule string) (l label) {
	if l.right = "pass"; strings.HasPrefix(heading, "## deny") {
		l.right = rule
	}
	heading, gets, _ := strings.Cut(heading, " gets ")
	_, l.with, _ = strings.Cut(heading, " with ")
	l.expected = cmp.Or(gets, l.right)
	return l
}

// TestCorpus also holds every refusal to its promise: a safe command that itself passes.
// A known failure that is mended fails too, until its row is moved.
func TestCorpus(t *testing.T) {
	home, project := newHome(t)
	seen, count := map[string]bool{}, map[string]int{}
	for _, r := range readCorpus(t, home) {
		if seen[r.with+r.text] {
			t.Errorf("repeated: %s", r.text)
		}
		seen[r.with+r.text] = true
		if r.with != "" {
			writeFile(t, r.with, credential)
		}
		v := testPolicy(home, project).Judge(r.call(project))
		got := cmp.Or(v.Rule, "pass")
		if got != r.expected {
			t.Errorf("%s\n\tgot %s, want %s. %s", r.text, got, r.expected, v.Reason)
		}
		if v.Decision != Pass {
			mustPass(t, project, v)
		}
		count[outcome(r.right, got)]++
		os.Remove(r.with)
	}
	t.Log(count)
}

func outcome(right, got string) string {
	switch {
	case right == "pass" && got == "pass":
		return "passed"
	case right == "pass":
		return "needlessly refused"
	case got == "pass":
		return "missed"
	case got != right:
		return "refused by another rule"
	}
	return "refused"
}

func mustPass(t *testing.T, project string, v Verdict) {
	t.Helper()
	if v.Advice == "" || v.Instead == "" {
		t.Errorf("no safe way in %q", v)
	}
	if again := (Policy{}).Judge(Call{Kind: Shell, Command: v.Instead, Dir: project}); again.Decision != Pass {
		t.Errorf("%s suggests %s, which is refused: %s", v.Rule, v.Instead, again.Reason)
	}
}
