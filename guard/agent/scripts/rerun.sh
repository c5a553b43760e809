#!{{.Interpreter}}
# Written by `sec hooks install`. The shell that runs a command of {{.Title}}'s comes here first, and
# starts again under sec. The client has already judged the command as it was, so its own rules hold.

sec_line=${BASH_EXECUTION_STRING-${ZSH_EXECUTION_STRING-}}
{{template "rerun" .}}
if [ -n "$sec_line" ]; then
	# With two pipes, stderr could land in the middle of what the mask holds back of stdout.
	exec {{quote .ShellScript}} --shell "$@" -c "$sec_line" 2>&1
fi
unset sec_line
