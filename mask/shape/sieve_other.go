//go:build !amd64 || purego

package shape

func (s *sieve) classify(p *planes, text []byte) { s.classifyPortable(p, text) }
