package proxy

import (
	"bytes"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/mask"
)

// maxRequest is more than any model API takes.
const maxRequest = 128 << 20

// A Filter stands between an agent and its model API. It masks every request, and sends none that it
// cannot read. Where the agent has no hooks, it also keeps back the tool calls that hold a marker.
type Filter struct {
	routes   Routes
	counsel  Counsel
	upstream http.RoundTripper
	history  history
}

// A Counsel tells a Filter what it must know of this machine. Its methods are called concurrently.
type Counsel interface {
	// Secrets returns what is secret at this moment.
	Secrets() (Secrets, error)
	// Hooked reports whether sec's hooks will judge the agent's next call.
	Hooked() bool
	// Wrote is given the model's own words, before the agent can act on them.
	Wrote(text string)
	// Audit records what the Filter did.
	Audit(Act)
}

// An Act is something that a Filter did. It holds no text of a request's.
type Act struct {
	// Names are those of the markers in text that was new, or in a call that was kept back.
	Names []string
	// KeptCall says that a tool call did not reach the agent, and Unsent that a request did not reach the model.
	KeptCall, Unsent bool
}

// NewFilter returns a Filter that forwards along routes.
func NewFilter(routes Routes, counsel Counsel, upstream http.RoundTripper) *Filter {
	return &Filter{routes: routes, counsel: counsel, upstream: upstream}
}

// ServeHTTP implements [http.Handler].
func (f *Filter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	token, path, _ := strings.Cut(strings.TrimPrefix(r.URL.EscapedPath(), "/"), "/")
	if subtle.ConstantTimeCompare([]byte(token), []byte(f.routes.Token)) != 1 {
		refuseAsAPI(w, http.StatusNotFound, errors.New("this is not the address that `sec wrap` gave its agent"))
		return
	}
	if r.Header.Get("Upgrade") != "" {
		// On this status a client falls back to plain requests.
		refuseAsAPI(w, http.StatusUpgradeRequired, errors.New("a WebSocket cannot be masked: have the agent use HTTP"))
		return
	}
	out, err := f.masked(r, path)
	if err != nil {
		f.counsel.Audit(Act{Unsent: true})
		// A client gives up on this status, and shows the message.
		refuseAsAPI(w, http.StatusBadRequest, fmt.Errorf("the request was not sent: %w", err))
		return
	}
	forward := Forward(f.upstream)
	forward.ModifyResponse = f.watch
	forward.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, err error) {
		refuseAsAPI(w, http.StatusBadGateway, fmt.Errorf("%s: %w", out.Host, err))
	}
	forward.ServeHTTP(w, out)
}

// masked returns the request to send.
func (f *Filter) masked(r *http.Request, path string) (*http.Request, error) {
	out := r.Clone(r.Context())
	target, added, err := f.routes.target(path, r.Header)
	if err != nil {
		return nil, err
	}
	body, err := readBody(out)
	if err != nil {
		return nil, err
	}
	spared, err := sparedIn(body)
	if err != nil {
		return nil, err
	}
	secrets, err := f.counsel.Secrets()
	if err != nil {
		return nil, err
	}
	var maskedPath string
	var maskedBody []byte
	header := out.Header
	names, err := f.history.mask(secrets, func(m masker) {
		maskedPath, target.RawQuery = m.text(added), maskedQuery(r.URL.RawQuery, m)
		maskedBody, out.Header = m.document(body, spared), maskedHeader(header, m)
	})
	if err != nil {
		return nil, err
	}
	if maskedPath != added {
		return nil, errors.New("its path holds a secret")
	}
	if len(names) > 0 {
		f.counsel.Audit(Act{Names: names})
	}
	out.URL, out.Host = target, target.Host
	if login := target.User; login != nil && out.Header.Get("Authorization") == "" {
		password, _ := login.Password()
		out.SetBasicAuth(login.Username(), password)
	}
	out.Header.Del("Accept-Encoding")
	out.Header.Del("Expect")
	setBody(out, maskedBody)
	return out, nil
}

// readBody undoes any compression, and changes the headers to match.
func readBody(r *http.Request) ([]byte, error) {
	decoded, err := Decoded(r.Header, r.Body)
	if err != nil {
		return nil, err
	}
	body := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), maxRequest)+bytes.MinRead))
	if _, err := body.ReadFrom(io.LimitReader(decoded, maxRequest+1)); err != nil {
		return nil, errors.New("its body is damaged or cut short")
	}
	if body.Len() > maxRequest {
		return nil, fmt.Errorf("it is larger than %d MB", maxRequest>>20)
	}
	return body.Bytes(), nil
}

func setBody(r *http.Request, body []byte) {
	// With GetBody the transport can try again when a kept connection turns out to be closed.
	r.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	r.Body, _ = r.GetBody()
	r.ContentLength, r.TransferEncoding, r.Trailer = int64(len(body)), nil, nil
}

// loginWords are in the names of the headers by which vendors and gateways know a client.
const loginWords = `auth key token secret cookie pass cred access sig jwt login session
	-id org project account user api gateway client`

// maskedHeader masks stored values in what describes a request. What only looks secret there is the API's own.
func maskedHeader(header http.Header, m masker) http.Header {
	header = header.Clone()
	for name, values := range header {
		isInName := func(word string) bool { return strings.Contains(strings.ToLower(name), word) }
		if name != "User-Agent" && slices.ContainsFunc(strings.Fields(loginWords), isInName) {
			continue
		}
		for i, text := range values {
			stored := slices.DeleteFunc(m.matcher.Find([]byte(text)), func(match mask.Match) bool {
				_, isByShape := mask.ParseMarker(match.Name, nil)
				return isByShape
			})
			// Not every server takes more than ASCII in a header.
			values[i] = string(mask.Replace([]byte(text), stored))
			if len(stored) > 0 {
				values[i] = strings.NewReplacer("«", "<", "»", ">").Replace(values[i])
			}
		}
	}
	return header
}

// maskedQuery leaves alone the parameters in which an API takes the client's key.
func maskedQuery(query string, m masker) string {
	parameters := strings.Split(query, "&")
	for i, parameter := range parameters {
		name, _, _ := strings.Cut(parameter, "=")
		if name == "key" || secret.Sounds(name) {
			continue
		}
		if masked := m.text(parameter); masked != parameter {
			parameters[i] = url.PathEscape(masked)
		}
	}
	return strings.Join(parameters, "&")
}

// refuseAsAPI answers in a form that the clients of all vendors take for an error, and show.
func refuseAsAPI(w http.ResponseWriter, status int, err error) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(object{
		"type": "error", "error": object{"type": "invalid_request_error", "code": status, "message": hint.Text(err)},
	})
}

type object = map[string]any
