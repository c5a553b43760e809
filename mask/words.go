package mask

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/sec/sec/internal/secret"
)

// minPublicRun is the shortest readable run that is set apart from what is random
// round it. Anything shorter cannot match without some of the random bytes.
const minPublicRun = 14

// boilerplate looks random, but every key of its kind has it, and so do public keys.
var boilerplate = [...]string{
	"ANBgkqhkiG9w0BAQEFAA",                                 // RSA in PKCS #8
	"MBMGByqGSM49AgEGCCqGSM49AwEH",                         // P-256 in PKCS #8
	"MC4CAQAwBQYDK2VwBCIE",                                 // Ed25519 in PKCS #8
	"b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAAB", // OpenSSH
	"LS0tLS1CRUdJTiB",                                      // any PEM file in base64
}

// boilerplateGram is short enough that each boilerplate has a whole one of a text's grams, laid end to end.
const boilerplateGram = 8

var boilerplateGrams = lazy[gramSet]{fill: func(set *gramSet) {
	*set = newGramSet(boilerplateGram, 0)
	for _, known := range boilerplate {
		set.addAll([]byte(known))
	}
}}

// boilerplateIn returns where text first has each boilerplate.
func boilerplateIn(text []byte) (found []span) {
	if len(boilerplateGrams.get().sample(nil, text, len(text)-boilerplateGram+1, boilerplateGram)) == 0 {
		return nil
	}
	for _, known := range boilerplate {
		if at := bytes.Index(text, []byte(known)); at >= 0 {
			found = append(found, span{at, at + len(known)})
		}
	}
	return found
}

// readableRuns returns the stretches of text that are readable words and the separators round them.
func readableRuns(text []byte) (runs []span) {
	for start, end := range secret.Phrases(text) {
		runs = append(runs, span{start, end})
	}
	return runs
}

// longReadableRuns returns those readable runs that are not short. Binary data has few, so it is only sampled.
func longReadableRuns(data []byte) (runs []span) {
	for stretch := range longTexts(data) {
		start := max(0, stretch.start-1) // a run that starts the data takes in the separators before it
		if !secret.MayHavePhrase(data[start:stretch.end], minPublicRun) {
			continue
		}
		for _, run := range readableRuns(data[start:stretch.end]) {
			if !isShortRun(run) {
				runs = append(runs, span{start + run.start, start + run.end})
			}
		}
	}
	return runs
}

// longTexts yields the stretches of data that are printable ASCII, and not short.
func longTexts(data []byte) iter.Seq[span] {
	isText := func(at int) bool { return data[at] >= ' ' && data[at] <= '~' }
	areText := func(at int) bool {
		return at+8 <= len(data) && bytesBetween(binary.LittleEndian.Uint64(data[at:]), ' ', '~') == topBits
	}
	return func(yield func(span) bool) {
		// Each takes in eight bytes that are looked at together.
		for at := 0; at < len(data); at += minPublicRun - 7 {
			if !areText(at) {
				continue
			}
			start := at
			for start > 0 && isText(start-1) {
				start--
			}
			for areText(at) {
				at += 8
			}
			for at < len(data) && isText(at) {
				at++
			}
			if stretch := (span{start, at}); !isShortRun(stretch) && !yield(stretch) {
				return
			}
		}
	}
}

// labelLength returns the length of the words before a token's random part, or 0.
func labelLength(token []byte) int {
	runs := readableRuns(token[:min(len(token), 2*minPublicRun)])
	if len(runs) == 0 || runs[0].start > 0 {
		return 0
	}
	if runs[0].end >= minPublicRun || len(token)-runs[0].end < minFragment {
		return 0
	}
	return runs[0].end
}

// randomRuns returns text without its long public stretches: readable words,
// repetition, counting, the boilerplate of keys and what a JWT claims.
func randomRuns(text []byte) [][]byte {
	public := slices.Concat(longReadableRuns(text), repetitions(text), counts(text), boilerplateIn(text))
	public = append(public, beforeSignature(text))
	public = slices.DeleteFunc(public, isShortRun)
	slices.SortFunc(public, func(a, b span) int { return a.start - b.start })
	var runs [][]byte
	at := 0
	for _, s := range public {
		if s.start > at {
			runs = append(runs, text[at:s.start])
		}
		at = max(at, s.end)
	}
	if at < len(text) {
		runs = append(runs, text[at:])
	}
	return runs
}

// beforeSignature returns the header and the claims of a JWT in text, which the issuer's other tokens share.
func beforeSignature(text []byte) span {
	dot := bytes.Index(text, []byte(".eyJ"))
	start := bytes.Index(text[:max(dot, 0)], []byte("eyJ"))
	if start < 0 {
		return span{}
	}
	claims, signature, _ := bytes.Cut(text[dot+1:], []byte("."))
	if decoded, err := base64.RawURLEncoding.AppendDecode(nil, claims); err == nil && gjson.ValidBytes(decoded) {
		if len(signature) >= minFragment {
			return span{start, len(text) - len(signature)}
		}
	}
	return span{start, dot + len(".eyJ")}
}

// repetitions returns the long stretches of text that repeat every one, two or four bytes.
func repetitions(text []byte) []span {
	const period = 4
	var found []span
	// A long stretch takes in one of the bytes that are looked at.
	for at := period; at < len(text); at += minPublicRun - period {
		if text[at] != text[at-period] {
			continue
		}
		start := at - period
		for start > 0 && text[start-1] == text[start-1+period] {
			start--
		}
		for at < len(text) && text[at] == text[at-period] {
			at++
		}
		if at-start >= minPublicRun {
			found = append(found, span{start, at})
		}
	}
	return found
}

// counts returns the long stretches of text that count up, perhaps several times over, as made-up keys
// do: 0123456789abcdef0123. So does each alphabet and each table of digits in source code.
func counts(text []byte) (found []span) {
	const shortest = 4
	follows := func(at int) bool { return text[at] == text[at-1]+1 || text[at] == '0' && text[at-1] == '9' }
	// Any count of the shortest length has a byte among those looked at that follows another.
	for at := 1; at < len(text); at += shortest - 1 {
		if !follows(at) {
			continue
		}
		start := at - 1
		for start > 0 && follows(start) {
			start--
		}
		for at < len(text) && follows(at) {
			at++
		}
		if at-start < shortest {
			continue
		}
		if n := len(found); n > 0 && found[n-1].end == start {
			found[n-1].end = at
		} else {
			found = append(found, span{start, at})
		}
	}
	return slices.DeleteFunc(found, isShortRun)
}

func isShortRun(s span) bool { return s.end-s.start < minPublicRun }
