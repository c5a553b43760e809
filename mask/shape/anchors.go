package shape

import (
	"strings"
	"sync"
)

// gramSize is how many of an anchor's first bytes the sieve looks at.
const gramSize = 4

// An anchor is text, of two bytes or more, at which a rule is worth running. Rules check for
// themselves, so running one anywhere else costs only time.
type anchor struct {
	text    string
	anyCase bool
	rule    func(*scan, int)
}

// otherCase returns the other byte that the anchor admits at k, which is the same unless any case will do.
func (a anchor) otherCase(k int) byte {
	if a.anyCase && letter.Has(a.text[k]) {
		return a.text[k] ^ 0x20
	}
	return a.text[k]
}

// literalAnchors are looked for everywhere, also inside words. Every name that
// secret.Sounds accepts has one of the stems in it: TestEverySecretNameHasAStem sees to that.
func literalAnchors() []anchor {
	var all []anchor
	add := func(anyCase bool, rule func(*scan, int), texts ...string) {
		for _, text := range texts {
			all = append(all, anchor{text, anyCase, rule})
		}
	}
	add(true, nil, "\x1b[", "001b")
	add(true, (*scan).assignment, "api", "auth", "bear", "cook", "cred", "jwt", "key", "pass", "phra", "psk", "psw",
		"pw",
		"secr", "sess", "toke", "totp", "webh")
	add(false, (*scan).assignment, "MNEM", "PEPP", "SALT")
	add(true, (*scan).shortStem, "pat", "_sk")
	add(false, (*scan).shortStem, "Sk")
	add(false, func(s *scan, at int) { azureClientSecret.match(s, at+1) }, "7Q~", "8Q~", "9Q~")
	add(true, (*scan).notedPassword, "pass", "pw")
	for _, text := range [...]string{"p/w", "비밀번호", "비번", "패스워드", "암호"} {
		add(false, label(text), text)
	}
	add(false, (*scan).urlPassword, "://", `:\/`)
	add(false, (*scan).dsnPassword, "@tcp")
	add(false, (*scan).pgpassLine, ":543", ":643", ":*:")
	add(false, (*scan).signature, "sig=")
	add(false, (*scan).webhook, "ook/", "oks/", `ook\`, `oks\`)
	add(false, (*scan).armouredKey, "-BEG")
	add(false, (*scan).puttyKey, "-Lin")
	add(false, (*scan).kubernetesSecret, "apiV", "Secr")
	add(false, (*scan).webKey, "kty", `"d"`, `"d\`, `"k"`, `"k\`, `"p"`, `"p\`)
	add(false, (*scan).flag, " -p", " -P ", " -a ", " -w ", " -k ", " -K ", " -N ", " -hp")
	add(false, (*scan).flag, " /p", " -A ", " -X ")
	add(false, (*scan).userFlag, " -u", " -U", "-use")
	add(false, (*scan).batchFlag, "pass")
	for _, command := range accountCommands {
		add(false, accountCommand(command), command)
	}
	add(false, (*scan).pipedPassword, "echo")
	add(true, (*scan).loginCall, "auth", "cred")
	add(false, (*scan).loginCall, "ogin", "nect")
	add(false, (*scan).netUse, "/use")
	add(false, (*scan).secureString, "-Sec")
	add(false, (*scan).identifiedBy, " BY ", " by ")
	add(false, (*scan).oracleLogin, "sqlp", "hin:")
	add(false, (*scan).bundlerLogin, "bund", "BUND")
	for _, c := range []*compound{
		&azureKey, &mailchimpKey, &maxmindKey, &newRelicLicence, &telegramToken, &terraformToken,
	} {
		add(false, c.match, c.parts[0].text)
	}
	return all
}

// prefixAnchors are looked for only at the start of a long word.
func prefixAnchors() []anchor {
	all := make([]anchor, 0, 2*len(formats))
	for i := range formats {
		all = append(all, anchor{formats[i].prefix, false, formats[i].match})
	}
	for _, c := range []*compound{&jwt, &airtableToken, &salesforceSession, &zohoToken, &authressKey} {
		all = append(all, anchor{c.parts[0].text, false, c.match})
	}
	for _, start := range [...]string{
		"MII", "MIG", "MIH", "MHc", "MHQ", "MC4C", "MEEC", "MEcC", "MFEC", "MFMC", "b3Bl",
	} {
		all = append(all, anchor{start, false, (*scan).bareKey})
	}
	return all
}

// A grouping puts anchors in the sieve's eight buckets, by the bytes that they start with. What it does not list is
// in the last. Any grouping gives the same results, but a bucket passes every mix of its anchors' bytes.
type grouping [7][]string

// These came from a search for the fewest passes in source code, logs, transcripts and base64.
// TestSievePassesFewPlaces says when new anchors have spoilt that.
var (
	literalGroups = grouping{
		{".atl", "7Q~", "8Q~", "9Q~", ":AA", "JQQJ", "NRAL", "pat"},
		{
			" -A ", " -K ", " -N ", " -P ", " -a ", " -k ", " BY ",
			" by ", "-BEG", "-Sec", "BUND", "PEPP", "bund", "cred", "net ",
		},
		{" -U", " -X ", " -hp", " -p", " -u", " -w ", " /p", "echo", "p/w", "phra"},
		{
			"-Lin", "-us", "/use", "\"d\"", "\"d\\", "\"k\"", "\"k\\", "\"p\"",
			"\"p\\", "key", "kty", "ogin", "oks/", "oks\\", "ook/", "ook\\", "패",
		},
		{
			"001b", ":543", ":643", "SALT", "Secr", "bear", "nect",
			"pass", "rabb", "secr", "sess", "sqlp", "webh", "wpa_",
		},
		{"@tcp", "MNEM", "cook", "hin:", "sig=", "toke", "totp", "비"},
		{"Sk", "\x1b[", "_mmk", "_sk", "psk", "psw", "pw"},
	}
	prefixGroups = grouping{
		{"g", "i", "l", "o", "w", "y"},
		{"b", "e", "m", "p", "r", "u"},
		{"s", "t", "x"},
		{"1", "F", "K", "v", "z"},
		{"B", "E", "G", "H", "I", "M"},
		{"a", "c", "d", "f", "h", "j", "k", "n"},
		{"0", "4", "L", "N", "P", "T", "Z"},
	}
)

func (g *grouping) bucket(a anchor) int {
	for i, starts := range g {
		for _, start := range starts {
			if start[0] == a.text[0] && strings.HasPrefix(a.text, start) {
				return i
			}
		}
	}
	return len(g)
}

// tables holds all that is derived from the anchors.
type tables struct {
	literals, prefixes index
	sieve              sieve
	portable           func() *byteTables
}

func newTables() *tables {
	t := new(tables)
	literals, prefixes := literalAnchors(), prefixAnchors()
	t.literals.fill(literals)
	t.prefixes.fill(prefixes)
	t.sieve.fill(literals, prefixes)
	t.portable = sync.OnceValue(func() *byteTables { return newByteTables(literals, &t.sieve.classes) })
	return t
}

var loadTables = sync.OnceValue(newTables)
