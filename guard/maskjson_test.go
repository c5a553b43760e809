package guard_test

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/shape"
)

func knownMatcher() *mask.Matcher { return mask.New([]mask.Value{{Name: "T", Data: []byte(value)}}) }

func TestMaskJSON(t *testing.T) {
	fill := strings.NewReplacer("VALUE", value, "HEAD", value[:11], "TAIL", value[21:], "FOUR", value[:4],
		"BASE64", base64.StdEncoding.EncodeToString([]byte(value+"x")))
	for _, c := range []struct {
		name, doc, want string
		cut             bool
		outcome         guard.Outcome
	}{
		{name: "numbers and layout stay", doc: `{"n": 1.50e+3, "big":12345678901234567890123,"u":"\u00e9", "s": ["a VALUE b", null]}`,
			want: `{"n": 1.50e+3, "big":12345678901234567890123,"u":"\u00e9", "s": ["a «T» b", null]}`},
		{name: "a bare string", doc: `"VALUE"`, want: `"«T»"`},
		{name: "a key", doc: `{"VALUE":{"VALUE":1}}`, want: `{"«T»":{"«T»":1}}`},
		{name: "escaped", doc: `["\u0051` + value[1:] + `\n"]`, want: `["«T»\n"]`},
		{name: "a key twice", doc: `{"a":"VALUE","a":"x"}`, want: `{"a":"«T»","a":"x"}`},
		{name: "after quotes and backslashes", doc: `{"":"\\","\"":["\\\"{",{}],"k":"VALUE\\"}`, want: `{"":"\\","\"":["\\\"{",{}],"k":"«T»\\"}`},
		{name: "half a surrogate pair", doc: `"VALUE \ud83d"`, want: "\"«T» \ufffd\""},
		{name: "over two lines of a diff", doc: `{"lines":["a HEAD","` + value[11:] + ` b","c"]}`, want: `{"lines":["a «T»","«T» b","c"]}`},
		{name: "cut at the end", doc: `{"a":"x FOUR"}`, cut: true, want: `{"a":"x «T»"}`},
		{name: "the end of an output", doc: `{"stdout":"x HEAD"}`, want: `{"stdout":"x «T»"}`},
		{name: "a chance likeness at its end", doc: `{"stdout":"x FOUR"}`, outcome: guard.Clean},
		{name: "cut in the middle", doc: `"x HEAD\n\n... [9 characters truncated] ...\n\nTAIL y"`, want: `"x «T»\n\n... [9 characters truncated] ...\n\n«T» y"`},
		{name: "an image", doc: `[{"data":"BASE64","type":"image"}]`, outcome: guard.Unscanned},
		{name: "an image as output", doc: `{"stdout":"data:image/png;base64,BASE64"}`, outcome: guard.Unscanned},
		{name: "output after an image", doc: `{"stdout":"data:image/png;base64,QUJD\nVALUE"}`, want: `{"stdout":"data:image/png;base64,QUJD\n«T»"}`},
		{name: "a PDF", doc: `{"file":{"base64":"BASE64"},"type":"pdf"}`, outcome: guard.Unscanned},
		{name: "text beside an image", doc: `{"type":"image","data":"BASE64","alt":"VALUE"}`, want: `{"type":"image","data":"BASE64","alt":"«T»"}`},
		{name: "text that calls itself an image", doc: `{"type":"image","data":"see VALUE"}`, want: `{"type":"image","data":"see «T»"}`},
		{name: "base64 that is no image", doc: `[{"type":"image"},{"data":"VALUE"}]`, want: `[{"type":"image"},{"data":"«T»"}]`},
		{name: "clean", doc: `{"a":"plain text"}`, outcome: guard.Clean},
		{name: "no text", doc: `{"stdout":"","n":3}`, outcome: guard.Empty},
		{name: "nothing", outcome: guard.Empty},
	} {
		if c.want != "" {
			c.outcome = guard.Found
		}
		got, err := guard.MaskJSON([]byte(fill.Replace(c.doc)), knownMatcher(), c.cut)
		if err != nil || string(got.JSON) != fill.Replace(c.want) || got.Outcome != c.outcome {
			t.Errorf("%s: got %s, %s, %v", c.name, got.JSON, got.Outcome, err)
		}
	}
}

// A long string is quoted again only round its matches, wherever in it they fall.
func TestMaskJSONInLongStrings(t *testing.T) {
	const spaced = "Qm7Zt2Lx 9Vb4Nc8H d3Jf6Kg1 Rp5Sw0Ya"
	matcher := mask.New([]mask.Value{{Name: "T", Data: []byte(spaced)}})
	filler := strings.Repeat("é\t\"<😀> \\\n", 3000)
	for shift := range 48 {
		text := strings.Repeat("-", 16<<10-shift) + spaced + filler + spaced + "; " + spaced + filler + spaced
		doc, _ := json.Marshal(text)
		got, err := guard.MaskJSON(doc, matcher, false)
		var masked string
		if err != nil || json.Unmarshal(got.JSON, &masked) != nil || masked != strings.ReplaceAll(text, spaced, "«T»") {
			t.Fatalf("shifted by %d: the text is garbled or holds the value (%v)", shift, err)
		}
	}
}

func TestMaskJSONFindsShapesByTheirSurroundings(t *testing.T) {
	matcher := mask.New(nil).With(shape.New(func() []byte { return []byte("key") }, shape.Options{}))
	body := make([]byte, 48)
	rand.Read(body)
	line := base64.StdEncoding.EncodeToString(body)
	const armour = "PRIVATE KEY-----"
	for _, doc := range []string{
		`{"password":"` + value + `"}`,
		`{"headers":{"Authorization":"Bearer ` + value + `"}}`,
		`{"lines":["-----BEGIN ` + armour + `","` + line + `","` + line + `","-----END ` + armour + `"]}`,
	} {
		got, err := guard.MaskJSON([]byte(doc), matcher, false)
		if masked := string(got.JSON); err != nil || !json.Valid(got.JSON) || strings.Contains(masked, value) || strings.Contains(masked, line) {
			t.Errorf("%s became %s, %v", doc, masked, err)
		}
	}
}

// FuzzMaskJSON holds that a value is found wherever it is put, and that only strings change.
func FuzzMaskJSON(f *testing.F) {
	f.Add(`{"a":[1,"x",{"type":"image","data":"QUJD"}],"b":"[truncated]"}`, "before ", "\n")
	f.Fuzz(func(t *testing.T, other, before, after string) {
		var parsed, masked []any
		text, _ := json.Marshal(before + " " + value + " " + after)
		doc := []byte("[" + other + "," + string(text) + "]")
		got, err := guard.MaskJSON(doc, knownMatcher(), true)
		if json.Unmarshal(doc, &parsed) != nil {
			return
		}
		if err != nil || json.Unmarshal(got.JSON, &masked) != nil || len(masked) != len(parsed) {
			t.Fatalf("%s became %s, %v", doc, got.JSON, err)
		}
		for i := range parsed {
			if reflect.TypeOf(parsed[i]) != reflect.TypeOf(masked[i]) {
				t.Errorf("%s became %s", doc, got.JSON)
			}
		}
		if strings.Contains(masked[len(masked)-1].(string), value) {
			t.Errorf("the value is left in %s", got.JSON)
		}
	})
}

func TestBlank(t *testing.T) {
	got, err := guard.Blank([]byte(`{"type":"text","n":2,"body":"secret","more":["secret"],"status":"Not a plain word"}`), "withheld")
	if want := `{"type":"text","n":2,"body":"withheld","more":[""],"status":""}`; err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}
