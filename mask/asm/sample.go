package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"
)

const hashMultiplier = 0x9e3779b1

func broadcast(value uint32) reg.VecVirtual {
	scalar, vector := GP32(), YMM()
	MOVL(U32(value), scalar)
	VMOVD(scalar, vector.AsX())
	VPBROADCASTD(vector.AsX(), vector)
	return vector
}

// gather loads the word at each of eight indexes.
func gather(words reg.Register, index reg.VecVirtual) reg.VecVirtual {
	all, word := YMM(), YMM()
	VPCMPEQD(index, index, all)
	VPXOR(index, index, word)
	VPGATHERDD(all, Mem{Base: words, Index: index, Scale: 4}, word)
	return word
}

// loadShift returns the parameter shift in every lane.
func loadShift() reg.VecVirtual {
	shift := YMM()
	VMOVD(Load(Param("shift"), GP32()), shift.AsX())
	VPBROADCASTD(shift.AsX(), shift)
	return shift
}

func sampleGrams(packingTable Mem) {
	TEXT("sampleGrams", NOSPLIT,
		"func(chars *byte, batches, stride int, pick *[16]byte, words *uint32, shift uint32, found *uint32) int")
	Pragma("noescape")
	Doc("sampleGrams looks up batches of eight grams, stride apart,",
		"writes to found the offsets of those in words, and returns how many.")
	chars, batches := Load(Param("chars"), GP64()), Load(Param("batches"), GP64())
	stride := Load(Param("stride"), GP64())
	words, found := Load(Param("words"), GP64()), Load(Param("found"), GP64())
	pick, shift := YMM(), loadShift()
	VBROADCASTI128(Mem{Base: Load(Param("pick"), GP64())}, pick)
	foldCase, multiplier := broadcast(0x20202020), broadcast(hashMultiplier)
	fiveBits, strides, offsets, step, packing := broadcast(31), YMM(), YMM(), YMM(), GP64()
	VMOVD(stride.(reg.GPVirtual).As32(), strides.AsX())
	VPBROADCASTD(strides.AsX(), strides)
	VPSLLD(Imm(3), strides, step)
	VPXOR(step, step, offsets)
	LEAQ(packingTable, packing)
	at, sixStrides, count := GP64(), GP64(), GP64()
	MOVQ(chars, at)
	IMUL3Q(Imm(6), stride, sixStrides)
	XORQ(count, count)

	Label("batch")
	load := func(first, second Mem) reg.VecVirtual {
		grams := YMM()
		VMOVDQU(first, grams.AsX())
		VINSERTI128(Imm(1), second, grams, grams)
		VPOR(foldCase, grams, grams)
		VPSHUFB(pick, grams, grams)
		return grams
	}
	even := load(Mem{Base: at}, Mem{Base: at, Index: stride, Scale: 4})
	odd := load(Mem{Base: at, Index: stride, Scale: 2}, Mem{Base: at, Index: sixStrides, Scale: 1})
	hash, last, index := YMM(), YMM(), YMM()
	VPUNPCKLQDQ(odd, even, hash)
	VPUNPCKHQDQ(odd, even, last)
	VPMULLD(multiplier, hash, hash)
	VPADDD(last, hash, hash)
	VPSRLVD(shift, hash, index)
	word, all, hits, chosen := gather(words, index), YMM(), GP64(), YMM()
	for i, toNext := range []uint64{3, 5, 0} {
		bit := YMM()
		VPANDN(fiveBits, hash, bit)
		if i == 0 {
			VPSLLVD(bit, word, all)
		} else {
			VPSLLVD(bit, word, bit)
			VPAND(bit, all, all)
		}
		if toNext > 0 {
			VPSRLD(Imm(toNext), hash, hash)
		}
	}
	VMOVMSKPS(all, hits.As32())
	Comment("Eight offsets are written, and those of the hits come first.")
	VPMOVZXBD(Mem{Base: packing, Index: hits, Scale: 8}, chosen)
	VPMADDWD(strides, chosen, chosen)
	VPADDD(offsets, chosen, chosen)
	VMOVDQU(chosen, Mem{Base: found, Index: count, Scale: 4})
	POPCNTL(hits.As32(), hits.As32())
	ADDQ(hits, count)
	VPADDD(step, offsets, offsets)
	LEAQ(Mem{Base: at, Index: stride, Scale: 8}, at)
	DECQ(batches)
	JNZ(LabelRef("batch"))
	VZEROUPPER()
	Store(count, ReturnIndex(0))
	RET()
}

func sampleExact() {
	TEXT("sampleExact", NOSPLIT, "func(chars *byte, blocks int, words *uint32, shift uint32, found *uint32) int")
	Pragma("noescape")
	Doc("sampleExact looks up every other gram of an exact set in blocks of 32 characters,",
		"writes to found the offsets of those in words, and returns how many.")
	chars, end := Load(Param("chars"), GP64()), Load(Param("blocks"), GP64())
	words, found := Load(Param("words"), GP64()), Load(Param("found"), GP64())
	shift, multiplier, fiveBits := loadShift(), broadcast(hashMultiplier), broadcast(31)
	at, count := GP64(), GP64()
	XORQ(at, at)
	XORQ(count, count)
	SHLQ(Imm(5), end)

	// lookUp returns, in the lowest bit of each lane, whether the grams at skipped, skipped+4 and so on are in the set.
	lookUp := func(skipped int) reg.VecVirtual {
		product, index, first, second := YMM(), YMM(), YMM(), YMM()
		VPMULLD(Mem{Base: chars, Index: at, Scale: 1, Disp: skipped}, multiplier, product)
		VPSLLD(Imm(8), product, index)
		VPSRLVD(shift, index, index)
		word := gather(words, index)
		VPSRLD(Imm(24), product, first)
		VPAND(fiveBits, first, first)
		VPSRLD(Imm(27), product, second)
		VPSRLVD(first, word, first)
		VPSRLVD(second, word, second)
		VPAND(first, second, first)
		return first
	}
	Label("block")
	even, odd, hits := lookUp(0), lookUp(2), GP32()
	Comment("Each answer becomes the top bit of the byte at which its gram starts.")
	VPSLLD(Imm(31), even, even)
	VPSRLD(Imm(24), even, even)
	VPSLLD(Imm(31), odd, odd)
	VPSRLD(Imm(8), odd, odd)
	VPOR(even, odd, odd)
	VPMOVMSKB(odd, hits)
	Comment("One offset is written in any case, so that only a second hit takes a branch.")
	Label("hit")
	offset := GP64()
	TZCNTL(hits, offset.As32())
	ADDQ(at, offset)
	MOVL(offset.As32(), Mem{Base: found, Index: count, Scale: 4})
	CMPL(hits, Imm(1))
	SBBQ(I8(-1), count)
	BLSRL(hits, hits)
	JNZ(LabelRef("hit"))
	ADDQ(Imm(32), at)
	CMPQ(at, end)
	JCS(LabelRef("block"))
	VZEROUPPER()
	Store(count, ReturnIndex(0))
	RET()
}
