// Package hint pairs an error with the command that mends it, and makes outside text fit for a message.
package hint

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

type hinted struct {
	error
	hint string
}

func (h hinted) Unwrap() error { return h.error }

// With returns err with a hint, which is shown on a line of its own below it.
func With(err error, format string, args ...any) error {
	return hinted{err, fmt.Sprintf(format, args...)}
}

// Of returns the outermost hint of err, or "" if it has none.
func Of(err error) string {
	if h, ok := errors.AsType[hinted](err); ok {
		return h.hint
	}
	return ""
}

// Text renders err as people see it: "sec: what went wrong", then its hint.
func Text(err error) string {
	if hint := Of(err); hint != "" {
		return fmt.Sprintf("sec: %v\nhint: %s", err, hint)
	}
	return fmt.Sprintf("sec: %v", err)
}

// Cause strips the operation and the path from a system error, whose caller names the file its own way.
func Cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err
	}
	return err
}
