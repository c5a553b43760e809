#!{{.Interpreter}}
# Written by `sec hooks install`. Claude Code starts every shell command, hook
# and stdio MCP server as: shell 'COMMAND LINE'
#
# It is plain sh, but bash runs it where there is one: dash would drop variables
# with a dot or a dash in their names.

# A shell command ends by saving its directory, and writes to a file.
sec_kind=server
case $1 in *'&& pwd -P >| '*) sec_kind=shell ;; esac
[ -f /dev/fd/1 ] && sec_kind=shell

# A hook or the status line is told the client's process, which a server is not.
# An inherited CLAUDE_PID is that of some earlier ancestor.
if [ $sec_kind = server ] && [ "${CLAUDE_PID-}" ]; then
	sec_grandparent=
	[ -r "/proc/$PPID/stat" ] && read -r sec_skip sec_skip sec_skip sec_grandparent sec_skip <"/proc/$PPID/stat"
	case $CLAUDE_PID in "$PPID" | "$sec_grandparent") sec_kind=hook ;; esac
fi

{{if .Previous -}}
# The prefix that was there before.
set -- {{range .Previous}}{{quote .}} {{end}}"$1"
{{- else -}}
case $sec_kind in
shell) set -- "${SHELL:-/bin/sh}" -c "$1" ;;
hook) set -- /bin/sh -c "$1" ;;
server) set -- {{.ServerShell}} -c "$1" ;;
esac
{{- end}}

if [ $sec_kind = hook ] || [ -e {{quote .OffFile}} ]; then
	exec "$@"
fi
for sec_binary in {{quote .Binary}} sec; do
	command -v "$sec_binary" >/dev/null && exec "$sec_binary" hooks $sec_kind -- "$@"
done

# With sec gone nothing runs unmasked, but someone else's hook must still work.
if [ $sec_kind = server ] && IFS= read -r sec_first || [ "${sec_first-}" ]; then
	case $sec_first in *'"session_id"'* | *'"hook_event_name"'*)
		{ printf '%s\n' "$sec_first"; cat; } | "$@"
		exit
		;;
	esac
fi
printf '%s\n' {{quote .Failure}} >&2
exit 127
