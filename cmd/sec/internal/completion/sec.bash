# bash completion for sec
_sec() {
	local line=${COMP_LINE:0:COMP_POINT} words candidate
	# COMP_WORDS splits ENV=NAME at the equals sign, so the line is split here.
	read -ra words <<<"$line"
	[[ $line == *[[:space:]] ]] && words+=("")
	COMPREPLY=()
	while IFS= read -r candidate; do
		[[ $COMP_WORDBREAKS == *=* ]] && candidate=${candidate#*=}
		COMPREPLY+=("$candidate")
	done < <(sec completion --words -- "${words[@]:1}" 2>/dev/null)
}
complete -o bashdefault -o default -F _sec sec
