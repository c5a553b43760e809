package broker

import (
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sec/sec/internal/settings"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/shape"
	"github.com/sec/sec/store"
)

const (
	// saveAfter gathers the catches of a burst of output into one write, and is over long before a model can answer.
	saveAfter = 50 * time.Millisecond
	// maxUnsaved is more than the memory keeps of one project's.
	maxUnsaved = 1000
)

// Shapes is detection by shape, with markers under this machine's key. Hand it to [mask.Matcher.With].
type Shapes struct {
	detector *shape.Detector
	options  shape.Options
	degraded atomic.Pointer[error]

	// public, unless nil, returns the names of those findings that the reader can see anyway.
	public func([]shape.Finding) map[string]bool
	// save, unless nil, is given the random values that were masked.
	save func(...Catch)
	// dirs and tempDirs are those of the Scope that they are saved for.
	dirs, tempDirs []string
	// endsWithStream says that the process will not call Flush.
	endsWithStream bool

	saving  sync.Mutex // held through a save, so that Flush waits for one that is under way
	mu      sync.Mutex // guards what follows
	unsaved []Catch
	// latest are the catches that this process has made, by name.
	latest map[string]store.Value
}

// NewShapes returns a detector. It opens nothing until it finds something.
func NewShapes(options shape.Options) *Shapes {
	s := &Shapes{options: options, latest: map[string]store.Value{}}
	s.detector = shape.New(sync.OnceValue(func() []byte {
		key, degraded := machineKey(MachineKeyPath())
		s.degraded.Store(&degraded)
		return key
	}), options)
	return s
}

// ShapeOptions returns the detector's options that the settings ask for.
func ShapeOptions(from settings.Shapes) shape.Options {
	options := shape.Options{Email: from.Email, Phone: from.Phone, Allowed: from.Allow}
	for _, p := range from.Patterns {
		// The settings list a pattern that does not compile as a problem, and leave it out.
		options.Patterns = append(options.Patterns, shape.Pattern{Name: p.Name, Regexp: regexp.MustCompile(p.Expr)})
	}
	return options
}

// Detect implements [mask.Detector]. It leaves alone what is public, and catches what is random.
func (s *Shapes) Detect(found []mask.Match, window []byte, from int, flow mask.Flow) ([]mask.Match, int) {
	if s.public == nil && s.save == nil {
		return s.detector.Detect(found, window, from, flow)
	}
	if s.endsWithStream && flow == mask.Ended {
		defer s.Flush()
	}
	var findings []shape.Finding
	earlier := len(found)
	found, undecided := s.detector.Reviewed(func(f shape.Finding) bool {
		findings = append(findings, f)
		return true
	}).Detect(found, window, from, flow)
	if len(findings) == 0 {
		return found, undecided
	}
	if s.public != nil {
		public := s.public(findings)
		kept := slices.DeleteFunc(found[earlier:], func(m mask.Match) bool { return public[m.Name] })
		found = found[:earlier+len(kept)]
	}
	if s.save != nil {
		s.catch(findings, found[earlier:], undecided)
	}
	return found, undecided
}

// catch queues the random findings that are masked. One that more input may lengthen comes again with the next window.
func (s *Shapes) catch(findings []shape.Finding, masked []mask.Match, undecided int) {
	whole := map[string]bool{}
	for _, m := range masked {
		whole[m.Name] = m.End <= undecided
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	wasEmpty := len(s.unsaved) == 0
	for _, f := range findings[max(len(findings)-maxUnsaved, 0):] {
		if whole[f.Name] && f.Random() {
			whole[f.Name] = false // once is enough
			value := store.NewValue(f.Usable)
			if s.unsaved = append(s.unsaved, Catch{f.Name, value}); len(s.latest) < maxUnsaved {
				s.latest[f.Name] = value
			}
		}
	}
	s.unsaved = s.unsaved[max(len(s.unsaved)-maxUnsaved, 0):]
	if wasEmpty && len(s.unsaved) > 0 {
		time.AfterFunc(saveAfter, s.Flush)
	}
}

// Flush saves what has been caught. That happens by itself within moments, but not after the process has ended.
func (s *Shapes) Flush() {
	s.saving.Lock()
	defer s.saving.Unlock()
	s.mu.Lock()
	caught := s.unsaved
	s.unsaved = nil
	s.mu.Unlock()
	if len(caught) > 0 {
		s.save(caught...)
	}
}

// Degraded says what was wrong with the machine key, and what was done about
// it. Masking works all the same. Ask after masking: until something has been
// found the key is not read, and the answer is nil.
func (s *Shapes) Degraded() error {
	if degraded := s.degraded.Load(); degraded != nil {
		return *degraded
	}
	return nil
}
