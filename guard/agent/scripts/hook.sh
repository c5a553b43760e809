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

{{if .Asked -}}
# Sandboxes may share the folder and number their processes alike, but not their mounts.
read -r sec_mount _ </proc/self/mountinfo
sec_folder={{quote .StandbyFolders}}{{.Name}}-${sec_mount-}.${ {{- .ClientVariable}}:-$PPID}

# Prints the reply if the standby finds $sec_event clear, and else fails. It needs a subshell.
ask_standby() {
	cd "$sec_folder" && [ -O . ] && [ ! -h "$sec_folder" ] && PWD=$OLDPWD || return
	set -C && true >turn && set +C || return
	# While it is open both ways, opening a pipe does not wait for a standby that is gone.
	exec 4<>questions 5>questions 6<>answers 7<answers
	exec 4<&- 6<&-
	[ -p /dev/fd/5 ] || return
	{
		printf '%s\0' $$ "$1" "$sec_binary"
		export -p
		LC_ALL=C
		printf '%s\0' '' "$sec_event" "${#sec_event}"
	} >&5
	IFS= read -r sec_answer <&7 && echo >&5 && [ "${sec_answer%% *}" = $$ ] && printf %s "${sec_answer#* }"
}

run_sec() { exec "$sec_binary" hooks run --agent {{.Name}} --standby "$sec_folder" -- "$1" 3<&-; }

reply_to() {
	sec_event=
	case $1 in {{join .Asked " | "}})
		# Past 256 KB a shell takes longer over an event than sec does to start.
		[ -p "$sec_folder/questions" ] && [ ! "$sec_off" ] && sec_event=$(exec dd bs=65536 count=4)
		;;
	esac
	case $sec_event in
	'') run_sec "$1" ;;
	*'}')
		if (ask_standby "$1"); then
			read -r _ # a line break may be yet to come
			return 0
		fi
		;;
	esac
	{ printf %s "$sec_event"; exec cat; } | run_sec "$1"
}
{{- else -}}
reply_to() { exec "$sec_binary" hooks run --agent {{.Name}} -- "$1" 3<&-; }
{{- end}}

sleep "$sec_seconds" >/dev/null 3<&- &
sec_timer=$!
{
	sec_reply=$(reply_to "$1" <&3) || sec_reply=failed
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
