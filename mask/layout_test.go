package mask

import (
	"encoding/binary"
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

func TestDumpsMarginsAndPieces(t *testing.T) {
	const same, short = "unchanged", "Lq9xZw2k"
	gdbRow := listed("", "\t", "", func(c byte) string { return fmt.Sprintf("%#x", c) })
	for _, c := range []struct{ name, value, text, want string }{
		{
			"xxd, in both columns", short,
			"00000000: 6462 5f70 6173 7377 6f72 643d 4c71 3978  db_password=Lq9x\n" +
				"00000010: 5a77 326b 0a                             Zw2k.\n",
			"00000000: 6462 5f70 6173 7377 6f72 643d «T»  db_password=«T»\n" +
				"00000010: «T» 0a                             «T».\n",
		},
		{
			"base64 in a dump", short, dumpers[2].print("Basic " + b64("u:"+short) + "\r\n"),
			"0000: 42 61 73 69 63 20 64 54 «T» Basic dT«T»\n0010: «T» 3d 3d 0d 0a                         «T»==..\n",
		},
		{"od -An -c", short, "   L   q   9   x   Z   w   2   k   ;   ;   ;\n", "   «T»   ;   ;   ;\n"},
		{
			"od -tcz", short,
			"0000000   p   w   =   L   q   9   x  >pw=Lq9x<\n0000007   Z   w   2   k  \\n          >Zw2k.<\n",
			"0000000   p   w   =   «T»  >pw=«T»<\n0000007   «T»  \\n          >«T».<\n",
		},
		{"a list", short, "{Key:[76 113 57 120 90 119 50 107]}", "{Key:[«T»]}"},
		{"a list of other numbers", short, "[76 113 57 120 90 119 50 108]", same},
		{"signed bytes", "pä" + short, dumpers[10].print("=pä" + short), "[61, «T»]"},
		{"UTF-16", short, "=\x00L\x00q\x009\x00x\x00Z\x00w\x002\x00k\x00;\x00", "=\x00«T»;\x00"},
		{"in lower case", token, "host " + strings.ToLower(token), "host «T»"},
		{"15 bytes in another case", token[4:19], strings.ToLower(token[4:19]), same},
		{"base64 twice", short + "1", b64(b64(short + "1")), "«T»"},
		{"base64 of Go's JSON", "a&<" + short, b64(`{"p":` + `"` + inJSON("a&<"+short) + `"}`), "eyJwIjoi«T»In0="},

		{"a log prefix", short, "web-1  | pw: Lq9x\nweb-1  | Zw2k\n", "web-1  | pw: «T»\nweb-1  | «T»\n"},
		{"a last row like the margin", short + "w", "web-1 | " + short + "\nweb-1 | w\n", "web-1 | «T»\nweb-1 | «T»\n"},
		{"a table", short, "│ a │ Lq9xZ │ 1 │\n│   │ w2k   │   │\n", "│ a │ «T» │ 1 │\n│   │ «T»   │   │\n"},
		{"line numbers in JSON", short, `" 1\tpw Lq9x\n 2\tZw2k\n"`, `" 1\tpw «T»\n 2\t«T»\n"`},
		{
			"a log in JSON", short,
			`{"log":"pw Lq9x","n":1}` + "\n" + `{"log":"Zw2k"}`, `{"log":"pw «T»","n":1}` + "\n" + `{"log":"«T»"}`,
		},
		{"a cursor move", short, "pw Lq9x\x1b[2;1HZw2k\n", "pw «T»\n"},
		{"words between the rows", short, "1 Lq9x and\n2 Zw2k\n", same},

		{"both ends", token, token[:10] + "..." + token[34:], "«T»...«T»"},
		{"5 bytes of each", token, token[:9] + "..." + token[35:], same},
		{"an end within a word", token, "x" + token[34:] + " " + token[:10] + "x", same},
		{"an end amid base64", token, keyLine1 + "/" + token[34:] + "+", same},
		{"an end among symbols", "k3X@v9/Qa:7+t<R$r Ny", "****R$r Ny", "****«T»"},
		{"the start of a name", "dev-db-k3Xv9", "dev-db is up", same},
		{"a vendor's prefix", "sk-ant-api03-" + keyLine1, "sk-ant-api03-... sk-ant", same},
		{"a prefix with no sign", "AIzaSy" + keyLine1[:33], "AIzaSy... AIzaSy" + keyLine1[:6], "AIzaSy... «T»"},
		{"9 and 10 hex digits", "8f14e45fceea167a5a36dedd4bea2543", "8f14e45fc 8f14e45fce", "8f14e45fc «T»"},
		{"an end that counts up", "Zq3vN8xW2mK7-0123456789", `digits = "0123456789" 0 -0123456789`, same},
		{"a start that counts up", "ABCDEF1Zq3vN8xW2mK7pE9i", "ABCDEF, ABCDEF1Zq3vN", "ABCDEF, «T»"},
		{"the words in a password", "Summer2024!x7", "Summer is here, Summer2024", same},
		{"a short password after a flag", "Xy7k2mQ", "mysql -pXy7k2mQ helpXy7k2mQ", "mysql -p«T» helpXy7k2mQ"},
		{"a short password in Basic", "Xy7k2m", b64("root:Xy7k2m"), "cm9vdD«T»="},
		{"a value's r after a backslash", "r" + short, `dir\r` + short, `dir\«T»`},
		{"a token's r after a backslash", "r" + keyLine1, `dir\r` + keyLine1, `dir\«T»`},
		{"a cut token's r after a backslash", "r" + keyLine1, `dir\r` + keyLine1[:20], `dir\«T»`},
		{"the first letter in the line above", "a" + keyLine1, "a\n  a" + keyLine1, "a\n  «T»"},
		{"hex digits in both cases", keyLine1 + "f8c2e07B", "...f8c2e07B", "...«T»"},
		{"small letters by chance", keyLine1 + "7tbgphhhu", "...tbgphhhu", "...«T»"},
		{"the ends of a password with symbols", "ZFK@qz/O:x7Rm2pLw9'v<k$l+Q9", "ZFK@qz/O...v<k$l+Q9", "«T»...«T»"},
		{
			"a Uint8Array in JSON", short, indexed("{", `"%d":%d`, ",", "}")(short + "!"),
			`{"0":«T»,"1":«T»,"2":«T»,"3":«T»,"4":«T»,"5":«T»,"6":«T»,"7":«T»,"8":33}`,
		},
		{
			"od -i after a small word", short, "0000000" + sizedWordsOf(4, " %11d", []byte("\x08\x00\x00\x00"+short)),
			"0000000           8  «T»",
		},
		{
			"od -i with a last word as wide as the offset", short,
			"0000000" + sizedWordsOf(4, " %11d", []byte("password: ="+short[:5])) + "\n0000020" +
				sizedWordsOf(4, " %11d", []byte(short[5:])) + "\n",
			"0000000  1936941424  1685221239  «T»\n0000020  «T»\n",
		},
		{
			"od after a number as wide as its offsets", short,
			fmt.Sprintf("1234567 0000000 % x\n1234567 0000004 % x\n", short[:4], short[4:]),
			"1234567 0000000 «T»\n1234567 0000004 «T»\n",
		},
		{"another value's Uint8Array", short, indexed("{", `"%d":%d`, ",", "}")(keyLine1), same},
		{
			"gdb", token[4:16],
			"0x7ffe10:\t" + gdbRow(token[4:12]) + "\n0x7ffe18:\t" + gdbRow(token[12:16]) + "\n",
			"0x7ffe10:\t«T»\n0x7ffe18:\t«T»\n",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.want == same {
				c.want = c.text
			}
			m := matcherOf(c.value)
			whole, slow := masked(m, c.text), streamed(m, c.text, func() int { return 1 })
			if whole != c.want || slow != c.want {
				t.Errorf("%q\n got %q\nslow %q\nwant %q", c.text, whole, slow, c.want)
			}
		})
	}
}

func TestKeyInBase64TwiceWithTheInnerWrapped(t *testing.T) {
	key := wrap(fillIn(seeded(1), random(2*maxSmall)), 64, "\n")
	text := b64(wrap(b64("key="+key), 76, "\n"))
	if got := strings.TrimRight(masked(matcherOf(key), text), "="); len(got) > len("YTJWNV«T»padding") {
		t.Errorf("got %q", got)
	}
}

func TestWithoutPieces(t *testing.T) {
	m := matcherOf(token).WithoutPieces()
	text := token[4:19] + " " + token[9:25] + " " + token[:12]
	stubs := m.FindCut([]byte(text), AtStart|AtEnd)
	if got := string(Replace([]byte(text), stubs)); got != token[4:19]+" «T» "+token[:12] {
		t.Errorf("%q became %q", text, got)
	}
}

// What the real programs print of two values differs, and is the same once it is masked.
func TestRealDumps(t *testing.T) {
	for _, command := range []string{
		"xxd", "xxd -u -c 13 -g 3", "xxd -c 4", "xxd -e", "xxd -b", "xxd -i", "xxd | cat -n", "base64 | xxd",
		"hexdump", "hexdump -C", "hexdump -c", "hexdump -d",
		"od", "od -c", "od -a", "od -bc", "od -c -tx1", "od -c -td1", "od -td1 -c", "od -An -c -td1",
		"od -Ad -tx4", "od -An -tu1",
		"od -An -b", "od -An -x", "od -An -tx8", "od -An -tu1 -w1 -v", "od -Ax -tx1z",
		"base64 | od -An -tx1", "base64 | base64",
		"od -tcz", "od -taz", "od -i", "od -tu8", "od -to4", "od -Ax -to8", "od -An -tu2", "od -An -td4", "od -An -to4",
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			var shown, hidden [2]string
			for i, value := range []string{keyLine1, keyLine2} {
				cmd := exec.Command("sh", "-c", command)
				cmd.Stdin, cmd.Env = strings.NewReader("db_password="+value), []string{"PATH=/usr/bin:/bin"}
				out, err := cmd.Output()
				if err != nil || len(out) == 0 {
					t.Skip("not on this system")
				}
				shown[i] = string(out) + strings.Repeat("and so on, ", 30)
				hidden[i] = masked(matcherOf(value), shown[i])
			}
			if shown[0] == shown[1] || hidden[0] != hidden[1] {
				t.Errorf("%s\nand\n%s", hidden[0], hidden[1])
			}
		})
	}
}

// Away from the end of a text, a dump is read only if it shows a sign, wherever it lies among the blocks.
func TestRarerDumpsAreMaskedAmidText(t *testing.T) {
	const digitsInTwos = "Q7ZK2VB9JW4XT5HM8RDN" // in decimal, each number is as wide as the next
	after := "\n" + strings.Repeat("more words\n", 12)
	for _, p := range rarerDumpers {
		for seed := range uint64(64) {
			rng := seeded(seed)
			value := pick(rng, []string{digitsInTwos, fillIn(rng, random(10+rng.IntN(30)))})
			m, text := matcherOf(value), strings.Repeat("~", 100+int(seed))+"\n"+p.print("#="+value+";#")+after
			want := string(Replace([]byte(text), slowFind(m, []byte(text))))
			if got := masked(m, text); got != want || !strings.Contains(got, "«T»") {
				t.Fatalf("%s, seed %d: %q\nbecame %q\nwant   %q", p.name, seed, text, got, want)
			}
			if got := streamed(m, text, randomSizes(rng)); got != want {
				t.Fatalf("%s, seed %d: %q\nstreamed %q\nwant     %q", p.name, seed, text, got, want)
			}
		}
	}
}

// What only looks like the start of a list must not make the search step over a short one.
func TestShortListIsMaskedAfterAFalseSign(t *testing.T) {
	lists := []func(string) string{
		listed(`"`, " ", `"`, decimal), listed(`"`, ",", `"`, decimal), indexed("{", `"%d":%d`, ",", "}"),
		listed(`"`, " ", `"`, func(c byte) string { return fmt.Sprintf("%x", c) }),
	}
	for seed := range seeds(*rounds, nil) {
		rng := seeded(seed)
		// Six letters may be a word, which is not looked for in a list.
		value, before := "7"+fillIn(rng, random(minStrong-2))+"Q", strings.Repeat("~", 100+rng.IntN(32))
		for range rng.IntN(8) {
			before += pick(rng, []string{"1", "27", "a", `"`, `":`, ":", `",`, " ", `\"`})
		}
		m, text := matcherOf(value), before+pick(rng, lists)(value)+strings.Repeat("~", 200)
		if got := masked(m, text); !strings.Contains(got, "«T»") {
			t.Fatalf("seed %d: %q was not masked", seed, text)
		}
	}
}

func TestDashedBytesAreMaskedAfterAList(t *testing.T) {
	const value = "tGujaIObSxj2"
	for _, format := range []string{"%02X", "%02x"} {
		dashed := listed("", "-", "", func(c byte) string { return fmt.Sprintf(format, c) })(value)
		for _, before := range []string{"1, 2, 3, ", "1, 2, 3-", "2024-01-02  1, 2, 3-", "1480 - 14bf\n1, 2,\n"} {
			for shift := range 32 {
				text := strings.Repeat("~", 100+shift) + before + dashed + strings.Repeat("\nmore words", 30)
				if got := masked(matcherOf(value), text); !strings.Contains(got, "«T»") {
					t.Fatalf("%q was not masked", text)
				}
			}
		}
	}
}

func TestSpreadSpellingsAreMasked(t *testing.T) {
	quoted := func(quote string) func(byte) string {
		return func(c byte) string { return quote + string(c) + quote }
	}
	encodedCommand := func(s string) string { return b64(asUTF16Bytes(binary.LittleEndian)(s)) }
	printers := []printer{
		{"Python's list", listed("[", ", ", "]", quoted("'"))},
		{"JSON's list", listed("[", ",", "]", quoted(`"`))},
		{"jq's list, in a JSON string", listed(`[\n  `, `,\n  `, `\n]`, quoted(`\"`))},
		{"-EncodedCommand", encodedCommand},
		{"-EncodedCommand, wrapped", func(s string) string { return wrap(encodedCommand(s), 76, "\n") }},
	}
	for seed := range seeds(*rounds/10, nil) {
		rng := seeded(seed)
		p, template, before := pick(rng, printers), random(8+rng.IntN(60)), strings.Repeat("#", rng.IntN(6))+"="
		if strings.HasPrefix(p.name, "-") && rng.IntN(4) == 0 {
			template = random(maxSmall + rng.IntN(maxSmall))
		}
		// What is left must be the same for two values.
		var left [2]string
		for i := range left {
			value := fillIn(rng, template)
			m, text := matcherOf(value), "("+p.print(before+value+";##")+")"
			left[i] = masked(m, text)
			shortlisted := Replace([]byte(text), m.find([]byte(text), m.shortlisted([]byte(text), uncut), uncut))
			if got := streamed(m, text, randomSizes(rng)); got != left[i] || string(shortlisted) != left[i] {
				t.Errorf("seed %d, %s: %q\nstreamed    %q\nshortlisted %q", seed, p.name, left[i], got, shortlisted)
			}
		}
		if left[0] != left[1] || strings.Count(left[0], "«T»") != 1 {
			t.Errorf("seed %d, %s: left %q", seed, p.name, left)
		}
	}
}

func TestFirstWordOfAnIndentedRowIsNoOffset(t *testing.T) {
	row := []byte(password[:8] + "########")
	text := fmt.Sprintf("0000000 % x\n       %s\n", strings.Repeat("#", len(row)), wordsOf(" %06o", row))
	if got := masked(matcherOf(password[:8]), text); !strings.Contains(got, "\n        «T» 021443") {
		t.Errorf("%q became %q", text, got)
	}
}
