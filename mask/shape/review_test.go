package shape

import "testing"

func TestReview(t *testing.T) {
	g := newGenerator(15)
	for template, want := range map[string]string{
		"user.password = 'passwo1';": "worded", "password: 'Winter2031!'": "worded", "password: Sup3rS3cr3t!": "worded",
		"Authorization: Basic YW5uOnRhbmdlcmluZQ==": "worded",
		"ghp_{a36}": "random", "TOKEN={h32}": "random", "password: '{P16}'": "random",
		"536-90-4399": "neither", "DB_PASSWORD=x7Kq2m": "neither",
	} {
		got := "not found"
		d := plain.Reviewed(func(f Finding) bool {
			sorts := map[[2]bool]string{{true, false}: "worded", {false, true}: "random", {}: "neither"}
			got = sorts[[2]bool{f.Worded(), f.Random()}]
			return !f.Worded()
		})
		if found := find(d, []byte(g.expand(template))); got != want || (len(found) == 0) != (want == "worded") {
			t.Errorf("%s is %s, and has %d markers", template, got, len(found))
		}
	}
}
