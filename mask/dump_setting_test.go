package mask

import (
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
	inLine := func(s string) string { return "KEY=" + s + "\nmore" }
	withCRLF := func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }
	underLongMargin := func(s string) string {
		margin := strings.Repeat("worker ", 20) + "| "
		return margin + strings.ReplaceAll(s, "\n", "\n"+margin)
	}
	cells, bareCells := od{types: []string{"c"}}.print, od{types: []string{"c"}, noOffset: true}.print
	narrowCells := inRows(4, func(offset int, row []byte) string {
		return fmt.Sprintf("%07o", offset) + strings.TrimSuffix(bareCells(string(row)), "\n")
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
	record := after(`{"type":"tool_result","tool_use_id":"call_abcdefghijklmnop","stdout":`)

	letters := [2]string{"woroqdmsxzjkvtpuhy", "xjqtyhvkdpwzrmeosu"}
	short, digits := [2]string{"woroqdmz", "xjqtyhvk"}, [2]string{"30620278683873", "59174416950248"}
	for name, c := range map[string]struct {
		values [2]string
		steps  []layout
	}{
		"cells late in a line":            {letters, []layout{cells, quoted, record}},
		"bare cells late in a line":       {letters, []layout{bareCells, quoted, record}},
		"cells under a long margin":       {letters, []layout{cells, underLongMargin}},
		"cells on macOS, late in a line":  {letters, []layout{onMacOS, quoted, record}},
		"cells that end a string":         {short, []layout{bareCells, unended, quoted}},
		"cells in a string in a string":   {letters, []layout{after("\"\\\n"), cells, quoted, quoted}},
		"cells with CRLF":                 {short, []layout{inLine, cells, withCRLF}},
		"cells with CRLF in a string":     {short, []layout{inLine, cells, withCRLF, quoted}},
		"cells after blank ones":          {letters, []layout{after(strings.Repeat(" ", 14)), cells}},
		"narrow cells after blank ones":   {letters, []layout{after("a b c "), narrowCells}},
		"cells of digits after a sum":     {digits, []layout{bareCells, afterSum}},
		"cells of od -a with del":         {letters, []layout{namedCells}},
		"dashed hex after a comma":        {letters, []layout{dashed, after("name,")}},
		"dashed hex after a list":         {short, []layout{dashed, after("ports 80, 443,\n")}},
		"dashed hex after a byte":         {short, []layout{dashed, after("180,\n")}},
		"a list after what is no byte":    {short, []layout{listed("[443,", ",", "]", decimal)}},
		"words after a list":              {short, []layout{words, after("ports 80, 443,\n")}},
		"a list after an index":           {[2]string{"iKqZWe", "mXjHRw"}, []layout{list, after("{\"1\":5} \n")}},
		"a list with tabs in a string":    {letters, []layout{indented("\t"), quoted}},
		"a list in a string in a string":  {letters, []layout{indented("  "), quoted, quoted}},
		"a number a line in a string":     {short, []layout{listed("", "\n", "", decimal), quoted}},
		"a list of YAML in a string":      {letters, []layout{listed("- ", "\n- ", "\n", decimal), quoted}},
		"indexes in a string in a string": {letters, []layout{indexed("{", `"%d":%d`, ",", "}"), quoted, quoted}},
	} {
		t.Run(name, func(t *testing.T) {
			for shift := range 2 * signLength {
				before, prose := strings.Repeat("~", 100+shift)+"\n", strings.Repeat("\nmore words", 30)
				var shown, hidden [2]string
				for i, value := range c.values {
					shown[i] = value
					for _, step := range c.steps {
						shown[i] = step(shown[i])
					}
					m, text := matcherOf(value), before+shown[i]+prose
					hidden[i] = masked(m, text)
					if slow := streamed(m, text, func() int { return 1 }); slow != hidden[i] {
						t.Fatalf("%q\nstreamed %q\nwant     %q", shown[i], slow, hidden[i])
					}
				}
				keepsTheRest := strings.HasPrefix(hidden[0], before) && strings.HasSuffix(hidden[0], prose)
				if shown[0] == shown[1] || hidden[0] != hidden[1] || !keepsTheRest {
					t.Fatalf("%q\n%q\nbecame\n%q\n%q", shown[0], shown[1], hidden[0], hidden[1])
				}
			}
		})
	}
}
