package hint

import (
	"errors"
	"io/fs"
	"os"
)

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
