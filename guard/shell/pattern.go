package shell

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Among reports whether word is one of the choices, which are separated by |.
// In a choice, * stands for any text.
func Among(word, choices string) bool {
	// Every table is searched through this, so most choices get a look at their first byte only.
	for word != "" && choices != "" {
		end := strings.IndexByte(choices, '|')
		if end < 0 {
			end = len(choices)
		}
		if (choices[0] == word[0] || choices[0] == '*') && fits(word, choices[:end]) {
			return true
		}
		choices = choices[min(end+1, len(choices)):]
	}
	return false
}

// Index returns the place of the first of words that is among the choices, or -1.
func Index(words []string, choices string) int {
	return slices.IndexFunc(words, func(word string) bool { return Among(word, choices) })
}

// Any reports whether one of words is among the choices.
func Any(words []string, choices string) bool { return Index(words, choices) >= 0 }

func fits(word, pattern string) bool {
	if last := len(pattern) - 1; last < 0 || pattern[last] != '*' && pattern[last] != word[len(word)-1] {
		return false
	}
	first, pattern, wild := strings.Cut(pattern, "*")
	word, ok := strings.CutPrefix(word, first)
	if !ok || !wild {
		return ok && word == ""
	}
	for {
		piece, rest, more := strings.Cut(pattern, "*")
		if !more {
			return strings.HasSuffix(word, piece)
		}
		if _, word, ok = strings.Cut(word, piece); !ok {
			return false
		}
		pattern = rest
	}
}

// Match reports whether the command fits a pattern, and returns the arguments
// after the last subcommand. A pattern is the program's name and then any of
// these, each of which may list choices as Among does:
//
//	word       the next subcommand; flags and their values may come before it
//	-f|--flag  a flag that is given
//	-o=json    a flag with this value
//	~word      an argument anywhere, compared in lower case
//	$          no operand follows
//	!…         any of the last four, negated
func (c *Command) Match(pattern string) (rest []string, ok bool) {
	if end := strings.IndexByte(pattern, ' '); end < 0 {
		return c.Args, Among(c.Name, pattern)
	} else if !Among(c.Name, pattern[:end]) {
		return nil, false
	}
	_, pattern, _ = strings.Cut(pattern, " ")
	rest = c.Args
	for element := range strings.FieldsSeq(pattern) {
		element, negated := strings.CutPrefix(element, "!")
		switch element[0] {
		case '-':
			names, values, valued := strings.Cut(element, "=")
			if valued {
				ok = Any(Parse(c.Args, names).Values(names), values)
			} else {
				ok = Parse(c.Args, "").Has(names)
			}
		case '~':
			ok = slices.ContainsFunc(c.Args, func(arg string) bool {
				return Among(strings.ToLower(arg), element[1:])
			})
		case '$':
			_, more := afterSubcommand(rest, "")
			ok = !more
		default:
			rest, ok = afterSubcommand(rest, element)
		}
		if ok == negated {
			return nil, false
		}
	}
	return rest, true
}

// Is reports whether the command fits a pattern, as for Match.
func (c *Command) Is(pattern string) bool {
	_, ok := c.Match(pattern)
	return ok
}

// afterSubcommand needs no list of a program's flags: a word that follows a
// flag, and is not the one wanted, is taken for that flag's value. With no
// choices, any other word will do.
func afterSubcommand(args []string, choices string) ([]string, bool) {
	for i, arg := range args {
		switch {
		case isFlag(arg):
		case Among(arg, choices):
			return args[i+1:], true
		case i == 0 || !isFlag(args[i-1]) || strings.Contains(args[i-1], "="):
			return args[i+1:], choices == ""
		}
	}
	return nil, false
}

// CheckChoices says what is wrong with a list for Among, if anything. Tests ask it of each table.
func CheckChoices(choices string) error {
	seen := map[string]bool{}
	for choice := range strings.SplitSeq(choices, "|") {
		if choice == "" || choice != strings.TrimSpace(choice) || seen[choice] {
			return fmt.Errorf("%q has the empty, padded or repeated choice %q", choices, choice)
		}
		seen[choice] = true
	}
	return nil
}

// CheckFlags is CheckChoices for a list of flags, which may be empty.
func CheckFlags(flags string) error {
	if flags == "" {
		return nil
	}
	if slices.ContainsFunc(strings.Split(flags, "|"), func(flag string) bool { return !isFlag(flag) }) {
		return fmt.Errorf("%q has a choice that is no flag", flags)
	}
	return CheckChoices(flags)
}

// CheckPattern says what is wrong with a pattern for Match, if anything.
func CheckPattern(pattern string) error {
	var faults []error
	for element := range strings.SplitSeq(pattern, " ") {
		element, negated := strings.CutPrefix(element, "!")
		switch word, anywhere := strings.CutPrefix(element, "~"); {
		case element == "$":
		case isFlag(element):
			flags, _, _ := strings.Cut(element, "=")
			faults = append(faults, CheckFlags(flags))
		case anywhere && word != strings.ToLower(word):
			faults = append(faults, fmt.Errorf("%q has capitals, so it fits nothing", element))
		case !anywhere && (negated || strings.Contains(word, "|-")):
			faults = append(faults, fmt.Errorf("%q is neither a subcommand nor a flag", element))
		default:
			faults = append(faults, CheckChoices(word))
		}
	}
	return errors.Join(faults...)
}
