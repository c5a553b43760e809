package broker

import (
	"strings"
	"testing"

	"github.com/sec/sec/mask"
)

// A daemon may print a token as its last word, and the process that masks it then ends at once.
func TestATravellingMaskSavesItsLastCatch(t *testing.T) {
	home, public := emptyHome(t)
	p, value := newProject(t, home+"/shop", public), random()
	p.Shapes, p.Catch = true, true
	encoded, err := p.load().Mask().MarshalBinary()
	must(t, err)
	matcher, err := DecodeMask(encoded)
	must(t, err)
	var out strings.Builder
	w := mask.NewWriter(&out, matcher)
	_, err = w.Write([]byte("ACME_TOKEN=" + value + "\n"))
	must(t, err)
	must(t, w.Close())
	name := strings.TrimSpace(strings.TrimPrefix(out.String(), "ACME_TOKEN="))
	if found, err := p.load().Lookup(name); err != nil || found.Value.Reveal() != value {
		t.Errorf("%s: %v", name, err)
	}
}
