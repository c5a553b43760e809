//go:build !purego

package shape

import "golang.org/x/sys/cpu"

//go:generate go run -C asm . -out ../sieve_amd64.s -pkg shape

// classify fills p for all of text but its last gramSize bytes, which leaves a multiple of blockSize.
func (s *sieve) classify(p *planes, text []byte) {
	if !cpu.X86.HasAVX2 {
		s.classifyPortable(p, text)
		return
	}
	classifyAVX2(s, p, &text[0], (len(text)-gramSize)/blockSize)
}

//go:noescape
func classifyAVX2(sieve *sieve, planes *planes, text *byte, blocks int)
