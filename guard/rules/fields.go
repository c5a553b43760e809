package rules

import (
	"slices"
	"strings"

	"github.com/sec/sec/guard/shell"
	"github.com/sec/sec/internal/secret"
)

// plainFields are the fields of a document that say something about a secret, and are none.
const plainFields = "*name|*names|*type|*id|*ids|*arn|*email|*version|*versions|*versionstages|status|state|" +
	"*expir*|*date|*time|*timestamp|*_at|created|updated|enabled|" +
	"serial|lineage|kind|namespace|labels|tags|region|host|server|endpoint|port|*context|contexts|cluster|clusters|" +
	"title|description|tenant|subscription|" +
	"*duration|ttl|policies|mode|provider|module|address|*count|issuer|credsstore|credhelpers|image|replicas|ports|" +
	"sensitive|actions"

// roundEnvironment are the fields of a container's description that have its environment in them.
const roundEnvironment = "config|spec|containerspec|tasktemplate|services"

// reveals reports whether the field at a path of names may hold a secret of this form.
func (f form) reveals(path []string) bool {
	has := func(names string) bool {
		return slices.ContainsFunc(path, func(name string) bool { return shell.Among(strings.ToLower(name), names) })
	}
	if len(path) == 0 || f == bare {
		return true
	}
	last := strings.ToLower(path[len(path)-1])
	switch {
	case f == container:
		wholeService := len(path) == 2 && path[0] == "services"
		return has("env|environment") || shell.Among(last, roundEnvironment) || wholeService
	case has("metadata"):
		return has("annotations") && last == "annotations"
	case has("data|stringdata"), secret.Sounds(last), shell.Among(last, "*secret*id"):
		return true
	}
	return !shell.Among(last, plainFields)
}

// selectorReveals judges the value of a flag that picks fields: a Go template, a
// JSONPath, a JMESPath or a list of names. It reads the paths and ignores the rest.
func (f form) selectorReveals(selector string) bool {
	template := strings.Contains(selector, "{{") || strings.Contains(selector, "{.") || strings.Contains(selector, ":.")
	if _, loop, ok := strings.Cut(strings.ReplaceAll(selector, " ", ""), ",$"); ok {
		value, body, _ := strings.Cut(loop, ":=")
		if !strings.Contains(body, "$"+value) && !strings.Contains(body, "{{.}}") {
			return false // it ranges over keys and values, and uses only the keys
		}
	}
	found, inLoop, previous := false, false, ""
	for rest := selector; ; {
		rest = strings.TrimLeftFunc(rest, func(r rune) bool { return !isNameRune(r) && r != '.' })
		if rest == "" {
			return !found
		}
		var word string
		word, rest = cutPath(rest)
		names := fieldNames(word)
		isLabel := shell.Among(rest, ":*|(*") || strings.HasSuffix(word, ".") && word != "."
		switch {
		case isLabel || template && word[0] != '.':
		case previous == "len", previous == "range" && slices.Equal(names, []string{"items"}), word == "." && inLoop:
			found = true
		case f.reveals(names):
			return true
		default:
			found = true
		}
		inLoop, previous = inLoop || word == "range", word
	}
}

// cutPath splits off the path at the start of text, such as .items[*].metadata.name.
func cutPath(text string) (path, rest string) {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '[' && (i <= 1 || text[i-1] != '.'):
			end := strings.IndexByte(text[i:], ']')
			if end < 0 {
				return text, ""
			}
			i += end
		case !isNameRune(rune(c)) && !strings.ContainsRune(`.-\?`, rune(c)):
			return text[:i], text[i:]
		}
	}
	return text, ""
}

// fieldNames returns the names in a path, without its indexes and conditions.
func fieldNames(path string) (names []string) {
	for part := range strings.SplitSeq(path, "[") {
		if index, after, ok := strings.Cut(part, "]"); ok {
			if part = after; strings.HasPrefix(index, `"`) || strings.HasPrefix(index, "'") {
				names = append(names, strings.Trim(index, `"'`))
			}
		}
		names = append(names, strings.FieldsFunc(part, func(r rune) bool { return strings.ContainsRune(`.?"`, r) })...)
	}
	return names
}
