package proxy

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sec/sec/mask/jsonmask"
)

// The places in a request that are not masked. They go by the whole path, where * is any element,
// so that a tool's arguments or result cannot pass for one.
const (
	// opaquePaths have what the API made and wants back, and the client's logins to remote tools.
	opaquePaths = `
		messages.*.content.*.id messages.*.content.*.tool_use_id
		messages.*.content.*.encrypted_content messages.*.content.*.content.*.encrypted_content
		messages.*.content.*.citations.*.encrypted_index mcp_servers.*.authorization_token

		messages.*.tool_call_id messages.*.tool_calls.*.id messages.*.tool_calls.*.extra_content
		messages.*.reasoning_opaque messages.*.reasoning_text
		messages.*.reasoning_details.*.data messages.*.thinking_blocks.*.data

		input.*.id input.*.call_id input.*.encrypted_content previous_response_id prompt_cache_key
		tools.*.authorization tools.*.headers

		contents.*.parts.*.thoughtSignature contents.*.parts.*.thought_signature
		contents.*.parts.*.functionCall.id contents.*.parts.*.functionResponse.id
		request.contents.*.parts.*.thoughtSignature
		request.contents.*.parts.*.functionCall.id request.contents.*.parts.*.functionResponse.id`
	// signaturePaths, unless they are empty, sign the whole object round them, which the model wrote.
	signaturePaths = `
		messages.*.content.*.signature messages.*.reasoning_details.*.signature messages.*.thinking_blocks.*.signature
		messages.*.content.*.data`
	// clientsBlocks are the types of object that are the client's own words, whatever else they hold.
	clientsBlocks = "text tool_result document"
)

// A place is a node in the tree of those paths.
type place struct {
	below                 map[string]*place
	isOpaque, isSignature bool
}

var sparedPlaces = sync.OnceValue(func() *place {
	root := &place{}
	for path := range strings.FieldsSeq(opaquePaths) {
		root.at(path).isOpaque = true
	}
	for path := range strings.FieldsSeq(signaturePaths) {
		root.at(path).isSignature = true
	}
	return root
})

func (p *place) at(path string) *place {
	for key := range strings.SplitSeq(path, ".") {
		if p.below == nil {
			p.below = map[string]*place{}
		}
		if p.below[key] == nil {
			p.below[key] = &place{}
		}
		p = p.below[key]
	}
	return p
}

var errNotJSON = errors.New("its body is not JSON, so it cannot be masked")

// lenientDecoder takes what JavaScript writes, such as half a surrogate pair.
func lenientDecoder(r io.Reader) *jsontext.Decoder {
	return jsontext.NewDecoder(r, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// sparedIn returns the parts of a request's body that must not change. It fails unless that is JSON, or empty.
func sparedIn(body []byte) ([]jsonmask.Span, error) {
	if len(body) == 0 {
		return nil, nil
	}
	s := sparer{Decoder: lenientDecoder(bytes.NewBuffer(body))}
	if _, err := s.value(sparedPlaces()); err != nil {
		return nil, errNotJSON
	}
	if _, err := s.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errNotJSON
	}
	return s.spans, nil
}

type sparer struct {
	*jsontext.Decoder
	spans []jsonmask.Span
}

// value reads the next value, which is at p, or off the tree if that is nil. It reports whether that is a signature.
func (s *sparer) value(p *place) (signs bool, err error) {
	isContainer := s.PeekKind() == '{' || s.PeekKind() == '['
	if isContainer && p != nil && p.below != nil {
		return false, s.container(p)
	}
	value, err := s.ReadValue()
	if err != nil || p == nil {
		return false, err
	}
	if end := int(s.InputOffset()); p.isOpaque {
		s.spans = append(s.spans, jsonmask.Span{Start: end - len(value), End: end})
	}
	return p.isSignature && value.Kind() == '"' && len(value) > len(`""`), nil
}

func (s *sparer) container(p *place) error {
	opening, err := s.ReadToken()
	if err != nil {
		return err
	}
	isObject, start, earlier, signed := opening.Kind() == '{', int(s.InputOffset()), len(s.spans), false
	isClients := false
	for !slices.Contains([]jsontext.Kind{'}', ']'}, s.PeekKind()) {
		key := "*"
		if isObject {
			name, err := s.ReadToken()
			if err != nil {
				return err
			}
			key = name.String()
		}
		if key == "type" && s.PeekKind() == '"' {
			kind, err := s.ReadToken()
			if err != nil {
				return err
			}
			isClients = slices.Contains(strings.Fields(clientsBlocks), kind.String())
			continue
		}
		signs, err := s.value(p.below[key])
		if err != nil {
			return err
		}
		signed = signed || signs
	}
	if signed && !isClients {
		s.spans = append(s.spans[:earlier], jsonmask.Span{Start: start, End: int(s.InputOffset())})
	}
	_, err = s.ReadToken()
	return err
}
