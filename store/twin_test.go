package store

import (
	"errors"
	"flag"
	"maps"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/getsops/sops/v3"
	sopsaes "github.com/getsops/sops/v3/aes"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestCipherAgreesWithSOPS(t *testing.T) {
	key := make([]byte, dataKeySize)
	c, err := newCipher(key)
	must(t, err)
	scalars := rapid.OneOf(
		rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) any { return string(b) }),
		rapid.Map(rapid.StringN(1, -1, -1), func(s string) any { return sops.Comment{Value: s} }),
		rapid.Map(rapid.Int64Range(0, 1<<62), func(n int64) any { return time.Unix(0, n).UTC() }),
		rapid.Int().AsAny(), rapid.Float64().AsAny(), rapid.Bool().AsAny(),
	)
	rapid.Check(t, func(t *rapid.T) {
		path := rapid.String().Draw(t, "path")
		ciphertext, err := sopsaes.NewCipher().Encrypt(scalars.Draw(t, "scalar"), key, path)
		want, errTheirs := sopsaes.NewCipher().Decrypt(ciphertext, key, path)
		got, errOurs := c.Decrypt(ciphertext, nil, path)
		if err := errors.Join(err, errTheirs, errOurs); err != nil || got != want {
			t.Fatalf("got %#v, want %#v: %v", got, want, err)
		}
	})
}

func TestFlatYAMLAgreesWithTheLibrary(t *testing.T) {
	key := rapid.OneOf(rapid.StringMatching(`"?[A-Za-z_0-9]{1,4}"?`),
		rapid.SampledFrom([]string{"null", "No", "_1", "a b", " a", "- a", "? a", "#a"}))
	value := rapid.OneOf(
		rapid.StringMatching(`ENC\[AES256_GCM,data:([A-Z+/=,:]{0,9}|[ -~]{0,3})\]`),
		rapid.SampledFrom([]string{"a b", `""`, "7", "|", `"open`, "[a,", "a]", "a # b", "&x y"}),
		rapid.Just(ciphertextPrefix+strings.Repeat("A", longCiphertext)+"]"),
	)
	line := rapid.Custom(func(t *rapid.T) string {
		if rapid.IntRange(0, 4).Draw(t, "kind") == 0 {
			return rapid.SampledFrom([]string{"#", "# "}).Draw(t, "start") + value.Draw(t, "comment") + "\n"
		}
		return key.Draw(t, "key") + ": " + value.Draw(t, "value") + "\n"
	})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(line, 0, 4).Draw(t, "lines"), "") + "sops:\n    mac: x\n"
		want, wantErr := parseYAML(text, 0)
		got, err := yamlFormat{}.parse(text)
		if (err == nil) != (wantErr == nil) || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v (%v), want %v (%v)", got, err, want, wantErr)
		}
		if err != nil {
			return
		}
		written, err := yamlFormat{}.emit(got)
		if again, _ := parseYAML(written, 0); err != nil || !reflect.DeepEqual(again, want) {
			t.Fatalf("wrote %q: %v", written, err)
		}
	})
}

// TestMergeAgreesWithItsRule holds the driver, the markers and Settle to a merge of plain maps.
func TestMergeAgreesWithItsRule(t *testing.T) {
	path := newStore(t, FileName)
	empty, keys := fileText(t, path), LocalKeys()
	values := rapid.MapOf(rapid.SampledFrom([]string{"A", "B", "C"}), rapid.SampledFrom([]string{"1", "2", "3"}))
	rapid.Check(t, func(rt *rapid.T) {
		var drawn []map[string]string
		var texts []string
		for range 3 {
			p, err := open(path, empty, keys)
			must(t, err)
			drawn = append(drawn, values.Draw(rt, "values"))
			draft := newDraft(p.document, p.outline)
			for name, value := range drawn[len(drawn)-1] {
				must(t, draft.Set(name, valueOf(value)))
			}
			if rapid.Bool().Draw(rt, "rotated") {
				p.cipher, err = p.newDataKey()
				must(t, err)
			}
			text, err := p.seal(draft.result(), p.cipher)
			must(t, err)
			texts = append(texts, text)
		}
		want, disputed := map[string]string{}, false
		for _, name := range []string{"A", "B", "C"} {
			switch base, ours, theirs := drawn[0][name], drawn[1][name], drawn[2][name]; {
			case ours == theirs || theirs == base:
				want[name] = ours
			case ours == base:
				want[name] = theirs
			case ours == "" || theirs == "":
				want[name], disputed = ours+theirs, true
			default:
				want[name], want[name+TheirsSuffix], disputed = ours, theirs, true
			}
		}
		maps.DeleteFunc(want, func(_, value string) bool { return value == "" })
		merged, err := mergeTexts(path, versions{texts[0], texts[1], texts[2]}, keys)
		if errors.Is(err, ErrConflict) != disputed {
			rt.Fatalf("got %v", err)
		}
		must(t, os.WriteFile(path, []byte(merged), 0o600))
		_, err = Settle(path, keys, nil, nil)
		must(t, err)
		if got := content(t, path); !maps.Equal(got, want) {
			rt.Fatalf("got %v, want %v", got, want)
		}
	})
}
