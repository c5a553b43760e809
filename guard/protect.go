package guard

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/scrub"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/jsonmask"
)

// These stand for the rule where a refusal takes the place of masking.
const (
	PromptRule   = "secret-in-prompt"
	LongReadRule = "secret-in-long-read"
)

// Protect is sec's own check. It loads the secrets even for a call that the
// rules alone could judge: a tool whose result cannot be masked must not run.
func Protect(ctx context.Context, e *Event, policy rules.Policy) (reply Reply, err error) {
	if e.Kind == Other {
		return Reply{Outcome: Unscanned}, nil
	}
	secrets, err := Load(e.Project, e.Dir, policy.Settings)
	if err != nil {
		return reply, err
	}
	switch e.Kind {
	case ToolCall:
		reply = judge(e, policy, secrets)
	case Reading:
		reply = maskContent(e, secrets)
	case Prompt:
		reply = refuseSecret(e, secrets)
	case SessionStart:
		reply.Context = briefing(secrets)
	}
	reply.scrub(ctx, e.Files, secrets)
	if e.Kind == ToolCall || e.Kind == SessionStart {
		// The command that follows may run where the key cannot be mended, and has no way to say so.
		reply.Degrade(broker.PrepareMachineKey())
		for _, problem := range rules.Problems(policy.Settings) {
			reply.Notices = append(reply.Notices, "sec: ignored in the settings: "+problem.Error())
		}
	}
	for _, fault := range secrets.Faults() {
		reply.Degrade(fault)
	}
	return reply, nil
}

// Degrade shows the person a fault that did not stop the check, and has it audited. A nil fault is none.
func (r *Reply) Degrade(fault error) {
	if fault != nil {
		r.Outcome, r.Notices = Degraded, append(r.Notices, hint.Text(fault))
	}
}

func judge(e *Event, policy rules.Policy, secrets *Secrets) Reply {
	verdict := policy.Judge(e.Call)
	if verdict.Decision != rules.Deny {
		if refusal, ok := markerRefusal(e, secrets); ok {
			if refusal = policy.JudgeWith([]rules.Verdict{refusal}, e.Call); refusal.Decision > verdict.Decision {
				verdict = refusal
			}
		}
	}
	if verdict.Decision != rules.Deny && e.SentAhead != nil {
		if found := secrets.KnownOnly().Find(e.SentAhead); len(found) > 0 {
			verdict = rules.Verdict{
				Decision: rules.Deny,
				Rule:     LongReadRule,
				Reason:   "these lines hold " + mask.Marker(found[0].Name) + ", and the client would send so long a text unmasked to have its tokens counted.",
				Advice:   "Read under 10 KB at a time, with offset and limit. Or print the file with a command, whose output is masked:",
				Instead:  "cat " + ShellQuote(e.Target()),
			}
		}
	}
	if verdict.Decision == rules.Pass {
		return Reply{}
	}
	if _, lifted := LiftedUntil(); lifted {
		return Reply{Outcome: Bypassed, Verdict: rules.Verdict{Rule: verdict.Rule}}
	}
	// A reason may name a file, and a file's name may hold a value.
	for _, text := range []*string{&verdict.Reason, &verdict.Advice, &verdict.Instead} {
		*text = scrub.String(*text, secrets.KnownOnly())
	}
	if verdict.Bypassed {
		return Reply{Outcome: Bypassed, Verdict: verdict}
	}
	return Reply{Verdict: verdict}
}

func (s *Secrets) matcher(knownOnly bool) *mask.Matcher {
	if knownOnly {
		return s.KnownOnly()
	}
	return s.Matcher()
}

func maskContent(e *Event, secrets *Secrets) Reply {
	options := e.JSON
	options.Cut = e.Cut
	masked := jsonmask.MaskChecked(e.Content, secrets.matcher(e.KnownOnly), options)
	reply := Reply{Content: masked.JSON, Names: masked.Names, Outcome: Empty}
	switch {
	case masked.JSON != nil:
		reply.Outcome = Found
	case masked.SkippedMedia:
		reply.Outcome = Unscanned
	case masked.HasText:
		reply.Outcome = Clean
	}
	return reply
}

// refuseSecret stands in for masking, so a timed bypass does not lift it.
func refuseSecret(e *Event, secrets *Secrets) Reply {
	reply := maskContent(e, secrets)
	if reply.Content == nil {
		return reply
	}
	markers := make([]string, len(reply.Names))
	for i, name := range reply.Names {
		markers[i] = mask.Marker(name)
	}
	return Reply{Names: reply.Names, Verdict: rules.Verdict{
		Decision: rules.Deny,
		Rule:     PromptRule,
		Reason:   fmt.Sprintf("the prompt was not sent, because it holds a secret (%s).", hint.List(markers, 5)),
		Advice:   "Store the secret from a terminal if it is not stored yet, and give the agent only its name:",
		Instead:  "sec put NAME",
	}}
}

func briefing(secrets *Secrets) string {
	stored := "No secret is stored yet."
	if names := secrets.Usable(); len(names) > 0 {
		stored = "Stored names (`sec ls`): " + hint.List(names, 60) + "."
	} else if len(secrets.Skipped) > 0 {
		stored = "This machine has no key for the store, so no name can be used; `sec doctor` tells the person how to get one."
	}
	return "sec keeps secrets out of this conversation. " + stored + `
To use one, name it: sec run -s NAME -- COMMAND. Where a shell must expand it: sec run -s NAME -- sh -c 'curl -H "Authorization: Bearer $NAME" URL'.
A marker such as «NAME» or «kind:1a2b3c4d» stands for a real value that is still in place. Never write a marker to a file or a command; edit the lines round it.
For a missing secret, ask the person to run ` + "`sec put NAME`" + ` in a terminal. Never ask them to paste it.`
}

// scrub masks files in place. What the model reads of one is masked anyway, so a failure only degrades the reply.
func (r *Reply) scrub(ctx context.Context, files []File, secrets *Secrets) {
	for _, file := range files {
		if ctx.Err() != nil {
			return
		}
		names, err := file.scrub(secrets.matcher(file.KnownOnly))
		if len(names) > 0 && r.Outcome != Degraded {
			r.Outcome = Found
		}
		r.Names = append(r.Names, names...)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			r.Degrade(hint.With(fmt.Errorf("cannot mask %q: %w", file.Path, err), "`sec sweep` shows what it holds"))
		}
	}
	slices.Sort(r.Names)
	r.Names = slices.Compact(r.Names)
}

// scrub leaves alone a link and a credential's real home: a marker there would be the loss of a value.
func (f File) scrub(m *mask.Matcher) (names []string, err error) {
	info, err := os.Lstat(f.Path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || rules.CredentialFile(f.Path, nil) {
		return nil, errors.New("it is not a file of the client's own")
	}
	if f.Lock != nil {
		unlock, err := f.Lock(f.Path)
		if err != nil {
			return nil, err
		}
		defer unlock()
	}
	return scrub.File(f.Path, m)
}
