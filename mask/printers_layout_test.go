package mask

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

// These print as the programs that they are named for do. They share no code with the mask.

// inRows prints each width bytes of a text as a line.
func inRows(width int, line func(offset int, row []byte) string) func(string) string {
	return func(s string) string {
		var out strings.Builder
		for i, row := range slices.Collect(slices.Chunk([]byte(s), width)) {
			out.WriteString(line(i*width, row) + "\n")
		}
		return out.String()
	}
}

func dotted(row []byte) string {
	shown := slices.Clone(row)
	for i, c := range shown {
		if c < ' ' || c > '~' {
			shown[i] = '.'
		}
	}
	return string(shown)
}

func wordsOf(format string, row []byte) string { return sizedWordsOf(2, format, row) }

func sizedWordsOf(size int, format string, row []byte) (words string) {
	for word := range slices.Chunk(row, size) {
		words += fmt.Sprintf(format, binary.LittleEndian.Uint64(slices.Concat(word, make([]byte, 8))))
	}
	return words
}

// indexed prints a list of bytes, each with its index.
func indexed(opening, entry, separator, closing string) func(string) string {
	return func(s string) string {
		var entries []string
		for i, c := range []byte(s) {
			entries = append(entries, fmt.Sprintf(entry, i, c))
		}
		return opening + strings.Join(entries, separator) + closing
	}
}

func inWords(offsetFormat, format string) func(string) string {
	return inRows(16, func(offset int, row []byte) string {
		return fmt.Sprintf(offsetFormat, offset) + wordsOf(format, row)
	})
}

func inGDB(addressFormat string, size int) func(string) string {
	return inRows(16, func(offset int, row []byte) string {
		words := sizedWordsOf(size, fmt.Sprintf("\t0x%%0%dx", 2*size), row)
		return fmt.Sprintf(addressFormat, 0x7fffffffe040+offset) + words
	})
}

func listed(opening, separator, closing string, number func(byte) string) func(string) string {
	return func(s string) string {
		var numbers []string
		for _, c := range []byte(s) {
			numbers = append(numbers, number(c))
		}
		return opening + strings.Join(numbers, separator) + closing
	}
}

func decimal(c byte) string { return strconv.Itoa(int(c)) }

var dumpers = []printer{
	{"xxd", inRows(16, func(offset int, row []byte) string {
		return fmt.Sprintf("%08x: %-39s  %s", offset, wrap(hex.EncodeToString(row), 4, " "), dotted(row))
	})},
	{"hexdump -C", func(s string) string { return hex.Dump([]byte(s)) }},
	{"curl --trace", inRows(16, func(offset int, row []byte) string {
		return fmt.Sprintf("%04x: %-47s %s", offset, fmt.Sprintf("% x", row), dotted(row))
	})},
	{"od", inWords("%07o", " %06o")},
	{"od -x", inWords("%07o", " %04x")},
	{"od -b", inRows(16, func(offset int, row []byte) string {
		return fmt.Sprintf("%07o", offset) + eachByte(" %03o")(string(row))
	})},
	{"od -An -tu1", inRows(16, func(_ int, row []byte) string { return eachByte("%4d")(string(row)) })},
	{"od -c", inRows(16, func(offset int, row []byte) string {
		return listed(fmt.Sprintf("%07o", offset), "", "", func(c byte) string {
			switch {
			case c == '\n':
				return `  \n`
			case c < ' ' || c > '~':
				return fmt.Sprintf(" %03o", c)
			}
			return "   " + string(c)
		})(string(row))
	})},
	{"Go's %v", listed("[", " ", "]", decimal)},
	{"Go's %#v", listed("[]byte{", ", ", "}", func(c byte) string { return fmt.Sprintf("%#x", c) })},
	{"Java", listed("[", ", ", "]", func(c byte) string { return strconv.Itoa(int(int8(c))) })},
	{"JSON", listed(`{"data":[`, ",", "]}", decimal)},
	{"xxd -i", inRows(12, func(_ int, row []byte) string { return " " + eachByte(" %#02x,")(string(row)) })},
	{"Python's hex", listed("['", "', '", "']", func(c byte) string { return fmt.Sprintf("%#x", c) })},
	{"Node on a terminal", listed("[ \x1b[33m", "\x1b[39m, \x1b[33m", "\x1b[39m ]", decimal)},
	{"jq", listed("[\n  ", ",\n  ", "\n]", decimal)},
}

// rarerDumpers are apart, so that the seeds which have failed keep their scenes.
var rarerDumpers = []printer{
	{"jq, in a JSON string", listed(`"[\n      `, `,\n      `, `\n]"`, decimal)},
	{"jq, deep down", listed("[\n", ",\n"+strings.Repeat(" ", 16), "\n]", decimal)},
	{"od -tx1 -w4", inRows(4, func(offset int, row []byte) string { return fmt.Sprintf("%07o % x", offset, row) })},
	{"od -b -w4, far into a file", inRows(4, func(offset int, row []byte) string {
		return fmt.Sprintf("%07o", 0o1234560+offset) + eachByte(" %03o")(string(row))
	})},
	{"od -Ax -tx1 -w2, far into a file", inRows(2, func(offset int, row []byte) string {
		return fmt.Sprintf("%06x % x", 0x123450+offset, row)
	})},
	{"od -Ax", inWords("%06x", " %06o")},
	{"od -An", inRows(16, func(_ int, row []byte) string { return wordsOf(" %06o", row) })},
	{"od -An -x", inRows(16, func(_ int, row []byte) string { return wordsOf(" %04x", row) })},
	{"xxd -c2 -g1", inRows(2, func(offset int, row []byte) string {
		return fmt.Sprintf("%08x: %-5s  %s", offset, fmt.Sprintf("% x", row), dotted(row))
	})},
	{"od -i", inRows(16, func(offset int, row []byte) string {
		return fmt.Sprintf("%07o", offset) + sizedWordsOf(4, " %11d", row)
	})},
	{"od -to8", inRows(16, func(offset int, row []byte) string {
		return fmt.Sprintf("%07o", offset) + sizedWordsOf(8, " %022o", row)
	})},
	{"gdb's x/xg", inGDB("0x%x:", 8)},
	{"gdb's x/xw", inGDB("0x%x:", 4)},
	{"gdb's x/xg, with a symbol", inGDB("0x%x <key>:", 8)},
	{"od -An -d", inRows(16, func(_ int, row []byte) string { return wordsOf(" %5d", row) })},
	{"od -An -D", inRows(16, func(_ int, row []byte) string { return sizedWordsOf(4, " %10d", row) })},
	{"od, 256 KB into a file", inRows(16, func(offset int, row []byte) string {
		return fmt.Sprintf("%07o", 1<<18+offset) + wordsOf(" %06o", row)
	})},
	{"od -tx1, after a number as wide as its offsets", inRows(16, func(offset int, row []byte) string {
		return fmt.Sprintf("pid 1234567 %07o % x  >%s<", offset, row, dotted(row))
	})},
	{"a Uint8Array in jq's colours", indexed("{\n  ", "\x1b[34;1m\"%d\"\x1b[0m\x1b[1m:\x1b[0m \x1b[39m%d\x1b[0m",
		"\x1b[1m,\n  \x1b[0m", "\n}")},
	{"YAML", listed("key:\n  - ", "\n  - ", "\n", decimal)},
	{"YAML, in a JSON string", listed(`"key:\n  - `, `\n  - `, `\n"`, decimal)},
	{"a Uint8Array in JSON", indexed(`{"key":{`, `"%d":%d`, ",", "}}")},
	{"a Uint8Array in indented JSON", indexed("{\n    ", `"%d": %d`, ",\n    ", "\n}")},
	{"a Uint8Array in a JSON string", indexed(`"{`, `\"%d\":%d`, ",", `}"`)},
	{"a Uint8Array in indented JSON, in a string", indexed(`"{\n  `, `\"%d\": %d`, `,\n  `, `\n}"`)},
	{"a Uint8Array that Node has parsed", indexed("{\n  ", "'%d': %d", ",\n  ", "\n}")},
}

// A margin puts a row in its line.
type margin func(number int, row string) string

var margins = []margin{
	func(n int, row string) string { return fmt.Sprintf("%6d\t%s", n+8, row) },
	func(n int, row string) string { return fmt.Sprintf("app.log:%d:%s", n+11, row) },
	func(_ int, row string) string { return "web-1  | " + row },
	func(n int, row string) string { return fmt.Sprintf("2027-01-02T09:00:%02dZ INFO %s\r", n%60, row) },
	func(_ int, row string) string { return fmt.Sprintf("│      │ %-30s │ x │", row) },
	func(n int, row string) string { return fmt.Sprintf("\x1b[33m%3d\x1b[0m > %s", n, row) },
}

func underMargin(text string, width int, put margin) string {
	var lines []string
	for n, row := range strings.Split(wrap(text, width, "\n"), "\n") {
		lines = append(lines, put(n, row))
	}
	return strings.Join(lines, "\n")
}

func asUTF16Bytes(order binary.AppendByteOrder) func(string) string {
	return func(s string) string {
		var out []byte
		for _, half := range utf16.Encode([]rune(s)) {
			out = order.AppendUint16(out, half)
		}
		return string(out)
	}
}

var recoders = []printer{
	{"UTF-16LE", asUTF16Bytes(binary.LittleEndian)},
	{"UTF-16BE", asUTF16Bytes(binary.BigEndian)},
	{"base64 twice", func(s string) string { return b64(`{"a":"` + b64(s) + `"}`) }},
	{"base64 twice, shifted", func(s string) string {
		return b64("a" + base64.RawURLEncoding.EncodeToString([]byte(s)))
	}},
}

// layOut returns text with some of its like round it, in a dump, under a margin, recoded or in another case, and how.
func layOut(rng *rand.Rand, text string) (out, how string) {
	before := strings.Repeat("#", rng.IntN(16)) + "="
	switch rng.IntN(8) {
	case 0, 1, 2:
		p := pick(rng, dumpers)
		return p.print(before + text + ";##"), p.name
	case 3, 4:
		width, which := 8+rng.IntN(20), rng.IntN(len(margins))
		return underMargin(before+text+";##", width, margins[which]), fmt.Sprintf("margin %d, width %d", which, width)
	case 5, 6:
		p := pick(rng, recoders)
		return p.print(before + text + ";##"), p.name
	}
	return before + pick(rng, []func(string) string{strings.ToLower, strings.ToUpper})(text), "another case"
}
