#!/bin/sh
# Written by `sec hooks install`. {{.Title}} runs it as: hook EVENT [TOOL]
#
# The client ignores a hook that fails, and goes on with the raw text. So this
# script answers for a sec that is missing, crashes, hangs or stops mid-reply.

sec_binary={{quote .Binary}}
[ -x "$sec_binary" ] || sec_binary=sec
# The empty file that a broken upgrade leaves would run, and find nothing.
[ "$sec_binary" = sec ] || [ -s "$sec_binary" ] || sec_binary=false
sec_off=
[ -e {{quote .OffFile}} ] && sec_off=1

# A plugin has its own timeout and its own answer to a failure.
if [ "$1" = {{.StandbyEvent}} ]; then
	[ "$sec_off" ] || exec "$sec_binary" hooks run --agent {{.Name}} "$1" 2>/dev/null
	exit
fi
if [ "$1" = {{.PluginEvent}} ]; then
	[ "$sec_off" ] || exec "$sec_binary" hooks run --agent {{.Name}} "$1"
	cat >/dev/null
	echo '{}'
	exit
fi

{{if .Screened -}}
# The plugin of this very session has found the event clear, if its standby is still running.
case $1 in {{join .Screened " | "}})
	sec_standby=${ {{- .StandbyVariable}}-}
	[ "${sec_standby%:*}" = "${ {{- .SessionVariable}}-}:$PPID" ] && kill -0 "${sec_standby##*:}" 2>/dev/null &&
		exec cat >/dev/null
	;;
esac

{{end -}}
# Switched off, sec runs only to record that it was passed by.
sec_seconds={{.Seconds}}
[ "$sec_off" ] && sec_seconds=1

# The client would keep stderr in the transcript, and a crash dump may hold a value.
exec 3<&0 2>/dev/null

sleep "$sec_seconds" >/dev/null 3<&- &
sec_timer=$!
{
	sec_reply=$(exec "$sec_binary" hooks run --agent {{.Name}} -- "$1" <&3 3<&-) || sec_reply=failed
	# From here on this job's status alone decides who answers.
	trap '' TERM
	kill -9 "$sec_timer"
	[ "$sec_off" ] && [ "$1" != {{quote .StartEvent}} ] && exit 1
	# Only a whole reply ends in a tab, and none has one elsewhere.
	case $sec_reply in
	'') ;;
	*'}{{"\t"}}') printf '%s\n' "$sec_reply" ;;
	*) exit 1 ;;
	esac
} &
sec_job=$!

descendants() {
	for child in $(cat "/proc/$1/task/"*/children || pgrep -P "$1"); do
		echo "$child"
		descendants "$child"
	done
}

if wait "$sec_timer"; then
	sec_hanging=$(descendants "$sec_job")
	kill "$sec_job"
	# shellcheck disable=SC2086 # one word for each process
	kill -9 $sec_hanging
fi
wait "$sec_job" && exit 0

# A client that cannot finish writing the event does not read the reply.
cat <&3 >/dev/null &
[ "$sec_off" ] && exit 0
case $1/$2 in
{{- if .ForVisitors}}
/) printf '%s\n' {{quote .ForVisitors}} ;;
{{- end}}
{{- range .Fallbacks}}
{{.Pattern}}) printf '%s\n' {{quote .Reply}} ;;
{{- end}}
*) printf %s {{quote .Refusal}}; exit {{.RefusalStatus}} ;;
esac
