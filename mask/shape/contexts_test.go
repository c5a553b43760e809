package shape

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/sec/sec/internal/chars"
)

var rounds = flag.Int("rounds", 5, "how often to fill in or alter each case")

// A row is a text with a secret that must vanish, or with none, and then it must pass unchanged.
// The rows are model-written. {alnum:32} stands for random characters, the same wherever a row repeats it.
type row struct {
	Text, Secret, Kind string
	// Wrong marks a row that is known not to hold.
	Wrong bool
}

func contextRows(t testing.TB) (rows []row) {
	text, err := os.ReadFile("testdata/contexts.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(text) {
		var r row
		if err := json.Unmarshal(line, &r); err != nil {
			t.Fatal(err)
		}
		rows = append(rows, r)
	}
	return rows
}

var blanks = regexp.MustCompile(`\{(\w+):(\d+)\}`)

func (g generator) fillIn(r row) row {
	alphabets := map[string]chars.Set{
		"alnum": base62, "alpha": letter, "digit": digit, "hex": digit | lowerHex, "HEX": digit | upperHex,
		"loweralnum": lower36, "upperalnum": upper36, "b32": upper, "b64": base64 &^ equals, "b64url": base64URL,
	}
	for _, blank := range blanks.FindAllStringSubmatch(r.Text, -1) {
		length, _ := strconv.Atoi(blank[2])
		fill := g.text(alphabets[blank[1]], length)
		r.Text, r.Secret = strings.ReplaceAll(r.Text, blank[0], fill), strings.ReplaceAll(r.Secret, blank[0], fill)
	}
	return r
}

// holds reports whether got has a marker and no eight bytes of the secret, or is the text itself.
func (r row) holds(got string) bool {
	const telling = 8
	for i := 0; i+telling <= len(r.Secret); i++ {
		if strings.Contains(got, r.Secret[i:i+telling]) {
			return false
		}
	}
	return (r.Secret == "") == (got == r.Text)
}

func TestContextRows(t *testing.T) {
	g := newGenerator(16)
	for _, template := range contextRows(t) {
		var wrong []string
		for range *rounds {
			r := g.fillIn(template)
			for _, layer := range layers[:2] {
				r := row{Text: layer(r.Text + "\n"), Secret: r.Secret}
				if got := masked(plain, r.Text); !r.holds(got) {
					wrong = append(wrong, got)
				}
			}
		}
		if template.Wrong && len(wrong) == 0 {
			t.Errorf("%q holds now, and should lose its mark", template.Text)
		} else if !template.Wrong && len(wrong) > 0 {
			t.Errorf("%s: wrong %d times, as in %q", template.Kind, len(wrong), wrong[0])
		}
	}
}

// The rules that read whole documents and blocks must not depend on where a stream is cut.
func TestInvariantsOfContextRows(t *testing.T) {
	rows := contextRows(t)
	for seed := range uint64(80 * *rounds) {
		g, text := newGenerator(seed), ""
		for range 1 + g.IntN(6) {
			piece := g.fillIn(rows[g.IntN(len(rows))]).Text
			if g.IntN(5) == 0 {
				piece = piece[:g.IntN(len(piece))]
			}
			text += piece + []string{"\n", "\n", "\r\n", " ", "\n  ", `"`, "\n---\n"}[g.IntN(7)]
		}
		checkInvariants(t, plain, []byte(layers[g.IntN(len(layers))](text)), seed)
	}
}

func TestKubernetesSecrets(t *testing.T) {
	entries := strings.Repeat("  entry: ‹secret|{B30}›\n", 40)
	checkCases(t, plain, []string{
		"apiVersion: v1\ndata:\n" + entries + "kind: Secret\nmetadata:\n  name: {a12}\n",
		"items:\n- apiVersion: v1\n  data:\n    a: ‹secret|{B9}›\n  kind: Secret\n" +
			"- apiVersion: v1\n  data:\n    a: {B9}\n  kind: ConfigMap\n",
		"     1\tkind: Secret\n     2\tdata:\n     3\t  dsn: ‹secret|{B30}›\n     4\t  user: YWRtaW4=\n",
		"+kind: Secret\n+stringData:\n+  type: git\n+  login: \"‹secret|tangerine-bicycle›\"\n+  a: ${FROM_CI}\n",
		"kind: Secret\ndata:\n  a: {{ .Values.a | b64enc }}\n---\nkind: ConfigMap\ndata:\n  a: {B30}\n",
		"{\n  \"apiVersion\": \"v1\",\n  \"data\": {\n    \"a\": \"‹secret|{B30}›\"\n  },\n  \"kind\": \"Secret\"\n}",
		`{"apiVersion":"v1","data":{"a":"{B30}"},"kind":"ConfigMap"}`,
		"kind: SealedSecret\ndata:\n  a: {B30}\n", "ref:\n  kind: Secret\n  name: db\ndata:\n  a: {B30}\n",
	})
	text := newGenerator(1).expand(marked.ReplaceAllString("apiVersion: v1\ndata:\n"+entries+"kind: Secret\n", "$2"))
	for seed := range uint64(8) {
		checkInvariants(t, plain, []byte(text+strings.Repeat("token=a ", 99)), seed)
	}
}
