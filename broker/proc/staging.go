package proc

import "golang.org/x/sys/unix"

// A stagingPipe lets a command write while its output is being read. A pipe is locked for as long as a read
// copies from it, so the pages are first moved to a pipe of sec's own, which takes no time. Nil stands for none.
type stagingPipe struct{ r, w int }

// newStagingPipe returns nil unless fd is a pipe that could be widened, and so can another be.
func newStagingPipe(fd int) *stagingPipe {
	if !widen(fd) {
		return nil
	}
	r, w, err := newPipe()
	if err != nil {
		return nil
	}
	if !widen(w) {
		closeAll(r, w)
		return nil
	}
	return &stagingPipe{r, w}
}

// read is unix.Read on fd. It leaves nothing in the staging pipe.
func (s *stagingPipe) read(fd int, p []byte) (int, error) {
	if s == nil {
		return unix.Read(fd, p)
	}
	moved, err := movePages(fd, s.w, len(p))
	if moved <= 0 {
		return moved, err
	}
	// A writer in packet mode ends a read early.
	for n := 0; n < moved; {
		read, err := unix.Read(s.r, p[n:moved])
		if err != nil {
			return 0, err
		}
		n += read
	}
	return moved, nil
}

func (s *stagingPipe) close() {
	if s != nil {
		closeAll(s.r, s.w)
	}
}
