package mask

import (
	"bytes"
	"slices"
	"strings"
)

// This file tells text that people wrote from text that a generator made.

const (
	// minPublicRun is the shortest readable run that is set apart from what is random
	// round it. Anything shorter cannot match without some of the random bytes.
	minPublicRun = 14
	maxWord      = 14
	maxSmallNum  = 5
	maxAcronym   = 3
)

// followers lists, for each letter, those that commonly follow it in English.
var followers = [26]string{
	"bcdefghiklmnprstuvwxyz", "abeijlorstuy", "acehiklorstuy", "abdegijlmnorsuvwy", "abcdefghijklmnopqrstuvwxyz",
	"aefilorstuy", "aeghilmnorsuy", "abeilmnorstuwy", "abcdefgklmnopqrstuvxz", "aeiosu", "aeilnosuy",
	"abcdefgiklmnopstuvy", "abeilmnopsuy", "abcdefghijklmnopqrstuvwy", "abcdefghijklmnoprstuvwxyz", "aehiloprstuy", "lu",
	"abcdefghiklmnoprstuvwy", "abcefhiklmnopqstuwy", "abcefghilmnoprstuwyz", "abcdefgilmnoprst", "aeiou", "adehilnorsw",
	"aceipt", "abcdeilmnoprstw", "aeilouz",
}

// boilerplate looks random, but every key of its kind has it, and so do public keys.
var boilerplate = [...]string{
	"ANBgkqhkiG9w0BAQEFAA",                                 // RSA in PKCS #8
	"MBMGByqGSM49AgEGCCqGSM49AwEH",                         // P-256 in PKCS #8
	"MC4CAQAwBQYDK2VwBCIE",                                 // Ed25519 in PKCS #8
	"b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAAB", // OpenSSH
}

// isWord reports whether letters could be an English word.
func isWord(word []byte) bool {
	if len(word) > maxWord || !bytes.ContainsAny(word, "aeiouyAEIOUY") {
		return false
	}
	for i := 1; i < len(word); i++ {
		if strings.IndexByte(followers[word[i-1]|0x20-'a'], word[i]|0x20) < 0 {
			return false
		}
	}
	return true
}

// readable judges a run of letters and digits. It is readable if it is a small
// number, an acronym, or words (camelCase too) with at most a small number after them.
// sure says that it holds a word which chance would hardly have made.
func readable(run []byte) (ok, sure bool) {
	word := bytes.TrimRight(run, "0123456789")
	if len(run)-len(word) > maxSmallNum || !consistsOf(word, letters) {
		return false, false
	}
	for len(word) > 0 {
		n := 1
		for n < len(word) && lowers.has(word[n]) {
			n++
		}
		whole := n == len(word) || consistsOf(word, uppers)
		if whole {
			n = len(word)
		}
		switch {
		case n > maxAcronym && isWord(word[:n]):
			sure = true
		case n > maxAcronym, !whole && n < maxAcronym, !whole && !isWord(word[:n]):
			return false, false
		}
		word = word[n:]
	}
	return true, sure
}

// eachRun calls visit with each run of letters and digits in text.
func eachRun(text []byte, visit func(run span)) {
	for at := 0; at < len(text); at++ {
		start := at
		for at < len(text) && alnums.has(text[at]) {
			at++
		}
		if at > start {
			visit(span{start, at})
		}
	}
}

// separators join the words of names, paths and sentences.
var separators = byteSet{
	1<<' ' | 1<<'-' | 1<<'.' | 1<<'/' | 1<<':' | 1<<',' | 1<<';' | 1<<'=' | 1<<'?',
	1<<('_'-64) | 1<<('@'-64) | 1<<('~'-64),
}

// readableRuns returns the stretches of text that are readable words and the separators round them.
func readableRuns(text []byte) []span {
	var found []span
	current, sure, previousEnd := span{}, false, 0
	finish := func(next int) {
		if sure {
			for current.end < len(text) && separators.has(text[current.end]) {
				current.end++
			}
			found = append(found, current)
		}
		current, sure = span{next, next}, false
	}
	eachRun(text, func(run span) {
		if !consistsOf(text[previousEnd:run.start], separators) {
			finish(run.start)
		}
		previousEnd = run.end
		if ok, sureWord := readable(text[run.start:run.end]); ok {
			current.end, sure = run.end, sure || sureWord
		} else {
			finish(run.end)
		}
	})
	finish(0)
	return found
}

// labelLength returns the length of the words before a token's random part, or 0.
func labelLength(token []byte) int {
	runs := readableRuns(token[:min(len(token), 2*minPublicRun)])
	if len(runs) == 0 || runs[0].start > 0 || runs[0].end >= minPublicRun || len(token)-runs[0].end < minFragment {
		return 0
	}
	return runs[0].end
}

// randomRuns returns text without its long public stretches: readable words,
// repetition, the boilerplate of keys and the header of a JWT.
func randomRuns(text []byte) [][]byte {
	public := append(readableRuns(text), repetitions(text)...)
	for _, known := range boilerplate {
		if at := bytes.Index(text, []byte(known)); at >= 0 {
			public = append(public, span{at, at + len(known)})
		}
	}
	if at := bytes.Index(text, []byte(".eyJ")); at >= 0 {
		if start := bytes.Index(text[:at], []byte("eyJ")); start >= 0 {
			public = append(public, span{start, at + len(".eyJ")})
		}
	}
	slices.SortFunc(public, func(a, b span) int { return a.start - b.start })
	var runs [][]byte
	at := 0
	for _, s := range public {
		if s.end-s.start < minPublicRun {
			continue
		}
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

// repetitions returns the long stretches of text that repeat every one, two or four bytes.
func repetitions(text []byte) []span {
	const period = 4
	var found []span
	for at := period; at < len(text); at++ {
		start := at - period
		for at < len(text) && text[at] == text[at-period] {
			at++
		}
		if at-start >= minPublicRun {
			found = append(found, span{start, at})
		}
	}
	return found
}
