package shape

import "encoding/binary"

// The planes of the sieve's first step, which goes by the bytes at each place.
const (
	planeLiteral = iota // a literal anchor may start here
	planeWord           // a letter or a digit
	planeDigit
	planeToken  // a character that a token can have, or that an escape in it has
	planePrefix // a vendor's prefix may start here
	planeEscape // \ or %
	planeDot

	// The planes of its second step, which combines those. They leave out the margin before.
	planeVendor // a word starts with what may be a prefix, and is long enough for a token
	planeFigure // digits or dots are grouped as in some identifier
	planeCount
)

const (
	blockSize    = 32
	marginBefore = 8
	marginAfter  = blockSize - marginBefore + gramSize
	// batchSize keeps the planes and their text in the first-level cache.
	batchSize = 4096
	planeSize = batchSize/8 + 64
)

// planes has one bit in each plane for each byte of a batch and its margins. asm/generate.go knows its layout.
type planes [planeCount][planeSize]byte

// combinePortable is the second step, for size places after the margin.
// It leaves the prefixes to the index.
func (p *planes) combinePortable(size int) {
	for at := 0; at < size/8; at += blockSize / 8 {
		// The 64 bits are the margin, a block, and enough of what follows it.
		word, escape := p.bits(planeWord, at), p.bits(planeEscape, at)
		starts := word & (^word<<1 | escape<<2 | escape<<3 | escape<<6) // also after \n, %3D and \u003d

		long := p.bits(planeToken, at) // becomes: 15 bytes of a token start here
		long &= long >> 1
		long &= long >> 2
		long &= long >> 4
		long &= long >> 7

		one := p.bits(planeDigit, at)
		two := one & (one >> 1)
		four := two & (two >> 2)
		grouped := two & (two >> 1) & (four>>5 | four>>7) // 4111 1111, 123-45-6789, 900101-1234567, but no date
		letter := word &^ one
		iban := letter & (letter >> 1) & (two >> 2) & (word >> 5)
		dot := p.bits(planeDot, at)
		discord := dot & (dot >> 7) & (long >> 8)
		eight := word & (word >> 1) // becomes: 8 letters or digits start here
		eight &= eight >> 2
		eight &= eight >> 4
		mailgun := (long &^ word) & (eight << 8) & (eight >> 1) & (^word >> 9) & (eight >> 10)
		figure := starts&(grouped|iban) | discord | mailgun

		binary.LittleEndian.PutUint32(p[planeVendor][at:], uint32(starts&long>>marginBefore))
		binary.LittleEndian.PutUint32(p[planeFigure][at:], uint32(figure>>marginBefore))
	}
}

func (p *planes) bits(plane, at int) uint64 { return binary.LittleEndian.Uint64(p[plane][at:]) }
