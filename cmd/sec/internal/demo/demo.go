// Package demo shows sec at work on a made-up secret.
package demo

import (
	"cmp"
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/sec/sec/store"
)

// script leaks its token in four of the ways that real scripts do.
const script = `(set -x; : curl -H "Authorization: Bearer $API_TOKEN")
echo "Authorization: Basic $(printf 'deploy:%s' "$API_TOKEN" | base64)"
echo "request body in hex: $(printf %s "$API_TOKEN" | od -An -tx1 | tr -d ' \n')"
echo "401: token $(printf %.20s "$API_TOKEN")... has expired" >&2
`

// Run plays the demo with the sec binary at the given path, and returns its
// transcript. By then the folder that it worked in is gone.
func Run(sec string) (transcript string, err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	home, err := os.MkdirTemp("", "sec-demo-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(home)
	s, err := newSession(ctx, home)
	if err != nil {
		return "", err
	}
	token := "demo_" + store.Generate().Reveal()[:28]
	s.run("", sec, "init")
	s.transcript.Reset() // its advice is for a key that is kept

	s.say("# A script that is careless with its token, which is made up. Run bare, it leaks:")
	s.say("$ API_TOKEN=%s sh deploy.sh", token)
	s.run("", "env", "API_TOKEN="+token, "sh", "deploy.sh")

	s.say("\n# Put the token in a store, which is encrypted and meant to be committed:")
	s.say("$ sec put API_TOKEN")
	s.run(token, sec, "put", "API_TOKEN")

	s.say("\n# The same script gets the same token, and its output gives none of it away:")
	s.say("$ sec run -s API_TOKEN -- sh deploy.sh")
	s.run("", sec, "run", "-s", "API_TOKEN", "--", "sh", "deploy.sh")

	s.bind(sec, token)

	s.say("\n# The demo's key and store are gone. To make your own: sec init")
	return s.transcript.String(), s.err
}

// bind shows a bound value at work, against an API on loopback that checks the token.
func (s *session) bind(sec, token string) {
	api := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if sent := r.Header.Get("Authorization"); sent == "Bearer "+token {
			fmt.Fprintln(w, "200: the API got the real token")
		} else {
			http.Error(w, "401: wrong token", http.StatusUnauthorized)
		}
	}))
	defer api.Close()
	authority := filepath.Join(s.home, "api.pem")
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: api.Certificate().Raw})
	s.err = cmp.Or(s.err, os.WriteFile(authority, certificate, 0o600))
	s.env = append(s.env, "SSL_CERT_FILE="+authority)

	host := api.Listener.Addr().String()
	s.say("\n# Bind the token to its API. A command then holds a placeholder, which works nowhere else:")
	s.say("$ sec bind API_TOKEN %s", host)
	s.run("", sec, "bind", "API_TOKEN", host)
	lines := []string{`echo "I hold $API_TOKEN"`}
	if _, err := exec.LookPath("curl"); err == nil {
		lines = append(lines, `curl -sS -H "Authorization: Bearer $API_TOKEN" `+api.URL)
	}
	for _, line := range lines {
		s.say("$ sec run -s API_TOKEN -- sh -c '%s'", line)
		s.run("", sec, "run", "-s", "API_TOKEN", "--", "sh", "-c", line)
	}
}

// A session runs commands in a home of their own, until one fails.
type session struct {
	ctx        context.Context
	home       string
	env        []string
	transcript strings.Builder
	err        error
}

func newSession(ctx context.Context, dir string) (*session, error) {
	home, err := filepath.Abs(dir)
	if err == nil {
		home, err = filepath.EvalSymlinks(home)
	}
	if err != nil {
		return nil, err
	}
	env := []string{
		"HOME=" + home, "TMPDIR=" + home, "PATH=" + os.Getenv("PATH") + ":/usr/bin:/bin",
		"GIT_CEILING_DIRECTORIES=" + filepath.Dir(home),
	}
	return &session{ctx: ctx, home: home, env: env}, errors.Join(
		// The search for stores ends at a repository's root, so nothing above this folder is used or set up.
		os.Mkdir(filepath.Join(home, ".git"), 0o700),
		os.WriteFile(filepath.Join(home, ".git", "HEAD"), nil, 0o600),
		os.WriteFile(filepath.Join(home, "deploy.sh"), []byte(script), 0o600))
}

func (s *session) say(format string, args ...any) { fmt.Fprintf(&s.transcript, format+"\n", args...) }

func (s *session) run(stdin string, argv ...string) {
	if s.err != nil {
		return
	}
	cmd := exec.CommandContext(s.ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin = s.home, s.env, strings.NewReader(stdin)
	output, err := cmd.CombinedOutput()
	if err != nil {
		s.err = fmt.Errorf("the demo failed (%w): %s", err, strings.Join(strings.Fields(string(output)), " "))
	}
	s.transcript.WriteString(strings.ReplaceAll(string(output), s.home+"/", ""))
}
