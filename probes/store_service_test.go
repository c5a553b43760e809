package probes

import (
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// runVault returns once a server listens. It cannot pick a port itself, and another may take the one picked for it.
func runVault(t *testing.T, token string) *url.URL {
	t.Helper()
	needProgram(t, "vault")
	for {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		address := &url.URL{Scheme: "http", Host: listener.Addr().String()}
		listener.Close()
		server := newUser(t).command("vault", "server", "-dev", "-dev-no-store-token", "-dev-root-token-id="+token,
			"-dev-listen-address="+address.Host)
		server.Env = append(server.Env, "DBUS_SESSION_BUS_ADDRESS=/dev/null") // keeps it off the desktop's bus
		said, taken := startWatched(t, server), false
		eventually(t, func() (bool, string) {
			text := said.String()
			taken = strings.Contains(text, "address already in use")
			return taken || strings.Contains(text, "Root Token:"), text
		})
		if !taken {
			return address
		}
	}
}

// startVault runs a development server on loopback with a transit key. It
// returns the key's address behind a proxy, and the count of requests through that.
func startVault(t *testing.T, token string) (key string, requests *atomic.Int32) {
	t.Helper()
	address := runVault(t, token)
	for _, path := range []string{"sys/mounts/transit", "transit/keys/sec"} {
		body := map[string]string{"sys/mounts/transit": `{"type": "transit"}`}[path]
		for deadline := time.Now().Add(outputLimit); ; time.Sleep(100 * time.Millisecond) {
			request, _ := http.NewRequest(http.MethodPost, address.String()+"/v1/"+path, strings.NewReader(body))
			request.Header.Set("X-Vault-Token", token)
			response, err := http.DefaultClient.Do(request)
			if err == nil && response.Body.Close() == nil && response.StatusCode < 300 {
				break
			}
			if time.Now().After(deadline) {
				t.Fatalf("vault did not take %s: %v", path, err)
			}
		}
	}
	requests = &atomic.Int32{}
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		requests.Add(1)
		r.SetURL(address)
	}})
	t.Cleanup(proxy.Close)
	return proxy.URL + "/v1/transit/keys/sec", requests
}

// keepsWorking has u, whose only key is not an age key, make every kind of write.
func keepsWorking(t *testing.T, u *user, sopsOptions ...string) (secret string) {
	t.Helper()
	secret = canary()
	u.git("init")
	u.write(storeFile, "TOKEN: "+secret+"\n")
	u.must("", append(append([]string{sopsPath(t), "encrypt", "-i"}, sopsOptions...), storeFile)...)
	u.initStore()
	u.putAndCommit("DROPPED", "dropped")
	outsider, public := u.addOutsider()
	u.git("checkout", "-b", "rotated")
	u.must("", "sec", "recipients", "rm", public)
	u.must("", "sec", "rm", "DROPPED")
	u.commitAll()
	u.git("checkout", "main")
	u.putAndCommit("MORE", "more")
	u.git("merge", "rotated")
	u.wantStore("TOKEN", secret, "MORE", "more")
	if !u.handsOver("TOKEN", secret) || outsider.canOpen(u) {
		t.Error("the wrong people can open the store")
	}
	only := strings.TrimSpace(u.must("", "sec", "recipients", "ls").stdout)
	if r := u.run("", "sec", "recipients", "rm", only); !strings.Contains(r.stderr, "last key") {
		t.Errorf("removing %s: %s", only, r.stderr)
	}
	return secret
}

func TestVaultKey(t *testing.T) {
	t.Parallel()
	u, token := newUser(t), canary()
	key, requests := startVault(t, token)
	u.env = append(u.env, "VAULT_TOKEN="+token)
	secret := keepsWorking(t, u, "--hc-vault-transit", key)

	asked := requests.Load()
	u.must(secret, "sec", "mask")
	u.git("log", "-p")
	if asked == 0 || requests.Load() != asked {
		t.Errorf("%d requests when asked, and %d more unasked", asked, requests.Load()-asked)
	}

	// Someone with an age key alone can write, but must not leave Vault with a stale data key.
	mate, _ := u.addOutsider()
	_, public := u.addOutsider()
	mate.dir = u.dir
	mate.must("by age", "sec", "put", "MORE")
	if r := mate.run("", "sec", "recipients", "rm", public, "--yes"); r.status == 0 ||
		!strings.Contains(r.stderr, "nothing was changed") {
		t.Errorf("a rotation without Vault: %+v", r)
	}
	u.wantStore("TOKEN", secret, "MORE", "by age")
}

func TestPGPKey(t *testing.T) {
	t.Parallel()
	needProgram(t, "gpg")
	u := newUser(t)
	u.env = append(u.env, "GNUPGHOME="+tempDir(t))
	t.Cleanup(func() { u.run("", "gpgconf", "--kill", "gpg-agent") })
	u.must("", "gpg", "--batch", "--passphrase", "", "--quick-generate-key", "test@example.com", "future-default")
	_, fingerprint, _ := strings.Cut(u.must("", "gpg", "--list-keys", "--with-colons").stdout, "fpr:::::::::")
	keepsWorking(t, u, "--pgp", fingerprint[:40])
}
