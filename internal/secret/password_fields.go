package secret

import (
	"strings"

	"github.com/sec/sec/internal/chars"
)

const (
	fieldNameChars   = chars.Base64URL | chars.Dot
	longestFieldName = 64
)

// fields reads the secret-named fields of a query or a connection string.
func (f *finder) fields(start, end int) {
	line := f.text[start:end]
	hasSemicolons := strings.Contains(line, ";")
	for at := 0; ; {
		i := strings.IndexByte(line[at:], '=')
		if i < 0 {
			return
		}
		upToName := strings.TrimRight(line[at:at+i], " ")
		before := strings.TrimRightFunc(upToName, fieldNameChars.HasRune)
		name := upToName[len(before):]
		isSpaced := len(upToName) < i
		at += i + 1
		isVague := strings.EqualFold(name, "key") || name == "sig" || name == "code"
		if !isVague && !Sounds(name) && !strings.EqualFold(name, "pwd") {
			continue
		}
		if rest := strings.TrimLeft(line[at:], " "); isSpaced || hasSemicolons || !startsField(rest) {
			at = len(line) - len(rest)
		}
		from, to, next := valueAt(line, at, fieldEnds(before, line[at:], hasSemicolons))
		value := strings.TrimRight(line[from:to], " ")
		// Base64 that happens to end in such a name has only its padding after it.
		if strings.Trim(value, "=") != "" && (!isVague || Random(value)) {
			f.add(start+from, start+from+len(value), false)
		}
		at = next
	}
}

// fieldEnds returns the bytes that end a field's value, which the separator before its name tells.
func fieldEnds(before, value string, hasSemicolons bool) string {
	switch separator := strings.TrimRight(before, " "); {
	case strings.HasSuffix(before, "?"), strings.HasSuffix(before, "&"):
		return "& "
	case strings.HasSuffix(before, "("):
		return ")"
	case strings.HasSuffix(separator, ";"):
		return ";"
	case strings.HasSuffix(separator, ","):
		return ","
	}
	// It is the first field, or spaces separate them.
	for i := range min(len(value), longestSetting) {
		if value[i] == ';' && (before == "" || strings.HasSuffix(value, ";")) {
			return ";"
		}
		if strings.IndexByte(";,& ", value[i]) >= 0 && startsField(strings.TrimLeft(value[i+1:], " ")) {
			return value[i : i+1]
		}
	}
	if hasSemicolons && strings.Contains(before, ";") {
		return ";"
	}
	return " "
}

// startsField reports whether text starts with a name and an equals sign.
func startsField(text string) bool {
	head := []byte(text[:min(len(text), longestFieldName)])
	n := fieldNameChars.Span(head)
	return n > 1 && n < len(head) && head[n] == '='
}

// valueAt reads the value at text[at], which is in quotes or braces, or else runs up to one of ends.
// next is where the text goes on.
func valueAt(text string, at int, ends string) (start, end, next int) {
	if kind := strings.IndexAny(`"'{`, text[at:min(at+1, len(text))]); kind >= 0 {
		if end := closingQuote(text, at+1, `"'}`[kind]); end > 0 {
			return at + 1, end, end + 1
		}
	}
	end = len(text)
	if i := strings.IndexAny(text[at:], ends); i >= 0 {
		end = at + i
	}
	return at, end, end
}

// closingQuote returns the place of the quote that ends a value, or -1.
// One that is doubled, or follows a backslash, is text.
func closingQuote(text string, from int, quote byte) int {
	escaped := -1 // where a backslash is no escape, this one closes
	for i := from; i < min(len(text), from+longestAddress); i++ {
		switch next := text[min(i+1, len(text)):min(i+2, len(text))]; {
		case text[i] == '\\' && next == `\`, text[i] == quote && next == string(quote):
			i++
		case text[i] == '\\' && next == string(quote):
			i++
			escaped = i
		case text[i] == quote:
			return i
		}
	}
	return escaped
}
