# As sec/shell it starts an MCP server: shell COMMAND...
# Under a shell's name it stands in for that shell, and the plugin says which the real one is.
sec_kind=server
if [ "${0##*/}" != shell ]; then
	sec_kind=shell
	set -- "${OPENCODE_SEC_SHELL:-${0##*/}}" "$@"
	# The client merges a tool's two streams. Masked apart, their lines could change places.
	[ "${OPENCODE_SEC_PROJECT-}" ] && exec 2>&1
fi
