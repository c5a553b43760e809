package proxy

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/mask"
)

// A Secret is a bound value, and what a command holds in its place.
type Secret struct {
	Name string
	// Placeholder has only characters that no header, URL or shell escapes.
	Placeholder string
	Hosts       Hosts
	Value       mask.Secret `json:"-"`
}

// HostsFor returns the hosts of all of secrets.
func HostsFor(secrets []Secret) (hosts Hosts) {
	for _, s := range secrets {
		hosts = append(hosts, s.Hosts...)
	}
	return hosts
}

// swap puts the value in the placeholder's place in r's headers and secret-named parameters, and reports
// whether there was one. A body, a path and other parameters are text that the host may store or publish.
func (s Secret) swap(r *http.Request) (swapped bool) {
	for name, values := range r.Header {
		if slices.Contains(describingHeaders[:], name) {
			continue
		}
		for i, text := range values {
			values[i] = s.inHeader(text, string(s.Value))
			swapped = swapped || values[i] != text
		}
	}
	query := s.inQuery(r.URL.RawQuery, string(s.Value))
	swapped, r.URL.RawQuery = swapped || query != r.URL.RawQuery, query
	return swapped
}

// describingHeaders carry no credential, and hosts keep them and show them to others.
var describingHeaders = [...]string{
	"User-Agent", "Referer", "Origin", "Content-Type", "Content-Disposition", "Content-Language", "Cache-Control",
}

// isCredentialOf reports whether r tries to log in with the placeholder.
func (s Secret) isCredentialOf(r *http.Request) bool {
	for name, values := range r.Header {
		holds := func(text string) bool { return s.inHeader(text, "") != text }
		if slices.ContainsFunc(values, holds) && namesCredential(name) {
			return true
		}
	}
	return s.inQuery(r.URL.RawQuery, "") != r.URL.RawQuery
}

func (s Secret) inHeader(text, value string) string {
	if scheme, encoded, _ := strings.Cut(text, " "); strings.EqualFold(scheme, "Basic") {
		login, err := base64.RawStdEncoding.DecodeString(strings.Trim(encoded, " ="))
		if err == nil && strings.Contains(string(login), s.Placeholder) {
			return basic(strings.ReplaceAll(string(login), s.Placeholder, value))
		}
	}
	return strings.ReplaceAll(text, s.Placeholder, value)
}

// inQuery leaves the order and the spelling of everything else as it is.
func (s Secret) inQuery(query, value string) string {
	if !strings.Contains(query, s.Placeholder) {
		return query
	}
	pairs := strings.Split(query, "&")
	for i, pair := range pairs {
		key, text, _ := strings.Cut(pair, "=")
		if name, _ := url.QueryUnescape(key); strings.Contains(text, s.Placeholder) && namesCredential(name) {
			pairs[i] = key + "=" + strings.ReplaceAll(text, s.Placeholder, url.QueryEscape(value))
		}
	}
	return strings.Join(pairs, "&")
}

// namesCredential adds the short names that APIs use, and that would not make a variable secret.
func namesCredential(name string) bool {
	short := []string{"authorization", "key", "token", "auth", "appid"}
	return slices.Contains(short, strings.ToLower(name)) || secret.Sounds(name)
}
