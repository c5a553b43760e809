package guard

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/hint"
)

const (
	// MaxInput is the size of the largest event that a hook judges.
	MaxInput = 256 << 20
	// DefaultDeadline is how long a hook may take, its input included.
	DefaultDeadline = 8 * time.Second
	// FailureRule stands for the rule in a refusal that a failure caused.
	FailureRule = "hook-failed"
)

// A Check decides about an event. Its error is shown to the person and the
// model, so it must not quote the event.
type Check func(ctx context.Context, e *Event) (Reply, error)

// A Role says what becomes of an event when its check fails.
type Role int

// The roles of a check. In each of them a failure is audited and shown to the person.
const (
	Protecting Role = iota // calls and prompts are refused, and results withheld
	Validating             // calls and prompts are refused, and results pass
	Logging                // everything passes
)

// A Hook is a check and the client that it answers.
type Hook struct {
	Client Client
	Check  Check
	Role   Role
	// Deadline must be shorter than the client's timeout. Zero means DefaultDeadline.
	Deadline time.Duration
}

// Main runs the hook on standard input and output, and exits. Whatever the check
// prints through os.Stdout goes to standard error, so that it cannot spoil the reply.
func (h Hook) Main() {
	out := os.Stdout
	os.Stdout = os.Stderr
	err := h.Run(os.Stdin, out)
	if err == nil {
		os.Exit(0)
	}
	fmt.Fprintln(os.Stderr, hint.Text(err))
	if h.Role == Logging {
		os.Exit(1)
	}
	output, status := h.Client.Refuse(hint.Text(err))
	_, _ = out.Write(output)
	os.Exit(status)
}

// Run reads one event, appends one record to the audit log, and writes the reply
// in one piece. A check that fails, panics or overruns the deadline is answered
// for, according to the Role. Run returns an error only if no answer was
// possible: the input was no event at all, or out could not be written.
func (h Hook) Run(in io.Reader, out io.Writer) (err error) {
	defer func() {
		if recover() != nil {
			err = errPanic
		}
	}()
	e, reply, failure := h.decide(in)
	traits := h.Client.Traits()
	record := Record{Agent: traits.Agent}
	if failure != nil {
		record.Cause = causeOf(failure)
		reply = h.failed(e, failure)
	}
	if traits.CannotAsk {
		reply.refuseQuestion()
	}
	record.describe(e, reply)
	if err := Audit(record); err != nil {
		reply.Notices = append(reply.Notices, hint.Text(err))
	}
	if e == nil {
		if SwitchedOff() {
			return nil
		}
		return hint.With(failure, "%s", WayOut())
	}
	_, err = out.Write(h.Client.Encode(e, reply))
	return err
}

// A panic's value is never shown, as it may quote the event.
var (
	errPanic    = errors.New("the hook crashed")
	errDeadline = errors.New("the hook ran out of time")
	errInput    = errors.New("the hook's input cannot be read")
)

// decide reads the event and checks it, within the deadline.
func (h Hook) decide(in io.Reader) (*Event, Reply, error) {
	ctx, cancel := context.WithTimeout(context.Background(), cmp.Or(h.Deadline, DefaultDeadline))
	defer cancel()
	type answer struct {
		reply Reply
		err   error
	}
	var event atomic.Pointer[Event]
	done := make(chan answer, 1)
	go func() {
		a := answer{err: errPanic}
		defer func() {
			_ = recover()
			done <- a
		}()
		e, err := h.read(in)
		event.Store(e)
		if err != nil {
			a.err = fmt.Errorf("%w: %w", errInput, err)
			return
		}
		if SwitchedOff() {
			a = answer{reply: offReply(e)}
			return
		}
		// The check gets a copy: it may still be running when a failure is answered.
		a.reply, a.err = h.Check(ctx, new(*e))
	}()
	select {
	case a := <-done:
		return event.Load(), a.reply, a.err
	case <-ctx.Done():
		return event.Load(), Reply{}, errDeadline
	}
}

// read returns the event as far as it is known, even with an error.
func (h Hook) read(in io.Reader) (*Event, error) {
	const usual = 1 << 20
	input, err := io.ReadAll(io.LimitReader(in, usual))
	if len(input) == usual {
		// Memory costs nothing until it is touched, and a buffer that grows is copied.
		all := bytes.NewBuffer(append(make([]byte, 0, MaxInput+1+bytes.MinRead), input...))
		_, err = all.ReadFrom(io.LimitReader(in, MaxInput+1-usual))
		input = all.Bytes()
	}
	if len(input) > MaxInput {
		// A client that cannot finish writing does not read the reply.
		_, _ = io.Copy(io.Discard, in)
		err = fmt.Errorf("it is larger than %d MB", MaxInput>>20)
	}
	e, undecoded := h.Client.Decode(input)
	if err := cmp.Or(err, undecoded); err != nil {
		return e, err
	}
	return e, e.complete()
}

// failed answers for a check that could not.
func (h Hook) failed(e *Event, failure error) Reply {
	if SwitchedOff() {
		return Reply{Outcome: Bypassed}
	}
	why := hint.Text(failure) + "\n" + WayOut()
	reply := Reply{Outcome: Failed, Notices: []string{why}}
	switch {
	case e == nil || h.Role == Logging:
	case e.Kind == ToolCall || e.Kind == Prompt:
		reply.Verdict = rules.Verdict{Decision: rules.Deny, Rule: FailureRule, Reason: Unchecked, Advice: why}
		reply.Notices = nil
	case e.Kind == Reading && h.Role == Protecting:
		reply.Content = h.Client.Withheld(e, Unchecked+"\n"+why)
	}
	return reply
}

// Unchecked opens what is said in place of anything that a failure held back.
const Unchecked = "withheld, because sec could not check it for secrets."

// WayOut tells the person how to get past a failure.
func WayOut() string {
	return "For the person at the keyboard: `sec doctor` says how to mend this. " +
		"To switch sec off meanwhile, run in a terminal: touch " + hint.Quote(OffFile())
}

// causeOf sorts a failure for the audit log, which takes no text from a check.
func causeOf(failure error) string {
	switch {
	case errors.Is(failure, errPanic):
		return "panic"
	case errors.Is(failure, errDeadline), errors.Is(failure, context.DeadlineExceeded):
		return "deadline"
	case errors.Is(failure, errInput):
		return "input"
	}
	return "check"
}
