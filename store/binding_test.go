package store

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

// change applies steps such as A=1 (put), A@a.com (bind), A@ (lift) and -A (remove).
func change(t *testing.T, path, steps string) {
	t.Helper()
	for step := range strings.FieldsSeq(steps) {
		must(t, Update(path, LocalKeys(), func(d *Draft) error {
			if name, hosts, ok := strings.Cut(step, "@"); ok {
				return d.Bind(name, d.Binding(name).Next(strings.Fields(hosts)))
			}
			if name, value, ok := strings.Cut(step, "="); ok {
				return d.Set(name, valueOf(value))
			}
			return d.Remove(step[1:])
		}))
	}
}

func described(t *testing.T, path, text string) string {
	t.Helper()
	s, err := Parse(path, text, LocalKeys())
	must(t, err)
	var words []string
	for _, e := range s.Entries {
		words = append(words, e.Name+"="+e.Value.Reveal()+strings.Join(append([]string{""}, e.Binding.Hosts...), "@"))
	}
	return strings.Join(words, " ")
}

func TestABindingIsHiddenAndStaysWithItsValue(t *testing.T) {
	for _, file := range []string{FileName, "s.json", "s.env"} {
		path := newStore(t, file, "A", "1", "B", "1")
		change(t, path, "A@a.com B@b.com A=2 -B B=3")
		listed, err := List(path)
		must(t, err)
		text := fileText(t, path)
		if got := described(t, path, text); got != "A=2@a.com B=3" || len(listed.Entries) != 2 {
			t.Errorf("%s: got %s, listed as %v", file, got, listed.Names())
		}
		if strings.Contains(text, "a.com") || strings.Contains(text, bindingPrefix+"B") {
			t.Errorf("%s:\n%s", file, text)
		}
		if put(path, bindingPrefix+"A", "1") == nil {
			t.Errorf("%s: a binding was overwritten as a value", file)
		}
	}
}

func TestABindingIsSealed(t *testing.T) {
	path := newStore(t, FileName, "A", "old")
	line := regexp.MustCompile(`(?m)^` + bindingPrefix + `A: .*\n`)
	change(t, path, "A@earlier.com")
	earlier := line.FindString(fileText(t, path))
	change(t, path, "A=new A@a.com")
	text := fileText(t, path)
	swapped := line.ReplaceAllLiteralString(text, earlier)
	for name, edited := range map[string]string{
		"dropped": line.ReplaceAllLiteralString(text, ""), "swapped": swapped,
		"renamed": strings.Replace(text, bindingPrefix+"A", "OTHER", 1),
	} {
		if _, err := Parse(path, edited, LocalKeys()); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if got := described(t, path, joinConflict(swapped, text)); got != "A=new@"+Nowhere {
		t.Errorf("under conflict markers, where no MAC is checked: %s", got)
	}
}

func TestMergesKeepAValueAndItsHostsTogether(t *testing.T) {
	for _, c := range []struct{ base, ours, theirs, want, disputed string }{
		{"", "A@a.com", "B=1", "A=1@a.com B=1", ""},
		{"", "A@a.com", "A=2", "A=2@a.com", ""},
		{"", "A@a.com", "A@a.com", "A=1@a.com", ""},
		{"A@a.com", "A=2", "A@b.com", "A=2@b.com", ""},
		{"A@a.com", "B=1", "A@", "A=1 B=1", ""},
		{"A@a.com", "B=1", "-A", "B=1", ""},
		{"", "A@a.com", "A@b.com", "A=1@a.com A_THEIRS=1@b.com", "A"},
		{"", "-A", "A@b.com", "A=1@b.com", "A"},
		{"A@a.com", "A=2", "A=3 A@b.com", "A=2@a.com A_THEIRS=3@b.com", "A"},
	} {
		path := newStore(t, FileName, "A", "1")
		change(t, path, c.base)
		base := fileText(t, path)
		version := func(steps string) string {
			must(t, os.WriteFile(path, []byte(base), 0o600))
			change(t, path, steps)
			return fileText(t, path)
		}
		m, err := newMerger(path, versions{base, version(c.ours), version(c.theirs)}, LocalKeys())
		must(t, err)
		roots, disputes, err := m.mergeValues(func(string) Side { return Both })
		must(t, err)
		text, err := m.ours.seal(roots, m.ours.cipher)
		must(t, err)
		if got := described(t, path, text); got != c.want || strings.Join(disputedNames(disputes), " ") != c.disputed {
			t.Errorf("%+v: got %s, %s", c, got, fmt.Sprint(disputes))
		}
	}
}
