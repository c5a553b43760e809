package secret

import (
	"path"
	"slices"
	"strings"

	"github.com/sec/sec/internal/chars"
)

// Variable reports whether an inherited variable is secret-named. It is the half
// of [Entry] that goes by names, since an environment is full of commit and session
// ids that look random. A path or a plain address is no secret under any name,
// and a URL or connection string that carries a password is one under any name.
func Variable(name, value string) bool {
	return carriesPassword(value) || isNamedSecret(name, value)
}

func carriesPassword(value string) bool {
	return slices.ContainsFunc(Passwords(value), func(p Password) bool { return !p.Guessed })
}

func isNamedSecret(name, value string) bool {
	if value == "" || isPath(value) || !Sounds(name) {
		return false
	}
	return !isPlainAddress(value) || strings.Contains(strings.ToLower(name), "webhook")
}

// Connection reports whether name is one that people give to the address of a
// database or a queue, which as a rule has the password in it. It is for callers
// that cannot see the value.
func Connection(name string) bool {
	var w words
	split(&w, name)
	for last := w.count - 1; last >= 0 && !w.isPublic(); last-- {
		switch word := w.at(last); string(word) {
		case "dsn", "connectionstring", "connstr":
			return true
		case "string", "str":
			return string(w.at(last-1)) == "connection" || string(w.at(last-1)) == "conn"
		case "url", "uri":
			return isDataStore(w.at(last-1)) || qualifies(w.at(last-1)) && isDataStore(w.at(last-2))
		default:
			if !qualifies(word) {
				return false
			}
		}
	}
	return false
}

func isDataStore(word []byte) bool {
	switch string(word) {
	case "database", "db", "postgres", "postgresql", "pg", "mysql", "mariadb", "mongo", "mongodb", "redis", "amqp",
		"cloudamqp", "rabbitmq", "broker", "jdbc", "datasource", "connection", "smtp", "cloudinary", "webhook":
		return true
	}
	return false
}

// isPath is strict, because one base64 value in 64 starts with a slash.
func isPath(value string) bool {
	if strings.Contains(value, "\n") {
		return false
	}
	switch path.Ext(value) {
	case ".json", ".pem", ".key", ".p8", ".p12", ".pfx", ".txt", ".yaml", ".yml", ".sock":
		return !strings.Contains(value, "://")
	}
	first, rest, hasSlash := strings.Cut(value, "/")
	if first != "" || !hasSlash {
		return hasSlash && slices.Contains([]string{"~", ".", "..", "$HOME"}, first)
	}
	switch top, _, _ := strings.Cut(rest, "/"); top {
	case "Users", "Volumes", "Library", "Applications", "System":
		return true
	default:
		const shortestBase64 = 16
		isSmallWord := len(top) > 2 && (chars.Lower | chars.Dot | chars.Underscore | chars.Dash).Spans([]byte(top))
		return isSmallWord || len(value) < shortestBase64 && top != rest
	}
}

// isPlainAddress reports whether value is a URL with no room for a token in it.
func isPlainAddress(value string) bool {
	const shortestToken = 16
	scheme, rest, _ := strings.Cut(value, "://")
	if scheme != "http" && scheme != "https" || strings.ContainsAny(rest, "@?#") {
		return false
	}
	_, below, _ := strings.Cut(rest, "/")
	for segment := range strings.SplitSeq(below, "/") {
		if len(segment) >= shortestToken {
			return false
		}
	}
	return true
}
