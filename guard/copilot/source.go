package copilot

import (
	"os"
	"strings"

	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
)

// rerunScript runs all but the first line of a command. The person may have allowed it for
// good, so it runs nothing for a command that is itself being rerun: that would get past their rules.
const rerunScript = `if [ "${SEC_RERUN-}" = "session ${COPILOT_AGENT_SESSION_ID-}" ]; then
	echo "sec: run the command itself, without this script" >&2
	exit 126
fi
export SEC_RERUN="session ${COPILOT_AGENT_SESSION_ID-}"
sec_line=${1#*'
'}
set -- /bin/bash --norc --noprofile`

// chooseScript also serves in bash's place, where it gets hooks and a dump of the environment too.
const chooseScript = agent.ChooseByFlag + `
case $sec_kind$1 in server-*)
	sec_kind=shell
	[ "${COPILOT_AGENT_SESSION_ID-}" ] || sec_kind=hook
	if [ "${COPILOT_PROJECT_DIR-}" ] || [ "$1" = -l ]; then sec_kind=hook; fi
	set -- /bin/bash "$@"
	;;
esac`

func startsInBashsPlace() bool { return agent.IsShellScript(os.Getenv(bashVariable)) }

// rerunLine returns a first line for a command, which runs the rest under the mask. The
// client's rules still see that rest, as they would not inside the arguments of a wrapper.
func rerunLine() string {
	if files.Exists(Agent{}.Site("").RerunScript()) {
		return rerunCommand() + ` "$BASH_EXECUTION_STRING"; exit` + "\n"
	}
	self, _ := paths.Self()
	return hint.Quote(self) + " hooks shell --agent " + name +
		` -- "$BASH" --norc --noprofile -c "${BASH_EXECUTION_STRING#*$'\n'}"; exit` + "\n"
}

// rerunCommand starts with ~ where it can, as the client asks about each absolute path outside the project.
func rerunCommand() string {
	script := Agent{}.Site("").RerunScript()
	if below, ok := strings.CutPrefix(script, paths.Home()+"/"); ok {
		return "~/" + hint.Quote(below)
	}
	return hint.Quote(script)
}

// withoutRerunLine returns the model's own command, where another of sec's hooks has had it first.
func withoutRerunLine(command string) string {
	if !strings.Contains(command, "BASH_EXECUTION_STRING") {
		return command
	}
	return strings.TrimPrefix(command, rerunLine())
}
