package scrub

import (
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestNoRoomForACopy(t *testing.T) {
	before := token + "\n" + strings.Repeat("more text\n", 1000)
	path := write(t, "file", before)
	var usual unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	// The limit is the whole process's, so it is lifted before the test reports anything.
	_ = unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 4096, Max: usual.Max})
	_, err := File(path, matcher(token))
	_ = unix.Setrlimit(unix.RLIMIT_FSIZE, &usual)
	if got := read(t, path); err != nil || got != strings.Replace(before, token, edit{end: int64(len(token)), name: "T"}.fitted(), 1) {
		t.Errorf("got %.40q, %v", got, err)
	}
}

func TestAWriterThatOpensDuringTheSwap(t *testing.T) {
	for range 10 {
		path := write(t, "file", token+"\n")
		// A second way to the original stands for an open call that has already looked the name up.
		fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
		if err != nil {
			t.Fatal(err)
		}
		original := os.NewFile(uintptr(fd), path)
		defer original.Close()
		before, _ := original.Stat()
		done := make(chan error)
		go func() {
			_, err := File(path, matcher(token))
			done <- err
		}()
		for deadline := time.Now().Add(time.Second); time.Now().Before(deadline); {
			if now, _ := os.Stat(path); !os.SameFile(now, before) {
				break
			}
		}
		late := appendTo(t, procPath(original))
		if err := <-done; err != nil {
			t.Fatal(err)
		}
		if now, _ := os.Stat(path); !os.SameFile(now, before) {
			continue // this goroutine was too slow to land in the moment
		}
		_, _ = late.WriteString("late\n")
		if got := strings.Fields(read(t, path)); len(got) != 2 || got[0] != "«T»" || got[1] != "late" {
			t.Fatalf("got %q", got)
		}
		return
	}
	t.Skip("never landed between the swap and its check")
}

func TestAttributesSurviveTheSwap(t *testing.T) {
	path := write(t, "file", token)
	if err := unix.Setxattr(path, "user.origin", []byte("here"), 0); err != nil {
		t.Skip(err)
	}
	if _, err := File(path, matcher(token)); err != nil {
		t.Fatal(err)
	}
	if info, _ := os.Stat(path); !accessTime(info).Equal(lastYear) {
		t.Errorf("last read at %v", accessTime(info))
	}
	if n, err := unix.Getxattr(path, "user.origin", nil); n != len("here") || read(t, path) != "«T»" {
		t.Errorf("attribute of %d bytes: %v", n, err)
	}
}
