package sweep

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sec/sec/internal/git"
	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/mask"
)

// A change is a file that differs between a commit and git's index.
type change struct {
	path string
	// before and after are the ids of its contents, or "" where it is absent or a submodule.
	before, after string
}

// An occurrence is one match in a file.
type occurrence struct {
	secret identity
	line   int64
}

// An identity tells two secrets of one name apart, such as a value and the one that replaced it.
type identity struct{ name, text string }

// Staged sweeps what a commit would add to the repository round dir. It reads git's index, not the
// work tree. A secret counts only as often as the changed files hold it more than they did, so one that is
// edited round, moved or merged in is no finding. Nothing is exempt, a key least of all, and nothing is mended.
func (s *Sweep) Staged(dir string, pathspecs ...string) (*Report, error) {
	// Outside a repository, git diff would answer with its usage.
	if _, err := git.Output(dir, "rev-parse", "--git-dir"); err != nil {
		return nil, err
	}
	changes, err := stagedChanges(dir, append([]string{"--"}, pathspecs...)...)
	if err == nil {
		err = s.checkPathspecs(dir, pathspecs)
	}
	if err != nil {
		return nil, err
	}
	r := s.start()
	staged, err := r.scanBlobs(dir, changes, func(c change) string { return c.after })
	if err != nil {
		return nil, err
	}
	added := map[string][]occurrence{}
	for path, b := range staged {
		if len(b.occurrences) > 0 {
			added[path] = b.occurrences
		}
	}
	if added, err = r.newSinceParents(dir, added); err != nil {
		return nil, err
	}
	for path, b := range staged {
		found := tally{bytes: b.size}
		for _, o := range added[path] {
			found.add(o.secret.name, hit{count: 1, line: o.line})
		}
		r.record(path, found, b.err)
	}
	return r.finish(), nil
}

// checkPathspecs fails for one that takes in nothing, such as a file yet to be added, which would read as clean.
func (s *Sweep) checkPathspecs(dir string, pathspecs []string) error {
	if len(pathspecs) == 0 {
		return nil
	}
	list := []string{"ls-files", "--error-unmatch"}
	if _, err := git.Output(dir, "rev-parse", "--verify", "--quiet", "HEAD"); err == nil {
		list = append(list, "--with-tree=HEAD") // for a file that the commit deletes
	}
	matches := func(pathspecs ...string) bool {
		return git.Command(dir, slices.Concat(list, []string{"--"}, pathspecs)...).Run() == nil
	}
	if matches(pathspecs...) {
		return nil
	}
	for _, pathspec := range pathspecs {
		if !matches(pathspec) {
			name := mask.Replace([]byte(pathspec), s.Matcher.Find([]byte(pathspec)))
			return hint.With(fmt.Errorf("git's index has no file that matches %s", hint.Printable(string(name))),
				"check the path, or stage the file with git add")
		}
	}
	return nil
}

// newSinceParents returns, by path, the staged occurrences that are in neither parent of the commit.
func (r *run) newSinceParents(dir string, staged map[string][]occurrence) (map[string][]occurrence, error) {
	if len(staged) == 0 {
		return nil, nil
	}
	added, err := r.newSince(dir, staged)
	if _, notMerging := git.Output(dir, "rev-parse", "--verify", "--quiet", "MERGE_HEAD"); notMerging != nil {
		return added, err
	}
	addedToOther, otherErr := r.newSince(dir, staged, "MERGE_HEAD", "--")
	for path := range added {
		added[path] = slices.DeleteFunc(added[path], func(o occurrence) bool {
			return !slices.Contains(addedToOther[path], o)
		})
	}
	return added, cmp.Or(err, otherErr)
}

// newSince returns the staged occurrences that a commit, by default the last one, does not account for.
func (r *run) newSince(dir string, staged map[string][]occurrence, commit ...string) (map[string][]occurrence, error) {
	changes, err := stagedChanges(dir, commit...)
	if err != nil {
		return nil, err
	}
	before, beforeErr := r.scanBlobs(dir, changes, func(c change) string { return c.before })
	after, afterErr := r.scanBlobs(dir, changes, func(c change) string { return c.after })
	if err := cmp.Or(beforeErr, afterErr); err != nil {
		return nil, err
	}
	// Each old occurrence accounts for one: in its own file if it can, and otherwise in any.
	added, removed := map[string][]occurrence{}, map[identity]int{}
	for _, c := range changes {
		own := map[identity]int{}
		for _, o := range before[c.path].occurrences {
			own[o.secret]++
		}
		added[c.path] = unaccounted(after[c.path].occurrences, own)
		for secret, n := range own {
			removed[secret] += n
		}
	}
	// Files that the pathspecs leave out come first, or a copy could pass for a move.
	for _, selected := range []bool{false, true} {
		for _, c := range changes {
			if _, ok := staged[c.path]; ok == selected {
				added[c.path] = unaccounted(added[c.path], removed)
			}
		}
	}
	return added, nil
}

// unaccounted takes each occurrence off its secret's count, and returns those for which none is left.
func unaccounted(occurrences []occurrence, counts map[identity]int) (rest []occurrence) {
	for _, o := range occurrences {
		if counts[o.secret] > 0 {
			counts[o.secret]--
		} else {
			rest = append(rest, o)
		}
	}
	return rest
}

// A blob is what was read of a file's content in git, before err if there is one.
type blob struct {
	occurrences []occurrence
	size        int64
	err         error
}

// scanBlobs reads one side of each change that has it, and returns the results by path.
func (r *run) scanBlobs(dir string, changes []change, side func(change) string) (map[string]blob, error) {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return side(c) == "" })
	var ids strings.Builder
	for _, c := range changes {
		ids.WriteString(side(c) + "\n")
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
	blobs, batch := map[string]blob{}, bufio.NewReaderSize(out, 64<<10)
	for _, c := range changes {
		b := r.scanBlob(batch)
		b.occurrences = append(r.inName(c.path), b.occurrences...)
		blobs[c.path] = b
	}
	out.Close()
	_ = cat.Wait() // whatever it failed to deliver has an error of its own
	return blobs, nil
}

// inName returns the occurrences in a file's path, as if on its first line. A commit publishes that too.
func (r *run) inName(path string) (found []occurrence) {
	for _, match := range r.Matcher.Find([]byte(path)) {
		found = append(found, occurrence{identity{match.Name, path[match.Start:match.End]}, 1})
	}
	return found
}

var errMissingBlob = errors.New("git cannot read it")

// scanBlob reads the next answer of git cat-file --batch.
func (r *run) scanBlob(batch *bufio.Reader) (b blob) {
	header, _ := batch.ReadString('\n')
	content := &io.LimitedReader{R: batch}
	if _, err := fmt.Sscanf(header, "%s blob %d", new(string), &content.N); err != nil {
		return blob{err: errMissingBlob}
	}
	b.size, b.err = r.scanStream(content, func(name string, text []byte, line int64) {
		// A wrapped value is the same one when it is indented anew.
		unspaced := bytes.Join(bytes.Fields(text), nil)
		b.occurrences = append(b.occurrences, occurrence{identity{name, string(unspaced)}, line})
	})
	if _, err := batch.Discard(int(content.N) + 1); err != nil {
		b.err = errMissingBlob
	}
	return b
}

// stagedChanges runs git diff --cached with further arguments.
func stagedChanges(dir string, args ...string) (changes []change, err error) {
	diff := strings.Fields("diff --cached --raw -z --no-abbrev --no-renames --no-relative --no-color --diff-filter=u")
	listing, err := git.Output(dir, append(diff, args...)...)
	if err != nil {
		return nil, err
	}
	// Each record is ":oldmode newmode oldid newid status", then the path.
	for records := strings.Split(listing, "\x00"); len(records) >= 2; records = records[2:] {
		fields := strings.Fields(strings.TrimPrefix(records[0], ":"))
		if len(fields) != 5 {
			return nil, errors.New("git diff gave a listing that sec cannot read")
		}
		changes = append(changes, change{records[1], blobID(fields[0], fields[2]), blobID(fields[1], fields[3])})
	}
	return changes, nil
}

func blobID(mode, id string) string {
	const absent, submodule = "000000", "160000"
	if mode == absent || mode == submodule {
		return ""
	}
	return id
}
