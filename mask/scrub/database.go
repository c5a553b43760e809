package scrub

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"

	"github.com/sec/sec/internal/files"
	"github.com/sec/sec/internal/paths"
	"github.com/sec/sec/mask"
)

// A SQLite database keeps text in four places. Cells are read and changed with SQL, since a long
// one is split over pages. A full-text index is built again from them. Free space is dropped by
// VACUUM, and the write-ahead log by a checkpoint. SQLite's own locks keep other programs safe meanwhile.

const databaseMagic = "SQLite format 3\x00"

// companions end the names of the files that belong to a database.
var companions = [...]string{"-wal", "-journal", "-shm"}

// busyLimit is how long another program's transaction is waited for. Tests shorten it.
var busyLimit = 2 * time.Second

// ErrBusy says that a database could not be mended, or not in full, while another program uses it.
var ErrBusy = errors.New("another program keeps the database busy")

// Database returns the path of the SQLite database that path is, or is a companion of.
func Database(path string) (database string, ok bool) {
	path = paths.Resolved(path) // its companions lie beside the file, not beside a link
	if database, ok = CompanionOf(path); ok {
		return database, true
	}
	return path, IsDatabase(headOf(path))
}

// CompanionOf returns the database whose log or journal is at path. It opens nothing for a file with another name.
func CompanionOf(path string) (database string, ok bool) {
	for _, suffix := range companions {
		if database, ok := strings.CutSuffix(path, suffix); ok {
			return database, IsDatabase(headOf(database))
		}
	}
	return "", false
}

// IsDatabase reports whether a file that starts with head is a SQLite database.
func IsDatabase(head []byte) bool { return bytes.HasPrefix(head, []byte(databaseMagic)) }

// usesLog reports whether the database that starts with head has a write-ahead log while it is open.
func usesLog(head []byte) bool {
	const versionOffset, logVersion = 18, 2
	return len(head) > versionOffset && head[versionOffset] == logVersion
}

func headOf(path string) []byte {
	f, _, err := files.Open(path, os.O_RDONLY)
	if err != nil {
		return nil
	}
	defer f.Close()
	return Head(f)
}

// SearchDatabase counts what m finds in the database at path and its companions, by
// name. It changes none of their content. With an error, it still returns what it found.
func SearchDatabase(path string, m *mask.Matcher) (counts map[string]int, err error) {
	s, err := survey(paths.Resolved(path), m)
	return s.counts, err
}

// A surveyed database has been searched.
type surveyed struct {
	counts       map[string]int
	dirtyColumns []column
	// sealedCell is ErrSealed or ErrLogin if a value lies in a cell that cannot be mended.
	sealedCell error
}

func survey(path string, m *mask.Matcher) (s surveyed, err error) {
	s.counts = map[string]int{}
	hasFreePages, cellsErr := s.searchCells(path, m)
	// A page runs its cells together, so that a shape may appear there, or reach further
	// than in its cell. Shapes count only where the bytes may be all that is left of one.
	noCells := len(s.counts) == 0
	leftovers := map[string]int{}
	for _, suffix := range [...]string{"", "-wal", "-journal"} {
		shapesCount := noCells && (suffix != "" || hasFreePages)
		err = cmp.Or(err, searchBytes(path+suffix, m, func(name string) {
			if s.counts[name] == 0 && (shapesCount || !isShape(name)) {
				leftovers[name]++
			}
		}))
	}
	for name, count := range leftovers {
		s.counts[name] = count
	}
	return s, cmp.Or(describe(cellsErr), err)
}

func isShape(name string) bool {
	_, detected := mask.ParseMarker(name, nil)
	return detected
}

func searchBytes(path string, m *mask.Matcher, found func(name string)) error {
	f, info, err := files.Open(path, os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer f.Close()
	return m.Scan(io.NewSectionReader(f, 0, info.Size()), func(_ []byte, name string) error {
		if name != "" {
			found(name)
		}
		return nil
	})
}

func (s *surveyed) searchCells(path string, m *mask.Matcher) (hasFreePages bool, err error) {
	mode := "mode=ro"
	if usesLog(headOf(path)) && !files.Exists(path+"-wal") {
		// Nobody has it open. A reader that took locks would make a log, and leave it behind.
		mode = "immutable=1"
	}
	db, err := openDatabase(path, mode)
	if err != nil {
		return true, err
	}
	defer db.Close()
	schema, err := readSchema(db)
	for _, table := range schema.tables {
		err = errors.Join(err, s.searchTable(db, table, m))
	}
	err = errors.Join(err, eachRow(db, "PRAGMA freelist_count", func(row *sqlite3.Stmt) {
		hasFreePages = row.ColumnInt(0) > 0
	}))
	return hasFreePages || err != nil, err
}

func mendDatabase(path string, m *mask.Matcher, found map[string]bool) error {
	s, surveyErr := survey(path, m)
	if len(s.counts) == 0 {
		return surveyErr
	}
	db, err := openDatabase(path, "mode=rw")
	if err != nil {
		return describe(err)
	}
	defer db.Close() // which rolls back what has not been committed
	schema, err := readSchema(db)
	if err != nil {
		return describe(err)
	}
	if err := mendCells(db, schema, s.dirtyColumns, m); err != nil {
		return describe(err)
	}
	for name := range s.counts {
		found[name] = true
	}
	return cmp.Or(describe(dropLeftovers(db, schema)), surveyErr, s.sealedCell, schema.lastingIndex())
}

// dropLeftovers removes the old text from free space and from the log.
func dropLeftovers(db *sqlite3.Conn, schema schema) error {
	// VACUUM may number rows anew, and an index refers to them by number.
	err := db.Exec("VACUUM;" + schema.rebuildIndexes())
	_, _, checkpointErr := db.WALCheckpoint("main", sqlite3.CHECKPOINT_TRUNCATE)
	return errors.Join(err, checkpointErr)
}

// openDatabase opens what may be a stranger's database. None of its triggers runs,
// so that masking a cell changes nothing else.
func openDatabase(path, mode string) (*sqlite3.Conn, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	address := url.URL{Scheme: "file", Path: path, RawQuery: mode}
	db, err := sqlite3.OpenFlags(address.String(), sqlite3.OPEN_READWRITE|sqlite3.OPEN_URI)
	if err != nil {
		return nil, err
	}
	_, triggersErr := db.Config(sqlite3.DBCONFIG_ENABLE_TRIGGER, false)
	err = errors.Join(triggersErr, db.BusyTimeout(busyLimit), fts5.Register(db),
		db.Exec("PRAGMA trusted_schema = OFF; PRAGMA foreign_keys = OFF; PRAGMA secure_delete = ON"))
	if err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// describe keeps only the kind of one of SQLite's errors, whose message may quote a cell.
func describe(err error) error {
	if errors.Is(err, sqlite3.BUSY) {
		return ErrBusy
	}
	if failure, ok := errors.AsType[*sqlite3.Error](err); ok {
		return failure.Code()
	}
	return err
}

func eachRow(db *sqlite3.Conn, query string, visit func(row *sqlite3.Stmt)) error {
	rows, _, err := db.Prepare(query)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Step() {
		visit(rows)
	}
	return rows.Err()
}
