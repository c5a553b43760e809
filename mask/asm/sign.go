package main

import (
	"bytes"

	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"
)

// rowBits has a bit for each high half that a member has. The top bit stays free, since bytes compare with a sign.
var rowBits = [8]byte{0: 1 << 0, 2: 1 << 2, 3: 1 << 3, 4: 1 << 4, 5: 1 << 5, 6: 1 << 6, 7: 1 << 1}

// highestInCell is as in package mask.
const highestInCell = '3'

// A listTest has two tables, for a byte's low and high half, whose entries share a bit only for what a list may have.
type listTest struct{ low, high, lowNibble reg.VecVirtual }

func newListTest(name string) listTest {
	var lows, highs [16]byte
	for _, c := range []byte("0123456789abcdefABCDEFx \t\r\n,-'" + `\nrt":`) {
		highs[c>>4] = rowBits[c>>4]
		lows[c&15] |= highs[c>>4]
	}
	t := listTest{YMM(), YMM(), repeated(name+"Nibble", 15)}
	VBROADCASTI128(data(name+"Low", lows[:]), t.low)
	VBROADCASTI128(data(name+"High", highs[:]), t.high)
	return t
}

// rows returns the bit of rowBits for each byte of block that a list may have, and zero for each other.
func (t listTest) rows(block reg.VecVirtual) reg.VecVirtual {
	highs, member := YMM(), YMM()
	VPSRLW(Imm(4), block, highs)
	VPAND(t.lowNibble, highs, highs)
	VPSHUFB(highs, t.high, highs)
	VPSHUFB(block, t.low, member)
	VPAND(member, highs, member)
	return member
}

func skipUnlikeBlocks() {
	TEXT("skipUnlikeBlocks", NOSPLIT, "func(text *byte, at, limit int) int")
	Pragma("noescape")
	Doc("skipUnlikeBlocks returns the first block from at that could have part of a sign, or one at or past limit.",
		"It reads from eight bytes before at to a block past limit.")
	text, at, limit := Load(Param("text"), GP64()), Load(Param("at"), GP64()), Load(Param("limit"), GP64())
	list, zero := newListTest("quarter"), broadcast(0)
	space, pastSpace := repeated("cellSpace", ' '), repeated("pastSpace", ' '+1)
	pastOctal, colon := repeated("pastOctal", highestInCell+1), repeated("afterOffset", ':')
	// Added to a byte, toTop makes the digits the highest with a sign.
	toTop, belowDigits := repeated("toTop", 0x7f-'9'), repeated("belowDigits", 0x7f-10)

	Label("block")
	block, numbers, digits, noDigit, offsets := YMM(), YMM(), YMM(), YMM(), YMM()
	VMOVDQU(Mem{Base: text, Index: at, Scale: 1}, block)
	Comment("Eight bytes of a list, with a digit at their start or in the seven before.")
	VPCMPEQB(zero, list.rows(block), numbers)
	VPCMPEQQ(zero, numbers, numbers)
	VPADDB(Mem{Base: text, Index: at, Scale: 1, Disp: -7}, toTop, digits)
	VPCMPGTB(belowDigits, digits, digits)
	VPCMPEQQ(zero, digits, noDigit)
	VPANDN(numbers, noDigit, numbers)
	Comment("A colon, eight bytes after a digit.")
	VPCMPEQB(Mem{Base: text, Index: at, Scale: 1, Disp: 1}, colon, offsets)
	VPAND(digits, offsets, offsets)
	VPOR(offsets, numbers, numbers)
	Comment("The start of a cell, after two that are not blank.")
	back := func(bytes int) Mem { return Mem{Base: text, Index: at, Scale: 1, Disp: -bytes} }
	cells, seconds, lasts, likely := YMM(), YMM(), YMM(), GP32()
	VPMAXSB(back(4), block, cells)
	VPMAXSB(back(8), cells, cells)
	VPCMPGTB(cells, pastSpace, cells)
	VMOVDQU(back(7), seconds)
	VPMAXSB(back(3), seconds, seconds)
	VPCMPGTB(seconds, pastOctal, seconds)
	VPAND(seconds, cells, cells)
	VMOVDQU(back(5), lasts)
	VPMINSB(back(1), lasts, lasts)
	VPCMPGTB(space, lasts, lasts)
	VPAND(lasts, cells, cells)
	VPOR(cells, numbers, numbers)
	VPMOVMSKB(numbers, likely)
	TESTL(likely, likely)
	JNZ(LabelRef("done"))
	ADDQ(Imm(32), at)
	CMPQ(at, limit)
	JLT(LabelRef("block"))
	Label("done")
	VZEROUPPER()
	Store(at, ReturnIndex(0))
	RET()
}

// A history has a bit for each byte of the present block, above one for each of the block before.
type history struct{ bits reg.GPVirtual }

func newHistory() history {
	h := history{GP64()}
	XORQ(h.bits, h.bits)
	return h
}

// push moves on by a block, whose bits are the top bits of a vector's bytes.
func (h history) push(block reg.VecVirtual) {
	latest := GP64()
	VPMOVMSKB(block, latest.As32())
	SHLQ(Imm(32), latest)
	SHRQ(Imm(32), h.bits)
	ORQ(latest, h.bits)
}

// and returns the bits of a whose byte has, so many bytes on, a bit in b.
func and(a, b reg.GPVirtual, on uint64) reg.GPVirtual {
	both := GP64()
	MOVQ(b, both)
	SHRQ(Imm(on), both)
	ANDQ(a, both)
	return both
}

func findSign() {
	TEXT("findSign", NOSPLIT, "func(text *byte, at, limit int) int")
	Pragma("noescape")
	Doc("findSign returns the first offset from at where a dump may be, or one at or past limit.",
		"It reads from three bytes before at to a block past limit.")
	text, at, limit := Load(Param("text"), GP64()), Load(Param("at"), GP64()), Load(Param("limit"), GP64())
	list, space, colon, zero := newListTest("inList"), repeated("space", ' '), repeated("colon", ':'), YMM()
	dash, backslash, letterX := repeated("dash", '-'), repeated("beforeX", '\\'), repeated("letterX", 'x')
	quote := repeated("beforeKey", '"')
	highest := data("highestInCell", bytes.Repeat([]byte{highestInCell}, 32)) // no register is left for it
	VPXOR(space, space, zero)
	inList, digits, seconds, shown, colons := newHistory(), newHistory(), newHistory(), newHistory(), GP64()

	Label("block")
	block, highs, found := YMM(), YMM(), YMM()
	VMOVDQU(Mem{Base: text, Index: at, Scale: 1}, block)
	member := list.rows(block)
	VPCMPGTB(zero, member, found)
	Comment("The dash after a year and the colon after minutes are no part of a list: logs are full of them.")
	excluded, isColon := YMM(), YMM()
	VPCMPEQB(colon, block, isColon)
	VMOVDQU(Mem{Base: text, Index: at, Scale: 1, Disp: -1}, excluded)
	VPMINUB(Mem{Base: text, Index: at, Scale: 1, Disp: -3}, excluded, excluded)
	VPCMPGTB(dash, excluded, excluded)
	VPCMPEQB(dash, block, highs)
	VPOR(isColon, highs, highs)
	VPAND(highs, excluded, excluded)
	Comment("A dash after an escaped line break is, as in YAML.")
	VPCMPEQB(Mem{Base: text, Index: at, Scale: 1, Disp: -2}, backslash, highs)
	VPANDN(excluded, highs, excluded)
	VPANDN(found, excluded, found)
	Comment("The x of an escape is no part of a list.")
	VPCMPEQB(Mem{Base: text, Index: at, Scale: 1, Disp: -1}, backslash, excluded)
	VPCMPEQB(letterX, block, highs)
	VPAND(highs, excluded, excluded)
	VPANDN(found, excluded, found)
	Comment("Nor is a letter after a quote, as in a key that is no index.")
	VPCMPEQB(Mem{Base: text, Index: at, Scale: 1, Disp: -1}, quote, excluded)
	VPCMPGTB(backslash, block, highs)
	VPAND(highs, excluded, excluded)
	VPANDN(found, excluded, found)
	inList.push(found)
	VPSLLW(Imm(7-'0'>>4), member, found)
	digits.push(found)
	VPCMPGTB(space, block, found)
	shown.push(found)
	VPCMPEQB(Mem{Base: text, Index: at, Scale: 1, Disp: -1}, space, found)
	VPCMPGTB(highest, block, highs)
	VPANDN(found, highs, found)
	seconds.push(found)
	VPMOVMSKB(isColon, colons.As32())

	Comment("A digit that starts sixteen bytes of a list, or an offset of eight digits and a colon.")
	run := inList.bits
	for _, length := range []uint64{1, 2, 4} {
		run = and(run, run, length)
	}
	SHLQ(Imm(32), colons)
	thirdDigit := GP64()
	MOVQ(digits.bits, thirdDigit)
	SHLQ(Imm(6), thirdDigit)
	ANDQ(thirdDigit, colons)
	ORQ(run, colons)
	signs := and(run, colons, 8)
	ANDQ(digits.bits, signs)
	Comment("The second byte of the first of four cells, of which the middle two are not blank.")
	twoCells := and(seconds.bits, seconds.bits, 4)
	ORQ(and(and(twoCells, twoCells, 8), and(shown.bits, shown.bits, 4), 6), signs)
	JNZ(LabelRef("hit"))
	ADDQ(Imm(32), at)
	CMPQ(at, limit)
	JLT(LabelRef("block"))
	JMP(LabelRef("done"))

	Label("hit")
	TZCNTQ(signs, signs)
	LEAQ(Mem{Base: at, Index: signs, Scale: 1, Disp: -32}, at)
	Label("done")
	VZEROUPPER()
	Store(at, ReturnIndex(0))
	RET()
}
