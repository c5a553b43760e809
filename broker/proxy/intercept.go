package proxy

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"

	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/mask"
)

// Bound is the values that an Interceptor may send, and the matcher with which it scrubs them from replies.
type Bound struct {
	Secrets []Secret
	Matcher *mask.Matcher
}

// A Use is one request in which values were sent, or were refused.
type Use struct {
	Names  []string
	Host   Host
	Method string
	// Status is that of the reply, or of sec's own answer.
	Status  int
	Refused bool
}

// An Interceptor answers a CONNECT to a bound host by standing in for that host.
type Interceptor struct {
	*Authority
	current  func() (Bound, error)
	upstream http.RoundTripper
	audit    func(Use)
	server   *http.Server
	accepted *handOver
}

type targetKey struct{}

// NewInterceptor returns an Interceptor. It calls current for each request, and audit for each Use.
func NewInterceptor(current func() (Bound, error), upstream http.RoundTripper, audit func(Use)) (*Interceptor, error) {
	authority, err := NewAuthority()
	if err != nil {
		return nil, err
	}
	i := &Interceptor{Authority: authority, current: current, upstream: upstream, audit: audit, accepted: newHandOver()}
	i.server = NewServer(http.HandlerFunc(i.serveRequest))
	i.server.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		return context.WithValue(ctx, targetKey{}, Host(conn.(*tls.Conn).NetConn().(*tunnel).target))
	}
	go i.server.Serve(i.accepted) //nolint:errcheck // it ends with Close
	return i, nil
}

// Close ends the connections.
func (i *Interceptor) Close() { i.server.Close() }

// ServeHTTP answers a CONNECT. It refuses one to a host that is not bound, and dials nothing for it.
func (i *Interceptor) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	target := dialled(r.Host)
	if _, ok := i.boundFor(w, target); !ok {
		return
	}
	name, _ := target.split()
	leaf, err := i.leaf(name)
	if err != nil {
		Refuse(w, http.StatusBadGateway, err)
		return
	}
	if conn, err := accept(w, string(target)); err == nil {
		protocols := []string{"h2", "http/1.1", "http/1.0"}
		config := &tls.Config{Certificates: []tls.Certificate{*leaf}, NextProtos: protocols}
		i.accepted.give(tls.Server(conn, config))
	}
}

// boundFor returns the values as they stand, if any may go to target. Otherwise it answers.
func (i *Interceptor) boundFor(w http.ResponseWriter, target Host) (Bound, bool) {
	bound, err := i.current()
	if err == nil && !HostsFor(bound.Secrets).Cover(target) {
		err = errors.New("no value is bound to that host")
	}
	if err != nil {
		Refuse(w, http.StatusForbidden, err)
	}
	return bound, err == nil
}

// serveRequest takes a request from inside a tunnel. The one name that was dialled
// chooses the values, is connected to, and is verified. Nothing in the request can change it.
func (i *Interceptor) serveRequest(w http.ResponseWriter, r *http.Request) {
	target := r.Context().Value(targetKey{}).(Host)
	bound, ok := i.boundFor(w, target)
	if !ok {
		return
	}
	use := Use{Host: target, Method: r.Method}
	if names, err := refusal(r, target, bound.Secrets); err != nil {
		use.Names, use.Status, use.Refused = names, http.StatusForbidden, true
		i.audit(use)
		Refuse(w, use.Status, err)
		return
	}
	r = r.Clone(r.Context())
	r.URL.Scheme, r.URL.Host, r.URL.User, r.Host = "https", string(target), nil, string(target)
	if r.URL.Opaque != "" {
		r.URL.Opaque, r.URL.Path = "", "/"
	}
	for _, s := range bound.Secrets {
		if s.Hosts.Cover(target) && s.swap(r) {
			use.Names = append(use.Names, s.Name)
		}
	}
	answered := func(status int) {
		if len(use.Names) > 0 && use.Status == 0 {
			use.Status = status
			i.audit(use)
		}
	}
	scrub := newScrubber(bound, r.Header)
	forward := Forward(i.upstream)
	forward.ModifyResponse = func(reply *http.Response) error {
		answered(reply.StatusCode)
		return scrub.reply(reply)
	}
	forward.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, err error) {
		answered(http.StatusBadGateway)
		Refuse(w, http.StatusBadGateway, scrub.failure(target, err))
	}
	forward.ServeHTTP(earlyHints{w, scrub}, r)
}

// refusal says why a request is not sent, and which values it tried to use.
func refusal(r *http.Request, target Host, secrets []Secret) (names []string, err error) {
	for _, s := range secrets {
		if s.isCredentialOf(r) {
			names = append(names, s.Name)
			if !s.Hosts.Cover(target) {
				err = hint.With(fmt.Errorf("%s is not bound to %s, so the request was not sent", s.Name, target),
					"`sec bind %s` lists its hosts; a person can add this one, in a terminal", s.Name)
			}
		}
	}
	switch method := strings.ToUpper(r.Method); {
	case r.Host != "" && !isSameName(dialled(r.Host), target):
		// A front that serves many sites would hand the value to the one in the header.
		err = fmt.Errorf("the Host header names another host than %s, so the request was not sent", target)
	case method == http.MethodTrace, method == "TRACK", method == http.MethodConnect:
		err = fmt.Errorf("%s is not sent to a bound host", method)
	}
	return names, err
}

// isSameName leaves the ports out, as some clients do in a Host header.
func isSameName(a, b Host) bool {
	nameA, _ := a.split()
	nameB, _ := b.split()
	return nameA == nameB
}

// earlyHints scrubs the headers of 1xx replies, which ReverseProxy passes on by itself.
type earlyHints struct {
	http.ResponseWriter
	scrub *scrubber
}

func (w earlyHints) WriteHeader(status int) {
	if status < http.StatusOK {
		w.scrub.header(w.Header())
	}
	w.ResponseWriter.WriteHeader(status)
}

// Unwrap lets an [http.ResponseController] flush and hijack.
func (w earlyHints) Unwrap() http.ResponseWriter { return w.ResponseWriter }
