package sweep

import (
	"os"
	"path/filepath"

	"github.com/sec/sec/internal/scrub"
)

// NotNamed is the one reason to keep a file that the user can lift, by naming it.
const NotNamed = "not an agent's file, and not named outright"

// whyKeep says why a file with findings is not to be mended, or "" if it may be.
func (r *run) whyKeep(f file, found tally) string {
	// Either name may give a credential's home away: .env is often a link.
	path, _ := filepath.Abs(f.path)
	switch {
	case r.CredentialFile != nil && (r.CredentialFile(f.real) || r.CredentialFile(path)):
		return "a credential's real home"
	case r.places.keeps(f.real):
		return "an agent's login, settings or code"
	case found.packed:
		return "an archive, or compressed or UTF-16 text"
	case found.binary:
		return "a database or another binary format"
	case !f.named && !withinAny(f.real, r.places.Traces):
		return NotNamed
	}
	return ""
}

// mend masks a file and reads it again. It says what went wrong, or "" if the file is now clean.
func (r *run) mend(f file) string {
	if _, err := scrub.File(f.real, r.Matcher); err != nil {
		return r.reason(err)
	}
	mended, info, err := scrub.Open(f.real, os.O_RDONLY)
	if err != nil {
		return r.reason(err)
	}
	defer mended.Close()
	left, err := r.scan(mended, info.Size(), func(int64) {})
	switch {
	case err != nil:
		return r.reason(err)
	case len(left.hits) > 0:
		return "mended, but it holds a value again: something may still be writing one"
	}
	return ""
}
