package mask

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"
)

// A screen is what a Writer has written so far.
type screen struct {
	sync.Mutex
	bytes.Buffer
}

func (s *screen) Write(p []byte) (int, error) {
	s.Lock()
	defer s.Unlock()
	return s.Buffer.Write(p)
}

func (s *screen) shows() string {
	s.Lock()
	defer s.Unlock()
	return s.String()
}

func write(t *testing.T, w io.Writer, text string) {
	t.Helper()
	if n, err := io.WriteString(w, text); n != len(text) || err != nil {
		t.Fatalf("wrote %d of %d bytes: %v", n, len(text), err)
	}
}

func TestWhatShowsAndWhen(t *testing.T) {
	for _, c := range []struct{ name, value, text, atOnce, afterSilence string }{
		{"a prompt", token, "Password: ", "Password: ", "Password: "},
		{"a question", token, "Continue? [y/N] ", "Continue? [y/N] ", "Continue? [y/N] "},
		{"a line", token, "All done.\n", "All done.\n", "All done.\n"},
		{"3 bytes from the start", token, "key=tok", "key=", "key=tok"},
		{"4 bytes from the start", token, "key=tok_", "key=", "key="},
		{"the same and a line break", token, "key=tok_\n", "", "key="},
		{"a line that may go on", token, "first\nmade: to\n", "first\n", "first\nmade: to\n"},
		{"7 bytes from inside", token, "key=" + token[9:16], "key=", "key=" + token[9:16]},
		{"8 bytes from inside", token, "key=" + token[9:17], "key=", "key="},
		{"a piece that has ended", token, "key=" + token[:9] + "!", "key=" + token[:9] + "!", "key=" + token[:9] + "!"},
		{"half an escape", token, "key=" + token[:6] + "%3", "key=", "key="},
		{"a whole value", token, "key=" + token, "key=", "key=«T»"},
		{"a token's label", "github_pat_" + token[4:], "on (github\n", "", "on (github\n"},
		{"4 bytes past the label", "github_pat_" + token[4:], "on (github_pat_" + token[4:8], "on (", "on ("},
		{"a public beginning", dbURL, "at (postgres://app:", "at (", "at (postgres://app:"},
		{"the secret after it", dbURL, "at (postgres://app:h7Gk", "at (", "at (postgres://app:"},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var out screen
				w := NewWriter(&out, matcherOf(c.value))
				write(t, w, c.text)
				if time.Sleep(silence - time.Millisecond); out.shows() != c.atOnce {
					t.Errorf("at once: %q, want %q", out.shows(), c.atOnce)
				}
				if time.Sleep(time.Hour); out.shows() != c.afterSilence {
					t.Errorf("after a silence: %q, want %q", out.shows(), c.afterSilence)
				}
				if err := w.Close(); err != nil || out.shows() != strings.Replace(c.text, token, "«T»", 1) {
					t.Errorf("at the end: %q, %v", out.shows(), err)
				}
			})
		})
	}
}

func TestSlowValueIsMaskedAfterItsFirstBytes(t *testing.T) {
	for _, c := range []struct{ value, text, want string }{
		{token, token, "tok«T»"},
		{token, token[9:], token[9:16] + "«T»"},
		{token, wrap(token, 20, "\n  "), "tok«T»"},
		{password, password, "k3X«T»"},
		{token, b64(token), "dG9«T»=="},
		{pem, pem[:len(pem)-len("\n-----END DEMO KEY-----")], "-----BEGIN DEMO KEY-----\nq8Z«T»"},
	} {
		synctest.Test(t, func(t *testing.T) {
			var out screen
			w := NewWriter(&out, matcherOf(c.value))
			for i := range len(c.text) {
				write(t, w, c.text[i:i+1])
				time.Sleep(2 * silence)
			}
			// A silence inside a match may split its marker in two, but shows nothing more.
			_ = w.Close()
			shown, _, _ := strings.Cut(c.want, "«")
			rest, ok := strings.CutPrefix(out.shows(), shown+"«T»")
			if !ok || strings.Trim(strings.ReplaceAll(rest, "«T»", ""), "\n= ") != "" {
				t.Errorf("%q became %q, want %q", c.text, out.shows(), c.want)
			}
		})
	}
}

// A dump or a log often comes a line at a time. The first row has 4 bytes of the value, and must wait for the next.
func TestSlowRowsAreMaskedAsQuickOnes(t *testing.T) {
	const text = "db_password=" + keyEnd + ";"
	printings := []string{underMargin(text, 16, margins[2]) + "\n"}
	for _, p := range dumpers {
		printings = append(printings, p.print(text))
	}
	for _, printing := range printings {
		synctest.Test(t, func(t *testing.T) {
			var out screen
			m := matcherOf(keyEnd)
			w := NewWriter(&out, m)
			for line := range strings.Lines(printing) {
				write(t, w, line)
				time.Sleep(2 * silence)
			}
			// With a byte to a line, the first three show.
			want := masked(m, printing)
			if err := w.Close(); err != nil || out.shows() != want && strings.Count(printing, "\n") < len(keyEnd) {
				t.Errorf("got\n%s\nwant\n%s", out.shows(), want)
			}
		})
	}
}

func TestSuspendedStreamGoesOnElsewhere(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out screen
		first, second := NewWriter(&out, matcherOf(token)), NewWriter(&out, matcherOf(token))
		write(t, first, "key="+token[:9])
		state, err := first.Suspend()
		if err := errors.Join(err, first.Close(), second.Resume(state)); err != nil {
			t.Fatal(err)
		}
		write(t, second, token[9:]+"!")
		err = second.Close()
		if err != nil || out.shows() != "key=«T»!" || !slices.Equal(second.Names(), []string{"T"}) {
			t.Errorf("got %q, names %q, error %v", out.shows(), second.Names(), err)
		}
	})
}

func TestWriteErrorsStopTheStream(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, closed := io.Pipe()
		reader.Close()
		w := NewWriter(closed, matcherOf(token))
		_, err := w.ReadFrom(rand.NewChaCha8([32]byte{}))
		if !errors.Is(err, io.ErrClosedPipe) || !errors.Is(w.Close(), io.ErrClosedPipe) {
			t.Errorf("got %v", err)
		}
	})
}

// A stuckWriter takes nothing until it is freed, and then fails.
type stuckWriter chan struct{}

func (freed stuckWriter) Write([]byte) (int, error) {
	<-freed
	return 0, io.ErrClosedPipe
}

func TestAStuckReaderBoundsWhatIsReadAhead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		out := make(stuckWriter)
		go func() {
			synctest.Wait()
			close(out)
		}()
		source := io.LimitReader(rand.NewChaCha8([32]byte{}), 4*maxAhead*readSize)
		n, err := NewWriter(out, matcherOf(token)).ReadFrom(source)
		if n > maxAhead*readSize || !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("read %d bytes, error %v", n, err)
		}
	})
}

func TestAllThatCameBeforeAReadErrorIsWritten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		text := strings.Repeat(strings.Repeat("a line of filler\n", 999)+token+"\n", 200)
		var out screen
		w := NewWriter(&out, matcherOf(token))
		_, err := w.ReadFrom(io.MultiReader(strings.NewReader(text), iotest.ErrReader(io.ErrUnexpectedEOF)))
		if !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("got error %v", err)
		}
		if err := w.Close(); err != nil || out.shows() != strings.ReplaceAll(text, token, "«T»") {
			t.Errorf("%d bytes became %d, error %v", len(text), len(out.shows()), err)
		}
	})
}

// Streams that are forever about to match must neither grow the carry nor take quadratic time,
// which at this size would be minutes.
func TestNearMatchesKeepTheCarryBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		run := strings.Repeat("a", 4000)
		for _, c := range []struct{ value, start, repeated string }{
			{token, "", token[9:24] + "!"},
			{token, "", token[9:24]},
			{token, token[9:24], "\n"},
			{token, token[9:24], "\x1b[0m"},
			{token, "", `\`},
			{token, "", "%\n"},
			{token, "", "\x1b["},
			{token, "", "&amp;"},
			{run + "b", "", "a"},
			{"b" + run, "", "a"},
			{`!\\\\\\` + token[4:12], "", strings.Repeat(`\`, 40) + token[4:12] + strings.Repeat("x", 400)},
			{token, "", "101, "},
			{token, "", "00000000: 746f 6b5f  tok_\n"},
			{token, "", "   t   o"},
			{token, "", "web-1 | " + token[9:14] + " |\n"},
			{pem, "", "-----BEGIN DEMO KEY-----\n"},
		} {
			text := c.start + strings.Repeat(c.repeated, (3*maxCarry)/len(c.repeated))
			var out screen
			w := NewWriter(&out, matcherOf(c.value))
			for chunk := range slices.Chunk([]byte(text), 1000) {
				write(t, w, string(chunk))
				w.mu.Lock()
				held := len(w.stream.window) - w.stream.live
				if w.mu.Unlock(); held > 2*maxCarry {
					t.Fatalf("%q: holding %d bytes", c.repeated, held)
				}
			}
			if err := w.Close(); err != nil || out.shows() != text {
				t.Errorf("%q: %d bytes became %d, error %v", c.repeated, len(text), len(out.shows()), err)
			}
		}
	})
}
