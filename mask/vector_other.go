//go:build !amd64 || purego

package mask

const hasVectors = false

func (p *projection) copyPlain(text []byte, at, to int, stopAtEscapes bool) int {
	return p.copyPortably(text, at, to, stopAtEscapes)
}

func (s *gramSet) sample(found []uint32, chars []byte, count, stride int) []uint32 {
	return s.samplePortably(found, chars, 0, count, stride)
}

func nextSign(text []byte, at, to int) int { return nextSignPortably(text, at, to) }
