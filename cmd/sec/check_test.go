package main

import (
	"testing"

	"github.com/urfave/cli/v2"

	"github.com/sec/sec/guard/rules"
)

// The rules must find the command behind each flag of the commands that start one, however it is spelt.
func TestNoFlagHidesACommandFromTheRules(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	dir := t.TempDir()
	for _, command := range newApp().Commands {
		if command.Name != "run" && command.Name != "wrap" {
			continue
		}
		options := []string{"--not-yet-invented", "--not-yet-invented value"}
		for _, flag := range command.Flags {
			for _, name := range flag.Names() {
				if flag.(cli.DocGenerationFlag).TakesValue() {
					options = append(options, "-"+name+" value", "--"+name+" value", "--"+name+"=value")
				} else {
					options = append(options, "-"+name, "--"+name, "--"+name+"=true")
				}
			}
		}
		for _, option := range options {
			for started, want := range map[string]rules.Decision{
				"-- git reset --hard": rules.Deny, "git checkout -- .": rules.Deny, "-- git status": rules.Pass,
			} {
				line := "sec " + command.Name + " " + option + " " + started
				call := rules.Call{Kind: rules.Shell, Command: line, Dir: dir}
				if got := (rules.Policy{}).Judge(call).Decision; got != want {
					t.Errorf("%s: got %v, want %v", line, got, want)
				}
			}
		}
	}
}
