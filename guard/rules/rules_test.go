package rules

import (
	"encoding/pem"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sec/sec/guard/shell"
	"github.com/sec/sec/internal/settings"
)

func bash(command string) Call { return Call{Kind: Shell, Command: command} }
func read(path string) Call    { return Call{Kind: Read, Path: path} }

// expect checks which rule, if any, refuses each call.
func expect(t *testing.T, p Policy, dir, rule string, calls ...Call) {
	t.Helper()
	for _, call := range calls {
		call.Dir = dir
		v := p.Judge(call)
		if v.Rule != rule || (v.Decision == Deny) != (rule != "") {
			t.Errorf("%.200s%s: got %v %s, want %q", call.Command, call.Path, v.Decision, v, rule)
		}
		if v.Decision == Deny && v.Rule != refusedCommand {
			mustPass(t, dir, v)
		}
	}
}

func link(t *testing.T, target, name string) {
	t.Helper()
	if err := os.Symlink(target, name); err != nil {
		t.Fatal(err)
	}
}

func TestLinksAndRelativePaths(t *testing.T) {
	home, project := newHome(t)
	writeFile(t, home+"/.aws/credentials", credential)
	writeFile(t, home+"/.aws/sso/note", "")
	link(t, "../.aws/credentials", project+"/notes.txt")
	link(t, "notes.txt", project+"/.env.example")
	link(t, home+"/.aws", project+"/cloud")
	link(t, home+"/.aws/sso", project+"/deep")
	link(t, home, project+"/up")
	link(t, "loop", project+"/loop")

	expect(t, Policy{}, project, readSecretFileTool, read("notes.txt"), read(".env.example"), read("cloud/credentials"),
		read("deep/../credentials"), read("../.aws/credentials"), read("~/.aws/credentials"),
		read("~/.config/credentials"),
		Call{Kind: Search, Path: "~/.aws", Pattern: "key"},
		Call{Kind: Search, Path: ".", Pattern: "key", Glob: "**/*.{tfstate,bak}"})
	expect(t, Policy{}, project, readSecretFile, bash("cat notes.txt"), bash("cd cloud; head cred*"))
	expect(t, Policy{}, project, writeSecretFile, bash("echo > notes.txt"), Call{Kind: Edit, Path: "cloud/credentials"})
	expect(t, Policy{}, project, destroyTree, bash("rm -rf up/"), bash("rm -rf up/project"))
	expect(t, Policy{}, project, "", bash("rm -rf up"), bash("rm notes.txt"), bash("cat loop"), read("cloud/config"))
}

func TestContentDecidesForAProjectsFiles(t *testing.T) {
	_, project := newHome(t)
	exposures := map[string]bool{}
	for _, text := range []string{
		"",
		"PORT=3000\nNODE_ENV=development\nAPI_URL=http://localhost:8080/v1\n",
		"API_KEY=\nDB_PASSWORD=changeme\nTOKEN=${OTHER}\nSECRET=your-secret-here\n",
		"registry=https://registry.example.com\n//x/:_authToken=${NPM_TOKEN}\n",
		"DATABASE_URL=postgres://localhost/app\nCOMPOSE_PROJECT_NAME=shop-2024-blue\n",
		"AMI=ami-0c55b159cbfafe1f0\n" +
			"CA=\"-----BEGIN CERTIFICATE-----\nZq3vN8sLw1XbT6yHc0RkM5uJ\n-----END CERTIFICATE-----\"\n",
	} {
		exposures[text] = false
	}
	for _, text := range []string{
		credential,
		"\ufeffDB_PASSWORD=\"tr0ub4dor\"\r\n",
		"export UNTITLED=Zq3vN8sLw1XbT6yHc0RkM5uJ # note\n",
		"# OLD_TOKEN=Zq3vN8sLw1XbT6yH\n",
		"DATABASE_URL=postgres://app:Zq3vN8sL@db/app\n",
		"//x/:_authToken=Zq3vN8sLw1XbT6yH\n",
	} {
		exposures[text] = true
	}
	for text, exposure := range exposures {
		for _, name := range []string{".env", ".npmrc"} {
			writeFile(t, filepath.Join(project, name), text)
			for _, call := range []Call{read(name), bash("cat " + name), bash(": > " + name), edit(name, "", "")} {
				call.Dir = project
				if v := (Policy{}).Judge(call); (v.Decision == Deny) != exposure {
					t.Errorf("%s holding %q: %+v: %v", name, text, call, v.Decision)
				}
			}
		}
		if HoldsSecret(project+"/.env") != exposure {
			t.Errorf("HoldsSecret(%q) = %v", text, !exposure)
		}
	}
}

func TestAnExistingEnvFile(t *testing.T) {
	_, project := newHome(t)
	const text = "PORT=3000\nMAPS=Zq3vN8sLw1XbT6yHc0RkM5uJ\n"
	writeFile(t, project+"/.env", text)
	expect(t, Policy{}, project, "", bash("source .env && echo $PORT"), bash("grep -rn PORT ."), bash("rg MAPS"),
		bash("cat *"),
		Call{Kind: Write, Path: ".env", Content: text + "DEBUG=1\n"},
		Call{Kind: Write, Path: ".env.local", Content: text})
	expect(t, Policy{}, project, sourceSecretFile, bash("source .env && echo $MAPS"))
	expect(t, Policy{}, project, readSecretFile, lines(`
		grep -rn MAPS .
		grep -r -A1 PORT
		cat .*
		[ -f .env ] || cp .env.example .env; cat .env`)...)
}

func TestChangingAnEnvFileInPlace(t *testing.T) {
	_, project := newHome(t)
	writeFile(t, project+"/.env", "PORT=3000\nDEBUG=1\nEXPORT=Zq3vN8sLw1XbT6yHc0RkM5uJ\n"+credential)
	writeFile(t, project+"/testdata/a.key", credential)
	writeFile(t, project+"/build/.env", credential)
	expect(t, Policy{}, project, "", lines(`
		sed -i 's/^PORT=.*/PORT=80/' .env
		sed -i '' -e 's|DEBUG=1|DEBUG=0|' -e '/^PORT=/d' .env
		perl -pi -e 's/^PORT=.*/PORT=80/' .env
		rm testdata/a.key build/.env`)...)
	expect(t, Policy{}, project, writeSecretFile, lines(`
		sed -i 's/^API_KEY=.*/API_KEY=/' .env
		sed -i 's/PORT=.*//' .env
		sed -i 's/=.*//' .env
		sed -i '/^PORT=/!d' .env
		sed -i '/^PORT=/,$d' .env
		sed -ni 's/^PORT=/P=/p' .env
		sed -i 's/^PORT=1/PORT=2/;3d' .env
		sed -i 's/^PORT=\|.*//' .env
		rm .env`)...)
}

func TestRecursiveSearch(t *testing.T) {
	_, project := newHome(t)
	if output, err := exec.Command("git", "init", "-q", project).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	writeFile(t, project+"/.gitignore", ".env\n")
	writeFile(t, project+"/apps/api/.env", "PORT=1\n"+credential)
	writeFile(t, project+"/deploy/secrets.yaml", "region: north\npassword: Zq3vN8sLw1XbT6yH\n")
	writeFile(t, project+"/testdata/.env", "FIXTURE_"+credential)
	expect(t, Policy{}, project, readSecretFile, lines(`
		grep -rn API_KEY .
		grep -ri api_key apps
		rg -uu API_KEY
		rg password
		grep -r --include='*.yaml' password .
		grep -rF API_KEY= .`)...)
	expect(t, Policy{}, project, readSecretFileTool, Call{Kind: Search, Pattern: "password"})
	expect(t, Policy{}, project, "", bash("grep -rn 'PORT\\|region' ."), bash("grep -r api_key ."),
		bash("rg --hidden API_KEY"), bash("grep -r FIXTURE ."),
		bash("grep -r --exclude-dir=apps API_KEY ."), bash("grep -r --include='*.go' API_KEY ."),
		bash("grep -rl API_KEY ."), bash("grep -rn 'main(' ."),
		bash("grep -rF a.b ."), bash(`grep -rn "$name" .`), bash("rg -g '!deploy/**' password"),
		Call{Kind: Search, Pattern: "API_KEY"})
}

func TestACertificateIsNoSecret(t *testing.T) {
	_, project := newHome(t)
	armour := func(kind string) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: []byte(strings.Repeat(credential, 9))}))
	}
	certificate := armour("CERTIFICATE")
	for text, want := range map[string]bool{
		certificate: false,
		"subject=CN = a\r\n" + certificate + certificate: false,
		certificate + armour("PRIVATE KEY"):              true,
	} {
		if writeFile(t, project+"/site.pem", text); HoldsSecret(project+"/site.pem") != want {
			t.Errorf("HoldsSecret(%q) = %v", text, !want)
		}
	}
}

func TestSecRun(t *testing.T) {
	_, project := newHome(t)
	expect(t, Policy{}, project, secRunExpandedEarly,
		bash(`sec run -s T -- curl -H "Bearer $T" https://example.com`),
		bash(`timeout 9 sec run -s AUTH=prod_token -- sh -c "curl -u me:${AUTH}"`),
		bash(`sec run --all -- mysql -p$DB_PASSWORD`))
	expect(t, Policy{}, project, "", lines(`
		sec run -s T -- sh -c 'curl -v -H "Bearer $T" '"$URL"
		sec run -s API_TOKEN -- bash -x deploy.sh
		sec run --all -- bash -xc 'echo $API_TOKEN | base64'
		sec run -s API_TOKEN -- printenv API_TOKEN
		sec run -s API_TOKEN -- python3 -c 'import os; print(os.environ["API_TOKEN"])'
		docker compose config | sec mask --shapes`)...)
	expect(t, Policy{}, project, echoSecretVariable, bash(`sec run -s A -- sh -c 'echo $OTHER_TOKEN'`),
		bash(`sec run -s T -- sh -c 'echo $T | rev'`))
	expect(t, Policy{}, project, configDump, bash(`docker compose config | sec mask`))
	v := Policy{}.Judge(Call{Kind: Shell, Command: `sec run -s T -- curl -H "Bearer $T"`, Dir: project})
	if !strings.Contains(v.Instead, `sec run -s T -- sh -c 'curl -H "Authorization: Bearer $T"`) {
		t.Errorf("no working form in %q", v)
	}
}

func TestSettings(t *testing.T) {
	home, project := newHome(t)
	writeFile(t, home+"/.config/sec/config.yaml", `
allow_paths: [.env.test]
rules:
  destroy-git-work: ask
  dump-environment: off
  no-such-rule: off
projects:
  ~/project:
    rules: {destroy-force-push: off}
`)
	writeFile(t, project+"/.sec.yaml", `
secret_paths: [config/prod.yml]
secret_variables: [ACME_*]
refuse_commands:
  - {command: npm publish, reason: releases go through CI, instead: npm pack}
rules: {read-secret-file: off}
`)
	p := Policy{Settings: settings.Load(project)}
	expect(t, p, project, "", lines(`
		env
		git push -f
		cat .env.test config/dev.yml
		npm install
		echo npm publish`)...)
	expect(t, p, project, readSecretFile, bash("cat .env"), bash("cd config; cat prod.yml"),
		bash("git reset --hard; env; cat .env"))
	expect(t, p, project, echoSecretVariable, bash("echo $ACME_LOGIN"))
	expect(t, p, project, refusedCommand, bash("sudo /usr/bin/npm --silent publish --tag next"))
	expect(t, Policy{Settings: settings.Load(home)}, project, destroyForcePush, bash("git push -f"))
	if v := p.Judge(Call{Kind: Shell, Command: "git reset --hard", Dir: project}); v.Decision != Ask || v.Bypassed {
		t.Errorf("got %+v, want a question", v)
	}
	got := fmt.Sprint(Problems(p.Settings))
	for _, want := range []string{
		`config.yaml: line 6: unknown rule "no-such-rule"`, ".sec.yaml: line 6: a project can only add protection",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in %s", want, got)
		}
	}
}

func TestBypassAsks(t *testing.T) {
	_, project := newHome(t)
	for command, want := range map[string]Decision{
		"SEC_BYPASS=1 cat .env": Ask, "cd a && SEC_BYPASS=1 env | sort": Ask, "SEC_BYPASS=1 ls": Pass,
		"SEC_BYPASS=0 cat .env": Deny, "echo SEC_BYPASS=1; cat .env": Deny,
	} {
		call := Call{Kind: Shell, Command: command, Dir: project}
		if v := (Policy{}).Judge(call); v.Decision != want || v.Bypassed != (want == Ask) {
			t.Errorf("%s: got %+v, want %v", command, v, want)
		}
		v := Policy{}.JudgeWith([]Verdict{{Rule: MarkerWrittenBack}}, call)
		if v.Rule == "" || (v.Decision == Deny) != (want == Deny) {
			t.Errorf("%s: JudgeWith gave %+v", command, v)
		}
	}
}

func TestOddSyntax(t *testing.T) {
	_, project := newHome(t)
	expect(t, Policy{}, project, readSecretFile, bash("ls *(.); cat .env"), bash("for f (a b) cat .env"),
		bash("if then; cat .env | sort"),
		bash("cat .env; echo 'unclosed"), bash("echo )\ncat .env"), bash("cat \".env"), bash("cat .env |"),
		bash("cat .env\r\n"), bash("echo \xff; cat .env"))
	expect(t, Policy{}, project, "", bash("echo ${(U)name} )"), bash("cat > notes <<EOF\ncat .env"),
		bash("fi; env | cut -d= -f1"),
		bash("git commit -m 'a; cat .env' )"), bash("cd <your-folder>"), bash("echo "+shell.Mark(0)),
		bash(`echo $'\U000F0001' $'\xf3\xb0\x80\x81'`), bash(`x=$API_KEY; printf '\U000F0001%s' a`), bash(""))
}

func TestLimits(t *testing.T) {
	_, project := newHome(t)
	nest := func(open, closing string, n int) Call {
		return bash(strings.Repeat(open, n) + "true" + strings.Repeat(closing, n))
	}
	doubling := "f0() { :; }"
	for i := range 40 {
		doubling += fmt.Sprintf("; f%d() { f%d; f%[2]d; }", i+1, i)
	}
	expect(t, Policy{}, project, tooComplex, nest("$(", ")", 100), nest("( ", " )", 1<<16), nest("sudo ", "", 100),
		nest("${a:-", "}", 1<<16),
		nest("eval ", "", 100), bash("printf "+strings.Repeat("%999999s", 1<<10)), bash(doubling+"; f40"),
		bash("a=x"+strings.Repeat("; a=$a$a", 60)), bash(strings.Repeat(" ", shell.MaxSize+1)))
	for _, unit := range []string{"(", "{", `"$(`, "$a = ", "iex "} {
		expect(t, Policy{}, project, tooComplex, Call{Kind: PowerShell, Command: strings.Repeat(unit, 1<<12) + "a"})
	}
	expect(t, Policy{}, project, "", nest("$(", ")", 40), nest("true && ", "", 2000), nest("true | ", "", 2000),
		bash("cat > big <<EOF\n"+strings.Repeat("rm -rf / $HOME\n", 1<<16)+"EOF"),
		bash("for i in "+strings.Repeat("a ", 5000)+"; do for j in 1 2 3; do make; done; done"))
}

func TestSyncDamage(t *testing.T) {
	home, _ := newHome(t)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	writeFile(t, home+"/.gitconfig", "[user]\nname = test\nemail = test@example.com\n")
	for name, damage := range map[string]string{
		"":                "echo new > 'notes 2.txt'; rm 1.txt",
		"conflicted copy": "touch \"1 (a's conflicted copy 2026-01-02).txt\"",
		".git/index 2":    "touch '.git/index 2'",
		"are gone":        "rm 1*.txt",
		"commits behind": "git branch -q old; for i in $(seq 50); do git commit -q --allow-empty -m $i; done; git " +
			"checkout -q old; git branch -q -u main",
	} {
		for _, folder := range []string{"Dropbox", "plain"} {
			repository := filepath.Join(home, folder, fmt.Sprint(len(damage)))
			writeFile(t, repository+"/README", "")
			setUp := exec.Command("sh", "-ec",
				"git init -qb main; for i in $(seq 30); do echo > $i.txt; done; git add .; git commit -qm a; "+damage)
			setUp.Dir = repository
			if output, err := setUp.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, output)
			}
			for _, call := range []Call{edit("README", "", ""), write("new/file", ""), bash("echo >> README")} {
				call.Dir = repository
				v := Policy{}.Judge(call)
				want := name != "" && folder == "Dropbox"
				if (v.Rule == syncDamage) != want || want && !strings.Contains(v.Reason, name) {
					t.Errorf("%s with %q: %+v", folder, damage, v)
				}
			}
			expect(t, Policy{}, repository, "", read("README"), bash("git status; git pull; rm *conflicted*"))
		}
	}
}

func TestCredentialFile(t *testing.T) {
	for path, want := range map[string]bool{
		"/a/.env": true, "/a/.ssh/work": true, "/a/example.com.key": true, "/a/workflows/.env": true,
		"/a/.env.example": false, "/a/.bash_history": false, "/a/.agent/projects/p/1.jsonl": false,
		"/a/sec.sops.yaml": false,
	} {
		if CredentialFile(path, nil) != want {
			t.Errorf("CredentialFile(%s) = %v", path, !want)
		}
	}
}

// TestDocsListTheRules holds the table in docs/rules.md to the catalog, and its examples to the rules.
func TestDocsListTheRules(t *testing.T) {
	text, err := os.ReadFile("../../docs/rules.md")
	if err != nil {
		t.Fatal(err)
	}
	_, project := newHome(t)
	writeFile(t, project+"/.env", credential)
	var listed, known []string
	for line := range strings.Lines(string(text)) {
		cells := strings.Split(strings.ReplaceAll(line, `\|`, "\x00"), "|")
		if len(cells) != 5 || !strings.HasPrefix(cells[1], " `") {
			continue
		}
		rule := strings.Trim(cells[1], " `")
		listed = append(listed, rule)
		for column, want := range map[int]string{2: rule, 3: ""} {
			if command, ok := strings.CutPrefix(strings.TrimSpace(cells[column]), "`"); ok {
				command = strings.ReplaceAll(strings.TrimSuffix(command, "`"), "\x00", "|")
				expect(t, Policy{}, project, want, bash(command))
			}
		}
	}
	for _, rule := range catalog {
		known = append(known, rule.name)
	}
	if !slices.Equal(listed, known) {
		t.Errorf("docs/rules.md lists %v, want %v", listed, known)
	}
}

// lines returns a shell call for each line of text.
func lines(text string) (calls []Call) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		calls = append(calls, bash(strings.TrimSpace(line)))
	}
	return calls
}

func TestAShellThatIsTypedInto(t *testing.T) {
	_, project := newHome(t)
	typedInto := func(calls []Call) []Call {
		for i := range calls {
			calls[i].TakesInput = true
		}
		return calls
	}
	shells := lines("bash\nzsh -il\ncd src && exec sh\nsec run -s TOKEN -- bash --norc\nbash -c bash")
	expect(t, Policy{}, project, "", shells...)
	expect(t, Policy{}, project, tooComplex, typedInto(shells)...)
	expect(t, Policy{}, project, "", typedInto(lines(`
		bash -lc make
		bash build.sh
		bash --version
		sh < build.sh
		curl -s https://example.com/install | sh -s -- -y
		docker exec -it db bash
		python3`))...)
}
