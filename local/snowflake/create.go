package snowflake

import (
	"slices"
	"strings"

	"snowferry/local/snowflake/catalog"
	"snowferry/local/snowflake/sqlerr"
	"snowferry/local/snowflake/syntax"
	"snowferry/local/snowflake/translate"
	"snowferry/local/snowflake/types"
)

const (
	retentionOption = "DATA_RETENTION_TIME_IN_DAYS"
	maxRetention    = 90
)

func (e *execution) create(c *syntax.Create) *result {
	allowOptions(c.Options, knownOptions[c.Class]+formOptions[c.Form])
	object := &catalog.Object{
		Key: e.place.Key(c.Class, c.Name), Created: catalog.Pending, Transient: c.Transient, Form: c.Form, Options: c.Options,
		Tags: e.retag(nil, c.Tags, true), Policy: c.Policy, Origin: c.FromShare,
	}
	if key, contained := object.Parent(); contained {
		parent := e.compiler.Catalog.Get(key)
		if parent.Imported || parent.Origin != nil {
			sqlerr.Raise(sqlerr.NoPrivilege, "Creating an object in the imported database '%s' is not allowed.", object.Database)
		}
		object.Transient = object.Transient || parent.Transient
		if days, set := parent.Options[retentionOption]; set && c.Options[retentionOption] == nil && !c.Transient {
			c.Options[retentionOption] = days
		}
	}
	old := e.txn.Catalog[object.Key]
	switch {
	case old == nil:
	case c.IfNotExists:
		return status("%s already exists, statement succeeded.", object.Name)
	case !c.Replace || old.Kind() != c.Class:
		sqlerr.Raise(sqlerr.Exists, "Object '%s' already exists.", object.Key)
	}
	switch c.Class {
	case syntax.Table:
		e.createTable(c, object)
	case syntax.View:
		e.defineView(c, object)
	case syntax.Sequence:
		object.Sequence = &catalog.Sequence{Counter: *c.Counter}
	default:
		e.checkOptions(object)
	}
	if c.RowAccess != nil {
		e.addRowPolicy(object, c.RowAccess)
	}
	if old != nil {
		e.dropAll(old)
	}
	e.txn.Put(object)
	if c.Class == syntax.Database && c.FromShare == nil {
		public := catalog.Key{Class: syntax.Schema, Database: object.Name, Name: "PUBLIC"}
		e.txn.Put(&catalog.Object{Key: public, Created: catalog.Pending, Transient: c.Transient, Options: c.Options})
	}
	e.use(object.Key)
	return status("%s%s %s successfully created.", c.Class[:1], strings.ToLower(string(c.Class[1:])), object.Name)
}

// checkOptions validates an object's options, and applies those of a table.
func (e *execution) checkOptions(object *catalog.Object) {
	most := maxRetention
	if object.Transient {
		most = 1
	}
	retention := integerOption(object.Options, retentionOption, 1, most)
	switch object.Kind() {
	case syntax.Account:
		settingsOf(object)
	case syntax.Database:
		if object.Origin != nil {
			e.get(syntax.Share, object.Origin[1:])
		}
	case syntax.MaskingPolicy, syntax.RowPolicy:
		e.compiler.CheckPolicy(object)
	case syntax.Warehouse:
		warehouseOf(object)
	case syntax.Stage:
		e.locationOf(object)
	case syntax.Table:
		table := object.Table
		if retention > table.Retention && object.Created != catalog.Pending {
			table.Horizon = table.Oldest(e.txn.Now) // a longer retention brings nothing back
		}
		table.Retention = retention
		tracked := flagOption(object.Options, "CHANGE_TRACKING", false)
		switch object.Form {
		case syntax.Dynamic:
			targetLag(object.Options)
			e.get(syntax.Warehouse, syntax.Name{option(object.Options, "WAREHOUSE", "")})
			tracked = refreshMode(object.Options) == "INCREMENTAL"
		case syntax.Iceberg:
			choiceOption(object.Options, "CATALOG", "SNOWFLAKE", "SNOWFLAKE")
		}
		if !tracked {
			table.TrackedSince = 0
		} else if table.TrackedSince == 0 {
			table.TrackedSince = catalog.Pending
		}
	}
}

// shapedBy completes the declared columns, if there are any, from those of a query.
func shapedBy(relation translate.Relation, declared []syntax.ColumnDefinition) []syntax.ColumnDefinition {
	columns := slices.Clone(declared)
	var filled []*syntax.ColumnDefinition
	if declared == nil {
		for _, column := range relation.Columns {
			columns = append(columns, syntax.ColumnDefinition{Name: column.Name})
		}
	}
	for i := range columns {
		if columns[i].Expression == "" {
			filled = append(filled, &columns[i])
		}
	}
	if len(filled) != len(relation.Columns) {
		sqlerr.Raise(sqlerr.ColumnCount, "Invalid column definition list: %d columns for a query of %d", len(filled), len(relation.Columns))
	}
	for i, column := range filled {
		if column.Type.Kind == "" {
			column.Type = relation.Columns[i].Type.Stored()
		}
	}
	return columns
}

func (e *execution) addColumn(object *catalog.Object, definition syntax.ColumnDefinition) catalog.Column {
	if object.ColumnIndex(definition.Name) >= 0 {
		sqlerr.Raise(sqlerr.DuplicateColumn, "duplicate column name '%s'", definition.Name)
	}
	if definition.Type.Kind == "" || definition.Type.Kind == types.Null {
		sqlerr.Raise(sqlerr.Syntax, "column '%s' has no data type.", definition.Name)
	}
	column := catalog.Column{ColumnDefinition: definition}
	if object.Table != nil {
		object.Table.LastColumn++
		column.ID = object.Table.LastColumn
	}
	column.Tags = e.retag(nil, definition.Tags, true)
	if definition.Masking != nil {
		e.mask(&column, definition.Masking)
	}
	switch {
	case column.Expression != "" && (column.NotNull || column.Default != "" || column.Identity != nil):
		sqlerr.Raise(sqlerr.VirtualNotNull, "Cannot set a NOT NULL constraint or a default on virtual column %s.", column.Name)
	case column.Sequence != nil:
		column.Sequence = e.get(syntax.Sequence, column.Sequence).Path()
	case column.Default != "":
		e.compiler.Default(column) // refuses a bad one now
	}
	object.Columns = append(object.Columns, column)
	return column
}

func addKey(object *catalog.Object, key syntax.Key) {
	table := object.Table
	if key.Primary && slices.ContainsFunc(table.Keys, isPrimary) {
		sqlerr.Raise(sqlerr.Exists, "primary key already exists for table '%s'", object.Name)
	}
	added := catalog.TableKey{Name: key.Name, Primary: key.Primary}
	if added.Name == "" {
		added.Name = "SYS_CONSTRAINT_" + newQueryID()
	}
	for _, name := range key.Columns {
		added.Columns = append(added.Columns, object.Column(name).ID)
	}
	table.Keys = append(table.Keys, added)
}

func isPrimary(key catalog.TableKey) bool { return key.Primary }

func (e *execution) createTable(c *syntax.Create, object *catalog.Object) {
	object.Table = &catalog.Table{LastChange: catalog.Pending, ClusterBy: c.ClusterBy}
	var rows translate.Relation
	switch {
	case c.Clone != nil:
		source := e.copyShape(c.Clone.Name, object)
		if source.Transient && !object.Transient {
			sqlerr.Raise(sqlerr.WrongObject, "Transient object cannot be cloned to a permanent object.")
		}
		if source.Table.TrackedSince != 0 && c.Options["CHANGE_TRACKING"] == nil {
			c.Options["CHANGE_TRACKING"] = []string{"TRUE"}
		}
		if source.Imported {
			sqlerr.Raise(sqlerr.Unsupported, "SQL compilation error:\nCannot clone from a table that was imported from a share.")
		}
		object.Tags = e.retag(source.Tags, c.Tags, true)
		object.RowAccess = source.RowAccess
		rows = e.compiler.Stored(source, *c.Clone)
	case c.Like != nil:
		e.copyShape(c.Like, object)
	case c.Query != nil:
		if c.Form == syntax.Dynamic {
			object.Table.Query, object.Table.Refreshed = c.QueryText, e.txn.Now
			e.compiler.Place = object.Place()
		}
		rows = e.compiler.Query(c.Query)
		c.Columns = shapedBy(rows, c.Columns)
		e.resumeWarehouse()
	}
	for _, definition := range c.Columns {
		e.addColumn(object, definition)
	}
	if c.Query != nil {
		for i, column := range object.Writable() {
			given := rows.Columns[i].Type
			object.Column(column.Name).Narrow = c.Form == "" && given.Kind == types.Fixed && given.Duck() == "BIGINT" && column.Type.Duck() == "HUGEINT"
		}
	}
	for _, key := range c.Keys {
		addKey(object, key)
		for _, name := range key.Columns {
			column := object.Column(name)
			column.NotNull = column.NotNull || key.Primary
		}
	}
	e.checkOptions(object)
	e.txn.CreateTable(object)
	e.compiler.CheckColumns(object)
	switch {
	case c.Clone != nil:
		e.txn.Insert(object, e.compiler.Fill(rows, object.Columns, object))
	case c.Query != nil:
		e.txn.Insert(object, e.compiler.Fill(rows, object.Writable(), object))
	}
}

// copyShape gives object the columns and keys of another table, which it returns.
func (e *execution) copyShape(name syntax.Name, object *catalog.Object) *catalog.Object {
	source := e.get(syntax.Table, name).Require(syntax.Table).Copy()
	object.Columns, object.Table.Keys, object.Table.LastColumn = source.Columns, source.Table.Keys, source.Table.LastColumn
	return source
}

func (e *execution) defineView(c *syntax.Create, object *catalog.Object) {
	e.compiler.Place = object.Place()
	for _, definition := range shapedBy(e.compiler.Query(c.Query), c.Columns) {
		e.addColumn(object, definition)
	}
	if read := e.compiler.Referenced; c.Form == syntax.Materialized && (len(read) != 1 || read[0].Table == nil) {
		sqlerr.Raise(sqlerr.WrongObject, "Invalid materialized view definition: it must read one table, once.")
	}
	object.View = &catalog.View{Query: c.QueryText, Text: e.request.SQLText, Secure: c.Secure}
}

func (e *execution) drop(drop *syntax.Drop) *result {
	key := e.place.Key(drop.Class, drop.Name)
	if drop.IfExists && e.txn.Catalog[key] == nil {
		return status("Drop statement executed successfully (%s already dropped).", key.Name)
	}
	e.dropAll(e.txn.Catalog.Get(key).Require(drop.Class))
	return status("%s successfully dropped.", key.Name)
}

// dropAll drops an object and everything inside it.
func (e *execution) dropAll(container *catalog.Object) {
	if e.txn.Catalog.InUse(container) {
		sqlerr.Raise(sqlerr.PolicyConflict, "%s cannot be dropped or replaced while a policy is set through it.", container.Key)
	}
	for _, object := range e.txn.Catalog.Select(func(o *catalog.Object) bool { return o.Key != container.Key && o.Within(container.Key) }) {
		e.txn.Drop(object)
	}
	e.txn.Drop(container)
}
