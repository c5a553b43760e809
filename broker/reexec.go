package broker

import "os"

// The names under which the running program is started again, as ps shows them.
const (
	copierName = "sec-mask-daemon-output"
	leaderName = "sec-terminal-session"
)

// Dispatching here, and not in main, lets any program that links this package run a Command.
func init() {
	if len(os.Args) == 0 {
		return
	}
	switch os.Args[0] {
	case copierName:
		os.Exit(runCopier())
	case leaderName:
		os.Exit(runLeader(os.Args[1:]))
	}
}
