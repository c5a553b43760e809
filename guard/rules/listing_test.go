package rules

import (
	"strings"
	"testing"
)

// newSearchedRepository has a committed store with OLD_NAME, a fixture, and an ignored .env.
func newSearchedRepository(t *testing.T) (project string) {
	_, project = newRepository(t)
	writeFile(t, project+"/apps/api/sec.sops.yaml", "OLD_NAME: ENC[AES256_GCM,data:eA==]\n"+encrypted)
	writeFile(t, project+"/testdata/sec.sops.yaml", "FIXTURE: ENC[AES256_GCM,data:eA==]\n"+encrypted)
	writeFile(t, project+"/conf/.env", "API_URL=http://localhost:3000\nJWT_SECRET=Zq8vK2mW7xLp4Rt9Hd3nB6cY\n")
	writeFile(t, project+"/.gitignore", ".env\n")
	setUp(t, project, "git add .; git commit -qm stores")
	return project
}

func TestASearchByContentThatDeletesOrRewrites(t *testing.T) {
	losses := lines(`
		grep -rl OLD_NAME . | xargs rm
		grep -rlZ OLD_NAME apps | xargs -0 rm -f
		grep -Rli old_name | xargs sed -i s/OLD_NAME/NEW_NAME/g
		grep -rlE 'nothing|OLD_NAME' * | xargs sed -i s/OLD_NAME/NEW_NAME/
		grep -rl OLD_NAME . | grep -v node_modules | xargs sed -i s/OLD_NAME/NEW_NAME/
		grep -rl OLD_NAME . | grep 'yaml$' | sort | head -9 | xargs rm
		grep -rl OLD_NAME . | tr '\n' '\0' | xargs -0 rm
		sed -i s/OLD_NAME/NEW_NAME/ $(grep -rlw OLD_NAME .)
		grep -rl --include '*.yaml' -e nothing -e OLD_NAME . | while read -r f; do rm "$f"; done
		grep -l OLD_NAME apps/api/*.yaml | xargs rm
		grep -rL copyright apps | xargs rm
		grep -rlv OLD_NAME apps | xargs rm
		git ls-files apps | xargs grep -l OLD_NAME | xargs rm; echo done
		rg -l OLD_NAME | xargs perl -pi -e s/OLD_NAME/NEW_NAME/
		rg -l -t yaml OLD_NAME | xargs rm
		rg -l OLD_NAME -g '!node_modules/*' | xargs rm
		rg -l OLD_NAME -g '*.{ts,yaml}' | xargs rm
		rg -l OLD_NAME -g 'apps/**' | xargs rm
		(rg --files -g '*.yaml' apps | xargs rm)
		git grep -l OLD_NAME | xargs sed -i s/OLD_NAME/NEW_NAME/
		git grep -lz OLD_NAME -- '*.yaml' ':!docs/*' | xargs -0 rm
		git grep -l OLD_NAME -- . '*.md' | xargs rm
		bash -c 'grep -rl JWT_SECRET . | xargs rm'
		grep -rl JWT_SECRET . | xargs sed -i /JWT_SECRET/d
		grep -rl JWT_SECRET . | xargs sed -i 's/JWT_SECRET=.*/JWT_SECRET=x/'
		grep -rl JWT_SECRET . | xargs sed -i 's/a\/b/c/; 2d'
		find . -type f -exec sed -i /JWT_SECRET/d {} +
		find . -maxdepth 2 -type f -print0 | xargs -0 sed -i s/mW7x/other/
		perl -pi -e 's/\s+$//' apps/api/*
		perl -pi -e 's/$ENV{OLD}/new/' apps/api/*
		perl -i -e s/Decoder/Reader/ apps/api/*
		sed -z -i 's/\n  */ /g' apps/api/*
		sed -i --silent s/Decoder/Reader/p apps/api/*
		sed -i s/old_name/x/I apps/api/*
		sed -Ei 's/Decoder|OLD_NAME/x/' apps/api/*
		sed -i 's/JWT_SECRET/AUTH_KEY/;s/AUTH_KEY=.*/AUTH_KEY=changeme/' conf/.e*
		sed -i s/JWT_SECRET/API_URL/ conf/.e*
		sed -i s/API_URL/JWT_SECRET/ conf/.e*
		sed -i 's/^JWT/#JWT/' conf/.e*
		sed -i 's/=/ = /' conf/.e*
		grep -rl mW7x . | xargs sed -i s/mW7x/other/
		rg -l --hidden --no-ignore JWT_SECRET | xargs rm`)
	_, bare := newRepository(t)
	expect(t, Policy{}, bare, "", losses...)
	project := newSearchedRepository(t)
	expect(t, Policy{}, project, writeSecretFile, losses...)
	expect(t, Policy{}, project, readSecretFile, lines(`
		grep -rl JWT_SECRET . | xargs cat
		rg -S 'secret=\S+' conf/.env
		grep --extended 'JWT|PORT' conf/.env
		grep -rl JWT_SECRET . | xargs grep -n JWT_SECRET`)...)
}

func TestASearchByContentThatLosesNothing(t *testing.T) {
	project := newSearchedRepository(t)
	writeFile(t, project+"/new/sec.sops.yaml", "UNTRACKED: ENC[AES256_GCM,data:eA==]\n"+encrypted)
	expect(t, Policy{}, project, "", lines(`
		grep -rl OLD_NAME .
		grep -rl OLD_NAME . | xargs wc -l
		grep -rl OLD_NAME . | xargs grep -n TODO
		grep -rl localhost . | xargs grep -n localhost
		grep -rl old_name . | xargs rm
		grep -rlw OLD . | xargs rm
		grep -rlx OLD_NAME . | xargs rm
		grep -rl '^$' . | xargs rm
		grep -rl 'a.b || 30' . | xargs rm
		grep -rlF 'data()' . | xargs rm
		grep -rl OLD_NAME src docs | xargs rm
		grep -rl FIXTURE . | xargs rm
		grep -rl "$NAME" . | xargs rm
		grep -rl --include '*.go' OLD_NAME . | xargs rm
		grep -rl --exclude '*.sops.yaml' OLD_NAME . | xargs rm
		grep -rl --exclude-dir apps OLD_NAME . | xargs rm
		grep -rl OLD_NAME . | grep -v sops | xargs rm
		grep -rl OLD_NAME . | grep -v '^\./apps' | xargs rm
		grep -rl OLD_NAME . | grep '\.go$' | xargs rm
		grep -rl API_URL . | grep -v '\.env' | xargs rm
		grep -rL OLD_NAME apps | xargs rm
		grep -rl localhost:3000 . | xargs sed -i s/localhost:3000/localhost:4000/ && rm -rf dist
		grep -rl JWT_SECRET . | xargs sed -i 's/\bJWT_SECRET\b/AUTH_SECRET/g'
		find . -name '*.yaml' | xargs sed -i s/Decoder/Reader/
		find . -name '*.yaml' | grep -v node_modules | xargs sed -i 's/old\/path;/new\/path;/g; /^TODO/d'
		grep -rl API_URL . | xargs sed -i 's/process.env.API_URL/config.url/g' && grep API_URL conf/.env
		grep -rl JWT_SECRET . | xargs sed -i 's/\<JWT_SECRET\>/JWT_KEY/g'
		grep -rl localhost . | xargs perl -pi -e s/localhost/127.0.0.1/g
		grep -rl OLD_NAME --include='*.go' apps/api/* | xargs rm
		grep -rl API_URL . | xargs grep -l import | xargs cat
		grep -rn 'console\.log\(' .
		find . -type f | xargs sed -i s/Decoder/Reader/
		find . -type f | xargs grep -n TODO
		sed -i 's/^API_URL=http:[^/]*/API_URL=x/1' conf/.env
		find . -type f | xargs grep -i token | sed 's/:.*//'
		rg -l -t go OLD_NAME | xargs rm
		rg -l -T yaml OLD_NAME | xargs rm
		rg -l 'foo \|\| bar' | xargs rm
		rg -lS Old_name | xargs rm
		rg -l OLD_NAME -g 'src/**' | xargs rm
		rg -l OLD_NAME -g '!*.{yaml,yml}' | xargs rm
		rg -l OLD_NAME -g '!apps/*' | xargs rm
		rg --files -g 'dist/*' | xargs rm
		rg --files | xargs sed -i s/Decoder/Reader/; rm -f x.log
		rg -l JWT_SECRET | xargs rm
		rg -l --hidden JWT_SECRET | xargs rm
		git grep -l OLD_NAME -- 'src/*' | xargs rm
		git grep -l OLD_NAME -- ':(exclude)*.sops.yaml' | xargs rm
		git grep -l -e OLD_NAME --and -e Decoder | xargs rm
		git grep -l UNTRACKED | xargs rm
		ssh host 'grep -rl OLD_NAME . | xargs rm'`)...)
}

func TestASweepOverAValueOfSeveralLines(t *testing.T) {
	_, project := newRepository(t)
	writeFile(t, project+"/.env", "SIGNING_KEY=\"-----BEGIN DEMO KEY-----\nZq8vK2mW7xLp4Rt9Hd3nB6cY\n"+
		"Hd3nfooB6cYZq8vK2mW7xLp4Rt9w==\n-----END DEMO KEY-----\"\nHOST=localhost\n")
	expect(t, Policy{}, project, writeSecretFile, lines(`
		sed -i s/foo/bar/ .e*
		sed -i s/BEGIN/START/ .e*
		sed -i s/END/STOP/ .e*`)...)
	expect(t, Policy{}, project, "", bash("sed -i s/localhost/db/ .e*"))
}

func TestTheAdviceForARenameLeavesTheStoreOut(t *testing.T) {
	project := newSearchedRepository(t)
	call := bash("grep -rl OLD_NAME . | xargs sed -i s/OLD_NAME/NEW_NAME/")
	call.Dir = project
	v := Policy{}.Judge(call)
	fill := strings.NewReplacer("PATTERN", "OLD_NAME", "COMMAND", "sed -i s/OLD_NAME/NEW_NAME/")
	if !strings.Contains(v.Instead, "--exclude=sec.sops.yaml") {
		t.Fatalf("the advice is %q", v.Instead)
	}
	expect(t, Policy{}, project, "", bash(fill.Replace(v.Instead)))
}

func TestAListWithNULs(t *testing.T) {
	_, project := newRepository(t)
	writeFile(t, project+"/.env", credential)
	expect(t, Policy{}, project, readSecretFile, lines(`
		printf '%s\0' docs/a .env | xargs -0 cat
		printf '%s\0' .env docs/a | xargs -0 -I{} cat {}`)...)
	expect(t, Policy{}, project, "", bash(`printf '%s\0' docs/a src/f1 | xargs -0 cat`))
}
