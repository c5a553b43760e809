package broker

import (
	"slices"
	"sync"

	"github.com/sec/sec/broker/memory"
	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/store"
)

// Recent is the work of earlier Loads, for a process that makes many with the local keys. Each still looks into
// every file, and takes from here what was made of it only if it has not changed.
// The zero value is ready, and safe for concurrent use.
type Recent struct {
	stores   files.Memo[*store.Store]
	memories files.Memo[memory.Contents]

	mu      sync.Mutex // guards what follows
	values  []mask.Value
	matcher *mask.Matcher
}

// The methods take a nil Recent for one that keeps nothing.

func (r *Recent) read(path string, keys *store.Keys) (*store.Store, error) {
	if r == nil {
		return store.Read(path, keys)
	}
	return store.Reread(&r.stores, path, keys)
}

func (r *Recent) memory() *files.Memo[memory.Contents] {
	if r == nil {
		return nil
	}
	return &r.memories
}

func (r *Recent) matcherOf(values []mask.Value) *mask.Matcher {
	if r == nil {
		return mask.New(values)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.matcher == nil || !slices.EqualFunc(values, r.values, mask.Value.Equal) {
		r.values, r.matcher = values, mask.New(values)
	}
	return r.matcher
}
