package store

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/getsops/sops/v3"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type jsonFormat struct{ indent string }

func (jsonFormat) parse(text string) (sops.TreeBranches, error) {
	if strings.Count(text, ",") > 4*maxItems {
		return nil, errTooComplex
	}
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true))
	root, err := fromJSON(decoder)
	if err == nil {
		if _, err = decoder.ReadToken(); errors.Is(err, io.EOF) {
			return sops.TreeBranches{root.(sops.TreeBranch)}, nil
		}
	}
	return nil, fmt.Errorf("it is not valid JSON near line %d", 1+strings.Count(text[:decoder.InputOffset()], "\n"))
}

func fromJSON(decoder *jsontext.Decoder) (any, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	switch kind := token.Kind(); kind {
	case '{', '[':
		parts := []any{}
		for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
			part, err := fromJSON(decoder)
			if err != nil {
				return nil, err
			}
			parts = append(parts, part)
		}
		if _, err := decoder.ReadToken(); err != nil || kind == '[' {
			return parts, err
		}
		branch := make(sops.TreeBranch, len(parts)/2)
		for i := range branch {
			branch[i] = sops.TreeItem{Key: parts[2*i], Value: parts[2*i+1]}
		}
		return branch, nil
	case '"':
		return token.String(), nil
	case '0':
		if whole, err := strconv.Atoi(token.String()); err == nil {
			return whole, nil
		}
		return strconv.ParseFloat(token.String(), 64)
	case 't', 'f':
		return token.Bool(), nil
	}
	return nil, nil
}

func (f jsonFormat) emit(branches sops.TreeBranches) (string, error) {
	var text strings.Builder
	encoder := jsontext.NewEncoder(&text,
		jsontext.WithIndent(f.indent), jsontext.AllowDuplicateNames(true), jsontext.EscapeForHTML(true))
	err := toJSON(encoder, branches[0])
	return text.String(), err
}

func toJSON(encoder *jsontext.Encoder, value any) error {
	var parts []any
	begin, end := jsontext.BeginArray, jsontext.EndArray
	switch value := value.(type) {
	case sops.TreeBranch:
		begin, end = jsontext.BeginObject, jsontext.EndObject
		for _, item := range value {
			parts = append(parts, item.Key, item.Value)
		}
	case []any:
		parts = value
	default:
		return json.MarshalEncode(encoder, value)
	}
	if err := encoder.WriteToken(begin); err != nil {
		return err
	}
	for _, part := range parts {
		if err := toJSON(encoder, part); err != nil {
			return err
		}
	}
	return encoder.WriteToken(end)
}
