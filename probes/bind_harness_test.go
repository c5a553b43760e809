package probes

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"

	"github.com/sec/sec/broker/proxy"
)

// apiHost is a name that Go's test certificate is good for. Some clients send nothing for loopback to a proxy.
const apiHost = "example.com"

// An api is a TLS server that notes the credentials it gets, and echoes them.
type api struct {
	*httptest.Server
	mu  sync.Mutex
	got []string
}

// startAPI starts one behind a corporate proxy, which takes every name there, and points the user at that.
func (u *user) startAPI() *api {
	a := &api{}
	a.Server = httptest.NewUnstartedServer(a)
	a.Config, a.EnableHTTP2, a.TLS = proxy.NewServer(a), true, &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	a.StartTLS()
	u.t.Cleanup(a.Close)
	corporate := httptest.NewServer(proxy.Relay(func(ctx context.Context, _ string) (net.Conn, error) {
		return proxy.Dial(ctx, a.Listener.Addr().String())
	}))
	u.t.Cleanup(corporate.Close)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.Certificate().Raw})
	root := u.write("../api.pem", string(certificate))
	u.env = append(u.env, "HTTPS_PROXY="+corporate.URL, "SSL_CERT_FILE="+root)
	return a
}

func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if _, password, ok := r.BasicAuth(); ok {
		token = password
	}
	if token == "" {
		w.Header().Set("WWW-Authenticate", `Basic realm="api"`)
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.got = append(a.got, r.Host+" "+token)
	if strings.HasSuffix(r.URL.Path, "/info/refs") {
		fmt.Fprintf(w, "%s\trefs/heads/%s\n", strings.Repeat("a", 40), token)
	} else if !strings.HasSuffix(r.URL.Path, "/HEAD") {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"username": %q}`, token)
	}
}

// received reports whether the host got the token since it was last asked.
func (a *api) received(host, token string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	defer func() { a.got = nil }()
	return slices.Contains(a.got, host+" "+token)
}

// putBound stores a new value, and binds it to apiHost.
func (u *user) putBound(name string) (value string) {
	u.t.Helper()
	value = canary()
	u.must(value, "sec", "put", name)
	u.must("", "sec", "bind", name, apiHost)
	return value
}
