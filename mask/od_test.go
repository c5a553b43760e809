package mask

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

// An od prints as that program does, with one -t for each of its types. Of GNU's it has only what goes with c.
// The layout for macOS is that of FreeBSD's source, from which Apple's comes.
type od struct {
	types           []string
	macOS, noOffset bool
}

func (o od) print(s string) string {
	var out strings.Builder
	for at := 0; at < len(s); at += 16 {
		for i, kind := range o.types {
			offset, cells, size := fmt.Sprintf("%07o", at), o.cells(kind, s), 1
			if len(kind) > 1 {
				size = int(kind[1] - '0')
			}
			row := cells[at/size : min(len(cells), (at+16)/size)]
			if o.noOffset || i > 0 {
				offset = strings.Repeat(" ", len(offset))
			}
			switch {
			case o.macOS && kind == "c":
				offset += " "
			case o.macOS:
				offset += "  "
			case o.noOffset:
				offset = ""
			}
			out.WriteString(offset + strings.Join(row, ""))
			if o.macOS {
				out.WriteString(strings.Repeat(" ", cellWidth*(16-size*len(row))))
			}
			out.WriteString("\n")
		}
	}
	return out.String()
}

func (o od) cells(kind, s string) (cells []string) {
	if kind == "c" {
		return o.characters(s)
	}
	size := int(kind[1] - '0')
	for word := range slices.Chunk([]byte(s), size) {
		n := binary.LittleEndian.Uint64(slices.Concat(word, make([]byte, 8)))
		number := map[byte]string{
			'x': fmt.Sprintf("%0*x", 2*size, n), 'o': fmt.Sprintf("%0*o", (8*size+2)/3, n),
			'u': fmt.Sprint(n), 'd': fmt.Sprint(int64(n) << (64 - 8*size) >> (64 - 8*size)),
		}[kind[0]]
		cells = append(cells, fmt.Sprintf("%*s", cellWidth*size, number))
	}
	return cells
}

// The od of macOS shows a character beyond ASCII in the cell of its first byte, set right by its width on a screen.
func (o od) characters(s string) (cells []string) {
	for len(cells) < len(s) {
		rest := s[len(cells):]
		r, size := utf8.DecodeRuneInString(rest)
		switch named := strings.IndexByte("\x00\a\b\f\n\r\t\v", rest[0]); {
		case named >= 0:
			cells = append(cells, `  \`+"0abfnrtv"[named:named+1])
		case r >= ' ' && r <= '~', o.macOS && size > 1 && unicode.IsPrint(r):
			padding := "   "
			if unicode.Is(unicode.Han, r) {
				padding = "  "
			} else if unicode.Is(unicode.Mn, r) {
				padding = "    "
			}
			cells = append(append(cells, padding+string(r)), slices.Repeat([]string{"  **"}, size-1)...)
		default:
			cells = append(cells, fmt.Sprintf(" %03o", rest[0]))
		}
	}
	return cells
}

func randomBytes(rng *rand.Rand, n int) string {
	value := make([]byte, n)
	for i := range value {
		value[i] = byte(rng.IntN(256))
	}
	// A match leaves the blanks and quotes at the ends of a value.
	value[0], value[n-1] = value[0]|0x80, value[n-1]|0x80
	return string(value)
}

// fault masks od's output for a value, at the end of a text or amid one, and says what went wrong.
// Only offsets and a word's filling may be left.
func (o od) fault(rng *rand.Rand, value string) string {
	before, after := "", ""
	if rng.IntN(2) == 0 {
		before, after = strings.Repeat("~", 100+rng.IntN(64))+"\n", strings.Repeat("more words\n", 30)
	}
	m, text := New([]Value{{Name: "PASSWORD", Data: []byte(value)}}), before+o.print(value)+after
	got := masked(m, text)
	left, keepsBefore := strings.CutPrefix(got, before)
	left, keepsAfter := strings.CutSuffix(left, after)
	left = offsetsAndFilling.ReplaceAllString(left, "")
	if strings.Trim(left, " \n") != "" || !keepsBefore || !keepsAfter || got == text {
		return fmt.Sprintf("%+v: %q\nbecame %q", o, text, got)
	}
	if slow := streamed(m, text, randomSizes(rng)); slow != got {
		return fmt.Sprintf("%+v: %q\nstreamed %q\nwant     %q", o, text, slow, got)
	}
	return ""
}

var offsetsAndFilling = regexp.MustCompile(`(?m)^0000\d{3}|0*«PASSWORD»`)

func TestRowsOfCharactersAreMasked(t *testing.T) {
	for seed := range seeds(*rounds/2, []uint64{1209, 3746, 4036}) {
		rng := seeded(seed)
		o := od{types: []string{"c"}, macOS: rng.IntN(2) == 0, noOffset: rng.IntN(2) == 0}
		fault := o.fault(rng, pick(rng, []string{
			randomBytes(rng, 8), randomBytes(rng, 16), randomBytes(rng, 9+rng.IntN(60)), fillIn(rng, random(40)),
			fillIn(rng, "~~ ~ ~~ ~ ~~ ~"), fillIn(rng, "~ä~~ö~ß~é~"), fillIn(rng, "~~密码~e\u0301~~~"),
		}))
		if fault != "" {
			t.Errorf("seed %d, %s", seed, fault)
		}
	}
}

func TestEachTypeOfTheOdOfMacOSIsMasked(t *testing.T) {
	types := strings.Fields("x1 x2 x4 x8 o1 o2 o4 o8 u1 u2 u4 u8 d2 d4 d8 o1,c c,x1")
	// Amid text, -An shows no sign of a dump if no three decimal words in a row have one width.
	knownFailures := []uint64{10504, 29819}
	for seed := range seeds(*rounds/2, append([]uint64{894, 923, 1340, 2058, 2937, 5093}, knownFailures...)) {
		rng := seeded(seed)
		o := od{types: strings.Split(pick(rng, types), ","), macOS: true}
		// With no offset, words of eight bytes are read only in hex.
		o.noOffset = rng.IntN(2) == 0 && !slices.Contains([]string{"o8", "u8", "d8"}, o.types[0])
		fault := o.fault(rng, pick(rng, []string{
			randomBytes(rng, 32), fillIn(rng, random(16+rng.IntN(40))), fillIn(rng, "~ä~~ö~ß~~密码~e\u0301~~"),
		}))
		if isKnown := slices.Contains(knownFailures, seed); isKnown != (fault != "") {
			t.Errorf("seed %d, known to fail: %t. %s", seed, isKnown, fault)
		}
	}
}

func TestShortRowOfNumbersIsNoLabelInAJSONString(t *testing.T) {
	for length := 17; length < 32; length++ {
		value := keyLine1[:length]
		text := `{"o":"` + inJSON(od{types: []string{"x1", "c"}}.print(value+"\n"))
		left := strings.NewReplacer("«T»", "", `\\n`, "", `\n`, "", "0000000", "", "0000020", "", "0a", "")
		if got := masked(matcherOf(value), text); strings.TrimSpace(left.Replace(got)) != `{"o":"` {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestShortRowOfDigitsIsNoRowOfNumbers(t *testing.T) {
	for _, value := range []string{"74104009346513112", "3543875721206404548"} {
		if fault := (od{types: []string{"c", "x2"}}).fault(seeded(1), value); fault != "" {
			t.Error(fault)
		}
	}
}

// As od -w prints them, or tr -d '\n' leaves them.
func TestRowOfAnyWidthIsMasked(t *testing.T) {
	for seed := range seeds(*rounds/20, nil) {
		rng := seeded(seed)
		filler := func() string { return strings.Repeat("<>", pick(rng, []int{3, 250, 3000})+rng.IntN(12)) }
		value := fillIn(rng, random(25))
		row := od{}.characters(filler() + value + filler())
		m, text := matcherOf(value), pick(rng, []string{"", "0000000"})+strings.Join(row, "")+"\n"
		got := masked(m, text)
		if left := strings.Trim(strings.ReplaceAll(got, "«T»", ""), "0<> \n"); left != "" || got == text {
			t.Errorf("seed %d: %.200q shows", seed, left)
		}
		if streamed(m, text, randomSizes(rng)) != got {
			t.Errorf("seed %d: a stream is masked otherwise", seed)
		}
	}
}
