package broker

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/sec/sec/broker/proxy"
	"github.com/sec/sec/broker/remote"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/jsonmask"
	"github.com/sec/sec/mask/shape"
	"github.com/sec/sec/store"
)

// A box is the far side of a project's Server.
type box struct {
	*testing.T
	*remote.Finder
	outside  *httptest.Server
	requests *atomic.Int32
}

func (p project) serve() box {
	p.Helper()
	server, err := NewServer(p.Scope, "token", func(proxy.Use) {})
	must(p.T, err)
	p.Cleanup(server.Close)
	b := box{T: p.T, requests: new(atomic.Int32)}
	b.outside = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		b.requests.Add(1)
		server.ServeHTTP(w, r)
	}))
	p.Cleanup(b.outside.Close)
	b.Finder = &remote.Finder{Client: remote.Server{Address: b.outside.URL, Token: "token"}.Client()}
	return b
}

func (b box) matcher() *mask.Matcher { return Mask{server: b.Finder}.Matcher() }

func (b box) wantOffer(dir, want string) {
	b.Helper()
	offer, err := b.Offer(dir)
	must(b.T, err)
	var got []string
	for _, s := range offer.Bound {
		got = append(got, fmt.Sprintf("%s@%s%s", s.Name, s.Hosts, string(s.Value)))
	}
	if got := strings.Join(append(got, offer.Kept...), " "); got != want {
		b.Errorf("in %s: offered %q, want %q", dir, got, want)
	}
}

// beside returns another store of p's, which holds name, bound to host.
func (p project) beside(file, name string, host proxy.Host) project {
	p.Helper()
	p.path = filepath.Join(p.Dirs[0], file)
	storeWith(p.T, p.path, store.LocalKeys().Public()[0], name)
	must(p.T, p.bind(name, false, host))
	return p
}

func TestAServerServesOnlyItsProjectAndEnvironment(t *testing.T) {
	p, _, _ := boundProject(t)
	p.put("PLAIN", random())
	p.beside("sec.prod.sops.yaml", "PROD", "prod.com")
	p.beside("web/sec.sops.yaml", "TOKEN", "web.com")
	p.beside("../.config/sec/sec.sops.yaml", "OWN", "own.com")
	p.beside("../other/sec.sops.yaml", "OTHER", "other.com")
	b := p.serve()
	for _, dir := range []string{".", "../other", "missing"} {
		b.wantOffer(dir, "TOKEN@a.com, b.com PLAIN")
	}
	b.wantOffer("web/src", "TOKEN@web.com PLAIN")
	for target, want := range map[string]bool{
		"a.com:443": true, "a.com:22": false, "prod.com:443": false, "own.com:443": false, "other.com:443": false,
		b.outside.Listener.Addr().String(): false,
	} {
		// A tunnel dials nothing until a request comes through it.
		conn, err := b.Tunnel(t.Context(), target)
		if (err == nil) != want {
			t.Errorf("a tunnel to %s: %v", target, err)
		}
		if err == nil {
			conn.Close()
		}
	}
}

func TestAServerFollowsThePersonAndNotTheBox(t *testing.T) {
	p, value, _ := boundProject(t)
	prod := p.beside("sec.prod.sops.yaml", "PROD", "prod.com")
	b, later := p.serve(), random()
	p.put("LATER", later)
	must(t, p.bind("LATER", false, "later.com"))
	p.beside("web/sec.sops.yaml", "WEB", "web.com")
	b.wantOffer("web", "WEB@web.com TOKEN@a.com, b.com LATER@later.com")

	// Each of these needs only the public key.
	forged := filepath.Join(t.TempDir(), store.FileName)
	storeWith(t, forged, store.LocalKeys().Public()[0], "TOKEN")
	must(t, store.Update(forged, store.LocalKeys(), func(d *store.Draft) error {
		return d.Bind("TOKEN", store.Binding{}.Next([]string{"way-out.com"}))
	}))
	must(t, os.Rename(forged, p.path))
	b.wantOffer(".", "TOKEN")
	must(t, os.Remove(p.path))
	must(t, os.Symlink(prod.path, p.path))
	b.wantOffer(".", "PROD")
	must(t, os.Rename(prod.path, p.path))
	b.wantOffer(".", "PROD")
	if got := b.matcher().Masked(value + " " + later); got != "«TOKEN» «LATER»" {
		t.Errorf("with the store gone: %s", got)
	}

	must(t, os.WriteFile(p.path, []byte("damaged"), 0o600))
	if _, err := b.Offer("."); err == nil || b.matcher().Masked("any text") != mask.Marker(remote.Withheld) {
		t.Error("a damaged store is served")
	}
}

func TestABoxThatKnowsAValueCannotRebindIt(t *testing.T) {
	p, value, _ := boundProject(t)
	b, forged := p.serve(), filepath.Join(p.Dirs[0], "sec.forged.sops.yaml")
	storeWith(t, forged, store.LocalKeys().Public()[0])
	must(t, store.Update(forged, store.LocalKeys(), func(d *store.Draft) error {
		wayOut := store.Binding{}.Next([]string{"way-out.com"})
		return errors.Join(d.Set("COPY", store.NewValue([]byte(value))), d.Bind("COPY", wayOut))
	}))
	b.wantOffer(".", "TOKEN")
}

func TestAServersMaskIsNoOracle(t *testing.T) {
	p, value, _ := boundProject(t)
	m := p.serve().matcher()
	for length := 1; length <= len(value); length++ {
		for _, guess := range []string{value[:length], value[len(value)-length:]} {
			text := []byte("a " + guess)
			if found := len(m.Find(text))+len(m.FindCut(text, mask.AtStart|mask.AtEnd)) > 0; found != (length >= 16) {
				t.Errorf("%d bytes of the value: found is %v", length, found)
			}
		}
	}
}

func TestAVendorsPrefixIsNoStartForGuesses(t *testing.T) {
	const guessed, enough = 8, 18
	encodings := []func(string) []byte{
		func(text string) []byte { return []byte(text) },
		func(text string) []byte { return base64.StdEncoding.AppendEncode(nil, []byte(text)) },
		func(text string) []byte { return hex.AppendEncode(nil, []byte(text)) },
	}
	p, _, _ := boundProject(t)
	for i, prefix := range []string{
		"sk-ant-api03-", "github_pat_", "sk-svcacct-", "sk_live_", "AGE-SECRET-KEY-1", "dop_v1_", "AIzaSy",
		"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhZG1pbiJ9.", "my-company-production-",
	} {
		name, value := fmt.Sprint("VENDOR", i), prefix+random()+random()
		p.put(name, value)
		must(t, p.bind(name, false, "a.com"))
		known := p.load()
		scrubbing := trustAtStart(known).serve(known).bound.Matcher
		for _, m := range []*mask.Matcher{known.KnownOnly().WithoutPieces(), scrubbing} {
			for _, length := range []int{1, 3, guessed, enough} {
				right, wrong := value[:len(prefix)+length], prefix+strings.Repeat("Z", length)
				for _, encode := range encodings {
					shows := !slices.Equal(m.Find(encode(right)), m.Find(encode(wrong)))
					if shows != (length == enough) {
						t.Errorf("%s and %d bytes, as %s: confirmed is %v", prefix, length, encode(right), shows)
					}
				}
			}
		}
	}
}

func TestAServersScrubbingIsNoOracle(t *testing.T) {
	p, value, _ := boundProject(t)
	known := p.load()
	matcher := trustAtStart(known).serve(known).bound.Matcher
	passed := func(guess string, padding int) int {
		var out bytes.Buffer
		w := mask.NewWriter(&out, matcher)
		fmt.Fprint(w, "you sent ", guess, strings.Repeat("-", padding))
		must(t, w.Flush())
		return out.Len()
	}
	for _, padding := range []int{0, 256} {
		if right, wrong := passed(value[:10], padding), passed("Zk3Pq8Lm2V", padding); right != wrong {
			t.Errorf("a pause lets %d bytes pass after a right guess, and %d after a wrong one", right, wrong)
		}
	}
}

func TestAServerIsStrictAboutRequests(t *testing.T) {
	p, value, _ := boundProject(t)
	b := p.serve()
	for _, c := range []struct {
		token, path, body string
		want              int
	}{
		{"token", remote.OfferPath, `"."`, 200}, {"token", remote.RootPath, `["a.com"]`, 200},
		{"", remote.OfferPath, `"."`, 401}, {"toke", remote.FindPath, "[]", 401}, {"token", "/", "", 404},
		{"token", remote.FindPath, value, 400},
		{"token", remote.FindPath, `["` + strings.Repeat("A", remote.MaxRequest) + `"]`, 413},
	} {
		request, reply := httptest.NewRequest("POST", c.path, strings.NewReader(c.body)), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer "+c.token)
		if b.outside.Config.Handler.ServeHTTP(reply, request); reply.Code != c.want {
			t.Errorf("%s with %q: got %d, want %d", c.path, c.token, reply.Code, c.want)
		}
		if strings.Contains(reply.Body.String(), value[:6]) {
			t.Errorf("%s: the value crossed", c.path)
		}
	}
}

func TestStreamsAndLongTextsInABox(t *testing.T) {
	p, value, _ := boundProject(t)
	b := p.serve()
	withShapes := Mask{Shapes: NewShapes(shape.Options{}), server: b.Finder}.Matcher()
	text := "password: " + value + "\n" + strings.Repeat("a line of output\n", 200) + value
	want := strings.ReplaceAll(text, value, "«TOKEN»")
	for _, m := range []*mask.Matcher{b.matcher(), withShapes} {
		for _, pauses := range []bool{false, true} {
			var out bytes.Buffer
			w := mask.NewWriter(&out, m)
			for piece := range strings.SplitAfterSeq(text, value[5:6]) {
				_, err := w.ReadFrom(iotest.HalfReader(strings.NewReader(piece)))
				if must(t, err); pauses {
					must(t, w.Flush())
				}
			}
			if must(t, w.Close()); out.String() != want {
				t.Errorf("with pauses %v: %.60q ... %q", pauses, &out, out.String()[out.Len()-60:])
			}
		}
	}

	long := strings.Repeat(" ", remote.MaxRequest/2-10) + value + strings.Repeat(" ", remote.MaxRequest/2) + value
	if got := strings.Fields(b.matcher().Masked(long)); fmt.Sprint(got) != "[«TOKEN» «TOKEN»]" {
		t.Errorf("a text that is longer than a request: %v", got)
	}

	var table strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&table, `{"name": "row %d", "number": 1000%[1]d},`, i)
	}
	doc, before := []byte("["+table.String()+`"`+value+`"]`), b.requests.Load()
	b.Rehearse(func(m *mask.Matcher) { jsonmask.MaskChecked(doc, m, jsonmask.Options{}) })
	masked := jsonmask.MaskChecked(doc, b.matcher(), jsonmask.Options{})
	if asked := b.requests.Load() - before; asked != 1 || fmt.Sprint(masked.Names) != "[TOKEN]" {
		t.Errorf("a table took %d requests, and had %v", asked, masked.Names)
	}
}

func TestAServerThatGoesAway(t *testing.T) {
	p, value, _ := boundProject(t)
	b := p.serve()
	b.outside.Close()
	if got := b.matcher().Masked("use " + value); got != mask.Marker(remote.Withheld) || b.Err() == nil {
		t.Errorf("got %s, %v", got, b.Err())
	}
	var out bytes.Buffer
	stream := mask.NewWriter(&out, Mask{Shapes: NewShapes(shape.Options{}), server: b.Finder}.Matcher())
	if fmt.Fprint(stream, strings.Repeat("word ", 1<<20)); stream.Flush() != nil || out.String() != "«withheld»" {
		t.Errorf("a stream that has not ended shows %.100q", &out)
	}
	overwriting := &remote.Finder{Client: b.Client, Lenient: true}
	if len(Mask{server: overwriting}.Matcher().Find([]byte("a transcript"))) > 0 || overwriting.Err() == nil {
		t.Error("a file would have been overwritten, or the failure hidden")
	}
}
