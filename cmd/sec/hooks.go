package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/broker/proc"
	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/guard/protect"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
)

func hooksCommand() *cli.Command {
	site := []cli.Flag{
		agentFlag("only for the agent `NAME`"),
		&cli.BoolFlag{Name: "project", Usage: "only for this project, in files that git does not track"},
	}
	caller := []cli.Flag{agentFlag("speak the protocol of the agent `NAME`")}
	return &cli.Command{
		Name:  "hooks",
		Usage: "keep secrets out of coding agents' requests and transcripts",
		Description: `Example:
   sec hooks install
   sec doctor`,
		Subcommands: []*cli.Command{
			{
				Name:  "install",
				Usage: "add sec to the agents' settings",
				Description: `Adds hooks to the settings of each agent that you use, after a backup.
Running it again brings them up to date. A variable that moves an agent's folder is honoured.

Example:
   sec hooks install`,
				Flags:  site,
				Action: installHooks,
			},
			{
				Name:  "uninstall",
				Usage: "take sec out of the agents' settings",
				Description: `Example:
   sec hooks uninstall --project`,
				Flags:  site,
				Action: uninstallHooks,
			},
			{
				Name:      "run",
				Usage:     "answer one hook event from stdin, as the installed hooks do",
				ArgsUsage: "[EVENT]",
				Description: `EVENT is for a client whose events do not name themselves.

Example:
   echo '{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"env"}}' | sec hooks run`,
				Flags:  append([]cli.Flag{&cli.StringFlag{Name: "standby", Hidden: true}}, caller...),
				Action: func(c *cli.Context) error { return answerEvent(c, c.Args().First()) },
			},
			// The installed scripts call these. Those of the first release call the first, and name no agent.
			{
				Name: agent.PluginEvent, Hidden: true,
				Action: func(c *cli.Context) error { return answerEvent(c, agent.PluginEvent) },
			},
			{Name: "shell", Hidden: true, Flags: caller, Action: runAtSource},
			{Name: "server", Hidden: true, Flags: caller, Action: runAtSource},
		},
	}
}

// answerEvent exits once it has answered. A standby returns when it is no longer needed.
func answerEvent(c *cli.Context, event string) error {
	chosen, err := chosenAgents(c, agents())
	if err != nil {
		// The hook script takes any status but zero for a failure, and answers in sec's place.
		return exitError{2, err}
	}
	profile := chosen[0].Profile("")
	own := protect.Guard{Policy: agentPolicy, TempDirs: profile.TempDirs}
	if event == agent.StandbyEvent {
		own.Recent = new(broker.Recent)
	}
	check := agent.Noting(protect.TellingWrap(profile.Name, agent.CanarySession, own.Check))
	hookFor := func(event string) guard.Hook { return guard.Hook{Client: chosen[0].Client(event), Check: check} }
	hook, folder := hookFor(event), agent.StandbyFolder(c.String("standby"))
	switch {
	case event == agent.StandbyEvent && folder == "":
		return agent.Standby(hookFor, os.Stdin, os.Stdout)
	case event == agent.StandbyEvent:
		return folder.Standby(hookFor, os.Stdin, os.Stdout)
	case event == "":
		hook.Client = agent.Hosting(hook.Client, agents())
	case folder != "":
		args := []string{"hooks", "run", "--agent", profile.Name, "--standby", string(folder), agent.StandbyEvent}
		hook.Check = folder.Starting(args, check)
	}
	hook.Main()
	return nil
}

// runAtSource runs a shell command or an MCP server under the mask.
func runAtSource(c *cli.Context) error {
	chosen, err := chosenAgents(c, agents())
	if err != nil {
		return exitError{proc.StatusFailed, err}
	}
	if !c.Args().Present() {
		return exitError{proc.StatusFailed, errors.New("no command to run")}
	}
	profile := chosen[0].Profile("")
	source := protect.Source{
		Agent: profile.Name, Session: os.Getenv(profile.SessionVariable), Dir: agent.WorkingDir(),
		TempDirs: profile.TempDirs, HookKeys: profile.HookKeys, JSON: profile.JSON,
	}
	noted, told := agent.NotedProject(source.Session), os.Getenv(profile.ProjectVariable)
	// A server is told its project. What a shell command inherits may be an outer session's.
	run, project := protect.Source.RunShell, cmp.Or(noted, told)
	if c.Command.Name == "server" {
		run, project = protect.Source.RunServer, cmp.Or(told, noted)
	}
	source.Project = cmp.Or(project, source.Dir)
	source.Servers = chosen[0].Profile(source.Project).Servers
	status, err := run(source, c.Args().Slice())
	return exitError{status, err}
}

// atEachSite does something for each chosen agent. One that fails does not keep the others from their turn.
func atEachSite(c *cli.Context, do func(a agent.Agent, site agent.Site, title string) error) error {
	if c.Args().Present() {
		return hint.With(fmt.Errorf("hooks %s takes no argument", c.Command.Name),
			"for one project, run it there with --project; for one agent, give --agent NAME")
	}
	chosen, err := chosenAgents(c, agentsInUse())
	if err != nil {
		return err
	}
	project := ""
	if c.Bool("project") {
		dir, err := os.Getwd()
		if err != nil {
			return err
		}
		project = paths.Project(dir)
	}
	var failed error
	for _, a := range chosen {
		profile := a.Profile(project)
		if site := a.Site(project); site.Dir != "" {
			err = do(a, site, profile.Title)
		} else if err = noProjectSite(c, profile); !c.IsSet("agent") {
			say("%s", hint.Text(err))
			continue
		}
		if err != nil {
			say("%s", hint.Text(err))
			failed = exitError{1, nil}
		}
	}
	return failed
}

func noProjectSite(c *cli.Context, profile agent.Profile) error {
	return hint.With(fmt.Errorf("%s has no hooks for one project alone", profile.Title),
		"sec hooks %s --agent %s", c.Command.Name, profile.Name)
}

func installHooks(c *cli.Context) error {
	return atEachSite(c, func(a agent.Agent, site agent.Site, title string) error {
		report, err := agent.Install(a, site)
		if err != nil {
			return err
		}
		// A client's sandbox may not write the machine key, and the bypass file needs
		// its folder. A fault here stops no hook, and the start of a session reports it.
		_ = broker.PrepareMachineKey()
		if !report.Changed {
			say("The hooks in %s are up to date.", site.Entry)
			return nil
		}
		say("Installed the hooks in %s.", site.Entry)
		for _, backup := range report.Backups {
			say("The settings as they were are in %s.", backup)
		}
		for _, note := range report.Notes {
			say("%s", note)
		}
		say("Restart %s. `sec doctor` proves each layer.", title)
		return nil
	})
}

func uninstallHooks(c *cli.Context) error {
	return atEachSite(c, func(a agent.Agent, site agent.Site, title string) error {
		switch found, err := agent.Uninstall(a, site); {
		case err != nil:
			return err
		case found:
			say("Removed the hooks from %s. Restart %s.", site.Entry, title)
		default:
			say("%s has no hooks of sec's.", site.Entry)
		}
		return nil
	})
}
