package doctor

import (
	"github.com/sec/sec/broker"
	"github.com/sec/sec/broker/remote"
	"github.com/sec/sec/internal/hint"
)

// checkServer stands in for the checks of the key and the stores in a box, where having a key is the fault.
func (e *exam) checkServer(server remote.Server) {
	known, err := broker.Load(e.scope)
	if err != nil {
		e.addError("server", Problem, err, "")
		return
	}
	e.hasStore = true
	for _, s := range known.Stores {
		e.add("server", Problem, "keep the key out of the box: no mount of it, and no SOPS_AGE_KEY",
			"a key in here opens %s, so the server protects nothing", hint.Printable(s.Path))
	}
	e.otherwiseOK("server", "the server at "+hint.Printable(server.Address)+" answers, and no key here opens a store")
}
