package secret

import (
	"bytes"
	"slices"
)

// A Doubt is how a name may be a secret's, although it does not surely sound so.
type Doubt int

// From the name that needs the most of its value to the one that needs nothing.
const (
	Plain         Doubt = iota // it is no secret's name
	MayBeKey                   // acme_key, key, KEY_2: source code has many such names
	Qualified                  // apikey_billing: a secret's name, and then whose it is
	MayBePassword              // pw, PWD, acme_pass
	Certain                    // [Sounds] says so
)

// MaySound judges a name that [Sounds] has turned down, for callers that can see whether its value is random.
func MaySound(name []byte) Doubt {
	var w words
	split(&w, bytes.TrimPrefix(name, []byte("MY_")))
	isSwitch := w.count > 1 && startsSwitch(w.at(0))
	if w.count == 0 || w.isPublic() || isSwitch {
		return Plain
	}
	last := w.count - 1
	for last > 0 && qualifies(w.at(last)) {
		last--
	}
	if isShortForPassword(w.at(last)) && !makesPassPlain(w.at(last-1)) {
		return MayBePassword
	}
	if stem, ok := bytes.CutSuffix(w.at(last), []byte("token")); ok && len(stem) > 0 && !makesTokenPlain(stem) {
		return Qualified
	}
	isVariable := w.capitals
	w.capitals = true // read on as if it were a variable's
	switch {
	case last == 0 && string(w.at(0)) == "key", w.namesSecret(last) && string(w.at(w.count-1)) != "api":
		return MayBeKey
	case string(w.at(last)) == "api" && last > 0:
		return Plain
	}
	for i := last; i > 0 && !describes(w.at(i)) && !isOneOf(w.at(i), "address", "addr"); i-- {
		word, before := w.at(i-1), w.at(i-2)
		switch {
		case isUnambiguous(before, word) && w.namesSecret(i-1), string(word) == "token" && i == 1:
			return Qualified
		case isVariable && i == 1 && string(word) == "key":
			return MayBeKey
		}
	}
	return Plain
}

func isShortForPassword(word []byte) bool {
	if isOneOf(word, "bypass", "compass", "surpass", "askpass", "oldpwd", "proxypass", "getpw", "getpwd") {
		return false
	}
	return slices.ContainsFunc([]string{"pass", "pwd", "pw", "psw", "pswd"}, func(ending string) bool {
		return bytes.HasSuffix(word, []byte(ending))
	})
}
