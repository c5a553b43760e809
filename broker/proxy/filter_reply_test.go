package proxy

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// A replyForm writes a reply that says "hello", and then calls a tool with each of the arguments.
type replyForm struct {
	write func(arguments ...string) string
	// wantsCalls is in a reply after which the client waits for results.
	wantsCalls string
}

func quoted(text string) string {
	spelled, _ := json.Marshal(text)
	return string(spelled)
}

func stream(events ...string) string { return "data: " + strings.Join(events, "\n\ndata: ") + "\n\n" }

// streamed has each call's arguments come a character at a time. # stands for its number.
func streamed(opening, start, piece, end string, closing ...string) func(...string) string {
	return func(arguments ...string) string {
		events := []string{opening}
		for i, text := range arguments {
			fill := strings.NewReplacer("#", fmt.Sprint(i+1), "WHOLE", quoted(text)).Replace
			events = append(events, fill(start))
			for _, character := range text {
				events = append(events, strings.Replace(fill(piece), "PIECE", quoted(string(character)), 1))
			}
			events = append(events, fill(end))
		}
		return stream(append(events, closing...)...)
	}
}

// plain puts the calls in place of CALLS.
func plain(reply, call string) func(...string) string {
	return func(arguments ...string) string {
		var calls []string
		for i, text := range arguments {
			fill := strings.NewReplacer("#", fmt.Sprint(i+1), "WHOLE", quoted(text), "OBJECT", text)
			calls = append(calls, fill.Replace(call))
		}
		return strings.Replace(reply, "CALLS", strings.Join(calls, ","), 1)
	}
}

const (
	responsesItem = `{"type":"function_call","id":"fc#","call_id":"c#","name":"tool#","arguments":WHOLE}`
	geminiReply   = `{"candidates":[{"content":{"parts":[{"text":"hello"},CALLS]},"finishReason":"STOP"}]}`
	geminiCall    = `{"functionCall":{"name":"tool#","args":OBJECT}}`
)

var replyForms = map[string]replyForm{
	"messages": {plain(`{"type":"message","content":[{"type":"text","text":"hello"},CALLS],"stop_reason":"tool_use"}`,
		`{"type":"tool_use","name":"tool#","input":OBJECT}`), `"stop_reason":"tool_use"`},
	"messages, streamed": {streamed(`{"type":"content_block_delta","index":0,"delta":{"text":"hello"}}`,
		`{"type":"content_block_start","index":#,"content_block":{"type":"tool_use","name":"tool#","input":{}}}`,
		`{"type":"content_block_delta","index":#,"delta":{"partial_json":PIECE}}`,
		`{"type":"content_block_stop","index":#}`,
		`{"type":"message_delta","delta":{"stop_reason":"tool_use"}}`), `"stop_reason":"tool_use"`},
	"completions": {plain(
		`{"choices":[{"message":{"content":"hello","tool_calls":[CALLS]},"finish_reason":"tool_calls"}]}`,
		`{"id":"c#","function":{"name":"tool#","arguments":WHOLE}}`), `"finish_reason":"tool_calls"`},
	"completions, streamed": {streamed(`{"choices":[{"index":0,"delta":{"content":"hello"}}]}`,
		`{"choices":[{"index":0,"delta":{"tool_calls":[{"index":#,"id":"c#","function":{"name":"tool#"}}]}}]}`,
		`{"choices":[{"index":0,"delta":{"tool_calls":[{"index":#,"function":{"arguments":PIECE}}]}}]}`,
		`{"choices":[]}`,
		`{"choices":[{"index":0,"delta":{},"finish_reason":"tool_calls"}]}`, `[DONE]`), `"finish_reason":"tool_calls"`},
	"completions, with no index": {streamed(`{"choices":[{"delta":{"content":"hello"}}]}`,
		`{"choices":[{"delta":{"tool_calls":[{"id":"c#","function":{"name":"tool#"}}]}}]}`,
		`{"choices":[{"delta":{"tool_calls":[{"function":{"arguments":PIECE}}]}}]}`,
		`{"choices":[]}`, `[DONE]`), "tool_calls"},
	"responses": {plain(`{"output":[{"content":[{"text":"hello"}]},CALLS]}`, responsesItem), "function_call"},
	"responses, streamed": {streamed(`{"type":"response.output_text.delta","output_index":0,"delta":"hello"}`,
		`{"type":"response.output_item.added","output_index":#,"item":{"type":"function_call","name":"tool#"}}`,
		`{"type":"response.function_call_arguments.delta","output_index":#,"delta":PIECE}`,
		`{"type":"response.output_item.done","output_index":#,"item":`+responsesItem+`}`), "function_call"},
	"responses, repeated at the end": {func(arguments ...string) string {
		done := plain("CALLS", `{"type":"response.output_item.done","item":`+responsesItem+"}\n\ndata: ")(arguments...)
		end := plain(`{"type":"response.completed","response":{"output":[CALLS]}}`, responsesItem)(arguments...)
		return stream(`{"type":"response.output_text.delta","delta":"hello"}`, strings.ReplaceAll(done, " ,", " ")+end)
	}, "function_call"},
	"gemini":            {plain(geminiReply, geminiCall), "functionCall"},
	"gemini, in a list": {plain("\n["+geminiReply+"]", geminiCall), "functionCall"},
	"gemini, streamed":  {plain("data: {\"response\":"+geminiReply+"}\r\n\r\n", geminiCall), "functionCall"},
}

// answered returns a reply as the client gets it, after a request that held the value.
func (r *filterRig) answered(reply string) string {
	r.reply = func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, reply) }
	_, text := r.post(r.url, `["`+testValue+`"]`)
	for line := range strings.Lines(text) {
		data := strings.TrimSpace(strings.TrimPrefix(line, "data:"))
		if strings.HasPrefix(data, "{") && !gjson.Valid(data) {
			r.Errorf("not JSON: %s", data)
		}
	}
	return text
}

func TestFilterKeepsBackACallThatHoldsAMarker(t *testing.T) {
	const harmless = `{"text":"«bonjour» to API_TOKEN, and to anyone else who is here"}`
	for name, form := range replyForms {
		t.Run(name, func(t *testing.T) {
			r := newFilterRig(t)
			for _, arguments := range []string{
				`{"text":"a «API_TOKEN» b"}`, `{"a":["\u00abAPI\u005fTOKEN\u00BB"]}`,
				`{"js":"f('\\xabAPI_TOKEN\\u{bb}')"}`,
			} {
				got := r.answered(form.write(arguments))
				isSaid := strings.Contains(got, "hello") && strings.Contains(got, "because it holds "+testMarker)
				if !isSaid || strings.Contains(got, `"name":"tool`) || strings.Contains(got, form.wantsCalls) {
					t.Errorf("%s became %s", arguments, got)
				}
			}
			got := r.answered(form.write(harmless, `{"a":"«API_TOKEN»"}`, harmless))
			hasLater := strings.Contains(got, "tool2") || strings.Contains(got, "tool3")
			if hasLater || !strings.Contains(got, "tool1") || !strings.Contains(got, form.wantsCalls) {
				t.Errorf("only the first of three calls should pass: %s", got)
			}
			got = r.answered(form.write(harmless, harmless))
			if withoutBeats(got) != withoutBeats(form.write(harmless, harmless)) {
				t.Errorf("harmless calls became %s", got)
			}
			r.hooked, r.written = true, ""
			if reply := form.write(`{"a":"«API_TOKEN» mine"}`); r.answered(reply) != reply {
				t.Error("with hooks the call was changed")
			}
			if !strings.Contains(r.written, "hello") || !strings.Contains(r.written, "«API_TOKEN» mine") {
				t.Errorf("the model wrote %q", r.written)
			}
		})
	}
}

func withoutBeats(text string) (rest string) {
	for event := range strings.SplitAfterSeq(text, "\n\n") {
		if !strings.HasPrefix(event, "event: ") && !strings.Contains(event, `"finish_reason":null`) {
			rest += event
		}
	}
	return rest
}

func TestFilterBarsAMarkerThatARequestCameWith(t *testing.T) {
	r := newFilterRig(t)
	reply := replyForms["messages"].write(`{"a":"«API_TOKEN»"}`)
	r.reply = func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, reply) }
	if _, got := r.post(r.url, "{}"); got != reply {
		t.Errorf("a marker that the model never saw: %s", got)
	}
	if _, got := r.post(r.url, `["in short, «API_TOKEN»"]`); strings.Contains(got, "tool_use") {
		t.Errorf("a marker from a summary: %s", got)
	}
}

func TestFilterStreamsTextAsItComes(t *testing.T) {
	r, read := newFilterRig(t), make(chan struct{})
	defer close(read)
	first := stream(`{"type":"content_block_delta","index":0,"delta":{"text":"hello"}}`)
	r.reply = func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, first)
		w.(http.Flusher).Flush()
		<-read
	}
	reply := r.open(r.url, `["`+testValue+`"]`) //nolint:bodyclose // as the test ends
	line, err := bufio.NewReader(reply.Body).ReadString('\n')
	if err != nil || line+"\n" != first {
		t.Errorf("%q, %v", line, err)
	}
}
