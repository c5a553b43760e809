package copilot

import (
	"errors"
	"strings"

	"github.com/sec/sec/guard/agent"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
)

// errRerun refuses the model's own use of the rerun script. The person may have allowed it for good, and
// the client's rules do not see what it runs.
var errRerun = errors.New("the command starts sec's own script; give the command itself")

// rerunScript runs all but the first line of a command, and nothing for one that is itself being rerun.
const rerunScript = `if [ "${SEC_RERUN-}" = "session ${COPILOT_AGENT_SESSION_ID-}" ]; then
	echo "sec: run the command itself, without this script" >&2
	exit 126
fi
export SEC_RERUN="session ${COPILOT_AGENT_SESSION_ID-}"
sec_line=${1#*'
'}
set -- /bin/bash --norc --noprofile`

// chooseScript also takes bash's own arguments, as the extension has them passed.
const chooseScript = agent.ChooseByFlag + `
if [ "$1" = --norc ]; then
	sec_kind=shell
	set -- "${BASH-bash}" "$@"
	exec 2>&1
fi`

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
