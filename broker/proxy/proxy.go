package proxy

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/sec/sec/internal/hint"
)

// proxyUser is the user in a Proxy's URL, by which a nested run knows it.
const proxyUser = "sec"

// A Route is where a Proxy sends the connections to bound hosts.
type Route struct {
	// Secrets are those that the command holds placeholders of. The Proxy itself needs no values.
	Secrets []Secret
	// Root is the certificate, as PEM, that the command has to trust.
	Root []byte
	// Bound answers a CONNECT to a bound host: see [Interceptor] and [Relay].
	Bound http.Handler
}

// A Proxy is the HTTP proxy of one command. It listens on loopback, and has a random password.
type Proxy struct {
	route    Route
	upstream *Upstream
	login    string
	server   *http.Server
	// dir holds the files of roots, which variables name.
	dir       string
	variables map[string]string
}

// Start starts a Proxy. Hosts that are not bound are reached through upstream.
func Start(route Route, upstream *Upstream) (p *Proxy, err error) {
	p = &Proxy{route: route, upstream: upstream, login: proxyUser + ":" + rand.Text()}
	p.server = NewServer(p)
	if p.dir, err = os.MkdirTemp("", "sec-roots-"); err == nil {
		p.variables, err = writeTrust(p.dir, route.Root)
	}
	if err != nil {
		p.Close()
		return nil, hint.With(fmt.Errorf("cannot write the proxy's certificate: %w", err),
			"set TMPDIR to a folder that you can write to")
	}
	listener, err := Listen(Loopback)
	if err != nil {
		p.Close()
		return nil, err
	}
	go p.server.Serve(listener) //nolint:errcheck // it ends with Close
	p.pointAt("http://" + p.login + "@" + listener.Addr().String())
	return p, nil
}

// Close stops the Proxy and removes its files.
func (p *Proxy) Close() {
	p.server.Close()
	os.RemoveAll(p.dir)
}

func (p *Proxy) pointAt(url string) {
	set := func(name, value string) { p.variables[name], p.variables[strings.ToUpper(name)] = value, value }
	set("https_proxy", url)
	set("http_proxy", url) // Ruby reads this one for https too
	for _, name := range []string{"all_proxy", "grpc_proxy", "npm_config_proxy", "npm_config_https_proxy"} {
		if eitherCase(name) != "" {
			set(name, url)
		}
	}
	for _, name := range []string{"no_proxy", "npm_config_noproxy"} {
		if list := eitherCase(name); list != "" {
			entries := strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
			set(name, strings.Join(slices.DeleteFunc(entries, p.bypassesBoundHost), ","))
		}
	}
	p.variables["NODE_USE_ENV_PROXY"] = "1"
	p.variables["GIT_HTTP_PROXY_AUTHMETHOD"] = "basic"
	if runtime.GOOS == "darwin" {
		// Without this, Go on macOS asks only the keychain.
		p.variables["GODEBUG"] = strings.TrimPrefix(os.Getenv("GODEBUG")+",x509sslcertoverrideplatform=1", ",")
	}
}

// bypassesBoundHost reports whether any client might take an entry of NO_PROXY to cover a bound
// host. The Proxy's Upstream still obeys the entries that the command no longer sees.
func (p *Proxy) bypassesBoundHost(entry string) bool {
	suffix, _ := Host(strings.ToLower(strings.TrimLeft(entry, "*."))).split()
	network, _ := netip.ParsePrefix(entry)
	return slices.ContainsFunc(HostsFor(p.route.Secrets), func(host Host) bool {
		name, _ := host.split()
		address, _ := netip.ParseAddr(name)
		isBelow := strings.HasPrefix(name, wildcard) && strings.HasSuffix(suffix, name[1:])
		return isBelow || strings.HasSuffix(name, suffix) || network.Contains(address)
	})
}

// Variables returns those that point a command at the Proxy.
func (p *Proxy) Variables() map[string]string { return p.variables }

// ServeHTTP implements [http.Handler].
func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case subtle.ConstantTimeCompare([]byte(r.Header.Get("Proxy-Authorization")), []byte(basic(p.login))) != 1:
		w.Header().Set("Proxy-Authenticate", `Basic realm="sec"`)
		Refuse(w, http.StatusProxyAuthRequired, errors.New("this proxy needs the password in HTTPS_PROXY"))
	case r.Method != http.MethodConnect:
		p.forwardPlain(w, r)
	case HostsFor(p.route.Secrets).Cover(dialled(r.Host)):
		p.route.Bound.ServeHTTP(w, r)
	default:
		Relay(p.upstream.Tunnel).ServeHTTP(w, r)
	}
}

// forwardPlain passes on a request that came without TLS. Nothing is ever swapped in one.
func (p *Proxy) forwardPlain(w http.ResponseWriter, r *http.Request) {
	if r.URL.Scheme == "https" && HostsFor(p.route.Secrets).Cover(dialled(r.URL.Host)) {
		Refuse(w, http.StatusForbidden, hint.With(errors.New("this client asks its proxy for https without a tunnel"),
			"have it use CONNECT; for axios, set proxy: false, which leaves the proxy to Node"))
		return
	}
	for _, s := range p.route.Secrets {
		if s.isCredentialOf(r) {
			Refuse(w, http.StatusForbidden, hint.With(fmt.Errorf("%s is bound, and is sent only over TLS", s.Name),
				"use https, and one of its hosts: sec bind %s", s.Name))
			return
		}
	}
	Forward(p.upstream).ServeHTTP(w, r)
}

// A Relay answers a CONNECT with a blind tunnel, to the connection that it opens for HOST:PORT.
type Relay func(ctx context.Context, target string) (net.Conn, error)

// ServeHTTP implements [http.Handler].
func (open Relay) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	far, err := open(r.Context(), r.Host)
	if err != nil {
		Refuse(w, http.StatusBadGateway, err)
		return
	}
	defer far.Close()
	if near, err := accept(w, r.Host); err == nil {
		defer near.Close()
		splice(near, far)
	}
}
