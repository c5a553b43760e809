package rules

// MarkerWrittenBack names the one rule whose matches the hook finds, because
// only it knows the markers.
const MarkerWrittenBack = "marker-written-back"

const (
	dumpEnvironment     = "dump-environment"
	dumpByInterpreter   = "dump-environment-interpreter"
	echoSecretVariable  = "echo-secret-variable"
	readSecretFile      = "read-secret-file"
	readSecretFileTool  = "read-secret-file-tool"
	sourceSecretFile    = "source-secret-file"
	curlURLFormat       = "curl-url-format-var"
	traceCredentials    = "trace-with-credentials"
	kubectlReadSecret   = "kubectl-read-secret"
	cloudCLI            = "cloud-cli-prints-secret"
	vaultCLI            = "vault-cli-prints-secret"
	decryptToStdout     = "decrypt-to-stdout"
	configDump          = "config-dump-with-secrets"
	gitShowSecretFile   = "git-show-secret-file"
	writeSecretFile     = "write-secret-file"
	destroyTree         = "destroy-rm-root-home-project"
	destroyForcePush    = "destroy-force-push"
	destroyGitWork      = "destroy-git-work"
	destroyDisk         = "destroy-disk"
	destroySystem       = "destroy-system"
	destroyRemoteData   = "destroy-remote-data"
	secForThePerson     = "sec-for-the-person"
	secRunExpandedEarly = "sec-run-expanded-early"
	syncDamage          = "sync-damaged-repository"
	refusedCommand      = "refused-command"
	tooComplex          = "too-complex"
)

// A rule has the safe way that its refusals give, unless they know a closer one.
type rule struct{ name, advice, instead string }

const (
	adviceCapture = "Capture it in a variable, pipe it to the program that needs it, or store it for `sec run -s NAME`:"
	adviceNames   = "Look at the names alone, or hand the file to the program that needs it:"
)

var catalog = [...]rule{
	{dumpEnvironment, "List the names, then ask for a harmless variable by name (printenv PATH):", "env | cut -d= -f1"},
	{dumpByInterpreter, "Print the names, or whether a variable is set:",
		`python3 -c 'import os; print(sorted(os.environ))'`},
	{echoSecretVariable, "Test it without showing it:", `echo "${NAME:+set}"`},
	{readSecretFile, adviceNames, "cut -d= -f1 .env"},
	{readSecretFileTool, adviceNames, "cut -d= -f1 .env"},
	{sourceSecretFile, "Give a command just the values that it needs (sec ls lists them, sec import stores more):",
		"sec run -s NAME -- COMMAND"},
	{curlURLFormat, "Print the status instead of the URL:", `curl -s -o /dev/null -w '%{http_code}' URL`},
	{traceCredentials, "Leave the trace off, or run it under the mask:",
		`sec run -s NAME -- sh -c 'curl -v -H "Authorization: Bearer $NAME" URL'`},
	{kubectlReadSecret, "See its keys and their sizes, or pipe the value to the program that needs it:",
		"kubectl describe secret NAME"},
	{cloudCLI, adviceCapture, "COMMAND | sec put NAME"},
	{vaultCLI, adviceCapture, "COMMAND | sec put NAME"},
	{decryptToStdout, "Pipe the plaintext to the program that needs it, or look at it with the secrets masked:",
		"sops -d FILE | sec mask --shapes"},
	{configDump, "Ask for the one field that you need, or mask the secrets:",
		"docker inspect NAME | sec mask --shapes"},
	{gitShowSecretFile, "See when it changed, without its content:", "git log --stat -- .env"},
	{writeSecretFile, "Append to it, or write a new file beside it and leave the swap to the person:",
		"echo 'NAME=value' >> .env"},
	{destroyTree, "Name the folders to delete:", "rm -rf ./build"},
	{destroyForcePush, "Push to a branch, with a lease so that nobody else's commits are lost:",
		"git push --force-with-lease origin BRANCH"},
	{destroyGitWork, "Put the changes aside, where they can be got back:", "git stash push --include-untracked"},
	{destroyDisk, "Work on an image file, and leave real devices to the person:",
		"truncate -s 1G disk.img && mkfs.ext4 disk.img"},
	{destroySystem, "Keep the change inside the project:", "chmod -R u+w ./build"},
	{destroyRemoteData, "Show the person what would go, and let them run it:", "terraform plan -destroy"},
	{secForThePerson, "Ask the person to do it in their own terminal. To use a value without seeing it:",
		"sec run -s NAME -- COMMAND"},
	{secRunExpandedEarly, "Put the command in single quotes, for a shell inside sec run to expand:",
		`sec run -s NAME -- sh -c 'curl -H "Authorization: Bearer $NAME" URL'`},
	{syncDamage, "Show the person the damage, and work in a fresh clone outside the synced folder:",
		"git status --short --branch"},
	{refusedCommand, "Ask the person to run it. To see whether another command would pass:", "sec check 'COMMAND'"},
	{tooComplex, "Split it into simpler commands, or write it to a script and run that:", "bash script.sh"},
	{MarkerWrittenBack, "Change only the lines that hold no marker, or append:", "echo 'NAME=value' >> FILE"},
}

// refusal returns a verdict with the rule's usual safe way.
func refusal(name, reason string) Verdict {
	for _, rule := range catalog {
		if rule.name == name {
			return Verdict{Rule: name, Reason: reason, Advice: rule.advice, Instead: rule.instead}
		}
	}
	panic("no rule is called " + name)
}

// instead returns the verdict with another safe way. An empty part is left as it is.
func (v Verdict) instead(advice, command string) Verdict {
	if advice != "" {
		v.Advice = advice
	}
	if command != "" {
		v.Instead = command
	}
	return v
}
