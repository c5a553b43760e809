package scrub

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// A schema is where a database keeps text.
type schema struct {
	// tables hold cells. A full-text index's own copy of its text is one of them.
	tables []string
	// Full-text indexes are either rebuildable from those cells or lasting.
	rebuildable, lasting []string
}

// indexParts end the names of the tables in which a virtual table keeps its index, in a format of its own.
var indexParts = [...]string{
	"_data", "_idx", "_docsize", "_config", "_segments", "_segdir", "_stat", "_node", "_rowid", "_parent",
}

// Patterns in the definition of a virtual table.
const (
	fullText    = `(?i)\busing\W+fts(\d)\b`
	contentless = `(?i)\bcontent\s*=\s*(''|""|[,)])`
)

func readSchema(db *sqlite3.Conn) (s schema, err error) {
	var parts []string
	err = eachRow(db, "SELECT name, rootpage, sql FROM sqlite_schema WHERE type = 'table'", func(row *sqlite3.Stmt) {
		name, isVirtual, definition := row.ColumnText(0), row.ColumnInt(1) == 0, row.ColumnText(2)
		if !isVirtual {
			s.tables = append(s.tables, name)
			return
		}
		for _, suffix := range indexParts {
			parts = append(parts, name+suffix)
		}
		switch version := regexp.MustCompile(fullText).FindStringSubmatch(definition); {
		case version == nil:
		case version[1] == "5" && !regexp.MustCompile(contentless).MatchString(definition):
			s.rebuildable = append(s.rebuildable, name)
		default:
			s.lasting = append(s.lasting, name)
		}
	})
	s.tables = slices.DeleteFunc(s.tables, func(table string) bool { return slices.Contains(parts, table) })
	return s, err
}

// rebuildIndexes returns the statements that build the full-text indexes again.
func (s schema) rebuildIndexes() string {
	var statements strings.Builder
	for _, index := range s.rebuildable {
		fmt.Fprintf(&statements, "INSERT INTO %s(%[1]s) VALUES ('rebuild');", sqlite3.QuoteIdentifier(index))
	}
	return statements.String()
}

// lastingIndex fails if an index may still hold a value's words.
// Emptying it would lose what only its program can put back.
func (s schema) lastingIndex() error {
	if len(s.lasting) == 0 {
		return nil
	}
	return fmt.Errorf("its rows are masked, but sec cannot rebuild the full-text index %q", s.lasting[0])
}

// A column has its names quoted.
type column struct{ table, name string }

// columnsOf leaves out generated columns, which follow the others.
func columnsOf(db *sqlite3.Conn, table string) (columns []column, err error) {
	quoted := sqlite3.QuoteIdentifier(table)
	err = eachRow(db, "PRAGMA table_info("+quoted+")", func(row *sqlite3.Stmt) {
		columns = append(columns, column{quoted, sqlite3.QuoteIdentifier(row.ColumnText(1))})
	})
	return columns, err
}
