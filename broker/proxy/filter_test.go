package proxy

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/sec/sec/mask"
)

// A desk is a Counsel and its Secrets, which a test changes as it goes.
type desk struct {
	stored, caught []mask.Value
	hooked         bool
	failure        error

	mu      sync.Mutex
	written string
	acts    []Act
}

func (d *desk) Secrets() (Secrets, error) { return d, d.failure }
func (d *desk) Hooked() bool              { return d.hooked }
func (d *desk) Version() uint64           { return uint64(len(d.stored)) }
func (d *desk) IsMarker(name string) bool { return name == "API_TOKEN" }

func (d *desk) Wrote(text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.written += text
}

func (d *desk) Audit(act Act) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.acts = append(d.acts, act)
}

func (d *desk) Find(texts [][]byte) ([][]mask.Match, error) {
	return findEach(append(d.stored[:len(d.stored):len(d.stored)], d.caught...), texts), nil
}

func (d *desk) FindLasting(texts [][]byte) ([][]mask.Match, error) {
	return findEach(d.stored, texts), nil
}

func findEach(values []mask.Value, texts [][]byte) (found [][]mask.Match) {
	m := mask.New(values)
	for _, text := range texts {
		found = append(found, m.Find(text))
	}
	return found
}

// A filterRig is a Filter before a model that records its requests, and answers with reply.
type filterRig struct {
	testing.TB
	*desk
	url      string
	reply    http.HandlerFunc
	requests []*http.Request
	bodies   []string
}

func newFilterRig(t testing.TB) *filterRig {
	r := &filterRig{TB: t, desk: &desk{stored: []mask.Value{{Name: "API_TOKEN", Data: []byte(testValue)}}}}
	r.reply = func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "{}") }
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		r.requests, r.bodies = append(r.requests, request), append(r.bodies, string(body))
		r.reply(w, request)
	}))
	t.Cleanup(model.Close)
	filter := httptest.NewUnstartedServer(nil)
	routes := NewRoutes(filter.Listener.Addr().String())
	var err error
	r.url, err = routes.Add(Destination{Base: model.URL + "/v1", Cases: []Case{
		{Header: "Account", URL: model.URL + "/subscribed"}, {Path: `/locations/(\w+)/`, URL: model.URL + "/${1}"},
	}})
	check(t, err)
	filter.Listener = OwnUserOnly(filter.Listener)
	filter.Config.Handler = NewFilter(routes, r.desk, model.Client().Transport)
	filter.Start()
	t.Cleanup(filter.Close)
	return r
}

// open posts a body, with headers as pairs of a name and a value.
func (r *filterRig) open(url, body string, headers ...string) *http.Response {
	r.Helper()
	request, err := http.NewRequest(http.MethodPost, url, strings.NewReader(body))
	check(r, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	reply, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	check(r, err)
	r.Cleanup(func() { reply.Body.Close() })
	return reply
}

func (r *filterRig) post(url, body string, headers ...string) (status int, text string) {
	r.Helper()
	reply := r.open(url, body, headers...) //nolint:bodyclose // as the test ends
	all, err := io.ReadAll(reply.Body)
	check(r, err)
	return reply.StatusCode, string(all)
}

// sent returns a body as the model gets it.
func (r *filterRig) sent(body string, headers ...string) string {
	r.Helper()
	if status, text := r.post(r.url+"/messages", body, headers...); status != http.StatusOK {
		r.Fatalf("%d %s", status, text)
	}
	return r.bodies[len(r.bodies)-1]
}

func TestFilterMasksAllButWhatIsSignedOrOpaque(t *testing.T) {
	r := newFilterRig(t)
	// HIDE must be masked, and KEEP must stay.
	for _, body := range []string{
		``,
		`{ "system" : "a\nHIDE é\ud83d", "n": 1.50, "HIDE": [ "HIDE" ], "metadata":{"user_id":"HIDE"}}`,
		`{"messages":[{"content":[{"thinking":"KEEP","signature":"c2ln"},{"text":"HIDE"},{"data":"KEEP"}]}]}`,
		`{"messages":[{"content":[{"type":"thinking","thinking":"HIDE","signature":""}]}]}`,
		`{"messages":[{"content":[{"id":"KEEP","input":{"id":"HIDE","thinking":"HIDE","signature":"HIDE"}}]}]}`,
		`{"messages":[{"content":[{"content":[{"source":{"data":"KEEP","media_type":"image/png"}}]}]}]}`,
		`{"messages":[{"content":[{"source":{"type":"text","media_type":"text/plain","data":"HIDE"}}]}]}`,
		`{"messages":[{"tool_calls":[{"id":"KEEP","function":{"arguments":"{\"a\":\"HIDE\"}"}}]}]}`,
		`{"input":[{"encrypted_content":"KEEP","summary":["HIDE"]},{"image_url":"data:image/png;base64,KEEP"}]}`,
		`{"request":{"contents":[{"parts":[{"thoughtSignature":"KEEP","text":"HIDE"}]}]}}`,
		`{"contents":[{"parts":[{"functionResponse":{"response":{"thoughtSignature":"HIDE"}}}]}]}`,
		`{"messages":[{"content":[{"text":"HIDE","signature":"x","type":"text"},{"type":"text","data":"HIDE"}]}]}`,
		`{"mcp_servers":[{"authorization_token":"KEEP"}]}`,
	} {
		want := strings.NewReplacer("HIDE", testMarker, "KEEP", testValue).Replace(body)
		for range 2 {
			if got := r.sent(strings.NewReplacer("HIDE", testValue, "KEEP", testValue).Replace(body)); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	}
}

func TestFilterMasksHeadersThatAreNoLogin(t *testing.T) {
	r := newFilterRig(t)
	for name, want := range map[string]string{
		"Authorization": testValue, "Cf-Aig-Authorization": testValue, "X-Gateway": testValue,
		"User-Agent": "<API_TOKEN>", "X-Codex-Turn-Metadata": "<API_TOKEN>",
	} {
		r.sent("{}", name, "a "+testValue)
		if got := r.requests[len(r.requests)-1].Header.Get(name); got != "a "+want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestFilterForwardsTheLoginToItsRoute(t *testing.T) {
	r := newFilterRig(t)
	r.post(r.url+"/a%2Fb:go?key="+testValue+"&q="+testValue, "{}", "X-Api-Key", testValue)
	r.post(r.url+"/responses", "{}", "Account", "1")
	r.post(r.url+"/locations/eu/x", "{}")
	for i, want := range []string{
		"/v1/a%2Fb:go?key=" + testValue + "&q=%C2%ABAPI_TOKEN%C2%BB", "/subscribed/responses", "/eu/locations/eu/x",
	} {
		if got := r.requests[i].RequestURI; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if r.requests[0].Header.Get("X-Api-Key") != testValue {
		t.Error("the client's key was changed")
	}
}

func TestFilterUndoesCompression(t *testing.T) {
	r, body := newFilterRig(t), []byte(`["`+testValue+`"]`)
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, err := zipper.Write(body)
	check(t, errors.Join(err, zipper.Close()))
	encoder, err := zstd.NewWriter(nil)
	check(t, err)
	for coding, packed := range map[string][]byte{"gzip": zipped.Bytes(), "zstd": encoder.EncodeAll(body, nil)} {
		got := r.sent(string(packed), "Content-Encoding", coding)
		if got != `["`+testMarker+`"]` || r.requests[len(r.requests)-1].Header.Get("Content-Encoding") != "" {
			t.Errorf("%s: %q", coding, got)
		}
	}
}

func TestFilterSendsNothingThatItCannotRead(t *testing.T) {
	r, body := newFilterRig(t), `["`+testValue+`"]`
	host, _, _ := strings.Cut(strings.TrimPrefix(r.url, "http://"), "/")
	refused := func(name, url, body string, headers ...string) {
		status, text := r.post(url, body, headers...)
		if status/100 != 4 || len(r.requests) > 0 || strings.Contains(text, testValue) {
			t.Fatalf("%s: %d %s, and %d requests", name, status, text, len(r.requests))
		}
	}
	refused("no token", "http://"+host+"/0/v1/messages", body)
	refused("no such route", strings.Replace(r.url, "/0/", "/1/", 1), body)
	refused("brotli", r.url, body, "Content-Encoding", "br")
	refused("damaged gzip", r.url, body, "Content-Encoding", "gzip")
	refused("WebSocket", r.url, "", "Connection", "Upgrade", "Upgrade", "websocket")
	refused("a form", r.url, "key="+testValue)
	refused("cut short", r.url, `{"messages":[{"content":"`+testValue)
	refused("two documents", r.url, "{}"+body)
	refused("in the path", r.url+"/"+testValue, "{}")
	r.failure = errors.New("the store is damaged")
	refused("no secrets", r.url, body)
}

func TestFilterHandsNoRedirectToTheClient(t *testing.T) {
	r := newFilterRig(t)
	r.reply = http.RedirectHandler("/elsewhere", http.StatusTemporaryRedirect).ServeHTTP
	if status, text := r.post(r.url, "{}"); status != http.StatusBadGateway {
		t.Errorf("%d %s", status, text)
	}
}

func TestFilterKeepsAHistoryAsItWas(t *testing.T) {
	const other = "Zk4Tq8Wn2Rb6Yc1Vm5Xd9Lf3Hs7Gp0Ja"
	r, history := newFilterRig(t), `{"a":"one `+testValue+` and `+other+`"`
	first := r.sent(history + "}")
	r.caught = []mask.Value{{Name: "token:0123abcd", Data: []byte(other)}}
	r.stored = []mask.Value{{Name: "RENAMED", Data: []byte(testValue)}, {Name: "NEW", Data: []byte("Jd83kQp02LmZx71v")}}
	want := strings.TrimSuffix(first, "}") + `,"b":"«RENAMED» «token:0123abcd»"}`
	if got := r.sent(history + `,"b":"` + testValue + " " + other + `"}`); got != want {
		t.Errorf("after a catch and a new name: %s", got)
	}
	r.stored = append(r.stored, mask.Value{Name: "STORED", Data: []byte(other)})
	want = `{"a":"one «API_TOKEN» and «STORED»"}`
	if got := r.sent(history + "}"); got != want {
		t.Errorf("after a put: %s", got)
	}
	r.stored, r.caught = nil, nil
	if got := r.sent(history + "}"); got != want {
		t.Errorf("after a removal: %s", got)
	}
}
