package sweep

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/sec/sec/internal/git"
)

// A blob is a file's content in git's index.
type blob struct{ id, path string }

// Staged sweeps what git would commit from the repository round dir: the whole
// of each added or changed file, as it is in the index, not in the work tree.
// Nothing is exempt there, a key least of all, and nothing is mended.
func (s *Sweep) Staged(dir string, pathspecs ...string) (*Report, error) {
	blobs, err := stagedBlobs(dir, pathspecs)
	if err != nil {
		return nil, err
	}
	var ids strings.Builder
	for _, b := range blobs {
		ids.WriteString(b.id + "\n")
	}
	cat := git.Command(dir, "cat-file", "--batch", "--buffer")
	cat.Stdin = strings.NewReader(ids.String())
	out, err := cat.StdoutPipe()
	if err == nil {
		err = cat.Start()
	}
	if err != nil {
		return nil, err
	}
	r, batch := s.start(), bufio.NewReaderSize(out, 64<<10)
	for _, b := range blobs {
		found, err := r.scanBlob(batch)
		r.record(b.path, found, err)
	}
	out.Close()
	_ = cat.Wait() // whatever it failed to deliver is listed as unscanned
	return r.finish(), nil
}

// scanBlob reads the next answer of git cat-file --batch.
func (r *run) scanBlob(batch *bufio.Reader) (found tally, err error) {
	errMissing := errors.New("git cannot read it")
	header, _ := batch.ReadString('\n')
	content := &io.LimitedReader{R: batch}
	if _, err := fmt.Sscanf(header, "%s blob %d", new(string), &content.N); err != nil {
		return found, errMissing
	}
	err = r.scanStream(&found, content, 0)
	if _, skipErr := batch.Discard(int(content.N) + 1); skipErr != nil {
		err = errMissing
	}
	return found, err
}

func stagedBlobs(dir string, pathspecs []string) ([]blob, error) {
	// Outside a repository, git diff would answer with its usage.
	if _, err := git.Output(dir, "rev-parse", "--git-dir"); err != nil {
		return nil, err
	}
	diff := []string{"diff", "--cached", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-relative", "--no-color", "--diff-filter=du", "--"}
	listing, err := git.Output(dir, append(diff, pathspecs...)...)
	if err != nil {
		return nil, err
	}
	var blobs []blob
	// Each record is ":oldmode newmode oldid newid status", then the path.
	for records := strings.Split(listing, "\x00"); len(records) >= 2; records = records[2:] {
		fields := strings.Fields(records[0])
		if len(fields) != 5 {
			return nil, errors.New("git diff gave a listing that sec cannot read")
		}
		const submodule = "160000"
		if fields[1] != submodule {
			blobs = append(blobs, blob{fields[3], records[1]})
		}
	}
	return blobs, nil
}
