package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/sec/sec/broker/proc"
	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/claude"
	"github.com/sec/sec/internal/hint"
	"github.com/urfave/cli/v2"
)

func hooksCommand() *cli.Command {
	project := &cli.BoolFlag{Name: "project", Usage: "only for this project, in files that git does not track"}
	return &cli.Command{
		Name:  "hooks",
		Usage: "keep secrets out of Claude Code's requests and transcripts",
		Description: `Example:
   sec hooks install
   sec doctor`,
		Subcommands: []*cli.Command{
			{
				Name:  "install",
				Usage: "add sec to Claude Code's settings",
				Description: `Sets a shell prefix and command hooks in the settings, after a backup, and adds a plugin.
Running it again brings them up to date. CLAUDE_CONFIG_DIR is honoured.

Example:
   sec hooks install`,
				Flags:  []cli.Flag{project},
				Action: installHooks,
			},
			{
				Name:  "uninstall",
				Usage: "take sec out of Claude Code's settings",
				Description: `Example:
   sec hooks uninstall --project`,
				Flags:  []cli.Flag{project},
				Action: uninstallHooks,
			},
			{
				Name:  "run",
				Usage: "answer one hook event from stdin, as the installed hooks do",
				Description: `Example:
   echo '{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"env"}}' | sec hooks run`,
				Action: answerEvent(claude.Client{}),
			},
			// The installed scripts call these.
			{Name: "module", Hidden: true, Action: answerEvent(claude.Module{})},
			{Name: "shell", Hidden: true, Action: runAtSource(claude.RunShell)},
			{Name: "server", Hidden: true, Action: runAtSource(claude.RunServer)},
		},
	}
}

func answerEvent(client guard.Client) cli.ActionFunc {
	return func(*cli.Context) error {
		guard.Hook{Client: client, Check: claude.Protect}.Main()
		return nil
	}
}

func runAtSource(run func(argv []string) (int, error)) cli.ActionFunc {
	return func(c *cli.Context) error {
		if !c.Args().Present() {
			return exitError{proc.StatusFailed, errors.New("no command to run")}
		}
		status, err := run(c.Args().Slice())
		return exitError{status, err}
	}
}

func hooksSite(c *cli.Context) (claude.Site, error) {
	if c.Args().Present() {
		return claude.Site{}, hint.With(fmt.Errorf("hooks %s takes no argument", c.Command.Name), "for one project, run it there with --project")
	}
	if !c.Bool("project") {
		return claude.UserSite(), nil
	}
	dir, err := os.Getwd()
	return claude.ProjectSite(dir), err
}

func installHooks(c *cli.Context) error {
	site, err := hooksSite(c)
	if err != nil {
		return err
	}
	changed, err := claude.Install(site)
	if err != nil {
		return err
	}
	if !changed {
		fmt.Fprintf(os.Stderr, "The hooks in %s are up to date.\n", site.Settings)
		return nil
	}
	fmt.Fprintf(os.Stderr, "Installed the hooks in %s.\n", site.Settings)
	if _, err := os.Stat(site.Backup()); err == nil {
		fmt.Fprintf(os.Stderr, "The settings as they were are in %s.\n", site.Backup())
	}
	if c.Bool("project") {
		fmt.Fprintln(os.Stderr, "Claude Code loads a project's plugin only in a folder that you have trusted. For `claude -p` in a fresh clone, install without --project.")
	}
	fmt.Fprintln(os.Stderr, "Restart Claude Code. `sec doctor` proves each layer.")
	return nil
}

func uninstallHooks(c *cli.Context) error {
	site, err := hooksSite(c)
	if err != nil {
		return err
	}
	found, err := claude.Uninstall(site)
	switch {
	case err != nil:
		return err
	case found:
		fmt.Fprintf(os.Stderr, "Removed the hooks from %s. Restart Claude Code.\n", site.Settings)
	default:
		fmt.Fprintf(os.Stderr, "%s has no hooks of sec's.\n", site.Settings)
	}
	return nil
}
