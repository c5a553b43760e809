//go:build !amd64 || purego

package shape

func (s *sieve) fillPlanes(p *planes, text []byte) { s.fillPlanesPortable(p, text) }
