package probes

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/sec/sec/internal/corpus"
)

// callsPerSession is enough for a median, and few enough that the history stays short.
const callsPerSession = 15

// benchClients measures what sec adds to one shell call in each real client: the time from one request
// to the model until the next, less that in a session without sec. The project's store has 20 mixed values.
func benchClients(b *testing.B) {
	inClient := func(d driver, shell func(string) toolCall, remembered benchStore) {
		b.Run(d.name+"/"+remembered.name, func(b *testing.B) {
			s := scenario{unstored: true}
			for i := range callsPerSession {
				// No two calls or results are alike, as a client may skip or refuse a repeat.
				s.calls = append(s.calls, shell(fmt.Sprintf("tail -c %d input", 1000+i)))
			}
			bare, protected := d.newRun(b, s, false), d.newRun(b, s, true)
			protected.storeValues(corpus.Mixed(20))
			protected.remember(remembered.values)
			bare.writeCorpus("go", 2<<10, nil)
			protected.writeCorpus("go", 2<<10, nil)

			var with, without, peer []float64
			for b.Loop() {
				without, with = append(without, bare.callTimes()...), append(with, protected.callTimes()...)
				for range callsPerSession {
					peer = append(peer, milliseconds(protected.sopsExecEnv()))
				}
			}
			report(b, median(with)-median(without), median(peer))
			b.ReportMetric(median(without), "bare-ms")
		})
	}
	for _, remembered := range benchMemories() {
		inClient(claudeCode, bashCall, remembered)
	}
	none := benchMemories()[0]
	inClient(codexCLI, codexShell, none)
	inClient(copilotCLI, func(command string) toolCall { return copilotShell(command) }, none)
	inClient(geminiCLI, geminiShell, none)
	inClient(openCode, openCodeShell, none)
}

// benchMemories are what another project may have left in the memory.
func benchMemories() []benchStore {
	const own = 20
	return []benchStore{
		{"memory=0", nil},
		{"memory=1000-tokens", corpus.Tokens(own + 1000)[own:]},
		{"memory=1000-mixed", corpus.Mixed(own + 1000)[own:]},
	}
}

// remember stores values in another project, from where they reach the memory.
func (u *user) remember(values []string) {
	if len(values) == 0 {
		return
	}
	other := *u
	var err error
	if other.dir, err = os.MkdirTemp(u.home, "other"); err != nil {
		u.t.Fatal(err)
	}
	other.storeValues(values)
}

// callTimes runs a session, and returns the milliseconds between its requests. The first call is a warm-up.
func (r *agentRun) callTimes() (times []float64) {
	r.api.mu.Lock()
	r.api.requests, r.api.arrivals = nil, nil
	r.api.mu.Unlock()
	shown := r.headless()
	if requests := r.api.received(); !strings.Contains(shown, lastWords) || strings.Contains(requests, "withheld") {
		r.t.Fatalf("the session did not run its calls: %s", shown)
	}
	arrivals := r.api.arrivals[len(r.api.arrivals)-callsPerSession:]
	for i := range arrivals[1:] {
		times = append(times, float64(arrivals[i+1].Sub(arrivals[i]))/float64(time.Millisecond))
	}
	return times
}
