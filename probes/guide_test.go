package probes

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// guideBlocks returns the guide's sh blocks. The one that installs sec is marked bash.
func guideBlocks(t *testing.T) (scripts []string) {
	t.Helper()
	guide, err := os.ReadFile("../docs/guide.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, block := range strings.Split(string(guide), "```sh\n")[1:] {
		commands, _, _ := strings.Cut(block, "```")
		scripts = append(scripts, commands)
	}
	return scripts
}

// guideProject makes the repository that the guide starts from, and returns its secrets.
// make and Terraform are real. The programs that need a screen or a server only note what they were given.
func guideProject(u *user) map[string]string {
	secrets := map[string]string{"shared": canary(), "shared prod": canary(), "token": canary()}
	u.git("init")
	u.write(".gitignore", ".env*\n")
	u.write(".env", "SENTRY_AUTH_TOKEN="+secrets["shared"]+"\nAPI_TOKEN="+secrets["token"]+"\n")
	for _, file := range []string{"api/.env", "api/.env.production", "web/.env", "web/.env.production"} {
		secrets[file] = canary()
		u.write("apps/"+file, "PORT=3000\nDB_PASSWORD="+secrets[file]+"\nDATABASE_URL=db://app:${DB_PASSWORD}@db\n")
	}
	u.write("apps/api/Makefile", "test:\n\ttrue $(API_TOKEN)\n")
	u.write("apps/api/main.tf", "variable \"db_password\" {}\noutput \"password\" { value = var.db_password }\n")
	u.commitAll()
	for program, script := range map[string]string{
		"npm":  `echo "npm $*: $PORT $DATABASE_URL $SENTRY_AUTH_TOKEN" >>~/given`,
		"code": `echo "code: $DB_PASSWORD" >>~/given`,
		"curl": `echo "curl: $2" >>~/given`,
		"gh":   `cat >~/ci-key`,
	} {
		if err := os.Chmod(u.write("../bin/"+program, "#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
			u.t.Fatal(err)
		}
	}
	u.write("../.claude/settings.json", "{}\n")
	u.write("../Downloads/README", "")
	u.must("", "ssh-keygen", "-t", "ed25519", "-N", "", "-f", "../Downloads/id_ed25519")
	path := []string{filepath.Join(u.home, "bin"), filepath.Dir(secPath), os.Getenv("PATH")}
	u.env = append(u.env, "PATH="+strings.Join(path, ":"), "CHECKPOINT_DISABLE=1")
	return secrets
}

func TestGuide(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"make", "terraform", "ssh-keygen"} {
		needProgram(t, program)
	}
	u := newUser(t)
	secrets := guideProject(u)
	// With -e alone, a failure before && would pass.
	script := strings.ReplaceAll(strings.Join(guideBlocks(t), ""), " && ", "\n")
	r := u.must(secrets["shared prod"], "bash", "-e", "-o", "pipefail", "-c", script)

	want := "npm start: 3000 db://app:" + secrets["api/.env"] + "@db " + secrets["shared"] + "\n" +
		"npm run migrate: 3000 db://app:" + secrets["api/.env.production"] + "@db " + secrets["shared prod"] + "\n" +
		"curl: Authorization: Bearer " + secrets["token"] + "\ncode: " + secrets["api/.env"] + "\n"
	if got := u.read("../given"); got != want {
		t.Errorf("the programs were given\n%swant\n%s", got, want)
	}
	if !strings.Contains(r.stdout, "true «API_TOKEN»") || !strings.Contains(r.stdout, `"«DB_PASSWORD»"`) {
		t.Errorf("make or Terraform did not get a value: %s", r.stdout)
	}
	for name, secret := range secrets {
		copies := u.run("", "grep", "-rl", secret, ".").stdout
		if copies != "" || strings.Contains(r.stdout+r.stderr, secret) {
			t.Errorf("%s was shown, or is still in %q", name, copies)
		}
	}

	job := newUser(t)
	job.git("clone", u.dir, ".")
	job.env = append(job.env, "SOPS_AGE_KEY="+u.read("../ci-key"))
	stores := strings.Fields(job.git("ls-files", "*.sops.yaml"))
	prod := strings.Fields(job.git("ls-files", "*.prod.sops.yaml"))
	if open := job.opens(job, stores); len(stores) != 6 || strings.Join(open, " ") != strings.Join(prod, " ") {
		t.Errorf("of %v, CI opens %v", stores, open)
	}
	job.dir = filepath.Join(job.dir, "apps/web")
	if !job.handsOver("DB_PASSWORD", secrets["web/.env.production"], "--env", "prod", "--all") {
		t.Error("CI does not get the app's prod values")
	}
	if listing := u.run("", "git", "grep", "-l", "ssh-ed25519").stdout; listing != "" {
		t.Errorf("the contractor is still in %s", listing)
	}
}
