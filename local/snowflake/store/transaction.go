package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"strings"
	"sync"

	"snowferry/local/duck"
	"snowferry/local/snowflake/catalog"
	"snowferry/local/snowflake/sqlerr"
)

// Txn is one statement's view of the store. Its methods raise their errors with package sqlerr.
type Txn struct {
	Catalog catalog.Catalog
	Now     catalog.Stamp

	ctx     context.Context
	store   *Store
	conn    *sql.Conn
	pinned  func() // called once DuckDB has fixed what this transaction sees
	changed map[catalog.Key]bool
}

// Read runs do on a consistent view. Commits wait until do first uses DuckDB, so it should not dawdle before that.
func (s *Store) Read(ctx context.Context, do func(*Txn)) (err error) {
	defer sqlerr.Catch(&err)
	s.committing.RLock()
	t := &Txn{Catalog: s.catalog, Now: s.clock.now(), ctx: ctx, store: s, pinned: sync.OnceFunc(s.committing.RUnlock)}
	defer t.end()
	do(t)
	return nil
}

// Write runs do as the only writer, and commits unless it raises an error.
func (s *Store) Write(ctx context.Context, do func(*Txn)) (err error) {
	defer sqlerr.Catch(&err)
	select {
	case s.writer <- struct{}{}:
		defer func() { <-s.writer }()
	case <-ctx.Done():
		return classify(ctx, ctx.Err())
	}
	t := &Txn{Catalog: maps.Clone(s.catalog), Now: s.clock.now(), ctx: ctx, store: s, pinned: func() {}, changed: map[catalog.Key]bool{}}
	defer t.end()
	if do(t); len(t.changed) > 0 {
		t.commit()
	}
	return nil
}

// Put adds or replaces an object, which must not be shared with the published catalog.
func (t *Txn) Put(object *catalog.Object) {
	t.Catalog[object.Key], t.changed[object.Key] = object, true
}

// Remove takes an object out of the catalog.
func (t *Txn) Remove(key catalog.Key) {
	delete(t.Catalog, key)
	t.changed[key] = true
}

// Check raises any error, classified as Snowflake would.
func (t *Txn) Check(err error) {
	if err != nil {
		panic(classify(t.ctx, err))
	}
}

func (t *Txn) begin() *sql.Conn {
	if t.conn == nil {
		db, err := t.store.database()
		t.Check(err)
		t.conn, err = db.Conn(t.ctx)
		t.Check(err)
		_, err = t.conn.ExecContext(context.Background(), "BEGIN")
		t.Check(err)
		t.pinned()
	}
	return t.conn
}

func (t *Txn) end() {
	t.pinned()
	if t.conn != nil {
		// Both fail only when there is nothing left to undo or to close.
		_, _ = t.conn.ExecContext(context.Background(), "ROLLBACK")
		_ = t.conn.Close()
	}
}

// Exec runs DuckDB SQL and returns the number of rows that it affected.
func (t *Txn) Exec(format string, args ...any) int64 {
	result, err := t.begin().ExecContext(t.ctx, fmt.Sprintf(format, args...))
	t.Check(err)
	affected, err := result.RowsAffected()
	t.Check(err)
	return affected
}

// Each runs a DuckDB query and calls read on each row.
func (t *Txn) Each(query string, read func(*sql.Rows) error) {
	rows, err := t.begin().QueryContext(t.ctx, query)
	t.Check(err)
	defer rows.Close()
	for rows.Next() {
		t.Check(read(rows))
	}
	t.Check(rows.Err())
}

// Texts returns the rows of a query whose cells are text or NULL.
func (t *Txn) Texts(query string, width int) (table [][]*string) {
	targets := make([]any, width)
	t.Each(query, func(rows *sql.Rows) error {
		row := make([]*string, width)
		for i := range row {
			targets[i] = &row[i]
		}
		table = append(table, row)
		return rows.Scan(targets...)
	})
	return table
}

func (t *Txn) commit() {
	s := t.store
	if s.copied {
		t.Check(os.Remove(s.copyPath()))
		s.copied = false
	}
	s.committing.Lock()
	defer s.committing.Unlock()
	t.Put(&catalog.Object{Key: lastCommit, Created: catalog.Pending})
	at := s.clock.commit()
	var names, rows []string
	for key := range t.changed {
		name := duck.Literal(string(key.Class) + " " + key.String())
		names = append(names, name)
		if object := t.Catalog[key]; object != nil {
			object.Settle(at)
			body, err := json.Marshal(object)
			t.Check(err)
			rows = append(rows, "("+name+", "+duck.Literal(string(body))+")")
		}
	}
	t.Check(t.ctx.Err())
	t.ctx = context.WithoutCancel(t.ctx) // an interrupted commit would leave its outcome in doubt
	t.Exec("DELETE FROM objects WHERE name IN (%s); INSERT INTO objects VALUES %s; COMMIT", strings.Join(names, ", "), strings.Join(rows, ", "))
	s.catalog = t.Catalog
}
