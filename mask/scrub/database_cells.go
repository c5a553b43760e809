package scrub

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/sec/sec/mask"
	"github.com/sec/sec/mask/jsonmask"
)

// batchSize is how much of a table is searched at once.
// Each search has a cost of its own, and may be a request to a server.
const batchSize = 256 << 10

// textOf returns what a cell holds, which is valid until the next row, or nil if that cannot be a value.
func textOf(cell sqlite3.Value) (text []byte) {
	switch cell.Type() {
	case sqlite3.TEXT:
		text = cell.RawText()
	case sqlite3.BLOB:
		text = cell.RawBlob()
	case sqlite3.INTEGER:
		text = strconv.AppendInt(nil, cell.Int64(), 10)
	}
	if len(text) < mask.MinLength {
		return nil
	}
	return text
}

func findInCell(text []byte, kind sqlite3.Datatype, m *mask.Matcher) []mask.Match {
	if text == nil {
		return nil
	}
	// A row's id can have the shape of a card's number.
	return slices.DeleteFunc(m.Find(text), func(match mask.Match) bool {
		return kind == sqlite3.INTEGER && isShape(match.Name)
	})
}

// A batch is cells of one table, as the lines of a text.
type batch struct {
	text  []byte
	cells []batchedCell
}

type batchedCell struct {
	column
	kind       sqlite3.Datatype
	start, end int
}

// holdsLogins reports whether a table is a credential's real home. Some clients keep those beside their transcripts.
func holdsLogins(quoted string) bool {
	table := strings.Trim(quoted, `"`)
	return strings.Contains(table, "credential") || strings.HasSuffix(table, "account") || table == "session_share"
}

func (s *surveyed) searchTable(db *sqlite3.Conn, table string, m *mask.Matcher) error {
	columns, err := columnsOf(db, table)
	if err != nil || len(columns) == 0 {
		return err
	}
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	var b batch
	defer s.searchBatch(&b, m)
	return eachRow(db, "SELECT "+strings.Join(names, ", ")+" FROM "+columns[0].table, func(row *sqlite3.Stmt) {
		for i, c := range columns {
			kind := row.ColumnType(i)
			if text := textOf(row.ColumnValue(i)); text != nil {
				b.cells = append(b.cells, batchedCell{c, kind, len(b.text), len(b.text) + len(text)})
				b.text = append(append(b.text, text...), '\n')
			}
		}
		if len(b.text) >= batchSize {
			s.searchBatch(&b, m)
		}
	})
}

// searchBatch empties b. Each cell that a match touches is searched again alone, as it will be when it is mended.
func (s *surveyed) searchBatch(b *batch, m *mask.Matcher) {
	touches := m.Find(b.text)
	for _, cell := range b.cells {
		for len(touches) > 0 && touches[0].End <= cell.start {
			touches = touches[1:]
		}
		if len(touches) == 0 || touches[0].Start >= cell.end {
			continue
		}
		text := b.text[cell.start:cell.end]
		for _, match := range findInCell(text, cell.kind, m) {
			s.counts[match.Name]++
			if Sealed(text) {
				s.sealedCell = ErrSealed
			} else if holdsLogins(cell.table) {
				s.sealedCell = ErrLogin
			} else if !slices.Contains(s.dirtyColumns, cell.column) {
				s.dirtyColumns = append(s.dirtyColumns, cell.column)
			}
		}
	}
	b.text, b.cells = b.text[:0], b.cells[:0]
}

// mendCells masks the columns and rebuilds the full-text indexes, in one transaction.
func mendCells(db *sqlite3.Conn, schema schema, columns []column, m *mask.Matcher) error {
	holds := func(result sqlite3.Context, cell ...sqlite3.Value) {
		kind := cell[0].Type()
		result.ResultBool(len(findInCell(textOf(cell[0]), kind, m)) > 0)
	}
	masked := func(result sqlite3.Context, cell ...sqlite3.Value) { maskCell(result, cell[0], m) }
	err := errors.Join(
		db.CreateFunction("sec_holds", 1, sqlite3.DIRECTONLY, holds),
		db.CreateFunction("sec_masked", 1, sqlite3.DIRECTONLY, masked))
	if err != nil {
		return err
	}
	var updates strings.Builder
	for _, c := range columns {
		// OR ABORT overrides a table's wish to replace, and so delete, a row that a masked one would equal.
		fmt.Fprintf(&updates, "UPDATE OR ABORT %s SET %s = sec_masked(%[2]s) WHERE sec_holds(%[2]s);", c.table, c.name)
	}
	return db.Exec("BEGIN IMMEDIATE;" + updates.String() + schema.rebuildIndexes() + "COMMIT")
}

// maskCell keeps the type of a cell, and its length.
func maskCell(result sqlite3.Context, cell sqlite3.Value, m *mask.Matcher) {
	kind := cell.Type()
	text := bytes.Clone(textOf(cell))
	for _, e := range jsonmask.Fit(text, findInCell(text, kind, m), false) {
		copy(text[e.Start:], replacement(e, text[e.Start:e.End]))
	}
	switch {
	case kind == sqlite3.INTEGER:
		result.ResultInt(0)
	case Sealed(text):
		result.ResultValue(cell)
	case kind == sqlite3.TEXT:
		result.ResultRawText(text)
	default:
		result.ResultBlob(text)
	}
}
