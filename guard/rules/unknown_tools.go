package rules

import (
	"strings"

	"github.com/sec/sec/guard/shell"
	"github.com/sec/sec/internal/secret"
)

// No table has every tool, but tools name their subcommands alike. This file
// judges a program by those words: `acme token create`, `acme exec web env`.

// everyday programs take names, patterns or prose where others take subcommands.
const everyday = "echo|printf|print|test|[|[[|:|true|false|set|unset|export|declare|typeset|local|readonly|read|" +
	"eval|source|.|trap|alias|cd|pushd|type|which|command|whereis|" +
	"man|info|help|tldr|apropos|ls|tree|stat|file|du|wc|mkdir|rmdir|touch|rm|cp|mv|ln|chmod|chown|tar|zip|rsync|" +
	"scp|basename|dirname|realpath|readlink|logger|say|notify-send|pgrep|pkill|" +
	"git|hg|jj|svn|make|gmake|just|task|rake|mage|ninja|cmake|bazel|gradle|gradlew|mvn|mvnw|sbt|go|cargo|dotnet|" +
	"mix|swift|zig|npm|pnpm|yarn|bun|deno|nx|turbo|" +
	"pip|pip3|uv|poetry|conda|gem|bundle|composer|brew|apt|apt-*|dnf|yum|apk|pacman|nix|pytest|tox|nox|jest|vitest|" +
	"mocha|playwright|rspec|phpunit|ctest|" +
	"pyenv|rbenv|nvm|asdf|mise|eslint|prettier|ruff|black|mypy|rails|ng|nest|code|sec|docker|podman|kubectl|oc|k|helm"

const (
	showingVerbs = "get|show|print|reveal|view|read|export|access|fetch|display"
	issuingVerbs = "create|generate|issue|mint|rotate|regenerate"
	otherVerbs   = "add|new|migrate|migration|list|ls|describe|delete|remove|rm|revoke|set|put|update|help|status|" +
		"verify|validate|get-credentials"
	erasingVerbs  = "delete|destroy|drop|purge|wipe|truncate|terminate"
	clearingVerbs = "remove|rm|reset|flush|clear|empty|erase|prune|nuke"
	// wholeNouns hold so much that deleting one is refused wherever it may be real.
	wholeNouns = "database|databases|bucket|buckets|cluster|clusters|project|projects|vault|vaults|org|orgs|" +
		"organization|organizations|registry|registries|namespace|namespaces|tenant|tenants"
	dataNouns = "db|database*|bucket*|cluster*|instance*|project*|volume*|backup*|snapshot*|table*|index*|indices|" +
		"collection*|topic*|stream*|service|services|stack*|app|apps|server*|namespace*|environment*|queue*|vhost*|" +
		"repo|repos|repositor*|schema*|keyspace*|dataset*|zone*|workspace*|config|configs|secrets|archive*|tenant*"
	// localTools delete what is on this machine, or only its record of a server.
	localTools = "kind|k3d|minikube|ctlptl|ddev|lando|vcluster|kwokctl|talosctl|argocd|flux|dokku|sf|sfdx|pm2"
	// singleNouns name one item, or something that can be made again.
	singleNouns = "message|object|tag|tags|cache|configurations|context|alias|label|comment|release|releases"

	issuedNouns = "token|tokens|*-token|apikey|*api-key|*access-key"
	storedNouns = "secret|secrets|*-secret|password|*-password|passphrase|credential|credentials|*-credentials|" +
		"*private-key|*secret-key|*connection-string"

	revealingFlags = "--reveal|--unmask|--show-secret|--show-secrets|--show-token|--show-password|--show-passwords|" +
		"--show-value|--show-values|--show-sensitive|--show-credentials|--include-secrets|--print-token"
	divertingFlags = "--clip|--clipboard|--copy|--out|--out-file|--output-file|--dry-run"
	// manyServices have too many subcommands for their rows to be complete.
	manyServices = "aws|az|gcloud|oci|doctl|ibmcloud|openstack|databricks|heroku|fly|flyctl|firebase|argocd|civo|" +
		"hcloud|vultr-cli"
)

// guess judges a program that no table has.
func (j *judge) guess(c *shell.Command) {
	if len(c.Args) == 0 || shell.Among(c.Name, everyday) || j.isAgentProgram(c.Name) {
		return
	}
	if inner := launched(c.Args); inner != nil {
		c.Run(inner)
		return
	}
	words := subcommands(c.Args)
	j.dropData(c, erasure(c, words), shown(c.Name)+" --help", "")
	o := shell.Parse(c.Args, "")
	if asks := o.Has(revealingFlags) || j.asksForSecret(words); !asks || o.Has(divertingFlags) {
		return
	}
	s := source{pattern: "*", form: document}
	if (!isTabled(c) || shell.Among(c.Name, manyServices)) && s.revealed(c, c.Args) {
		c.Print(j.emit(s.exposure(c, cloudCLI)))
	}
}

// launched returns the command that follows "--" or a word such as exec, if it is one that shows or deletes.
func launched(args []string) []string {
	start := shell.Index(args, "--|exec|run|ssh|shell|enter")
	if start < 0 || start > 0 && shell.Among(args[start-1], "workflow|pipeline|job") { // which are run by name
		return nil
	}
	for i := start + 1; i < len(args); i++ {
		programs := "printenv|sh|bash|cat|rm"
		if alone := i+1 == len(args); alone {
			programs = "printenv|env"
		}
		if shell.Among(args[i], programs) {
			return args[i:]
		}
	}
	return nil
}

// maxSubcommands is as deep as any tool nests them.
const maxSubcommands = 5

// subcommands returns the first operands, without the words that may be flags' values.
func subcommands(args []string) (words []string) {
	for i, arg := range args {
		if arg == "--" || len(words) == maxSubcommands {
			break
		}
		followsFlag := i > 0 && strings.HasPrefix(args[i-1], "-") && !strings.Contains(args[i-1], "=")
		if !strings.HasPrefix(arg, "-") && !followsFlag {
			words = append(words, arg)
		}
	}
	return words
}

func isJoiner(r rune) bool { return r == '-' || r == ':' }

// asksForSecret reports whether subcommands join a verb that shows or issues
// with a secret's name: `token create`, `print-access-token`, `get API_KEY`.
func (j *judge) asksForSecret(words []string) bool {
	if shell.Any(words, otherVerbs) {
		return false
	}
	for i, word := range words {
		switch {
		case j.joinedYields(word):
			return true
		case i > 0 && j.pairYields(words[i-1], word):
			return true
		case shell.Among(strings.Join(words[max(0, i-1):], " "),
			"auth token|access token|token|auth:token|access-token"):
			return true
		}
	}
	return false
}

// joinedYields is yields for one word with the verb at either end: print-access-token, token:create.
func (j *judge) joinedYields(word string) bool {
	parts := strings.FieldsFunc(word, isJoiner)
	last := len(parts) - 1
	if last < 1 {
		return false
	}
	return j.yields(parts[0], strings.Join(parts[1:], "-")) || j.yields(parts[last], strings.Join(parts[:last], "-"))
}

// pairYields is yields for two words in either order.
func (j *judge) pairYields(first, second string) bool {
	return j.yields(second, first) || j.yields(strings.TrimPrefix(first, "config:"), second)
}

// yields reports whether doing verb to noun prints a secret. To create a secret or a password is to store one.
func (j *judge) yields(verb, noun string) bool {
	noun = strings.TrimSuffix(noun, "-value")
	issued := shell.Among(noun, issuedNouns) && (noun == "tokens" || secret.Sounds(noun)) // a page's token is no secret
	if shell.Among(verb, issuingVerbs) {
		return issued
	}
	variable := noun == strings.ToUpper(noun) && noun == leadingName(noun) && j.secretName(noun)
	isSecret := issued || variable || shell.Among(noun, storedNouns)
	return shell.Among(verb, showingVerbs) && isSecret
}

// erasure judges a command that deletes a store of data, by its subcommands or by a statement.
func erasure(c *shell.Command, words []string) gravity {
	named := nameParts(words)
	if shell.Any(words, "*:fresh|db:reset|db:drop") { // the words of many a framework
		return inProduction
	}
	if shell.Any(named, "sql|psql|shell|execute|query") {
		return min(statementGravity(strings.Join(c.Args, ";"), false), inProduction)
	}
	if shell.Among(c.Name, localTools) || shell.Any(named, singleNouns) {
		return nowhere
	}
	if verb := shell.Index(named, erasingVerbs); verb >= 0 && verb < maxSubcommands {
		// The noun is just before the verb, as in `vault delete`, or follows one that comes first.
		next := verb - 1
		if verb == 0 {
			next = 1
		}
		if next < len(named) && shell.Among(named[next], wholeNouns) {
			return unlessScratch
		}
	}
	namesData := shell.Any(nameParts(c.Args), wholeNouns+"|"+dataNouns)
	if shell.Any(named, erasingVerbs) || shell.Any(named, clearingVerbs) && namesData {
		return inProduction
	}
	return nowhere
}

// nameParts returns the parts of words such as delete_vhost and db:drop. A word with a space in it is prose.
func nameParts(words []string) (parts []string) {
	for _, word := range words {
		if !strings.Contains(word, " ") {
			parts = append(parts, strings.FieldsFunc(word, func(r rune) bool { return isJoiner(r) || r == '_' })...)
		}
	}
	return parts
}
