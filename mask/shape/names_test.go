package shape

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sec/sec/internal/secret"
)

// vocabulary returns every word that the judge of names has in quotes.
func vocabulary(t *testing.T) []string {
	files, err := filepath.Glob("../../internal/secret/name*.go")
	if err != nil {
		t.Fatal(err)
	}
	quoted, all := regexp.MustCompile(`"([a-z]+)"`), map[string]bool{}
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range quoted.FindAllSubmatch(source, -1) {
			if !strings.HasSuffix(file, "_test.go") {
				all[string(m[1])] = true
			}
		}
	}
	if !all["token"] {
		t.Fatal("the words of names are no longer in these files")
	}
	return slices.Sorted(maps.Keys(all))
}

// A word that secret.Sounds learns is of no use here until literalAnchors has a stem of it.
func TestEverySecretNameHasAStem(t *testing.T) {
	value, all := newGenerator(15).text(base62, 32), vocabulary(t)
	checked := 0
	check := func(name string) bool {
		if !secret.Sounds(name) {
			return true
		}
		checked++
		found := Holds([]byte(name + `="` + value + `"`))
		if !found {
			t.Errorf("%s sounds secret, but its value is not found", name)
		}
		return found
	}
	for _, last := range all {
		capitals, title := strings.ToUpper(last), strings.ToUpper(last[:1])+last[1:]
		if check(last) && check(capitals) && secret.Sounds(last) {
			continue // whatever comes before it, the stem is there
		}
		for _, first := range all {
			if !check(first+"_"+last) || !check(first+title) || !check(strings.ToUpper(first)+"_"+capitals) {
				break
			}
		}
	}
	if checked < 1000 {
		t.Errorf("only %d names sound secret", checked)
	}
}
