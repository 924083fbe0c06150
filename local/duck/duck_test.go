package duck

import (
	"database/sql"
	"path/filepath"
	"testing"
)

func TestTextSurvivesQuotingAndDownloadsAreOff(t *testing.T) {
	connector, err := Open(filepath.Join(t.TempDir(), "a b.duckdb"))
	if err != nil {
		t.Fatal(err)
	}
	db := sql.OpenDB(connector)
	defer db.Close()
	const text, name = "it's \\ \x00 é", `a"b`
	var got string
	var downloads bool
	err = db.QueryRow("SELECT "+Quote(name)+", current_setting('autoinstall_known_extensions') FROM (SELECT "+Literal(text)+" AS "+Quote(name)+")").Scan(&got, &downloads)
	if err != nil || got != text || downloads {
		t.Errorf("got %q, downloads %v, %v", got, downloads, err)
	}
	if _, err := Open(filepath.Join(t.TempDir(), "a#b")); err == nil {
		t.Error("a path that hides the settings was opened")
	}
}

func TestATransactionSeesTheRowsAsTheyWereAtItsStart(t *testing.T) {
	connector, err := Open(filepath.Join(t.TempDir(), "a.duckdb"))
	if err != nil {
		t.Fatal(err)
	}
	db := sql.OpenDB(connector)
	defer db.Close()
	if _, err := db.Exec("CREATE TABLE t AS SELECT 1 AS n"); err != nil {
		t.Fatal(err)
	}
	tx, err := db.Begin()
	if err != nil {
		t.Fatal(err)
	}
	defer tx.Rollback()
	if _, err := db.Exec("UPDATE t SET n = 2"); err != nil {
		t.Fatal(err)
	}
	var n int
	if err := tx.QueryRow("SELECT n FROM t").Scan(&n); err != nil || n != 1 {
		t.Errorf("got %d, %v", n, err)
	}
}
