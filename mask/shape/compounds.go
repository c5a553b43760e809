package shape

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
	body     alphabet
	min, max int
}

var compounds = [...]compound{
	{kind: "jwt", parts: []part{{"eyJ", base64URL, 7, long}, {".", base64URL, 0, long}, {".", dotted, 16, long}}},
	{kind: "airtable-token", parts: []part{{"pat", base62, 14, 14}, {".", hex, 64, 64}}},
	// A bot's number in base64, then a time and a signature.
	{kind: "discord-token", parts: []part{{"M", base64URL, 22, 27}, {".", base64URL, 6, 6}, {".", base64URL, 27, 40}}},
	{kind: "discord-token", parts: []part{{"N", base64URL, 22, 27}, {".", base64URL, 6, 6}, {".", base64URL, 27, 40}}},
	{kind: "discord-token", parts: []part{{"O", base64URL, 22, 27}, {".", base64URL, 6, 6}, {".", base64URL, 27, 40}}},
	{kind: "telegram-token", lead: part{"", digit, 8, 12}, parts: []part{{":AA", base64URL, 30, 36}}},
	{kind: "mailchimp-key", lead: part{"", hex, 32, 32}, parts: []part{{"-us", digit, 1, 2}}},
	{kind: "terraform-token", lead: part{"", base62, 14, 14}, parts: []part{{".atlasv1.", padded, 60, 100}}},
	{kind: "azure-client-secret", lead: part{"", dotted | tilde, 4, 6}, parts: []part{{"Q~", dotted | tilde, 31, 36}}},
	{kind: "azure-key", lead: part{"", base62, 52, 52}, parts: []part{{"JQQJ", base62, 28, 32}}},
}

// Telegram's tokens are also found by their number, since nothing promises the AA.
var numberedToken = compound{kind: "telegram-token", lead: part{"", digit, 9, 12}, parts: []part{{":", base64URL, 35, 35}}}
