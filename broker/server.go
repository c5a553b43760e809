package broker

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"sync"
	"time"

	"github.com/sec/sec/broker/proxy"
	"github.com/sec/sec/broker/remote"
	"github.com/sec/sec/internal/hint"
)

// reloadAfter is how long a command that is already running may go without a change to the stores.
const reloadAfter = time.Second

// A Server holds the key for a box that has none: see package remote. It is an [http.Handler].
type Server struct {
	scope       Scope
	tokenSum    [sha256.Size]byte
	interceptor *proxy.Interceptor
	// turns bounds the requests that are held in memory at once.
	turns chan struct{}

	mu       sync.Mutex // guards what follows
	trust    trust
	served   *served
	loadedAt time.Time
}

// NewServer returns a Server for the scope's project and environment. It calls audit for each use of a bound value.
//
// It opens stores with local keys alone. The box can write to them, and must not get to name a server or a program.
func NewServer(scope Scope, token string, audit func(proxy.Use)) (s *Server, err error) {
	if inBox() {
		return nil, hint.With(errors.New(remote.AddressVariable+" is set, so this is the box"),
			"run `sec serve` outside it, where the key is")
	}
	scope = scope.Chosen()
	scope.Dirs, scope.Keys = scope.dirs(), nil
	if _, err := scope.Target(); err != nil {
		return nil, err
	}
	known, err := Load(scope)
	if err != nil {
		return nil, err
	}
	for _, skipped := range known.Skipped {
		if skipped.Handing {
			return nil, skipped.Err
		}
	}
	s = &Server{
		scope: scope, tokenSum: sha256.Sum256([]byte("Bearer " + token)),
		turns: make(chan struct{}, 2*runtime.GOMAXPROCS(0)), trust: trustAtStart(known),
	}
	s.served, s.loadedAt = s.trust.serve(known), time.Now()
	s.interceptor, err = proxy.NewInterceptor(s.bound, proxy.NewUpstream(), audit)
	return s, err
}

// Close ends the tunnels.
func (s *Server) Close() { s.interceptor.Close() }

// Bound returns the values that the box can use as things stand.
func (s *Server) Bound() ([]proxy.Secret, error) {
	bound, err := s.bound()
	return bound.Secrets, err
}

func (s *Server) bound() (proxy.Bound, error) {
	now, err := s.current(reloadAfter)
	if err != nil {
		return proxy.Bound{}, err
	}
	return now.bound, nil
}

// current returns the stores as they were no longer ago than age. While one is damaged, nothing is served.
func (s *Server) current(age time.Duration) (*served, error) {
	since := time.Now().Add(-age)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.served != nil && s.loadedAt.After(since) {
		return s.served, nil
	}
	s.served, s.loadedAt = nil, time.Now()
	known, err := Load(s.scope)
	if err == nil {
		s.served = s.trust.serve(known)
	}
	return s.served, err
}

// ServeHTTP implements [http.Handler].
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	sum := sha256.Sum256([]byte(r.Header.Get("Authorization")))
	switch {
	case subtle.ConstantTimeCompare(sum[:], s.tokenSum[:]) != 1:
		proxy.Refuse(w, http.StatusUnauthorized, errors.New("the token is wrong"))
	case r.ContentLength > remote.MaxRequest:
		err := fmt.Errorf("a request is at most %d MB", remote.MaxRequest>>20)
		proxy.Refuse(w, http.StatusRequestEntityTooLarge, err)
	case r.Method == http.MethodConnect:
		s.interceptor.ServeHTTP(w, r)
	case r.Method == http.MethodPost && r.URL.Path == remote.OfferPath:
		answer(s, w, r, s.offer)
	case r.Method == http.MethodPost && r.URL.Path == remote.FindPath:
		answer(s, w, r, s.find)
	case r.Method == http.MethodPost && r.URL.Path == remote.RootPath:
		answer(s, w, r, s.root)
	default:
		proxy.Refuse(w, http.StatusNotFound, errors.New("no such request: use one version of sec inside and outside"))
	}
}

// answer reads a question and writes its answer, both as JSON.
func answer[Q, A any](s *Server, w http.ResponseWriter, r *http.Request, to func(Q) (A, error)) {
	select {
	case s.turns <- struct{}{}:
		defer func() { <-s.turns }()
	case <-r.Context().Done():
		return
	}
	var question Q
	// The decoder's errors quote the text.
	if json.NewDecoder(http.MaxBytesReader(w, r.Body, remote.MaxRequest)).Decode(&question) != nil {
		proxy.Refuse(w, http.StatusBadRequest, fmt.Errorf("a request is JSON of at most %d MB", remote.MaxRequest>>20))
		return
	}
	reply, err := to(question)
	if err != nil {
		proxy.Refuse(w, http.StatusServiceUnavailable, err)
		return
	}
	_ = json.NewEncoder(w).Encode(reply) // the box withholds if it is cut short
}

// offer always reads the stores anew. Each process in the box starts with it, and so sees every change so far.
func (s *Server) offer(dir string) (remote.Offer, error) {
	now, err := s.current(0)
	if err != nil {
		return remote.Offer{}, err
	}
	return now.offer(dir), nil
}

func (s *Server) find(texts remote.Texts) (remote.Found, error) {
	if len(texts) > remote.MaxTexts {
		return nil, fmt.Errorf("a request has at most %d texts", remote.MaxTexts)
	}
	now, err := s.current(reloadAfter)
	if err != nil {
		return nil, err
	}
	found, matcher := make(remote.Found, len(texts)), now.known.KnownOnly().WithoutPieces()
	for i, text := range texts {
		found[i] = matcher.Find(text)
	}
	return found, nil
}

func (s *Server) root(hosts []string) ([]byte, error) {
	bound, err := s.Bound()
	if err != nil {
		return nil, err
	}
	return s.interceptor.Certificate(coveredBy(proxy.HostsFor(bound), proxy.HostsOf(hosts)))
}
