package rules

import (
	"testing"

	"github.com/sec/sec/mask/shape"
)

func TestACopyOfTheCommittedTemplate(t *testing.T) {
	_, project := newRepository(t)
	const template = "PORT=3000\nJWT_SECRET=thisisasamplesecret\nMAPS=Hw7pQ2xKd9LmV4sTb6NcY1zR\n"
	uses := []Call{bash("cat .env"), read(".env"), edit(".env", "3000", "80"), bash("cp .env.example .env"),
		bash("rm .env")}
	refused := func(want bool) {
		t.Helper()
		for _, call := range uses {
			call.Dir = project
			if v := (Policy{}).Judge(call); (v.Decision == Deny) != want {
				t.Errorf("%+v: %v", call, v.Decision)
			}
		}
		if HoldsSecret(project+"/.env") != want {
			t.Errorf("HoldsSecret is %v", !want)
		}
	}
	writeFile(t, project+"/.env", template)
	writeFile(t, project+"/.env.example", template)
	refused(true) // until it is committed, the template may be a copy of the real file
	setUp(t, project, "git add .env.example; git commit -qm template")
	refused(false)
	writeFile(t, project+"/.env", "PORT=80\r\nexport JWT_SECRET=\"thisisasamplesecret\"\r\n")
	refused(false)
	expect(t, Policy{}, project, echoSecretVariable, bash(`sed -i "s/^PORT=.*/A=$API_KEY/" .env; cat .env`))
	writeFile(t, project+"/.env", template+credential)
	refused(true)
	expect(t, Policy{}, project, "", bash(`sed -i "s/^JWT_SECRET=.*/JWT_SECRET=$(openssl rand -hex 32)/" .env`))
}

func TestCommittedFixtures(t *testing.T) {
	_, project := newRepository(t)
	for _, name := range []string{"test/keys/ec.key", "test/changed.key", ".env.test", "deploy/tls.key"} {
		writeFile(t, project+"/"+name, credential)
	}
	setUp(t, project, "git add .; git commit -qm keys; echo more >> test/changed.key; cp test/keys/ec.key test/new.key")
	expect(t, Policy{}, project, "", read("test/keys/ec.key"), bash("cat .env.test"), write("test/keys/ec.key", ""))
	expect(t, Policy{}, project, "", bash("git log -p -- test/keys/ec.key"), bash("find . -name 'ec*.key' | xargs cat"))
	expect(t, Policy{}, project, readSecretFile, bash("find . -name '*.key' | xargs cat"))
	expect(t, Policy{}, project, readSecretFileTool, read("test/changed.key"), read("test/new.key"),
		read("deploy/tls.key"))
}

func TestPickingASettingFromARealEnvFile(t *testing.T) {
	_, project := newHome(t)
	writeFile(t, project+"/.env", "PORT=3000\nMAPS=Zq3vN8sLw1XbT6yHc0RkM5uJ\nHOST=a\nNOTE=\"one\nshort\n\"\nLAST=1\n")
	expect(t, Policy{}, project, "", lines(`
		grep ^PORT= .env
		grep -E '^(PORT|HOST|LAST)=' .env | cut -d= -f2
		grep -e PORT -e ABSENT .env
		cat .env | grep HOST
		echo DEBUG=1 >> .env && grep DEBUG .env
		sed -n 's/^PORT=//p' .env
		sed -n /^PORT=/p .env
		awk -F= '/^PORT=/ {print $2}' .env
		awk -F= '$1 == "PORT" {print $2}' .env
		rg -n '^PORT' .env`)...)
	expect(t, Policy{}, project, "", Call{Kind: Search, Path: ".env", Pattern: "^PORT=", MatchesOnly: true})
	expect(t, Policy{}, project, readSecretFileTool, Call{Kind: Search, Path: ".env", Pattern: "^PORT="})
	expect(t, Policy{}, project, readSecretFile, lines(`
		grep MAPS .env
		grep -i maps .env
		grep '^\(PORT\|MAPS\)' .env
		grep '\<MAPS\>' .env
		grep -e PORT -e MAPS .env
		grep -oP 'MAPS=\K.*' .env
		grep -P '(?<=MAPS=).*' .env
		grep -A1 PORT .env
		grep -1 PORT .env
		grep -z PORT .env
		grep -v PORT .env
		grep short .env
		grep API_KEY .env
		grep "$name" .env
		cat -n .env | grep '^ *2'
		tr -d '\n' < .env | grep PORT
		sed 's/^PORT=//p' .env
		sed -n '/^PORT=/,/HOST/p' .env
		sed -n '/^PORT=/!p' .env
		sed -n '/^PORT=/{n;p}' .env
		sed -n /MAPS/p .env
		awk '/^PORT=/ {getline; print}' .env
		awk '/^PORT=/ {next} 1' .env
		awk '!/^PORT=/' .env
		awk -v RS= /PORT/ .env
		ssh host grep PORT .env`)...)
	expect(t, Policy{}, project, echoSecretVariable, bash("echo PORT=$API_KEY >> .env; grep PORT .env"))
}

func TestTheMaskIsOfferedWhereItHidesEverySecret(t *testing.T) {
	_, project := newHome(t)
	const masked = "sec mask --shapes < .env"
	for _, line := range []string{credential, "MAPS=Zq3vN8sLw1XbT6yHc0RkM5uJ\n", "DB_PASSWORD=tr0ub4dor\n"} {
		writeFile(t, project+"/.env", "PORT=3000\n"+credential+line)
		offered := Policy{}.Judge(Call{Kind: Read, Path: ".env", Dir: project}).Instead == masked
		passes := Policy{}.Judge(Call{Kind: Shell, Command: masked, Dir: project}).Decision == Pass
		if hidden := shape.Holds([]byte(line)); offered != hidden || passes != hidden {
			t.Errorf("%q: hidden %v, offered %v, passes %v", line, hidden, offered, passes)
		}
	}
}
