package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type vector = reg.VecVirtual

// combine is the twin of byteTables.fillPlanes. A round does four even blocks, one in
// each 64-bit lane, and then the four odd ones between them.
func combine() {
	build.TEXT("combineAVX2", build.NOSPLIT, "func(planes *byte, rounds int)")
	planes := operand.Mem{Base: build.Load(build.Param("planes"), build.GP64())}
	rounds := build.Load(build.Param("rounds"), build.GP64())

	build.Label("round")
	evenVendor, evenFigure := blocks(planes)
	oddVendor, oddFigure := blocks(planes.Offset(4))
	store := func(plane int, even, odd vector) {
		const marginBefore, upperHalves = 8, 0b1010_1010
		both := build.YMM()
		build.VPBLENDD(operand.U8(upperHalves), left(odd, 32-marginBefore), right(even, marginBefore), both)
		build.VMOVDQU(both, planes.Offset(plane*planeSize))
	}
	store(planeVendor, evenVendor, oddVendor)
	store(planeFigure, evenFigure, oddFigure)
	build.ADDQ(operand.U8(32), planes.Base)
	build.DECQ(rounds)
	build.JNZ(operand.LabelRef("round"))
	build.VZEROUPPER()
	build.RET()
}

func blocks(planes operand.Mem) (vendor, figure vector) {
	bits := func(plane int) vector {
		v := build.YMM()
		build.VMOVDQU(planes.Offset(plane*planeSize), v)
		return v
	}
	word, escape := bits(planeWord), bits(planeEscape)
	afterEscape := or(or(left(escape, 2), left(escape, 3)), left(escape, 6))
	starts := or(andNot(word, left(word, 1)), and(word, afterEscape))

	long := bits(planeToken)
	for _, n := range []int{1, 2, 4, 7} {
		long = and(long, right(long, n))
	}

	one := bits(planeDigit)
	two := and(one, right(one, 1))
	four := and(two, right(two, 2))
	grouped := and(and(two, right(two, 1)), or(right(four, 5), right(four, 7)))
	letter := andNot(word, one)
	iban := and(and(letter, right(letter, 1)), and(right(two, 2), right(word, 5)))
	dot := bits(planeDot)
	discord := and(and(dot, right(dot, 7)), right(long, 8))
	eight := word
	for _, n := range []int{1, 2, 4} {
		eight = and(eight, right(eight, n))
	}
	twoGroups := andNot(and(right(eight, 1), right(eight, 10)), right(word, 9))
	mailgun := and(and(andNot(long, word), left(eight, 8)), twoGroups)

	return and(and(starts, long), bits(planePrefix)), or(and(starts, or(grouped, iban)), or(discord, mailgun))
}

func and(a, b vector) vector       { return result(build.VPAND, a, b) }
func or(a, b vector) vector        { return result(build.VPOR, a, b) }
func andNot(a, b vector) vector    { return result(build.VPANDN, a, b) }
func left(a vector, n int) vector  { return result(shiftLeft, operand.U8(n), a) }
func right(a vector, n int) vector { return result(shiftRight, operand.U8(n), a) }

func shiftLeft(n, a, to operand.Op)  { build.VPSLLQ(n, a, to) }
func shiftRight(n, a, to operand.Op) { build.VPSRLQ(n, a, to) }

func result(instruction func(a, b, to operand.Op), a, b operand.Op) vector {
	to := build.YMM()
	instruction(a, b, to)
	return to
}
