package shape

import (
	"encoding/binary"
	"math/bits"
)

// byteTables is the sieve for processors without a vector form. It takes four bytes at a step, and has
// each byte's answers ready in the lanes where they belong, so that a step is eight loads joined by OR.
type byteTables struct {
	// refusals[k][c] has a lane of eight bits for each gram that has c, the step's byte k, in it: the
	// buckets that do not admit it there. The lower four lanes are the grams that end in the step.
	refusals [gramSize][256]uint64
	// classes[k][c] has bit k of a lane of 16 bits for each class.
	classes [stride / 2][256]uint64
}

// The lanes of byteTables.classes.
const (
	laneWord       = iota // letters and digits
	laneToken             // what a token can have, or an escape in it
	laneDigitOrDot        // which of the two, laneWord tells
	laneEscape
)

// This form has no planes for prefixes and dots, and keeps two others in their room.
const (
	planeRefused    = planePrefix // no literal anchor ends here
	planeDigitOrDot = planeDot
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
			t.refusals[k][c] = refusals << (8 * k)
		}
		for k := range t.classes {
			t.classes[k][c] = lanes << k
		}
	}
	return t
}

// stride is how many bytes fill a lane.
const stride = 16

// fillPlanes fills p's literal, vendor and figure planes for a whole number of blocks, which text has
// between the two margins. It leaves the test for a vendor's prefix to the index.
func (t *byteTables) fillPlanes(p *planes, text []byte) {
	t.classify(p, text)
	// A step takes 64 bits of each plane: the margin, the places that it judges, and enough of what follows them.
	const judged = 40
	size := min(uint(len(text)-marginBefore-marginAfter), batchSize)
	for step := range (size + judged - 1) / judged {
		at := min(step*(judged/8), batchSize/8) // the bound saves the compiler its checks
		get := func(plane int, at uint) uint64 { return binary.LittleEndian.Uint64(p[plane][at : at+8]) }
		// The next step writes over what comes round to the top. A shift would be compiled to several stores.
		put := func(plane int, at uint, places uint64, margin int) {
			binary.LittleEndian.PutUint64(p[plane][at:at+8], bits.RotateLeft64(places, -margin))
		}
		put(planeLiteral, at+1, ^get(planeRefused, at), marginBefore+gramSize-1)

		word, escape, long := get(planeWord, at), get(planeEscape, at), longRuns(get(planeToken, at))
		starts := word & (^word<<1 | escape<<2 | escape<<3 | escape<<6) // also after \n, %3D and \u003d
		put(planeVendor, at, starts&long, marginBefore)

		digitOrDot := get(planeDigitOrDot, at)
		one := digitOrDot & word
		two := one & (one >> 1)
		four := two & (two >> 2)
		grouped := two & (two >> 1) & (four>>5 | four>>7) // 4111 1111, 123-45-6789, 900101-1234567, but no date
		letter := word ^ one
		iban := letter & (letter >> 1) & (two >> 2) & (word >> 5)
		figure := starts & (grouped | iban)

		// Two kinds of token have a sign within, and another soon after it. Few steps get past that.
		dot := digitOrDot ^ one
		if dots, signs := dot&(dot>>7), long&(long<<8)&^(word|word>>9); dots|signs != 0 {
			discord := dots & longRuns(get(planeToken, at+1))
			eight, eightFurtherOn := eightRuns(word), eightRuns(get(planeWord, at+1))
			mailgun := signs & (eight << 8) & (eight >> 1) & (eightFurtherOn >> 2)
			figure |= discord | mailgun
		}
		put(planeFigure, at, figure, marginBefore)
	}
}

// eightRuns returns where eight set bits in a row start.
func eightRuns(plane uint64) uint64 {
	plane &= plane >> 1
	plane &= plane >> 2
	return plane & (plane >> 4)
}

// longRuns returns where 15 start, which is as many bytes as any token has.
func longRuns(plane uint64) uint64 {
	eight := eightRuns(plane)
	return eight & (eight >> 7)
}

// classify fills planeRefused, and a plane for each lane.
func (t *byteTables) classify(p *planes, text []byte) {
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
	for i := range min(uint(len(text))/stride, planeSize/2) {
		b, at := (*[stride]byte)(text[i*stride:i*stride+stride]), 2*i

		g0 := last>>32 | r[0][b[0]] | r[1][b[1]] | r[2][b[2]] | r[3][b[3]]
		class := c[0][b[0]] | c[1][b[1]] | c[2][b[2]] | c[3][b[3]]
		g1 := g0>>32 | r[0][b[4]] | r[1][b[5]] | r[2][b[6]] | r[3][b[7]]
		class |= c[4][b[4]] | c[5][b[5]] | c[6][b[6]] | c[7][b[7]]
		p[planeRefused][at] = allRefuse(g0, g1)

		g2 := g1>>32 | r[0][b[8]] | r[1][b[9]] | r[2][b[10]] | r[3][b[11]]
		upper := c[0][b[8]] | c[1][b[9]] | c[2][b[10]] | c[3][b[11]]
		last = g2>>32 | r[0][b[12]] | r[1][b[13]] | r[2][b[14]] | r[3][b[15]]
		class |= (upper | c[4][b[12]] | c[5][b[13]] | c[6][b[14]] | c[7][b[15]]) << 8
		p[planeRefused][at+1] = allRefuse(g2, last)

		put := func(plane, lane int) { binary.LittleEndian.PutUint16(p[plane][at:at+2], uint16(class>>(stride*lane))) }
		put(planeWord, laneWord)
		put(planeToken, laneToken)
		put(planeDigitOrDot, laneDigitOrDot)
		put(planeEscape, laneEscape)
	}
}
