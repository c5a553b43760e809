package mask

import "encoding/binary"

// This file looks up the grams of a whole projection.

// maxStride is more than any tier has.
const maxStride = 12

// samplePortably appends to found each offset from at to count, stride apart, at which a gram of the set may start.
// The stride of an exact set is shortStride.
func (s *gramSet) samplePortably(found []uint32, chars []byte, at, count, stride int) []uint32 {
	for ; at < count; at += stride {
		switch {
		case !s.exact:
			at = s.skipFolded(chars, at, count, stride)
		case s.halves != nil:
			at = s.halves.skip(chars, at, count)
		default:
			at = s.skipExact(chars, at, count)
		}
		if at < count && s.hasAt(chars, at) {
			found = append(found, uint32(at))
		}
	}
	return found
}

// skipFolded returns the first offset from at, stride apart, whose gram may be in the set, or one near count.
func (s *gramSet) skipFolded(chars []byte, at, count, stride int) int {
	words, multiplier, shift, firstBits := s.words, s.multiplier, s.shift&31, firstBits.get()
	missing := func(gram uint64) uint32 {
		hash := uint(foldedHash(gram, multiplier))
		return firstBits[uint8(hash)] &^ words[hash>>shift]
	}
	// Both bounds let the compiler do without its checks.
	rest, step := chars[at:count:count], min(uint(stride), maxStride)
	for ; len(rest) > 4*maxStride; rest = rest[4*step:] {
		four := (*[4 * maxStride]byte)(rest)
		mayStart := func(at uint) bool { return missing(binary.LittleEndian.Uint64(four[at:at+8])) == 0 }
		if mayStart(0) || mayStart(step) || mayStart(2*step) || mayStart(3*step) {
			break
		}
	}
	for len(rest) > maxStride && missing(binary.LittleEndian.Uint64(rest)) != 0 {
		rest = rest[step:]
	}
	return count - len(rest)
}

// skipExact is skipFolded for an exact set.
func (s *gramSet) skipExact(chars []byte, at, count int) int {
	words, shift, firstBits, rest := s.words, s.shift&31, firstBits.get(), chars[at:count:count]
	for ; len(rest) > exactLength; rest = rest[shortStride:] {
		hash := exactHash(binary.LittleEndian.Uint32(rest))
		if firstBits[uint8(hash)]&^words[hash>>shift] == 0 {
			break
		}
	}
	return count - len(rest)
}

// keepRuns keeps those of some sampled offsets that may lie in a run of so many grams, all below count.
// Such a run holds the gram at any distance up to half its length, on one side or the other.
// With no branch on the answers, the processor waits for many at once.
func (s *gramSet) keepRuns(sampled []uint32, chars []byte, count, run int) []uint32 {
	for distance := run / 2; distance > 0 && len(sampled) > 0; distance-- {
		sampled = s.keepNear(sampled, chars, count-1, distance)
	}
	return sampled
}

// keepNear keeps the offsets that may have a gram of the set at a distance before or after them, up to last.
func (s *gramSet) keepNear(sampled []uint32, chars []byte, last, distance int) []uint32 {
	firstBits, kept := firstBits.get(), 0
	missing := func(at int) uint32 {
		hash := s.hash(chars, at)
		return firstBits[uint8(hash)] &^ s.words[hash>>(s.shift&31)]
	}
	for _, at := range sampled {
		sampled[kept] = at
		kept += int(bitIf(min(missing(max(0, int(at)-distance)), missing(min(last, int(at)+distance))) == 0, 1))
	}
	return sampled[:kept]
}

// A halfTable has 32 bits for any two bytes. Each gram of an exact set gives one bit to its first half and the next
// higher one to its second, so a gram is ruled out if its halves have no such link. That takes no hash, and a gram's
// second half is the next one's first.
type halfTable struct {
	links *[1 << 16]uint32
	added int
}

const (
	// maxHalved is how many grams a halfTable can have before it lets too many others pass.
	maxHalved = 6 << 10
	// stemLink and the bit above it are for stems alone. Each has 256 second halves, which would link with much else.
	stemLink = 30
)

func (t *halfTable) link(first, second uint16, bit int) {
	t.links[first] |= 1 << bit
	t.links[second] |= 2 << bit
}

func (t *halfTable) addAll(chars []byte) {
	for at := range len(chars) - exactLength + 1 {
		// The gram two bytes on has the next bit, so the half that they share needs only one.
		bit := t.added / 2 % (stemLink - 1)
		t.link(binary.LittleEndian.Uint16(chars[at:]), binary.LittleEndian.Uint16(chars[at+2:]), bit)
		t.added++
	}
}

func (t *halfTable) addStem(stem []byte) {
	for last := range uint16(256) {
		t.link(binary.LittleEndian.Uint16(stem), last<<8|uint16(stem[2]), stemLink)
	}
}

// skip returns an even offset, from at on, before which no gram's halves are linked.
func (t *halfTable) skip(chars []byte, at, count int) int {
	const batch = 32
	links := t.links
	// A batch may run on into the padding.
	for ; at < count && at+batch+2 <= cap(chars); at += batch {
		c := (*[batch + 2]byte)(chars[at : at+batch+2])
		last := links[binary.LittleEndian.Uint16(c[0:])]
		// eitherLinked tests the grams before and after a half.
		eitherLinked := func(half []byte) bool {
			before := last
			last = links[binary.LittleEndian.Uint16(half[2:])]
			return (before<<1|last>>1)&links[binary.LittleEndian.Uint16(half)] != 0
		}
		switch {
		case eitherLinked(c[2:]):
			return at
		case eitherLinked(c[6:]):
			return at + 4
		case eitherLinked(c[10:]):
			return at + 8
		case eitherLinked(c[14:]):
			return at + 12
		case eitherLinked(c[18:]):
			return at + 16
		case eitherLinked(c[22:]):
			return at + 20
		case eitherLinked(c[26:]):
			return at + 24
		case eitherLinked(c[30:]):
			return at + 28
		}
	}
	return at
}
