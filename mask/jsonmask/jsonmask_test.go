package jsonmask_test

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/jsonmask"
	"github.com/sec/sec/mask/shape"
)

const (
	value  = "Qm7Zt2Lx9Vb4Nc8Hd3Jf6Kg1Rp5Sw0Ya"
	number = "849281736501928"
)

func knownMatcher() *mask.Matcher {
	return mask.New([]mask.Value{{Name: "T", Data: []byte(value)}, {Name: "N", Data: []byte(number)}})
}

var client = jsonmask.Options{
	OutputKeys: []string{"stdout"},
	Notices: []jsonmask.Notice{
		{Open: "[", Word: "truncated", Close: "]"},
		{Open: "…", Word: "tokens cut", Close: "…"},
		{Word: "lines omitted"},
	},
	MediaTypeKeys: []string{"type"},
	MediaDataKeys: []string{"data", "base64"},
	TagKeys:       []string{"type", "status"},
}

func TestMask(t *testing.T) {
	fill := strings.NewReplacer("VALUE", value, "HEAD", value[:11], "TAIL", value[21:], "FOUR", value[:4],
		"NUMBER", number, "BASE64", base64.StdEncoding.EncodeToString([]byte(value+"x")))
	cut := client
	cut.Cut = true
	for _, c := range []struct {
		name, doc, want string
		options         jsonmask.Options
	}{
		{"numbers and layout stay", `{"n": 1.50e+3, "big":12345678901234567890123,"s": ["\u00e9 VALUE b", null]}`,
			`{"n": 1.50e+3, "big":12345678901234567890123,"s": ["\u00e9 «T» b", null]}`, client},
		{"a bare string", `"VALUE"`, `"«T»"`, client},
		{"a number", `{"pin":NUMBER,"n":1}`, `{"pin":"«N»","n":1}`, client},
		{"a bare number", `NUMBER`, `"«N»"`, client},
		{"numbers in an array", `[1, -NUMBER.5,"x",NUMBER, true,2]`, `[1, "«N»","x","«N»", true,2]`, client},
		{"a key", `{"VALUE":{"VALUE":1}}`, `{"«T»":{"«T»":1}}`, client},
		{"escaped", `["\u0051` + value[1:] + `\n"]`, `["«T»\n"]`, client},
		{"a key twice", `{"a":"VALUE","a":"x"}`, `{"a":"«T»","a":"x"}`, client},
		{"after quotes and backslashes", `{"":"\\","\"":["\\\"{",{}],"k":"VALUE\\"}`,
			`{"":"\\","\"":["\\\"{",{}],"k":"«T»\\"}`, client},
		{"half a surrogate pair", `"\ud83d VALUE \ud83d"`, `"\ud83d «T» \ud83d"`, client},
		{"invalid UTF-8", "\"\\n\xff\xc3 VALUE b\"", "\"\\n\xff\xc3 «T» b\"", client},
		{"over two lines of a diff", `["a HEAD","` + value[11:] + ` b","c"]`, `["a «T»","«T» b","c"]`, client},
		{"cut at the end", `{"a":"x FOUR"}`, `{"a":"x «T»"}`, cut},
		{"the end of an output", `{"stdout":"x HEAD"}`, `{"stdout":"x «T»"}`, client},
		{"a chance likeness at its end", `{"stdout":"x FOUR"}`, "", client},
		{"cut in the middle", `"x FOUR\n\n... [9 characters truncated] ...\n\nTAIL y"`,
			`"x «T»\n\n... [9 characters truncated] ...\n\n«T» y"`, client},
		{"a notice between like signs", `"x FOUR…9 tokens cut…TAIL y"`, `"x «T»…9 tokens cut…«T» y"`, client},
		{"a notice on its line", `"x FOUR\n9 lines omitted\nTAIL y"`, `"x «T»\n9 lines omitted\n«T» y"`, client},
		{"no notice", `"x FOUR[1] is truncated [2]"`, "", client},
		{"an image", `[{"data":"BASE64","type":"image"}]`, "", client},
		{"an image as output", `{"stdout":"data:image/png;base64,BASE64"}`, "", client},
		{"output after an image", `{"stdout":"data:image/png;base64,QUJD\nVALUE"}`,
			`{"stdout":"data:image/png;base64,QUJD\n«T»"}`, client},
		{"a PDF", `{"file":{"base64":"BASE64"},"type":"pdf"}`, "", client},
		{"text beside an image", `{"type":"image","data":"BASE64","alt":"VALUE"}`,
			`{"type":"image","data":"BASE64","alt":"«T»"}`, client},
		{"text as an image", `{"type":"image","data":"see VALUE"}`, `{"type":"image","data":"see «T»"}`, client},
		{"base64 that is no image", `[{"type":"image"},{"data":"VALUE"}]`, `[{"type":"image"},{"data":"«T»"}]`, client},
		{"no keys for media", `{"type":"image","data":"VALUE"}`, `{"type":"image","data":"«T»"}`, jsonmask.Options{}},
	} {
		got, err := jsonmask.Mask([]byte(fill.Replace(c.doc)), knownMatcher(), c.options)
		if err != nil || string(got.JSON) != fill.Replace(c.want) {
			t.Errorf("%s: got %s, %v", c.name, got.JSON, err)
		}
	}
}

func TestResult(t *testing.T) {
	for doc, want := range map[string]jsonmask.Result{
		``:                               {},
		`{"stdout":"","n":3}`:            {},
		`{"a":"plain text"}`:             {HasText: true},
		`{"type":"image","data":"QUJD"}`: {HasText: true, SkippedMedia: true},
		`["` + value + `",` + number + `,"` + value + `"]`: {
			JSON: []byte(`["«T»","«N»","«T»"]`), Names: []string{"N", "T"}, HasText: true,
		},
	} {
		if got, err := jsonmask.Mask([]byte(doc), knownMatcher(), client); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", doc, got, err)
		}
	}
	if _, err := jsonmask.Mask([]byte(`{"a":`), knownMatcher(), client); err == nil {
		t.Error("half a document passed")
	}
}

func TestMaskInLongStrings(t *testing.T) {
	const spaced = "Qm7Zt2Lx 9Vb4Nc8H d3Jf6Kg1 Rp5Sw0Ya"
	matcher := mask.New([]mask.Value{{Name: "T", Data: []byte(spaced)}})
	filler := strings.Repeat("é\t\"<😀> \\\n", 3000)
	for shift := range 4 {
		text := strings.Repeat("-", 16<<10-shift) + spaced + filler + spaced + "; " + spaced + filler + spaced
		doc, _ := json.Marshal(text)
		got, err := jsonmask.Mask(doc, matcher, client)
		var masked string
		want := strings.ReplaceAll(text, spaced, "«T»")
		if err != nil || json.Unmarshal(got.JSON, &masked) != nil || masked != want {
			t.Fatalf("shifted by %d: the text is garbled or holds the value (%v)", shift, err)
		}
	}
}

func TestMaskFindsShapesByTheirSurroundings(t *testing.T) {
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
		got, err := jsonmask.Mask([]byte(doc), matcher, client)
		masked := string(got.JSON)
		leaks := strings.Contains(masked, value) || strings.Contains(masked, line)
		if err != nil || !json.Valid(got.JSON) || leaks {
			t.Errorf("%s became %s, %v", doc, masked, err)
		}
	}
}

// FuzzMask holds that a value is found wherever it is put, and that the structure stays.
func FuzzMask(f *testing.F) {
	f.Add(`{"a":[1,"x",{"type":"image","data":"QUJD"}],"b":"[truncated]"}`, "before ", "\n")
	f.Fuzz(func(t *testing.T, other, before, after string) {
		var parsed, masked []any
		text, _ := json.Marshal(before + " " + value + " " + after)
		doc := []byte("[" + other + "," + string(text) + "]")
		got, err := jsonmask.Mask(doc, knownMatcher(), client)
		if json.Unmarshal(doc, &parsed) != nil {
			return
		}
		if err != nil || json.Unmarshal(got.JSON, &masked) != nil || len(masked) != len(parsed) {
			t.Fatalf("%s became %s, %v", doc, got.JSON, err)
		}
		for i := range parsed {
			if _, isString := masked[i].(string); !isString && reflect.TypeOf(parsed[i]) != reflect.TypeOf(masked[i]) {
				t.Errorf("%s became %s", doc, got.JSON)
			}
		}
		if strings.Contains(masked[len(masked)-1].(string), value) {
			t.Errorf("the value is left in %s", got.JSON)
		}
	})
}

func TestBlank(t *testing.T) {
	doc := `{"type":"text","n":2,"pin":` + number + `,"body":"secret","more":["secret"],"status":"Not a plain word"}`
	got, err := jsonmask.Blank([]byte(doc), "withheld", client)
	want := `{"type":"text","n":2,"pin":0,"body":"withheld","more":[""],"status":""}`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestBlankKeepsOnlyTheKeysOfFields(t *testing.T) {
	const fields = `"ephemeral_1h_input_tokens":1,"totalToolUseCount":2,"base64":3,"rawOutputPath":4,"durationMs":5`
	doc := `{` + fields + `,"a":{"` + value + `":6},"b":{"is the password hunter22?":7}}`
	got, err := jsonmask.Blank([]byte(doc), "withheld", client)
	if want := `{` + fields + `,"a":{"":6},"b":{"":7}}`; string(got) != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}
