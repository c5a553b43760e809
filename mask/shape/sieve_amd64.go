//go:build !purego

package shape

import "golang.org/x/sys/cpu"

//go:generate go run -C asm . -out ../sieve_amd64.s -pkg shape

func (t *tables) fillPlanes(p *planes, text []byte) {
	if !cpu.X86.HasAVX2 {
		t.portable().fillPlanes(p, text)
		return
	}
	const roundSize = 256
	classifyAVX2(&t.sieve, p, &text[0], (len(text)-gramSize)/blockSize)
	combineAVX2(p, (len(text)-marginBefore-marginAfter+roundSize-1)/roundSize)
}

//go:noescape
func classifyAVX2(sieve *sieve, planes *planes, text *byte, blocks int)

//go:noescape
func combineAVX2(planes *planes, rounds int)
