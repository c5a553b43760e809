package shape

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
