package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// parameter expands $name and ${…}. An array gives a value for each element.
func (sh *Shell) parameter(p *syntax.ParamExp) []string {
	values := sh.subject(p)
	if p.Names != 0 { // ${!PREFIX@}
		return strings.Fields(sh.capture(func(child *Shell) { child.Run([]string{"compgen", "-v"}) }))
	}
	measures := p.Length || p.Width || p.IsSet
	listsKeys := p.Excl && p.Index != nil
	if measures || listsKeys {
		return []string{Unknown}
	}
	value := strings.Join(values, " ")
	sh.walker.spend(len(value))
	if p.Excl || p.Flags != nil && strings.Contains(p.Flags.Value, "P") {
		value = sh.Get(value)
		values = []string{value}
	}
	switch {
	case p.Slice != nil || p.Modifiers != nil:
		return []string{Unknown + Secrets(value)}
	case p.Repl != nil:
		if pattern := sh.text(p.Repl.Orig); pattern == "*" || pattern == "?" && p.Repl.All {
			value = ""
		}
		return []string{Unknown + Secrets(value, sh.text(p.Repl.With))}
	case p.Exp == nil:
		return values
	}
	word := sh.text(p.Exp.Word)
	switch p.Exp.Op {
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		return []string{word}
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if value == "" || value == Unknown {
			return []string{word}
		}
		return []string{value + Secrets(word)}
	case syntax.RemLargeSuffix, syntax.RemSmallSuffix:
		if separator, ok := strings.CutSuffix(word, "*"); ok && len(separator) == 1 && separator != "/" {
			return []string{strings.TrimSuffix(Before(value, separator), "\n")}
		}
		return []string{trimmed(value, word, strings.TrimSuffix)}
	case syntax.RemLargePrefix, syntax.RemSmallPrefix:
		return []string{trimmed(value, word, strings.TrimPrefix)}
	}
	return values
}

func trimmed(value, pattern string, trim func(text, affix string) string) string {
	if strings.ContainsAny(pattern, "*?[") || !Known(pattern) {
		return Unknown + Secrets(value)
	}
	return trim(value, pattern)
}

// subject returns the values that an expansion starts from.
func (sh *Shell) subject(p *syntax.ParamExp) []string {
	if p.NestedParam != nil {
		return []string{sh.text(&syntax.Word{Parts: []syntax.WordPart{p.NestedParam}})}
	}
	if p.Param == nil {
		return nil
	}
	name := p.Param.Value
	position, err := strconv.Atoi(name)
	switch {
	case syntax.ValidName(name):
	case sh.params != nil && (name == "@" || name == "*"):
		return sh.params
	case sh.params != nil && err == nil && position > 0:
		return sh.params[min(position-1, len(sh.params)):min(position, len(sh.params))]
	default:
		return []string{Unknown}
	}
	values := sh.get(name)
	if index, ok := p.Index.(*syntax.Word); ok {
		if i, err := strconv.Atoi(sh.text(index)); err == nil && i >= 0 && i < len(values) {
			return values[i : i+1]
		}
	}
	return values
}

// assign carries out NAME=value, and returns the value.
func (sh *Shell) assign(a *syntax.Assign) string {
	if a.Name == nil {
		return ""
	}
	name := a.Name.Value
	values := []string{sh.walker.Assign(name, sh.text(a.Value))}
	if a.Array != nil {
		values = nil
		for _, element := range a.Array.Elems {
			if element.Value != nil {
				values = append(values, sh.fields(element.Value)...)
			}
		}
	}
	old, _ := sh.lookup(name)
	sh.walker.spend(len(old))
	switch {
	case a.Append && a.Array != nil || a.Index != nil:
		values = append(old[:len(old):len(old)], values...)
	case a.Append:
		values[0] = sh.Get(name) + values[0]
	case sh.Conditional() && len(values) == 1 && !HasSecret(values[0]):
		values[0] += Secrets(old...) // which it still holds if this does not run
	}
	sh.set(name, values...)
	value := strings.Join(values, " ")
	sh.walker.spend(len(value))
	return value
}

// declare follows export, declare, local and the like.
func (sh *Shell) declare(d *syntax.DeclClause) {
	words := []string{d.Variant.Value}
	for _, a := range d.Args {
		switch {
		case a.Name == nil:
			words = append(words, sh.fields(a.Value)...)
		case a.Naked:
			words = append(words, a.Name.Value)
		case a.Array != nil || a.Append:
			sh.trace(sh.out[2], sh.assign(a))
			words = append(words, Unknown+"=")
		default:
			words = append(words, a.Name.Value+"="+sh.assign(a))
		}
	}
	sh.trace(sh.out[2], words...)
	sh.Run(words)
}
