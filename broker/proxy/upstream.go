package proxy

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"
	socks "golang.org/x/net/proxy"
)

const (
	connectPatience = 30 * time.Second
	idlePatience    = 90 * time.Second
	// idlePerHost suits a package manager, which fetches many things from one host at once.
	idlePerHost = 64
)

// An Upstream is the way out that this process inherited: straight or by a corporate proxy, and with the
// roots that its environment trusts. It is an [http.RoundTripper] that speaks HTTP/2 where it can,
// follows no redirect and decodes nothing.
type Upstream struct {
	proxyFor  func(*url.URL) (*url.URL, error)
	transport func() *http.Transport
}

// NewUpstream reads the environment. The roots are not read until a request needs them.
func NewUpstream() *Upstream {
	config := httpproxy.Config{
		HTTPProxy:  cmp.Or(eitherCase("http_proxy"), eitherCase("all_proxy")),
		HTTPSProxy: cmp.Or(eitherCase("https_proxy"), eitherCase("all_proxy")),
		NoProxy:    eitherCase("no_proxy"),
	}
	u := &Upstream{proxyFor: config.ProxyFunc()}
	// httpproxy never sends loopback to a proxy, but that of a sec run round this one may have a value for it.
	if outer, err := url.Parse(config.HTTPSProxy); err == nil && outer.User.Username() == proxyUser {
		u.proxyFor = func(*url.URL) (*url.URL, error) { return outer, nil }
	}
	u.transport = sync.OnceValue(func() *http.Transport {
		return &http.Transport{
			Proxy:                 func(r *http.Request) (*url.URL, error) { return u.proxyFor(r.URL) },
			DialContext:           (&net.Dialer{Timeout: connectPatience}).DialContext,
			TLSClientConfig:       &tls.Config{RootCAs: inheritedRoots()},
			TLSHandshakeTimeout:   connectPatience,
			ForceAttemptHTTP2:     true,
			DisableCompression:    true,
			MaxIdleConnsPerHost:   idlePerHost,
			IdleConnTimeout:       idlePatience,
			ExpectContinueTimeout: time.Second,
		}
	})
	return u
}

// eitherCase prefers the lower, as curl, git, Python and Node do.
func eitherCase(name string) string { return cmp.Or(os.Getenv(name), os.Getenv(strings.ToUpper(name))) }

// RoundTrip implements [http.RoundTripper].
func (u *Upstream) RoundTrip(r *http.Request) (*http.Response, error) {
	return u.transport().RoundTrip(r)
}

// Tunnel opens a raw connection to target, which is HOST:PORT.
func (u *Upstream) Tunnel(ctx context.Context, target string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, connectPatience)
	defer cancel()
	via, err := u.proxyFor(&url.URL{Scheme: "https", Host: target})
	if err != nil {
		return nil, err
	}
	var conn net.Conn
	switch {
	case via == nil:
		return new(net.Dialer).DialContext(ctx, "tcp", target)
	case strings.HasPrefix(via.Scheme, "socks5"):
		dialer, err := socks.FromURL(via, socks.Direct)
		if err != nil {
			return nil, err
		}
		return dialer.(socks.ContextDialer).DialContext(ctx, "tcp", target)
	case via.Scheme == "https":
		dialer := tls.Dialer{Config: &tls.Config{RootCAs: u.transport().TLSClientConfig.RootCAs}}
		conn, err = dialer.DialContext(ctx, "tcp", net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), "443")))
	default:
		conn, err = new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), "80")))
	}
	if err != nil {
		return nil, err
	}
	header := http.Header{}
	if via.User != nil {
		password, _ := via.User.Password()
		header.Set("Proxy-Authorization", basic(via.User.Username()+":"+password))
	}
	return Connect(conn, target, header)
}

func basic(login string) string { return "Basic " + base64.StdEncoding.EncodeToString([]byte(login)) }

// Connect asks the proxy at the other end of conn for a tunnel to target. If that fails it closes conn.
func Connect(conn net.Conn, target string, header http.Header) (_ net.Conn, err error) {
	defer func() {
		if err != nil {
			conn.Close()
		}
	}()
	_ = conn.SetDeadline(time.Now().Add(connectPatience))
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: target}, Host: target, Header: header}
	if err := request.Write(conn); err != nil {
		return nil, err
	}
	ahead := bufio.NewReader(conn)
	reply, err := http.ReadResponse(ahead, request) //nolint:bodyclose // the body is the tunnel
	if err != nil {
		return nil, err
	}
	if reply.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the next proxy answered %d %s", reply.StatusCode, http.StatusText(reply.StatusCode))
	}
	return &tunnel{conn, ahead, target}, conn.SetDeadline(time.Time{})
}
