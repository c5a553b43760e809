package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"

	"github.com/sec/sec/internal/paths"
)

// setUp writes the user's and a project's settings into a new home folder, and returns the project.
func setUp(t *testing.T, user, project string) string {
	home := paths.Resolved(t.TempDir())
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	for name, text := range map[string]string{
		".config/sec/config.yaml": user, "app/.sec.yaml": project, "app/.git/HEAD": "",
	} {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(home, "app")
}

func TestFilesAddUp(t *testing.T) {
	const user = `projects:
  ~/app: {rules: {a: ask}}
  ~/other: {rules: {b: deny, c: off}, secret_variables: OTHER}
rules: {a: off, b: off}
shapes:
  email: yes
  allow: [demo-value]
`
	const project = "secret_variables: ACME_*\nshapes: {email: false, phone: true, patterns: {acme: 'acme_[a-z]{8}'}}\n"
	for _, saved := range []string{user, "\ufeff" + strings.ReplaceAll(user, "\n", "\r\n"), "---\n" + user + "---\n"} {
		s := Load(setUp(t, saved, project)+"/sub/folder", "")
		want := Shapes{true, true, []Pattern{{"acme", "acme_[a-z]{8}"}}, []string{"demo-value"}}
		if !reflect.DeepEqual(s.Shapes, want) || len(s.Problems) > 0 {
			t.Errorf("got %+v", s)
		}
		if got := fmt.Sprint([]Action{s.Action("a"), s.Action("b"), s.Action("c")}); got != "[ask off deny]" {
			t.Errorf("the actions are %s", got)
		}
		if !s.SecretVariable("ACME_LOGIN") || s.SecretVariable("OTHER") {
			t.Errorf("the variables are %q", s.SecretVariables)
		}
	}
}

func TestAProjectCannotLoosen(t *testing.T) {
	s := Load(setUp(t, "", "allow_paths: [.env]\nrules: {a: off, b: ask}\n"+
		"shapes: {allow: [x]}\nprojects: {/: {rules: {a: off}}}\nsecret_paths: [x]\n"))
	if len(s.AllowPaths)+len(s.Rules)+len(s.Shapes.Allow) > 0 || len(s.Problems) != 5 || len(s.SecretPaths) == 0 {
		t.Errorf("got %+v", s)
	}
}

func TestProblemsNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"\nsecret_path: [a]":                     `line 2: unknown key "secret_path" (did you mean secret_paths?)`,
		"shapes:\n  emial: true":                 `line 2: unknown key "emial" (did you mean email?)`,
		"shapes:\n  email: maybe":                "line 2: expected true or false",
		"shapes:\n  patterns:\n    a: '(hidden'": "line 3: not a valid regular expression",
		"shapes:\n  patterns:\n    a: 'x*'":      "line 3: this pattern matches the empty text",
		"rules:\n  a: hidden":                    "line 2: a rule is set to deny, ask or off",
		"rules: [a]":                             "line 1: expected lines of the form",
		"refuse_commands:\n  - reason: hidden":   "line 2: this entry needs a command",
		"secret_paths:\n  - '[hidden'":           "line 2: not a valid path pattern",
		"secret_paths:\n  - *.pem":               "line 2: not valid YAML",
		"secret_paths:\n\t- hidden":              "line 2: not valid YAML",
		"secret_paths: &a [x]\nrules: *a":        "line 2: YAML aliases are not supported",
		"API_KEY=hidden":                         "line 1: expected lines of the form",
		"\"\\e[2J\": 1":                          `unknown key "\x1b[2J"`,
		strings.Repeat("#", maxFileSize+1):       "larger than 64 KB",
	} {
		got := fmt.Sprint(Load(setUp(t, "", text)).Problems)
		if !strings.Contains(got, want) || strings.Contains(got, "hidden") {
			t.Errorf("%.40q: got %s, want %s", text, got, want)
		}
	}
}

func TestASyntaxErrorLosesOnlyItsEntry(t *testing.T) {
	const user = `# mine
secret_variables:
- FIRST
- *_BROKEN
- LAST
projects:
  ~/app:
    rules: {a: ask}
  "~/other:
    rules: {a: off}
shapes: {email: true
rules:
  b: ask
`
	for _, saved := range []string{user, "\ufeff" + strings.ReplaceAll(user, "\n", "\r\n")} {
		s := Load(setUp(t, saved, ""))
		var lines []int
		for _, p := range s.Problems {
			lines = append(lines, p.Line)
		}
		got := fmt.Sprintln(s.SecretVariables, s.Action("a"), s.Action("b"), lines)
		if got != "[FIRST LAST] ask ask [4 9 11]\n" {
			t.Errorf("got %s with %v", got, s.Problems)
		}
	}
}

func TestAProjectsFileMustBeRegular(t *testing.T) {
	for _, create := range []func(string) error{
		func(path string) error { return syscall.Mkfifo(path, 0o600) },
		func(path string) error { return os.Symlink(UserFile(), path) },
	} {
		dir := setUp(t, "", "")
		os.Remove(dir + "/.sec.yaml")
		if err := create(dir + "/.sec.yaml"); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(Load(dir).Problems); !strings.Contains(got, "not a regular file") {
			t.Errorf("got %s", got)
		}
	}
}

func TestPaths(t *testing.T) {
	dir := setUp(t, "secret_paths: ['*.cred', ~/vault/, /etc/app/*.conf, deploy/keys]",
		"secret_paths: [prod.yml, config/live.*, ./top]")
	s := Load(dir)
	for path, want := range map[string]bool{
		"/x/y.cred": true, dir + "/../vault/a/b": true, "/etc/app/a.conf": true, "/x/deploy/keys/a": true,
		dir + "/a/prod.yml": true, dir + "/config/live.json": true, dir + "/top": true,
		"/x/prod.yml": false, dir + "/a/config/live.json": false, dir + "/a/top": false,
		dir + "/../vaulted": false, "/etc/app/a/b.conf": false,
	} {
		if s.SecretPaths.Match(filepath.Clean(path)) != want {
			t.Errorf("Match(%s) = %v", path, !want)
		}
	}
}
