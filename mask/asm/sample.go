package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"
)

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

func sampleGrams() {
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
	foldCase, fiveBits := broadcast(0x20202020), broadcast(31)
	lowMultiplier, highMultiplier := broadcast(0x9e3779b1), broadcast(0x85ebca6b)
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
	hash, high, index := YMM(), YMM(), YMM()
	VPUNPCKLQDQ(odd, even, hash)
	VPUNPCKHQDQ(odd, even, high)
	VPMULLD(lowMultiplier, hash, hash)
	VPMULLD(highMultiplier, high, high)
	VPADDD(high, hash, hash)
	VPSRLVD(shift, hash, index)
	word, all, hits := gather(words, index), YMM(), GP32()
	for i := range 3 {
		bit := YMM()
		VPAND(fiveBits, hash, bit)
		if i == 0 {
			VPSRLVD(bit, word, all)
		} else {
			VPSRLVD(bit, word, bit)
			VPAND(bit, all, all)
		}
		if i < 2 {
			VPSRLD(Imm(5), hash, hash)
		}
	}
	VPSLLD(Imm(31), all, all)
	VMOVMSKPS(all, hits)
	TESTL(hits, hits)
	JNZ(LabelRef("hit"))
	Label("next")
	LEAQ(Mem{Base: at, Index: stride, Scale: 8}, at)
	DECQ(batches)
	JNZ(LabelRef("batch"))
	VZEROUPPER()
	Store(count, ReturnIndex(0))
	RET()

	Label("hit")
	offset := GP64()
	TZCNTL(hits, offset.As32())
	IMULQ(stride, offset)
	ADDQ(at, offset)
	SUBQ(chars, offset)
	MOVL(offset.As32(), Mem{Base: found, Index: count, Scale: 4})
	INCQ(count)
	BLSRL(hits, hits)
	JNZ(LabelRef("hit"))
	JMP(LabelRef("next"))
}

func sampleExact() {
	TEXT("sampleExact", NOSPLIT, "func(chars *byte, blocks int, words *uint32, shift uint32, found *uint32) int")
	Pragma("noescape")
	Doc("sampleExact looks up every other gram of an exact set in blocks of 32 characters,",
		"writes to found the offsets of those in words, and returns how many.")
	chars, end := Load(Param("chars"), GP64()), Load(Param("blocks"), GP64())
	words, found := Load(Param("words"), GP64()), Load(Param("found"), GP64())
	shift, multiplier, fiveBits := loadShift(), broadcast(0x9e3779b1), broadcast(31)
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
	TESTL(hits, hits)
	JNZ(LabelRef("hit"))
	Label("next")
	ADDQ(Imm(32), at)
	CMPQ(at, end)
	JCS(LabelRef("block"))
	VZEROUPPER()
	Store(count, ReturnIndex(0))
	RET()

	Label("hit")
	offset := GP64()
	TZCNTL(hits, offset.As32())
	ADDQ(at, offset)
	MOVL(offset.As32(), Mem{Base: found, Index: count, Scale: 4})
	INCQ(count)
	BLSRL(hits, hits)
	JNZ(LabelRef("hit"))
	JMP(LabelRef("next"))
}
