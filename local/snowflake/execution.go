package snowflake

import (
	"cmp"
	"context"
	"strings"
	"time"
	"unicode"

	"snowferry/local/snowflake/catalog"
	"snowferry/local/snowflake/sqlerr"
	"snowferry/local/snowflake/store"
	"snowferry/local/snowflake/syntax"
	"snowferry/local/snowflake/translate"
)

// execution is one statement being run.
type execution struct {
	settings
	server  *Server
	session *session
	request request
	query   *query

	txn            *store.Txn
	compiler       *translate.Compiler
	needsWarehouse bool
	timer          *time.Timer
}

func (e *execution) run(ctx context.Context) (err error) {
	defer func() {
		// A fault in the stand-in fails one statement, as one in Snowflake would.
		if fault := recover(); fault != nil {
			err = sqlerr.New(sqlerr.Internal, "SQL execution internal error: %v", fault)
		}
		if e.timer != nil {
			e.timer.Stop()
		}
	}()
	defer sqlerr.Catch(&err)
	e.apply(e.request.Parameters)
	text := e.request.SQLText
	if e.server.options.Unsettled.ReplaceNoncharacters {
		text = strings.Map(func(r rune) rune {
			if unicode.Is(unicode.Noncharacter_Code_Point, r) {
				return unicode.ReplacementChar
			}
			return r
		}, text)
	}
	statement, err := syntax.Parse(text, e.request.binds()...)
	if err != nil {
		return err
	}
	if err := e.server.refreshDue(ctx); err != nil {
		return err
	}
	transact := e.server.store.Read
	switch statement.(type) {
	case *syntax.Create, *syntax.Drop, *syntax.Alter, *syntax.Insert, *syntax.Modify, *syntax.Grant, *syntax.AddToShare:
		transact = e.server.store.Write
	}
	if _, isQuery := statement.(*syntax.Query); e.request.DescribeOnly && !isQuery {
		sqlerr.Refuse("describing a statement that is not a query")
	}
	return transact(ctx, func(txn *store.Txn) {
		e.txn = txn
		e.compiler = e.newCompiler()
		e.query.Result = e.dispatch(statement)
	})
}

func (e *execution) newCompiler() *translate.Compiler {
	c := &translate.Compiler{
		Catalog: e.txn.Catalog.WithImports(), Place: e.place, Now: e.txn.Now, User: e.user, Role: e.role, Account: e,
		Zone: cmp.Or(e.zone, e.accountSettings().zone), Unsettled: e.server.options.Unsettled,
	}
	if c.Catalog[warehouseKey(e.warehouse)] != nil {
		c.Warehouse = e.warehouse
	}
	return c
}

func (e *execution) dispatch(statement syntax.Statement) *result {
	switch statement := statement.(type) {
	case *syntax.Query:
		return e.selectRows(statement)
	case *syntax.Insert:
		return e.insert(statement)
	case *syntax.Modify:
		return e.modify(statement)
	case *syntax.Unload:
		return e.unload(statement)
	case *syntax.Create:
		return e.create(statement)
	case *syntax.Drop:
		return e.drop(statement)
	case *syntax.Show:
		return e.show(statement)
	case *syntax.Describe:
		return e.describe(statement)
	case *syntax.Explain:
		return e.explain(statement.Query)
	case *syntax.Alter:
		e.alter(statement)
	case *syntax.Use:
		e.use(e.get(statement.Class, statement.Name).Key)
	case *syntax.SetSession:
		for name := range statement.Options {
			e.set(name, option(statement.Options, name, ""))
		}
		e.session.update(func(s *settings) { *s = e.settings })
	case *syntax.Grant:
		e.grant(statement)
	case *syntax.AddToShare:
		share := e.get(syntax.Share, statement.Share).Copy()
		share.Members = append(share.Members, e.own(statement.Class, statement.Name).Key)
		e.txn.Put(share)
	}
	return succeeded()
}

// get finds an object to read, which may be in an imported database.
func (e *execution) get(class syntax.Class, name syntax.Name) *catalog.Object {
	return e.compiler.Catalog.Get(e.place.Key(class, name))
}

// own returns a copy of an object to change.
func (e *execution) own(class syntax.Class, name syntax.Name) *catalog.Object {
	object := e.get(class, name).Require(class)
	if object.Imported {
		sqlerr.Raise(sqlerr.NoPrivilege, "Insufficient privileges to operate on '%s': an imported database is read-only.", object.Key)
	}
	return object.Copy()
}

// target is own for the table of a DML statement.
func (e *execution) target(name syntax.Name) *catalog.Object {
	table := e.own(syntax.Table, name)
	if table.Form == syntax.Dynamic {
		sqlerr.Raise(sqlerr.WrongObject, "DML is not allowed on dynamic table '%s'.", table.Key)
	}
	return table
}

// use makes a database, schema or warehouse the session's own.
func (e *execution) use(key catalog.Key) {
	e.session.update(func(s *settings) {
		switch key.Class {
		case syntax.Database:
			s.place = catalog.Place{Database: key.Name, Schema: "PUBLIC"}
		case syntax.Schema:
			s.place = catalog.Place{Database: key.Database, Schema: key.Name}
		case syntax.Warehouse:
			s.warehouse = key.Name
		}
	})
}

func (e *execution) selectRows(q *syntax.Query) *result {
	relation := e.compiler.Query(q)
	r := newResult(relation.Columns)
	r.StatementType = selectStatement
	if e.request.DescribeOnly {
		return r
	}
	if e.compiler.NeedsWarehouse {
		e.resumeWarehouse()
	}
	if relation.Constants != nil {
		r.Rows = [][]*string{relation.Constants}
	} else {
		r.Rows = e.txn.Texts(relation.Wire(), len(relation.Columns))
	}
	return r
}

// explain compiles a query, with no warehouse. Of the plan it gives only the result, the scans and the row access policies.
func (e *execution) explain(q *syntax.Query) *result {
	e.compiler.Query(q)
	r := listing("#step,#id,operation,objects").add("1", "0", "Result", null)
	for i, scan := range e.compiler.Scans {
		r.add("1", integer(i+1), "TableScan", scan.Table.Key.String())
	}
	for _, object := range e.compiler.Referenced {
		if object.RowAccess != nil {
			r.add("1", integer(len(r.Rows)), "DynamicSecureView", `"`+object.Name+` (+ RowAccessPolicy)"`)
		}
	}
	return r
}

func (e *execution) insert(insert *syntax.Insert) *result {
	table := e.target(insert.Table)
	rows := e.compiler.Insert(insert, table)
	if outgrown := e.compiler.Outgrown; outgrown != nil {
		for _, name := range outgrown {
			e.txn.Widen(table, table.Column(name))
		}
		e.compiler = e.newCompiler() // the query may read the columns that have just changed
		rows = e.compiler.Insert(insert, table)
	}
	e.resumeWarehouse()
	write := e.txn.Insert
	if insert.Overwrite {
		write = e.txn.Overwrite
	}
	n := write(table, rows)
	for _, name := range e.compiler.Numbered {
		e.issue(table.Column(name), n)
	}
	return affected("inserted", n)
}

// issue moves a column's identity or its sequence past the numbers that new rows took.
func (e *execution) issue(column *catalog.Column, n int64) {
	if column.Identity != nil {
		column.Issued += n
		return
	}
	object := e.own(syntax.Sequence, column.Sequence)
	object.Sequence = &catalog.Sequence{Counter: object.Sequence.Counter, Issued: object.Sequence.Issued + n}
	e.txn.Put(object)
}

func (e *execution) modify(modify *syntax.Modify) *result {
	key := e.place.Key(syntax.Table, modify.From[0].Source.Name)
	if modify.IfExists && e.txn.Catalog[key] == nil {
		return succeeded()
	}
	table := e.target(key.Path())
	for _, assignment := range modify.Set {
		e.txn.Widen(table, table.Column(assignment.Column))
	}
	rows, changed := e.compiler.Modify(modify, table)
	if modify.Set != nil || modify.Where != nil { // emptying a table is a change of metadata
		e.resumeWarehouse()
	}
	return affected(either(modify.Set != nil, "updated", "deleted"), e.txn.Modify(table, rows, changed))
}
