package protect

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/sec/sec/broker"
	"github.com/sec/sec/guard"
	"github.com/sec/sec/guard/rules"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/scrub"
)

// mendFiles masks a client's files in place, and adds what it found to the reply.
// What the model reads of a file is masked anyway, so a failure only degrades the reply.
func mendFiles(ctx context.Context, reply *guard.Reply, files []guard.File, known *broker.Known) {
	for _, file := range files {
		if ctx.Err() != nil {
			return
		}
		if file.Repeats && len(reply.Names) == 0 && isLarge(file.Path) {
			continue
		}
		names, err := mend(file, matcherFor(known, file.KnownOnly))
		if len(names) > 0 && reply.Outcome != guard.Degraded {
			reply.Outcome = guard.Found
		}
		reply.Names = append(reply.Names, names...)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("cannot mask %q: %w", file.Path, err)
			reply.Degrade(hint.With(err, "`sec sweep` shows what it holds"))
		}
	}
	slices.Sort(reply.Names)
	reply.Names = slices.Compact(reply.Names)
}

// isLarge reports whether a search of the file at the end of every turn would be felt.
func isLarge(path string) bool {
	const large = 8 << 20
	info, err := os.Stat(path)
	return err == nil && info.Size() > large
}

// mend leaves alone a link and a credential's real home: a marker there would be the loss of a value.
func mend(file guard.File, m *mask.Matcher) (names []string, err error) {
	info, err := os.Lstat(file.Path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || rules.CredentialFile(file.Path, nil) {
		return nil, errors.New("it is not a file of the client's own")
	}
	if file.Lock != nil {
		unlock, err := file.Lock(file.Path)
		if err != nil {
			return nil, err
		}
		defer unlock()
	}
	return scrub.File(file.Path, m)
}
