package shape

import "encoding/binary"

// byteTables is the sieve for processors without a vector form. It takes four bytes at a step, and has
// each byte's answers ready in the lanes where they belong, so that a step is eight loads joined by OR.
type byteTables struct {
	// refusals[k][c] has a lane of eight bits for each gram that has c, the step's byte k, in it: the
	// buckets that do not admit it there. The lower four lanes are the grams that end in the step.
	refusals [gramSize][256]uint64
	// classes[k][c] has bit k of a lane of 16 bits for each class.
	classes [gramSize][256]uint64
}

// The lanes of byteTables.classes.
const (
	laneWord       = iota // letters and digits
	laneToken             // what a token can have, or an escape in it
	laneDigitOrDot        // which of the two, laneWord tells
	laneEscape
)

// portableBuckets leaves the top bit of a lane for a carry. The tables are exact, which makes up for the lost bucket.
const portableBuckets = 7

func newByteTables(literals []anchor, classes *byteTest) *byteTables {
	var admits [gramSize][256]uint8
	var admitsAny [gramSize]uint8
	for _, a := range literals {
		bucket := uint8(1) << (literalGroups.bucket(a) % portableBuckets)
		for place := range gramSize {
			if place >= len(a.text) {
				admitsAny[place] |= bucket
				continue
			}
			admits[place][a.text[place]] |= bucket
			admits[place][a.otherCase(place)] |= bucket
		}
	}
	t := new(byteTables)
	for c := range 256 {
		var refusals, lanes uint64
		for place := range gramSize {
			refused := (1<<portableBuckets - 1) &^ (admits[place][c] | admitsAny[place])
			refusals |= uint64(refused) << (8 * (gramSize - 1 - place))
		}
		for lane, wanted := range [...]uint8{
			laneWord: wordClasses, laneToken: 0xff, laneDigitOrDot: digitClasses, laneEscape: escapeClasses,
		} {
			if classes.buckets(c)&wanted != 0 || c == '.' && lane == laneDigitOrDot {
				lanes |= 1 << (16 * lane)
			}
		}
		for k := range gramSize {
			t.refusals[k][c], t.classes[k][c] = refusals<<(8*k), lanes<<k
		}
	}
	return t
}

// stride is how many bytes fill a lane.
const stride = 16

// fillPlanes fills p's literal, vendor and figure planes for a whole number of blocks, which text has
// between the two margins. It leaves the test for a vendor's prefix to the index.
func (t *byteTables) fillPlanes(p *planes, text []byte) {
	// Four strides make the 64 bits that a block is judged by: the margin, itself, and enough of what follows it.
	var lanes [batchSize/stride + 2]uint64
	var refused [batchSize/8 + 8]byte
	t.classify(&lanes, &refused, text)

	const even, odd = 0x0000ffff_0000ffff, 0xffff0000_ffff0000
	halves := func(first, second uint64) (wordAndDigit, tokenAndEscape uint64) {
		return first&even | second<<16&odd, first>>16&even | second&odd
	}
	a, b := halves(lanes[0], lanes[1])
	for block := range min(uint(len(text)-marginBefore-marginAfter), batchSize) / blockSize {
		c, d := halves(lanes[2*block+2], lanes[2*block+3])
		word, digitOrDot := uint64(uint32(a))|c<<32, a>>32|c>>32<<32
		token, escape := uint64(uint32(b))|d<<32, b>>32|d>>32<<32
		a, b = c, d

		starts := word & (^word<<1 | escape<<2 | escape<<3 | escape<<6) // also after \n, %3D and \u003d

		long := token & (token >> 1) // becomes: 15 bytes of a token start here
		long &= long >> 2
		long &= long >> 4
		long &= long >> 7

		one := digitOrDot & word
		two := one & (one >> 1)
		four := two & (two >> 2)
		grouped := two & (two >> 1) & (four>>5 | four>>7) // 4111 1111, 123-45-6789, 900101-1234567, but no date
		letter := word ^ one
		iban := letter & (letter >> 1) & (two >> 2) & (word >> 5)
		dot := digitOrDot ^ one
		figure := starts & (grouped | iban)
		// Two kinds of token have a sign within, and another soon after it. Few blocks get past that.
		if discord := dot & (dot >> 7) & (long >> 8); discord|long&(long<<8)&^(word|word>>9) != 0 {
			figure |= discord | mailgunDashes(word, long)
		}

		at := block * blockSize / 8
		ends := ^binary.LittleEndian.Uint64(refused[at : at+8])
		binary.LittleEndian.PutUint32(p[planeLiteral][at+1:at+5], uint32(ends>>(marginBefore+gramSize-1)))
		binary.LittleEndian.PutUint32(p[planeVendor][at:at+4], uint32(starts&long>>marginBefore))
		binary.LittleEndian.PutUint32(p[planeFigure][at:at+4], uint32(figure>>marginBefore))
	}
}

// mailgunDashes returns where a sign follows eight letters or digits, with another between two more such eights.
func mailgunDashes(word, long uint64) uint64 {
	eight := word & (word >> 1)
	eight &= eight >> 2
	eight &= eight >> 4
	return (long &^ word) & (eight << 8) & (eight >> 1) &^ (word >> 9) & (eight >> 10)
}

// classify gives the lanes of each stride of text, and a bit for each byte at which no literal anchor ends.
func (t *byteTables) classify(lanes *[batchSize/stride + 2]uint64, refused *[batchSize/8 + 8]byte, text []byte) {
	const (
		lowBits = 0x01010101_01010101
		topBits = 0x80808080_80808080
		gather  = 0x00020408_10204081 // multiplies the lanes' top bits into the top lane
	)
	// Adding one carries into a lane's top bit only if every bucket refuses.
	allRefuse := func(first, second uint64) byte {
		return byte(((uint64(uint32(first)) | second<<32) + lowBits) & topBits * gather >> 56)
	}
	r, c := &t.refusals, &t.classes
	var last uint64
	for i := range min(uint(len(text))/stride, uint(len(lanes))) {
		b := (*[stride]byte)(text[i*stride : i*stride+stride])

		g0 := last>>32 | r[0][b[0]] | r[1][b[1]] | r[2][b[2]] | r[3][b[3]]
		class := c[0][b[0]] | c[1][b[1]] | c[2][b[2]] | c[3][b[3]]
		g1 := g0>>32 | r[0][b[4]] | r[1][b[5]] | r[2][b[6]] | r[3][b[7]]
		class |= (c[0][b[4]] | c[1][b[5]] | c[2][b[6]] | c[3][b[7]]) << 4
		refused[2*i] = allRefuse(g0, g1)

		g2 := g1>>32 | r[0][b[8]] | r[1][b[9]] | r[2][b[10]] | r[3][b[11]]
		class |= (c[0][b[8]] | c[1][b[9]] | c[2][b[10]] | c[3][b[11]]) << 8
		last = g2>>32 | r[0][b[12]] | r[1][b[13]] | r[2][b[14]] | r[3][b[15]]
		lanes[i] = class | (c[0][b[12]]|c[1][b[13]]|c[2][b[14]]|c[3][b[15]])<<12
		refused[2*i+1] = allRefuse(g2, last)
	}
}
