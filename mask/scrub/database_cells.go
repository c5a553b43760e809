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

// findInCell returns a cell's text, which is valid until the next row, and the matches in it.
func findInCell(cell sqlite3.Value, m *mask.Matcher) (text []byte, matches []mask.Match) {
	kind := cell.Type()
	switch kind {
	case sqlite3.TEXT:
		text = cell.RawText()
	case sqlite3.BLOB:
		text = cell.RawBlob()
	case sqlite3.INTEGER:
		text = strconv.AppendInt(nil, cell.Int64(), 10)
	}
	if len(text) < mask.MinLength {
		return nil, nil
	}
	matches = m.Find(text)
	if kind == sqlite3.INTEGER {
		// A row's id can have the shape of a card's number.
		matches = slices.DeleteFunc(matches, func(match mask.Match) bool { return isShape(match.Name) })
	}
	return text, matches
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
	return eachRow(db, "SELECT "+strings.Join(names, ", ")+" FROM "+columns[0].table, func(row *sqlite3.Stmt) {
		for i, c := range columns {
			text, matches := findInCell(row.ColumnValue(i), m)
			if len(matches) > 0 && Sealed(text) {
				s.sealedCell = ErrSealed
			}
			for _, match := range matches {
				s.counts[match.Name]++
			}
			if len(matches) > 0 && !slices.Contains(s.dirtyColumns, c) {
				s.dirtyColumns = append(s.dirtyColumns, c)
			}
		}
	})
}

// mendCells masks the columns and rebuilds the full-text indexes, in one transaction.
func mendCells(db *sqlite3.Conn, schema schema, columns []column, m *mask.Matcher) error {
	holds := func(result sqlite3.Context, cell ...sqlite3.Value) {
		_, matches := findInCell(cell[0], m)
		result.ResultBool(len(matches) > 0)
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
	text, matches := findInCell(cell, m)
	text = bytes.Clone(text)
	for _, e := range jsonmask.Fit(text, matches, false) {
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
