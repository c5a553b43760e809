package importer

import (
	"errors"
	"strings"
	"testing"
)

func TestNestedValues(t *testing.T) {
	for _, c := range []struct {
		format     format
		text, want string
	}{
		{jsonFormat{}, `{"db": {"pin": 1e3, "on": true, "no": null}, "keys": ["a\u00e9\n", {"k": "$x"}]}`,
			"db.pin=1e3 db.on=true db.no= keys.0=aé\n keys.1.k=$x"},
		{yamlFormat{}, "db:\n  pin: 007\n  day: 2027-01-02\n  on: yes\n  no: ~\n  pw: a#b # c\n",
			"db.pin=007 db.day=2027-01-02 db.on=yes db.no= db.pw=a#b"},
		{yamlFormat{}, "a: &x 'it''s ${X}'\nb: *x\nc: |\n  one\n  two\nd: !!binary AP8=\n",
			"a=it's ${X} b=it's ${X} c=one\ntwo\n d=\x00\xff"},
		{yamlFormat{}, "base: &b {k: v}\ndev:\n  <<: *b\n---\n---\nz: [1]\n", "base.k=v z.0=1"},
	} {
		entries, err := c.format.parse(c.text)
		var got []string
		for _, e := range entries {
			got, err = append(got, e.path+"="+e.value), errors.Join(err, e.doubt)
		}
		if err != nil || strings.Join(got, " ") != c.want {
			t.Errorf("%q: got %q, %v; want %q", c.text, got, err, c.want)
		}
	}
}

// Each text has its fault on line 2, and "hush" in the value.
func TestWhatIsAmbiguousIsRefusedByLine(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{".env", "A=1\nP=\"hush\n", "not closed"},
		{".env", "A=1\nP='hush\nB='b'\n", "not closed"},
		{".env", "A=1\nP=\"hush\\\"\nB=\"\"\n", "not closed"},
		{".env", "A=1\nP=\"hush\"now\"\n", "more after the quote"},
		{".env", "A=1\nP='hush'#now'\n", "more after the quote"},
		{".env", "A=1\nP=\"hush\" #now\"\n", "more after the quote"},
		{".env", "A=1\nP=hush #9vTq2Lm\n", "may be part of the value"},
		{".env", "A=1\nP=user=a;password='hush #now'\n", "between quotes"},
		{".env", "A=1\nP={key: hush #now}\n", "between quotes"},
		{".env", "A=1\nP=$'hush #now'\n", "between quotes"},
		{".env", "A=1\nP=`hush #now`x\n", "between quotes"},
		{".env", "A=1\nP=`cat hush`\n", "a shell would run"},
		{".env", "A=1\nP=hush\\$a\\b\n", "backslashes"},
		{".env", "A=1\nP=hush\nhush42\n", "the rest of the value"},
		{".env", "A=1\nP=-----BEGIN-----\nHUSH\n", "does not end"},
		{".env", "P=a\nhush7Kq2Xw9Zr4Tb8Mn3Vc\n", "not NAME=VALUE"},
		{".env", "A=1\nexport P=hush Q=hush\n", "more than one name"},
		{".env", "A=1\nP=\"C:\\hush\\new\"\n", "backslashes"},
		{".env", "A=1\nP=“hush”\n", "unusual kind"},
		{".env", "A=1\nP=hush1\nP=hush2\n", "line 3 gives"},
		{".env", "A=1\nP=hush\nP=\n", "line 3 gives"},
		{".env", "P=-----BEGIN-----\nhush==\n", "not NAME=VALUE"},
		{".env", "A=1\nP=ENC[AES256_GCM,data:hush]\n", "still encrypted"},
		{".env", "a.b=hush\na-b=hush\n", "would both be called A_B"},
		{".env", "A=1\nhush7Kq2Xw9Zr4Tb8Mn3Vc=1\n", "looks like a secret itself"},
		{"f.json", "{\n\"p\": hush}", "not valid JSON"},
		{"f.json", "{\"p\": 1}\nhush", "not valid JSON"},
		{"f.json", "{\n\"p\": \"hush1\",\n\"p\": \"hush2\"}", "line 3 gives"},
		{"f.yaml", "a: 1\np: *hush\n", "not valid YAML"},
		{"f.yaml", "a: 1\np: @hush\n", "not valid YAML"},
		{"f.yaml", "a: 1\np: !hush\n", "tag or anchor"},
		{"f.yaml", "a: 1\np: &hush\n", "tag or anchor"},
		{"f.yaml", "a: 1\np: hush1\np: hush2\n", "line 3 gives"},
	} {
		f := newFixture(t, c.file, c.text)
		_, err := f.run(Request{All: true, Move: true})
		if err == nil {
			t.Errorf("%q was imported", c.text)
			continue
		}
		if message := err.Error(); !strings.Contains(message, ", line 2: ") || !strings.Contains(message, c.want) ||
			strings.Contains(message, "hush") {
			t.Errorf("%q: got %q, want line 2 and %q, and no value", c.text, message, c.want)
		}
		f.assertUntouched()
	}
}

// FuzzParse checks that no text crashes a parser or gives cuts outside itself.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"A=\"b\nc\" # d\nexport E='f'", `{"a":[1,{"b":null}],"c":"${d}"}`,
		"a:\n  - &b c\n  - d: |\n      e\nf: *b\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, format := range []format{dotenvFormat{}, jsonFormat{}, yamlFormat{}} {
			entries, err := format.parse(text)
			if err != nil {
				continue
			}
			gone := map[string]bool{}
			for i, e := range entries {
				gone[e.path] = i%2 == 0
			}
			cuts, _ := format.cuts(text, entries, gone)
			for _, cut := range cuts {
				if cut.start < 0 || cut.start > cut.end || cut.end > len(text) {
					t.Fatalf("%T cuts %v", format, cut)
				}
			}
		}
	})
}
