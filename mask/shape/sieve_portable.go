package shape

// byteTables is the sieve for processors without a vector form. It takes four bytes at a step, and has
// each byte's answers ready in the lanes where they belong, so that a step is eight loads joined by OR.
type byteTables struct {
	// refusals[k][c] has a lane of eight bits for each gram that has byte c, the step's byte k, in it: the buckets
	// that do not admit it there. The upper four lanes are the grams that start in the step.
	refusals [gramSize][256]uint64
	// classes[k][c] has bit k of a lane for each plane.
	classes [gramSize][256]uint64
}

func newByteTables(literals []anchor, classes *byteTest) *byteTables {
	var admits [gramSize][256]uint8
	var admitsAny [gramSize]uint8
	for _, a := range literals {
		bucket := uint8(1) << literalGroups.bucket(a)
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
			refusals |= uint64(^(admits[place][c] | admitsAny[place])) << (8 * (gramSize - place))
		}
		for plane, wanted := range [...]uint8{
			planeWord: wordClasses, planeDigit: digitClasses, planeToken: 0xff, planeEscape: escapeClasses,
		} {
			if classes.buckets(c)&wanted != 0 {
				lanes |= 1 << (8 * plane)
			}
		}
		if c == '.' {
			lanes |= 1 << (8 * planeDot)
		}
		for k := range gramSize {
			t.refusals[k][c], t.classes[k][c] = refusals<<(8*k), lanes<<k
		}
	}
	return t
}

// fillPlanes fills p for a whole number of blocks, which text has between the two margins.
func (t *byteTables) fillPlanes(p *planes, text []byte) {
	t.classify(p, text)
	p.combinePortable(len(text) - marginBefore - marginAfter)
}

// classify is the first step, for all of text but its last gramSize bytes. It
// walks backwards, so that one shift carries the unfinished grams to the next step.
func (t *byteTables) classify(p *planes, text []byte) {
	const (
		upperHalf = 0xffffffff_00000000
		topBits   = 0x80808080_80808080
		lowBits   = 0x01010101_01010101
		gather    = 0x00020408_10204081 // multiplies the lanes' top bits into the top lane
	)
	r, c := &t.refusals, &t.classes
	size := len(text) - gramSize
	low := r[0][text[size]] | r[1][text[size+1]] | r[2][text[size+2]]
	for at := size/8 - 1; uint(at) < planeSize; at-- {
		b := (*[8]byte)(text[8*at : 8*at+8])
		high := low<<32 | r[0][b[4]] | r[1][b[5]] | r[2][b[6]] | r[3][b[7]]
		lanes := (c[0][b[4]] | c[1][b[5]] | c[2][b[6]] | c[3][b[7]]) << gramSize
		low = high<<32 | r[0][b[0]] | r[1][b[1]] | r[2][b[2]] | r[3][b[3]]
		lanes |= c[0][b[0]] | c[1][b[1]] | c[2][b[2]] | c[3][b[3]]

		// Adding one to a lane's low bits sets its top bit only if every bucket refuses.
		refused := high&upperHalf | low>>32
		refused &= (refused&^topBits + lowBits) & topBits
		p[planeLiteral][at] = ^byte(refused * gather >> 56)
		p[planeWord][at], p[planeDigit][at] = byte(lanes>>(8*planeWord)), byte(lanes>>(8*planeDigit))
		p[planeToken][at], p[planeEscape][at] = byte(lanes>>(8*planeToken)), byte(lanes>>(8*planeEscape))
		p[planeDot][at] = byte(lanes >> (8 * planeDot))
	}
}
