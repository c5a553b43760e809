// Command asm generates the AVX2 twins of the mask's inner loops.
package main

import (
	"encoding/binary"

	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("!purego")
	projectBlocks(packings())
	hashFolded()
	hashExact()
	lookUp()
	skipUnlikeBlocks()
	findSign()
	Generate()
}

func data(name string, bytes []byte) Mem {
	table := GLOBL(name, RODATA|NOPTR)
	for at := 0; at < len(bytes); at += 8 {
		DATA(at, U64(binary.LittleEndian.Uint64(bytes[at:])))
	}
	return table
}

// A byteSet holds bytes whose low nibbles differ, so that one shuffle and one comparison test for all.
type byteSet struct{ table reg.VecVirtual }

func newByteSet(name, members string) byteSet {
	table := make([]byte, 16)
	for i := range table {
		table[i] = 0xff
	}
	for _, c := range []byte(members) {
		if table[c&15] != 0xff {
			panic("two members share a nibble: " + name)
		}
		table[c&15] = c
	}
	set := byteSet{YMM()}
	VBROADCASTI128(data(name, table), set.table)
	return set
}

func (s byteSet) test(block reg.VecVirtual) reg.VecVirtual {
	found := YMM()
	VPSHUFB(block, s.table, found)
	VPCMPEQB(block, found, found)
	return found
}

func repeated(name string, c byte) reg.VecVirtual {
	vector := YMM()
	VPBROADCASTB(data(name, []byte{c, 0, 0, 0, 0, 0, 0, 0}), vector)
	return vector
}

// packings holds, for each choice among eight bytes, the shuffle that moves the chosen to the front.
func packings() Mem {
	table := make([]byte, 257*8) // one spare row, as a shuffle loads sixteen bytes
	for choice := range 256 {
		row := table[choice*8 : choice*8]
		for i := range byte(8) {
			if choice>>i&1 != 0 {
				row = append(row, i)
			}
		}
	}
	return data("packings", table)
}

func projectBlocks(packingTable Mem) {
	TEXT("projectBlocks", NOSPLIT,
		"func(text *byte, at, to int, stop uint32, chars *byte, n int, out *uint32) (end, m, size int)")
	Pragma("noescape")
	Doc("projectBlocks projects text[at:to],",
		"or to the first byte that may be escaped if stop is all ones.",
		"It writes characters from n on, and returns where it ended, their new count and the size of the marks in out.",
		"It reads from one byte before at to a block past to, and writes a mark for each block.")
	text, at, limit := Load(Param("text"), GP64()), Load(Param("at"), GP64()), Load(Param("to"), GP64())
	stopMask := Load(Param("stop"), GP32())
	chars, count := Load(Param("chars"), GP64()), Load(Param("n"), GP64()).(reg.GPVirtual)
	marks, packing := Load(Param("out"), GP64()), GP64()
	LEAQ(packingTable, packing)

	quiet := newByteSet("quiet", "\"'$\\:+ \t") // dropped, and harmless after a backslash
	breaks := newByteSet("breaks", "\n\r\x00")  // dropped, and may interrupt an escape
	blankEscapes := newByteSet("blankEscapes", "nrt")
	introducers := newByteSet("introducers", "%&\x1b")
	backslash := repeated("backslash", '\\')
	block, escaped, kept, stops := YMM(), YMM(), GP64(), GP64()

	classify := func(ahead int) {
		VMOVDQU(Mem{Base: text, Index: at, Scale: 1, Disp: ahead}, block)
		VPCMPEQB(Mem{Base: text, Index: at, Scale: 1, Disp: ahead - 1}, backslash, escaped)
		drop := blankEscapes.test(block)
		VPAND(escaped, drop, drop)
		VPOR(quiet.test(block), drop, drop)
		stop := introducers.test(block)
		VPANDN(escaped, drop, escaped)
		VPOR(escaped, stop, stop)
		VPOR(breaks.test(block), drop, drop)
		VPMOVMSKB(drop, kept.As32())
		VPMOVMSKB(stop, stops.As32())
		NOTL(kept.As32())
	}
	pack := func(kept reg.GPVirtual) {
		MOVL(at.(reg.GPVirtual).As32(), Mem{Base: marks})
		MOVL(count.As32(), Mem{Base: marks, Disp: 4})
		MOVL(kept.As32(), Mem{Base: marks, Disp: 8})
		ADDQ(Imm(12), marks)
		for eighth := range 4 {
			choice, eight := GP64(), XMM()
			MOVBLZX(kept.As8(), choice.As32())
			if eighth < 3 {
				SHRL(Imm(8), kept.As32())
			}
			VMOVQ(Mem{Base: text, Index: at, Scale: 1, Disp: 8 * eighth}, eight)
			VPSHUFB(Mem{Base: packing, Index: choice, Scale: 8}, eight, eight)
			VMOVQ(eight, Mem{Base: chars, Index: count, Scale: 1})
			POPCNTL(choice.As32(), choice.As32())
			ADDQ(choice, count)
		}
	}

	SUBQ(Imm(32), limit) // the last offset of a whole block
	classify(0)
	Label("block")
	ANDL(stopMask, stops.As32())
	JNZ(LabelRef("suspect"))
	Label("clear")
	CMPQ(at, limit)
	JGE(LabelRef("last"))
	Comment("The next block is read first: some processors put off a load until they know where each store goes.")
	present := GP64()
	MOVL(kept.As32(), present.As32())
	classify(32)
	pack(present)
	ADDQ(Imm(32), at)
	JMP(LabelRef("block"))

	Label("suspect")
	Comment("The next byte clears most percent signs and ampersands.")
	formatVerbs, afterAmpersand := newByteSet("formatVerbs", " .-svqwTx"), newByteSet("afterAmpersand", " &")
	percent, ampersand := repeated("percent", '%'), repeated("ampersand", '&')
	next, percents, ampersands, cleared := YMM(), YMM(), YMM(), GP32()
	VMOVDQU(Mem{Base: text, Index: at, Scale: 1, Disp: 1}, next)
	VPCMPEQB(block, percent, percents)
	VPAND(formatVerbs.test(next), percents, percents)
	VPCMPEQB(block, ampersand, ampersands)
	VPAND(afterAmpersand.test(next), ampersands, ampersands)
	VPOR(percents, ampersands, percents)
	VPANDN(percents, escaped, percents)
	VPMOVMSKB(percents, cleared)
	ANDNL(stops.As32(), cleared, stops.As32())
	JZ(LabelRef("clear"))

	Label("last")
	Comment("Keep what comes before the first stop and before the limit.")
	length := GP64()
	TZCNTL(stops.As32(), length.As32())
	ADDQ(Imm(32), limit)
	SUBQ(at, limit)
	CMPQ(limit, length)
	CMOVQLT(limit, length)
	BZHIL(length.As32(), kept.As32(), kept.As32())
	pack(kept)
	ADDQ(length, at)
	VZEROUPPER()
	Store(at, Return("end"))
	Store(count, Return("m"))
	SUBQ(Load(Param("out"), GP64()), marks)
	Store(marks, Return("size"))
	RET()
}
