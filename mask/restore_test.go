package mask

import (
	"encoding/hex"
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const editedValue = "Qm7Zt2LxtestVb4Nc8Hd3Jf6Kg1Rp5Sw"

// spelled writes the value for RAW, its hex for HEX, and it on two lines for WRAPPED and DEEPER.
var spelled = strings.NewReplacer("RAW", editedValue, "HEX", hex.EncodeToString([]byte(editedValue)),
	"WRAPPED", editedValue[:16]+"\n  "+editedValue[16:], "DEEPER", editedValue[:16]+"\n    "+editedValue[16:]).Replace

func viewOf(text string) *View {
	m := New([]Value{{Name: "T", Data: []byte(editedValue)}})
	return NewView(text, m.Find([]byte(text)), func(name string) bool { return name == "T" || name == "U" })
}

func TestWriteThroughAView(t *testing.T) {
	for _, c := range []struct {
		file, written, want string
		err                 error
	}{
		{file: "a\nuse RAW\n", written: "«T» and «T», «oui»", want: "RAW and RAW, «oui»"},
		{file: "a = RAW\nb = HEX\n", written: "b = «T»\nnew\na = «T» #\n", want: "b = HEX\nnew\na = RAW #\n"},
		{file: "a = RAW\nb = HEX\n", written: "b = «T»\n", want: "b = HEX\n"},
		{file: "a = RAW\nb = HEX\n", written: "a = «T»\nrenamed = «T»\n", want: "a = RAW\nrenamed = HEX\n"},
		{file: "[x]\nk: RAW\n[y]\nk: HEX\n", written: "[y]\nk: «T»\n[x]\nk: «T»\n", want: "[y]\nk: HEX\n[x]\nk: RAW\n"},
		{file: "-\nRAW\n-\nHEX\n-\n", written: "-\n«T»\n-\n«T»\n-\nend", want: "-\nRAW\n-\nHEX\n-\nend"},
		{file: "shows «T»\nkey RAW\n", written: "key «T»\nshows «T»\n", want: "key RAW\nshows «T»\n"},
		{file: "a: RAW\nb: HEX\n", written: "b = '«T»'\na = '«T»'\n", want: "b = 'HEX'\na = 'RAW'\n"},
		{file: "k: |\n  WRAPPED\n", written: "t:\n  k: |\n    «T»\n", want: "t:\n  k: |\n    DEEPER\n"},
		{file: "k: |\n  WRAPPED\n", written: "k: «T»\n", want: "k: WRAPPED\n"},
		{file: "a = RAW\n", written: "a = env.T\n", want: "a = env.T\n"},
		{file: "a = RAW\nb = HEX\n", written: "c = «T»\nd = «T»\n", err: ErrAmbiguous},
		{file: "a = RAW\nb = HEX\n", written: "c = «T»\n", err: ErrAmbiguous},
		{file: "a = RAW\nb = HEX\n", written: "c = «T»\na = «T»\n", err: ErrAmbiguous},
		{file: "-\nRAW\n-\nHEX\n-\n", written: "-\n«T»\n-\n", err: ErrAmbiguous},
		{file: "a = RAW\n", written: "«U»", err: ErrNotHeld},
		{written: "«T»", err: ErrNotHeld},
	} {
		got, err := viewOf(spelled(c.file)).Write(c.written)
		if got != spelled(c.want) || !errors.Is(err, c.err) {
			t.Errorf("%q over %q: got %q, %v", c.written, c.file, got, err)
		}
	}
}

func TestEditThroughAView(t *testing.T) {
	for _, c := range []struct {
		file, old, shown string
		everywhere       bool
		want             string
		err              error
	}{
		{file: "a = RAW\nb = HEX\n", old: "b = «T»", shown: "c = [«T»]", want: "a = RAW\nc = [HEX]\n"},
		{file: "k = 'RAW';", old: "'«T»'", shown: "env.T", want: "k = env.T;"},
		{file: "k = RAW\nend", old: "end", shown: "j = «T»", want: "k = RAW\nj = RAW"},
		{file: "k = RAW\n", old: "k = RAW", shown: "j = RAW", want: "j = RAW\n"},
		{file: "f(RAW) f(HEX)", old: "f(«T»)", shown: "g(«T»)", everywhere: true, want: "g(RAW) g(HEX)"},
		{file: "test: RAW # test", old: "test", shown: "live", everywhere: true, want: "live: RAW # live"},
		{file: "k = RAW", old: "absent", shown: "x", want: "k = RAW"},
		{file: "f(RAW) f(HEX)", old: "f(«T»)", shown: "g(«T»)", err: ErrAmbiguous},
		{file: "a = RAW\nb = HEX\nend", old: "end", shown: "c = «T»", err: ErrAmbiguous},
		{file: "k = RAW", old: "test", shown: "live", err: ErrCutsValue},
		{file: "k = RAW", old: "k=«T»", shown: "x", err: ErrNoPlace},
		{file: "k = RAW", old: "absent", shown: "«T»", err: ErrNoPlace},
		{file: "k = RAW", old: "«U»", shown: "x", err: ErrNotHeld},
	} {
		file := spelled(c.file)
		v := viewOf(file)
		old, written, err := v.Edit(spelled(c.old), spelled(c.shown), c.everywhere)
		if !errors.Is(err, c.err) {
			t.Errorf("%+v: got %v", c, err)
		}
		if got := strings.ReplaceAll(file, old, written); err == nil && (got != spelled(c.want) || got != v.Text()) {
			t.Errorf("%+v: the tool would write %q, and the view has %q", c, got, v.Text())
		}
	}
}

// However the lines of a view are moved, dropped or added to, each line that is kept gets its own bytes back.
func TestLinesKeepTheirOwnBytes(t *testing.T) {
	lines := []string{"a = RAW", "b = HEX", "c = «T»", "d = [RAW, HEX]", "plain", "", "e: 'HEX'"}
	shown := strings.NewReplacer("RAW", "«T»", "HEX", "«T»").Replace
	rapid.Check(t, func(t *rapid.T) {
		file := rapid.Permutation(lines).Draw(t, "file")
		edited := strings.Join(rapid.SliceOf(rapid.SampledFrom(append(lines, "new"))).Draw(t, "edited"), "\n")
		got, err := viewOf(spelled(strings.Join(file, "\n"))).Write(shown(edited))
		if err != nil || got != spelled(edited) {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}
