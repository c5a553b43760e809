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
	// Both bounds let the compiler do without its checks.
	rest, step := chars[at:count:count], min(uint(stride), maxStride)
	for ; len(rest) > maxStride; rest = rest[step:] {
		hash := foldedHash(binary.LittleEndian.Uint64(rest), multiplier)
		if firstBits[uint8(hash)]&^words[hash>>shift] == 0 {
			break
		}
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

// A halfTable spreads the grams of an exact set over 32 groups. For any two bytes it has the groups in which they
// are half of a gram, so a gram is ruled out if its halves share none. That takes no hash, and a gram's second
// half is the next one's first.
type halfTable struct {
	groups *[1 << 16]uint32
	// added counts the grams so far, of which perGroup in a row have one group.
	added, perGroup int
	stems           int
}

// maxHalved is how many grams a halfTable can have before it lets too many others pass.
const maxHalved = 3 << 10

func newHalfTable(count int) *halfTable {
	return &halfTable{groups: new([1 << 16]uint32), perGroup: count/32 + 1}
}

func (t *halfTable) addAll(chars []byte) {
	for at := range len(chars) - exactLength + 1 {
		group := uint32(1) << (t.added / t.perGroup % 32)
		t.groups[binary.LittleEndian.Uint16(chars[at:])] |= group
		t.groups[binary.LittleEndian.Uint16(chars[at+2:])] |= group
		t.added++
	}
}

func (t *halfTable) addStem(stem []byte) {
	// Two stems in one group would let the halves of each pass with those of the other.
	group := uint32(1) << (31 - t.stems%32)
	t.stems++
	t.groups[binary.LittleEndian.Uint16(stem)] |= group
	for last := range 256 {
		t.groups[last<<8|int(stem[2])] |= group
	}
}

// skip returns an even offset, from at on, before which no gram's halves share a group.
func (t *halfTable) skip(chars []byte, at, count int) int {
	const batch = 32
	groups := t.groups
	of := func(half []byte) uint32 { return groups[binary.LittleEndian.Uint16(half)] }
	for ; at+batch < count; at += batch {
		c := (*[batch + 2]byte)(chars[at : at+batch+2])
		last := of(c[0:])
		// eitherShares tests the grams before and after a half.
		eitherShares := func(half []byte) bool {
			before := last
			last = of(half[2:])
			return (before|last)&of(half) != 0
		}
		switch {
		case eitherShares(c[2:]):
			return at
		case eitherShares(c[6:]):
			return at + 4
		case eitherShares(c[10:]):
			return at + 8
		case eitherShares(c[14:]):
			return at + 12
		case eitherShares(c[18:]):
			return at + 16
		case eitherShares(c[22:]):
			return at + 20
		case eitherShares(c[26:]):
			return at + 24
		case eitherShares(c[30:]):
			return at + 28
		}
	}
	return at
}
