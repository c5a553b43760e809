// Package claude fits the guard to Claude Code, in three layers.
//
// At the source, the client starts every shell command and stdio MCP server
// through scripts/shell.sh, which leads to [RunShell] and [RunServer]. Only this
// layer keeps a value out of the files that the client writes as a command runs.
//
// Command hooks go through scripts/hook.sh to a guard.Hook with [Client]. They
// refuse calls and mask results, but cannot replace an error or a prompt.
//
// The function hooks in plugin/ can, and they see the files that the client
// attaches unasked. They hand each text to a guard.Hook with [Module].
//
// [Install] puts the layers in place, and [Checks] proves them.
package claude
