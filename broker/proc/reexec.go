package proc

import (
	"os"

	"github.com/sec/sec/mask"
)

// The names under which the running program is started again, as ps shows them.
const (
	copierName = "sec-mask-daemon-output"
	leaderName = "sec-terminal-session"
)

// RunHelper does the job of a helper and exits, if a Command started this process as one, and otherwise returns.
// A program that runs Commands calls it first. decode undoes the MarshalBinary of their Masks.
func RunHelper(decode func([]byte) (*mask.Matcher, error)) {
	if len(os.Args) == 0 {
		return
	}
	switch os.Args[0] {
	case copierName:
		os.Exit(runCopier(decode))
	case leaderName:
		os.Exit(runLeader(os.Args[1:]))
	}
}
