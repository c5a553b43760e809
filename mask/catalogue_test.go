package mask

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sec/sec/internal/corpus"
)

func TestShortTextsCompileOnlyWhatTheyMayHold(t *testing.T) {
	values := corpus.Mixed(1000)
	m := New(named(values))
	for _, i := range []int{0, 1, 2, 4, 999} {
		text := fmt.Sprintf("got %s, %s, %x.", values[i], b64(values[i])[:len(values[i])/3*4], values[i])
		first := Match{4, 4 + len(values[i]), fmt.Sprint("SECRET_", i)}
		if got := m.Find([]byte(text)); len(got) < 2 || got[0] != first {
			t.Errorf("value %d: found %v", i, got)
		}
	}
	if got := m.FindCut([]byte("cut at "+values[6][:4]), AtEnd); len(got) != 1 {
		t.Errorf("a stub: found %v", got)
	}
	if m.compiled() {
		t.Error("a few short texts compiled every value")
	}
	for range 2 * compileCost {
		if len(m.Find([]byte("stdout"))) > 0 || len(m.Find([]byte(values[2]))) != 1 || m.compiled() {
			t.Fatal("a text that came again was judged otherwise, or compiled every value")
		}
	}
	for i := range 2 * compileCost {
		m.Find(fmt.Append(nil, "one of very many: ", i))
	}
	if !m.compiled() {
		t.Error("very many texts did not")
	}
}

func TestShortlistFindsEveryStub(t *testing.T) {
	found := 0
	for seed := range seeds(*rounds, nil) {
		rng := seeded(seed)
		value := fillIn(rng, pick(rng, templates))
		m := matcherOf(value)
		encoder, escaper := pick(rng, encoders), pick(rng, escapers)
		whole := []rune(encoder.print(value))
		n := rng.IntN(min(len(whole), 1<<(3+rng.IntN(3))))
		head, tail := escaper.print(string(whole[:n])), escaper.print(string(whole[len(whole)-n:]))
		cut, how := pick(rng, []Cut{AtEnd, AtStart}), []string{encoder.name, escaper.name}
		// What lies next to a stub may make an escape with its bytes.
		before := pick(rng, []string{" ", " ", `\`, `\x`, `\u00`, "%", "%4", "%25", "&#"})
		after := pick(rng, []string{";", ";", "n", "1", "41", "amp;"})
		text := []byte(map[Cut]string{AtEnd: "cut: " + before + head, AtStart: tail + after + " cut"}[cut])
		want := m.find(text, m.wholeIndex(false), cut)
		found += len(want)
		if got := m.find(text, m.shortlisted(text, cut), cut); !slices.Equal(got, want) {
			t.Errorf("seed %d, %q of %q: %q has %v, want %v", seed, how, value, text, got, want)
		}
	}
	if found < *rounds/10 {
		t.Errorf("only %d stubs", found)
	}
}

func TestShortlistFindsAStubThatBeginsInsideAnEscape(t *testing.T) {
	for text, value := range map[string]string{
		`dir\n%517x`:  "nQ7x7Kq9zW3pL8vB2mD4",
		"100%41%40x":  "41@x7Kq9zW3pL8vB2mD4",
		"cut %25dFMv": "tS/jIOYf0aBQogQ5#C",
	} {
		m := matcherOf(value)
		if got := m.find([]byte(text), m.shortlisted([]byte(text), AtEnd), AtEnd); len(got) != 1 {
			t.Errorf("%q has %v", text, got)
		}
	}
}

func TestAShortStreamCompilesLittle(t *testing.T) {
	values := corpus.Tokens(1000)
	synctest.Test(t, func(t *testing.T) {
		var out screen
		m := New(named(values))
		w := NewWriter(&out, m)
		write(t, w, "got "+values[7]+"\n")
		if err := w.Close(); err != nil || out.shows() != "got «SECRET_7»\n" || m.compiled() {
			t.Errorf("got %q, error %v, compiled %v", out.shows(), err, m.compiled())
		}

		out.Reset()
		w = NewWriter(&out, m)
		write(t, w, "Password: ")
		if time.Sleep(3 * silence); out.shows() != "Password: " {
			t.Errorf("a prompt shows as %q", out.shows())
		}
	})
}

func TestTheEndOfAShortStreamDoesNotWaitForTheCompiler(t *testing.T) {
	values := corpus.Mixed(1000)
	filler := strings.Repeat("a line of filler\n", 4000)
	m := New(named(values))
	compiling, finish := make(chan struct{}), make(chan struct{})
	defer close(finish)
	go m.compile.Do(func() {
		close(compiling)
		<-finish
	})
	<-compiling

	var out screen
	w := NewWriter(&out, m)
	if _, err := w.ReadFrom(strings.NewReader(filler + values[7])); err != nil {
		t.Fatal(err)
	}
	time.Sleep(3 * silence) // whether or not that is long enough, nothing may block
	if err := w.Close(); err != nil || out.shows() != filler+"«SECRET_7»" {
		t.Errorf("got %d bytes, error %v", len(out.shows()), err)
	}
}

// The needle of a key's whole file is one of its lines.
func TestShortlistFindsAKeyFileAsTheIndexDoes(t *testing.T) {
	found := 0
	for seed := range seeds(*rounds/10, nil) {
		rng := seeded(seed)
		body := wrap(b64(randomBytes(rng, 200+rng.IntN(400))), 64, pick(rng, lineBreaks))
		file := "-----BEGIN KEY-----\n" + body + "\n-----END KEY-----"
		if whole := partsOf([]byte(file))[0]; len(whole.telling()) > 64 {
			t.Fatalf("seed %d: the needle is %q", seed, whole.telling())
		}
		m, printed := matcherOf(file), pick(rng, escapers).print(pick(rng, encoders).print(file))
		if rng.IntN(2) == 0 {
			printed, _ = layOut(rng, file)
		}
		text := []byte(printed)
		want := m.find(text, m.wholeIndex(false), uncut)
		found += len(want)
		if got := m.find(text, m.shortlisted(text, uncut), uncut); !slices.Equal(got, want) {
			t.Errorf("seed %d: %q has %v, want %v", seed, text, got, want)
		}
	}
	if found < *rounds/20 {
		t.Errorf("only %d matches", found)
	}
}

func TestEachIntroducerIsRespellable(t *testing.T) {
	for c := range 256 {
		if want := introducers.has(byte(c)) || c > 0x7f; isRespellable([]byte{'a', byte(c)}) != want {
			t.Errorf("%q is not judged %v", byte(c), want)
		}
	}
}
