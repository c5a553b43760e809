package proxy

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"net/http"
	"net/http/httputil"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// Forward returns a reverse proxy that sends a request to its own URL, and adds nothing to it. Streams
// are flushed as they come, trailers pass, and a failure is a 502. Callers may set ModifyResponse and ErrorHandler.
func Forward(through http.RoundTripper) *httputil.ReverseProxy {
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			// ReverseProxy drops these, which is right in front of a server and not behind a client.
			r.Out.URL.RawQuery = r.In.URL.RawQuery
			for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
				if values, ok := r.In.Header[name]; ok {
					r.Out.Header[name] = values
				}
			}
		},
		Transport:    through,
		BufferPool:   blockPool{},
		ErrorLog:     silent(),
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { Refuse(w, http.StatusBadGateway, err) },
	}
}

const blockSize = 64 << 10

var blocks = sync.Pool{New: func() any { return new([blockSize]byte) }}

type blockPool struct{}

func (blockPool) Get() []byte      { return blocks.Get().(*[blockSize]byte)[:] }
func (blockPool) Put(block []byte) { blocks.Put((*[blockSize]byte)(block)) }

// ErrCoding says that a body is compressed in a way that sec cannot undo, and so cannot check.
var ErrCoding = errors.New("its content encoding is none of gzip, deflate and zstd")

// maxCodings bounds the layers of compression that are undone.
const maxCodings = 3

// codings lists a body's encodings, in the order in which they were applied.
func codings(header http.Header) []string {
	list := strings.ToLower(strings.Join(header.Values("Content-Encoding"), ","))
	found := strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
	// Object stores hand back what the uploader typed, and no client decodes these.
	noCodings := []string{"identity", "none", "utf-8", "utf8", "binary", "aws-chunked"}
	return slices.DeleteFunc(found, func(coding string) bool { return slices.Contains(noCodings, coding) })
}

// Decoded returns a request's or a reply's body with its Content-Encoding undone, as a stream, and changes
// header to match. It reads nothing yet. A body with no encoding comes back as it is.
func Decoded(header http.Header, body io.Reader) (io.Reader, error) {
	applied := codings(header)
	if len(applied) > maxCodings {
		return nil, ErrCoding
	}
	for _, coding := range slices.Backward(applied) {
		var err error
		if body, err = decoder(coding, body); err != nil {
			return nil, err
		}
		header.Del("Content-Encoding")
		header.Del("Content-Length")
	}
	return body, nil
}

func decoder(coding string, body io.Reader) (io.Reader, error) {
	switch coding {
	case "gzip", "x-gzip":
		return lateReader(sync.OnceValues(func() (io.Reader, error) { return gzip.NewReader(body) })), nil
	case "deflate":
		return lateReader(sync.OnceValues(func() (io.Reader, error) { return inflate(body) })), nil
	case "zstd":
		// With no concurrency it starts no goroutine, and needs no closing.
		return zstd.NewReader(body, zstd.WithDecoderConcurrency(1))
	}
	return nil, ErrCoding
}

// inflate reads both things that servers call deflate: with zlib's header, and without.
func inflate(body io.Reader) (io.Reader, error) {
	const deflateMethod, headerCheck = 8, 31
	buffered := bufio.NewReader(body)
	head, err := buffered.Peek(2)
	if err != nil {
		return nil, err
	}
	if head[0]&0xf == deflateMethod && (int(head[0])<<8|int(head[1]))%headerCheck == 0 {
		return zlib.NewReader(buffered)
	}
	return flate.NewReader(buffered), nil
}

// A lateReader is opened by its first Read, so that a stream's headers do not wait for its first byte.
type lateReader func() (io.Reader, error)

func (open lateReader) Read(p []byte) (int, error) {
	r, err := open()
	if err != nil {
		return 0, err
	}
	return r.Read(p)
}
