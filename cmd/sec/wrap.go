package main

import (
	"encoding/json"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/broker/proc"
	"github.com/sec/sec/broker/proxy"
	"github.com/sec/sec/cmd/sec/internal/wrap"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/guard/protect"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
)

const (
	filterName = "wrap-filter"
	// filterSocket is the descriptor on which the filter's process finds its listener.
	filterSocket = 3
)

func wrapCommand() *cli.Command {
	return &cli.Command{
		Name:      "wrap",
		Usage:     "start an agent behind a filter that masks every request to its model",
		ArgsUsage: "-- AGENT...",
		Description: `The filter sees what no hook does, and forwards to the base URL that was already set.
A program that sec does not know gets ANTHROPIC_BASE_URL, OPENAI_BASE_URL and their like,
and an agent that it starts by name is wrapped in turn.

Examples:
   sec wrap -- claude
   sec wrap -- codex exec "fix the tests"

The exit status is the agent's, or 125, 126 or 127 as for sec run.`,
		Flags: withScopeFlags(),
		OnUsageError: func(c *cli.Context, err error, sub bool) error {
			return exitError{proc.StatusFailed, badOption(c, err, sub)}
		},
		Action: func(c *cli.Context) error {
			command, err := startFilter(c)
			if err != nil {
				return exitError{proc.StatusFailed, err}
			}
			result, err := command.Replace()
			return exitError{result.Status, err}
		},
	}
}

// A filterOrder is all that the filter's process is told.
type filterOrder struct {
	Wire        *protect.Wire
	Routes      proxy.Routes
	OwnUserOnly bool
	// Agent is the process that the filter ends with.
	Agent int
}

// startFilter starts the filter beside this process, and returns the agent's command, which is to take its place.
func startFilter(c *cli.Context) (command proc.Command, err error) {
	if !c.Args().Present() {
		return command, hint.With(errors.New("there is no agent to start"), "sec wrap -- AGENT")
	}
	scope, err := scopeOf(c)
	if err != nil {
		return command, err
	}
	dir := paths.Resolved(agent.WorkingDir())
	outer := wrap.LeaveOuter()
	client := wrap.Recognise(c.Args().Slice(), profiles(dir))
	wire := newWire(client, scope, dir)
	if outer != nil {
		wire.Inherit(outer)
	}
	if err := wire.Prepare(); err != nil {
		return command, err
	}
	defer func() {
		if err != nil {
			os.RemoveAll(wire.Dir)
		}
	}()
	listener, err := proxy.Listen(proxy.Loopback)
	if err != nil {
		return command, err
	}
	defer listener.Close()
	launch, err := wrap.Redirect(client, dir, wire.Dir, proxy.NewRoutes(listener.Addr().String()))
	if err == nil && client.Name == "" {
		err = launch.ReachAgents(profiles(dir), dir, wire)
	}
	if err != nil {
		return command, err
	}
	sayNotes(client, launch)
	socket, err := listener.(*net.TCPListener).File()
	if err != nil {
		return command, err
	}
	defer socket.Close()
	order, _ := json.Marshal(filterOrder{wire, launch.Routes, launch.Exposed, os.Getpid()}) // all plain data
	launch.Variables[protect.WrapVariable] = wire.Dir
	command = proc.Command{Argv: launch.Argv, Env: proc.WithVariables(os.Environ(), launch.Variables)}
	wayOut := proc.WithVariables(os.Environ(), launch.WayOut)
	return command, proc.StartCompanion([]string{filterName}, wayOut, order, socket)
}

func sayNotes(client wrap.Client, launch wrap.Launch) {
	if client.Name == "" && term.IsTerminal(int(os.Stderr.Fd())) {
		say("sec: this program is filtered only if it starts an agent, or reads ANTHROPIC_BASE_URL or its like")
	}
	for _, note := range launch.Notes {
		say("sec: %s", note)
	}
}

// newWire lets the hooks of any agent count for an unknown program, which may start any.
func newWire(client wrap.Client, scope broker.Scope, dir string) *protect.Wire {
	wire := &protect.Wire{
		Agent: client.Name, Resumed: client.Resumes(),
		Dirs: []string{dir}, Store: scope.Store, Env: scope.Env, User: scope.User,
	}
	if wire.Store != "" {
		wire.Store, _ = filepath.Abs(wire.Store) // a wrap inside this one may be in another folder
	}
	// Agents take the folder to work in as an argument.
	for _, arg := range client.Args {
		path, _ := filepath.Abs(arg[strings.IndexByte(arg, '=')+1:])
		if info, err := os.Stat(path); err == nil && info.IsDir() && !paths.Within(paths.Project(dir), path) {
			wire.Dirs = append(wire.Dirs, path)
		}
	}
	project := paths.Project(dir)
	for _, a := range agents() {
		if profile := a.Profile(project); client.Name == "" || profile.Name == client.Name {
			wire.TempDirs = append(wire.TempDirs, profile.TempDirs...)
			wire.SettingsFiles = slices.Concat(wire.SettingsFiles, profile.SettingsFiles, a.Profile(dir).SettingsFiles)
			wire.HookScripts = append(wire.HookScripts, a.Site("").HookScript(), a.Site(project).HookScript())
		}
	}
	return wire
}

// filterCommand is the filter's own process.
func filterCommand() *cli.Command {
	return &cli.Command{Name: filterName, Hidden: true, Action: func(*cli.Context) error {
		var order filterOrder
		if json.NewDecoder(os.Stdin).Decode(&order) != nil || order.Wire == nil {
			return errors.New("only `sec wrap` starts this")
		}
		listener, err := net.FileListener(os.NewFile(filterSocket, "listener"))
		if err != nil {
			return err
		}
		end := order.Wire.Begin()
		defer end()
		if order.OwnUserOnly {
			listener = proxy.OwnUserOnly(listener)
		}
		server := proxy.NewServer(proxy.NewFilter(order.Routes, order.Wire, proxy.NewUpstream()))
		go func() { _ = server.Serve(listener) }() // without it the agent's requests fail
		proc.Outlive(order.Agent)
		return server.Close()
	}}
}
