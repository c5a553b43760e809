package jsonmask_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/jsonmask"
)

func TestAnyMatchFits(t *testing.T) {
	units := rapid.SampledFrom([]string{
		"a", "bcd", " ", `\n`, `\\`, `\"`, `\u00e9`, `\ud83d\ude00`, "é", "😀", "{", ",",
	})
	text := rapid.Custom(func(t *rapid.T) string {
		return `"` + strings.Join(rapid.SliceOfN(units, 1, 6).Draw(t, "units"), "") + `"`
	})
	leaf := rapid.OneOf(text, rapid.SampledFrom([]string{"1", "-12.5e+10", "1234567890123456"}))
	rapid.Check(t, func(t *rapid.T) {
		comma := rapid.SampledFrom([]string{",", ",\n  ", ",null,"}).Draw(t, "comma")
		items := strings.Join(rapid.SliceOfN(leaf, 1, 5).Draw(t, "items"), comma)
		before := "{" + text.Draw(t, "key") + ": [" + items + "]}"
		start := rapid.IntRange(0, len(before)-1).Draw(t, "start")
		end := rapid.IntRange(start+1, len(before)).Draw(t, "end")
		if !strings.ContainsAny(before[start:end], "abcd0123456789é😀\\") {
			t.Skip("only syntax")
		}
		after := []byte(before)
		match := mask.Match{Start: start, End: end, Name: `LONG"NAME`}
		for _, e := range jsonmask.Fit([]byte(before), []mask.Match{match}, true) {
			if copy(after[e.Start:], e.Padded()) != e.End-e.Start {
				t.Fatalf("%q does not fill %d bytes", e.Padded(), e.End-e.Start)
			}
		}
		splitsPair := strings.Count(string(after), `\ud83d`) != strings.Count(string(after), `\ude00`)
		if !json.Valid(after) || !utf8.Valid(after) || splitsPair {
			t.Fatalf("%s became %s", before, after)
		}
		if strings.ContainsAny(string(after[start:end]), "abcd123456789") {
			t.Fatalf("part of the match is left in %s", after)
		}
	})
}
