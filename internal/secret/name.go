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
		isSureVariable := w.capitals && i > 1 && isUnambiguous(w.at(i-2), w.at(i-1))
		if isService(w.at(i)) || isSureVariable {
			return true
		}
	}
	return w.isTerraformToken()
}

// namesSecret reports whether the words up to and including word i name a secret.
func (w *words) namesSecret(i int) bool {
	word, before := w.at(i), w.at(i-1)
	// Source code is full of keys into maps and compilers' passes. An environment is not.
	isQualifiedVariable := w.capitals && i > 0
	switch string(word) {
	case "key":
		isSecretSort := makesKeySecret(before) || isService(before)
		isOtherSort := isQualifiedVariable && !makesKeyPlain(before)
		return (isSecretSort || isOtherSort) && !w.isPublic()
	case "api":
		isSecretSort := isService(before) || isQualifiedVariable && !makesAPIPlain(before)
		return isSecretSort && !w.isPublic()
	case "token":
		return !w.isPublic() && !makesTokenPlain(before)
	case "keys", "tokens":
		return isOneOf(before, "api", "secret", "access", "auth")
	case "pass", "pwd", "pw", "psw":
		if i == 0 {
			return string(word) == "pass" && !w.capitals // test runners print PASS
		}
		return isLogin(before) || isQualifiedVariable && !makesPassPlain(before)
	case "pat":
		return isService(before) || w.capitals
	case "sk":
		return isService(before) || isQualifiedVariable
	case "salt", "pepper", "cookie", "mnemonic":
		return w.capitals
	case "secrets", "passwords":
		return w.capitals && !makesSecretPlain(before)
	case "secret":
		return !makesSecretPlain(before)
	case "credentials":
		// Google's variable holds a path, and CORS has a switch of this name.
		return !isOneOf(before, "application", "allow")
	case "credential", "creds", "auth", "authorization", "bearer", "jwt", "psk", "totp", "passcode":
		return true
	case "id":
		return string(before) == "secret" && isOneOf(w.at(i-2), "vault", "approle")
	case "phrase":
		return isOneOf(before, "pass", "seed", "recovery", "secret")
	case "session":
		return isOneOf(before, "bw", "op", "fastlane")
	case "header":
		return w.capitals && isOneOf(before, "auth", "authorization")
	case "webhook":
		return isChat(before)
	case "url":
		return string(before) == "webhook" && isChat(w.at(i-2))
	}
	return isRunTogether(word, w.capitals)
}

func isOneOf(word []byte, candidates ...string) bool {
	for _, candidate := range candidates {
		if string(word) == candidate {
			return true
		}
	}
	return false
}

// isLogin reports whether word names something that has a password.
func isLogin(word []byte) bool { return isAccount(word) || isService(word) }

// isRunTogether recognises a secret's name that has no separators, as in PGPASSWORD.
func isRunTogether(word []byte, capitals bool) bool {
	switch string(word) {
	case "requirepass", "masterauth", "proxyuserpwd":
		return true
	case "nopasswd", "nopassword", "htpasswd", "chpasswd", "proxypass":
		return false
	}
	for _, ending := range [...]string{"password", "passwd", "passwort", "passphrase", "secret"} {
		if bytes.HasSuffix(word, []byte(ending)) {
			return true
		}
	}
	for _, ending := range [...]string{"pass", "pwd", "pw"} {
		if stem, ok := bytes.CutSuffix(word, []byte(ending)); ok {
			return isLogin(stem)
		}
	}
	if stem, ok := bytes.CutSuffix(word, []byte("pat")); ok {
		return isService(stem)
	}
	if stem, ok := bytes.CutSuffix(word, []byte("token")); ok {
		isSecretSort := makesKeySecret(stem) || isService(stem)
		return isSecretSort || capitals && !makesTokenPlain(stem)
	}
	if stem, ok := bytes.CutSuffix(word, []byte("key")); ok {
		isSecretSort := makesKeySecret(stem) || isService(stem)
		return isSecretSort || bytes.HasSuffix(stem, []byte("api")) || bytes.HasSuffix(stem, []byte("access"))
	}
	return false
}

// isUnambiguous reports whether two words name a secret whatever owner follows them.
func isUnambiguous(before, word []byte) bool {
	switch string(word) {
	case "key", "token":
		return makesKeySecret(before) || isService(before)
	case "password", "passwd", "secret", "apikey":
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
