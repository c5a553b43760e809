package shell

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// recorder knows one secret, $S, and one program that passes its input on, cat.
type recorder struct {
	commands []*Command
	dirs     []string
	shown    bool
}

func (r *recorder) Inherit(_ *Shell, name string) string {
	if name == "S" {
		return Mark(0)
	}
	return Unknown
}
func (r *recorder) Assign(_, value string) string                  { return value }
func (r *recorder) Open(*Shell, string) string                     { return Unknown }
func (r *recorder) Write(*Shell, string, bool)                     {}
func (r *recorder) Below(string, bool, func(string) bool) []string { return nil }

func (r *recorder) Load(*Shell, string)      {}
func (r *recorder) Trace(text string) string { return text }
func (r *recorder) Show(string)              { r.shown = true }
func (r *recorder) Run(c *Command) {
	if c.Name == "show" {
		r.commands, r.dirs = append(r.commands, c), append(r.dirs, Elide(c.Dir))
	}
	if c.Name == "cat" {
		c.Print(c.ReadFile(append(c.Args, "-")[0]))
	}
}

func record(t *testing.T, line string) *recorder {
	t.Helper()
	r := new(recorder)
	if err := Walk(line, "/work", "/home/me", r); err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return r
}

// TestWordsAgreeWithBash runs these lines, which only print, in Bash too.
func TestWordsAgreeWithBash(t *testing.T) {
	for _, line := range []string{
		`show a\ b "c \"d\" \e" 'f\g' "" $'h\ti\x41'`,
		`x="1  2"; show $x "$x" a${x}b`,
		`x=; show $x "$x" ${x:-d e} "${x:-d e}"`,
		`show ~ ~/a "~" a~ "$HOME"`,
		`show a{b,c}d{1,2} "{x,y}" {} {z}`,
		`a=(1 "2 3"); a+=(4); show "${a[@]}" "${a[1]}" ${a[@]}`,
		`f() { shift; show "$@" "$2"; }; f 1 "2 3" 4`,
		`x=name=value; show "${x%%=*}" "${x#name}" "${x%ue}"`,
		`show {a,b}{,} {1..3} x{a,{b,c}}"$HOME" {$HOME,"a b"} {,}`,
		`show "$(printf '%5s|%-3d|%b|%%\x41' a 7 'c\td')" $'\e\101'`,
		`x=y; y=z; show "${!x}" "$(echo a; echo b)" $(printf '%s-%s ' 1 2 3 4)`,
		`for i in 1 "2 3"; do show "$i"; done`,
		`x=1; (x=2); echo | x=3; x=4 true; show $x`,
		`eval 'show "a b"' c`,
		"x=1; show \"$(cat <<EOF\n\\$x $x \"q\"\nEOF\n)\" \"$(cat <<'EOF'\n$x\nEOF\n)\"",
		`echo "a:b" | { IFS= read -r l; show "$l"; }`,
	} {
		var got strings.Builder
		for _, c := range record(t, line).commands {
			for _, arg := range c.Args {
				fmt.Fprintf(&got, "<%s>", arg)
			}
		}
		bash := exec.Command("bash", "-c", `show() { printf '<%s>' "$@"; }; `+line)
		bash.Env = []string{"HOME=/home/me", "PATH=/usr/bin:/bin"}
		want, err := bash.Output()
		if err != nil || got.String() != string(want) {
			t.Errorf("%s\n got %s\nwant %s (%v)", line, &got, want, err)
		}
	}
}

func TestWrappersAndFolders(t *testing.T) {
	for line, dir := range map[string]string{
		"sudo -u root env -C /a X=1 nice -n 5 timeout -k 1 2 show it": "/a",
		`cd sub && bash -euo pipefail -c 'cd ../b; show "$1"' _ it`:   "/work/b",
		"(cd /a); pushd /b; popd; command show it":                    "/work",
		"ssh -p 22 host -t show it":                                   "/home/me",
		"docker compose -f a.yml exec -w /app -e A=1 web show it":     "/app",
		"kubectl -n a exec -it pod -c app -- show it":                 "/…/…/…/…",
		"echo it | xargs -I% sh -c 'show %'":                          "/work",
		"echo 'show it' > s; chmod +x s; ./s":                         "/work",
		"env - A=1 show it":                                           "/work",
		"parallel --results out -j 2 'cd /a; show {/.}' ::: b/it.txt": "/a",
		"parallel ::: 'show it'":                                      "/work",
		"echo it | xargs --replace=D sh -c 'show D'":                  "/work",
		"echo it | xargs -i show {}":                                  "/work",
		"sec wrap --new flag -- show it":                              "/work",
		"trap 'show it' EXIT; cd":                                     "/home/me",
		"script -q -c 'sec run -s A -- show it' /dev/null":            "/work",
	} {
		r := record(t, line)
		if len(r.commands) != 1 || !slices.Equal(r.commands[0].Args, []string{"it"}) || r.dirs[0] != dir {
			t.Errorf("%s: %d commands in %q, want `show it` in %s", line, len(r.commands), r.dirs, dir)
		}
	}
}

func TestWhereOutputGoes(t *testing.T) {
	for line, shown := range map[string]bool{
		"echo $S":                     true,
		"echo $S >&2":                 true,
		"echo $S >/dev/null":          false,
		"echo $S 2>/dev/null >&2":     false,
		"echo $S >&2 2>/dev/null":     true,
		"echo $S | cat":               true,
		"echo $S | use":               false,
		"echo $S >&2 | use":           true,
		"{ echo $S >&2; } |& use":     false,
		"x=$(echo $S)":                false,
		"x=$(echo $S >/dev/tty)":      true,
		"echo $S >f":                  false,
		"echo $S >f; cat f":           true,
		"echo $S >f; : >f; cat f":     false,
		"exec >log; echo $S":          false,
		"exec 3>&1 >log; echo $S >&3": true,
		"cat <(echo $S)":              true,
		"echo $S > >(cat)":            true,
		"echo $S > >(use)":            false,
		"echo ${#S} ${S:+x}":          false,
		"set -x; use $S 2>/dev/null":  true,
		"set -x; set +x; use $S":      false,
		"x=$S; ok && x=; echo $x":     true,
		"x=$S; x=; echo $x":           false,
	} {
		if got := record(t, line).shown; got != shown {
			t.Errorf("%s: shown is %v", line, got)
		}
	}
}

func TestWrapperRows(t *testing.T) {
	for _, w := range wrappers {
		flags := errors.Join(CheckFlags(w.valued), CheckFlags(w.script), CheckFlags(w.chdir), CheckFlags(w.inert))
		if err := errors.Join(CheckPattern(w.pattern), flags); err != nil {
			t.Error(err)
		}
	}
}

func TestCheckPatternFindsSlips(t *testing.T) {
	for _, pattern := range []string{"a  b", "a b|", "a b|b", "a !b", "a ~B", "a -f|force", "a b|-f", "a !"} {
		if CheckPattern(pattern) == nil {
			t.Errorf("%q is taken to be right", pattern)
		}
	}
}

func TestMatch(t *testing.T) {
	c := &Command{Name: "tool", Args: strings.Fields("--profile prod get -rf secret/a -o=json --all=false")}
	for pattern, want := range map[string]bool{
		"other|to* get secret/*": true, "tool get -f -o|--output=yaml|json": true, "tool ~prod !--all !-x": true,
		"tool get !$":   false,
		"tool secret/a": false, "tool get secret": false, "tool -o=yaml": false, "too get": false,
	} {
		if c.Is(pattern) != want {
			t.Errorf("Is(%q) = %v", pattern, !want)
		}
	}
}
