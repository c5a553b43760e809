package guard_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/claude"
	"github.com/sec/sec/guard/rules"
)

// A check of your own gets the deadline, the audit log and the refusal on failure.
// In a real hook, func main is just hook.Main().
func ExampleHook() {
	hook := guard.Hook{
		Client: claude.Client{},
		Role:   guard.Validating,
		Check: func(_ context.Context, e *guard.Event) (guard.Reply, error) {
			if e.Call.Kind == rules.Edit && strings.HasSuffix(e.Call.Path, ".pb.go") {
				verdict := rules.Verdict{Decision: rules.Deny, Rule: "generated", Reason: "edit the .proto file"}
				return guard.Reply{Verdict: verdict}, nil
			}
			return guard.Reply{}, nil
		},
	}
	event := `{"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": {"file_path": "api.pb.go"}}`
	var reply, indented bytes.Buffer
	if err := hook.Run(strings.NewReader(event), &reply); err != nil {
		os.Exit(2)
	}
	_ = json.Indent(&indented, reply.Bytes(), "", "  ")
	fmt.Println(&indented)
	// Output:
	// {
	//   "hookSpecificOutput": {
	//     "permissionDecision": "deny",
	//     "permissionDecisionReason": "sec: generated: edit the .proto file",
	//     "hookEventName": "PreToolUse"
	//   }
	// }
}
