package shell

import (
	"slices"
	"strings"
)

// The flags of `sec run` and `sec wrap` that are known to take a value, and to take none.
// The CLI reads one dash as two.
const (
	SecValued   = "-s|--s|-file|--file|-stdin|--stdin|-store|--store|-env|--env|-env-file|--env-file"
	secSwitches = "-all|--all|-user|--user"
)

// sec follows the command that `sec run` or `sec wrap` starts, and reports whether there is one.
// The Observer is told of sec with its own arguments alone.
func (c *Command) sec(args []string) bool {
	starts := commandStarts(args)
	for _, start := range starts {
		own, child := *c, c.process()
		own.Args, child.inherited = c.Args[:len(c.Args)-len(args)+start], c.Inherited
		own.within(child, func() { child.Run(child.exportLeading(args[start:])) })
	}
	return len(starts) > 0
}

// commandStarts returns each place in args where sec's flags may end. A flag
// that is not known is read both with a value and without, so it hides nothing.
func commandStarts(args []string) (starts []int) {
	reached := map[int]bool{0: true}
	for i, arg := range args {
		switch {
		case !reached[i]:
		case arg == "--":
			starts = append(starts, i+1)
		case !isFlag(arg):
			starts = append(starts, i)
		case Among(arg, SecValued):
			reached[i+2] = true
		case Among(arg, secSwitches) || strings.Contains(arg, "="):
			reached[i+1] = true
		default:
			reached[i+1], reached[i+2] = true, true
		}
	}
	return slices.DeleteFunc(slices.Compact(starts), func(start int) bool { return start == len(args) })
}
