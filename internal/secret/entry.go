// Package secret says what counts as a secret, for every part of sec.
//
//   - [Entry] judges a NAME=value, and [Sounds] a name alone.
//   - [Random] tells what a generator made from what a person wrote.
//   - [Weak], [Common], [Placeholder] and [PublicData] know the values that hide nothing.
//   - [Passwords] finds the passwords in URLs and connection strings.
//   - [IsValue] and [MayBeValue] notice a value in a name's place.
//
// Nothing here is built at start-up.
package secret

import (
	"slices"
	"strings"

	"github.com/sec/sec/internal/chars"
)

// A Class is what an entry holds.
type Class int

// The classes from Unnamed on are secrets.
const (
	Setting   Class = iota // nothing, a switch, a path or a plain address
	Reference              // only other variables' names, or a place in another secret manager
	StandIn                // a placeholder, or ciphertext
	Public                 // an id, or a key that is built into a web page
	Default                // a default password, or one that its own local address gives away

	Unnamed    // random, under a name that does not say what it is
	Credential // a credential by its shape, whatever its name
	Named      // under a secret's name, or an address with a password in it
)

// Secret reports whether an entry of this class is to be kept from a model.
func (c Class) Secret() bool { return c >= Unnamed }

// String describes the class to a user.
func (c Class) String() string {
	return [...]string{
		Setting: "a setting", Reference: "a reference", StandIn: "a placeholder", Public: "public",
		Default: "a default password", Unnamed: "random", Credential: "a credential", Named: "a secret",
	}[c]
}

// Shaped reports whether text has a credential in it by shape. It is shape.Holds, which lies above this package.
type Shaped func(text []byte) bool

// Entry judges one entry of a .env file or of settings. The value is without its quotes, and not expanded.
func Entry(name, value string, shaped Shaped) Class {
	value = strings.TrimSpace(value)
	switch {
	case value == "":
		return Setting
	case IsManagerReference(value):
		return Reference
	case isCiphertext(value):
		return StandIn
	case isPublicName(name) && !isNeverPublic(value):
		return Public
	}
	literal, refers := withoutReferences(value)
	class := classOfLiteral(name, literal, shaped)
	if refers && (!class.Secret() || isGlue(literal)) {
		return Reference
	}
	return class
}

// classOfLiteral is Entry for a value that has no reference in it.
func classOfLiteral(name, value string, shaped Shaped) Class {
	passwords := classOfPasswords(value)
	switch {
	case passwords.Secret():
		return passwords
	case passwords != Setting && !holdsToken(value):
		return passwords
	case isPublicValue(value):
		return Public
	case isNamedSecret(name, value):
		if class := classOfPassword(value); class.Secret() || !shaped([]byte(value)) {
			return class
		}
		return Credential
	case shaped([]byte(value)):
		return Credential
	case !isToken(value), UUID([]byte(value)), isResourceID(value), isPath(value):
		return Setting
	case namesIdentifier(name):
		return Public
	case Placeholder(value):
		return StandIn
	}
	return Unnamed
}

// classOfPasswords returns the gravest class among the passwords of a URL or a connection string.
func classOfPasswords(value string) (gravest Class) {
	for _, password := range Passwords(value) {
		class := classOfPassword(password.Text)
		switch {
		case password.Guessed && !Random(password.Text):
			continue
		case password.GivenAway && password.Local:
			class = min(class, Default)
		}
		gravest = max(gravest, class)
	}
	return gravest
}

// classOfPassword judges a value that stands where a secret belongs. A short one is a secret still.
func classOfPassword(value string) Class {
	data := []byte(value)
	onlyWords := (chars.Letter | chars.Dash | chars.Underscore).Spans(data)
	switch {
	case isSwitch(value):
		return Setting
	case Placeholder(value):
		return StandIn
	case Common(value), len(value) > longestAcronym && onlyWords && Stock(data):
		return Default
	}
	return Named
}

func isSwitch(value string) bool {
	return isListed(strings.ToLower(value), " 0 1 true false yes no on off none null nil auto ")
}

// holdsToken reports whether some word of text is a token.
func holdsToken(text string) bool {
	endsWord := func(r rune) bool { return !chars.Base64URL.HasRune(r) }
	return slices.ContainsFunc(strings.FieldsFunc(text, endsWord), isToken)
}

// isToken reports whether text is one random word, and too long for a short commit or an id.
func isToken(text string) bool {
	const shortest = 20
	data := []byte(text)
	isOneWord := chars.AnyBase64.Spans(data) && chars.Of(data).HasAny(chars.Letter)
	return len(data) >= shortest && isOneWord && Generated(data)
}

// isResourceID reports whether text is a cloud's name for something, such as ami-0c55b159cbfafe1f0.
func isResourceID(text string) bool {
	const shortestKey = 32
	return len(text) < shortestKey && strings.Contains(text, "-") && !chars.Of([]byte(text)).HasAny(chars.Upper)
}
