package guard

import (
	"sync"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/internal/settings"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/shape"
)

// Secrets is all that is kept from an agent: the known values, and whatever has a secret's shape.
type Secrets struct {
	*broker.Known
	// KnownOnly finds the known values. It is built on first use.
	KnownOnly func() *mask.Matcher

	names   func() []string
	options shape.Options
	shapes  *broker.Shapes
}

// Load gathers the secrets for an agent that started in project and is now in
// dir. It uses local keys only. The settings are loaded if s is nil.
func Load(project, dir string, s *settings.Settings) (*Secrets, error) {
	if s == nil {
		s = settings.Load(project, dir)
	}
	known, err := broker.Load(broker.Scope{Dirs: []string{dir, project}, Environment: true, Settings: s})
	if err != nil {
		return nil, err
	}
	options := broker.ShapeOptions(s.Shapes)
	return &Secrets{known, sync.OnceValue(known.Matcher), sync.OnceValue(known.Names), options, broker.NewShapes(options)}, nil
}

// Matcher finds the known values and the shapes.
func (s *Secrets) Matcher() *mask.Matcher { return s.KnownOnly().With(s.shapes) }

// Mask is Matcher for a proc.Command.
func (s *Secrets) Mask() broker.Mask { return broker.Mask{Values: s.Values, Shapes: &s.options} }
