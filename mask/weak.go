package mask

import (
	"bytes"
	"slices"
	"strings"

	"github.com/sec/sec/internal/secret"
)

const (
	// minStrong is the shortest value that is masked unasked.
	minStrong = 6
	// minEncoded is the shortest value that is looked for inside words and in encodings.
	minEncoded = 8
	// minStrongDigits is the shortest number that is no port, date or count.
	minStrongDigits = 12
	// maxSettingWords keeps a passphrase from being taken for a setting.
	maxSettingWords = 3
	maxSetting      = 256
)

// commonWords are default passwords, and words that output is full of.
const commonWords = " 1q2w3e4r abc123 access account active admin1 admin123 administrator android anonymous apikey api_key api-key" +
	" application backend bearer bitnami cassandra change-me change_me changeit changeme changethis clickhouse client cluster" +
	" config connect couchdb credentials critical database default deploy develop developer development disable disabled docker dragon" +
	" elastic elasticsearch enable enabled example frontend github gitlab grafana iloveyou influxdb internal jenkins keycloak" +
	" kibana kubernetes letmein linux localhost localstack manager mariadb master minio123 minioadmin mongodb monkey mypassword" +
	" mysecret mysecretpassword nothing optional oracle p@ssw0rd p@ssword passw0rd passwd password password1 password123" +
	" placeholder postgis postgres postgresql preview private production project public python qwerty qwerty123 rabbitmq" +
	" raspberry readonly redacted release replace-me replace_me replaceme required root123 rootpassword sample sandbox secret" +
	" secret123 secret_key secret-key secretkey secrets secure server service source sqlserver staging string superuser system" +
	" test123 test1234 tester testing testpass testpassword testtest tomcat ubuntu undefined unknown unused username vagrant" +
	" verbose version warning welcome wordpress your-api-key your_api_key "

// Weak reports whether a value is too short or too common to be masked wherever
// it appears. Masking a common word garbles output, and gives the word away.
func Weak(name string, data []byte) bool {
	data = bytes.TrimSpace(data)
	return weakAnywhere(data) || isSetting(data) && !secret.Sounds(name)
}

// weakAnywhere reports whether data is weak even under a name that sounds secret.
func weakAnywhere(data []byte) bool {
	const maxCommonWord = 16
	switch {
	case len(data) < minStrong, isSmallNumber(data):
		return true
	case len(data) > maxCommonWord:
		return false
	}
	rule := bytes.Count(data, data[:1]) == len(data) && strings.IndexByte("*xX-=.#_0", data[0]) >= 0
	return rule || bytes.IndexByte(data, ' ') < 0 && strings.Contains(commonWords, " "+string(bytes.ToLower(data))+" ")
}

func isSmallNumber(data []byte) bool {
	whole, fraction, _ := bytes.Cut(bytes.TrimPrefix(data, []byte("-")), []byte("."))
	return len(whole)+len(fraction) < minStrongDigits && consistsOf(whole, digits) && consistsOf(fraction, digits)
}

// isSetting reports whether data is plainly a setting: a few words, or an
// address, path or version with nothing random and no password in it.
func isSetting(data []byte) bool {
	if len(data) > maxSetting || slices.ContainsFunc(data, func(c byte) bool { return !alnums.has(c) && !separators.has(c) }) {
		return false
	}
	address := bytes.Contains(data, []byte("://")) || data[0] == '/' || bytes.HasPrefix(data, []byte("~/")) ||
		bytes.HasPrefix(data, []byte("./")) || bytes.Count(data, []byte(".")) > 1
	words, allReadable := 0, true
	eachRun(data, func(s span) {
		run := data[s.start:s.end]
		word := bytes.TrimRight(run, "0123456789")
		ok, sure := readable(run)
		if address {
			// Host names and paths abbreviate freely.
			ok = ok || len(run) < minEncoded && !containsAny(run, uppers) || len(run) <= maxWord && consistsOf(run, lowers)
		} else if len(run) == len(data) {
			// Alone, hunter22 is a password, and so is what only happens to read.
			ok = sure && consistsOf(run, lowers)
		}
		if allReadable = allReadable && ok; len(word) > maxAcronym {
			words++
		}
	})
	if !allReadable || !address && words > maxSettingWords {
		return false
	}
	var p parts
	p.addCredentials(data)
	return len(p) == 0
}
