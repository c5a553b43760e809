package mask

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// showings returns what fmt, JSON and both of slog's handlers make of v.
func showings(v any) string {
	var out bytes.Buffer
	fmt.Fprintf(&out, "%v %+v %#v %s %x %d\n", v, v, v, v, v, v)
	_ = json.NewEncoder(&out).Encode(v)
	slog.New(slog.NewTextHandler(&out, nil)).Info("", "v", v)
	slog.New(slog.NewJSONHandler(&out, nil)).Info("", "v", v)
	return out.String()
}

func TestValuesDoNotPrint(t *testing.T) {
	leaks := func(text string) bool {
		spellings := []string{token, b64(token), fmt.Sprintf("%x", token), fmt.Sprintf("%d", []byte(token))}
		return slices.ContainsFunc(spellings, func(s string) bool { return strings.Contains(text, s) })
	}
	if !leaks(showings([]byte(token))) {
		t.Fatal("plain bytes do not show either")
	}
	value := Value{Name: "T", Data: []byte(token)}
	values := []Value{value}
	for _, v := range []any{value, &value, value.Data, values, struct{ Values []Value }{values}, New(values)} {
		if got := showings(v); leaks(got) {
			t.Errorf("a %T shows its bytes: %s", v, got)
		}
	}
}

func TestParseMarker(t *testing.T) {
	known := func(name string) bool { return name == "API_TOKEN" }
	for marker, want := range map[string]string{
		"«API_TOKEN»": "API_TOKEN", "API_TOKEN": "API_TOKEN", "«jwt:0123abcd»": "jwt:0123abcd",
		"«bonjour»": "", "«API_TOKEN": "", "«:0123abcd»": "", "«jwt:0123ABCD»": "", "«jwt:0123abc»": "",
		"«a:b:0123abcd»": "", "«a b:0123abcd»": "", "": "",
	} {
		if name, ours := ParseMarker(marker, known); ours != (want != "") || ours && name != want {
			t.Errorf("ParseMarker(%q) = %q, %v", marker, name, ours)
		}
	}
}

func TestMerge(t *testing.T) {
	got := Merge([]Match{{9, 12, "C"}, {2, 7, "B"}, {0, 4, "A"}, {7, 9, "D"}})
	if want := []Match{{0, 7, "A"}, {7, 9, "D"}, {9, 12, "C"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// A matcher is used again for values that are equal, so a field that is left out would leak.
func TestEqualLooksAtEveryField(t *testing.T) {
	full := Value{Name: "A", Data: []byte("b"), Named: true, RandomOnly: true, GivenAway: []string{"c"}}
	for i := range reflect.TypeFor[Value]().NumField() {
		other := full
		reflect.ValueOf(&other).Elem().Field(i).SetZero()
		if full.Equal(other) || !other.Equal(other) {
			t.Errorf("field %d makes no difference", i)
		}
	}
}
