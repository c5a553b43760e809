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
	"pwsh|powershell ~*env:|*env:\\|*getenvironmentvariables*",
	"cmd ~set",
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
		all = len(asked) == 0 && (len(c.Args) == 0 || o.Has("-p|-x")) && !o.Has("-f|-F")
		if !o.Has("-p") {
			asked = nil
		}
	case "ps": // only BSD's options, which have no dash, mean the environment by e
		all = all || len(c.Args) > 0 && strings.Contains(c.Args[0], "e") && !strings.HasPrefix(c.Args[0], "-") ||
			slices.ContainsFunc(c.Args, func(arg string) bool { return shell.Among(arg, "eww|-eww|wwe") }) && !o.Has("-o") ||
			len(c.Args) > 1 && c.Args[len(c.Args)-1] == "e"
		asked = nil
	case "pwsh", "powershell":
		asked = nil
		for _, arg := range c.Args {
			if before, after, ok := strings.Cut(arg, "$env:"); ok && shell.Among(strings.ToLower(before), "write-*|echo *") || ok && before == "" {
				asked = append(asked, leadingName(after))
			}
		}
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

func environmentSecret(rule, by string) exposure {
	return exposure{leak: refusal(rule, by+" would print the whole environment, secrets included"), what: "the environment", form: pairs}
}
