package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestStartupAssignments(t *testing.T) {
	for _, c := range []struct {
		text string
		want []string
	}{
		{"export A=one B='t w o' # C=three", []string{"1 A=one", "1 B=t w o"}},
		{"\ufeffexport A=one\r\n\r\n\t export  B=\"a;b#c\"\r\n", []string{"1 A=one", "3 B=a;b#c"}},
		{"A=one; export A", []string{"1 A=one"}},
		{"# export A=one\necho A=one\nalias a='A=one b'", nil},
		{"if [ -t 0 ]; then declare -x A=one; fi\ntrue && export B=two", []string{"1 A=one", "2 B=two"}},
		{"export A=$(pass show a) B=\"$(cat \"$f\")\" C=`cat c`",
			[]string{"1 A fetched", "1 B fetched", "1 C fetched"}},
		{"export A=$B C='$D' E=pa$word\nF=$(date)", []string{"1 A", "1 C=$D", "1 E=pa$word", "2 F"}},
		{"set -gx A one\nset -x B (pass b)\nsetenv C three\nset -e", []string{"1 A=one", "2 B fetched", "3 C=three"}},
		{"export A=\"first line\nsecond line\"\nexport B=two", []string{"1 A=first line", "3 B=two"}},
		{"export A=one \\\n  B=two", []string{"1 A=one", "2 B=two"}},
		{"[ -f ~/more.sh ] && . \"$HOME/more.sh\"; source ~/.bashrc", []string{"2 MORE=yes"}},
		{"source ${UNSET_HERE:-$HOME}/more.sh", []string{"2 MORE=yes"}},
		{"for f in ~/*.sh; do . $f; done", []string{"2 MORE=yes"}},
		{"source\nsource /dev/zero\nexport\nfor\nset -- ''", nil},
	} {
		home := t.TempDir()
		for _, name := range []string{"HOME", "ZDOTDIR", "XDG_CONFIG_HOME"} {
			t.Setenv(name, home)
		}
		for name, text := range map[string]string{".bashrc": c.text, "more.sh": "\nMORE=yes"} {
			if err := os.WriteFile(filepath.Join(home, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		var got []string
		for _, a := range startupAssignments(home) {
			text := fmt.Sprint(a.line, " ", a.name)
			if a.literal {
				text += "=" + a.value
			} else if a.fetched {
				text += " fetched"
			}
			got = append(got, text)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
	}
}
