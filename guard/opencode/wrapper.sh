# As sec/shell it starts an MCP server: shell COMMAND...
# Under a shell's name it stands in for that shell, and the plugin says which the real one is.
sec_kind=server
if [ "${0##*/}" != shell ]; then
	sec_kind=shell
	set -- "${OPENCODE_SEC_SHELL:-${0##*/}}" "$@"
fi
