# The client's own preamble loads the login environment, and starts this shell again.
case $sec_line in __CODEX_SNAPSHOT_*"exec '${BASH:-$ZSH_ARGZERO}' -c "*) sec_line= ;; esac
if [ -n "$sec_line" ]; then
	unset BASH_ENV ZDOTDIR
{{- range $name, $value := .Data.Earlier}}
	export {{$name}}={{quote $value}}
{{- end}}
	if [ -n "${ZSH_VERSION-}" ]; then
		set -- "$ZSH_ARGZERO"
		[[ -o login ]] && set -- "$@" -l
	else
		set -- "$BASH"
		shopt -q login_shell && set -- "$@" -l
	fi
fi
