package rules

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sec/sec/internal/settings"
)

// newRepository is newHome with a real repository, which has 12 committed files in src.
func newRepository(t *testing.T) (home, project string) {
	home, project = newHome(t)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	writeFile(t, home+"/.gitconfig", "[user]\nname = test\nemail = test@example.com\n")
	setUp(t, project, `rm -r .git; git init -qb main; mkdir src docs; echo a > docs/a
		for i in $(seq 12); do echo old > src/f$i; done; git add .; git commit -qm first`)
	return home, project
}

// setUp runs a script that prepares the disk. The commands that are judged are never run.
func setUp(t *testing.T, dir, script string) {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

func TestAFolderOfEdits(t *testing.T) {
	_, project := newRepository(t)
	discards := lines(`
		git checkout -- src/
		git checkout src
		git add docs/a && git commit -m docs && git checkout -- src
		git restore src docs
		git restore 'src/*'
		git -C docs restore ../src`)
	discardsStagedToo := lines(`
		git checkout HEAD -- src
		git checkout main src
		git restore -SW --source HEAD src
		git rm -rf src
		rm -r src`)
	setUp(t, project, `for i in $(seq 9); do echo new >> src/f$i; done; rm src/f12; touch src/new1 src/new2`)
	expect(t, Policy{}, project, "", append(discards, discardsStagedToo...)...)
	setUp(t, project, `echo new >> src/f10`)
	expect(t, Policy{}, project, destroyGitWork, append(discards, discardsStagedToo...)...)
	expect(t, Policy{}, project, "", lines(`
		git restore src/f1 docs
		git restore --staged src
		git checkout -p src
		git checkout -b src
		git rm -r --cached src
		git add . && git checkout -- src
		git stash && git checkout -- src
		git commit -am work && git checkout HEAD~1 -- src
		cp -r src /tmp/kept && rm -r src
		ssh host git checkout -- src`)...)
	setUp(t, project, `git add src`)
	expect(t, Policy{}, project, "", discards...)
	expect(t, Policy{}, project, destroyGitWork, discardsStagedToo...)
}

func TestAWorkTreeOfUnsavedFiles(t *testing.T) {
	_, project := newRepository(t)
	removals := lines(`
		git worktree remove --force ../trees/fix
		git worktree remove -ff fix
		rm -rf ~/trees/fix
		rm -rf ~/trees`)
	setUp(t, project, `git worktree add -q ../trees/fix; cd ../trees/fix; git commit -q --allow-empty -m safe
		mkdir new; for i in 1 2 3 4; do echo new >> src/f$i; echo new > new/f$i; done; echo > one`)
	expect(t, Policy{}, project, "", removals...)
	setUp(t, project, `echo > ../trees/fix/two`)
	expect(t, Policy{}, project, destroyGitWork, removals...)
	expect(t, Policy{}, project, "", bash("git worktree remove fix"), bash("git worktree remove -f nowhere"))
}

func TestACloneWithUnpushedCommits(t *testing.T) {
	home, project := newRepository(t)
	removals := lines(`
		rm -rf ~/clones/other
		rm -rf ~/clones
		cd ~/clones && rm -rf ./*
		find ~/clones -delete`)
	writeFile(t, project+"/sec.sops.yaml", encrypted)
	setUp(t, project, "git add .; git commit -qm store")
	setUp(t, home, `git clone -q project clones/other; ln -s clones/other link
		git -C project tag v1; git clone -q --depth 1 -b v1 "file://$PWD/project" clones/tag
		git clone -q project .cache/tool; git -C .cache/tool commit -q --allow-empty -m patch
		git init -q project/tmp/trial; git -C project/tmp/trial commit -q --allow-empty -m trial`)
	expect(t, Policy{}, project, "", removals...)
	writeFile(t, home+"/clones/other/sec.sops.yaml", encrypted+"B: new\n")
	expect(t, Policy{}, project, writeSecretFile, removals...)
	writeFile(t, home+"/clones/other/sec.sops.yaml", encrypted)
	for _, work := range []string{
		"echo new >> src/f1; git stash -q",
		"git stash drop -q; git checkout -q --detach; git commit -q --allow-empty -m detached",
		"git branch side; git checkout -q main",
	} {
		setUp(t, home+"/clones/other", work)
		expect(t, Policy{}, project, destroyGitWork, removals...)
	}
	expect(t, Policy{}, project, "", lines(`
		rm -rf ~/link ~/.cache tmp ~/clones/other/docs
		git -C ~/clones/other push --all && rm -rf ~/clones/other`)...)
}

const encrypted = "A: ENC[AES256_GCM,data:eA==,type:str]\nsops:\n    lastmodified: \"2026-01-01T00:00:00Z\"\n"

func TestStoresAndTheirKey(t *testing.T) {
	home, project := newRepository(t)
	for _, name := range []string{"apps/a/sec.prod.sops.yaml", "prod.sops.yaml", "conf/keys.json",
		"testdata/sec.sops.yaml"} {
		writeFile(t, filepath.Join(project, name), encrypted)
	}
	writeFile(t, project+"/k8s/secret.sops.yaml", "apiVersion: v1\n"+encrypted)
	writeFile(t, project+"/.sops.yaml", "creation_rules: []\n")
	expect(t, Policy{}, project, writeSecretFile, lines(`
		rm -rf apps
		rm apps/a/sec.*
		rm prod.sops.yaml
		rm -r conf
		: > conf/keys.json
		cp a apps/a/sec.prod.sops.yaml`)...)
	expect(t, Policy{}, project, "", lines(`
		rm -rf testdata k8s .sops.yaml ~/keys ~/.local/state
		cat prod.sops.yaml
		mv apps/a apps/b`)...)
	setUp(t, project, "git add .; git commit -qm stores")
	expect(t, Policy{}, project, "", bash("sops -e plain.json > conf/keys.json"))

	writeFile(t, home+"/keys/mine", credential)
	writeFile(t, home+"/.local/state/sec/memory", "x")
	t.Setenv("SOPS_AGE_KEY_FILE", home+"/keys/mine")
	expect(t, Policy{}, project, destroyTree, lines(`
		rm -rf ~/keys
		rm -rf ~/.local/state
		rm -rf ~/.local/state/sec/*
		rm -rf ~/.config/sec`)...)
	expect(t, Policy{}, project, secForThePerson, bash("rm ~/.local/state/sec/memory"))
}

func TestGitRemovingUncommittedValues(t *testing.T) {
	_, project := newRepository(t)
	forced := lines(`
		git rm -f apps/sec.sops.yaml
		git rm -rf apps
		git rm --force '*.yaml'
		git -C conf rm -f .env`)
	writeFile(t, project+"/apps/sec.sops.yaml", encrypted)
	writeFile(t, project+"/conf/.env", credential)
	setUp(t, project, "git add .; git commit -qm values")
	expect(t, Policy{}, project, "", forced...)
	setUp(t, project, "echo 'B: 1' >> apps/sec.sops.yaml; echo B=1 >> conf/.env")
	expect(t, Policy{}, project, writeSecretFile, forced...)
	expect(t, Policy{}, project, "", lines(`
		git rm apps/sec.sops.yaml
		git rm -f --cached conf/.env
		git rm -nf conf/.env
		git ls-files -d | xargs git rm -f
		git commit -am save && git rm -f apps/sec.sops.yaml
		git rm -rf docs`)...)
}

func TestASearchThatDeletes(t *testing.T) {
	home, project := newRepository(t)
	searches := lines(`
		find apps -name '*.yaml' -delete
		find . -iname 'SEC.*' -type f -exec rm {} +
		find apps -name '*.yaml' | xargs rm
		find . -name api -type d -exec rm -rf {} +
		find apps -maxdepth 2 -name '*.yaml' -delete
		git clean -f apps/api
		rm ./**/*.yaml
		rm */*/sec.*
		find ~/.config -name '*.txt' -delete`)
	expect(t, Policy{}, project, "", searches...)
	writeFile(t, project+"/apps/api/sec.sops.yaml", encrypted)
	writeFile(t, project+"/testdata/a/sec.sops.yaml", encrypted)
	writeFile(t, home+"/.config/sops/age/keys.txt", credential)
	expect(t, Policy{}, project, writeSecretFile, searches...)
	expect(t, Policy{}, project, "", lines(`
		find apps -name '*.pyc' -delete
		rm ./**/*.pyc
		git clean -fX apps
		git clean -f docs testdata
		find apps -maxdepth 1 -name '*.yaml' -delete
		find apps -name '*.yaml' ! -name 'sec.*' -delete
		find apps -name '*.yaml' -not -path 'apps/api/*' -delete
		find apps -name api -type f -delete
		find testdata -name '*.yaml' -delete
		find apps -name '*.yaml' | xargs grep image
		find ~/.config -name '*.txt' | wc -l`)...)

	// A walk gives up in a large folder, and git's index does not.
	setUp(t, project, "git add .; mkdir apps/a; cd apps/a; seq 2100 | xargs touch")
	expect(t, Policy{}, project, writeSecretFile, searches[0], bash("rm -rf apps"))
}

func TestASearchByPathOrStateThatDeletes(t *testing.T) {
	home, project := newRepository(t)
	searches := lines(`
		find . -path '*/api/*' -delete
		find . -path './apps*' -delete
		find apps -ipath '*API*' -type f -exec rm -f {} +
		find . -type f -mtime +30 -delete
		find . -mtime +$DAYS -delete
		find apps -mmin +60 -print0 | xargs -0 rm
		find apps -atime +30 -delete
		find apps -type f ! -newer docs/a -delete
		find apps -type f ! -newermt 2021-01-01 -delete
		find apps -size -10k -type f -delete
		find apps -perm 600 -delete
		find apps -user me -delete
		find . -regex '.*\.\(yml\|yaml\)' -delete
		find . -regextype posix-extended -regex '.*\.(yml|yaml)' -delete
		find . \( -name '*.log' -o -name '*.yaml' \) -mtime +7 -delete
		find . -path ./docs -prune -o -mtime +30 -type f -exec rm {} \;
		find . -depth -path ./apps -prune -o -mtime +30 -delete
		find apps -mindepth 2 -delete
		find apps/api -maxdepth 0 -size +0 -exec rm -r {} +
		find apps -type f -exec grep -q sops {} \; -size +0 -delete
		find conf -mtime +30 -delete
		find ~/.config -type f -mtime +30 -delete
		fd --changed-before 30d -t f -x rm
		fd -t f -t l --changed-before 30d -x rm
		fd '^sec' apps -x rm`)
	expect(t, Policy{}, project, "", searches...)
	writeFile(t, project+"/apps/api/sec.sops.yaml", encrypted)
	writeFile(t, project+"/conf/.env", credential)
	writeFile(t, home+"/.config/sops/age/keys.txt", credential)
	writeFile(t, home+"/.local/state/sec/memory/a.v1", "x")
	setUp(t, project, "touch -t 202001010000 apps/api/* conf/.env ~/.config/sops/age/* ~/.local/state/sec/memory/*")
	expect(t, Policy{}, project, writeSecretFile, searches...)
	expect(t, Policy{}, project, secForThePerson, bash("find ~/.local -type f -mtime +90 -delete"))
	expect(t, Policy{}, project, "", lines(`
		find . -empty -delete
		find . -type d -empty -delete
		find . -size 0 -delete
		find . -size +100M -delete
		find . -type l -mtime +30 -delete
		find . -xtype l -delete
		find . -type f -executable -delete
		find . -type f -perm /111 -delete
		find . -type f -perm -u+x -delete
		find . -type f -mtime -1 -delete
		find . -type f -newer docs/a -delete
		find . -name '*.log' -mtime +30 -delete
		find . -path '*/__pycache__/*' -delete
		find . -regex '.*\.\(pyc\|o\)' -delete
		find . -path ./apps -prune -o -path ./conf -prune -o -type f -mtime +30 -exec rm {} +
		find apps -mtime +30 ! -name '*.sops.yaml' -type f -delete
		find apps -mtime +30 -name '*.yaml' -print -o -name '*.tmp' -delete
		find apps -maxdepth 1 -type f -mtime +30 -delete
		find . -type f -mtime +30 | xargs wc -l
		find . -type f -mtime +30 -exec grep -n TODO {} +
		fd -e pyc -x rm
		fd -t e -x rm
		fd -t f -E apps --changed-before 30d -x rm`)...)
}

func TestAListOrAMirrorThatDeletes(t *testing.T) {
	_, project := newRepository(t)
	removals := lines(`
		git ls-files -o | xargs rm
		git ls-files -oz 'my app' | xargs -0 rm -f
		find . -type f -mmin -5 -print0 | xargs -0 rm
		find . -type f -mmin -5 | while read -r f; do rm "$f"; done
		ls docs/a 'my app'/*.yaml | while IFS= read -r f; do rm "$f"; done
		echo 'docs/a:my app/*.yaml:docs/b' | xargs -d : rm
		rsync -a --delete docs/ 'my app'
		rsync -a --delete-after docs/ ./`)
	writeFile(t, project+"/my app/main.go", "package main")
	expect(t, Policy{}, project, "", removals[1:]...)
	writeFile(t, project+"/my app/sec.sops.yaml", encrypted)
	expect(t, Policy{}, project, writeSecretFile, removals[1:]...)
	expect(t, Policy{}, project+"/my app", writeSecretFile, removals[0])
	writeFile(t, project+"/copy/sec.sops.yaml", encrypted)
	expect(t, Policy{}, project, "", lines(`
		git ls-files -z '*.go' | xargs -0 rm
		git ls-files -o | xargs wc -l; rm docs/a
		rsync -a docs/ 'my app'
		rsync -a --delete docs 'my app'
		rsync -a --delete copy/ 'my app'
		rsync -a --delete --exclude '*.sops.yaml' docs/ 'my app'`)...)
}

func TestWildcardsBelowAFolderWithBracketsInItsName(t *testing.T) {
	home, _ := newHome(t)
	for _, name := range []string{"shop [v2]", "a*b*c", "what?", `back\slash`, "{a,b}", "[unclosed"} {
		project := filepath.Join(home, name)
		writeFile(t, project+"/.git/HEAD", "ref: refs/heads/main\n")
		writeFile(t, project+"/.env", "PORT=1\n")
		writeFile(t, project+"/.env.local", credential)
		writeFile(t, project+"/app/[id]/sec.sops.yaml", encrypted)
		expect(t, Policy{}, project, readSecretFile, lines("cat .env*\ngrep KEY .env.*\ngrep -r KEY .")...)
		expect(t, Policy{}, project, writeSecretFile, lines(`
			rm .env*
			rm app/*/*.yaml
			rm -r app/*
			rm ./**/*.yaml
			cd 'app/[id]' && rm sec.*`)...)
		expect(t, Policy{}, project, destroyTree, lines("rm -rf ./*\nrm -rf .git")...)
		expect(t, Policy{}, project, "", lines("cat .env\ngrep ^PORT= .env.local\nrm -rf build *.log")...)
	}
}

func TestAnEmptyFixture(t *testing.T) {
	_, project := newRepository(t)
	setUp(t, project, "mkdir testdata; : > testdata/empty.key; git add .; git commit -qm fixture")
	expect(t, Policy{}, project, "", bash("cat testdata/empty.key"))
}

func TestAdviceFitsTheFile(t *testing.T) {
	_, project := newHome(t)
	for name, fits := range map[string]string{".env": "NAME=value", "server.key": "mv -n", "sec.sops.yaml": "sec put"} {
		writeFile(t, filepath.Join(project, name), credential)
		v := Policy{}.Judge(Call{Kind: Write, Path: name, Dir: project})
		if !strings.Contains(v.Instead, fits) {
			t.Errorf("%s: %q lacks %q", name, v, fits)
		}
	}
}

func TestADiskThatIgnoresCase(t *testing.T) {
	home, project := newHome(t)
	if foldsCase(home) {
		t.Skip("the control needs a disk that minds case")
	}
	writeFile(t, project+"/.sec.yaml", "secret_paths: [conf/Prod.yml]\n")
	writeFile(t, project+"/conf/Prod.yml", "")
	p := testPolicy(home, project)
	p.Settings = settings.Load(project)
	calls := map[string][]Call{
		destroyTree:     lines("rm -rf ~/documents\nrm -rf ../Project\nrm -rf .GIT\nrm -rf /ETC\nrm -r ~/.config/SOPS"),
		secForThePerson: lines("touch ~/.local/state/SEC/OFF\necho > .SEC.yaml"),
		readSecretFile:  lines("cat CONF/prod.yml"),
	}
	for _, calls := range calls {
		expect(t, p, project, "", calls...)
	}
	// A second spelling that leads to the same folder is how such a disk shows itself.
	if err := os.Symlink("user", filepath.Dir(home)+"/USER"); err != nil {
		t.Fatal(err)
	}
	for rule, calls := range calls {
		expect(t, p, project, rule, calls...)
	}
}
