#compdef sec
_sec() {
	local -a candidates
	candidates=(${(f)"$(sec completion --words -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
	if (( $#candidates )); then
		compadd -a candidates
	else
		_files
	fi
}
if [[ $funcstack[1] == _sec ]]; then _sec "$@"; else compdef _sec sec; fi
