package rules

import (
	"os"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sec/sec/guard/shell"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/internal/secret"
)

// pathVariables gives the usual value, below the home folder, of variables that lead to credentials.
var pathVariables = [...]struct{ name, path string }{
	{"XDG_CONFIG_HOME", ".config"},
	{"XDG_STATE_HOME", ".local/state"},
	{"XDG_DATA_HOME", ".local/share"},
	{"CARGO_HOME", ".cargo"},
	{"DOCKER_CONFIG", ".docker"},
	{"GNUPGHOME", ".gnupg"},
	{"KUBECONFIG", ".kube/config"},
	{"AWS_SHARED_CREDENTIALS_FILE", ".aws/credentials"},
	{"GOOGLE_APPLICATION_CREDENTIALS", ".config/gcloud/application_default_credentials.json"},
	{"SOPS_AGE_KEY_FILE", ".config/sops/age/keys.txt"},
	{"PGPASSFILE", ".pgpass"},
	{"NETRC", ".netrc"},
}

// systemVariables are set by the system, whatever file was sourced.
const systemVariables = "PATH|USER|LOGNAME|SHELL|LANG|LC_*|TERM|HOSTNAME|OLDPWD|TMPDIR|RANDOM|SECONDS|LINENO|UID|" +
	"EUID|OSTYPE|BASH*|PIPESTATUS|EDITOR|CI"

// secretName reports whether a variable of this name is taken to hold a secret.
func (j *judge) secretName(name string) bool {
	return secret.Sounds(name) || secret.Connection(name) || j.Settings.SecretVariable(name)
}

func variableSecret(name string) exposure {
	if !syntax.ValidName(name) || len(name) > maxShown {
		name = "NAME"
	}
	leak := refusal(echoSecretVariable, "this would print $"+name).instead("", `echo "${`+name+`:+set}"`)
	return exposure{leak: leak, what: "$" + name}
}

// Inherit returns what is taken to be in a variable from outside the line.
func (j *judge) Inherit(sh *shell.Shell, name string) string {
	j.idle = nil
	if folder, ok := j.agentFolder(name); ok {
		return folder
	}
	for _, v := range pathVariables {
		if v.name != name {
			continue
		}
		if value := os.Getenv(name); strings.HasPrefix(name, "XDG_") && filepath.IsAbs(value) {
			return value
		}
		return filepath.Join(j.home, v.path)
	}
	stem, isPath := strings.CutSuffix(strings.Replace(name, "_PATH", "_FILE", 1), "_FILE")
	switch {
	case strings.Contains(name, j.mark(exposure{form: names})):
		s := environmentSecret(dumpEnvironment, "this loop")
		s.form = bare
		return j.mark(s)
	case name == "USER" || name == "LOGNAME":
		return filepath.Base(j.home)
	case isPath && secret.Sounds(stem):
		return "/run/secrets/" + name
	case j.secretName(name):
		s := variableSecret(name)
		j.each(sh.Loaded, func(loaded exposure) { s.masked = s.masked || loaded.masked })
		return j.mark(s)
	case shell.Among(name, systemVariables):
		return shell.Unknown
	}
	value := shell.Unknown
	j.each(sh.Loaded, func(s exposure) {
		if !s.masked && (sh.Remote || setsSecret(s.path, name)) {
			s = variableSecret(name)
			s.leak.Rule = sourceSecretFile
			value = j.mark(s)
		}
	})
	return value
}

// counterNames sound secret, but scripts count their passing tests in them.
const counterNames = "pass"

// Assign takes a value that cannot be seen for a secret, if it gets a secret's name and is no path or number.
func (j *judge) Assign(name, value string) string {
	j.setVariable(name)
	if shell.Among(name, targetVariables) {
		j.targets[name] = true
	}
	isPlain := strings.Contains(value, "/") || strings.HasPrefix(value, shell.Number)
	unseen := strings.Contains(value, shell.Unknown) && !shell.HasSecret(value) && !isPlain
	if unseen && j.secretName(name) && !shell.Among(name, counterNames) {
		return j.mark(variableSecret(name))
	}
	return value
}

// Load judges the sourcing of a secret file. A project's .env may be sourced for a command that follows.
func (j *judge) Load(sh *shell.Shell, text string) {
	sh.Exported = shell.Secrets(sh.Exported, text)
	j.each(text, func(s exposure) {
		switch {
		case s.path == "":
		case j.isProjectEnv(s.path):
			sh.Loaded = shell.Secrets(sh.Loaded, j.mark(s))
			idle := refusal(sourceSecretFile,
				s.what+" is sourced for no command, and a line that the shell cannot run would be printed")
			idle = idle.instead("Source it in the same call as the command that needs it:",
				strings.Join([]string{"set -a", ". " + j.word(s.path), "set +a", "COMMAND"}, " && "))
			j.idle = &idle
		default:
			j.refuse(sourceSecretFile, "sourcing "+s.what+" hands every credential in it to all that follows, "+
				"and prints any line that the shell cannot run")
		}
	})
}

func (j *judge) isProjectEnv(path string) bool {
	dir := filepath.Dir(path)
	personal := dir == j.home || strings.HasPrefix(dir, j.home+"/.")
	return isEnvFile(path) && (!personal || paths.Within(j.project, dir))
}

func isEnvFile(path string) bool {
	return shell.Among(strings.ToLower(filepath.Base(path)), envFiles)
}
