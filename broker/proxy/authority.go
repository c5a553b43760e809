package proxy

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"strings"
	"sync"
	"time"
)

const (
	// A certificate is dated back, for a container whose clock lags. It lasts as long as Apple's systems allow.
	clockSkew           = 24 * time.Hour
	certificateLifetime = 390 * 24 * time.Hour
	// maxLeaves bounds what a wildcard lets a command make an Authority keep.
	maxLeaves = 1000
)

// An Authority vouches for bound hosts to a command. Its key never leaves this process's memory.
type Authority struct {
	key    *ecdsa.PrivateKey
	issuer x509.Certificate

	mu     sync.Mutex
	leaves map[string]*tls.Certificate
}

// NewAuthority returns one with a new key.
func NewAuthority() (*Authority, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	// Clients find an issuer by its name, and those of nested runs lie in one file.
	id := rand.Text()[:20]
	issuer := template("sec " + id)
	issuer.IsCA, issuer.MaxPathLenZero = true, true
	issuer.KeyUsage, issuer.SubjectKeyId = x509.KeyUsageCertSign, []byte(id)
	return &Authority{key: key, issuer: issuer, leaves: map[string]*tls.Certificate{}}, err
}

func template(name string) x509.Certificate {
	start := time.Now().Add(-clockSkew)
	return x509.Certificate{
		Subject:   pkix.Name{CommonName: name},
		NotBefore: start, NotAfter: start.Add(certificateLifetime),
		BasicConstraintsValid: true,
	}
}

// Certificate returns, as PEM, a root that is good for the given hosts and no others.
func (a *Authority) Certificate(hosts Hosts) ([]byte, error) {
	root := a.issuer
	root.PermittedDNSDomainsCritical = true
	for _, host := range hosts {
		name, _ := host.split()
		if ip := net.ParseIP(name); ip != nil {
			root.PermittedIPRanges = append(root.PermittedIPRanges, onlyAddress(ip))
		} else {
			root.PermittedDNSDomains = append(root.PermittedDNSDomains, strings.TrimPrefix(name, wildcard))
		}
	}
	// A kind of name that is not listed at all would be unconstrained.
	if root.PermittedDNSDomains == nil {
		root.PermittedDNSDomains = []string{"invalid"}
	}
	if root.PermittedIPRanges == nil {
		root.PermittedIPRanges = []*net.IPNet{onlyAddress(net.IPv4zero)}
	}
	der, err := x509.CreateCertificate(rand.Reader, &root, &root, a.key.Public(), a.key)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), err
}

func onlyAddress(ip net.IP) *net.IPNet {
	if short := ip.To4(); short != nil {
		ip = short
	}
	return &net.IPNet{IP: ip, Mask: net.CIDRMask(8*len(ip), 8*len(ip))}
}

// leaf returns the certificate for a host's name.
func (a *Authority) leaf(name string) (*tls.Certificate, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if leaf, ok := a.leaves[name]; ok {
		return leaf, nil
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	leaf := template("sec bound host")
	leaf.KeyUsage, leaf.ExtKeyUsage = x509.KeyUsageDigitalSignature, []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	if ip := net.ParseIP(name); ip != nil {
		leaf.IPAddresses = []net.IP{ip}
	} else {
		leaf.DNSNames = []string{name}
	}
	der, err := x509.CreateCertificate(rand.Reader, &leaf, &a.issuer, key.Public(), a.key)
	if err != nil {
		return nil, err
	}
	if len(a.leaves) >= maxLeaves {
		clear(a.leaves)
	}
	a.leaves[name] = &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}
	return a.leaves[name], nil
}
