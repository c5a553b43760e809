#!{{.Interpreter}}
# Written by `sec hooks install`. {{.Title}} starts commands through it.
#
# It is plain sh, but bash runs it where there is one: dash would drop variables
# with a dot or a dash in their names.

{{template "choose" .}}
if [ $sec_kind = hook ] || [ -e {{quote .OffFile}} ]; then
	exec "$@"
fi
for sec_binary in {{quote .Binary}} sec; do
	command -v "$sec_binary" >/dev/null && exec "$sec_binary" hooks $sec_kind --agent {{.Name}} -- "$@"
done
{{if .HookKeys}}
# With sec gone nothing runs unmasked, but someone else's hook must still work.
if [ $sec_kind = server ] && IFS= read -r sec_first || [ "${sec_first-}" ]; then
	case $sec_first in {{range $i, $key := .HookKeys}}{{if $i}} | {{end}}*'"{{$key}}"'*{{end}})
		{ printf '%s\n' "$sec_first"; cat; } | "$@"
		exit
		;;
	esac
fi
{{- end}}
printf '%s\n' {{quote .Failure}} >&2
exit 127
