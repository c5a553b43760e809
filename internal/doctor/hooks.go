package doctor

import (
	"context"

	"github.com/sec/sec/guard/claude"
	"github.com/sec/sec/store"
)

func (e *exam) checkHooks(ctx context.Context) {
	status := map[claude.Status]Status{claude.Pass: OK, claude.Warn: Note, claude.Fail: Problem}
	for _, check := range claude.Checks(ctx, e.dir) {
		e.add(check.Name, status[check.Status], store.Display(check.Fix), "%s", store.Display(check.Detail))
	}
}
