package proxy

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// A dialect is one vendor's form of replies, streamed and plain.
type dialect interface {
	// read adds an event's prose and calls to the turn.
	read(t *turn, data gjson.Result) []site
	// refuse returns the data of the events that take e's place, once the turn has refused a call.
	refuse(t *turn, e event) []string
	// beat returns an event that says nothing.
	beat(like event) []byte
}

// dialectOf goes by the reply itself, since gateways serve any API under any path. It is nil for all else.
func dialectOf(data gjson.Result) dialect {
	switch kind := data.Get("type").Str; {
	case strings.HasPrefix(kind, "message"), strings.HasPrefix(kind, "content_block"):
		return messages{}
	case strings.HasPrefix(kind, "response."), data.Get("output").IsArray():
		return responses{}
	case data.Get("choices").IsArray():
		return completions{}
	case len(candidatesIn(data)) > 0:
		return gemini{}
	}
	return nil
}

// each yields the elements of the array at path, with their own paths.
func each(data gjson.Result, path string) func(yield func(string, gjson.Result) bool) {
	return func(yield func(string, gjson.Result) bool) {
		if list := data.Get(path); list.IsArray() {
			for i, element := range list.Array() {
				if !yield(fmt.Sprintf("%s.%d", path, i), element) {
					return
				}
			}
		}
	}
}

// set and without cannot fail, since their paths were found in data.
func set(data, path string, value any) string {
	data, _ = sjson.Set(data, path, value)
	return data
}

func without(data, path string) string {
	data, _ = sjson.Delete(data, path)
	return data
}

func encoded(events ...object) (data []string) {
	for _, e := range events {
		text, _ := json.Marshal(e)
		data = append(data, string(text))
	}
	return data
}

// refusedSites returns the last first, so that removing one does not move the others.
func (e event) refusedSites() []site {
	sites := slices.DeleteFunc(slices.Clone(e.sites), func(s site) bool { return s.refusal == "" })
	slices.Reverse(sites)
	return sites
}

// messages is Anthropic's Messages API.
type messages struct{}

func (messages) read(t *turn, data gjson.Result) (sites []site) {
	index := "block " + data.Get("index").Raw
	switch kind := data.Get("type").Str; {
	case kind == "content_block_start" && data.Get("content_block.type").Str == "tool_use":
		s := t.wholeCall(index, "", data.Get("content_block.input").Raw)
		s.open = true
		return []site{s}
	case strings.HasPrefix(kind, "content_block") && t.calls[index] != nil:
		c := t.call(index)
		c.streamed.WriteString(data.Get("delta.partial_json").Str)
		c.open = kind != "content_block_stop"
		return []site{{c, ""}}
	}
	t.prose.WriteString(data.Get("delta.text").Str)
	for _, list := range []string{"content", "message.content"} {
		for path, block := range each(data, list) {
			t.prose.WriteString(block.Get("text").Str)
			if block.Get("type").Str == "tool_use" {
				sites = append(sites, t.wholeCall("", path, block.Get("input").Raw))
			}
		}
	}
	return sites
}

func (messages) refuse(t *turn, e event) []string {
	data := e.data.Raw
	for _, s := range e.refusedSites() {
		switch kind, index := e.data.Get("type").Str, e.data.Get("index").Int(); kind {
		case "content_block_start":
			return encoded(
				object{"type": kind, "index": index, "content_block": object{"type": "text", "text": ""}},
				object{"type": "content_block_delta", "index": index,
					"delta": object{"type": "text_delta", "text": s.refusal}})
		case "content_block_delta":
			return nil
		case "message", "message_start":
			data = set(data, s.path, object{"type": "text", "text": s.refusal})
		}
	}
	for _, path := range []string{"stop_reason", "delta.stop_reason", "message.stop_reason"} {
		if !t.passed && e.data.Get(path).Str == "tool_use" {
			data = set(data, path, "end_turn")
		}
	}
	return []string{data}
}

func (messages) beat(like event) []byte { return like.with(`{"type":"ping"}`) }

// responses is OpenAI's Responses API.
type responses struct{}

// isClientCall leaves out the tools that the server runs itself.
func isClientCall(item gjson.Result) bool {
	tool, isCall := strings.CutSuffix(item.Get("type").Str, "_call")
	servers := []string{"web_search", "file_search", "code_interpreter", "image_generation", "mcp"}
	return isCall && !slices.Contains(servers, tool)
}

func (responses) read(t *turn, data gjson.Result) (sites []site) {
	kind, index := data.Get("type").Str, data.Get("output_index").Raw
	// Servers differ in which of its names they give a call.
	item := data.Get("item")
	names := []string{index, data.Get("item_id").Raw, item.Get("id").Raw, item.Get("call_id").Raw}
	name := t.knownName(names...)
	switch {
	case isClientCall(item):
		s := t.wholeCall(name, "item", item.Raw)
		s.open = kind == "response.output_item.added"
		for _, name := range names {
			t.calls[name] = s.call
		}
		return []site{s}
	case name != "" && !item.Exists():
		c := t.call(name)
		c.streamed.WriteString(data.Get("delta").Str)
		if strings.HasSuffix(kind, ".done") {
			c.whole = append(c.whole, data.Raw)
		}
		return []site{{c, ""}}
	case kind == "response.output_text.delta":
		t.prose.WriteString(data.Get("delta").Str)
	}
	for _, list := range []string{"output", "response.output"} {
		for path, item := range each(data, list) {
			t.prose.WriteString(item.Get("content.0.text").Str)
			if isClientCall(item) {
				sites = append(sites, t.wholeCall(t.knownName(item.Get("call_id").Raw), path, item.Raw))
			}
		}
	}
	return sites
}

// knownName returns the first of names that a call has, or "".
func (t *turn) knownName(names ...string) string {
	for _, name := range names {
		if name != "" && t.calls[name] != nil {
			return name
		}
	}
	return ""
}

func (responses) refuse(_ *turn, e event) []string {
	data := e.data.Raw
	for _, s := range e.refusedSites() {
		if s.id == "" {
			s.id = "msg_" + rand.Text()
		}
		message := func(status string, content ...object) object {
			return object{"type": "message", "id": s.id, "role": "assistant", "status": status,
				"content": append([]object{}, content...)}
		}
		part := func(text string) object { return object{"type": "output_text", "text": text, "annotations": []any{}} }
		if s.path != "" && s.path != "item" {
			data = set(data, s.path, message("completed", part(s.refusal)))
			continue
		}
		if s.tell() == "" {
			return nil
		}
		events := []object{
			{"type": "response.output_item.added", "item": message("in_progress")},
			{"type": "response.content_part.added", "part": part("")},
			{"type": "response.output_text.delta", "delta": s.refusal},
			{"type": "response.output_text.done", "text": s.refusal},
			{"type": "response.content_part.done", "part": part(s.refusal)},
			{"type": "response.output_item.done", "item": message("completed", part(s.refusal))},
		}
		for _, added := range events {
			added["item_id"], added["content_index"] = s.id, 0
			added["output_index"] = e.data.Get("output_index").Int()
			added["sequence_number"] = e.data.Get("sequence_number").Int()
		}
		return encoded(events...)
	}
	return []string{data}
}

func (responses) beat(like event) []byte { return like.with(`{"type":"keepalive"}`) }

// completions is OpenAI's Chat Completions API, which most other vendors speak too.
type completions struct{}

func chatMessage(choice gjson.Result) string {
	if choice.Get("delta").Exists() {
		return "delta"
	}
	return "message"
}

func (completions) read(t *turn, data gjson.Result) (sites []site) {
	for path, choice := range each(data, "choices") {
		message, number := path+"."+chatMessage(choice), choice.Get("index").Raw+" "
		t.prose.WriteString(data.Get(message + ".content").Str)
		add := func(name, path string, arguments gjson.Result) {
			c := t.call(number + name)
			c.streamed.WriteString(arguments.String())
			c.open, sites = true, append(sites, site{c, path})
		}
		for path, piece := range each(data, message+".tool_calls") {
			name := piece.Get("index").Raw
			if name == "" && piece.Get("id").Str != "" {
				t.calls[number] = t.call(number + piece.Get("id").Raw) // what follows without an id belongs to it
			}
			add(name, path, piece.Get("[function.arguments,custom.input].0"))
		}
		if older := data.Get(message + ".function_call"); older.IsObject() {
			add("", message+".function_call", older.Get("arguments"))
		}
		if choice.Get("finish_reason").Str != "" {
			for name, c := range t.calls {
				c.open = c.open && !strings.HasPrefix(name, number)
			}
		}
	}
	return sites
}

func (completions) refuse(t *turn, e event) []string {
	data := e.data.Raw
	for _, s := range e.refusedSites() {
		data = without(data, s.path)
	}
	for path, choice := range each(e.data, "choices") {
		message, said := path+"."+chatMessage(choice), ""
		for _, s := range e.sites {
			if s.refusal != "" && strings.HasPrefix(s.path, message) {
				said += s.tell()
			}
		}
		if said != "" {
			data = set(data, message+".content", e.data.Get(message+".content").Str+"\n"+said)
		}
		if calls := gjson.Get(data, message+".tool_calls"); calls.IsArray() && len(calls.Array()) == 0 {
			data = without(data, message+".tool_calls")
		}
		if reason := choice.Get("finish_reason").Str; !t.passed && strings.Contains(reason, "_call") {
			data = set(data, path+".finish_reason", "stop")
		}
	}
	return []string{data}
}

func (completions) beat(like event) []byte {
	return like.with(set(like.data.Raw, "choices", []object{{"index": 0, "delta": object{}, "finish_reason": nil}}))
}

// gemini is Google's API. Under a Google login each reply has a wrapper, and a stream may come as one array.
type gemini struct{}

func candidatesIn(data gjson.Result) (paths []string) {
	replies := []string{""}
	if data.IsArray() {
		for i := range data.Array() {
			replies = append(replies, fmt.Sprintf("%d.", i))
		}
	}
	for _, reply := range replies {
		for _, list := range []string{"candidates", "response.candidates"} {
			for path := range each(data, reply+list) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func (gemini) read(t *turn, data gjson.Result) (sites []site) {
	const continued = "continued"
	for _, candidate := range candidatesIn(data) {
		for path, part := range each(data, candidate+".content.parts") {
			t.prose.WriteString(part.Get("text").Str)
			function := part.Get("functionCall")
			if !function.Exists() {
				continue
			}
			s := t.wholeCall(t.knownName(continued), path, function.Get("args").Raw)
			for _, piece := range each(function, "partialArgs") {
				s.streamed.WriteString(piece.Get("stringValue").Str)
			}
			delete(t.calls, continued)
			if s.open = function.Get("willContinue").Bool(); s.open {
				t.calls[continued] = s.call
			}
			sites = append(sites, s)
		}
	}
	return sites
}

func (gemini) refuse(_ *turn, e event) []string {
	data := e.data.Raw
	for _, s := range e.refusedSites() {
		data = set(data, s.path, object{"text": s.tell()})
	}
	return []string{data}
}

func (gemini) beat(event) []byte { return nil }
