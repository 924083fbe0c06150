package translate

import (
	"slices"
	"strings"

	"snowferry/local/snowflake/catalog"
	"snowferry/local/snowflake/sqlerr"
	"snowferry/local/snowflake/syntax"
	"snowferry/local/snowflake/types"
)

// This file turns stored rows into those that a query sees: filtered, masked, and with virtual columns worked out.

// visible leaves out the rows that an object's row access policy hides.
func (c *Compiler) visible(object *catalog.Object, r Relation) Relation {
	access := object.RowAccess
	if access == nil {
		return r
	}
	from, stored := c.derived(r)
	shown := c.policyValue(c.Catalog.Named(syntax.RowPolicy, access.Policy), columnValues(object, stored, access.On))
	return Relation{SQL: "SELECT " + selectList(stored) + " FROM " + from + " WHERE " + cast(shown, boolean).sql, Columns: r.Columns}
}

func columnValues(object *catalog.Object, stored []value, names []string) []value {
	values := make([]value, len(names))
	for i, name := range names {
		values[i] = stored[object.ColumnIndex(object.Column(name).Name)]
	}
	return values
}

// presented wraps a relation that starts with an object's stored columns.
func (c *Compiler) presented(object *catalog.Object, r Relation) Relation {
	if !slices.ContainsFunc(object.Columns, func(column catalog.Column) bool {
		return column.Expression != "" || c.Catalog.MaskOf(object, column) != nil
	}) {
		return r
	}
	from, values := c.derived(r)
	stored := values
	values = c.present(object, stored)
	r.SQL = "SELECT " + selectList(values) + " FROM " + from
	r.Columns = slices.Clone(r.Columns)
	r.Constants = nil
	for i, v := range values {
		if v.sql != stored[i].sql {
			r.Columns[i] = Column{Name: r.Columns[i].Name, Type: v.Type}
		}
	}
	return r
}

func (c *Compiler) present(object *catalog.Object, stored []value) []value {
	shown, s := slices.Clone(stored), newScope(nil)
	for i, column := range object.Columns {
		if column.Expression != "" {
			continue
		}
		if mask := c.Catalog.MaskOf(object, column); mask != nil {
			shown[i] = c.masked(mask.Policy, columnValues(object, stored, mask.Using))
		}
		s.add(&field{value: shown[i], table: object.Path(), name: column.Name})
	}
	for i, column := range object.Columns {
		if column.Expression != "" {
			shown[i] = c.virtual(column, s)
			s.add(&field{value: shown[i], table: object.Path(), name: column.Name})
		}
	}
	return shown
}

// policyValue evaluates a policy's body, which reads any other table as it is now.
func (c *Compiler) policyValue(policy *catalog.Object, args []value) value {
	defer c.enter(policy.Key, nil)()
	s := newScope(nil)
	for i, parameter := range policy.Policy.Parameters {
		s.add(&field{value: args[i], name: parameter.Name})
	}
	return c.expr(parsedExpr(policy.Policy.Body), s)
}

func (c *Compiler) masked(policy *catalog.Object, args []value) value {
	v, to := c.policyValue(policy, args), args[0].Stored()
	if to.Kind == types.Text && v.Kind == types.Text {
		to.Length = max(to.Length, v.Length)
	}
	return cast(v, to)
}

// CheckPolicy refuses a policy whose body does not compile.
func (c *Compiler) CheckPolicy(policy *catalog.Object) {
	var args []value
	for _, parameter := range policy.Policy.Parameters {
		args = append(args, nullOf(parameter.Type))
	}
	if policy.Class == syntax.RowPolicy {
		cast(c.policyValue(policy, args), boolean)
	} else {
		c.masked(policy, args)
	}
}

// CheckColumns refuses a table whose virtual columns or policies do not compile over its other columns.
func (c *Compiler) CheckColumns(table *catalog.Object) {
	c.presented(table, c.visible(table, c.table(table, nil)))
}

func (c *Compiler) virtual(column catalog.Column, s *scope) value {
	s.virtual = column.Name
	v := c.expr(parsedExpr(column.Expression), s)
	if to := column.Type; v.Kind != types.Null && (v.Kind != to.Kind || to.Kind == types.Fixed && v.Scale != to.Scale) {
		sqlerr.Raise(sqlerr.VirtualType, "Data type of virtual column does not match the data type of its expression for column '%s'. "+
			"Expected data type '%s', found '%s'.", column.Name, to, v.Type)
	}
	return cast(v, column.Type)
}

// changesByItself reports whether a function can give two results for the same arguments.
func changesByItself(name string) bool {
	return strings.HasPrefix(name, "CURRENT_") || strings.HasPrefix(name, "SYSTEM$") || isSequence(name) ||
		slices.Contains([]string{"RANDOM", "UUID_STRING", "LOCALTIMESTAMP", "GETDATE", "SYSDATE", "IS_ROLE_IN_SESSION"}, name)
}

// parsedExpr reads an expression that the catalog holds as text.
func parsedExpr(source string) syntax.Expr {
	e, err := syntax.ParseExpr(source)
	if err != nil {
		panic(err)
	}
	return e
}
