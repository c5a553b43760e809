package proxy

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/mask"
)

// A scrubber takes the bound values out of the reply to one request.
type scrubber struct {
	Bound
	// asked is the range that the client wants, or nil.
	asked *byteRange
}

// newScrubber changes a request's header so that the reply comes in a form that can be read.
func newScrubber(bound Bound, header http.Header) *scrubber {
	s := &scrubber{Bound: bound, asked: widenRange(header)}
	if s.asked == nil && strings.Contains(header.Get("Accept-Encoding"), "gzip") {
		header.Set("Accept-Encoding", "gzip")
	} else if header.Get("Accept-Encoding") != "" {
		header.Set("Accept-Encoding", "identity")
	}
	header.Del("Grpc-Accept-Encoding")
	header.Del("Connect-Accept-Encoding")
	header.Del("Sec-Websocket-Extensions")
	if !isWebSocket(header) {
		header.Del("Upgrade")
	}
	return s
}

func isWebSocket(header http.Header) bool {
	return strings.EqualFold(header.Get("Upgrade"), "websocket")
}

func (s *scrubber) text(text []byte) []byte { return mask.Replace(text, s.Matcher.Find(text)) }

// overwrite scrubs text where it lies, for formats that state their lengths. A marker that does not fit is left out.
func (s *scrubber) overwrite(text []byte) {
	for _, match := range s.Matcher.Find(text) {
		place := text[match.Start:match.End]
		copy(place, bytes.Repeat([]byte("*"), len(place)))
		if marker := mask.Marker(match.Name); len(marker) <= len(place) {
			copy(place, marker)
		}
	}
}

// failure words an error for the command. Those of net/http quote what the host sent.
func (s *scrubber) failure(target Host, err error) error {
	worded := fmt.Errorf("no reply from %s is passed on: %s", target, s.text([]byte(err.Error())))
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return hint.With(worded, "nothing was sent; name a private CA in SSL_CERT_FILE when you start sec")
	}
	return worded
}

func (s *scrubber) header(header http.Header) {
	// One search serves the usual reply, which holds nothing.
	var all []byte
	for name, values := range header {
		if s.isInName(name) {
			delete(header, name)
		}
		for _, text := range values {
			all = append(append(all, text...), 0)
		}
	}
	if len(all) == 0 || len(s.Matcher.Find(all)) == 0 {
		return
	}
	for name, values := range header {
		for i, text := range values {
			if name == "Location" || name == "Link" || name == "Set-Cookie" {
				text = s.withPlaceholders(text)
			}
			values[i] = string(s.text([]byte(text)))
		}
	}
}

// isInName reports whether a header's name holds a value. net/http has changed its case, word by word.
func (s *scrubber) isInName(name string) bool {
	return slices.ContainsFunc(s.Secrets, func(bound Secret) bool {
		fits := len(bound.Value) > 0 && len(bound.Value) <= len(name)
		return fits && bytes.Contains(bytes.ToLower([]byte(name)), bytes.ToLower(bound.Value))
	})
}

// withPlaceholders keeps usable what the client will send back: a cookie, or a link that repeats the query.
func (s *scrubber) withPlaceholders(text string) string {
	for _, bound := range s.Secrets {
		text = strings.ReplaceAll(text, "="+url.QueryEscape(string(bound.Value)), "="+bound.Placeholder)
	}
	return text
}

// reply scrubs r's header, and sets its body and trailer to be scrubbed as they are read.
func (s *scrubber) reply(r *http.Response) error {
	s.header(r.Header)
	r.Status = strconv.Itoa(r.StatusCode) + " " + http.StatusText(r.StatusCode)
	s.header(r.Trailer) // so far only its names, which are announced
	switch {
	case r.StatusCode == http.StatusSwitchingProtocols:
		return s.webSocket(r)
	case r.Request.Method == http.MethodHead, r.Body == http.NoBody:
		return nil
	}
	body, err := s.body(r)
	r.Body = &scrubbedBody{body, r.Body, func() { s.header(r.Trailer) }}
	return err
}

func (s *scrubber) body(r *http.Response) (io.Reader, error) {
	if r.StatusCode == http.StatusPartialContent && s.asked != nil {
		return s.part(r)
	}
	isSmall := r.ContentLength >= 0 && r.ContentLength <= blockSize && len(codings(r.Header)) == 0
	decoded, err := Decoded(r.Header, r.Body)
	switch {
	case err != nil:
		return nil, err
	case r.ContentLength == 0:
		return decoded, nil // gRPC's errors have only a header, which must not be flushed ahead of the stream's end
	case hasMessages(r.Header):
		setLength(r, -1)
		return s.messages(decoded, r.Header), nil
	case isSmall && len(r.Trailer) == 0 && !strings.Contains(r.Header.Get("Content-Type"), "event-stream"):
		whole, err := io.ReadAll(decoded)
		if s.isPackedIn(whole) {
			return nil, errPacked
		}
		whole = s.text(whole)
		setLength(r, int64(len(whole)))
		return bytes.NewReader(whole), err
	}
	setLength(r, -1)
	return s.stream(decoded), nil
}

var errPacked = errors.New("it is a compressed file that holds a bound value")

// isPackedIn looks into a body that is compressed and does not say so. It may have a checksum, so it is not changed.
func (s *scrubber) isPackedIn(body []byte) bool {
	const mostUnpacked = 16 << 20
	coding := codingByMagic(body)
	if coding == "" {
		return false
	}
	unpacked, err := decoder(coding, bytes.NewReader(body))
	if err != nil {
		return false
	}
	text, _ := io.ReadAll(io.LimitReader(unpacked, mostUnpacked)) // a client too may use what comes before damage
	return len(s.Matcher.Find(text)) > 0
}

func codingByMagic(body []byte) string {
	switch {
	case bytes.HasPrefix(body, []byte("\x1f\x8b")):
		return "gzip"
	case bytes.HasPrefix(body, []byte("\x28\xb5\x2f\xfd")):
		return "zstd"
	case bytes.HasPrefix(body, []byte("\x78\x9c")):
		return "deflate"
	}
	return ""
}

func setLength(r *http.Response, length int64) {
	r.ContentLength = length
	if r.Header.Del("Content-Length"); length >= 0 {
		r.Header.Set("Content-Length", strconv.FormatInt(length, 10))
	}
}

// stream masks a body of any length. What has come is passed on at once, but for what may be the start of a value.
func (s *scrubber) stream(body io.Reader) io.Reader {
	var masked bytes.Buffer
	writer, block := mask.NewWriter(&masked, s.Matcher), make([]byte, blockSize)
	isFirst := true
	return &pieces{next: func() ([]byte, error) {
		masked.Reset()
		n, err := body.Read(block)
		if isFirst && codingByMagic(block[:n]) != "" {
			for more := 0; err == nil && n < len(block); n += more {
				more, err = body.Read(block[n:])
			}
			if s.isPackedIn(block[:n]) {
				return nil, errPacked
			}
		}
		isFirst = isFirst && n == 0
		// A bytes.Buffer takes every write. After a failure the held tail is dropped, as it may be half a value.
		_, _ = writer.Write(block[:n])
		if err == io.EOF {
			_ = writer.Close()
		} else {
			_ = writer.Flush()
		}
		return masked.Bytes(), err
	}}
}

// pieces reads what next returns, in order, up to its first error.
type pieces struct {
	next func() ([]byte, error)
	rest []byte
	err  error
}

func (p *pieces) Read(into []byte) (int, error) {
	for len(p.rest) == 0 {
		if p.err != nil {
			return 0, p.err
		}
		p.rest, p.err = p.next()
	}
	n := copy(into, p.rest)
	p.rest = p.rest[n:]
	return n, nil
}

// A scrubbedBody scrubs the trailer as it is closed, which is when ReverseProxy reads that.
type scrubbedBody struct {
	io.Reader
	source io.Closer
	closed func()
}

func (b *scrubbedBody) Close() error {
	defer b.closed()
	return b.source.Close()
}
