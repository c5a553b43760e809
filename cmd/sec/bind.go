package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/broker/proxy"
	"github.com/sec/sec/guard"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/secret"
	"github.com/sec/sec/mask/shape"
	"github.com/sec/sec/store"
)

func bindCommand() *cli.Command {
	return &cli.Command{
		Name:      "bind",
		Usage:     "keep a value from commands, and let it go only to its hosts",
		ArgsUsage: "NAME [HOST... | --none]",
		Description: `From then on "sec run" gives a command a placeholder, and puts the value into its https
requests to those hosts. A host is a name or *.name, with a port unless that is 443.
The hosts replace the earlier ones, and with none it lists them. Adding a host to a
binding, or removing the binding, needs a terminal.

Examples:
   sec bind GITHUB_TOKEN github.com api.github.com
   sec bind API_TOKEN '*.example.com' staging.example.net:8443
   sec bind API_TOKEN --none`,
		Flags:  withScopeFlags(&cli.BoolFlag{Name: "none", Usage: "remove the binding: commands get the value"}),
		Action: bind,
	}
}

func bind(c *cli.Context) error {
	args, err := operands(c)
	switch {
	case err != nil:
		return err
	case len(args) == 0, len(args) > 1 && c.Bool("none"):
		return usageError(c, "usage: sec bind NAME [HOST... | --none]")
	case len(args) == 1 && !c.Bool("none"):
		return listHosts(c, args[0])
	}
	hosts, err := hostsIn(args[1:])
	if err != nil {
		return err
	}
	editor, err := editorOf(c)
	if err != nil {
		return err
	}
	change, err := editor.Bind(args[0], hosts, term.IsTerminal(int(os.Stdin.Fd())))
	switch {
	case errors.Is(err, broker.ErrWidens):
		return hint.With(err, "run it yourself, in a terminal of your own; until then the value goes to %s",
			strings.Join(change.Before, ", "))
	case errors.Is(err, store.ErrNotFound):
		return orBindElsewhere(c, err, args[0])
	case err != nil:
		return err
	}
	reportBinding(change, hosts)
	return nil
}

func hostsIn(args []string) (hosts proxy.Hosts, err error) {
	for _, arg := range args {
		host, err := proxy.ParseHost(arg)
		if err != nil {
			return nil, err
		}
		// Hosts are shown and audited.
		if !strings.Contains(arg, ".") && secret.Random(arg) || shape.Holds([]byte(arg)) {
			return nil, hint.With(errors.New("one of those hosts looks like a secret itself, and nothing was bound"),
				"sec bind NAME api.example.com")
		}
		hosts = append(hosts, host)
	}
	slices.Sort(hosts)
	return slices.Compact(hosts), nil
}

func reportBinding(change broker.Rebinding, hosts proxy.Hosts) {
	if len(change.Names) == 0 {
		say("That value is not bound.")
		return
	}
	names, note := strings.Join(change.Names, ", "), "to any host"
	if len(hosts) == 0 {
		say("Removed the binding of %s. Commands get the value itself again.", names)
	} else {
		note = "to " + hosts.String()
		say("Bound %s %s. Commands now get a placeholder.", names, note)
	}
	for _, host := range hosts {
		if host.IsShared() {
			say("note: other people can get a name under %s, and be sent the value. Name your own hosts.", host)
		}
	}
	dropped := slices.DeleteFunc(proxy.HostsOf(change.Before), hosts.Cover)
	if len(hosts) > 0 && len(dropped) > 0 {
		say("It no longer goes to %s.", dropped)
	}
	_ = guard.Audit(guard.Record{Event: "bind", Outcome: guard.Clean, Names: change.Names, Note: note})
}

// orBindElsewhere names the store that has the value. A binding lies with its value, never in another store.
func orBindElsewhere(c *cli.Context, err error, name string) error {
	if found, missing := lookUp(c, name); missing == nil && found.Store != nil {
		option := store.Option(found.Store.Path)
		return hint.With(err, "it is in another store: sec bind%s %s HOST...", option, found.Name)
	}
	return err
}

func listHosts(c *cli.Context, name string) error {
	scope, err := scopeOf(c)
	if err != nil {
		return err
	}
	scope.Keys = store.AllKeys()
	known, err := broker.Load(scope)
	if err != nil {
		return err
	}
	hosts, err := known.HostsOf(name)
	if err == nil && len(hosts) == 0 {
		say("That value is not bound. To bind it: sec bind %s HOST...", hint.Printable(name))
	}
	for _, host := range hosts {
		fmt.Println(host)
	}
	return err
}

// auditUse fails in silence, since the log cannot be written from an agent's sandbox.
func auditUse(use proxy.Use) {
	const longestMethod = 16
	record := guard.Record{
		Event: "proxy", Tool: use.Method[:min(len(use.Method), longestMethod)], Outcome: guard.Clean,
		Names: use.Names, Note: string(use.Host) + " " + strconv.Itoa(use.Status),
	}
	if use.Refused {
		record.Outcome, record.Decision = guard.Found, "deny"
	}
	_ = guard.Audit(record)
}

// noteBinding says where a value that was just stored will be sent, since the name may have been bound by anyone.
func noteBinding(editor *broker.Editor, name string) {
	if hosts := editor.Bound[name]; len(hosts) > 0 {
		say("note: it is bound to %s.", strings.Join(hosts, ", "))
	}
}
