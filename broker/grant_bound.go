package broker

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/sec/sec/broker/proc"
	"github.com/sec/sec/broker/proxy"
	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/store"
)

// boundSecrets returns each bound value whose bytes are at hand, under the first name that it has.
func (g *Grant) boundSecrets() (secrets []proxy.Secret) {
	all := g.known.bindings()
	add := func(name, value string, binding store.Binding) {
		isListed := func(s proxy.Secret) bool { return string(s.Value) == bare(value) }
		if binding.Bound() && bare(value) != "" && !slices.ContainsFunc(secrets, isListed) {
			secrets = append(secrets, secretOf(name, value, binding))
		}
	}
	for _, found := range g.given {
		add(found.Name, found.Value.Reveal(), all.ofEntry(found.Entry))
	}
	if len(all.latest) == 0 {
		return secrets
	}
	for _, v := range g.known.Values {
		add(v.Name, string(v.Data), all.of(string(v.Data)))
	}
	g.known.mu.Lock()
	defer g.known.mu.Unlock()
	for _, r := range g.known.memory.Records() {
		add(r.Name, r.Value.Reveal(), all.of(r.Value.Reveal()))
	}
	g.rewrite(func(name, text string) string {
		add(store.SafeName(name), text, all.of(text))
		return text
	})
	return secrets
}

// withhold puts a placeholder wherever the command would get a bound value's bytes, however they
// came there: by name, inside another value or an --env-file's line, or from the caller's environment.
func (g *Grant) withhold() {
	if g.known.Served() {
		g.bound = g.servedSecrets()
		return
	}
	secrets := g.boundSecrets()
	// Where one value holds another, the whole is what is bound.
	slices.SortStableFunc(secrets, func(a, b proxy.Secret) int { return cmp.Compare(len(b.Value), len(a.Value)) })
	for _, s := range secrets {
		isHeld, isWeak := false, secret.Weak(s.Value)
		g.rewrite(func(_, text string) string {
			if isWeak && bare(text) != string(s.Value) {
				return text
			}
			held := withPlaceholder(text, s)
			isHeld = isHeld || held != text
			return held
		})
		if isHeld {
			g.bound = append(g.bound, s)
		}
	}
}

// withPlaceholder also knows the spellings of a login: escaped in a URL, and in base64 as for Basic auth.
func withPlaceholder(text string, s proxy.Secret) string {
	value := string(s.Value)
	text = strings.ReplaceAll(strings.ReplaceAll(text, value, s.Placeholder), url.QueryEscape(value), s.Placeholder)
	endsWord := func(r rune) bool { return r <= ' ' || strings.ContainsRune(`"'=:,`, r) }
	for word := range strings.FieldsFuncSeq(text, endsWord) {
		if len(word) <= len(value) {
			continue
		}
		login, err := base64.RawStdEncoding.DecodeString(word)
		if err == nil && bytes.Contains(login, s.Value) {
			held := base64.StdEncoding.EncodeToString(bytes.ReplaceAll(login, s.Value, []byte(s.Placeholder)))
			text = strings.NewReplacer(word+"==", held, word+"=", held, word, held).Replace(text)
		}
	}
	return text
}

// rewrite passes all that the command gets through change.
func (g *Grant) rewrite(change func(name, text string) string) {
	c := &g.Command
	for _, values := range []map[string]proc.Secret{c.Variables, c.Files} {
		for name, value := range values {
			if text := change(name, value.Reveal()); text != value.Reveal() {
				values[name] = store.NewValue([]byte(text))
			}
		}
	}
	if c.Stdin != nil {
		c.Stdin = store.NewValue([]byte(change("stdin", c.Stdin.Reveal())))
	}
	for i, variable := range c.Env {
		if name, text, ok := strings.Cut(variable, "="); ok && !g.sets(name) {
			c.Env[i] = name + "=" + change(name, text)
		}
	}
}

// behindPlaceholder returns the value that text stands for, if a run round this one has set it, and otherwise text.
func (k *Known) behindPlaceholder(text string) string {
	if !strings.Contains(text, secret.BoundMark) || k.Served() {
		return text
	}
	all := k.bindings()
	for _, s := range k.Stores {
		for _, entry := range s.Entries {
			binding := all.ofEntry(entry)
			if binding.Bound() && placeholderOf(bare(entry.Value.Reveal()), binding.Salt) == bare(text) {
				return entry.Value.Reveal()
			}
		}
	}
	return text
}

// Run runs the command, behind a proxy of its own if it holds a placeholder. It calls audit for
// each use of a bound value, and adds to Afterwards if the command may have failed for want of one.
func (g *Grant) Run(audit func(proxy.Use)) (proc.Result, error) {
	if len(g.bound) == 0 {
		return g.known.Checked(g.Command.Run())
	}
	var used atomic.Bool
	upstream := proxy.NewUpstream()
	route, closeRoute, err := g.route(upstream, audit, &used)
	if err != nil {
		return proc.Result{Status: proc.StatusFailed}, err
	}
	defer closeRoute()
	p, err := proxy.Start(route, upstream)
	if err != nil {
		return proc.Result{Status: proc.StatusFailed}, err
	}
	defer p.Close()
	g.Command.Env = proc.WithVariables(g.Command.Env, p.Variables())
	result, err := g.known.Checked(g.Command.Run())
	if result.Status != 0 && err == nil && !used.Load() {
		g.noteUnused()
	}
	return result, err
}

// route leads to whoever has the values: this process, or a server, which then does the auditing.
func (g *Grant) route(upstream *proxy.Upstream, audit func(proxy.Use), used *atomic.Bool) (proxy.Route, func(), error) {
	hosts := proxy.HostsFor(g.bound)
	if server := g.known.server; server != nil {
		root, err := server.Root(hosts)
		relay := proxy.Relay(func(ctx context.Context, target string) (net.Conn, error) {
			used.Store(true)
			return server.Tunnel(ctx, target)
		})
		return proxy.Route{Secrets: g.bound, Root: root, Bound: relay}, func() {}, err
	}
	bound := boundFor(g.bound)
	interceptor, err := proxy.NewInterceptor(func() (proxy.Bound, error) { return bound, nil }, upstream,
		func(use proxy.Use) {
			used.Store(true)
			audit(use)
		})
	if err != nil {
		return proxy.Route{}, nil, err
	}
	root, err := interceptor.Certificate(hosts)
	return proxy.Route{Secrets: g.bound, Root: root, Bound: interceptor}, interceptor.Close, err
}

// noteUnused speaks of the values that were asked for by name. With --all, most go unused.
func (g *Grant) noteUnused() {
	for _, s := range g.bound {
		if slices.ContainsFunc(g.given[:g.named], func(found Found) bool { return found.Name == s.Name }) {
			g.Afterwards = append(g.Afterwards, fmt.Sprintf(
				"%s is bound to %s, so the command held a placeholder. No request took that through sec's proxy.",
				s.Name, s.Hosts))
		}
	}
}
