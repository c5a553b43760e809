package shape

import "github.com/sec/sec/internal/chars"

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
	jwt           = compound{"jwt", part{}, []part{{"eyJ", base64URL, 7, long}, {".", base64URL, 0, long}, {".", dotted, 16, long}}}
	airtableToken = compound{"airtable-token", part{}, []part{{"pat", base62, 14, 14}, {".", hex, 64, 64}}}

	mailchimpKey      = compound{"mailchimp-key", part{"", hex, 32, 32}, []part{{"-us", digit, 1, 2}}}
	terraformToken    = compound{"terraform-token", part{"", base62, 14, 14}, []part{{".atlasv1.", padded, 60, 100}}}
	azureClientSecret = compound{"azure-client-secret", part{"", dotted | tilde, 4, 6}, []part{{"Q~", dotted | tilde, 31, 36}}}
	azureKey          = compound{"azure-key", part{"", base62, 52, 52}, []part{{"JQQJ", base62, 28, 32}}}
	telegramToken     = compound{"telegram-token", part{"", digit, 8, 12}, []part{{":AA", base64URL, 30, 36}}}

	// These have no fixed text to speak of, and are found by how their digits or dots are grouped.
	discordToken     = compound{"discord-token", part{"", base62, 23, 28}, []part{{".", base64URL, 6, 6}, {".", base64URL, 27, 40}}}
	anyTelegramToken = compound{"telegram-token", part{"", digit, 9, 12}, []part{{":", base64URL, 35, 35}}}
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
	}
	if !base62.Has(s.at(end)) && !s.isSample(extent{start, end}) {
		s.report(c.kind, extent{start, end})
	}
}

// figure is the rule for the places that the sieve picks by their grouping.
func (s *scan) figure(i int) {
	switch c := s.text[i]; {
	case digit.Has(c):
		s.number(i)
	case upper.Has(c):
		s.iban(i)
	case c == '.':
		// The token starts with the bot's number in base64.
		if start := s.wordStart(i, base62, discordToken.lead.max); containsByte("MNO", s.at(start)) {
			discordToken.match(s, i)
		}
	}
}
