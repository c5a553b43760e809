package secret

import "testing"

func TestMayBeValue(t *testing.T) {
	for _, name := range []string{
		"A", "nope", "API_TOKN", "S3_KEY", "OAUTH2_SECRET", "K8S_TOKEN_2", "db.pasword", "hosts.0",
		"stripe.secretKey", "_PRIVATE",
	} {
		if MayBeValue(name) {
			t.Errorf("%s is a name", name)
		}
	}
	for _, value := range []string{
		"Zq8vK2mW7xLp4Rt9", "ZqvKmWxLpRtHnBYc", "hunter2", "correct-horse-battery", "QZ7QW3ERT5YUI9OPLK",
		"a3f9c2e1b4d5", "48151623",
		"tok_abcdefghijklmnopqrstuvwxyz", "c2VjcmV0==", "postgres://u:pw@h/db", "two words", "NAME\nNAME",
	} {
		if !MayBeValue(value) {
			t.Errorf("%q would be repeated", value)
		}
	}
}
