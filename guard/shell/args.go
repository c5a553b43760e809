package shell

import (
	"slices"
	"strings"
	"unicode"
)

// Options is a command's arguments, read as getopt reads them.
type Options struct {
	Operands []string
	// Dashes is the number of operands that came before "--", or -1.
	Dashes int
	flags  []flag
}

type flag struct{ name, value string }

// Parse reads arguments. valued lists the flags that take a value, as "-o|--output".
func Parse(args []string, valued string) Options { return parseOptions(args, valued, len(args)) }

// ParseLeading is Parse for a program whose own flags end at its first operand.
func ParseLeading(args []string, valued string) Options { return parseOptions(args, valued, 0) }

// parseOptions takes all that follows the given number of operands as it stands.
func parseOptions(args []string, valued string, operands int) Options {
	o := Options{Dashes: -1}
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "--" {
			o.Dashes, o.Operands = len(o.Operands), append(o.Operands, args[i+1:]...)
			break
		}
		if isFlag(arg) {
			if o.readFlag(arg, valued) && i+1 < len(args) {
				i++
				o.flags[len(o.flags)-1].value = args[i]
			}
			continue
		}
		if len(o.Operands) == operands {
			o.Operands = append(o.Operands, args[i:]...)
			break
		}
		o.Operands = append(o.Operands, arg)
	}
	return o
}

// maxCluster is the most one-letter flags that people run together.
const maxCluster = 12

// readFlag reports whether the flag's value is the next argument.
func (o *Options) readFlag(arg, valued string) (needsValue bool) {
	name, value, attached := strings.Cut(arg, "=")
	if len(arg) == 3 && attached { // cut -d=
		value = "="
	}
	takesValue := Among(name, valued)
	// One dash may start a long name (-raw) or a cluster (-rf), so both are noted.
	o.flags = append(o.flags, flag{name, value})
	if takesValue || arg[1] == '-' || len(name) == 2 {
		return takesValue && !attached
	}
	for i := 1; i < min(len(arg), maxCluster) && isAlphanumeric(arg[i]); i++ {
		letter := "-" + arg[i:i+1]
		if Among(letter, valued) {
			o.flags = append(o.flags, flag{letter, arg[i+1:]})
			return i+1 == len(arg)
		}
		o.flags = append(o.flags, flag{name: letter})
	}
	return false
}

func isFlag(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

func isAlphanumeric(c byte) bool { return unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c)) }

// Has reports whether one of the named flags is given, and not as --flag=false.
func (o Options) Has(names string) bool {
	return slices.ContainsFunc(o.flags, func(f flag) bool { return Among(f.name, names) && f.value != "false" })
}

// Values returns the values of the named flags.
func (o Options) Values(names string) (values []string) {
	for _, f := range o.flags {
		if f.value != "" && Among(f.name, names) {
			values = append(values, f.value)
		}
	}
	return values
}

// Value returns the last value of the named flags, or "".
func (o Options) Value(names string) string {
	if values := o.Values(names); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Operand returns operand i, or "". A negative i counts from the end.
func (o Options) Operand(i int) string {
	if i < 0 {
		i += len(o.Operands)
	}
	if i < 0 || i >= len(o.Operands) {
		return ""
	}
	return o.Operands[i]
}
