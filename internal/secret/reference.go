package secret

import (
	"strings"

	"github.com/sec/sec/internal/chars"
)

// IsManagerReference reports whether value says where another secret manager keeps the real one.
func IsManagerReference(value string) bool {
	if strings.HasPrefix(value, "projects/") {
		return strings.Contains(value, "/secrets/") // Google's
	}
	return hasAnyPrefix(value,
		"op://", "ref+", "vault:", "vault://", "bw://", "doppler://", "infisical://", "keeper://", "pass://", "sm://",
		"ssm://", "ssm:/", "secretsmanager://", "akv://", "berglas://", "gcp-secret://", "keyring://",
		"arn:aws:secretsmanager:", "arn:aws:ssm:", "@Microsoft.KeyVault(", "{{resolve:",
	) && !carriesPassword(value)
}

func isCiphertext(value string) bool { return hasAnyPrefix(value, "ENC[", "ENC(", "encrypted:") }

// withoutReferences takes ${NAME}, $NAME and $(command) out of value, and leaves the default of ${NAME:-default}.
func withoutReferences(value string) (literal string, refers bool) {
	var kept strings.Builder
	for i := 0; i < len(value); {
		length, fallback := 0, ""
		if value[i] == '$' {
			length, fallback = referenceAt(value, i)
		}
		if length == 0 {
			kept.WriteByte(value[i])
			i++
			continue
		}
		kept.WriteString(fallback)
		i, refers = i+length, true
	}
	return kept.String(), refers
}

// referenceAt returns the length of the reference that the $ at i starts, or 0 if the sign is part of a password.
func referenceAt(value string, i int) (length int, fallback string) {
	const nameChars = chars.Base62 | chars.Underscore
	rest := value[i+1:]
	if inner, braced := strings.CutPrefix(rest, "{"); braced {
		end := chars.ClosingBrace(inner[:min(len(inner), longestSetting)], 0)
		name := nameChars.Span([]byte(inner[:max(end, 0)]))
		if end <= 0 || name == 0 && inner[0] != '{' {
			return 0, ""
		}
		if operation := strings.TrimPrefix(inner[name:end], ":"); hasAnyPrefix(operation, "-", "=") {
			fallback, _ = withoutReferences(operation[1:])
		}
		return len("${}") + end, fallback
	}
	if i > 0 && chars.Base62.Has(value[i-1]) {
		return 0, "" // as in pa$WORD
	}
	rest = rest[:min(len(rest), longestSetting)]
	if end := strings.LastIndexByte(rest, ')'); strings.HasPrefix(rest, "(") && end > 0 {
		if command := rest[1:end]; strings.Contains(command, " ") && !holdsToken(command) {
			return len("$)") + end, ""
		}
	}
	name := []byte(rest)
	name = name[:nameChars.Span(name)]
	if !isVariableName(name) {
		return 0, ""
	}
	return len("$") + len(name), ""
}

// isVariableName reports whether what follows a $ is spelt as variables are, and as $tr0ngpass is not.
func isVariableName(name []byte) bool {
	has := chars.Of(name)
	if len(name) < 2 || chars.Digit.Has(name[0]) || has.MixesCases() {
		return false
	}
	return !has.HasAny(chars.Lower) || has.HasAny(chars.Underscore) || Sounds(name)
}

// isGlue reports whether literal is only what people put between references, as in "Bearer ${TOKEN}".
func isGlue(literal string) bool {
	word := strings.ToLower(strings.TrimFunc(literal, isSeparator))
	if word == "" || isListed(word, " bearer basic token bot apikey ") {
		return true
	}
	return strings.Contains(literal, "://") && ReadsAsSetting([]byte(literal))
}

func hasAnyPrefix[Text ~string | ~[]byte](text Text, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix {
			return true
		}
	}
	return false
}
