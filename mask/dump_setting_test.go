package mask

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// The end of a text is always read for a dump, so each of these is followed by prose. What the two
// values show differs, and is the same once it is masked: at any alignment, and a byte at a write.
func TestDumpsInAnySetting(t *testing.T) {
	type layout = func(string) string
	quoted := func(s string) string { return `"` + inJSON(s) + `"` }
	after := func(prefix string) layout { return func(s string) string { return prefix + s } }
	before := func(suffix string) layout { return func(s string) string { return s + suffix } }
	inLine := func(s string) string { return "KEY=" + s + "\nmore" }
	withCRLF := func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }
	under := func(margin string) layout {
		return func(s string) string { return margin + strings.ReplaceAll(s, "\n", "\n"+margin) }
	}
	cells, bareCells := od{types: []string{"c"}}.print, od{types: []string{"c"}, noOffset: true}.print
	narrowCells := inRows(4, func(offset int, row []byte) string {
		return fmt.Sprintf("%07o", offset) + strings.TrimSuffix(bareCells(string(row)), "\n")
	})
	withBytes := inRows(16, func(offset int, row []byte) string {
		return fmt.Sprintf("%07o%s%8s", offset, bareCells(string(row)), "") + listed("", " ", "", decimal)(string(row))
	})
	namedCells := func(s string) string {
		filling := strings.Repeat(" nul del", 8)
		return "0000000" + filling + strings.ReplaceAll(bareCells(s), "\n", "") + filling + "\n"
	}
	dashed := listed("", "-", "", func(c byte) string { return fmt.Sprintf("%02X", c) })
	words := func(s string) string { return wordsOf(" %04x", []byte(s+s)) }
	onMacOS, unended := od{types: []string{"c"}, macOS: true}.print, func(s string) string { return s[:len(s)-1] }
	afterSum, list := after("0123456789abcdef0123456789abcdef01234567\n"), listed("[", ",", "]", decimal)
	indented := func(by string) layout { return listed("[\n"+by, ",\n"+by, "\n]", decimal) }
	inBoth := func(s string) string { return `{"bytes":` + list(s) + `,"od":` + quoted(cells(s)) + "}" }
	record := after(`{"type":"tool_result","tool_use_id":"call_abcdefghijklmnop","stdout":`)

	letters := [2]string{"woroqdmsxzjkvtpuhy", "xjqtyhvkdpwzrmeosu"}
	short, digits := [2]string{"woroqdmz", "xjqtyhvk"}, [2]string{"30620278683873", "59174416950248"}
	for name, c := range map[string]struct {
		values [2]string
		steps  []layout
	}{
		"cells late in a line":               {letters, []layout{cells, quoted, record}},
		"bare cells late in a line":          {letters, []layout{bareCells, quoted, record}},
		"cells under a long margin":          {letters, []layout{cells, under(strings.Repeat("worker ", 20))}},
		"cells and bytes under a time":       {letters, []layout{withBytes, under("1700000000 ")}},
		"cells on macOS, late in a line":     {letters, []layout{onMacOS, quoted, record}},
		"cells that end a string":            {short, []layout{bareCells, unended, quoted}},
		"cells in a string in a string":      {letters, []layout{after("\"\\\n"), cells, quoted, quoted}},
		"cells with CRLF":                    {short, []layout{inLine, cells, withCRLF}},
		"cells with CRLF in a string":        {short, []layout{inLine, cells, withCRLF, quoted}},
		"cells after blank ones":             {letters, []layout{after(strings.Repeat(" ", 14)), cells}},
		"narrow cells after blank ones":      {letters, []layout{after("a b c "), narrowCells}},
		"cells of digits after a sum":        {digits, []layout{bareCells, afterSum}},
		"cells of od -a with del":            {letters, []layout{namedCells}},
		"dashed hex after a comma":           {letters, []layout{dashed, after("name,")}},
		"dashed hex after a list":            {short, []layout{dashed, after("ports 80, 443,\n")}},
		"dashed hex after a byte":            {short, []layout{dashed, after("180,\n")}},
		"a list after what is no byte":       {short, []layout{listed("[443,", ",", "]", decimal)}},
		"words after a list":                 {short, []layout{words, after("ports 80, 443,\n")}},
		"a list before cells":                {letters, []layout{list, before("   Y   N   N   Y")}},
		"a short list before cells":          {short, []layout{list, before("   1   0   0   1")}},
		"a list before what starts as cells": {letters, []layout{list, before("   a   b   c   d is the answer")}},
		"a list and cells in one record":     {letters, []layout{inBoth}},
		"a list after an index":              {[2]string{"iKqZWe", "mXjHRw"}, []layout{list, after("{\"1\":5} \n")}},
		"a list with tabs in a string":       {letters, []layout{indented("\t"), quoted}},
		"a list in a string in a string":     {letters, []layout{indented("  "), quoted, quoted}},
		"a number a line in a string":        {short, []layout{listed("", "\n", "", decimal), quoted}},
		"a list of YAML in a string":         {letters, []layout{listed("- ", "\n- ", "\n", decimal), quoted}},
		"indexes in a string in a string":    {letters, []layout{indexed("{", `"%d":%d`, ",", "}"), quoted, quoted}},
	} {
		t.Run(name, func(t *testing.T) {
			for shift := range 2 * signLength {
				filler, prose := strings.Repeat("~", 100+shift)+"\n", strings.Repeat("\nmore words", 30)
				var shown, hidden [2]string
				for i, value := range c.values {
					shown[i] = value
					for _, step := range c.steps {
						shown[i] = step(shown[i])
					}
					m, text := matcherOf(value), filler+shown[i]+prose
					hidden[i] = masked(m, text)
					if slow := streamed(m, text, func() int { return 1 }); slow != hidden[i] {
						t.Fatalf("%q\nstreamed %q\nwant     %q", shown[i], slow, hidden[i])
					}
				}
				keepsTheRest := strings.HasPrefix(hidden[0], filler) && strings.HasSuffix(hidden[0], prose)
				if shown[0] == shown[1] || hidden[0] != hidden[1] || !keepsTheRest {
					t.Fatalf("%q\n%q\nbecame\n%q\n%q", shown[0], shown[1], hidden[0], hidden[1])
				}
			}
		})
	}
}

func TestColumnOfTextInAStringInAStringStaysValid(t *testing.T) {
	const value = `woRoWD8s7b"A\16J7Pq2`
	for shift := range 16 {
		got := masked(matcherOf(value), inJSON(inJSON(dumpers[0].print(strings.Repeat("x", shift)+value+"\n"))))
		for range maxDepth {
			if err := json.Unmarshal([]byte(`"`+got+`"`), &got); err != nil {
				t.Fatalf("%q: %v", got, err)
			}
		}
		if strings.ContainsAny(got, `RWDsAJPq"\`) {
			t.Errorf("some of the value shows in %q", got)
		}
	}
}

// Once a dump is being read, each short list in a long line must not look back over all of it.
func BenchmarkShortListsAfterADump(b *testing.B) {
	lists := "[1234,5678,9012,3456]," + strings.Repeat("[12],[7,45],", 10)
	m, text := matcherOf(token), []byte("0000000 31 32 33 34 35 36\n"+strings.Repeat(lists, 4<<10))
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		m.Find(text)
	}
}
