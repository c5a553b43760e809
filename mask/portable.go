package mask

import (
	"math/bits"
	"sync"
)

// roles say, for a byte that does or does not follow a backslash, whether it
// is kept (bit 0), and whether some byte after it would make it an escape (bit 32).
type roles [2][256]uint64

var byteRoles = sync.OnceValue(func() (r *roles) {
	r = new(roles)
	for afterBackslash, before := range []byte{' ', '\\'} {
		for c := range 256 {
			text := []byte{before, byte(c), '0'}
			if isKept(text, 1) {
				r[afterBackslash][c] |= 1
			}
			if mayBeEscaped(text, 1) {
				r[afterBackslash][c] |= 1 << blockSize
			}
		}
	}
	return r
})

// pack copies a block's kept bytes to chars with no branch, and returns a bit for each kept byte and each suspect one.
// Inlined, its loop would run out of registers.
//
//go:noinline
func (r *roles) pack(chars *[blockSize]byte, block []byte, before byte) (kept, suspect uint32) {
	var found, n uint64
	for _, c := range block {
		afterBackslash := (uint32(before^'\\') - 1) >> 31 // a comparison would chain each load to the last
		role := r[afterBackslash][c]
		chars[n%blockSize] = c
		n, found, before = n+role, found>>1|role<<(blockSize-1), c
	}
	return uint32(found) >> (blockSize - len(block)), uint32(found>>blockSize) >> (blockSize - len(block))
}

// copyPortably projects text[at:to] up to the first byte that may be escaped, and returns its offset.
func (p *projection) copyPortably(text []byte, at, to int, stopAtEscapes bool) int {
	for r := byteRoles(); at < to; {
		n, before := len(p.chars), byte(0)
		if at > 0 {
			before = text[at-1]
		}
		length := min(to-at, blockSize)
		kept, suspect := r.pack((*[blockSize]byte)(p.chars[n:n+blockSize]), text[at:at+length], before)
		for ; stopAtEscapes && suspect != 0; suspect &= suspect - 1 {
			if i := bits.TrailingZeros32(suspect); mayBeEscaped(text, at+i) {
				length, to, kept = i, at+i, kept&(1<<i-1)
				break
			}
		}
		p.marks = append(p.marks, mark{uint32(at - p.base), uint32(n), kept})
		p.chars, at = p.chars[:n+bits.OnesCount32(kept)], at+length
	}
	return at
}
