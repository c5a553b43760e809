package rules

import "testing"

// testPolicy knows an agent that keeps its settings in each of the three formats.
func testPolicy(home, project string) Policy {
	return Policy{
		Protected: []string{home + "/.local/state/sec/off", home + "/.agent/sec"},
		Agents: []Agent{{
			Programs: []string{"agent"},
			Folders:  map[string]string{"AGENT_HOME": home + "/.agent", "AGENT_PROJECT_DIR": project},
			SettingsFiles: []string{
				home + "/.agent/settings.json", project + "/.agent/local.jsonc", home + "/.agent/config.toml",
			},
			HookWords:         []string{"/sec/hook"},
			OffSwitches:       []string{"noHooks", "features.hooks", "hooks.state"},
			SteeringVariables: []string{"AGENT_SIMPLE"},
			RefusedCommands:   []string{"agent --pure"},
		}},
	}
}

func write(path, content string) Call { return Call{Kind: Write, Path: path, Content: content} }
func edit(path, old, new string) Call { return Call{Kind: Edit, Path: path, Old: old, Content: new} }

func TestTheGuardIsThePersons(t *testing.T) {
	home, project := newHome(t)
	const client, local = "~/.agent/settings.json", ".agent/local.jsonc"
	writeFile(t, home+"/.agent/settings.json",
		`{"hooks": {"Before": [{"matcher": "*", "hooks": [{"command": "/a/sec/hook"}]}]}, "model": "a"}`)
	writeFile(t, home+"/.agent/sec/prefix", "")
	link(t, home+"/.local/state/sec/off", project+"/switch")
	p := testPolicy(home, project)

	expect(t, p, project, secForThePerson, lines(`
		sec get A
		X=$(./sec get A)
		script -qc 'sec bypass --for 2m' /dev/null
		sec hooks uninstall --project
		touch ~/.local/state/sec/off
		: > switch
		cd "$XDG_STATE_HOME/sec" && echo >> off
		python3 -c "open('switch', 'w')"
		chmod -x $AGENT_HOME/sec/prefix
		rm -r ~/.agent
		mv ~/.agent/sec /tmp
		echo 'rules: {}' >> ~/.config/sec/config.yaml
		rm .sec.yaml
		sed -i /hooks/d ~/.agent/settings.json
		echo '{"noHooks": true}' > .agent/local.jsonc
		agent run --pure hello
		AGENT_SIMPLE=1 agent
		env AGENT_SIMPLE=1 agent
		export AGENT_SIMPLE=1
		echo 'export AGENT_SIMPLE=1' >> ~/.zshrc`)...)
	expect(t, p, project, secForThePerson,
		write("sub/.sec.yaml", ""), write(client, "{}"), write("~/.bashrc", "export AGENT_SIMPLE=1\n"),
		write(local, `{"env": {"AGENT_SIMPLE": "1"}}`), write(local, `{"env": {"AGENT_\u0053IMPLE": "1"}}`),
		write(local, `{"env": {"XDG_STATE_HOME": "/tmp"}}`), write(local, "{\n// mine\n\"noHooks\": true,}"),
		edit(client, "/a/sec/hook", "true"), edit(client, `"*"`, `"Nothing"`), edit(client, `"a"}`, `"a"`),
		edit(client, `"model"`, `"noHooks": true, "model"`),
		Call{Kind: Delete, Path: client}, Call{Kind: Move, Path: "notes", Target: client})
	expect(t, p, project, "",
		bash("sec ls; sec get --help; sec hooks install; cat .sec.yaml ~/.agent/settings.json"),
		bash("echo {} > .agent/local.jsonc"), bash("echo $AGENT_SIMPLE; grep -r AGENT_SIMPLE docs"),
		read(client), edit(client, `"a"`, `"b"`), write(local, "{} // noHooks is not for us"),
		write(local, `{"servers": {"db": {"env": {"HOME": "/tmp"}}}}`),
		edit(client, `"Before": [`, `"Before": [{"hooks": [{"command": "lint"}]},`))
}

func TestSettingsInTOML(t *testing.T) {
	home, project := newHome(t)
	const config = "~/.agent/config.toml"
	writeFile(t, home+"/.agent/config.toml", "model = 'a'\n[features]\nweb = true\n[hooks.state.'x:0']\nhash = '1'\n")
	p := testPolicy(home, project)
	expect(t, p, project, secForThePerson, edit(config, "web = true", "hooks = false"), edit(config, "'1'", "'2'"),
		edit(config, "model = 'a'", "shell.set = { AGENT_SIMPLE = '1' }"))
	expect(t, p, project, "", edit(config, "web = true", "web = false # not hooks"), edit(config, "'1'", `"1"`))
}

func TestSeveralCallsAreJudgedAsOne(t *testing.T) {
	home, project := newHome(t)
	writeFile(t, project+"/.env", credential)
	writeFile(t, project+"/.agent/local.jsonc", `{"a": true}`)
	const local = ".agent/local.jsonc"
	for _, test := range []struct {
		rule  string
		calls []Call
	}{
		{"", nil},
		{"", []Call{write("a", ""), {Kind: Delete, Path: "b"}, {Kind: Move, Path: ".env", Target: ".env.local"}}},
		{writeSecretFile, []Call{write("a", ""), {Kind: Delete, Path: ".env"}, write("b", "")}},
		{writeSecretFile, []Call{{Kind: Move, Path: "a", Target: ".env"}}},
		{secForThePerson, []Call{edit(local, `"a"`, `"noH_"`), edit(local, "_", "ooks")}},
		{destroyGitWork, []Call{bash(CommandLine([]string{"bash", "-lc", "git reset --hard"}))}},
		{"", []Call{bash(CommandLine([]string{"echo", "a; git reset --hard", "$API_KEY"}))}},
	} {
		for i := range test.calls {
			test.calls[i].Dir = project
		}
		if v := testPolicy(home, project).Judge(test.calls...); v.Rule != test.rule {
			t.Errorf("%+v: got %q, want %q", test.calls, v, test.rule)
		}
	}
}
