package proxy

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/sec/sec/mask"
)

const (
	testValue       = "Q7vX2mLp9KdR4tWz8NcB5yHs3GfJ6aUe"
	testPlaceholder = "secplaceholder0123456789xxxxxxxx"
	testMarker      = "«API_TOKEN»"
)

// A rig is a command's side of a Proxy, with API_TOKEN bound to one TLS server.
type rig struct {
	testing.TB
	host   *httptest.Server
	proxy  *Proxy
	tls    *tls.Config
	client *http.Client

	mu   sync.Mutex
	uses []Use
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// isolate clears the environment, so that no proxy or root of this machine's plays a part.
func isolate(t testing.TB) {
	dir := t.TempDir()
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		t.Setenv(name, "")
	}
	t.Setenv("HOME", dir)
	t.Setenv("TMPDIR", dir)
}

// startHost starts a TLS server for 127.0.0.1 and example.com, which speaks HTTP/2 as well.
func startHost(t testing.TB, handler http.HandlerFunc) *httptest.Server {
	host := httptest.NewUnstartedServer(handler)
	host.EnableHTTP2, host.Config.ErrorLog = true, silent()
	host.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	host.StartTLS()
	t.Cleanup(host.Close)
	return host
}

func trust(t testing.TB, host *httptest.Server) {
	path := filepath.Join(t.TempDir(), "host.pem")
	root := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: host.Certificate().Raw})
	check(t, os.WriteFile(path, root, 0o600))
	t.Setenv("CURL_CA_BUNDLE", path)
}

func newRig(t testing.TB, handler http.HandlerFunc) *rig {
	isolate(t)
	host := startHost(t, handler)
	trust(t, host)
	return rigFor(t, host, Secret{Hosts: Hosts{Host(host.Listener.Addr().String())}})
}

// rigFor fills in the first of secrets as API_TOKEN.
func rigFor(t testing.TB, host *httptest.Server, secrets ...Secret) *rig {
	secrets[0].Name, secrets[0].Placeholder, secrets[0].Value = "API_TOKEN", testPlaceholder, mask.Secret(testValue)
	r, upstream := &rig{TB: t, host: host}, NewUpstream()
	bound := Bound{secrets, mask.New([]mask.Value{{Name: "API_TOKEN", Data: secrets[0].Value, Named: true}})}
	interceptor, err := NewInterceptor(func() (Bound, error) { return bound, nil }, upstream, func(use Use) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.uses = append(r.uses, use)
	})
	check(t, err)
	t.Cleanup(interceptor.Close)
	root, err := interceptor.Certificate(HostsFor(secrets))
	check(t, err)
	r.proxy, err = Start(Route{secrets, root, interceptor}, upstream)
	check(t, err)
	t.Cleanup(r.proxy.Close)

	bundle, err := os.ReadFile(r.proxy.variables["CURL_CA_BUNDLE"])
	check(t, err)
	r.tls = &tls.Config{RootCAs: x509.NewCertPool()}
	r.tls.RootCAs.AppendCertsFromPEM(bundle)
	r.client = r.newClient(true)
	return r
}

func (r *rig) proxyURL() *url.URL {
	address, err := url.Parse(r.proxy.variables["HTTPS_PROXY"])
	check(r, err)
	return address
}

func (r *rig) newClient(http2 bool) *http.Client {
	transport := &http.Transport{
		Proxy: http.ProxyURL(r.proxyURL()), TLSClientConfig: r.tls.Clone(),
		ForceAttemptHTTP2: http2, DisableCompression: true,
	}
	r.Cleanup(transport.CloseIdleConnections)
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &http.Client{Transport: transport, CheckRedirect: stay}
}

// request has the placeholder as its bearer token, and further headers as names and values in turn.
func (r *rig) request(method, address string, header ...string) *http.Request {
	if strings.HasPrefix(address, "/") {
		address = r.host.URL + address
	}
	request, err := http.NewRequest(method, address, nil)
	check(r, err)
	request.Header.Set("Authorization", "Bearer "+testPlaceholder)
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	return request
}

// A whole is a reply that has been read to its end.
type whole struct {
	*http.Response
	text string
}

func fetch(t testing.TB, client *http.Client, request *http.Request) whole {
	t.Helper()
	reply, err := client.Do(request)
	check(t, err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	check(t, err)
	return whole{reply, string(body)}
}

func (r *rig) get(address string, header ...string) whole {
	r.Helper()
	return fetch(r, r.client, r.request(http.MethodGet, address, header...))
}

// bearer returns the token that a host got.
func bearer(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

// shows reports whether text has six bytes in a row of the value, in any case.
func shows(text string) bool {
	for i := range len(testValue) - 5 {
		if strings.Contains(strings.ToLower(text), strings.ToLower(testValue[i:i+6])) {
			return true
		}
	}
	return false
}
