package mask

import (
	"slices"
	"strings"
	"testing"
)

// A trigram is three bytes that are no filler, without case and in one base64 alphabet.
type trigram [3]byte

// plainByte returns c as it is in a trigram, or 0 for filler.
func plainByte(c byte) byte {
	switch {
	case dropped.has(c) || c == '-':
		return 0
	case c == '_':
		return '/'
	}
	return c | caseBit
}

// eachTrigram calls visit with every way of reading the text from an offset as the rest of a trigram.
func eachTrigram(text []byte, at int, read []byte, seen map[string]bool, visit func(trigram)) {
	if len(read) >= len(trigram{}) {
		visit(trigram(read))
		return
	}
	for depth, end := 0, at; depth <= maxDepth && at < len(text); depth++ {
		u := readUnit(text, at, depth)
		if u.end == end {
			continue
		}
		end = u.end
		longer := slices.Clip(read)
		for _, c := range u.appendTo(nil) {
			if plainByte(c) != 0 {
				longer = append(longer, plainByte(c))
			}
		}
		if key := string(rune(end)) + string(longer); !seen[key] {
			seen[key] = true
			eachTrigram(text, end, longer, seen, visit)
		}
	}
}

// slowFind is the tuned search's twin. It has no projection, sampling or filter: it reads the text in every
// way at every offset, and tries each place in each form that has the same three bytes. It also reads
// every line as part of a dump, with no sign of one.
func slowFind(m *Matcher, text []byte) []Match {
	s := newSearch(m, m.wholeIndex(false))
	defer s.release()
	s.begin(text)
	type place struct{ form, index int }
	places := map[trigram][]place{}
	for id := range s.forms {
		f := s.form(id)
		var last trigram
		var indexes [3]int
		for index := f.first; index < f.last; index++ {
			if c := plainByte(f.text[index]); c != 0 {
				last, indexes = trigram{last[1], last[2], c}, [3]int{indexes[1], indexes[2], index}
				places[last] = append(places[last], place{id, indexes[0]})
			}
		}
	}
	seen := map[string]bool{}
	for at := range text {
		for depth, end := 0, at; depth <= maxDepth; depth++ {
			u := readUnit(text, at, depth)
			if u.end == end || u.kind == colourUnit || plainByte(u.ascii()) == 0 {
				continue
			}
			end = u.end
			first := u.appendTo(nil)
			for i, c := range first {
				first[i] = plainByte(c)
			}
			clear(seen)
			eachTrigram(text, end, first, seen, func(read trigram) {
				for _, p := range places[read] {
					s.verify(p.form, point{end, p.index + len(first)})
				}
			})
		}
	}
	s.dump.begin(text, 0, nil)
	for !s.dump.open {
		s.dump.readDump(s.dump.read, func(decoded *decoding) bool { s.findInDecoded(decoded); return true })
	}
	s.takeInDumps()
	return merge(nil, s.hits)
}

var noise = []string{
	" ", "\n", "\r\n", "100%", `dir\`, `\n`, "&", "=", `", "`, "\x1b[0m", "«A»", "key: ",
	"~~~", "~~~~~~~~~~~~", "\x00\xff",
}

// scene returns a few values, and a text with whole, cut and damaged printings of them among noise.
// With laidOut, the printings include dumps, margins, pieces and changes of case.
func scene(seed uint64, laidOut bool) (*Matcher, string) {
	rng := seeded(seed)
	var values []Value
	for i := range 1 + rng.IntN(3) {
		values = append(values, Value{Name: string(rune('A' + i)), Data: []byte(fillIn(rng, pick(rng, templates[:8])))})
	}
	values = append(values, Value{Name: "PIN", Data: []byte(fillIn(rng, random(4+rng.IntN(4)))), Named: true})
	var text strings.Builder
	for range 1 + rng.IntN(4) {
		for range rng.IntN(3) {
			text.WriteString(fillIn(rng, pick(rng, noise)))
		}
		value := []rune(string(pick(rng, values).Data))
		switch rng.IntN(4) {
		case 0:
			from := rng.IntN(len(value))
			value = value[from:min(len(value), from+12+rng.IntN(10))]
		case 1:
			value[rng.IntN(len(value))] = '!'
		}
		switch {
		case laidOut:
			out, _ := layOut(rng, string(value))
			text.WriteString("\n" + out + "\n")
		case rng.IntN(3) == 0:
			text.WriteString(string(value))
		default:
			out, _ := printed(rng, string(value))
			text.WriteString(" " + out + " ")
		}
	}
	return New(values), text.String()
}

// hardScenes are the seeds at which the matcher and its twin have disagreed.
var hardScenes = []uint64{
	117, 152, 241, 567, 603, 690, 956, 1037, 1224, 1228, 1495, 1527, 1644, 1658, 2384, 2978, 3309, 4097, 4210,
	4241, 4281, 4553, 4631, 4809, 4878, 5327, 5685, 5748, 6105, 6275, 6316, 7493, 9384, 9678, 9964, 10896, 12811,
	19110, 20745, 22612, 22775, 23791, 24484, 26639, 27162, 31872, 33469, 37083,
}

// twinShare is how many times fewer seeds the twin is tried with.
const twinShare = 20

func TestAgreesWithSlowTwinUnderAnyChunking(t *testing.T) {
	matched, tried := 0, 0
	for seed := range seeds(*rounds/twinShare, hardScenes) {
		for _, laidOut := range []bool{false, true} {
			m, text := scene(seed, laidOut)
			want := slowFind(m, []byte(text))
			matched, tried = matched+len(want), tried+1
			if got := m.Find([]byte(text)); !slices.Equal(got, want) {
				t.Errorf("seed %d: %q\nfound %v\ntwin  %v", seed, text, got, want)
				continue
			}
			if got := m.find([]byte(text), m.shortlisted([]byte(text), uncut), uncut); !slices.Equal(got, want) {
				t.Errorf("seed %d: %q\nshortlisted %v\ntwin        %v", seed, text, got, want)
			}
			whole := string(Replace([]byte(text), want))
			if got := streamed(m, text, randomSizes(seeded(seed))); got != whole {
				t.Errorf("seed %d: %q\nstreamed %q\nwhole    %q", seed, text, got, whole)
			}
		}
	}
	if matched < tried {
		t.Errorf("only %d matches in %d scenes", matched, tried)
	}
}

// hardLongScenes are the seeds at which the two have disagreed amid a long text.
var hardLongScenes = []uint64{3820, 6912}

// The last rows of a text are always read in earnest, and only a long text is projected in blocks.
func TestAgreesWithSlowTwinAmidALongText(t *testing.T) {
	const line = "~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~\n"
	near, far := strings.Repeat(line, 3), strings.Repeat(line, worthPacking/len(line))
	for seed := range seeds(*rounds/twinShare, hardLongScenes) {
		m, text := scene(seed, seed%4 > 0)
		text = near + text + near
		want := string(Replace([]byte(text), slowFind(m, []byte(text))))
		before := far[:len(line)*int(seed%8)]
		if got := m.Masked(before + text + far); got != before+want+far {
			t.Errorf("seed %d: %q\nfound %q\ntwin  %q", seed, text, got[len(before):len(got)-len(far)], want)
		}
	}
}
