package shape

import (
	"slices"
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

// buckets are anchors in the sieve's eight groups. Any grouping gives the same
// results, but a bucket passes every mix of its anchors' bytes. Those below came
// from a search for the fewest passes in source code, logs, transcripts and base64.
type buckets [8][]anchor

// literalAnchors are looked for everywhere, also inside words. Every name that
// secret.Sounds accepts has one of the stems in it: TestEverySecretNameHasAStem sees to that.
func literalAnchors() *buckets {
	rule := func(text string, rule func(*scan, int)) anchor { return anchor{text, false, rule} }
	stem := func(text string) anchor { return anchor{text, lower.Has(text[1]), (*scan).assignment} }
	short := func(text string) anchor { return anchor{text, true, (*scan).shortStem} }
	colour := func(text string) anchor { return anchor{text, true, nil} }
	infix := func(c *compound) anchor { return rule(c.parts[0].text, c.match) }
	flag, user, webKey := (*scan).flag, (*scan).userFlag, (*scan).webKey
	return &buckets{
		{colour("\x1b["), stem("pw"), infix(&azureClientSecret), rule("p/w", (*scan).slashedName)},
		{
			short("sk"), rule("-Lin", (*scan).puttyKey), rule("-Sec", (*scan).secureString),
			rule("-use", user), rule("/use", (*scan).netUse),
		},
		{
			rule(" BY ", (*scan).identifiedBy), rule(" by ", (*scan).identifiedBy), short("pat"), stem("key"),
			infix(&terraformToken), rule("kty", webKey), stem("psw"),
		},
		{
			rule(" -u", user), rule(" -U", user), rule(" -p", flag), rule(" -P ", flag), rule(" -a ", flag),
			rule(" -w ", flag), rule(" -k ", flag), rule(" -K ", flag), rule(" -N ", flag),
			infix(&telegramToken), infix(&mailchimpKey), rule(":543", (*scan).pgpassLine), rule(":643", (*scan).pgpassLine),
		},
		{
			rule("://", (*scan).urlPassword), rule(`:\/`, (*scan).urlPassword), rule(":*:", (*scan).pgpassLine),
			stem("api"), stem("jwt"), stem("auth"), rule("apiV", (*scan).kubernetesSecret),
		},
		{
			rule("-BEG", (*scan).armouredKey), rule("sig=", (*scan).signature), stem("MNEM"), stem("cook"),
			stem("cred"), stem("toke"), rule("hook", (*scan).webhook), infix(&newRelicLicence), infix(&maxmindKey),
		},
		{
			colour("001b"), stem("bear"), stem("totp"), infix(&azureKey), rule(`"d"`, webKey), rule(`"d\`, webKey),
			rule(`"k"`, webKey), rule(`"k\`, webKey), rule(`"p"`, webKey), rule(`"p\`, webKey),
			rule("bund", (*scan).bundlerLogin), rule("BUND", (*scan).bundlerLogin),
		},
		{
			rule("@tcp", (*scan).dsnPassword), stem("pass"), stem("PEPP"), stem("sess"), stem("webh"), stem("phra"),
			stem("secr"), rule("Secr", (*scan).kubernetesSecret), stem("SALT"), rule("htpa", (*scan).batchFlag),
			rule("sqlp", (*scan).oracleLogin), rule("thin", (*scan).oracleLogin),
		},
	}
}

// prefixAnchors are looked for only at the start of a long word.
func prefixAnchors() *buckets {
	var b buckets
	initials := []string{"sS", "bhxpr", "AG1", "gnlwjy", "feFE", "atdv", "com"} // the last bucket has the rest
	add := func(prefix string, rule func(*scan, int)) {
		i := slices.IndexFunc(initials, func(set string) bool { return strings.IndexByte(set, prefix[0]) >= 0 })
		if i < 0 {
			i = len(initials)
		}
		b[i] = append(b[i], anchor{prefix, false, rule})
	}
	for i := range formats {
		add(formats[i].prefix, formats[i].match)
	}
	for _, c := range []*compound{&jwt, &airtableToken, &salesforceSession, &zohoToken, &authressKey} {
		add(c.parts[0].text, c.match)
	}
	for _, start := range [...]string{"MII", "MIG", "MIH", "MHc", "MHQ", "MC4C", "MEEC", "MEcC", "MFEC", "MFMC", "b3Bl"} {
		add(start, (*scan).bareKey)
	}
	return &b
}

// tables holds all that is derived from the anchors.
type tables struct {
	literals, prefixes index
	sieve              sieve
}

func newTables() *tables {
	t := new(tables)
	literals, prefixes := literalAnchors(), prefixAnchors()
	t.literals.fill(literals)
	t.prefixes.fill(prefixes)
	t.sieve.fill(literals, prefixes)
	return t
}

var loadTables = sync.OnceValue(newTables)
