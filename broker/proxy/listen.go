package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net"
	"net/http"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/sec/sec/internal/hint"
)

// Loopback is the address of any free port that only this machine can reach.
const Loopback = "127.0.0.1:0"

// headerPatience ends connections that never send a request. Bodies and replies may take any time.
const headerPatience = time.Minute

// splitAddress takes unix:PATH, HOST:PORT or http://HOST:PORT. With no host it is loopback.
func splitAddress(address string) (network, rest string) {
	if path, ok := strings.CutPrefix(address, "unix:"); ok {
		return "unix", path
	}
	rest = strings.TrimSuffix(strings.TrimPrefix(address, "http://"), "/")
	if strings.HasPrefix(rest, ":") {
		rest = "127.0.0.1" + rest
	}
	return "tcp", rest
}

// Listen listens on unix:PATH or HOST:PORT. It takes over a socket that nobody listens on any more.
func Listen(address string) (net.Listener, error) {
	network, rest := splitAddress(address)
	if network == "unix" && isAbandoned(rest) {
		os.Remove(rest)
	}
	listener, err := net.Listen(network, rest)
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return nil, fmt.Errorf("cannot listen on %s: %w", hint.Printable(address), failed.Err)
	}
	return listener, err
}

func isAbandoned(path string) bool {
	if info, err := os.Lstat(path); err != nil || info.Mode().Type() != fs.ModeSocket {
		return false
	}
	conn, err := net.Dial("unix", path)
	if err == nil {
		conn.Close()
	}
	return errors.Is(err, syscall.ECONNREFUSED)
}

// Dial connects to an address in Listen's form, through no proxy.
func Dial(ctx context.Context, address string) (net.Conn, error) {
	network, rest := splitAddress(address)
	return new(net.Dialer).DialContext(ctx, network, rest)
}

// NewServer returns a server that logs nothing and cuts no stream short.
func NewServer(handler http.Handler) *http.Server {
	return &http.Server{Handler: handler, ErrorLog: silent(), ReadHeaderTimeout: headerPatience}
}

func silent() *log.Logger { return log.New(io.Discard, "", 0) }

// Refuse answers with an error of sec's own, and its hint.
func Refuse(w http.ResponseWriter, status int, err error) { http.Error(w, hint.Text(err), status) }
