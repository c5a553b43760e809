// Package protect is sec's own part in an agent's work.
//
// [Guard.Check] answers hook events: it refuses calls by the rules, and masks secrets in
// all that the model is about to read. [Source] masks shell commands and MCP servers
// as they run, before the client has written their output anywhere.
package protect

import (
	"context"
	"fmt"
	"sync"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/jsonmask"
	"github.com/sec/sec/store"
)

// PromptRule stands for the rule in the refusal of a prompt that cannot be masked.
const PromptRule = "secret-in-prompt"

// A Guard is sec's own check.
type Guard struct {
	// Policy returns the rules for an agent that started in project and is now in dir.
	Policy func(project, dir string) rules.Policy
	// TempDirs are those of the agent's sandbox, where its commands may have left records for the memory.
	TempDirs []string
	// Recent is as in a broker.Scope.
	Recent *broker.Recent
}

// Check is a guard.Check. It loads the secrets even for a call that the rules
// alone could judge: a tool whose result cannot be masked must not run.
func (g Guard) Check(ctx context.Context, e *guard.Event) (reply guard.Reply, err error) {
	if e.Kind == guard.Other {
		return guard.Reply{Outcome: guard.Unscanned}, nil
	}
	policy := sync.OnceValue(func() rules.Policy { return g.Policy(e.Project, e.Dir) })
	if e.Kind == guard.ToolCall {
		go policy() // while the secrets load
	}
	talk := conversationOf(e.Session, e.Project, e.Kind == guard.ToolCall || e.Kind == guard.Reading)
	known, err := broker.Load(broker.Scope{
		Dirs: []string{e.Dir, e.Project}, TempDirs: g.TempDirs, Recent: g.Recent,
		Shapes: true, Catch: true, Public: talk.public, Began: talk.began, Overwrites: true,
	})
	if err != nil {
		return reply, err
	}
	defer func() {
		if unreached := known.Unreached(); unreached != nil {
			reply, err = guard.Reply{}, unreached
		}
	}()
	switch e.Kind {
	case guard.ToolCall:
		reply = judge(e, policy(), known, talk)
	case guard.Reading:
		reply = maskContent(e, known)
		if refusal, exposed := exposureRefusal(e, known); exposed {
			reply.Verdict, reply.Outcome = masked(refusal, known), guard.Found
		}
	case guard.Prompt:
		reply = judgePrompt(e, known)
	case guard.SessionStart:
		talk.begin(e.Resumed)
		store.MendClone(e.Dir) // before the agent can merge
	}
	if e.Kind == guard.SessionStart || e.Brief {
		reply.Context = briefing(known)
	}
	mendFiles(ctx, &reply, e.Files, known)
	if e.Kind == guard.ToolCall || e.Kind == guard.SessionStart {
		// The command that follows may run where the key cannot be mended, and has no way to say so.
		reply.Degrade(broker.PrepareMachineKey())
		for _, problem := range rules.Problems(known.Settings) {
			reply.Notices = append(reply.Notices, "sec: ignored in the settings: "+problem.Error())
		}
	}
	known.Flush()
	for _, fault := range known.Faults() {
		reply.Degrade(fault)
	}
	return reply, nil
}

// judge answers a call. It is judged as it would run, with its file's values in place of its markers.
func judge(e *guard.Event, policy rules.Policy, known *broker.Known, talk *conversation) guard.Reply {
	markers := checkMarkers(e, known, talk)
	reply := gravest(e, policy.JudgeWith(markers.refusals, markers.calls...), known)
	if len(markers.restored) > 0 && reply.Verdict.Decision != rules.Deny {
		reply.Input, reply.Names = e.Rewrite(markers.calls), markers.restored
	}
	return reply
}

// gravest adds the refusal of an exposure to the rules' verdict, and lifts both if the person has done so.
func gravest(e *guard.Event, verdict rules.Verdict, known *broker.Known) guard.Reply {
	if verdict.Decision != rules.Deny {
		if refusal, exposed := exposureRefusal(e, known); exposed {
			verdict = refusal
		}
	}
	if verdict.Decision == rules.Pass {
		return guard.Reply{}
	}
	if _, lifted := guard.LiftedUntil(); lifted {
		return guard.Reply{Outcome: guard.Bypassed, Verdict: rules.Verdict{Rule: verdict.Rule}}
	}
	reply := guard.Reply{Verdict: masked(verdict, known)}
	if verdict.Bypassed {
		reply.Outcome = guard.Bypassed
	}
	return reply
}

// masked masks a verdict's grounds. They may name a file, and a file's name may hold a value.
func masked(verdict rules.Verdict, known *broker.Known) rules.Verdict {
	for _, text := range []*string{&verdict.Reason, &verdict.Advice, &verdict.Instead} {
		*text = known.KnownOnly().Masked(*text)
	}
	return verdict
}

// exposureRefusal refuses an event that would send a secret past every hook.
// Most events have no such text, and then the matcher is never built.
func exposureRefusal(e *guard.Event, known *broker.Known) (refusal rules.Verdict, exposed bool) {
	for _, exposure := range e.Exposures {
		text := exposure.Text()
		if len(text) == 0 {
			continue
		}
		if found := matcherFor(known, !exposure.Shapes).Find(text); len(found) > 0 {
			refusal = exposure.Refusal(mask.Marker(found[0].Name))
			refusal.Decision = rules.Deny
			return refusal, true
		}
	}
	return refusal, false
}

func matcherFor(known *broker.Known, knownOnly bool) *mask.Matcher {
	if knownOnly {
		return known.KnownOnly()
	}
	return known.Matcher()
}

func maskContent(e *guard.Event, known *broker.Known) guard.Reply {
	options := e.JSON
	options.Cut = e.Cut
	known.Rehearse(func(m *mask.Matcher) { jsonmask.MaskChecked(e.Content, m, options) })
	result := jsonmask.MaskChecked(e.Content, matcherFor(known, e.KnownOnly), options)
	if caught := known.JustCaught(); caught != nil && result.JSON != nil {
		if again := jsonmask.MaskChecked(result.JSON, caught, options); again.JSON != nil {
			result.JSON = again.JSON
		}
	}
	reply := guard.Reply{Content: result.JSON, Names: result.Names, Outcome: guard.Empty}
	switch {
	case result.JSON != nil:
		reply.Outcome = guard.Found
	case result.SkippedMedia:
		reply.Outcome = guard.Unscanned
	case result.HasText:
		reply.Outcome = guard.Clean
	}
	return reply
}

// judgePrompt refuses a prompt that holds a secret, or that the client would send
// along with one. That stands in for masking, so a timed bypass does not lift it.
func judgePrompt(e *guard.Event, known *broker.Known) guard.Reply {
	const markersShown = 5
	reply := maskContent(e, known)
	if reply.Content == nil {
		if refusal, exposed := exposureRefusal(e, known); exposed {
			return guard.Reply{Verdict: masked(refusal, known)}
		}
		return reply
	}
	markers := make([]string, len(reply.Names))
	for i, name := range reply.Names {
		markers[i] = mask.Marker(name)
	}
	held, keep := hint.List(markers, markersShown), "sec put NAME"
	known.Flush()
	if _, caught := known.Caught(reply.Names[0]); caught {
		keep += " --from " + reply.Names[0]
	}
	return guard.Reply{Names: reply.Names, Verdict: rules.Verdict{
		Decision: rules.Deny,
		Rule:     PromptRule,
		Reason:   fmt.Sprintf("the prompt was not sent, because it holds a secret (%s).", held),
		Advice:   "Store the secret from a terminal if it is not stored yet, and give the agent only its name:",
		Instead:  keep,
	}}
}

// AuditBypass records a change to the bypass. The reason is free text, so it is
// masked, and left out if that cannot be done.
func AuditBypass(change, reason, dir string) error {
	if reason != "" {
		if known, err := broker.Load(broker.Scope{Dirs: []string{dir}, Shapes: true}); err == nil {
			change += ": " + known.Matcher().Masked(reason)
		}
	}
	return guard.Audit(guard.Record{Event: "bypass", Outcome: guard.Bypassed, Note: change})
}
