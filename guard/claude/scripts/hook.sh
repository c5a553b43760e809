#!/bin/sh
# Written by `sec hooks install`. Claude Code runs it as: hook EVENT [TOOL]
#
# The client ignores a hook that fails, and goes on with the raw text. So this
# script answers for a sec that is missing, crashes, hangs or stops mid-reply.

sec_binary={{quote .Binary}}
[ -x "$sec_binary" ] || sec_binary=sec
sec_off=
[ -e {{quote .OffFile}} ] && sec_off=1

# The function hooks have their own timeout and their own answer to a failure.
if [ "$1" = module ]; then
	[ "$sec_off" ] || exec "$sec_binary" hooks module
	cat >/dev/null
	echo '{}'
	exit
fi

# Switched off, sec runs only to record that it was passed by.
sec_seconds={{.Seconds}}
[ "$sec_off" ] && sec_seconds=1

# The client would keep stderr in the transcript, and a crash dump may hold a value.
exec 3<&0 2>/dev/null

# The first line is sec's reply, or else how sec ended. head returns with that
# line, even if something that sec left running holds the pipe open.
sec_line=$(
	{
		sleep "$sec_seconds" >/dev/null 3<&- &
		timer=$!
		{
			"$sec_binary" hooks run <&3 3<&- &
			guard=$!
			trap 'kill -9 "$guard"; wait "$guard"' TERM
			trap '' PIPE
			if wait "$guard"; then echo silent; else echo failed; fi
			kill -9 "$timer"
		} &
		wait "$timer" && kill "$!"
		wait
	} | head -n 1
)

[ "$sec_off" ] && [ "$1" != SessionStart ] && sec_line=off
case $sec_line in
silent) exit 0 ;;
'{"'*'}')
	printf '%s\n' "$sec_line"
	exit 0
	;;
esac

# A client that cannot finish writing the event does not read the reply.
cat <&3 >/dev/null &
[ "$sec_off" ] && exit 0
case $1/$2 in
{{- range .Fallbacks}}
{{.Pattern}}) printf '%s\n' {{quote .Reply}} ;;
{{- end}}
*) exit 2 ;;
esac
