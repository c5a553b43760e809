package guard

import (
	"sync"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/internal/settings"
)

// Secrets is all that is kept from an agent: the known values, and whatever has a secret's shape.
type Secrets struct {
	*broker.Known
	names func() []string
}

// Load gathers the secrets for an agent that started in project and is now in
// dir. It uses local keys only. The settings are loaded if s is nil.
func Load(project, dir string, s *settings.Settings) (*Secrets, error) {
	known, err := broker.Load(broker.Scope{Dirs: []string{dir, project}, Shapes: true, Settings: s})
	if err != nil {
		return nil, err
	}
	return &Secrets{known, sync.OnceValue(known.Names)}, nil
}
