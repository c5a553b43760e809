package secret

import (
	"bytes"
	"strings"

	"github.com/sec/sec/internal/chars"
)

const (
	// MinStrong is the length of the shortest value that is not weak.
	MinStrong = 6
	// minStrongDigits is the length of the shortest number that is no port, date or count.
	minStrongDigits = 12
	longestCommon   = 24
)

// commonWords are default passwords, and words that output is full of, in the order of their bytes.
const commonWords = "" +
	" !changeme! 000000 111111 123123 123456 1234567 12345678 123456789 1234567890 1q2w3e4r 654321 abc123 access" +
	" account active admin admin1 admin123 admin1234 adminadmin administrator adminpass airflow alpine android" +
	" anonymous anything api-key api_key apikey application backend bearer bitnami cassandra change-me change_me" +
	" changeit changeme changeme123 changethis clickhouse client cluster cockroach config connect console consul" +
	" couchdb credentials critical database debian debug default demo demo123 deploy dev123 develop developer" +
	" development directus disable disabled django docker dragon drupal dummy elastic elasticsearch empty enable" +
	" enabled english error example false foobar frontend ghost gitea github gitlab grafana guest guest123" +
	" harbor12345 hasura hello homestead iloveyou influxdb info internal jenkins joomla kafka keycloak kibana" +
	" kubernetes laravel latest letmein linux litellm lm-studio lmstudio local localhost localstack magento" +
	" mailhog mailpit main manager mariadb master masterkey meilisearch memcached memory message metabase milvus" +
	" minio minio-secret-key minio123 minioadmin mongo mongodb monkey mssql my-secret-pw mypassword mysecret" +
	" mysecretpassword mysql mysql123 nacos neo4j nexus nginx no-key node none normal not-needed not_needed" +
	" nothing null odoo ollama opensearch optional oracle p@ssw0rd p@ssword pass pass123 pass1234 passw0rd passwd" +
	" password password! password1 password12 password123 password1234 pgadmin placeholder postgis postgres" +
	" postgres123 postgresql preview private prod production project prom-operator prometheus public python qdrant" +
	" qwerty qwerty123 rabbitmq rails raspberry readonly redacted redis release replace-me replace_me replaceme" +
	" request required response root root123 rootpass rootpassword rootroot s3cr3t s3cret sail sample sandbox" +
	" scott secret secret-key secret1 secret123 secret1234 secret_key secretkey secrets secure server service" +
	" sk-1234 sk-no-key-required sonar source sqlserver stable stage staging standard stderr stdout strapi string" +
	" supabase supersecret superset superuser symfony system temporal test test123 test1234 tester testing" +
	" testpass testpassword testtest tiger timescale timescaledb tomcat toor topsecret trace true ubuntu undefined" +
	" unknown unused user user123 username vagrant valkey vault verbose version vscode warn warning weaviate" +
	" webapp website welcome welcome1 whatever wiremock wordpress your-api-key your_api_key yourstrong!passw0rd" +
	" yourstrong(!)password yourstrong@passw0rd "

// Weak reports whether a value is too short or too common to be looked for everywhere, whatever its name.
func Weak(value []byte) bool { return len(value) < MinStrong || isSmallNumber(value) || Common(value) }

// Common reports whether a value is a default password, a word that output is full of, or a
// row of one sign. Masking it would hide nothing, and would give it away.
func Common[Text ~string | ~[]byte](value Text) bool {
	return isRow(value) || len(value) <= longestCommon && isCommonWord(strings.ToLower(string(value)))
}

// isCommonWord bisects commonWords.
func isCommonWord(word string) bool {
	for list := commonWords; len(list) > 1; {
		start := strings.LastIndexByte(list[:len(list)/2], ' ') + 1
		end := start + strings.IndexByte(list[start:], ' ')
		switch strings.Compare(word, list[start:end]) {
		case 0:
			return true
		case -1:
			list = list[:start]
		default:
			list = list[end:]
		}
	}
	return false
}

// isRow reports whether value repeats one sign, as a key of zeros does, or is the nil UUID.
func isRow[Text ~string | ~[]byte](value Text) bool {
	if len(value) == 0 || strings.IndexByte("*xX-=.#_0\x00", value[0]) < 0 {
		return false
	}
	for i := range len(value) {
		if chars.ToLower(value[i]) != chars.ToLower(value[0]) {
			return string(value) == "00000000-0000-0000-0000-000000000000"
		}
	}
	return true
}

// isListed reports whether word is in a list that has a space on each side of each word.
func isListed(word, list string) bool {
	if word == "" || strings.Contains(word, " ") {
		return false
	}
	// A search stops at each byte like its first, and a space is the commonest.
	return strings.Contains(list, word) && strings.Contains(list, " "+word+" ")
}

func isSmallNumber(text []byte) bool {
	whole, fraction, _ := bytes.Cut(bytes.TrimPrefix(text, []byte("-")), []byte("."))
	return len(whole)+len(fraction) < minStrongDigits && chars.Digit.Spans(whole) && chars.Digit.Spans(fraction)
}
