package broker

import (
	"encoding/json"

	"github.com/sec/sec/broker/remote"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/shape"
)

// A Mask says what to hide from a command's output.
type Mask struct {
	Values []mask.Value
	// Shapes, unless nil, turns on detection by shape.
	Shapes *Shapes

	// server, unless nil, knows further values.
	server *remote.Finder
}

// Matcher returns a new matcher for the mask.
func (m Mask) Matcher() *mask.Matcher { return m.detecting(mask.New(m.Values)) }

// detecting adds to a matcher of the values all else that the mask looks for.
func (m Mask) detecting(values *mask.Matcher) *mask.Matcher {
	switch {
	case m.server != nil && m.Shapes != nil:
		return values.With(m.server.Before(m.Shapes))
	case m.server != nil:
		return values.With(m.server)
	case m.Shapes != nil:
		return values.With(m.Shapes)
	}
	return values
}

// A travellingMask is a Mask on its way through a pipe to a helper process, and so with its values in clear.
type travellingMask struct {
	Values []travellingValue
	Shapes *shape.Options
	// CatchIn and TempDirs are the folders of the Scope that catches are saved for.
	CatchIn, TempDirs []string
	Server            *remote.Server
}

type travellingValue struct {
	Name       string
	Data       []byte
	Named      bool
	RandomOnly bool
	GivenAway  []string
}

// MarshalBinary reveals the values. It is for [DecodeMask] in another process of sec's.
func (m Mask) MarshalBinary() ([]byte, error) {
	var t travellingMask
	if m.Shapes != nil {
		t.Shapes, t.CatchIn, t.TempDirs = &m.Shapes.options, m.Shapes.dirs, m.Shapes.tempDirs
	}
	if m.server != nil {
		t.Server = new(m.server.Server())
	}
	for _, v := range m.Values {
		t.Values = append(t.Values, travellingValue{v.Name, v.Data, v.Named, v.RandomOnly, v.GivenAway})
	}
	return json.Marshal(t)
}

// DecodeMask returns the matcher of a marshalled Mask.
func DecodeMask(encoded []byte) (*mask.Matcher, error) {
	var t travellingMask
	err := json.Unmarshal(encoded, &t)
	var m Mask
	if t.Shapes != nil {
		m.Shapes = NewShapes(*t.Shapes)
	}
	if t.Server != nil {
		m.server = &remote.Finder{Client: t.Server.Client()}
	}
	if len(t.CatchIn) > 0 {
		// A server that was left running may print a token at any time.
		m.Shapes.endsWithStream = true
		m.Shapes.save = func(caught ...Catch) {
			if k, err := Load(Scope{Dirs: t.CatchIn, TempDirs: t.TempDirs}); err == nil {
				k.Remember(caught...)
			}
		}
	}
	for _, v := range t.Values {
		m.Values = append(m.Values, mask.Value{
			Name: v.Name, Data: v.Data, Named: v.Named, RandomOnly: v.RandomOnly, GivenAway: v.GivenAway,
		})
	}
	return m.Matcher(), err
}
