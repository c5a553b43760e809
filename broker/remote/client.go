package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/sec/sec/broker/proxy"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
)

const (
	// patience is well within a hook's deadline, so that a slow server is named as the cause.
	patience = 5 * time.Second
	// maxComplaint and maxTokenFile bound what is read of each.
	maxComplaint = 4 << 10
	maxTokenFile = 4 << 10
)

// A Server says where a server is, and how to be let in. Token is as in [TokenVariable].
type Server struct{ Address, Token string }

// FromEnvironment returns the server that the variables name, or nil.
func FromEnvironment() *Server {
	if os.Getenv(AddressVariable) == "" {
		return nil
	}
	return &Server{os.Getenv(AddressVariable), os.Getenv(TokenVariable)}
}

// Format keeps the token out of logs and errors.
func (s Server) Format(f fmt.State, _ rune) { fmt.Fprint(f, hint.Printable(s.Address)) }

// A Client talks to a Server. It is safe for concurrent use.
type Client struct {
	server Server
	http   http.Client
}

// Client returns a client, which goes through no proxy and follows no redirect.
func (s Server) Client() *Client {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) { return proxy.Dial(ctx, s.Address) }
	return &Client{s, http.Client{
		Transport:     &http.Transport{DialContext: dial, IdleConnTimeout: patience, DisableCompression: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Timeout:       patience,
	}}
}

// header reads a token's file each time, since a server that starts again writes a new one.
func (c *Client) header() (http.Header, error) {
	token := c.server.Token
	if filepath.IsAbs(token) {
		content, err := files.Read(token, maxTokenFile)
		if err != nil {
			return nil, fmt.Errorf("its token's file cannot be read: %w", hint.Cause(err))
		}
		token = string(content)
	}
	if token = strings.TrimSpace(token); token == "" {
		return nil, errors.New(TokenVariable + " is not set")
	}
	return http.Header{"Authorization": {"Bearer " + token}}, nil
}

// Offer asks what can be used in dir, which is relative to the project.
func (c *Client) Offer(dir string) (offer Offer, err error) {
	err = c.call(OfferPath, dir, &offer)
	return offer, err
}

// Root returns the certificate that a command has to trust for the given bound hosts.
func (c *Client) Root(hosts proxy.Hosts) (root []byte, err error) {
	err = c.call(RootPath, hosts, &root)
	return root, err
}

// Tunnel opens a connection to a bound host, in which the server swaps and scrubs. It is a [proxy.Relay].
func (c *Client) Tunnel(ctx context.Context, target string) (net.Conn, error) {
	header, err := c.header()
	if err != nil {
		return nil, c.failure(err)
	}
	conn, err := proxy.Dial(ctx, c.server.Address)
	if err == nil {
		conn, err = proxy.Connect(conn, target, header)
	}
	return conn, c.failure(err)
}

func (c *Client) call(path string, question, answer any) error {
	return c.failure(c.post(path, question, answer))
}

func (c *Client) post(path string, question, answer any) error {
	body, err := json.Marshal(question)
	if err != nil {
		return err
	}
	request, err := http.NewRequest(http.MethodPost, "http://sec"+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	if request.Header, err = c.header(); err != nil {
		return err
	}
	request.Header["Idempotency-Key"] = nil // so that it is sent again if a kept connection has been closed
	reply, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		text, _ := io.ReadAll(io.LimitReader(reply.Body, maxComplaint))
		complaint, _, _ := strings.Cut(strings.TrimPrefix(string(text), "sec: "), "\n")
		return fmt.Errorf("it answered %d: %s", reply.StatusCode, hint.Printable(complaint))
	}
	return json.NewDecoder(reply.Body).Decode(answer)
}

func (c *Client) failure(err error) error {
	if err == nil {
		return nil
	}
	if failed, ok := errors.AsType[*url.Error](err); ok && failed.Timeout() {
		err = fmt.Errorf("it did not answer within %v", patience)
	} else if failed, ok := errors.AsType[*net.OpError](err); ok {
		err = failed.Err
	}
	return hint.With(fmt.Errorf("the server at %v cannot be used: %w", c.server, err),
		"have the person start `sec serve` outside, and check %s and %s", AddressVariable, TokenVariable)
}
