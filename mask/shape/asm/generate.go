// Command generate writes the AVX2 form of the sieve.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The layout of the types sieve and planes.
const (
	gramSize     = 4
	byteTestSize = 32
	literals     = 0
	prefixes     = gramSize * byteTestSize
	classes      = 2 * gramSize * byteTestSize
	planeSize    = 576
)

const (
	planeLiteral = iota
	planeWord
	planeDigit
	planeToken
	planePrefix
	planeEscape
	planeDot
	planeVendor
	planeFigure
)

func main() {
	build.ConstraintExpr("!purego")
	classify()
	combine()
	build.Generate()
}

// classify is the twin of byteTables.classify, and tests for prefixes too.
func classify() {
	build.TEXT("classifyAVX2", build.NOSPLIT, "func(sieve, planes, text *byte, blocks int)")
	sieve := operand.Mem{Base: build.Load(build.Param("sieve"), build.GP64())}
	planes := operand.Mem{Base: build.Load(build.Param("planes"), build.GP64())}
	text := operand.Mem{Base: build.Load(build.Param("text"), build.GP64())}
	blocks := build.Load(build.Param("blocks"), build.GP64())
	lowHalf, from1, from32, from64, dots := repeat(0x0f), repeat(0x7f), repeat(0x60), repeat(0x40), repeat('.')

	// lookUp returns the buckets of a byteTest that admit each byte.
	lookUp := func(test int, low, high reg.VecVirtual) reg.VecVirtual {
		byLow, byHigh := build.YMM(), build.YMM()
		build.VBROADCASTI128(sieve.Offset(test), byLow)
		build.VBROADCASTI128(sieve.Offset(test+16), byHigh)
		build.VPSHUFB(low, byLow, byLow)
		build.VPSHUFB(high, byHigh, byHigh)
		build.VPAND(byLow, byHigh, byLow)
		return byLow
	}
	// store sets a plane's bit for each byte that is at least some threshold: adding the rest sets its top bit.
	store := func(plane int, buckets, threshold reg.VecVirtual) {
		if threshold != nil {
			sum := build.YMM()
			build.VPADDUSB(buckets, threshold, sum)
			buckets = sum
		}
		bits := build.GP32()
		build.VPMOVMSKB(buckets, bits)
		build.MOVL(bits, planes.Offset(plane*planeSize))
	}

	build.Label("block")
	var literal, prefix reg.VecVirtual
	for k := range gramSize {
		low, high := build.YMM(), build.YMM()
		build.VMOVDQU(text.Offset(k), low)
		build.VPSRLW(operand.U8(4), low, high)
		build.VPAND(lowHalf, low, low)
		build.VPAND(lowHalf, high, high)
		if k > 0 {
			build.VPAND(lookUp(literals+k*byteTestSize, low, high), literal, literal)
			build.VPAND(lookUp(prefixes+k*byteTestSize, low, high), prefix, prefix)
			continue
		}
		literal, prefix = lookUp(literals, low, high), lookUp(prefixes, low, high)
		class := lookUp(classes, low, high)
		store(planeToken, class, from1)
		store(planeWord, class, from32)
		store(planeDigit, class, nil)
		build.VPSLLW(operand.U8(6), class, class)
		store(planeEscape, class, from64)
		build.VPCMPEQB(text, dots, class)
		store(planeDot, class, nil)
	}
	store(planeLiteral, literal, from1)
	store(planePrefix, prefix, from1)
	build.ADDQ(operand.U8(32), text.Base)
	build.ADDQ(operand.U8(4), planes.Base)
	build.DECQ(blocks)
	build.JNZ(operand.LabelRef("block"))
	build.VZEROUPPER()
	build.RET()
}

// repeat returns a vector of 32 copies of b.
func repeat(b uint32) reg.VecVirtual {
	scalar, narrow, wide := build.GP32(), build.XMM(), build.YMM()
	build.MOVL(operand.U32(b), scalar)
	build.VMOVD(scalar, narrow)
	build.VPBROADCASTB(narrow, wide)
	return wide
}
