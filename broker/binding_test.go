package broker

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sec/sec/broker/memory"
	"github.com/sec/sec/broker/proxy"
	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/mask/shape"
	"github.com/sec/sec/store"
)

// boundProject has a fresh value as TOKEN, bound to a.com and b.com. It returns the store from before the binding too.
func boundProject(t *testing.T) (p project, value string, unbound []byte) {
	home, public := emptyHome(t)
	p, value = newProject(t, filepath.Join(home, "shop"), public), random()
	p.put("TOKEN", value)
	unbound, err := os.ReadFile(p.path)
	must(t, err)
	must(t, p.bind("TOKEN", false, "a.com", "b.com"))
	return p, value, unbound
}

func (p project) bind(name string, atTerminal bool, hosts ...proxy.Host) error {
	_, err := p.Edit(p.path).Bind(name, hosts, atTerminal)
	return err
}

// gets returns all that a command is given, and the hosts that its proxy would send anything to.
func (p project) gets(r Request) (all, hosts string) {
	p.Helper()
	g, err := p.load().Grant(r)
	must(p.T, err)
	g.rewrite(func(_, text string) string { all += text + "\n"; return text })
	return all, proxy.HostsFor(g.bound).String()
}

func (p project) wantWithheld(value, hosts string, r Request) {
	p.Helper()
	if all, got := p.gets(r); strings.Contains(all, value) || !strings.Contains(all, secret.BoundMark) || got != hosts {
		p.Errorf("%+v: bound to %q, with %s", r, got, all)
	}
}

func naming(name string) Request { return Request{Variables: []string{"GOT=" + name}} }

func TestABindingFollowsTheBytes(t *testing.T) {
	p, value, unbound := boundProject(t)
	const hosts = "a.com, b.com"
	p.arrives("COPY", value+"\n")
	p.arrives("HEADER", "Bearer "+value)
	caught := memory.Record{Name: "secret:0123abcd", Value: store.NewValue([]byte(value)), Seen: memory.Now()}
	p.load().keepAsked([]memory.Record{caught}, 0) // as if it had been caught before it was stored
	for _, r := range []Request{
		naming("TOKEN"), naming("COPY"), naming("HEADER"), naming("secret:0123abcd"),
		{All: true}, {Stdin: "TOKEN"}, {Files: []string{"F=TOKEN"}},
	} {
		p.wantWithheld(value, hosts, r)
	}

	other := project{t, Scope{Dirs: []string{filepath.Join(p.Dirs[0], "..")}}, ""}
	t.Setenv("EXPORTED", "https://ci:"+value+"@a.com")
	other.wantWithheld(value, hosts, Request{})
	t.Setenv("EXPORTED", "")

	must(t, p.Edit(p.path).Forget("TOKEN"))
	must(t, os.WriteFile(p.path, unbound, 0o600))
	p.wantWithheld(value, hosts, naming("TOKEN"))
	if err := p.bind("TOKEN", false, "c.com"); !errors.Is(err, ErrWidens) {
		t.Errorf("binding an older checkout elsewhere: %v", err)
	}

	must(t, p.bind("TOKEN", true))
	if all, hosts := p.gets(naming("TOKEN")); !strings.Contains(all, value) || hosts != "" {
		t.Errorf("once lifted, still bound to %q", hosts)
	}
}

func TestABindingFollowsTheBytesIntoALogin(t *testing.T) {
	p, _, _ := boundProject(t)
	value := random() + "+/"
	p.put("SIGNS", value)
	must(t, p.bind("SIGNS", false, "a.com"))
	p.arrives("REMOTE", "https://ci:"+url.QueryEscape(value)+"@a.com")
	p.wantWithheld(url.QueryEscape(value), "a.com", naming("REMOTE"))
	for _, user := range []string{"a:", "ab:", "abc:"} {
		t.Setenv("DOCKER", `{"auth": "`+base64.StdEncoding.EncodeToString([]byte(user+value))+`"}`)
		all, _ := p.gets(Request{})
		_, rest, _ := strings.Cut(all, `{"auth": "`)
		encoded, _, _ := strings.Cut(rest, `"`)
		login, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil || !strings.HasPrefix(string(login), user+secret.BoundMark) {
			t.Errorf("the command gets %s: %v", login, err)
		}
	}
}

func TestOnlyAPersonWidens(t *testing.T) {
	p, value, _ := boundProject(t)
	wide, err := os.ReadFile(p.path)
	must(t, err)
	must(t, p.bind("TOKEN", false, "a.com"))
	p.put("COPY", value)
	for _, name := range []string{"TOKEN", "COPY"} {
		for _, hosts := range []proxy.Hosts{nil, {"b.com"}, {"a.com", "b.com"}, {"*.a.com"}, {"a.com:8443"}} {
			if err := p.bind(name, false, hosts...); !errors.Is(err, ErrWidens) {
				t.Errorf("%s to %v: %v", name, hosts, err)
			}
		}
	}
	p.put("DECOY", random())
	must(t, p.bind("DECOY", false, "c.com"))
	intoDecoy := func(d *store.Draft) error { return d.Set("DECOY", store.NewValue([]byte(value))) }
	if err := p.Edit(p.path).Update(intoDecoy); !strings.Contains(fmt.Sprint(err), "other hosts") {
		t.Errorf("putting it under a name with other hosts: %v", err)
	}
	must(t, os.WriteFile(p.path, wide, 0o600))
	p.wantWithheld(value, "a.com", naming("TOKEN"))
	must(t, p.bind("TOKEN", true, "c.com"))
	p.wantWithheld(value, "c.com", naming("TOKEN"))
}

func TestABindingStaysThroughPutAndRestore(t *testing.T) {
	p, first, _ := boundProject(t)
	want := func(value, hosts string) {
		t.Helper()
		s, err := store.Read(p.path, store.LocalKeys())
		must(t, err)
		entry, _ := s.Get("TOKEN")
		if entry.Value.Reveal() != value || strings.Join(entry.Binding.Hosts, " ") != hosts {
			t.Errorf("sealed with %v, want %s", entry.Binding.Hosts, hosts)
		}
	}
	restore := func() { _, err := p.Edit(p.path).Restore("TOKEN"); must(t, err) }
	must(t, p.Edit(p.path).Update(func(d *store.Draft) error { return d.Remove("TOKEN") }))
	restore()
	want(first, "a.com b.com")
	second := random()
	p.put("TOKEN", second)
	want(second, "a.com b.com")
	must(t, p.bind("TOKEN", false, "a.com"))
	restore()
	want(first, "a.com")

	overwrite := func(d *store.Draft) error { return d.Set("TOKEN", store.NewValue([]byte(placeholderOf(first, "")))) }
	if p.Edit(p.path).Update(overwrite) == nil {
		t.Error("a placeholder was stored over the value")
	}
}

func TestWhatCannotBeBound(t *testing.T) {
	p, _, _ := boundProject(t)
	for _, value := range []string{"postgres", "postgres://app:" + random() + "@db/app", random() + "\n" + random()} {
		p.put("OTHER", value)
		if err := p.bind("OTHER", true, "a.com"); !strings.Contains(fmt.Sprint(err), "cannot be bound") {
			t.Errorf("%s: %v", value, err)
		}
	}
}

func TestPlaceholders(t *testing.T) {
	for _, prefix := range []string{"", "ghp_", "sk-ant-api03-"} {
		value := prefix + random()[:36]
		if len(prefix) > len("ghp_") {
			value += random() + random()[:10] + "AA"
		}
		held := placeholderOf(value, "salt")
		if !strings.HasPrefix(held, prefix+secret.BoundMark) || len(held) != len(value) || !isPlaceholder(held) {
			t.Errorf("%s for a value of %d bytes", held, len(value))
		}
		if line := "API_TOKEN=" + held + "\nAuthorization: Bearer " + held; shape.Holds([]byte(line)) {
			t.Errorf("%s is taken for a secret", held)
		}
	}
}

func TestAnEncodedEchoOfBasicAuthIsScrubbed(t *testing.T) {
	value := random()
	matcher := boundFor([]proxy.Secret{{Name: "TOKEN", Value: []byte(value)}}).Matcher
	for _, user := range []string{"a:", "ab:", "abc:"} {
		header := []byte("Basic " + base64.StdEncoding.EncodeToString([]byte(user+value)))
		for _, echo := range []string{base64.StdEncoding.EncodeToString(header), hex.EncodeToString(header)} {
			if got := matcher.Masked(echo); len(got) > len(echo)/2 {
				t.Errorf("after %s: %s", user, got)
			}
		}
	}
}
