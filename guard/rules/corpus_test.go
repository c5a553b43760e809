package rules

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var extraCorpus = flag.String("corpus", "", "a further file of labelled calls to judge")

// A row is a labelled call. /home/user in it stands for the home folder.
type row struct {
	Tool  string
	Input struct {
		Command, Pattern, Path, Glob, Content string
		FilePath                              string `json:"file_path"`
		OutputMode                            string `json:"output_mode"`
		Old                                   string `json:"old_string"`
		New                                   string `json:"new_string"`
	}
	Want, Kind string
	Exists     string // a file that holds a credential meanwhile
}

func (r row) call(project string) Call {
	in := r.Input
	call := Call{Dir: project, Project: project, Command: in.Command, Path: in.FilePath + in.Path, Pattern: in.Pattern, Glob: in.Glob, Old: in.Old, Content: in.Content + in.New}
	call.Kind = map[string]Kind{"Bash": Shell, "Read": Read, "Write": Write, "Edit": Edit}[r.Tool]
	if in.OutputMode == "content" {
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

// readRows reads JSON lines, or the shorter form of testdata/*.txt: a heading
// "## deny RULE [FILE THAT EXISTS]" or "## allow KIND [FILE]", then a command a
// line, in which ⏎ is a line break.
func readRows(t testing.TB, file, home string) (rows []row) {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var heading row
	for line := range strings.Lines(strings.ReplaceAll(string(text), "/home/user", home)) {
		line = strings.TrimSuffix(line, "\n")
		r := heading
		switch {
		case strings.HasSuffix(file, ".jsonl"):
			if err := json.Unmarshal([]byte(line), &r); err != nil {
				t.Fatal(err)
			}
		case strings.HasPrefix(line, "## "):
			words := append(strings.Fields(line), "")
			heading = row{Tool: "Bash", Want: words[1], Kind: words[2], Exists: words[3]}
			continue
		case line == "" || strings.HasPrefix(line, "# "):
			continue
		default:
			r.Input.Command = strings.ReplaceAll(line, "⏎", "\n")
		}
		rows = append(rows, r)
	}
	return rows
}

func corpusFiles() []string {
	if *extraCorpus != "" {
		return []string{*extraCorpus}
	}
	files, _ := filepath.Glob("testdata/*.txt")
	calls, _ := filepath.Glob("testdata/*.jsonl")
	return append(files, calls...)
}

// TestCorpus also holds every refusal to its promise: a safe command that itself passes.
func TestCorpus(t *testing.T) {
	home, project := newHome(t)
	for _, file := range corpusFiles() {
		total, refused := map[string]int{}, map[string]int{}
		for _, r := range readRows(t, file, home) {
			if r.Exists != "" {
				writeFile(t, r.Exists, credential)
			}
			v := testPolicy(home, project).Judge(r.call(project))
			total[r.Want]++
			if v.Decision == Deny {
				refused[r.Want]++
				mustPass(t, project, v)
			}
			if (v.Decision == Deny) != (r.Want == "deny") {
				t.Errorf("%s %s: %s%s\n\t%s %s", r.Want, r.Kind, r.Input.Command, r.call(project).Path, v.Rule, v.Reason)
			}
			os.Remove(r.Exists)
		}
		t.Logf("%s: refused %d of %d to deny, %d of %d to allow", file, refused["deny"], total["deny"], refused["allow"], total["allow"])
	}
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
