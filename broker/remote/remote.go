// Package remote is how sec in a box without a key talks to `sec serve` outside it.
//
// It is HTTP with a bearer token. The box asks what is on [Offer], sends texts to be searched
// and gets positions back, and opens tunnels to bound hosts. No value crosses in either direction
// but in a text that the box had already.
package remote

import (
	"github.com/sec/sec/broker/proxy"
	"github.com/sec/sec/mask"
)

// The variables that put sec in a box. The token's may hold the absolute path of its file instead.
const (
	AddressVariable = "SEC_SERVER"
	TokenVariable   = "SEC_SERVER_TOKEN"
)

// The requests, each a POST of JSON. A CONNECT opens a tunnel.
const (
	OfferPath = "/v1/offer" // a folder, relative to the project, for an Offer
	FindPath  = "/v1/find"  // Texts, for Found
	RootPath  = "/v1/root"  // proxy.Hosts, for the certificate that vouches for them
)

// MaxRequest is the size of the largest request that a server reads.
const MaxRequest = 8 << 20

// An Offer is what a server has for one folder of its project.
type Offer struct {
	// Env is the environment that is served, and is empty for the default one.
	Env string
	// Bound are the values that can be used, without the values. Kept names those that cannot.
	Bound []proxy.Secret
	Kept  []string
	// Markers are the names under which the server masks.
	Markers []string
}

// Texts are each searched whole.
type Texts [][]byte

// Found has the matches in each of Texts.
type Found [][]mask.Match
