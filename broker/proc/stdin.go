package proc

import (
	"cmp"
	"fmt"
	"os"
	"syscall"

	"github.com/sec/sec/mask"
)

// MaskStdin copies stdin to stdout through the mask, and returns the status to exit with.
func MaskStdin(m *mask.Matcher) (status int, err error) {
	widen(stdin)
	widen(stdout)
	w := mask.NewWriter(&sink{fd: stdout}, m)
	_, err = w.ReadFrom(os.Stdin)
	switch err = cmp.Or(err, w.Close()); {
	case readerGone(err):
		return signalStatus(syscall.SIGPIPE), nil
	case err != nil:
		return 1, fmt.Errorf("cannot copy stdin to stdout: %w", err)
	}
	return 0, nil
}
