package scrub

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"

	"github.com/sec/sec/mask"
)

// client opens a database as the program that owns it would, and runs statements in which TOKEN stands for the value.
func client(t *testing.T, path, statements string) *sqlite3.Conn {
	t.Helper()
	db, err := sqlite3.OpenFlags(path, sqlite3.OPEN_READWRITE|sqlite3.OPEN_CREATE)
	if err == nil {
		t.Cleanup(func() { db.Close() })
		err = errors.Join(fts5.Register(db), db.Exec(strings.ReplaceAll(statements, "TOKEN", token)))
	}
	if err != nil {
		t.Fatal(err)
	}
	return db
}

func query(t *testing.T, db *sqlite3.Conn, sql string) string {
	t.Helper()
	var rows []string
	if err := eachRow(db, sql, func(row *sqlite3.Stmt) { rows = append(rows, row.ColumnText(0)) }); err != nil {
		t.Fatal(err)
	}
	return strings.Join(rows, "|")
}

// onDisk reports whether any file beside path has the value's end, in any case, as an index keeps it.
func onDisk(t *testing.T, path string) bool {
	entries, _ := os.ReadDir(filepath.Dir(path))
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		content := read(t, filepath.Join(filepath.Dir(path), entry.Name()))
		return strings.Contains(strings.ToLower(content), strings.ToLower(token[12:]))
	})
}

func TestDatabases(t *testing.T) {
	const table = "CREATE TABLE t (id INTEGER PRIMARY KEY, a);"
	for _, c := range []struct{ name, setup, query, want string }{
		{"JSON", table + `INSERT INTO t VALUES (7, '{"a":"x\TOKEN y"}')`,
			`SELECT id || replace(a ->> 'a', ' ', '') FROM t`, "7x«T»y"},
		{"JSONB", table + `INSERT INTO t (a) VALUES (jsonb('["TOKEN",2]'))`,
			`SELECT replace(json(a), ' ', '') FROM t`, `["«T»",2]`},
		{"other rows", table + `INSERT INTO t (a) VALUES (1234.5), ('TOKEN'), (NULL), (x'00ff'), (123456)`,
			`SELECT trim(quote(a), ''' ') FROM t`, "1234.5|«T»|NULL|X'00FF|123456"},
		{"a deleted row", table + `INSERT INTO t (a) VALUES ('TOKEN'), ('stays'); DELETE FROM t WHERE id = 1`,
			`SELECT a FROM t`, "stays"},
		{"a dropped table", table + `INSERT INTO t (a) VALUES (hex(zeroblob(9000)) || ' TOKEN'); DROP TABLE t`,
			`SELECT count(*) FROM sqlite_schema`, "0"},
		{"a key, and odd names",
			`CREATE TABLE "a ""b" ("c d" TEXT PRIMARY KEY, e TEXT AS (upper("c d")) STORED) WITHOUT ROWID, STRICT;
			INSERT INTO "a ""b" VALUES ('TOKEN')`,
			`SELECT trim("c d") FROM "a ""b"`, "«T»"},
		{"a trigger", table + `INSERT INTO t (a) VALUES ('TOKEN'); CREATE INDEX i ON t (a); CREATE TABLE log (old);
			CREATE TRIGGER g AFTER UPDATE ON t BEGIN INSERT INTO log VALUES (old.a); END`,
			`SELECT count(*) FROM log`, "0"},
		{"a full-text index", `CREATE VIRTUAL TABLE f USING fts5 (a); INSERT INTO f VALUES ('use TOKEN now')`,
			`SELECT count(*) FROM f('now')`, "1"},
		{"an index of another table", `CREATE TABLE t (a); INSERT INTO t VALUES ('gone'), ('use TOKEN'), ('other');
			DELETE FROM t WHERE a = 'gone'; CREATE VIRTUAL TABLE f USING fts5 (a, content = t);
			INSERT INTO f (f) VALUES ('rebuild')`,
			`SELECT a FROM f('other')`, "other"},
	} {
		for _, journal := range []string{"DELETE", "PERSIST", "WAL"} {
			t.Run(c.name+"/"+journal, func(t *testing.T) {
				path := filepath.Join(t.TempDir(), "a?b#.db")
				db := client(t, path, "PRAGMA secure_delete = OFF; PRAGMA journal_mode = "+journal+";"+c.setup)
				if !onDisk(t, path) {
					t.Fatal("the value never reached the disk")
				}
				if names, err := File(path, matcher(token)); err != nil || !slices.Equal(names, []string{"T"}) {
					t.Fatalf("got %v, %v", names, err)
				}
				if onDisk(t, path) {
					t.Error("the value is still on disk")
				}
				if got := query(t, db, c.query) + " " + query(t, db, "PRAGMA integrity_check"); got != c.want+" ok" {
					t.Errorf("the open connection reads %q", got)
				}
			})
		}
	}
}

func TestAValueSplitOverPagesIsFound(t *testing.T) {
	const rows, short = 600, "k2Vw9Xb4Lm"
	path := filepath.Join(t.TempDir(), "db")
	client(t, path, fmt.Sprintf(`PRAGMA page_size = 512; PRAGMA journal_mode = WAL; CREATE TABLE t (a, n);
		INSERT INTO t SELECT printf('%%*s %s %%*s', value, '', 2000 - value, ''), 849281736501928
		FROM (WITH s(value) AS (SELECT 1 UNION ALL SELECT value + 1 FROM s LIMIT %d) SELECT * FROM s)`,
		short, rows)).Close()
	before := read(t, path)
	if strings.Count(before, short) >= rows {
		t.Fatal("no value is split")
	}
	m := mask.New([]mask.Value{{Name: "T", Data: []byte(short)}, {Name: "N", Data: []byte("849281736501928")}})
	counts, err := SearchDatabase(path, m)
	if want := map[string]int{"T": rows, "N": rows}; err != nil || !maps.Equal(counts, want) {
		t.Errorf("got %v, %v", counts, err)
	}
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 || read(t, path) != before {
		t.Errorf("the search changed the database, or left %v", entries)
	}
	_, mendErr := File(path, m)
	if counts, err = SearchDatabase(path, m); errors.Join(mendErr, err) != nil || len(counts) > 0 {
		t.Errorf("left %v: %v, %v", counts, mendErr, err)
	}
}

func TestADatabaseThatCannotBeMendedSaysSo(t *testing.T) {
	limit := busyLimit
	busyLimit = 0
	t.Cleanup(func() { busyLimit = limit })
	const table = "PRAGMA journal_mode = WAL; CREATE TABLE t (a UNIQUE ON CONFLICT REPLACE);" +
		"INSERT INTO t VALUES ('TOKEN'), ('b');"
	for name, c := range map[string]struct{ then, want string }{
		"a writer":      {"BEGIN IMMEDIATE", "busy"},
		"a reader":      {"BEGIN; SELECT * FROM t", "busy"},
		"equal rows":    {"UPDATE t SET a = '«T»' || printf('%19s', '') WHERE a = 'b'", "constraint"},
		"a packed cell": {"UPDATE t SET a = CAST('PK' || x'0304' || 'TOKEN' AS BLOB) WHERE a = 'b'", "archive"},
		"no content":    {"CREATE VIRTUAL TABLE f USING fts5 (a, content=); INSERT INTO f VALUES ('TOKEN')", "rebuild"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "db")
			db := client(t, path, table+c.then)
			if _, err := File(path+"-wal", matcher(token)); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v", err)
			}
			if rows := query(t, db, "SELECT count(*) FROM t"); rows != "2" {
				t.Errorf("%s rows are left", rows)
			}
		})
	}
}

func TestALoginBesideATranscriptStays(t *testing.T) {
	path := filepath.Join(t.TempDir(), "client.db")
	db := client(t, path, `CREATE TABLE part (a); INSERT INTO part VALUES ('TOKEN');
		CREATE TABLE credential (a); INSERT INTO credential VALUES ('TOKEN')`)
	if _, err := File(path, matcher(token)); !errors.Is(err, ErrLogin) {
		t.Errorf("got %v", err)
	}
	if got := query(t, db, "SELECT trim(a) FROM part UNION ALL SELECT a FROM credential"); got != "«T»|"+token {
		t.Errorf("the tables hold %s", got)
	}
}
