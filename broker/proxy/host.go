package proxy

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/sec/sec/internal/hint"
)

const (
	httpsPort   = "443"
	wildcard    = "*."
	maxHostName = 253
)

// A Host is where a value may go: a name, or *.name for every name below it, with a port unless that is 443.
type Host string

// ParseHost returns a host as a user wrote it, in its one spelling. The error does not repeat
// text, which may be a value in the wrong place.
func ParseHost(text string) (Host, error) {
	text = strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(text), "https://"), "/")
	name, port := Host(text).split()
	name = strings.TrimSuffix(name, ".")
	parent, isWildcard := strings.CutPrefix(name, wildcard)
	number, badPort := strconv.ParseUint(port, 10, 16)
	address, notAddress := netip.ParseAddr(parent)
	switch {
	case strings.HasPrefix(text, "http://"):
		return "", hint.With(errors.New("a bound value is sent only over TLS"), "give the name of an https host")
	case badPort != nil, number == 0, notAddress != nil && !isHostName(parent), notAddress == nil && isWildcard:
		return "", hint.With(errors.New("that is no host"),
			"give a name with no path, as in api.example.com, '*.example.com' or example.com:8443")
	case notAddress == nil:
		name = address.WithZone("").String()
	case isWildcard && isRegistry(parent):
		return "", hint.With(fmt.Errorf("anyone can register a name under %s", parent), "name the service's own domain")
	}
	return Host(strings.TrimSuffix(net.JoinHostPort(name, strconv.FormatUint(number, 10)), ":"+httpsPort)), nil
}

func isHostName(name string) bool {
	isBad := func(label string) bool {
		return label == "" || strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-_") != ""
	}
	return len(name) <= maxHostName && !slices.ContainsFunc(strings.Split(name, "."), isBad)
}

func isRegistry(name string) bool {
	suffix, isICANN := publicsuffix.PublicSuffix(name)
	return isICANN && suffix == name
}

// IsShared reports whether h is a wildcard over names that a service gives to its customers, as *.github.io is.
func (h Host) IsShared() bool {
	name, _ := h.split()
	parent, isWildcard := strings.CutPrefix(name, wildcard)
	suffix, _ := publicsuffix.PublicSuffix("any." + parent)
	return isWildcard && strings.Contains(parent, ".") && strings.HasSuffix(suffix, parent)
}

func (h Host) split() (name, port string) {
	if name, port, err := net.SplitHostPort(string(h)); err == nil {
		return name, port
	}
	return strings.Trim(string(h), "[]"), httpsPort
}

// Covers reports whether a value that may go to h may go everywhere that other stands for.
func (h Host) Covers(other Host) bool {
	name, port := h.split()
	otherName, otherPort := other.split()
	if parent, ok := strings.CutPrefix(name, wildcard); ok {
		return port == otherPort && strings.HasSuffix(otherName, "."+parent)
	}
	return port == otherPort && name == otherName
}

// Hosts are all the places to which a value may go.
type Hosts []Host

// HostsOf returns the hosts among texts. What is none allows nothing, and is left out.
func HostsOf(texts []string) (hosts Hosts) {
	for _, text := range texts {
		if host, err := ParseHost(text); err == nil {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

// Cover reports whether any of hs covers other.
func (hs Hosts) Cover(other Host) bool {
	return slices.ContainsFunc(hs, func(h Host) bool { return h.Covers(other) })
}

// String lists the hosts for a message.
func (hs Hosts) String() string {
	texts := make([]string, len(hs))
	for i, h := range hs {
		texts[i] = string(h)
	}
	return strings.Join(texts, ", ")
}

// dialled returns the one host that a CONNECT or a Host header names, or "".
func dialled(text string) Host {
	if strings.ContainsAny(text, "*/") {
		return ""
	}
	host, _ := ParseHost(text)
	return host
}
