package main

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/broker/proxy"
	"github.com/sec/sec/broker/remote"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/internal/secret"
)

const tokenPrefix = "sec_server_"

func serveCommand() *cli.Command {
	return &cli.Command{
		Name:  "serve",
		Usage: "hold the key for an agent in a container, which then needs none",
		Description: `Serves this project and environment until it is interrupted. Inside, set SEC_SERVER to the
address, and SEC_SERVER_TOKEN to the token or to its file's path. sec there then masks
through the server, and "sec run" works for bound values. No value goes in.

Examples:
   sec serve
   sec serve --env staging --listen unix:/run/sec/sec.sock --token-file /run/sec/token`,
		Flags: withScopeFlags(
			&cli.StringFlag{Name: "listen", Usage: "listen on `ADDRESS`, which is unix:PATH or HOST:PORT"},
			&cli.StringFlag{Name: "token-file", Usage: "write a new token to the file at `PATH`", TakesFile: true}),
		Action: serve,
	}
}

func serve(c *cli.Context) error {
	if _, err := exactly(c, 0); err != nil {
		return err
	}
	scope, err := scopeOf(c)
	if err != nil {
		return err
	}
	token := tokenPrefix + rand.Text() + rand.Text()
	server, err := broker.NewServer(scope, token, auditUse)
	if err != nil {
		return err
	}
	defer server.Close()
	stopped, stop := signal.NotifyContext(c.Context, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	dir := serveDir(scope, c.String("listen"))
	listener, err := listenPrivately(cmp.Or(c.String("listen"), "unix:"+filepath.Join(dir, "sec.sock")))
	if err != nil {
		return err
	}
	defer listener.Close()
	// Only now, so that a second server does not take the first one's token away.
	tokenFile, err := writeToken(cmp.Or(c.String("token-file"), filepath.Join(dir, "token")), token)
	if err != nil {
		return err
	}
	defer os.Remove(tokenFile)
	announce(server, listener.Addr(), tokenFile)

	failed := make(chan error, 1)
	go func() { failed <- proxy.NewServer(server).Serve(listener) }()
	select {
	case err = <-failed:
	case <-stopped.Done():
	}
	return err
}

// serveDir returns a folder for this server alone, so that a box which mounts it reaches no other.
func serveDir(scope broker.Scope, address string) string {
	path, _ := scope.Target()
	sum := sha256.Sum256([]byte(path + "\x00" + address))
	return filepath.Join(paths.State(), "serve", fmt.Sprintf("%x", sum[:4]))
}

func listenPrivately(address string) (net.Listener, error) {
	if path, isSocket := strings.CutPrefix(address, "unix:"); isSocket {
		path, err := filepath.Abs(paths.Expand(path))
		if err == nil {
			err = os.MkdirAll(filepath.Dir(path), 0o700)
		}
		if err != nil {
			return nil, err
		}
		address = "unix:" + path
		defer syscall.Umask(syscall.Umask(0o177))
	}
	listener, err := proxy.Listen(address)
	if err != nil {
		return nil, hint.With(err, "unless `sec serve` is there already, try --listen unix:PATH or HOST:PORT")
	}
	return listener, nil
}

// writeToken returns the file's absolute path. It replaces no file that may hold something else of worth.
func writeToken(path, token string) (string, error) {
	const longestToken = 128
	path, err := filepath.Abs(paths.Expand(path))
	if err != nil {
		return "", err
	}
	old, err := files.Read(path, longestToken)
	text := strings.TrimSpace(string(old))
	isOther := !strings.HasPrefix(text, tokenPrefix) && (secret.Random(text) || strings.ContainsAny(text, "=:\n"))
	if isOther || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", hint.With(fmt.Errorf("%s holds something other than a server's token", hint.Printable(path)),
			"sec serve writes a new token there, so give --token-file a path that is free")
	}
	return path, files.WritePrivate(path, []byte(token+"\n"))
}

// announce prints the variables for the box, and tells the person all the hosts that it can reach through here.
func announce(server *broker.Server, address net.Addr, tokenFile string) {
	bound, _ := server.Bound()
	for _, s := range bound {
		say("%s can be used for %s.", s.Name, s.Hosts)
	}
	if len(bound) == 0 {
		say("No value is bound yet, so the box can use none. Bind one with: sec bind NAME HOST...")
	}
	where := "unix:" + address.String()
	if tcp, ok := address.(*net.TCPAddr); ok {
		if where = tcp.String(); !tcp.IP.IsLoopback() {
			say("note: the token and the box's texts go to %s unencrypted. Keep that network to this machine.", where)
		}
	}
	say("Serving until interrupted. In the box, set:")
	fmt.Printf("%s=%s\n", remote.AddressVariable, hint.Quote(where))
	fmt.Printf("%s=%s\n", remote.TokenVariable, hint.Quote(tokenFile))
}
