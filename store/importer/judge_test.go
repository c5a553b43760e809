package importer

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sec/sec/guard/rules"
)

func TestTheRulesAndImportAgreeAboutEveryLine(t *testing.T) {
	const token = "q8Zr2LmX7vB4nT9kW1sDx5GhJ3"
	for line, want := range map[string]bool{
		"SHARED_HMAC=" + token: true, "ACME_GRID=" + token: true, "DB_PASSWORD='$tr0ngpass'": true,
		"DB_PASSWORD=4821":                   true,
		"DB=postgres://app:s3cr3tpw@db/shop": true, "AWS_ACCESS_KEY_ID=AKIAQ8ZR2LMX7VB4NT3K": true,
		"DB_PASSWORD=postgres": false, "API_KEY=your-key-here": false, "API_KEY=op://dev/api/key": false,
		"DB=postgres://shopfront:shopfront@localhost/shop": false, "DB=postgres://app:${PASSWORD}@db/shop": false,
		"NEXT_PUBLIC_MAPS_KEY=AIzaSy" + token + "a7Fk2Qp": false, "PRICE=price_1" + token[3:]: false,
	} {
		path := filepath.Join(t.TempDir(), ".env")
		if err := os.WriteFile(path, []byte(line+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		name, value, _ := strings.Cut(line, "=")
		taken := entry{path: name, value: strings.Trim(value, "'")}.isSecret()
		if refused := rules.HoldsSecret(path); taken != want || refused != want {
			t.Errorf("%s: import takes it: %v; the rules refuse it: %v", line, taken, refused)
		}
	}
}
