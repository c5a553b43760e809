package shape

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/sec/sec/internal/corpus"
	"github.com/sec/sec/mask"
)

// medley strings together cases, pieces of cases and loose punctuation.
func (g generator) medley() string {
	pick := func(from []string) string { return from[g.IntN(len(from))] }
	var text strings.Builder
	for range 1 + g.IntN(12) {
		var piece string
		switch g.IntN(8) {
		case 0, 1:
			surrounding := pick(slices.Concat(bareSurroundings, namedSurroundings))
			piece = strings.Replace(surrounding, "@", samples[g.IntN(len(samples))].template, 1)
		case 2, 3, 4:
			piece = pick(slices.Concat(contextCases, personalCases, leftAlone, configuredCases))
			piece = marked.ReplaceAllString(piece, "$2")
		case 5:
			layout := pick([]string{"file", "env", "grep", "removed", "source", "array"})
			piece = keyLayouts[layout](g.keyLines("PRIVATE KEY", g.IntN(14)))
		case 6:
			piece = strings.Repeat(pick(hostile), g.IntN(40))
		}
		if piece = g.expand(piece); g.IntN(4) == 0 {
			piece = piece[:g.IntN(len(piece)+1)]
		}
		text.WriteString(piece + pick([]string{"", " ", "\n", "\n", "\r\n", `"`, `\`, "'", "\x1b[0m", "=", ","}))
	}
	return layers[g.IntN(len(layers))](text.String())
}

// checkInvariants holds for any text: cuts do not matter, nor does the sieve, and JSON stays valid.
func checkInvariants(t *testing.T, d *Detector, text []byte, seed uint64) {
	t.Helper()
	g, whole := newGenerator(seed), find(d, text)
	largest := []int{1, 7, 100, 3000}[g.IntN(4)]
	cut := stream(d, text, func() (int, mask.Flow) { return 1 + g.IntN(largest), mask.Flowing })
	if !slices.Equal(cut, whole) {
		t.Fatalf("%q\nwhole: %v\nin pieces of up to %d: %v", text, whole, largest, cut)
	}

	sieved := newScan(text, 0, mask.Ended, &Options{})
	everywhere := &scan{text: sieved.text, flow: mask.Ended, colours: sieved.colours}
	everywhere.tryEverywhere(loadTables(), 0, len(everywhere.text))
	sieved.dropInner()
	everywhere.dropInner()
	if !slices.EqualFunc(sieved.found, everywhere.found, func(a, b finding) bool { return a.extent == b.extent }) {
		t.Fatalf("%q\nsieved: %v\nevery place tried: %v", text, sieved.found, everywhere.found)
	}

	document := quote(string(text))
	got := masked(d, `{"a":`+document+`,"b":[`+document+`]}`)
	if !json.Valid([]byte(got)) || !strings.Contains(got, `,"b":["`) {
		t.Fatalf("%s\nis no longer JSON: %s", document, got)
	}
}

func TestInvariants(t *testing.T) {
	for seed := range uint64(400) {
		text := []byte(newGenerator(seed).medley())
		checkInvariants(t, []*Detector{plain, configured}[seed%2], text, seed)
	}
}

// shortCases returns the cases and rows of a few lines, filled in.
func (g generator) shortCases(t testing.TB) (texts []string) {
	for _, c := range slices.Concat(contextCases, personalCases, configuredCases, leftAlone, hostile) {
		texts = append(texts, g.expand(marked.ReplaceAllString(c, "$2")))
	}
	for _, r := range contextRows(t) {
		texts = append(texts, g.fillIn(r).Text)
	}
	return slices.DeleteFunc(texts, func(text string) bool { return len(text) >= 200 })
}

var wordsAndSigns = regexp.MustCompile(`\w+|\W`)

// People leave a value out, or put a comment in its place, and the rule that expects one must cope.
func TestCasesWithAPartReplaced(t *testing.T) {
	fillers := []string{"", "", " ", "  ", "\t", "\n", "\r\n", "# later", `""`, "'", `\`, "%", "é", "-", "=", ":", "@"}
	g := newGenerator(21)
	for _, text := range g.shortCases(t) {
		for range *rounds {
			parts := wordsAndSigns.FindAllString(text+"\n", -1)
			for range 1 + g.IntN(2) {
				at := g.IntN(len(parts))
				parts = slices.Replace(parts, at, min(len(parts), at+g.IntN(4)), fillers[g.IntN(len(fillers))])
			}
			checkInvariants(t, []*Detector{plain, configured}[g.IntN(2)], []byte(strings.Join(parts, "")), g.Uint64())
		}
	}
}

func FuzzDetect(f *testing.F) {
	g := newGenerator(14)
	for _, text := range g.shortCases(f) {
		f.Add([]byte(text), g.Uint64())
	}
	f.Fuzz(func(t *testing.T, text []byte, seed uint64) {
		checkInvariants(t, []*Detector{plain, configured}[seed%2], text, seed)
		// Pauses may change the results, but not break the contract.
		stream(configured, text, func() (int, mask.Flow) { return 1 + int(seed%5), mask.Idle })
	})
}

// The writer's clock stands still, so it never takes the stream for idle.
func TestThroughAWriter(t *testing.T) { synctest.Test(t, throughAWriter) }

func throughAWriter(t *testing.T) {
	matcher := mask.New(nil).With(plain)
	for seed := range uint64(300) {
		g := newGenerator(seed)
		text := []byte(g.medley())
		var out bytes.Buffer
		w := mask.NewWriter(&out, matcher)
		for piece := range slices.Chunk(text, 1+g.IntN(90)) {
			if _, err := w.Write(piece); err != nil {
				t.Fatal(err)
			}
		}
		w.Close()
		if want := mask.Replace(text, matcher.Find(text)); !bytes.Equal(out.Bytes(), want) {
			t.Fatalf("%q\nwritten: %q\nwhole:   %q", text, out.Bytes(), want)
		}
	}
}

func TestIdle(t *testing.T) {
	g := newGenerator(10)
	// What follows the ¦ has to wait.
	for _, c := range []string{
		"Password: ¦", "Password:¦", "Enter API key: ¦", "ann@host's password: ¦", "Password: ****¦",
		"Paste your token here¦", "ann@auth:~$ ¦",
		"Continue? [y/N]¦", "Listening on http://localhost:3000¦", "downloaded 45391488¦", "Region: ASIA¦",
		"npm_config¦", "\x1b[3¦", "sk¦",
		"-----BEGIN PRIVATE KEY-----\n«private-key:3f9a1c2e»\n¦", "-----BEGIN PRIVATE KEY-----\n{B48}\nann@host:~$ ¦",
		"using ¦ghp_", "using ¦ghp_{a9}", "¦AKIA{U5}", "¦eyJhbGciOiJIUzI1NiJ9.eyJ{a9}", "API_KEY=¦{a3}",
		`"password": "¦{a9}`, "Authorization: Bearer ¦{a4}",
		"postgres://app:¦x{a4}", "¦4539 1488 03", "-----BEGIN PRIVATE KEY-----\n¦{B48}\n",
		"-----BEGIN PRIVATE KEY-----\n¦{a5}",
	} {
		shown, held, _ := strings.Cut(g.expand(c), "¦")
		if _, undecided := plain.Detect(nil, []byte(shown+held), 0, mask.Idle); undecided != len(shown) {
			t.Errorf("%q: shows %q", c, (shown + held)[:undecided])
		}
	}
}

// A program that pauses after every byte gives away a token's first bytes, and no more.
func TestSlowWriter(t *testing.T) {
	g := newGenerator(11)
	for _, template := range []string{
		"ghp_{a36}", "sk-ant-api03-{u95}", "AKIA{U16}", "API_KEY={h32}", "xoxb-{d12}-{a24}",
	} {
		text := []byte("see " + g.expand(template) + " there\n")
		want := find(plain, text)[0]
		shown := 0
		for end := 1; end <= want.End; end++ {
			_, shown = plain.Detect(nil, text[:end], shown, mask.Idle)
		}
		if rest, _ := plain.Detect(nil, text, shown, mask.Idle); shown > want.Start+6 || !slices.Contains(rest, want) {
			t.Errorf("%s: showed %q, then found %v", template, text[:shown], rest)
		}
	}
}

func TestLongValues(t *testing.T) {
	g := newGenerator(12)
	for _, start := range []string{"TOKEN=", `"token": "`, "ghp_", "-----BEGIN PRIVATE KEY-----\n", "https://a:"} {
		text := []byte(start + g.text(base62, 2*mask.MaxHold) + "@host\n")
		whole := find(plain, text)
		cut := stream(plain, text, func() (int, mask.Flow) { return 1000, mask.Flowing })
		if !slices.Equal(cut, whole) {
			t.Errorf("%q: whole %v, in pieces %v", start, whole, cut)
		}
		if start != "https://a:" && (len(whole) != 1 || whole[0].End < 20<<10) {
			t.Errorf("%q: found %v", start, whole)
		}
	}
}

// The two forms let different places through by chance, so they are compared after the index has had its say.
func TestVectorSieveEqualsPortable(t *testing.T) {
	tables := loadTables()
	places := func(p *planes, text []byte, size int) (all [3][]uint16) {
		buffer := make([]uint16, batchSize+blockSize)
		for k, x := range []*index{&tables.literals, &tables.prefixes, nil} {
			plane := [][]byte{p[planeLiteral][marginBefore/8:], p[planeVendor][:], p[planeFigure][:]}[k]
			all[k] = slices.DeleteFunc(slices.Clone(list(buffer, plane, size)), func(i uint16) bool {
				gram := binary.LittleEndian.Uint32(text[marginBefore+i:])
				isAnchor := func(e indexEntry) bool { return gram&e.mask == e.gram }
				return x != nil && !slices.ContainsFunc(x.entries[1:], isAnchor)
			})
		}
		return all
	}
	for seed := range uint64(500) {
		g := newGenerator(seed)
		text := slices.Concat([]byte(g.medley()), g.bytes(200))
		size := min(batchSize, (len(text)-marginBefore-marginAfter)/blockSize*blockSize)
		text = text[:marginBefore+size+marginAfter]
		var fast, portable planes
		tables.fillPlanes(&fast, text)
		tables.portable().fillPlanes(&portable, text)
		if a, b := places(&fast, text, size), places(&portable, text, size); !reflect.DeepEqual(a, b) {
			t.Fatalf("%q\nvector:   %v\nportable: %v", text, a, b)
		}
	}
}

// A new anchor in the wrong bucket can let a quarter of all places through, which only makes the detector slow.
func TestSievePassesFewPlaces(t *testing.T) {
	const size, maxShare = 1 << 20, 0.06
	tables := loadTables()
	for _, kind := range []string{"base64", "json"} {
		text, err := corpus.Text(kind, size, nil)
		if err != nil {
			t.Fatal(err)
		}
		passed, buffer := 0, make([]uint16, batchSize+blockSize)
		for ; len(text) >= marginBefore+batchSize+marginAfter; text = text[batchSize:] {
			var p planes
			tables.fillPlanes(&p, text[:marginBefore+batchSize+marginAfter])
			passed += len(list(buffer, p[planeLiteral][marginBefore/8:], batchSize))
		}
		if share := float64(passed) / size; share == 0 || share > maxShare {
			t.Errorf("%s: the literals pass %.1f%% of all places; regroup literalGroups", kind, 100*share)
		}
	}
}
