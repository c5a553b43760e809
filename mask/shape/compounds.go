package shape

import (
	"strings"

	"github.com/sec/sec/internal/chars"
)

// A compound is a format of several parts. Where it has no prefix, a lead comes
// before its first fixed text.
type compound struct {
	kind  string
	lead  part
	parts []part
}

// A part is fixed text, then between min and max characters of an alphabet.
type part struct {
	text     string
	body     chars.Set
	min, max int
}

var (
	jwt = compound{kindJWT, part{}, []part{
		{"eyJ", base64URL, 7, long}, {".", base64URL, 0, long}, {".", dotted, 16, long},
	}}

	airtableToken     = compound{"airtable-token", part{}, []part{{"pat", base62, 14, 14}, {".", hex, 64, 64}}}
	salesforceSession = compound{"salesforce-token", part{}, []part{{"00D", base62, 12, 15}, {"!", dotted, 60, 260}}}
	zohoToken         = compound{"zoho-token", part{}, []part{{"1000.", hex, 32, 32}, {".", hex, 32, 32}}}
	authressKey       = compound{"authress-key", part{}, []part{
		{"sc_", base62, 5, 30}, {".", base62, 4, 6}, {".acc", base64URL, 10, 33}, {".", anyBase64, 30, 120},
	}}

	mailchimpKey    = compound{"mailchimp-key", part{"", hex, 32, 32}, []part{{"-us", digit, 1, 2}}}
	terraformToken  = compound{"terraform-token", part{"", base62, 14, 14}, []part{{".atlasv1.", padded, 60, 100}}}
	azureKey        = compound{"azure-key", part{"", base62, 52, 52}, []part{{"JQQJ", base62, 28, 32}}}
	telegramToken   = compound{"telegram-token", part{"", digit, 8, 12}, []part{{":AA", base64URL, 30, 36}}}
	newRelicLicence = compound{"newrelic-key", part{"", base62, 36, 36}, []part{{"NRAL", 0, 0, 0}}}
	maxmindKey      = compound{"maxmind-key", part{"", base62 | underscore, 36, 36}, []part{{"_mmk", 0, 0, 0}}}

	azureClientSecret = compound{
		"azure-client-secret", part{"", dotted | tilde, 4, 6}, []part{{"Q~", dotted | tilde, 31, 36}},
	}
)

// These have no fixed text to speak of, and are found by how their digits or their punctuation are grouped.
var (
	discordToken = compound{
		"discord-token", part{"", base62, 23, 28}, []part{{".", base64URL, 6, 6}, {".", base64URL, 27, 40}},
	}

	anyTelegramToken = compound{"telegram-token", part{"", digit, 9, 12}, []part{{":", base64URL, 35, 35}}}
	facebookAppToken = compound{"facebook-token", part{"", digit, 15, 16}, []part{{"|", base64URL, 27, 40}}}
	mailgunKey       = compound{"mailgun-key", part{"", hex, 32, 32}, []part{{"-", hex, 8, 8}, {"-", hex, 8, 9}}}
)

// match reports a token of this format whose first fixed text is at anchor.
func (c *compound) match(s *scan, anchor int) {
	start, first := anchor, c.parts[0]
	if c.lead.max > 0 {
		start = s.wordStart(anchor, c.lead.body, c.lead.max)
		if anchor-start < c.lead.min || anchor-start > c.lead.max {
			return
		}
	} else if !s.startsToken(start, first.text, first.body|dot) {
		return
	}
	end := anchor
	for i, p := range c.parts {
		body, ok := s.literal(end, p.text)
		if !ok {
			return
		}
		end = s.skip(body, p.body, min(p.max+1, max(0, start+maxValue-body)))
		if i == 0 {
			s.expectToken(start, p.text, extent{body, end})
		}
		for i == len(c.parts)-1 && end > body && s.text[end-1] == '.' {
			end--
		}
		if end-body < p.min || end-body > p.max {
			return
		}
		if short := (end - body + len(strings.Trim(p.text, "."))) % 4; c.kind == kindJWT && short > 1 {
			end = s.skip(end, equals, 4-short) // some issuers, such as AWS's load balancers, pad each part
		}
	}
	token := extent{start, end}
	isSample := s.isSample(token) || c.kind == kindJWT && isSampleJWT(s.of(token))
	if !base62.Has(s.at(end)) && !isSample {
		s.report(c.kind, token)
	}
}

// figure is the rule for the places that the sieve picks by their grouping.
func (s *scan) figure(i int) {
	switch c := s.text[i]; {
	case digit.Has(c):
		s.number(i)
	case upper.Has(c):
		s.iban(i)
	case c == '-':
		mailgunKey.match(s, i)
	case c == '.':
		// The token starts with the bot's number in base64.
		if start := s.wordStart(i, base62, discordToken.lead.max); containsByte("MNO", s.at(start)) {
			discordToken.match(s, i)
		}
	}
}
