package broker

import (
	"regexp"
	"sync"
	"sync/atomic"

	"github.com/sec/sec/internal/settings"
	"github.com/sec/sec/mask/shape"
)

// Shapes is detection by shape, with markers under this machine's key. Hand it to [mask.Matcher.With].
type Shapes struct {
	*shape.Detector
	options  shape.Options
	degraded atomic.Pointer[error]
}

// NewShapes returns a detector. It opens nothing until it finds something.
func NewShapes(options shape.Options) *Shapes {
	s := &Shapes{options: options}
	s.Detector = shape.New(sync.OnceValue(func() []byte {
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

// Degraded says what was wrong with the machine key, and what was done about
// it. Masking works all the same. Ask after masking: until something has been
// found the key is not read, and the answer is nil.
func (s *Shapes) Degraded() error {
	if degraded := s.degraded.Load(); degraded != nil {
		return *degraded
	}
	return nil
}
