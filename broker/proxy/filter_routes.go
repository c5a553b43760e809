package proxy

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Routes are all the places that a Filter forwards to. Each has a local URL, which starts with a random token.
type Routes struct {
	// Address is where the Filter listens.
	Address, Token string
	List           []Destination
}

// A Destination is one base URL.
type Destination struct {
	Base string
	// Cases are for a client that chooses its server itself. The first that fits takes the place of Base.
	Cases []Case
}

// A Case is a base URL for the requests that have a Header, or whose path
// matches the regular expression Path. URL may refer to its groups, as in ${1}.
type Case struct{ Header, Path, URL string }

// NewRoutes returns none yet, for a Filter at address.
func NewRoutes(address string) Routes { return Routes{Address: address, Token: rand.Text()} }

// Add returns the URL to give a client in place of the route's. It ends as that does, since clients look at the end.
func (r *Routes) Add(route Destination) (local string, err error) {
	base, err := url.Parse(route.Base)
	if err != nil || base.Host == "" || !slices.Contains([]string{"http", "https"}, base.Scheme) {
		return "", errors.New("is not an http or https URL") // the parser's error quotes any password in it
	}
	r.List = append(r.List, route)
	local = fmt.Sprintf("http://%s/%s/%d%s", r.Address, r.Token, len(r.List)-1, base.EscapedPath())
	if base.RawQuery != "" {
		local += "?" + base.RawQuery
	}
	return local, nil
}

// target returns where a request goes, and what the client added to the base. path is what follows the token.
func (r *Routes) target(path string, header http.Header) (target *url.URL, added string, err error) {
	number, _, _ := strings.Cut(path, "/")
	i, err := strconv.Atoi(number)
	if err != nil || i < 0 || i >= len(r.List) {
		return nil, "", errors.New("it is for no known API")
	}
	route := r.List[i]
	if target, err = url.Parse(route.Base); err != nil {
		return nil, "", errors.New("its API has no URL")
	}
	path = strings.TrimPrefix(path, number)
	added = strings.TrimPrefix(path, strings.TrimSuffix(target.EscapedPath(), "/"))
	for _, c := range route.Cases {
		if base, ok := c.baseFor(added, header); ok {
			target, path = base, base.EscapedPath()+added
			break
		}
	}
	target.RawPath = path
	target.Path, err = url.PathUnescape(path)
	return target, added, err
}

func (c Case) baseFor(path string, header http.Header) (*url.URL, bool) {
	pattern, err := regexp.Compile(c.Path)
	if err != nil || c.Header != "" && header.Get(c.Header) == "" {
		return nil, false
	}
	groups := pattern.FindStringSubmatchIndex(path)
	if groups == nil {
		return nil, false
	}
	base, err := url.Parse(string(pattern.ExpandString(nil, c.URL, path, groups)))
	return base, err == nil
}
