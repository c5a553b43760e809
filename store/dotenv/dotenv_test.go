package dotenv

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func outside(name string) (value string, ok bool) {
	value, ok = map[string]string{"A": "a", "EMPTY": "", "DOLLAR": "$A${A}", "_": "last", "word": "w"}[name]
	return value, ok
}

func TestValues(t *testing.T) {
	for text, want := range map[string]string{
		`P=pa$WORD1`:                     `pa$WORD1`,
		`P=$2b$10$abc`:                   `$2b$10$abc`,
		`P=$UNDEFINED`:                   `$UNDEFINED`,
		`P="pa$$word"`:                   `pa$$word`,
		`P=pa${ss`:                       `pa${ss`,
		`P='${OTHER}'`:                   `${OTHER}`,
		`P="\${OTHER}"`:                  `${OTHER}`,
		`P=ab#cd`:                        `ab#cd`,
		`P=#abcd`:                        `#abcd`,
		`P=ab #cd`:                       `ab`,
		"P=ab\t# it's \"quoted":          `ab`,
		`P= # nothing`:                   ``,
		`P="ab #cd" # comment`:           `ab #cd`,
		`P=two  words `:                  `two  words`,
		`P=" padded "`:                   ` padded `,
		"P=`Zk4 #9v`":                    `Zk4 #9v`,
		"P=`{\n\"a\": 'b'}` # c":         "{\n\"a\": 'b'}",
		"P=`open\n":                      "`open",
		`P=Wq9\$A`:                       `Wq9$A`,
		`P={"k":"a #b"} # c`:             `{"k":"a #b"}`,
		`P=["a #b", "\" #"]`:             `["a #b", "\" #"]`,
		`P=[a] # c`:                      `[a]`,
		`P="v"#old`:                      `v`,
		`P='v' # it's`:                   `v`,
		"P=v\nPASS_THROUGH\nDEBUG # a=b": `v`,
		`P=a=b==`:                        `a=b==`,
		`P=it's"so`:                      `it's"so`,
		`P=dir\new\`:                     `dir\new\`,
		`P='a\nb\'`:                      `a\nb\`,
		`P="a\nb\t\"c\"\\"`:              "a\nb\t\"c\"\\",
		`P="pa\ss"`:                      `pa\ss`,
		`P='it'\''s'`:                    `it's`,
		`P='it'"'"'s'`:                   `it's`,
		`  export   P = "v";`:            `v`,
		"P\u00a0=\u00a0v":                `v`,
		"P=v\r\n":                        `v`,
		"# old Mac\rP=v\r":               `v`,
		"P=caf\xe9":                      "caf\xe9",
		"set -a\nP=v\nexport P\n":        `v`,
		"P=\"a\r\n\r\n # b\r\nC=d\"\n":   "a\n\n # b\nC=d",
		"P='a\n  b\n' # end":             "a\n  b\n",
	} {
		entries, err := Parse(text)
		entries = slices.DeleteFunc(entries, func(e Entry) bool { return e.Bare })
		if err != nil || len(entries) != 1 || entries[0].Name != "P" || entries[0].Doubt != nil {
			t.Errorf("%q: got %v, %v", text, entries, err)
		} else if got, err := NewFiller(entries, outside).Fill(0); got != want {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestAnyTextSurvivesQuoting(t *testing.T) {
	double := strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`)
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringOf(rapid.RuneFrom([]rune("ab =#$'\"\\{}()`\n\té;"))).Draw(t, "value")
		for _, text := range []string{"'" + strings.ReplaceAll(value, "'", `'\''`) + "'",
			`"` + double.Replace(value) + `"`} {
			entries, err := Parse("P=" + text + " # it's\nQ=q\n")
			always := func(string) bool { return true }
			if err != nil || len(entries) != 2 || entries[0].Value != value || entries[0].Doubt != nil ||
				entries[0].Refers(always) || entries[0].IsCommand() {
				t.Fatalf("%q: got %+v, %v", text, entries, err)
			}
		}
	})
}

// fill returns what a text gives P, or the error.
func fill(t *testing.T, text string) string {
	t.Helper()
	entries, err := Parse(text)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	f := NewFiller(entries, outside)
	for i, e := range entries {
		if e.Name != "P" || !f.Stands(i) {
			continue
		}
		value, err := f.Fill(i)
		if fault, ok := errors.AsType[FillError](err); ok {
			return fmt.Sprintf("line %d: %v", entries[fault.Index].Line, err)
		}
		return value
	}
	return "not set"
}

func TestFillAgreesWithAShell(t *testing.T) {
	for _, text := range []string{
		`P=$A/${A}b`, `P="$A.$EMPTY."`, `P='$A'`, `P="\$A$A"`, `P=\$A\${A}$A`, `P=$DOLLAR`,
		`P=${NO:-d}${A:-d}${EMPTY:-d}${EMPTY-d}${NO-d}`, `P=${NO:-${NOR:-$A}}`, `P=${A:-${NO}}`, `P=${NO:-}`,
		`P=${A:+x}${EMPTY:+y}${EMPTY+z}${NO+w}`, `P=${A:?needed}`, `P="${NO:-a b:c/d}"`, `P=${P:-default}`,
		"B=1\nP=$B\nB=2", "P=1\nP=$P:2", "B='$A'\nP=$B", "B=$A\nC=${B}c\nP=$C$B",
	} {
		shell := exec.Command("sh", "-c", text+"\nprintf %s \"$P\"")
		shell.Env = []string{"A=a", "EMPTY=", "DOLLAR=$A${A}"}
		want, err := shell.Output()
		if got := fill(t, text); err != nil || got != string(want) {
			t.Errorf("%q: got %q, want %q (%v)", text, got, want, err)
		}
	}
}

func TestFillWhereAShellDiffers(t *testing.T) {
	var doubling, chain strings.Builder
	for i := range 200 {
		fmt.Fprintf(&doubling, "N%d=x$N%d$N%[2]d\n", i%40, i%40+1)
		fmt.Fprintf(&chain, "N%d=$N%d\n", i, i+1)
	}
	for text, want := range map[string]string{
		"A=file\nP=$A":                "a",
		"P=${LATER}\nLATER=l":         "l",
		"P=x$_-y":                     "x$_-y",
		"P=$(touch x)":                "$(touch x)",
		"P={\"k\": \"${A}\"}":         `{"k": "a"}`,
		"P=3000 #web8080":             "3000",
		"P":                           "not set",
		"P=${NO}":                     "line 1: nothing sets NO",
		"NO\nP=${NO}":                 "line 2: nothing sets NO",
		"P=${EMPTY:?say this}":        "line 1: nothing sets EMPTY",
		"P=${B}\nB=${P}":              "line 2: nothing sets P",
		"P=${A#a}":                    "does not fill in",
		"P=${{ secrets.A }}":          "does not fill in",
		"B='a'b\nP=$B":                "line 1: there is more after the quote",
		"P=$N0\n" + doubling.String(): "larger than 1 MB",
		"P=$N0\n" + chain.String():    "nested too deeply",
	} {
		got := fill(t, text)
		if isError := strings.HasPrefix(got, "line "); got != want && (!isError || !strings.Contains(got, want)) {
			t.Errorf("%.40q: got %.80q, want %q", text, got, want)
		}
	}
}

// FuzzFill checks that no text crashes the parser or the filler.
func FuzzFill(f *testing.F) {
	f.Add("A=\"b\\$\nc${B:-$A}\" # d\nexport E=`f`\nB={\"a\":1} #x\nC")
	f.Fuzz(func(_ *testing.T, text string) {
		entries, _ := Parse(text)
		filler := NewFiller(entries, outside)
		for i := range entries {
			if filler.Stands(i) {
				_, _ = filler.Fill(i)
			}
		}
	})
}
