package translate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"snowferry/local/duck"
	"snowferry/local/teradata/internal/catalog"
	"snowferry/local/teradata/internal/refusal"
	"snowferry/local/teradata/internal/syntax"
)

func (t *translator) insert(insert *syntax.Insert) {
	table := t.storedTable(insert.Table)
	rows := wholeTable
	var source *relation
	var given map[int]value
	if insert.Query != nil {
		source = t.derived(t.query(insert.Query, nil))
		given = givenValues(table, insert.Columns, source)
	} else {
		from := ""
		if t.bound.Batch != nil {
			from = " FROM " + BatchTable
		}
		source, given = t.valuesRow(table, insert, &scope{}, from)
		rows = t.insertedRows(table, insert)
	}
	t.write(table, rows...)
	if t.bound.ErrorTable != nil {
		t.fastLoad(table, source, given)
		return
	}
	t.insertChecked(table, source, given)
}

func (t *translator) insertChecked(table *catalog.Object, source *relation, given map[int]value) {
	if triggers := t.triggers(table, "INSERT", nil); triggers != nil {
		defer t.insertWithTriggers(table, triggers, t.newRow(table, given), source)()
	} else {
		t.insertRows(table, source, given)
	}
	t.checkRows(table, nil)
	t.checkJoinIndexes(table)
}

func (t *translator) write(table *catalog.Object, rows ...string) {
	if temporalProperty(table) != "N" {
		refusal.Raise(refusal.Syntax, "Syntax error: the local Teradata cannot write the temporal table %s.", table.Name)
	}
	for _, row := range rows {
		t.lock(table, row, syntax.Write)
	}
	t.plan.Written = append(t.plan.Written, table)
}

func targetColumns(table *catalog.Object, names []string, values int) []catalog.Column {
	columns := table.Columns
	if names != nil {
		columns = distinctColumns(table, names)
	}
	if values < len(columns) {
		refusal.Raise(refusal.TooFewValues, "The positional assignment list for %s has too few values.", table.Name)
	}
	if values > len(columns) {
		refusal.Raise(refusal.ExcessValues, "The positional assignment list for %s has too many values.", table.Name)
	}
	return columns
}

func distinctColumns(table *catalog.Object, names []string) []catalog.Column {
	seen := map[int]bool{}
	return mapped(names, func(name string) catalog.Column {
		column := columnOf(table, name)
		if seen[column.ID] {
			refusal.Raise(refusal.RepeatedColumn, "Column %s of %s is named more than once.", name, table.Name)
		}
		seen[column.ID] = true
		return column
	})
}

// givenValues pairs the source's columns with the IDs of the table's.
func givenValues(table *catalog.Object, names []string, source *relation) map[int]value {
	given := map[int]value{}
	for i, column := range targetColumns(table, names, len(source.columns)) {
		given[column.ID] = source.columns[i].value
	}
	return given
}

// valuesRow evaluates a VALUES list once, in a relation of its own, since checks repeat their operands.
func (t *translator) valuesRow(table *catalog.Object, insert *syntax.Insert, s *scope, from string) (*relation, map[int]value) {
	columns := targetColumns(table, insert.Columns, len(insert.Values))
	fields := make([]field, len(columns))
	for i, column := range columns {
		fields[i].value = t.valueFor(table, column, insert.Values[i], s)
	}
	source := t.derived(project(fields, from))
	for i, f := range fields {
		if f.notNull {
			source.columns[i].value = f.value // a constant, whose type and text spare checks
		}
	}
	return source, givenValues(table, insert.Columns, source)
}

func (t *translator) valueFor(table *catalog.Object, column catalog.Column, e syntax.Expr, s *scope) value {
	if _, isDefault := e.(*syntax.Default); isDefault {
		return t.defaultOf(table, column)
	}
	return t.value(e, s)
}

// A batch that would need more than maxRowLocks locks the whole table instead.
const maxRowLocks = 256

var wholeTable = []string{""}

// insertedRows gives the keys of the row locks that an INSERT ... VALUES needs.
func (t *translator) insertedRows(table *catalog.Object, insert *syntax.Insert) []string {
	if hasUniqueSecondary(table) {
		return wholeTable
	}
	values := map[string]syntax.Expr{}
	for i, column := range targetColumns(table, insert.Columns, len(insert.Values)) {
		if column.Identity == nil {
			values[syntax.Fold(column.Name)] = insert.Values[i]
		}
	}
	bound := t.bound
	if bound.Batch == nil {
		return []string{t.rowKey(table, values)}
	}
	defer func() { t.bound = bound }()
	keys := map[string]bool{}
	for _, row := range bound.Batch {
		t.bound = Binding{Row: row}
		if keys[t.rowKey(table, values)] = true; keys[""] || len(keys) > maxRowLocks {
			return wholeTable
		}
	}
	return slices.Collect(maps.Keys(keys))
}

func hasUniqueSecondary(table *catalog.Object) bool {
	secondary := table.Indexes
	if table.HasPrimary {
		secondary = secondary[1:]
	}
	return slices.ContainsFunc(secondary, func(index syntax.Index) bool { return index.Unique })
}

func (t *translator) defaultOf(table *catalog.Object, column catalog.Column) value {
	switch {
	case column.Default != "":
		v := t.value(syntax.StoredExpr(column.Default), &scope{})
		if call, ok := syntax.StoredExpr(column.Default).(*syntax.Call); ok && call.Function == "CURRENT_TIMESTAMP" && column.Type.IsTemporal() {
			return t.now(column.Type)
		}
		return v
	case column.NotNull && column.Identity == nil:
		refusal.Raise(refusal.NeedsValue, "Column '%s' of %s is NOT NULL. Give it a value.", column.Name, table.Name)
	}
	return value{sql: "NULL", typ: nullType}
}

func placeOf(table *catalog.Object, column catalog.Column) string {
	return fmt.Sprintf("column %s of %s", column.Name, table.Name)
}

// assign converts a value for storing in a column.
func (t *translator) assign(v value, table *catalog.Object, column catalog.Column) string {
	v = t.convert(v, column.Type, placeOf(table, column))
	if column.Uppercase {
		v.sql = "upper(" + v.sql + ")"
	}
	if t.Unsettled.CompressDropsBlanks && column.Type.Kind == syntax.VarChar && column.Compress != nil && column.Compress.Values != nil {
		listed := mapped(t.compressValues(table, column), func(v value) string { return v.sql })
		v.sql = fmt.Sprintf("CASE WHEN rtrim(%[1]s) IN (%[2]s) THEN rtrim(%[1]s) ELSE %[1]s END", v.sql, strings.Join(listed, ", "))
	}
	if !column.NotNull || v.notNull || t.lenient {
		return v.sql
	}
	return fmt.Sprintf("COALESCE(%s, %s)", v.sql, raise(refusal.NullValue, "Cannot place a null value in a NOT NULL field: %s.", placeOf(table, column)))
}

func sequenceOf(table *catalog.Object) string { return table.Storage + "_identity" }

// newRow gives what each of the table's columns is to hold.
func (t *translator) newRow(table *catalog.Object, given map[int]value) []string {
	return mapped(table.Columns, func(column catalog.Column) string {
		v, isGiven := given[column.ID]
		if !isGiven {
			v = t.defaultOf(table, column)
		}
		if column.Identity == nil {
			return t.assign(v, table, column)
		}
		next := cast("nextval('"+sequenceOf(table)+"')", column.Type)
		if column.Identity.Always {
			return next
		}
		return "COALESCE(" + t.convert(v, column.Type, placeOf(table, column)).sql + ", " + next + ")"
	})
}

func (t *translator) insertRows(table *catalog.Object, source *relation, given map[int]value) {
	sql := "INSERT INTO " + table.Storage + " SELECT " + strings.Join(t.newRow(table, given), ", ") + " FROM " + source.sql
	t.steps = append(t.steps, Step{SQL: sql, Counted: true, Batch: t.bound.Batch != nil})
}

// fastLoad stores the rows that fit, and notes the first faulty column of each other row.
func (t *translator) fastLoad(table *catalog.Object, source *relation, given map[int]value) {
	t.lenient = true
	row := t.newRow(table, given)
	t.lenient = false
	faults := "CASE WHEN false THEN NULL"
	for i, column := range table.Columns {
		v, isGiven := given[column.ID]
		row[i] += " AS " + column.Storage()
		if !isGiven {
			continue
		}
		fault := fmt.Sprintf(" THEN {code: %%d, field: %s}", strings.ReplaceAll(duck.Literal(column.Name), "%", "%%"))
		faults += " WHEN " + column.Storage() + " IS NULL AND " + v.sql + " IS NOT NULL" + fmt.Sprintf(fault, conversionCode(column.Type))
		if column.NotNull {
			faults += " WHEN " + column.Storage() + " IS NULL" + fmt.Sprintf(fault, refusal.NullValue)
		}
	}
	converted := "converted_" + table.Storage
	columns := strings.Join(mapped(table.Columns, catalog.Column.Storage), ", ")
	t.run(fmt.Sprintf("CREATE TEMP TABLE %s AS SELECT *, NULL::STRUCT(code INTEGER, field VARCHAR) AS fault FROM %s LIMIT 0", converted, table.Storage))
	t.steps = append(t.steps,
		Step{SQL: fmt.Sprintf("INSERT INTO %s SELECT %s, %s END FROM (SELECT *, %s FROM %s) AS %s", converted, columns, faults, strings.Join(row, ", "), source.sql, source.alias), Batch: true, Counted: true},
		Step{SQL: fmt.Sprintf("INSERT INTO %s SELECT %s FROM %s WHERE fault IS NULL", table.Storage, columns, converted)},
		Step{SQL: fmt.Sprintf("INSERT INTO %s SELECT fault.code, fault.field FROM %s WHERE fault IS NOT NULL", t.bound.ErrorTable.Storage, converted)},
		Step{SQL: "DROP TABLE " + converted})
}

func conversionCode(to syntax.Type) refusal.Code {
	switch {
	case to.IsTemporal():
		return temporalKinds[to.Kind].code
	case to.IsNumeric():
		return refusal.Overflow
	case to.IsText() && !to.Unicode:
		return refusal.Untranslatable
	}
	return refusal.Truncation
}
