package rules

import (
	"slices"
	"strings"

	"github.com/sec/sec/guard/shell"
)

// environmentDumps lists the commands that print every variable.
var environmentDumps = [...]string{
	"env|genv !--version",
	"systemctl show-environment",
	"launchctl export",
	"tmux show-environment|showenv $",
	"npm|pnpm|yarn run env",
	"yarn env",
	"direnv export|dump",
	"mise env",
	"make -p|--print-data-base",
	"ps -E",
	"nu ~$env",
	"php ~phpinfo();|phpinfo()",
}

// environment prints what the commands that show variables would, and reports whether c is one.
func (j *judge) environment(c *shell.Command) bool {
	o := shell.Parse(c.Args, "")
	asked := o.Operands
	all := slices.ContainsFunc(environmentDumps[:], c.Is)
	switch c.Name {
	case "printenv":
		all = len(asked) == 0 && !o.Has("--version")
	case "compgen":
		if o.Has("-e|-v|-A") {
			c.Print(j.mark(exposure{form: names}) + "\n")
		}
		return true
	case "set":
		all, asked = len(c.Args) == 0, nil
	case "export", "declare", "typeset":
		lists := len(c.Args) == 0 || o.Has("-p|-x")
		all = lists && len(asked) == 0 && !o.Has("-f|-F")
		if !o.Has("-p") {
			asked = nil
		}
	case "ps":
		all, asked = all || psShowsEnvironment(c.Args), nil
	default:
		asked = nil
	}
	if all && c.Cleared {
		c.Print(shell.Unknown + "=" + c.Exported + "\n")
	} else if all {
		c.Print(j.emit(environmentSecret(dumpEnvironment, "`"+c.Name+"`")))
	}
	for _, name := range asked {
		if c.Name != "printenv" {
			c.Print(name + "=")
		}
		c.Print(c.Get(name) + "\n")
	}
	return all || len(asked) > 0
}

// psShowsEnvironment reports whether ps is given BSD's option e. It has no dash: -e means every process.
func psShowsEnvironment(args []string) bool {
	switch {
	case len(args) == 0:
		return false
	case strings.Contains(args[0], "e") && !strings.HasPrefix(args[0], "-"), args[len(args)-1] == "e":
		return true
	}
	return shell.Any(args, "eww|-eww|wwe") && !shell.Parse(args, "").Has("-o")
}

func environmentSecret(rule, by string) exposure {
	leak := refusal(rule, by+" would print the whole environment, secrets included")
	return exposure{leak: leak, what: "the environment", form: pairs}
}
