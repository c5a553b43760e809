package proxy

import (
	"cmp"
	"crypto/x509"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/npmrc"
	"github.com/sec/sec/internal/paths"
)

const maxBundleSize = 16 << 20

// A trustVariable names a file of roots to some clients.
type trustVariable struct {
	name string
	// otherwise is the variable that those clients read when this one is not set.
	otherwise string
	// adds says that the file adds to the client's own roots. The others replace them.
	adds bool
}

const (
	opensslTrust = "SSL_CERT_FILE"
	nodeTrust    = "NODE_EXTRA_CA_CERTS"
	npmTrust     = "npm_config_cafile"
)

var trustVariables = [...]trustVariable{
	{name: opensslTrust}, // and Go, Python's urllib and httpx, Ruby, uv
	{name: "CURL_CA_BUNDLE"},
	{name: "REQUESTS_CA_BUNDLE", otherwise: "CURL_CA_BUNDLE"},
	{name: "AWS_CA_BUNDLE", otherwise: "REQUESTS_CA_BUNDLE"},
	{name: "PIP_CERT", otherwise: "REQUESTS_CA_BUNDLE"},
	{name: "GIT_SSL_CAINFO"},
	{name: "CARGO_HTTP_CAINFO"},
	{name: "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH"},
	{name: nodeTrust, adds: true},
	{name: "DENO_CERT", adds: true},
	{name: npmTrust},
}

// systemBundles are where Debian, Fedora, SUSE, and Alpine and macOS keep their roots.
var systemBundles = [...]string{
	"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
	"/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem",
}

// inherited returns the file that the user has chosen for the variable's clients, or "".
func (v trustVariable) inherited() string {
	if v.name == npmTrust {
		return npmrc.Get("cafile") // it makes npm ignore Node's variable
	}
	return cmp.Or(os.Getenv(v.name), os.Getenv(v.otherwise))
}

// sources returns the files whose roots the variable's clients trust without sec.
func (v trustVariable) sources() []string {
	if chosen := v.inherited(); chosen != "" || v.adds {
		return []string{chosen}
	}
	found := []string{os.Getenv(opensslTrust)}
	if i := slices.IndexFunc(systemBundles[:], files.Exists); i >= 0 {
		found = append(found, systemBundles[i])
	}
	if v.name == npmTrust && os.Getenv(nodeTrust) != "" {
		found = append(found, os.Getenv(nodeTrust))
	}
	return found
}

// inheritedRoots returns the system's roots, and those that the environment gives to any client.
func inheritedRoots() *x509.CertPool {
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	read := map[string]bool{"": true}
	for _, v := range trustVariables {
		if path := v.inherited(); !read[path] {
			read[path] = true
			bundle, _ := files.Read(path, maxBundleSize)
			roots.AppendCertsFromPEM(bundle)
		}
	}
	return roots
}

// writeTrust writes into dir files that add root to what each client trusts. It returns the variables for them.
func writeTrust(dir string, root []byte) (map[string]string, error) {
	variables, written := map[string]string{}, map[string]string{}
	for _, v := range trustVariables {
		sources := v.sources()
		key := strings.Join(sources, "\x00")
		if written[key] == "" {
			bundle := slices.Clone(root)
			for _, source := range sources {
				roots, _ := files.Read(source, maxBundleSize) // one that is missing vouched for nothing before
				bundle = append(append(bundle, roots...), '\n')
			}
			written[key] = filepath.Join(dir, "roots-"+strconv.Itoa(len(written))+".pem")
			if err := os.WriteFile(written[key], bundle, 0o600); err != nil {
				return nil, err
			}
		}
		variables[v.name] = written[key]
	}
	variables[strings.ToUpper(npmTrust)] = variables[npmTrust]

	// wget built with GnuTLS reads no variable but the one that names its settings.
	wgetrc, _ := files.Read(cmp.Or(os.Getenv("WGETRC"), filepath.Join(paths.Home(), ".wgetrc")), maxBundleSize)
	variables["WGETRC"] = filepath.Join(dir, "wgetrc")
	wgetrc = append(wgetrc, "\nca_certificate = "+variables[opensslTrust]+"\n"...)
	return variables, os.WriteFile(variables["WGETRC"], wgetrc, 0o600)
}
