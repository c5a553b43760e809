package shape

import "sync"

// byteTables is the sieve spelled out for each byte, with a lane of eight bits for each question.
type byteTables struct {
	grams   [256]uint64 // the literals' buckets at each place of a gram, then the prefixes'
	classes [256]uint64 // bit 0 of each plane's lane
}

var (
	portable     *byteTables
	portableOnce sync.Once
)

func (s *sieve) spellOut() *byteTables {
	t := new(byteTables)
	for c := range 256 {
		for k := range gramSize {
			t.grams[c] |= uint64(s.literals[k].buckets(c))<<(8*(planeLiteral+k)) | uint64(s.prefixes[k].buckets(c))<<(8*(planePrefix+k))
		}
		for plane, classes := range [planeCount]uint8{planeWord: wordClasses, planeDigit: digitClasses, planeToken: 0xff, planeEscape: escapeClasses} {
			if s.classes.buckets(c)&classes != 0 {
				t.classes[c] |= 1 << (8 * plane)
			}
		}
	}
	t.classes['.'] |= 1 << (8 * planeDot)
	return t
}

// fillPlanesPortable fills p for a whole number of blocks, which text has between the two margins.
func (s *sieve) fillPlanesPortable(p *planes, text []byte) {
	s.classifyPortable(p, text)
	p.combinePortable(len(text) - marginBefore - marginAfter)
}

// classifyPortable is the first step, for all of text but its last gramSize bytes. It
// walks backwards, so that one shift carries each partial gram to the next place.
func (s *sieve) classifyPortable(p *planes, text []byte) {
	portableOnce.Do(func() { portable = s.spellOut() })
	const (
		lowBits    = 1<<(8*planeLiteral) | 1<<(8*planePrefix)
		firstPlace = 0xff * lowBits
		lastPlace  = firstPlace << (8 * (gramSize - 1))
	)
	t, size, grams := portable, len(text)-gramSize, uint64(0)
	for i := len(text) - 1; i >= size; i-- {
		grams = (grams>>8 | lastPlace) & t.grams[text[i]]
	}
	for at := size/8 - 1; at >= 0; at-- {
		eight, lanes := (*[8]byte)(text[8*at:]), uint64(0)
		for i := 7; i >= 0; i-- {
			grams = (grams>>8 | lastPlace) & t.grams[eight[i]]
			lanes = lanes<<1 | t.classes[eight[i]] | (grams&firstPlace+firstPlace)>>8&lowBits
		}
		p[0][at], p[1][at], p[2][at] = byte(lanes), byte(lanes>>8), byte(lanes>>16)
		p[3][at], p[4][at], p[5][at], p[6][at] = byte(lanes>>24), byte(lanes>>32), byte(lanes>>40), byte(lanes>>48)
	}
}
