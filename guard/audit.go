package guard

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/sec/sec/internal/hint"
	"github.com/sec/sec/internal/paths"
)

const (
	// rotateAt is the size at which the log becomes its one older generation.
	rotateAt      = 8 << 20
	rotatedSuffix = ".1"
	// maxNames keeps a record short enough to be written in one piece.
	maxNames = 100
)

// AuditFile returns the path of the audit log.
func AuditFile() string { return filepath.Join(paths.State(), "audit.ndjson") }

// Audit appends r to the log, dated now. Any number of processes may do so at once.
func Audit(r Record) error {
	r.Time = time.Now().UTC().Truncate(time.Millisecond)
	r.Names = r.Names[:min(len(r.Names), maxNames)]
	line, err := json.Marshal(r)
	if err == nil {
		err = appendLine(AuditFile(), append(line, '\n'))
	}
	if err != nil {
		return hint.With(fmt.Errorf("the audit log is not being written: %w", err),
			"move %s out of the way, and see that you can write to its folder", hint.Quote(AuditFile()))
	}
	return nil
}

func appendLine(path string, line []byte) error {
	const flag = os.O_WRONLY | os.O_APPEND | os.O_CREATE
	log, info, err := openLog(path, flag)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
			log, info, err = openLog(path, flag)
		}
	}
	if err != nil {
		return err
	}
	defer log.Close()
	if info.Mode().Perm() != 0o600 {
		if err := log.Chmod(0o600); err != nil {
			return err
		}
	}
	if info.Size() >= rotateAt && rotate(log, info) {
		return appendLine(path, line)
	}
	_, err = log.Write(line)
	return err
}

// rotate renames a full log, unless another hook is doing so or has done so. A
// hook that still has the old file open writes its line there, so none is lost.
func rotate(log *os.File, info fs.FileInfo) bool {
	if syscall.Flock(int(log.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		return false
	}
	current, err := os.Lstat(log.Name())
	return err == nil && os.SameFile(info, current) && os.Rename(log.Name(), log.Name()+rotatedSuffix) == nil
}

// openLog opens only a regular file of the user's own, and never waits.
func openLog(path string, flag int) (*os.File, fs.FileInfo, error) {
	log, err := os.OpenFile(path, flag|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0o600)
	if errors.Is(err, syscall.ELOOP) {
		return nil, nil, fmt.Errorf("%s is a symlink", path)
	}
	if err != nil {
		return nil, nil, err
	}
	info, err := log.Stat()
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		err = fmt.Errorf("%s is not a regular file", path)
	case int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid():
		err = fmt.Errorf("%s belongs to another user", path)
	default:
		return log, info, nil
	}
	log.Close()
	return nil, nil, err
}

// ReadAudit hands visit every record, oldest first, and counts the lines that are none.
func ReadAudit(visit func(Record)) (damaged int, err error) {
	logs := inEitherState(AuditFile())
	if len(logs) == 1 {
		return readLog(logs[0], visit)
	}
	var records []Record
	for _, log := range logs {
		more, fault := readLog(log, func(r Record) { records = append(records, r) })
		damaged, err = damaged+more, cmp.Or(err, fault)
	}
	slices.SortStableFunc(records, func(a, b Record) int { return a.Time.Compare(b.Time) })
	for _, r := range records {
		visit(r)
	}
	return damaged, err
}

func readLog(file string, visit func(Record)) (damaged int, err error) {
	for _, path := range []string{file + rotatedSuffix, file} {
		log, _, err := openLog(path, os.O_RDONLY)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return damaged, hint.With(err, "move %s out of the way", hint.Quote(path))
		}
		defer log.Close()
		lines := bufio.NewScanner(log)
		lines.Buffer(nil, MaxInput)
		for lines.Scan() {
			var r Record
			if json.Unmarshal(lines.Bytes(), &r) != nil || r.Outcome == "" {
				damaged++
				continue
			}
			visit(r)
		}
		if err := lines.Err(); err != nil {
			return damaged, fmt.Errorf("reading %s: %w", path, err)
		}
	}
	return damaged, nil
}
