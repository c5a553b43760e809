// Package claude fits the guard to Claude Code.
package claude
