package scrub

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/sec/sec/mask"
)

const noAccessTime = 0

func accessTime(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Atimespec.Unix())
}

// swap needs proof that nobody has the file open, which macOS does not give.
func swap(*os.File, fs.FileInfo, *mask.Matcher, map[string]bool) error { return errors.ErrUnsupported }
