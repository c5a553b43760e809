package proxy

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sec/sec/broker/proc"
)

func TestParseHost(t *testing.T) {
	for text, want := range map[string]Host{
		"API.Example.com": "api.example.com", "https://example.com/": "example.com", "example.com.:443": "example.com",
		"*.example.com:08443": "*.example.com:8443", "127.0.0.1:1": "127.0.0.1:1", "[::1]": "[::1]", "*.test": "*.test",
		"": "", "*": "", "*.com": "", "*.co.uk": "", "a.*.com": "", "*example.com": "", "example.com/v1": "",
		"http://example.com": "", "u@example.com": "", "example.com:0": "", "example.com:": "", "a b": "", "a,b": "",
		"*.10.0.0.1": "", "exämple.com": "", "a..b": "",
	} {
		if got, err := ParseHost(text); got != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func TestCovers(t *testing.T) {
	for _, c := range []struct {
		host, other Host
		want        bool
	}{
		{"a.com", "a.com", true}, {"a.com", "a.com:8443", false}, {"a.com", "x.a.com", false}, {"a.com", "", false},
		{"*.a.com", "x.y.a.com", true}, {"*.a.com", "a.com", false}, {"*.a.com", "xa.com", false},
		{"*.a.com", "*.x.a.com", true}, {"*.x.a.com", "*.a.com", false}, {"*.a.com", "x.a.com.b.com", false},
	} {
		if c.host.Covers(c.other) != c.want {
			t.Errorf("%s covers %s: want %v", c.host, c.other, c.want)
		}
	}
}

func TestWhereTheValueGoes(t *testing.T) {
	got := make(chan string, 1)
	r := newRig(t, func(_ http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		body, _ := io.ReadAll(r.Body)
		got <- fmt.Sprintln(r.RequestURI, user, password, r.Header["X-Api-Key"], r.UserAgent(), string(body))
	})
	fill := strings.NewReplacer("HELD", testPlaceholder, "VALUE", testValue).Replace
	for _, http2 := range []bool{false, true} {
		request := r.request("POST", fill("/HELD?q=HELD&z=%7e;&api_key=HELD&key=HELD"),
			"X-Api-Key", fill("k=HELD"), "User-Agent", testPlaceholder)
		request.SetBasicAuth("ci", testPlaceholder)
		request.Body = io.NopCloser(strings.NewReader(fill("token=HELD")))
		reply := fetch(t, r.newClient(http2), request)
		want := fill("/HELD?q=HELD&z=%7e;&api_key=VALUE&key=VALUE ci VALUE [k=VALUE] HELD token=HELD\n")
		if sent := <-got; sent != want || (reply.ProtoMajor == 2) != http2 {
			t.Errorf("over %s the host got\n%swant\n%s", reply.Proto, sent, want)
		}
	}
	want := Use{Names: []string{"API_TOKEN"}, Host: Host(r.host.Listener.Addr().String()), Method: "POST", Status: 200}
	if fmt.Sprint(r.uses) != fmt.Sprint([]Use{want, want}) {
		t.Errorf("audited %v", r.uses)
	}
}

func TestNoOtherHostGetsTheValue(t *testing.T) {
	isolate(t)
	var leaked atomic.Bool
	elsewhere := func(w http.ResponseWriter, r *http.Request) {
		if bearer(r) == testValue {
			leaked.Store(true)
		}
		fmt.Fprint(w, bearer(r))
	}
	blind, others := startHost(t, elsewhere), startHost(t, elsewhere)
	plain := httptest.NewServer(http.HandlerFunc(elsewhere))
	defer plain.Close()
	host := startHost(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet || r.Host == "example.com" {
			leaked.Store(true)
		}
		http.Redirect(w, r, blind.URL, http.StatusFound)
	})
	trust(t, host)
	address := func(s *httptest.Server) Host { return Host(s.Listener.Addr().String()) }
	r := rigFor(t, host, Secret{Hosts: Hosts{address(host), address(plain)}},
		Secret{Name: "OTHER", Placeholder: "secplaceholderffffffffff", Hosts: Hosts{address(others)}})

	tunnelled := r.get(blind.URL)
	if tunnelled.text != testPlaceholder || !tunnelled.TLS.PeerCertificates[0].Equal(blind.Certificate()) {
		t.Errorf("a host that is not bound was not tunnelled blind: %s", tunnelled.text)
	}
	if reply := r.get("/"); reply.StatusCode != http.StatusFound {
		t.Errorf("a redirect is the client's to follow: %s", reply.Status)
	}
	if reply := r.get(plain.URL, "Authorization", "Bearer own"); reply.text != "own" {
		t.Errorf("plain HTTP: %s", reply.text)
	}
	fronted := r.request("GET", "/")
	fronted.Host = "example.com"
	for why, request := range map[string]*http.Request{
		"is not bound to": r.request("GET", others.URL), "only over TLS": r.request("GET", plain.URL),
		"Host header": fronted, "TRACE": r.request("TRACE", "/"),
	} {
		reply := fetch(t, r.client, request)
		if reply.StatusCode != http.StatusForbidden || !strings.Contains(reply.text, why) {
			t.Errorf("%s: got %s %s", why, reply.Status, reply.text)
		}
	}
	if leaked.Load() {
		t.Error("the value went astray")
	}
}

func TestAHostThatCannotProveItselfGetsNothing(t *testing.T) {
	isolate(t)
	host := startHost(t, func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") })
	r := rigFor(t, host, Secret{Hosts: Hosts{Host(host.Listener.Addr().String())}})
	if reply := r.get("/?key=" + testPlaceholder); !strings.Contains(reply.text, "SSL_CERT_FILE") || shows(reply.text) {
		t.Errorf("got %s %s", reply.Status, reply.text)
	}
}

func TestTheProxyNeedsItsPassword(t *testing.T) {
	r := newRig(t, func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") })
	for _, login := range []string{"", "sec:wrong"} {
		conn, err := Dial(t.Context(), r.proxyURL().Host)
		check(t, err)
		_, err = Connect(conn, r.host.Listener.Addr().String(), http.Header{"Proxy-Authorization": {basic(login)}})
		if !strings.Contains(fmt.Sprint(err), "407") {
			t.Errorf("%q: got %v", login, err)
		}
	}
}

func TestTheAuthorityVouchesOnlyForBoundHosts(t *testing.T) {
	authority, err := NewAuthority()
	check(t, err)
	for bound, names := range map[Host]map[string]bool{
		"*.a.com":     {"x.a.com": true, "b.com": false, "10.0.0.1": false, "::1": false},
		"10.0.0.1:81": {"10.0.0.1": true, "10.0.0.2": false, "a.com": false},
	} {
		root, err := authority.Certificate(Hosts{bound})
		check(t, err)
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM(root)
		for name, want := range names {
			leaf, err := authority.leaf(name)
			check(t, err)
			parsed, err := x509.ParseCertificate(leaf.Certificate[0])
			check(t, err)
			if _, err := parsed.Verify(x509.VerifyOptions{Roots: roots, DNSName: name}); (err == nil) != want {
				t.Errorf("%s under a root for %s: %v", name, bound, err)
			}
		}
	}
}

func TestAnInheritedProxyCarriesBothKindsOfConnection(t *testing.T) {
	isolate(t)
	got := make(chan string, 1)
	host := startHost(t, func(_ http.ResponseWriter, r *http.Request) { got <- r.Host + " " + bearer(r) })
	trust(t, host)
	corporate := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != basic("staff:p@ss") {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		toHost := func(ctx context.Context, _ string) (net.Conn, error) {
			return Dial(ctx, host.Listener.Addr().String())
		}
		Relay(toHost).ServeHTTP(w, r)
	}))
	defer corporate.Close()
	t.Setenv("HTTPS_PROXY", "http://staff:p%40ss@"+corporate.Listener.Addr().String())
	r := rigFor(t, host, Secret{Hosts: Hosts{"example.com"}})
	for name, want := range map[string]string{"example.com": testValue, "example.com:8443": testPlaceholder} {
		if reply := r.get("https://" + name); reply.StatusCode != http.StatusOK || <-got != name+" "+want {
			t.Errorf("%s: %s %s", name, reply.Status, reply.text)
		}
	}
}

func TestTheCommandsEnvironment(t *testing.T) {
	isolate(t)
	host := startHost(t, nil)
	trust(t, host)
	t.Setenv("NO_PROXY", "localhost, .a.com,b.com:443,x.c.com,10.0.0.0/8,d.com,*")
	r := rigFor(t, host, Secret{Hosts: Hosts{"api.a.com", "b.com", "*.c.com", "10.1.1.1"}})
	env := proc.WithVariables([]string{"KEPT=1", "https_proxy=http://old"}, r.proxy.Variables())
	for _, want := range []string{"KEPT=1", "no_proxy=localhost,d.com", "https_proxy=" + r.proxyURL().String()} {
		if !slices.Contains(env, want) || slices.Contains(env, "https_proxy=http://old") {
			t.Errorf("no %s in %q", want, env)
		}
	}
	bundle, err := os.ReadFile(r.proxy.variables["REQUESTS_CA_BUNDLE"])
	if strings.Count(string(bundle), "BEGIN CERTIFICATE") != 2 || strings.Contains(string(bundle), "PRIVATE") {
		t.Errorf("want the inherited root and ours, got %s, %v", bundle, err)
	}
	r.proxy.Close()
	if left, _ := os.ReadDir(os.TempDir()); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestASecretDoesNotPrint(t *testing.T) {
	s := Secret{Name: "API_TOKEN", Value: []byte(testValue)}
	asJSON, _ := json.Marshal(s)
	if text := fmt.Sprintf("%v %+v %#v %s", s, &s, Bound{Secrets: []Secret{s}}, asJSON); shows(text) {
		t.Error(text)
	}
}

// BenchmarkKeptAlive times a request straight to a host and through the proxy. The difference is what a binding adds.
func BenchmarkKeptAlive(b *testing.B) {
	body := strings.Repeat(`{"id": 12345, "name": "an ordinary reply"}`, 25)
	r := newRig(b, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) })
	for _, c := range []struct {
		name   string
		client *http.Client
	}{{"direct", r.host.Client()}, {"bound", r.client}} {
		b.Run(c.name, func(b *testing.B) {
			fetch(b, c.client, r.request("GET", "/"))
			for b.Loop() {
				fetch(b, c.client, r.request("GET", "/"))
			}
		})
	}
}

func TestAClientMayOfferOnlyHTTP10(t *testing.T) {
	r := newRig(t, echo(inWords))
	client := r.newClient(false)
	client.Transport.(*http.Transport).TLSClientConfig.NextProtos = []string{"http/1.0"}
	if got := fetch(t, client, r.request(http.MethodGet, "/")); got.text != inWords(testMarker) {
		t.Errorf("got %q", got.text)
	}
}

func TestSharedHosts(t *testing.T) {
	for host, want := range map[Host]bool{
		"*.github.io": true, "*.vercel.app:8443": true, "me.github.io": false, "*.example.com": false, "*.corp": false,
	} {
		if host.IsShared() != want {
			t.Errorf("%s: shared is %v", host, !want)
		}
	}
}
