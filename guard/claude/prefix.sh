# Every shell command, hook and stdio MCP server comes as: shell 'COMMAND LINE'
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

{{if .Data -}}
# The prefix that was there before.
set -- {{range .Data}}{{quote .}} {{end}}"$1"
{{- else -}}
case $sec_kind in
shell) set -- "${SHELL:-/bin/sh}" -c "$1" ;;
hook) set -- /bin/sh -c "$1" ;;
server) set -- {{.PlainShell}} -c "$1" ;;
esac
{{- end}}
