// Package agenttest has what the adapters' tests share.
package agenttest

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/guard/protect"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/testhome"
)

// Value is a made-up secret.
const Value = "Qm7Zt2Lx9Vb4Nc8Hd3Jf6Kg1Rp5Sw0Ya"

// NewProject returns the folder of one in a new home, where Value is known as DEMO_TOKEN.
func NewProject(t *testing.T) string {
	project := filepath.Join(testhome.New(t), "project")
	testhome.Write(t, filepath.Join(project, ".git", "HEAD"), "")
	t.Setenv("DEMO_TOKEN", Value)
	return project
}

// Payloads returns the events in testdata, by their files' names.
func Payloads(t *testing.T) map[string]string {
	t.Helper()
	found, _ := filepath.Glob("testdata/*.json")
	if len(found) == 0 {
		t.Fatal("no payloads")
	}
	payloads := map[string]string{}
	for _, path := range found {
		payloads[strings.TrimSuffix(filepath.Base(path), ".json")] = testhome.Read(t, path)
	}
	return payloads
}

// An Adapter is an agent under sec's own check.
type Adapter struct{ agent.Agent }

// Policy returns the rules for this agent alone.
func (a Adapter) Policy(project, dir string) rules.Policy {
	return agent.Policy([]agent.Agent{a.Agent}, project, dir)
}

// Reply returns what the hook prints for an event of a client's.
func (a Adapter) Reply(t *testing.T, client guard.Client, event string) string {
	t.Helper()
	hook := guard.Hook{Client: client, Check: agent.Noting(protect.Guard{Policy: a.Policy}.Check)}
	var out bytes.Buffer
	if err := hook.Run(strings.NewReader(event), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// Answer returns the reply to an event in the folder dir.
func (a Adapter) Answer(t *testing.T, dir, event string) gjson.Result {
	t.Helper()
	event, _ = sjson.Set(event, "cwd", dir)
	return gjson.Parse(a.Reply(t, a.Client(""), event))
}

// Install reports whether the install at a site changed anything.
func (a Adapter) Install(t *testing.T, s agent.Site) (changed bool) {
	t.Helper()
	report, err := agent.Install(a.Agent, s)
	if err != nil {
		t.Fatal(err)
	}
	return report.Changed
}

// Uninstall fails the test unless there is an install to undo.
func (a Adapter) Uninstall(t *testing.T, s agent.Site) {
	t.Helper()
	if found, err := agent.Uninstall(a.Agent, s); !found || err != nil {
		t.Fatalf("found %v, %v", found, err)
	}
}
