package secret

import "bytes"

// Sounds reports whether name, in any common spelling (API_KEY, apiKey,
// x-api-key, db.password), is one that people give to a secret. It does not allocate.
//
// A name is read as words, and its last word that means something decides:
// GITHUB_TOKEN is a token, TOKEN_URL is a URL. Words that programs also use for
// harmless things (key, token, API) are judged with the word before them.
func Sounds[Text ~string | ~[]byte](name Text) bool {
	var w words
	split(&w, name)
	last := w.count - 1
	for last > 0 && qualifies(w.at(last)) {
		last--
	}
	if last+1 < w.count && string(w.at(last)) == "api" {
		return false // API_BASE, API_V2 and API_PROD are addresses
	}
	if last < 0 || last > 0 && startsSwitch(w.at(0)) {
		return false
	}
	if w.namesSecret(last) {
		return true
	}
	// Variables also put the owner last, as in API_KEY_BILLING.
	for i := last; i > 0 && !describes(w.at(i)); i-- {
		if !w.namesSecret(i - 1) {
			continue
		}
		if isService(w.at(i)) || w.capitals && i > 1 && isUnambiguous(w.at(i-2), w.at(i-1)) {
			return true
		}
	}
	return w.isTerraformToken()
}

// namesSecret reports whether the words up to and including word i name a secret.
func (w *words) namesSecret(i int) bool {
	word, before := w.at(i), w.at(i-1)
	switch string(word) {
	case "key":
		// Source code is full of keys into maps; an environment is not.
		return i > 0 && !w.isPublic() && (makesKeySecret(before) || isService(before) || w.capitals && !makesKeyPlain(before))
	case "api":
		return i > 0 && !w.isPublic() && (isService(before) || w.capitals && !makesAPIPlain(before))
	case "token":
		return !w.isPublic() && !makesTokenPlain(before)
	case "keys", "tokens":
		return string(before) == "api" || string(before) == "secret" || string(before) == "access" || string(before) == "auth"
	case "pass":
		// Test runners print PASS, and compilers have passes.
		return i == 0 && !w.capitals || isAccount(before) || isService(before) || i > 0 && w.capitals && !makesPassPlain(before)
	case "pwd", "pw":
		return isAccount(before) || isService(before) || i > 0 && w.capitals && !makesPassPlain(before)
	case "pat", "sk":
		return isService(before) || w.capitals && (i > 0 || string(word) == "pat")
	case "salt", "pepper", "cookie", "mnemonic":
		return w.capitals
	case "secrets", "passwords":
		return w.capitals && !makesSecretPlain(before)
	case "secret":
		return !makesSecretPlain(before)
	case "credentials":
		// Google's variable holds a path, and CORS has a switch of this name.
		return string(before) != "application" && string(before) != "allow"
	case "credential", "creds", "auth", "authorization", "bearer", "jwt", "psk", "totp", "passcode":
		return true
	case "id":
		return string(before) == "secret" && (string(w.at(i-2)) == "vault" || string(w.at(i-2)) == "approle")
	case "phrase":
		return string(before) == "pass" || string(before) == "seed" || string(before) == "recovery" || string(before) == "secret"
	case "session":
		return string(before) == "bw" || string(before) == "op" || string(before) == "fastlane"
	case "header":
		return w.capitals && (string(before) == "auth" || string(before) == "authorization")
	case "webhook":
		return isChat(before)
	case "url":
		return string(before) == "webhook" && isChat(w.at(i-2))
	}
	return isRunTogether(word, w.capitals)
}

// isRunTogether recognises a secret's name that has no separators, as in PGPASSWORD.
func isRunTogether(word []byte, capitals bool) bool {
	switch string(word) {
	case "sshpass", "dbpass", "dbpwd", "storepass", "keypass", "userpass", "rootpass", "adminpass", "smtppass", "requirepass", "masterauth":
		return true
	case "nopasswd", "nopassword", "htpasswd", "chpasswd":
		return false
	}
	for _, ending := range [...]string{"password", "passwd", "passphrase", "secret"} {
		if bytes.HasSuffix(word, []byte(ending)) {
			return true
		}
	}
	if stem, ok := bytes.CutSuffix(word, []byte("token")); ok {
		return makesKeySecret(stem) || isService(stem) || capitals && !makesTokenPlain(stem)
	}
	if stem, ok := bytes.CutSuffix(word, []byte("key")); ok {
		return makesKeySecret(stem) || isService(stem) || bytes.HasSuffix(stem, []byte("api")) || bytes.HasSuffix(stem, []byte("access"))
	}
	return false
}

// isUnambiguous reports whether two words name a secret whatever owner follows them.
func isUnambiguous(before, word []byte) bool {
	switch string(word) {
	case "key", "token":
		return makesKeySecret(before) || isService(before)
	case "password", "passwd", "secret":
		return true
	}
	return false
}

func (w *words) isPublic() bool {
	for i := range w.count {
		switch string(w.at(i)) {
		case "public", "pub", "publishable":
			return true
		}
	}
	return false
}

// isTerraformToken recognises TF_TOKEN_app_terraform_io, which ends in a host's name.
func (w *words) isTerraformToken() bool {
	return w.count > 3 && string(w.at(0)) == "tf" && string(w.at(1)) == "token"
}
