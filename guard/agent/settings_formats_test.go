package agent

import (
	"strings"
	"testing"
)

// serversEdit wraps the servers, and makes one setting.
func serversEdit(path string) Edit {
	servers := Servers{Key: "servers", Site: Site{Dir: "/home"}}
	return SettingsEdit{
		Path: path, Comments: true, Objects: []string{"policy.set", "policy"},
		Add: func(s *Settings) {
			servers.Wrap(s)
			s.Set(`policy.set.a\.b`, Quote("ours"))
		},
		Remove: func(s *Settings) bool {
			found := s.Get(`policy.set.a\.b`).Exists()
			s.Delete(`policy.set.a\.b`)
			return servers.Unwrap(s) || found
		},
	}.Edit()
}

func TestEditsKeepCommentsAndOrder(t *testing.T) {
	for _, c := range []struct{ name, path, saved, want string }{
		{"no file", "c.toml", "", "[policy.set]\n\"a.b\" = \"ours\"\n"},
		{"tables", "c.toml",
			"# top\nz = 1 # one\n\n[policy.set]\nA = 'x' # mine\n\n# next\n[servers.\"my.db\"]\n" +
				"command = \"npx\" # runner\nargs = [\n  \"-y\", # yes\n  'db',\n]\n\n[servers.web]\nurl = \"u\"\n",
			"# top\nz = 1 # one\n\n[policy.set]\nA = 'x' # mine\n\"a.b\" = \"ours\"\n\n# next\n[servers.\"my.db\"]\n" +
				"command = \"/home/sec/shell\" # runner\nargs = [\n  \"npx\", \"-y\", # yes\n  'db',\n]\n\n" +
				"[servers.web]\nurl = \"u\"\n"},
		{"braces", "c.toml",
			"[policy]\nset = { A = \"x\" }\n[servers]\ndb = { command = \"db\", args = [\"-v\"] }\n",
			"[policy]\nset = { \"a.b\" = \"ours\", A = \"x\" }\n[servers]\n" +
				"db = { command = \"/home/sec/shell\", args = [\"db\", \"-v\"] }\n"},
		{"dotted keys", "c.toml",
			"policy.set.A = \"\"\"\n[x]\n\"\"\"\n[other]\n",
			"policy.set.A = \"\"\"\n[x]\n\"\"\"\npolicy.set.\"a.b\" = \"ours\"\n[other]\n"},
		{"CRLF and a BOM", "c.toml", "\ufeff[policy]\r\nall = true\r\n",
			"\ufeff[policy]\r\nall = true\r\n\r\n[policy.set]\r\n\"a.b\" = \"ours\"\r\n"},
		{"JSON with comments", "s.json",
			"// top\n{\n  /* why */\n  \"servers\": {\"db\": {\"command\": \"db\", \"args\": [\n" +
				"      \"-v\" // loud\n  ]}},\n" +
				"  \"z\": [1,  2,] // last\n}\n",
			"// top\n{\n  /* why */\n  \"servers\": {\"db\": {\"command\": \"/home/sec/shell\", \"args\": [\n" +
				"        \"db\",\n" +
				"      \"-v\" // loud\n  ]}},\n  \"z\": [1,  2,], // last\n" +
				"  \"policy\": {\n    \"set\": {\n      \"a.b\": \"ours\"\n    }\n  }\n}\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			edit := serversEdit(c.path)
			with, err := edit.With([]byte(c.saved))
			if err != nil || string(with) != c.want {
				t.Fatalf("got %v\n%s\nwant\n%s", err, with, c.want)
			}
			if again, err := edit.With(with); err != nil || string(again) != c.want {
				t.Errorf("a second time: %v\n%s", err, again)
			}
			if rest, found, err := edit.Without(with); err != nil || !found || string(rest) != c.saved {
				t.Errorf("taken out: %v, %v\n%s", found, err, rest)
			}
		})
	}
}

func TestAChangedCommentIsAChange(t *testing.T) {
	for path, text := range map[string]string{"c.toml": "a = 1 # old\n", "s.json": "{\"a\": 1} // old"} {
		same := serversEdit(path).Same
		changed := strings.Replace(text, "old", "new", 1)
		if !same([]byte(text), []byte("\n"+text)) || same([]byte(text), []byte(changed)) {
			t.Errorf("%s: only the layout may differ", path)
		}
	}
}

func TestBrokenTOMLIsNotQuoted(t *testing.T) {
	_, err := serversEdit("c.toml").With([]byte("a = 1\ntoken = hunter22\n"))
	if err == nil || !strings.Contains(err.Error(), "line 2") || strings.Contains(err.Error(), "hunter22") {
		t.Errorf("got %v", err)
	}
}
