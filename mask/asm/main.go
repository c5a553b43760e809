// Command asm generates the AVX2 twins of the mask's two inner loops.
package main

import (
	"encoding/binary"
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:staticcheck // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:staticcheck
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("!purego")
	projectBlocks()
	sampleGrams()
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

func projectBlocks() {
	packingTable := packings()
	TEXT("projectBlocks", NOSPLIT, "func(text *byte, at, limit int, stopMask uint32, chars *byte, charCount int, marks *uint32) (stoppedAt, newCharCount, markBytes int)")
	Pragma("noescape")
	Doc("projectBlocks projects text from at to limit, or to the first byte that may be escaped if stopMask is all ones.",
		"It reads from one byte before at to a block past limit, and writes a mark for each block.")
	text, at, limit := Load(Param("text"), GP64()), Load(Param("at"), GP64()), Load(Param("limit"), GP64())
	stopMask := Load(Param("stopMask"), GP32())
	chars, count := Load(Param("chars"), GP64()), Load(Param("charCount"), GP64()).(reg.GPVirtual)
	marks, packing := Load(Param("marks"), GP64()), GP64()
	LEAQ(packingTable, packing)

	quiet := newByteSet("quiet", "\"'$\\:+ \t") // dropped, and harmless after a backslash
	breaks := newByteSet("breaks", "\n\r\x00")  // dropped, and may interrupt an escape
	blankEscapes := newByteSet("blankEscapes", "nrt")
	introducers := newByteSet("introducers", "%&\x1b")
	backslash := repeated("backslash", '\\')
	block, escaped, kept, stops := YMM(), YMM(), GP64(), GP64()

	classify := func() {
		VMOVDQU(Mem{Base: text, Index: at, Scale: 1}, block)
		VPCMPEQB(Mem{Base: text, Index: at, Scale: 1, Disp: -1}, backslash, escaped)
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
	pack := func() {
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
	Label("block")
	classify()
	ANDL(stopMask, stops.As32())
	JNZ(LabelRef("suspect"))
	Label("clear")
	CMPQ(at, limit)
	JGE(LabelRef("last"))
	pack()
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
	pack()
	ADDQ(length, at)
	VZEROUPPER()
	Store(at, Return("stoppedAt"))
	Store(count, Return("newCharCount"))
	SUBQ(Load(Param("marks"), GP64()), marks)
	Store(marks, Return("markBytes"))
	RET()
}

func broadcast(value uint32) reg.VecVirtual {
	scalar, vector := GP32(), YMM()
	MOVL(U32(value), scalar)
	VMOVD(scalar, vector.AsX())
	VPBROADCASTD(vector.AsX(), vector)
	return vector
}

func sampleGrams() {
	TEXT("sampleGrams", NOSPLIT, "func(chars *byte, batches, stride int, pick *[16]byte, words *uint32, shift uint32, scratch, found *uint32) int")
	Pragma("noescape")
	Doc("sampleGrams looks up batches of eight grams, stride apart, writes to found the offsets of those in words, and returns how many.",
		"scratch has room for sixteen numbers a batch.")
	chars, batches, stride := Load(Param("chars"), GP64()), Load(Param("batches"), GP64()), Load(Param("stride"), GP64())
	words, found := Load(Param("words"), GP64()), Load(Param("found"), GP64())
	pick, shift := YMM(), YMM()
	VBROADCASTI128(Mem{Base: Load(Param("pick"), GP64())}, pick)
	VMOVD(Load(Param("shift"), GP32()), shift.AsX())
	VPBROADCASTD(shift.AsX(), shift)
	foldCase, one, fiveBits := broadcast(0x20202020), broadcast(1), broadcast(31)
	lowMultiplier, highMultiplier := broadcast(0x9e3779b1), broadcast(0x85ebca6b)
	at, sixStrides, scratch, scratchEnd := GP64(), GP64(), Load(Param("scratch"), GP64()), GP64()
	MOVQ(chars, at)
	IMUL3Q(Imm(6), stride, sixStrides)
	MOVQ(scratch, scratchEnd)

	Comment("First the word and the bits of every gram: a load that closely follows a vector store stalls.")
	Label("hash")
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
	hash, high := YMM(), YMM()
	VPUNPCKLQDQ(odd, even, hash)
	VPUNPCKHQDQ(odd, even, high)
	VPMULLD(lowMultiplier, hash, hash)
	VPMULLD(highMultiplier, high, high)
	VPADDD(high, hash, hash)

	index := YMM()
	VPSRLVD(shift, hash, index)
	VMOVDQU(index, Mem{Base: scratchEnd})
	wanted := YMM()
	for i := range 3 {
		bit := YMM()
		VPAND(fiveBits, hash, bit)
		if i == 0 {
			VPSLLVD(bit, one, wanted)
		} else {
			VPSLLVD(bit, one, bit)
			VPOR(bit, wanted, wanted)
		}
		if i < 2 {
			VPSRLD(Imm(5), hash, hash)
		}
	}
	VMOVDQU(wanted, Mem{Base: scratchEnd, Disp: 32})
	ADDQ(Imm(64), scratchEnd)
	LEAQ(Mem{Base: at, Index: stride, Scale: 8}, at)
	DECQ(batches)
	JNZ(LabelRef("hash"))

	Comment("Then the look-ups. Eight plain loads beat a gather, which many processors run as microcode.")
	foundCount := GP64()
	XORQ(foundCount, foundCount)
	XORQ(at, at)
	Label("lookUp")
	for lane := range 8 {
		word := GP64()
		MOVL(Mem{Base: scratch, Disp: 4 * lane}, word.As32())
		MOVL(Mem{Base: words, Index: word, Scale: 4}, word.As32())
		ANDNL(Mem{Base: scratch, Disp: 32 + 4*lane}, word.As32(), word.As32())
		JZ(LabelRef(fmt.Sprint("found", lane)))
		Label(fmt.Sprint("after", lane))
	}
	LEAQ(Mem{Base: at, Index: stride, Scale: 8}, at)
	ADDQ(Imm(64), scratch)
	CMPQ(scratch, scratchEnd)
	JCS(LabelRef("lookUp"))
	VZEROUPPER()
	Store(foundCount, ReturnIndex(0))
	RET()

	for lane := range 8 {
		Label(fmt.Sprint("found", lane))
		offset := GP64()
		IMUL3Q(Imm(uint64(lane)), stride, offset)
		ADDQ(at, offset)
		MOVL(offset.As32(), Mem{Base: found, Index: foundCount, Scale: 4})
		INCQ(foundCount)
		JMP(LabelRef(fmt.Sprint("after", lane)))
	}
}
