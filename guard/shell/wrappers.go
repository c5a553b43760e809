package shell

// A wrapper is a program that starts the command in its arguments.
type wrapper struct {
	pattern  string // as for Command.Match
	valued   string // its flags that take a value
	operands int    // how many operands of its own come before the command
	script   string // its flags whose value is a script
	chdir    string // its flags that set the working directory
	inert    string // its flags with which it starts nothing
	traits   traits
}

// many operands leave room for a command only in a flag.
const many = 64

type traits int

const (
	joins         traits = 1 << iota // the command's words are joined and given to a shell
	afterDashes                      // the command follows "--"
	usualDashes                      // it does if there is one, whatever flags come before
	opensShell                       // with no command, a shell reads the standard input
	flagsAnywhere                    // its own flags may follow the command
	inContainer
	onHost
)

const (
	containerFlags = "-e|--env|--env-file|-u|--user|-w|--workdir|--index|--detach-keys"
	runFlags       = containerFlags + "|-v|--volume|--volumes-from|--mount|-p|--publish|--name|--network|--net|" +
		"--entrypoint|--platform|-l|--label|-h|--hostname|-m|--memory|--cpus|--gpus|--device|--cap-add|--cap-drop|" +
		"--security-opt|--add-host|--restart|--pull|--pid|--ipc|--tmpfs|--ulimit|--shm-size|--link|--dns|--expose|" +
		"--group-add|--userns|--runtime|--log-driver|--log-opt|--health-cmd"
	kubeFlags = "-n|--namespace|-c|--container|--context|--kubeconfig"
)

var wrappers = [...]wrapper{
	{pattern: "sudo|doas|run0|pkexec", valued: "-u|--user|-g|--group|-h|--host|-p|--prompt|-C|-D|--chdir|-R|-T|-U",
		chdir: "-D|--chdir", inert: "-l|--list|-v|-e", traits: opensShell},
	{pattern: "su", valued: "-s|--shell|-g", operands: 2, script: "-c|--command", traits: opensShell},
	{pattern: "runuser", valued: "-u|--user|-g|-l", script: "-c|--command"},
	{pattern: "gosu|su-exec|setuidgid|chrt|taskset|faketime", operands: 1},
	{pattern: "env|genv", valued: "-u|--unset|-C|--chdir|-P", script: "-S|--split-string", chdir: "-C|--chdir"},
	{pattern: "command", inert: "-v|-V"},
	{pattern: "builtin|nohup|setsid|unbuffer|chronic|busybox|toybox|noglob|nocorrect|fakeroot|caffeinate|torsocks|" +
		"proxychains|proxychains4|cross-env|eatmydata|valgrind|winpty|rlwrap|arch|tini|dumb-init|with-contenv|" +
		"firejail|flatpak-spawn"},
	{pattern: "setpriv|wsl|summon|envconsul",
		valued: "--reuid|--regid|--groups|-d|-u|-f|-p|-e|-prefix|-secret|-config"},
	{pattern: "exec", valued: "-a"},
	{pattern: "time|gtime", valued: "-f|--format|-o|--output"},
	{pattern: "nice|ionice", valued: "-n|-c|--adjustment"},
	{pattern: "stdbuf|gstdbuf", valued: "-i|-o|-e"},
	{pattern: "timeout|gtimeout", valued: "-s|--signal|-k|--kill-after", operands: 1},
	{pattern: "flock", valued: "-w|--timeout|-E", operands: 1, script: "-c|--command"},
	{pattern: "strace|ltrace|dtruss", valued: "-e|-o|-p|-s|-u|-E|-P"},
	{pattern: "xvfb-run", valued: "-s|--server-args|-n"},
	{pattern: "sshpass", valued: "-p|-f|-d|-P"},
	{pattern: "unshare|nsenter|systemd-run", valued: "-t|--target|--unit|--property"},
	{pattern: "chroot", operands: 1, traits: inContainer | opensShell},
	{pattern: "watch", valued: "-n|--interval", traits: joins},
	{pattern: "script", valued: "-t|-T|-O|-I|-B", operands: 1, script: "-c|--command"},
	{pattern: "nix-shell", operands: many, script: "--run|--command"},
	{pattern: "nix develop|shell", operands: many, script: "-c|--command"},

	{pattern: "npx|bunx|pnpx|uvx", valued: "-p|--package|--from|--with|--python", script: "-c|--call"},
	{pattern: "npm|pnpm|yarn|bun exec|dlx|x", valued: "-p|--package|-w|--workspace", script: "-c|--call"},
	{pattern: "uv|poetry|pipenv|pdm|hatch|rye|pixi|pipx|devbox run",
		valued: "--with|-p|--python|--env-file|--project|--directory|--group|--extra|--package|-e"},
	{pattern: "conda|mamba|micromamba run", valued: "-n|--name|-p|--prefix|--cwd"},
	{pattern: "bundle|rbenv|pyenv|asdf|composer exec"},
	{pattern: "mise|rtx|fnm exec|x", traits: afterDashes},
	{pattern: "direnv exec", operands: 1},

	{pattern: "sec hooks shell|server", traits: afterDashes},
	{pattern: "dotenv|dotenvx run", valued: "-f|--env-file|-e|--env"},
	{pattern: "dotenv|dotenv-cli|env-cmd|godotenv !~get|list|set|unset", valued: "-e|-f|--file|-c|-v"},
	{pattern: "op|doppler|infisical|bws|railway|teller|varlock|esc run",
		valued: "--env-file|-p|--project|--config|--env|-e|--environment|-s|--service|--path|--projectId",
		script: "--command", traits: usualDashes},
	{pattern: "aws-vault|chamber exec", valued: "-d|--duration|--region", operands: 1},
	{pattern: "envchain|envdir", operands: 1},
	{pattern: "sops exec-env", operands: 1, traits: joins},

	{pattern: "ssh|autossh", valued: "-b|-B|-c|-D|-E|-e|-F|-I|-i|-J|-L|-l|-m|-O|-o|-p|-Q|-R|-S|-W|-w", operands: 1,
		traits: onHost | joins | opensShell},
	{pattern: "mosh", valued: "-p", operands: 1, traits: onHost},
	{pattern: "pdsh|pssh|parallel-ssh|clush", valued: "-w|-h|-H|-l|-g", traits: onHost | joins},
	{pattern: "tailscale|tsh ssh", valued: "-l|--login", operands: 1, traits: onHost | joins},
	{pattern: "gcloud compute ssh", operands: many, script: "--command", traits: onHost | joins | afterDashes},
	{pattern: "vagrant ssh", operands: many, script: "-c|--command", traits: onHost | joins | afterDashes},
	{pattern: "fly|flyctl ssh console", operands: many, script: "-C|--command", traits: inContainer},
	{pattern: "aws ecs execute-command", operands: many, script: "--command", traits: inContainer},
	{pattern: "az container|containerapp exec", operands: many, script: "--command|--exec-command",
		traits: inContainer},
	{pattern: "ansible !-m=debug|ansible.builtin.debug", operands: many, script: "-a|--args", traits: onHost},
	{pattern: "heroku run", valued: "-a|--app|-r|--remote|-e|--env|-s|--size",
		traits: inContainer | joins | flagsAnywhere},
	{pattern: "docker|podman|nerdctl|docker-compose|podman-compose exec|run", valued: runFlags, operands: 1,
		chdir: "-w|--workdir", traits: inContainer},
	{pattern: "docker|podman|nerdctl compose|container exec|run", valued: runFlags, operands: 1,
		chdir: "-w|--workdir", traits: inContainer},
	{pattern: "kubectl|oc|k exec|rsh", valued: kubeFlags, operands: 1, traits: inContainer},
	{pattern: "kubectl|oc|k run|debug", traits: inContainer | afterDashes},
	{pattern: "lxc|incus|multipass exec", operands: 1, traits: inContainer},
	{pattern: "adb shell", traits: onHost | joins},
	{pattern: "minikube|colima ssh", traits: onHost | joins},
	{pattern: "microk8s|k3s|k0s ~kubectl|crictl|helm*"},
	{pattern: "git submodule foreach", traits: joins},
}
