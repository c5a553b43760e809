package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"
)

// Grams are hashed in one loop and looked up in another. In a single loop each step
// would wait so long for the one before that the processor could not keep several in hand.

const (
	hashMultiplier = 0x9e3779b1
	// A probe is the indexes of eight words, and then the bits that each must have.
	probeBits, probeSize = 32, 64
)

func broadcast(value uint32) reg.VecVirtual {
	scalar, vector := GP32(), YMM()
	MOVL(U32(value), scalar)
	VMOVD(scalar, vector.AsX())
	VPBROADCASTD(vector.AsX(), vector)
	return vector
}

// loadShift returns the parameter shift in every lane.
func loadShift() reg.VecVirtual {
	shift := YMM()
	VMOVD(Load(Param("shift"), GP32()), shift.AsX())
	VPBROADCASTD(shift.AsX(), shift)
	return shift
}

// loadHalves loads sixteen bytes from each of two places.
func loadHalves(first, second Mem) reg.VecVirtual {
	both := YMM()
	VMOVDQU(first, both.AsX())
	VINSERTI128(Imm(1), second, both, both)
	return both
}

// forEachProbe runs body for each of the parameter probes, of which there are as many as the parameter count says.
func forEachProbe(body func(probe Mem)) {
	probe, count := Load(Param("probes"), GP64()), Load(Param("count"), GP64())
	Label("probe")
	body(Mem{Base: probe})
	ADDQ(Imm(probeSize), probe)
	DECQ(count)
	JNZ(LabelRef("probe"))
	VZEROUPPER()
	RET()
}

// A bitPicker turns bits of hashes into the bits that a word must have.
type bitPicker struct{ one, fiveBits reg.VecVirtual }

func newBitPicker() bitPicker { return bitPicker{broadcast(1), broadcast(31)} }

// pick has a bit for the five bits of hash at each of some places.
func (p bitPicker) pick(hash reg.VecVirtual, places ...uint64) (picked reg.VecVirtual) {
	for _, place := range places {
		bit, from := YMM(), hash
		if place > 0 {
			VPSRLD(Imm(place), hash, bit)
			from = bit
		}
		if place < 32-5 {
			VPAND(p.fiveBits, from, bit)
		}
		if VPSLLVD(bit, p.one, bit); picked != nil {
			VPOR(picked, bit, bit)
		}
		picked = bit
	}
	return picked
}

func hashFolded() {
	TEXT("hashFolded", NOSPLIT,
		"func(probes *uint32, count int, chars *byte, stride int, pick *[16]byte, shift uint32)")
	Pragma("noescape")
	Doc("hashFolded fills probes from the grams of an ordinary set, stride apart.")
	at, stride, sixStrides := Load(Param("chars"), GP64()), Load(Param("stride"), GP64()), GP64()
	IMUL3Q(Imm(6), stride, sixStrides)
	pick, shift, bits := YMM(), loadShift(), newBitPicker()
	VBROADCASTI128(Mem{Base: Load(Param("pick"), GP64())}, pick)
	foldCase, multiplier := broadcast(0x20202020), broadcast(hashMultiplier)
	load := func(first, second Mem) reg.VecVirtual {
		grams := loadHalves(first, second)
		VPOR(foldCase, grams, grams)
		VPSHUFB(pick, grams, grams)
		return grams
	}
	forEachProbe(func(probe Mem) {
		even := load(Mem{Base: at}, Mem{Base: at, Index: stride, Scale: 4})
		odd := load(Mem{Base: at, Index: stride, Scale: 2}, Mem{Base: at, Index: sixStrides, Scale: 1})
		hash, last, index := YMM(), YMM(), YMM()
		VPUNPCKLQDQ(odd, even, hash)
		VPUNPCKHQDQ(odd, even, last)
		VPMULLD(multiplier, hash, hash)
		VPADDD(last, hash, hash)
		VPSRLVD(shift, hash, index)
		VMOVDQU(index, probe)
		VMOVDQU(bits.pick(hash, 0, 3, 8), probe.Offset(probeBits))
		LEAQ(Mem{Base: at, Index: stride, Scale: 8}, at)
	})
}

func hashExact() {
	TEXT("hashExact", NOSPLIT, "func(probes *uint32, count int, chars *byte, shift uint32)")
	Pragma("noescape")
	Doc("hashExact fills probes from every other gram of an exact set.")
	at, shift, multiplier, bits := Load(Param("chars"), GP64()), loadShift(), broadcast(hashMultiplier), newBitPicker()
	overlapping := YMM()
	VBROADCASTI128(data("overlapping", []byte{0, 1, 2, 3, 2, 3, 4, 5, 4, 5, 6, 7, 6, 7, 8, 9}), overlapping)
	forEachProbe(func(probe Mem) {
		product, index := loadHalves(Mem{Base: at}, Mem{Base: at, Disp: 8}), YMM()
		VPSHUFB(overlapping, product, product)
		VPMULLD(multiplier, product, product)
		VPSLLD(Imm(8), product, index)
		VPSRLVD(shift, index, index)
		VMOVDQU(index, probe)
		VMOVDQU(bits.pick(product, 24, 27), probe.Offset(probeBits))
		ADDQ(Imm(16), at)
	})
}

func lookUp() {
	TEXT("lookUp", NOSPLIT, "func(probes *uint32, count int, words *uint32, hits *byte)")
	Pragma("noescape")
	Doc("lookUp writes a byte to hits for each probe, with a bit for each of its grams that is in words.")
	words, hits, zero := Load(Param("words"), GP64()), Load(Param("hits"), GP64()), broadcast(0)
	forEachProbe(func(probe Mem) {
		found, eight := gather(words, probe), GP64()
		VPANDN(probe.Offset(probeBits), found, found)
		VPCMPEQD(zero, found, found)
		VMOVMSKPS(found, eight.As32())
		MOVB(eight.As8(), Mem{Base: hits})
		INCQ(hits)
	})
}

// gather loads the word at each of eight indexes. The instruction for that is slower than single
// loads on AMD's processors, and far slower on those of Intel's that are patched against Downfall.
func gather(words reg.Register, indexes Mem) reg.VecVirtual {
	var lanes [8]reg.VecVirtual
	for lane := 0; lane < len(lanes); lane += 2 {
		both, first := GP64(), GP64()
		MOVQ(indexes.Offset(4*lane), both)
		MOVL(both.As32(), first.As32())
		SHRQ(Imm(32), both)
		lanes[lane], lanes[lane+1] = YMM(), YMM()
		VPBROADCASTD(Mem{Base: words, Index: first, Scale: 4}, lanes[lane])
		VPBROADCASTD(Mem{Base: words, Index: both, Scale: 4}, lanes[lane+1])
	}
	for width := 1; width < len(lanes); width *= 2 {
		for lane := 0; lane < len(lanes); lane += 2 * width {
			VPBLENDD(U8((1<<width-1)<<(lane+width)), lanes[lane+width], lanes[lane], lanes[lane])
		}
	}
	return lanes[0]
}
