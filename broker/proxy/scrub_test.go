package proxy

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
)

func compressed(coding, text string) string {
	var out bytes.Buffer
	var w io.WriteCloser
	switch coding {
	case "gzip":
		w = gzip.NewWriter(&out)
	case "zlib":
		w = zlib.NewWriter(&out)
	case "flate":
		w, _ = flate.NewWriter(&out, 1)
	case "zstd":
		w, _ = zstd.NewWriter(&out)
	}
	_, _ = io.WriteString(w, text)
	w.Close()
	return out.String()
}

// echo answers with what encode makes of the token, under the given headers.
func echo(encode func(token string) string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], strings.ReplaceAll(header[i+1], "TOKEN", bearer(r)))
		}
		_, _ = io.WriteString(w, encode(bearer(r)))
	}
}

func inWords(token string) string { return "you sent " + token + " today" }

func inBinary(token string) string { return "\x00\xff" + token }

func echoIn(header string, codings ...string) http.HandlerFunc {
	return echo(func(token string) string {
		text := inWords(token)
		for _, coding := range codings {
			text = compressed(coding, text)
		}
		return text
	}, "Content-Encoding", header)
}

// echoByTheByte flushes after each byte.
func echoByTheByte(kind string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", kind)
		for _, c := range []byte(inWords(bearer(r))) {
			_, _ = w.Write([]byte{c})
			w.(http.Flusher).Flush()
		}
	}
}

func TestEchoesAreScrubbed(t *testing.T) {
	words, padding := inWords(testMarker), strings.Repeat("a line of a long reply\n", 140_000)
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		want    string
	}{
		"plain":        {echo(inWords), words},
		"header":       {echo(func(string) string { return "" }, "X-Echo", "got TOKEN"), "got " + testMarker},
		"gzip":         {echoIn("gzip", "gzip"), words},
		"deflate":      {echoIn("deflate", "zlib"), words},
		"bare deflate": {echoIn("Deflate", "flate"), words},
		"zstd":         {echoIn("zstd", "zstd"), words},
		"two codings":  {echoIn("zstd, gzip", "zstd", "gzip"), words},
		"brotli":       {echoIn("br"), "none of gzip"},
		"base64":       {echo(func(s string) string { return basic("ci:" + s) }), testMarker},
		"hex":          {echo(func(s string) string { return hex.EncodeToString([]byte(s)) }), testMarker},
		"binary":       {echo(inBinary, "Content-Type", "image/png"), inBinary(testMarker)},
		"end of 3 MB":  {echo(func(s string) string { return padding + s }), padding + testMarker},
		"split events": {echoByTheByte("text/event-stream"), testMarker + " today"},
		"split chunks": {echoByTheByte("application/json"), testMarker + " today"},
		"next page":    {echo(inWords, "Link", "</2?key=TOKEN>"), "</2?key=" + testPlaceholder + ">"},
		"header's name": {func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("X-"+bearer(r), "1")
			w.Header().Set("X-Kept", "kept")
		}, "kept"},
		"trailer": {func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Trailer", "X-Late")
			fmt.Fprint(w, "body")
			w.Header().Set("X-Late", inWords(bearer(r)))
			w.Header().Set(http.TrailerPrefix+"X-Unannounced", bearer(r))
		}, words},
		"early hint": {func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("X-Echo", inWords(bearer(r)))
			w.WriteHeader(http.StatusEarlyHints)
			w.Header().Del("X-Echo")
		}, words},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, c.handler)
			for _, http2 := range []bool{false, true} {
				var hints textproto.MIMEHeader
				trace := &httptrace.ClientTrace{Got1xxResponse: func(_ int, h textproto.MIMEHeader) error {
					hints = h
					return nil
				}}
				request := r.request("GET", "/", "Accept-Encoding", "br, gzip")
				request = request.WithContext(httptrace.WithClientTrace(t.Context(), trace))
				reply := fetch(t, r.newClient(http2), request)
				all := fmt.Sprint(hints, reply.Header, reply.Trailer, reply.text)
				isScrubbed := strings.Contains(all, c.want) && !shows(all[max(0, len(all)-1000):])
				if !isScrubbed || reply.Header["Content-Encoding"] != nil {
					t.Errorf("over %s: %.300q", reply.Proto, all)
				}
			}
		})
	}
}

func TestAStreamIsNotHeldBack(t *testing.T) {
	received := make(chan bool)
	r := newRig(t, func(w http.ResponseWriter, r *http.Request) {
		for _, event := range []string{"data: one\n", "data: " + bearer(r) + "\n"} {
			fmt.Fprint(w, event)
			w.(http.Flusher).Flush()
			<-received
		}
	})
	reply, err := r.client.Do(r.request("GET", "/"))
	check(t, err)
	defer reply.Body.Close()
	lines := bufio.NewReader(reply.Body)
	for _, want := range []string{"data: one\n", "data: " + testMarker + "\n"} {
		if line, err := lines.ReadString('\n'); line != want {
			t.Errorf("got %q, %v", line, err)
		}
		received <- true
	}
}

func TestAReplyThatIsCutShortStaysSo(t *testing.T) {
	r := newRig(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "begun ", bearer(r)[:12])
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	})
	reply, err := r.client.Do(r.request("GET", "/"))
	if err != nil {
		return // cut before its header
	}
	defer reply.Body.Close()
	if body, err := io.ReadAll(reply.Body); err == nil || shows(string(body)) {
		t.Errorf("got %q, %v", body, err)
	}
}

func TestRanges(t *testing.T) {
	file := make([]byte, 700_000)
	rand.Read(file)
	const at = 4*blockSize - rangeMargin - 10 // across the first joint of a download from the start
	r := newRig(t, func(w http.ResponseWriter, r *http.Request) {
		content := bytes.Clone(file)
		copy(content[at:], " "+bearer(r)+" ")
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
	})
	scrubbed := bytes.Clone(file)
	copy(scrubbed[at:], " "+testMarker+strings.Repeat("*", len(testValue)-len(testMarker))+" ")
	for asked, want := range map[string][]byte{
		"0-": scrubbed, "100-199": scrubbed[100:200], "-10": scrubbed[len(file)-10:], "-900000": scrubbed,
		"699990-800000": scrubbed[699990:], "30000-": scrubbed[30000:],
		fmt.Sprintf("%d-%d", at+20, at+22): []byte("***"),
	} {
		reply := r.get("/", "Range", "bytes="+asked)
		if reply.StatusCode != http.StatusPartialContent || reply.text != string(want) {
			t.Errorf("%s: %s, %s, %d bytes", asked, reply.Status, reply.Header.Get("Content-Range"), len(reply.text))
		}
	}
	if reply := r.get("/", "Range", "bytes=700000-"); reply.StatusCode != http.StatusRequestedRangeNotSatisfiable {
		t.Errorf("past the end: %s", reply.Status)
	}
	several := fmt.Sprintf("bytes=%d-%d,%d-%d", at, at+9, at+10, at+19)
	if reply := r.get("/", "Range", several); reply.StatusCode != http.StatusOK || shows(reply.text) {
		t.Errorf("several ranges: %s", reply.Status)
	}
}

func TestWebSocket(t *testing.T) {
	const text, ping = 1, 9
	r := newRig(t, func(w http.ResponseWriter, r *http.Request) {
		conn, buffered, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		fmt.Fprintf(conn, "HTTP/1.1 101 %s\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nX-Offered: %s\r\n\r\n",
			bearer(r), r.Header.Get("Sec-Websocket-Extensions"))
		heard, _ := buffered.ReadString('\n')
		message := []byte(strings.Repeat(heard, 30) + bearer(r))
		cut := len(message) - 12
		first, last := frame(text, message[:cut]), frame(finalBit, message[cut:])
		_, _ = conn.Write(slices.Concat(first, frame(finalBit|ping, nil), last))
	})
	reply, err := r.newClient(false).Do(r.request("GET", "/",
		"Connection", "Upgrade", "Upgrade", "websocket", "Sec-WebSocket-Extensions", "permessage-deflate"))
	check(t, err)
	defer reply.Body.Close()
	fmt.Fprintln(reply.Body.(io.Writer), "hello")
	got, _ := io.ReadAll(reply.Body)
	message := strings.Repeat("hello\n", 30) + testMarker + strings.Repeat("*", len(testValue)-len(testMarker))
	want := append(frame(finalBit|ping, nil), frame(finalBit|text, []byte(message))...)
	if !bytes.Equal(got, want) || shows(reply.Status) || reply.Header.Get("X-Offered") != "" {
		t.Errorf("got %s %v %q", reply.Status, reply.Header, got)
	}
}

func TestAnEchoThatIsCompressedInSilenceIsRefused(t *testing.T) {
	for _, coding := range []string{"gzip", "zlib", "zstd"} {
		pack := func(token string) string { return compressed(coding, strings.Repeat(inWords(token), 9)) }
		r := newRig(t, echo(pack))
		if got := r.get("/"); got.StatusCode != http.StatusBadGateway {
			t.Errorf("%s: got %d", coding, got.StatusCode)
		}
		if got := r.get("/", "Authorization", "Bearer other"); got.text != pack("other") {
			t.Errorf("%s: a file with no value in it came as %q", coding, got.text)
		}
		r = newRig(t, echo(pack, "Content-Type", "text/event-stream"))
		if reply, err := r.client.Do(r.request(http.MethodGet, "/")); err == nil {
			if body, _ := io.ReadAll(reply.Body); len(body) > 0 {
				t.Errorf("%s: streamed, it came as %q", coding, body)
			}
			reply.Body.Close()
		}
	}
}
