package doctor

import (
	"context"

	"github.com/sec/sec/guard/claude"
	"github.com/sec/sec/internal/hint"
)

func (e *exam) checkHooks(ctx context.Context) {
	status := map[claude.Status]Status{claude.Pass: OK, claude.Warn: Note, claude.Fail: Problem}
	for _, check := range claude.Checks(ctx, e.dir) {
		e.add(check.Name, status[check.Status], hint.Printable(check.Fix), "%s", hint.Printable(check.Detail))
	}
}
