package mask

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"math/bits"
	"unicode/utf8"

	"github.com/sec/sec/internal/secret"
	"golang.org/x/crypto/cryptobyte"
	"golang.org/x/crypto/cryptobyte/asn1"
)

// A private key's file holds its public key too, and so do its certificates.
// Only the rest of it is looked for in pieces.

// addKeyBody adds the lines of base64 that make up a key.
func (p *parts) addKeyBody(body []byte, armoured bool, nesting int) {
	key, err := decodeLines(body)
	private := []span{{0, len(body)}}
	switch {
	case err == nil && armoured && utf8.Valid(key): // a licence, say
		p.addValue(key, nesting+1)
	case err == nil && (armoured || isBareKey(key)):
		private = private[:0]
		for _, s := range privateSpans(key) {
			private = append(private, inBase64Text(body, s))
			// As `openssl -text` prints the numbers, and as other formats hold them.
			if numbers := key[s.start:s.end]; len(numbers) >= minFragment && !secret.Weak(numbers) {
				*p = append(*p, part{data: numbers})
				p.addOpaque(len(*p) - 1)
			}
		}
	}
	allRandom := true
	for _, s := range private {
		if !armoured { // it may have no lines to be matched whole
			p.addEdges(body, s)
		}
		allRandom = p.addRandom(body[s.start:s.end]) && allRandom
	}
	at := 0
	for line := range bytes.Lines(body) {
		start := at
		at += len(line)
		for _, s := range private {
			if s.start < at && start < s.end {
				line, allPrivate := bytes.TrimSpace(line), s.start <= start && at <= s.end+len("\r\n")
				if isFragment := allPrivate && allRandom && len(line) >= minFragment; !isFragment {
					p.addLine(line, allPrivate)
				}
				break
			}
		}
	}
}

// addBareKey adds what is private in a key that has no armour, in DER or in base64, if value is one.
func (p *parts) addBareKey(value []byte, nesting int) bool {
	if isBareKey(value) {
		for _, private := range privateSpans(value) {
			p.addRandom(value[private.start:private.end])
			p.addEdges(value, private)
		}
		return true
	}
	if value[0] != 'M' { // as a sequence starts in base64
		return false
	}
	key, err := decodeLines(value)
	if err != nil || !isBareKey(key) {
		return false
	}
	p.addValue(key, nesting+1)
	p.addKeyBody(value, false, nesting)
	return true
}

// isBareKey reports whether data is a private key in DER, and nothing more.
func isBareKey(data []byte) bool {
	rest := cryptobyte.String(data)
	return rest.SkipASN1(asn1.SEQUENCE) && rest.Empty() && privateInDER(data) != nil
}

// decodeLines decodes base64 whose lines may be indented.
func decodeLines(body []byte) ([]byte, error) {
	if decoded, err := base64.StdEncoding.AppendDecode(nil, body); err == nil { // which skips line breaks
		return decoded, nil
	}
	return base64.StdEncoding.AppendDecode(nil, bytes.Join(bytes.Fields(body), nil))
}

// addLine adds a line of a key, unless it matches as a fragment of the private part anyway.
func (p *parts) addLine(line []byte, allPrivate bool) {
	runs := randomRuns(line)
	isFragment := len(line) >= minFragment && isOneRun(line, runs)
	if len(runs) == 0 || allPrivate && isFragment {
		return
	}
	if !secret.Weak(line) && containsAny(line, alnums) {
		*p = append(*p, part{data: line, secret: len(line) < minFragment})
	}
}

// inBase64Text returns the stretch of wrapped base64 that depends on the decoded bytes s.
func inBase64Text(text []byte, s span) span {
	start := pastDigits(text, s.start*4/3+1) - 1
	return span{start, max(start, pastDigits(text, (s.end*4+2)/3))}
}

// pastDigits returns where the first n digits end in a text that has only base64, padding and white space.
func pastDigits(text []byte, n int) (end int) {
	for ; n > 8 && end+8 <= len(text); end += 8 {
		word := binary.LittleEndian.Uint64(text[end:])
		n -= bits.OnesCount64(bytesBetween(word, '+', 'z') &^ bytesBetween(word, '=', '='))
	}
	for ; n > 0 && end < len(text); end++ {
		n -= int(bitIf(base64Digit(text[end]) >= 0, 1))
	}
	return end
}

// privateSpans returns where a decoded key is private: all of it, unless its format is known.
func privateSpans(key []byte) []span {
	var spans []span
	for _, find := range [...]func([]byte) [][]byte{privateInOpenSSH, privateInDER, privateInPGP} {
		for _, private := range find(key) {
			spans = append(spans, spanIn(key, private))
		}
		if spans != nil {
			return spans
		}
	}
	return []span{{0, len(key)}}
}

// privateInDER reads PKCS #1, PKCS #8 and SEC 1, each of which is a sequence that starts with a version.
func privateInDER(der []byte) [][]byte {
	var key, octets cryptobyte.String
	var version uint8
	input := cryptobyte.String(der)
	if !input.ReadASN1(&key, asn1.SEQUENCE) || !key.ReadASN1Integer(&version) || version > 1 {
		return nil
	}
	switch {
	case key.PeekASN1Tag(asn1.INTEGER): // RSA: the modulus and the public exponent come first
		hasModulus := key.SkipASN1(asn1.INTEGER)
		if hasModulus && key.SkipASN1(asn1.INTEGER) && !key.Empty() {
			return [][]byte{key}
		}
	case key.SkipOptionalASN1(asn1.SEQUENCE) && key.ReadASN1(&octets, asn1.OCTET_STRING):
		// Only a curve's name, attributes and the public key may follow.
		for _, tag := range [...]asn1.Tag{0, 1} {
			key.SkipOptionalASN1(tag.ContextSpecific().Constructed())
		}
		if key.SkipOptionalASN1(asn1.Tag(1).ContextSpecific()); !key.Empty() || octets.Empty() {
			return nil
		}
		if inner := privateInDER(octets); inner != nil {
			return inner
		}
		return [][]byte{octets}
	}
	return nil
}

// privateInOpenSSH reads the format of OpenSSH's PROTOCOL.key, whose private section repeats the public key.
func privateInOpenSSH(key []byte) (private [][]byte) {
	const wordSize, ed25519Size = 4, 32
	rest, ok := bytes.CutPrefix(key, []byte("openssh-key-v1\x00"))
	next := func() (field []byte) {
		if ok = ok && len(rest) >= wordSize; ok {
			size := int64(binary.BigEndian.Uint32(rest))
			if ok = size <= int64(len(rest)-wordSize); ok {
				field, rest = rest[wordSize:wordSize+size], rest[wordSize+size:]
			}
		}
		return field
	}
	cipher, _, _ := next(), next(), next()
	rest = rest[min(wordSize, len(rest)):] // the number of keys, which is 1
	public, section := next(), next()
	if !ok || len(section) < 2*wordSize {
		return nil
	}
	if string(cipher) != "none" {
		return [][]byte{section}
	}
	// The fields that the public key lacks lie together. A comment follows them, and then padding.
	var fields [][]byte
	rest = section[2*wordSize:]
	for field := next(); ok; field = next() {
		if len(field) == 0 || !bytes.Contains(public, field) {
			fields = append(fields, field)
		}
	}
	if len(fields) < 2 {
		return nil
	}
	first, last := fields[0], fields[len(fields)-2]
	if len(first) == 2*ed25519Size && bytes.HasSuffix(public, first[ed25519Size:]) {
		return [][]byte{first[:ed25519Size]}
	}
	return [][]byte{first[:spanIn(first, last).end]}
}

// privateInPGP reads RFC 9580's packets. Those of secret keys start with the public key, and all others are public.
func privateInPGP(packets []byte) (private [][]byte) {
	const secretKey, secretSubkey, mostKeys = 5, 7, 32
	for rest := cryptobyte.String(packets); !rest.Empty(); {
		tag, body, ok := readPGPPacket(&rest)
		startsOtherwise := private == nil && tag != secretKey
		if !ok || startsOtherwise || len(private) > mostKeys {
			return nil
		}
		if tag == secretKey || tag == secretSubkey {
			private = append(private, afterPGPPublicKey(body))
		}
	}
	return private
}

func readPGPPacket(from *cryptobyte.String) (tag uint8, body []byte, ok bool) {
	const isPacket, isNewFormat, twoBytes, partial = 0x80, 0x40, 192, 224
	var header, first, second uint8
	if !from.ReadUint8(&header) || header&isPacket == 0 || !from.ReadUint8(&first) {
		return 0, nil, false
	}
	tag, size := header&0x3f, int(first)
	if header&isNewFormat == 0 {
		tag, ok = tag>>2, header&3 == 0
		if header&3 == 1 {
			ok = from.ReadUint8(&second)
			size = size<<8 | int(second)
		}
	} else if ok = first < partial; ok && first >= twoBytes {
		ok = from.ReadUint8(&second)
		size = (size-twoBytes)<<8 + int(second) + twoBytes
	}
	return tag, body, ok && from.ReadBytes(&body, size)
}

// afterPGPPublicKey returns a key packet without its public fields, or whole if they are not known.
func afterPGPPublicKey(packet []byte) []byte {
	const version, header = 4, 6
	if len(packet) < header || packet[0] != version {
		return packet
	}
	// By algorithm: n is a number, and s a string with a one-byte length.
	layout := map[byte]string{1: "nn", 16: "nnn", 17: "nnnn", 18: "sns", 19: "sn", 22: "sn"}[packet[header-1]]
	rest := cryptobyte.String(packet[header:])
	for _, field := range layout {
		var bits uint16
		var text cryptobyte.String
		if field == 's' && !rest.ReadUint8LengthPrefixed(&text) {
			return packet
		}
		if field == 'n' && (!rest.ReadUint16(&bits) || !rest.Skip((int(bits)+7)/8)) {
			return packet
		}
	}
	return rest
}

// isPublicKey reports whether all of value is certificates and public keys.
func isPublicKey(value []byte) bool {
	if bytes.HasPrefix(value, []byte("ssh-")) || bytes.HasPrefix(value, []byte("ecdsa-sha2-")) {
		fields := bytes.Fields(value)
		return len(fields) > 1 && len(fields) <= 3 && bytes.HasPrefix(fields[1], []byte("AAAA"))
	}
	inBlock := false
	for line := range bytes.Lines(value) {
		switch {
		case bytes.HasPrefix(line, []byte("-----")) && isPublicLabel(line) && !bytes.Contains(line, []byte("PRIVATE")):
			inBlock = bytes.HasPrefix(line, []byte("-----BEGIN"))
		case len(bytes.TrimSpace(line)) > 0 && (!inBlock || bytes.Contains(line, []byte("-----"))):
			return false
		}
	}
	return len(value) > 0
}

func isPublicLabel(label []byte) bool {
	return bytes.Contains(label, []byte("CERTIFICATE")) || bytes.Contains(label, []byte("PUBLIC"))
}
