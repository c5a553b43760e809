package secret

import (
	"bytes"
	"slices"
	"strings"

	"github.com/sec/sec/internal/chars"
)

// isPublicName reports whether a name says that its value is handed to every visitor of a web page.
func isPublicName(name string) bool {
	if hasAnyPrefix(name,
		"NEXT_PUBLIC_", "NUXT_PUBLIC_", "EXPO_PUBLIC_", "PUBLIC_", "VITE_", "REACT_APP_", "VUE_APP_", "GATSBY_",
	) {
		return true
	}
	var w words
	split(&w, name)
	return w.isPublic() && !Sounds(name)
}

// isNeverPublic reports whether value is a secret that a public name can only be a mistake for.
func isNeverPublic(value string) bool {
	isSecretKey := hasAnyPrefix(value, "sk-", "sk_", "rk_", "ghp_", "github_pat_", "sb_secret_") && holdsToken(value)
	hasPassword := strings.Contains(value, "://") && slices.ContainsFunc(Passwords(value), func(p Password) bool {
		return strings.Contains(value, ":"+p.Text+"@")
	})
	return isSecretKey || hasPassword || strings.Contains(value, "PRIVATE KEY")
}

// namesIdentifier reports whether a name says that its random-looking value identifies something.
func namesIdentifier(name string) bool {
	var w words
	split(&w, name)
	last := string(w.at(w.count - 1))
	const endings = " id ids sid uid uuid guid clientid appid sha hash commit rev ref revision version release" +
		" checksum digest fingerprint thumbprint integrity tag etag bucket address account tenant "
	return isListed(last, endings) || last == "key" && isListed(string(w.at(w.count-2)), " site anon ")
}

// isPublicValue reports whether value is public under any name.
func isPublicValue(value string) bool {
	isArmoured := hasAnyPrefix(value, "-----BEGIN CERTIFICATE", "-----BEGIN PUBLIC", "-----BEGIN PGP PUBLIC")
	return (isArmoured || isPublicKeyOrID([]byte(value))) && !strings.Contains(value, "PRIVATE KEY")
}

// isPublicKeyOrID knows public keys, publishable keys and the ids of a payment service's objects by their start.
func isPublicKeyOrID(text []byte) bool {
	if hasAnyPrefix(text, "price_", "prod_", "plan_", "acct_", "cus_", "sub_", "txr_", "pri_", "pro_") {
		const shortest, longest = 14, 26
		id := text[bytes.IndexByte(text, '_')+1:]
		mayBeKey := hasAnyPrefix(text, "pro") && len(id) != shortest // anything else may be a key for production
		isID := len(id) >= shortest && len(id) <= longest && chars.Base62.Spans(id)
		return isID && !mayBeKey
	}
	const ageRecipient = 62
	return hasAnyPrefix(text, "age1") && len(text) >= ageRecipient || hasAnyPrefix(text,
		"ssh-rsa", "ssh-ed25519", "ecdsa-sha2-", "pk_live_", "pk_test_", "pk.eyJ", "phc_", "sb_publishable_",
		"MFkwEw", "MCowBQ", "MIGfMA0G", "MIIBIjAN", "MIICIjAN", "AAAAB3Nza", "AAAAC3Nza", "AAAAE2Vj")
}

// PublicData reports whether text is ciphertext, a digest that says so, a public key or id, a version or a time.
func PublicData(text []byte) bool {
	const ethereumAccount = 40
	if address, ok := bytes.CutPrefix(text, []byte("0x")); ok && len(address) == ethereumAccount {
		return chars.Hex.Spans(address)
	}
	return isPublicKeyOrID(text) || isVersionOrDate(text) || hasAnyPrefix(text,
		"ENC[", "ENC(", "encrypted:", "sha1-", "sha256-", "sha384-", "sha512-", "sha256:", "sha512:", "SHA256:", "h1:",
		"$argon2", "pbkdf2", "{SHA}", "{SSHA}")
}

// isVersionOrDate reports whether text starts as 1.2.3 or 2031-04-05 does.
func isVersionOrDate(text []byte) bool {
	const yearDigits = 4
	number := bytes.TrimLeft(text, "^~>=<v")
	n := chars.Digit.Span(number)
	if n == 0 || n > yearDigits || n+2 >= len(number) {
		return false
	}
	separator, second := number[n], chars.Digit.Span(number[n+1:])
	isDate := separator == '-' && n == yearDigits
	if second == 0 || separator != '.' && !isDate {
		return false
	}
	rest := number[n+1+second:]
	return len(rest) == 0 || rest[0] == separator
}

// UUID reports whether text is written as one is.
func UUID(text []byte) bool {
	const length, dashes = 36, 4
	return len(text) == length && bytes.Count(text, []byte("-")) == dashes && (chars.Hex | chars.Dash).Spans(text)
}
