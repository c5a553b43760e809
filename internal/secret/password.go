package secret

import (
	"bytes"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/sec/sec/internal/chars"
)

// A Password is one that stands in a URL or a connection string.
type Password struct {
	// Text is as it is written, less its quotes.
	Text string
	// Guessed says that only punctuation suggests a password, as in user:password.
	Guessed bool
	// GivenAway says that it is worded, and also the user, the database or the host.
	GivenAway bool
	// Local says that it opens something on this machine, or in a container beside it.
	Local bool

	start int // of Text
}

// Readings returns the password as it is written, and as clients would decode it.
func (p Password) Readings() []string {
	readings := []string{p.Text}
	add := func(reading string) {
		if !slices.Contains(readings, reading) {
			readings = append(readings, reading)
		}
	}
	if decoded, err := url.PathUnescape(p.Text); err == nil {
		add(decoded)
	}
	if decoded, err := url.QueryUnescape(p.Text); err == nil && strings.Contains(p.Text, "%") {
		add(decoded)
	}
	if strings.Contains(p.Text, `\`) {
		add(strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`, `\:`, `:`, `\ `, ` `).Replace(p.Text))
	}
	for _, quote := range [...]string{`'`, `"`, `}`} {
		add(strings.ReplaceAll(p.Text, quote+quote, quote))
	}
	return readings
}

// Passwords returns the passwords in text, which is a URL or a list of them, a connection string
// (ADO.NET, ODBC, JDBC, libpq, Oracle, Go's MySQL form, Redis), user:password, or a .pgpass or .netrc.
func Passwords(text string) []Password {
	f := finder{text: text}
	f.netrc()
	at := 0
	for line := range strings.Lines(text) {
		f.line(at, at+len(strings.TrimRight(line, " \t\r\n")))
		at += len(line)
	}
	if len(f.found) > 0 {
		f.compareWithTheRest()
	}
	return f.found
}

// LacksPasswords reports, quickly, of a key's file that [Passwords] would find nothing in it but padding.
func LacksPasswords(text []byte) bool {
	has := func(part string) bool { return bytes.Contains(text, []byte(part)) }
	_, padding, _ := bytes.Cut(text, []byte("="))
	padding, rest, _ := bytes.Cut(padding, []byte("\n"))
	onlyPads := len(bytes.Trim(padding, "=\r")) == 0 && bytes.IndexByte(rest, '=') < 0
	return onlyPads && !has(":") && !has("@") && !has("password")
}

// A finder gathers the passwords of one text.
type finder struct {
	text  string
	found []Password
}

func (f *finder) add(start, end int, guessed bool) {
	if end > start {
		f.found = append(f.found, Password{Text: f.text[start:end], Guessed: guessed, start: start})
	}
}

// hasLoginSign is strings.ContainsAny, at the speed that a key's many lines call for.
func hasLoginSign(text string) bool {
	return strings.Contains(text, ":") || strings.Contains(text, "=") || strings.Contains(text, "@")
}

func (f *finder) line(start, end int) {
	if !hasLoginSign(f.text[start:end]) {
		return
	}
	before := len(f.found)
	f.urls(start, end)
	f.fields(start, end)
	if len(f.found) == before && !strings.Contains(f.text[start:end], "://") {
		f.login(start, end)
	}
}

// compareWithTheRest notes which passwords the rest of the text gives away.
func (f *finder) compareWithTheRest() {
	if len(f.text) > longestAddress {
		return
	}
	rest := []byte(f.text)
	for _, p := range f.found {
		clear(rest[p.start : p.start+len(p.Text)])
	}
	local := namesOnlyLocalHosts(string(rest))
	for i := range f.found {
		p := &f.found[i]
		p.GivenAway, p.Local = HasWord(string(rest), p.Text) && !Random(p.Text), local
	}
}

// longestAddress bounds the text that is taken for one address.
const longestAddress = 1 << 10

// HasWord reports whether text has word in it, in either case, with no letter or digit next to it.
func HasWord(text, word string) bool {
	text, word = strings.ToLower(text), strings.ToLower(word)
	for at := 0; word != ""; at++ {
		i := strings.Index(text[at:], word)
		if i < 0 {
			break
		}
		at += i
		starts := at == 0 || !chars.Base62.Has(text[at-1])
		if end := at + len(word); starts && (end == len(text) || !chars.Base62.Has(text[end])) {
			return true
		}
	}
	return false
}

// namesOnlyLocalHosts reports whether each dotted name in text is this machine's.
func namesOnlyLocalHosts(text string) bool {
	inHost := func(r rune) bool { return (chars.Base64URL | chars.Dot).HasRune(r) }
	for host := range strings.FieldsFuncSeq(text, func(r rune) bool { return !inHost(r) }) {
		isLoopback := hasAnyPrefix(host, "127.", "0.0.0.0") || host == "host.docker.internal"
		if ending := path.Ext(host); !isLoopback && ending != "" && !isListed(ending, " .localhost .test ") {
			return false
		}
	}
	return true
}

// urls reads scheme://user:password@host, as often as it stands in a line.
func (f *finder) urls(at, end int) {
	for {
		i := strings.Index(f.text[at:end], "://")
		if i < 0 {
			return
		}
		scheme := strings.TrimSuffix(f.text[at:at+i], "-sentinel")
		isRedis := strings.HasSuffix(scheme, "redis") || strings.HasSuffix(scheme, "rediss")
		at += i + len("://")
		address, _, _ := strings.Cut(f.text[at:end], "://")
		address, _, _ = strings.Cut(address, " ")
		userinfo := address[:max(endOfUserinfo(address), 0)]
		user, password, hasPassword := strings.Cut(userinfo, ":")
		switch {
		case strings.ContainsAny(user, "/?;"), startsWithPort(password):
		case hasPassword && password != "" && password != "x-oauth-basic":
			f.add(at+len(user)+1, at+len(userinfo), false)
		case isRedis && !hasPassword, isToken(user):
			f.add(at, at+len(user), false)
		}
	}
}

// endOfUserinfo returns the place of the @ before the host, or -1. People paste passwords
// in unescaped, so it is the last one, but for those in the query or at the start of a path's part.
func endOfUserinfo(address string) int {
	found := -1
	for i := range len(address) {
		switch c := address[i]; {
		case c == '@' && (found < 0 || address[i-1] != '/'):
			found = i
		case found >= 0 && strings.IndexByte("?;", c) >= 0 && startsField(address[i+1:]):
			return found
		}
	}
	return found
}

// startsWithPort reports whether what seemed a password is a port and what follows it.
func startsWithPort(text string) bool {
	rest := strings.TrimLeft(text, "0123456789")
	digits := len(text) - len(rest)
	if digits < 2 || digits > longestCount || rest == "" {
		return false
	}
	switch rest[0] {
	case '?', ';':
		return startsField(rest[1:])
	case ',':
		return strings.Contains(rest, ":") // the next host
	}
	return rest[0] == '/'
}

// login reads the forms that have neither a scheme nor named fields.
func (f *finder) login(start, end int) {
	line := f.text[start:end]
	if at := pgpassPassword(line); at > 0 {
		f.add(start+at, end, false)
		return
	}
	const oracle = "jdbc:oracle:"
	isOracle := strings.HasPrefix(line, oracle)
	if isOracle {
		_, line, _ = strings.Cut(line[len(oracle):], ":") // the driver's name
		start = end - len(line)
	}
	cut := strings.IndexAny(line, ":/")
	if cut < 0 || !isUser(line[:cut]) {
		return
	}
	rest := line[cut+1:]
	start += cut + 1
	password, host := rest, ""
	if at := endOfUserinfo(rest); at >= 0 {
		password, host = rest[:at], rest[at+1:]
	}
	if len(password) > 2 && password[0] == '"' && strings.HasSuffix(password, `"`) {
		password, start = password[1:len(password)-1], start+1
	}
	switch {
	case line[cut] == '/' && host == "":
	case isOracle, hasAnyPrefix(host, "tcp(", "unix(", "cloudsql(", "/", "("):
		f.add(start, start+len(password), false)
	default:
		if mayBePassword(password) {
			f.add(start, start+len(password), true)
		}
		hostIsInDoubt := host != "" && !strings.ContainsAny(host, ":/")
		if line[cut] == ':' && hostIsInDoubt && mayBePassword(rest) {
			f.add(end-len(rest), end, true) // the @ may be the password's own
		}
	}
}

// isUser reports whether text could be an account's name or e-mail address.
func isUser(text string) bool {
	const longest = 64
	isForeign := func(r rune) bool { return !chars.Base64URL.HasRune(r) && !strings.ContainsRune(`.@+$#\`, r) }
	return len(text) <= longest && !strings.ContainsFunc(text, isForeign)
}

// mayBePassword reports whether what follows a user and a colon is no port, tag, path or sentence.
func mayBePassword(text string) bool {
	const shortestWorded = 8
	data := []byte(text)
	if Weak(data) || strings.Contains(text, " ") || startsWithPort(text) {
		return false
	}
	if isWords, _ := Readable(data); isWords {
		return len(text) >= shortestWorded
	}
	const tagChars = chars.Lower36 | chars.Dash | chars.Dot | chars.Slash
	mayBeTag := chars.Digit.Has(data[0]) || strings.ContainsAny(text, ":/")
	isTag := mayBeTag && tagChars.Spans(bytes.ReplaceAll(data, []byte(":"), nil)) && !Random(text)
	return !isTag && !isVersionOrDate(data)
}

// pgpassPassword returns where the password of host:port:database:user:password starts, or 0.
func pgpassPassword(line string) int {
	const fieldCount = 5
	fields := strings.SplitN(line, ":", fieldCount)
	if len(fields) < fieldCount || strings.ContainsAny(fields[0], "# ") {
		return 0
	}
	port := fields[1]
	isPort := len(port) > 2 && len(port) <= longestCount && chars.Digit.Spans([]byte(port))
	isIPv6 := chars.Hex.Spans([]byte(strings.ReplaceAll(line, ":", "")))
	if port != "*" && !isPort || isIPv6 {
		return 0
	}
	return len(line) - len(fields[fieldCount-1])
}

// netrc reads the word after each "password" or "account" of a .netrc file.
func (f *finder) netrc() {
	has := func(word string) bool { return strings.Contains(f.text, word) }
	if !has("password") || !has("machine") && !has("default") {
		return
	}
	inEntry, previous := false, ""
	for at := 0; at < len(f.text); {
		at = len(f.text) - len(strings.TrimLeft(f.text[at:], " \t\r\n"))
		start, end, next := valueAt(f.text, at, " \t\r\n")
		word := f.text[start:end]
		switch previous {
		case "password", "account":
			if inEntry {
				f.add(start, end, false)
			}
			word = ""
		case "machine", "login":
			inEntry, word = true, ""
		}
		previous, at = word, max(next, at+1)
	}
}
