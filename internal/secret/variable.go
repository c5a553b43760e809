package secret

import (
	"path"
	"strings"
)

// Variable reports whether an environment variable holds a secret, judged by
// its name and its value. A path or a plain address is none under any name, and
// a URL or connection string that carries a password is one under any name.
func Variable(name, value string) bool {
	if carriesPassword(value) {
		return true
	}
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

// carriesPassword recognises scheme://user:password@host, and a secret-named
// field of a URL's query or of a connection string.
func carriesPassword(value string) bool {
	_, rest, isURL := strings.Cut(value, "://")
	if isURL {
		// Passwords are often pasted in unescaped, slashes and all, so only a port rules one out.
		userinfo, _, hasUser := strings.Cut(rest, "@")
		user, password, _ := strings.Cut(userinfo, ":")
		port, _, hasPath := strings.Cut(password, "/")
		isPort := hasPath && strings.Trim(port, "0123456789") == ""
		if hasUser && password != "" && !isPort && !strings.ContainsAny(user, "/ ") && !strings.Contains(password, " ") {
			return true
		}
	} else if !strings.Contains(value, ";") {
		return false
	}
	for field := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ';' || r == '&' || r == '?' }) {
		name, content, _ := strings.Cut(field, "=")
		if content != "" && len(name) < 32 && (Sounds(name) || strings.EqualFold(name, "pwd")) {
			return true
		}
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
		return hasSlash && (first == "~" || first == "." || first == ".." || first == "$HOME")
	}
	switch top, _, _ := strings.Cut(rest, "/"); top {
	case "Users", "Volumes", "Library", "Applications", "System":
		return true
	default:
		return len(top) > 2 && strings.Trim(top, "abcdefghijklmnopqrstuvwxyz._-") == "" || len(value) < 16
	}
}

// isPlainAddress reports whether value is a URL with no room for a token in it.
func isPlainAddress(value string) bool {
	scheme, rest, _ := strings.Cut(value, "://")
	if scheme != "http" && scheme != "https" || strings.ContainsAny(rest, "@?#") {
		return false
	}
	_, below, _ := strings.Cut(rest, "/")
	for segment := range strings.SplitSeq(below, "/") {
		if len(segment) >= 16 {
			return false
		}
	}
	return true
}
