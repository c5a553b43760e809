// Package sweep finds secrets that have already leaked to disk, and masks them there.
//
// A sweep walks files (walk.go), reads each through the matcher on every core
// (scan.go), unpacking what is compressed (unpack.go), and mends those that it
// may (fix.go). Its [Report] has names, files, counts and lines, never a value.
package sweep

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/mask"
)

// A Sweep says what to look for, and what to do with it. Only Matcher is required.
type Sweep struct {
	Matcher *mask.Matcher
	// Stored are the values that a store holds, so that a rewind copy is not their last.
	Stored []mask.Value
	// Places are swept when no path is named, and say what Fix may mend unasked.
	Places Places
	// Exempt lists the files that are no findings: the stores and their keys.
	Exempt []string
	// Fix replaces findings with markers, in traces and in files named outright.
	Fix bool
	// CredentialFile reports whether a credential lives at an absolute path. Fix leaves it there.
	CredentialFile func(path string) bool
	// Progress is told how many bytes have been read, by several goroutines at
	// once. Setting it costs a second walk, to find the total.
	Progress func(done, total int64)
}

const (
	// mendersPerCore is over one since mending mostly waits for the disk.
	mendersPerCore = 4
	// walkAhead is how many files the walk may find before they are read.
	walkAhead = 256
)

// A run is one pass of a Sweep.
type run struct {
	*Sweep
	traces, rewind, kept pathSet

	cores chan struct{} // a token for each scan under way
	total int64
	done  atomic.Int64

	mu     sync.Mutex
	report Report
}

func (s *Sweep) start() *run {
	return &run{Sweep: s, cores: make(chan struct{}, runtime.GOMAXPROCS(0))}
}

// Files sweeps the named files and folders, or with none the Places.
func (s *Sweep) Files(named ...string) *Report {
	r := s.start()
	r.traces, r.rewind, r.kept = newPathSet(s.Places.Traces), newPathSet(s.Places.Rewind), newPathSet(s.Places.Kept)
	if s.Progress != nil {
		walk(named, s.Places, func(f file, err error) {
			if info, statErr := os.Stat(f.real); err == nil && statErr == nil {
				r.total += info.Size()
			}
		})
	}
	workers := cap(r.cores)
	if s.Fix {
		workers *= mendersPerCore
	}
	queue := make(chan file, walkAhead)
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			for f := range queue {
				r.sweep(f)
			}
		})
	}
	walk(named, s.Places, func(f file, err error) {
		if err != nil {
			r.record(f.path, tally{}, err)
		} else {
			queue <- f
		}
	})
	close(queue)
	group.Wait()
	return r.finish()
}

func (r *run) sweep(f file) {
	opened, info, err := files.Open(f.real, os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) && !f.named {
		return // agents delete files all the time
	}
	if err != nil {
		r.record(f.path, tally{}, err)
		return
	}
	found, err := r.scan(opened, info.Size(), r.advance)
	opened.Close()
	switch {
	case len(found.hits) == 0:
	case r.exempt(info):
		clear(found.hits)
	default:
		if !f.named && r.isKept(f) {
			// An agent's own login always has the shape of a credential.
			found.dropShapes()
		}
		found.kept = r.whyKeep(f, found)
		mendable := found.kept == "" || found.kept == keepsUndo
		if r.Fix && mendable && len(found.hits) > 0 {
			found.kept = r.mend(f)
			found.fixed = found.kept == ""
		}
	}
	r.record(f.path, found, err)
}

func (r *run) exempt(info fs.FileInfo) bool {
	return slices.ContainsFunc(r.Exempt, func(path string) bool {
		other, err := os.Stat(path)
		return err == nil && os.SameFile(info, other)
	})
}

func (r *run) advance(n int64) {
	if r.Progress != nil {
		r.Progress(min(r.done.Add(n), r.total), r.total)
	}
}
