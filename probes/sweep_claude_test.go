package probes

import (
	"strings"
	"testing"
)

func TestClaudeResumesAMendedTranscript(t *testing.T) {
	needClaude(t)
	for _, name := range []string{"control", "mended"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// No hooks, so the value lands in the transcript, a saved result and a task's output.
			r := newClaudeRun(t, scenario{prompt: "remember {{VALUE}}", calls: []toolCall{
				bashCall("cat notes.txt; seq 20000"), readCall("notes.txt"),
				catInBackground, awaitCat,
			}}, false)
			r.headless()
			r.must("", "sec", "init")
			r.must(r.value, "sec", "put", "DEMO_TOKEN")
			found := r.run("", "sec", "sweep")
			for _, place := range []string{".jsonl:", "/tool-results/", "/tasks/"} {
				if found.status != 1 || !strings.Contains(found.stdout, place) {
					t.Fatalf("nothing found in %s: %+v", place, found)
				}
			}
			if name == "mended" {
				r.run("", "sec", "sweep", "--fix")
			}

			earlier := len(r.api.received())
			r.prompt = "carry on"
			shown := r.headless("--continue")
			resumed := r.api.received()[earlier:]
			if !strings.Contains(resumed, "first-line") || !strings.Contains(resumed, "carry on") {
				t.Fatalf("the conversation was not resumed: %s", shown)
			}
			if name == "control" {
				if !strings.Contains(resumed, r.value) {
					t.Error("the value is not sent again, so the test proves nothing")
				}
				return
			}
			marked := strings.Contains(resumed, "remember «DEMO_TOKEN»") &&
				strings.Contains(resumed, "use «DEMO_TOKEN» ")
			if strings.Contains(resumed, r.value) || !marked {
				t.Errorf("the resumed conversation is %.3000s", resumed)
			}
			// Nothing else in a real session may pass for a credential, or --fix would damage it.
			r.must("", "sec", "sweep", "--shapes")
			if leaks := r.leaks(); len(leaks) != 1 {
				t.Errorf("the value is in %q, and should be in the first session's requests alone", leaks)
			}
		})
	}
}
