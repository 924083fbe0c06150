package translate

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"snowferry/local/snowflake/sqlerr"
	"snowferry/local/snowflake/syntax"
	"snowferry/local/snowflake/types"
)

// Query translates a query.
func (c *Compiler) Query(q *syntax.Query) Relation { return c.query(q, nil) }

func (c *Compiler) query(q *syntax.Query, outer *scope) (r Relation) {
	var definitions []string
	if q.With != nil {
		outer = newScope(outer)
		outer.common = map[string]*commonTable{}
	}
	for _, table := range q.With {
		earlier := len(c.Scans)
		inner, name := c.query(table.Query, outer), c.newAlias()
		definitions = append(definitions, name+" AS ("+inner.SQL+")")
		outer.common[table.Name] = &commonTable{
			Relation: Relation{SQL: "FROM " + name, Columns: renamed(inner.Columns, table.Columns)}, scans: slices.Clone(c.Scans[earlier:]),
		}
		c.Scans = c.Scans[:earlier]
	}
	if block, isSelect := q.Body.(*syntax.Select); isSelect {
		r = c.block(block, q.OrderBy, outer)
	} else if r = c.body(q.Body, outer); q.OrderBy != nil || q.Limit != nil || q.Offset != nil || q.With != nil {
		s := newScope(outer)
		from := c.expose(r, nil, s)
		r = c.project(&syntax.Select{Items: []syntax.Item{{Value: &syntax.Star{}}}}, from, q.OrderBy, s)
	}
	for i, bound := range []syntax.Expr{q.Limit, q.Offset} {
		if bound != nil {
			r = Relation{SQL: r.SQL + []string{" LIMIT ", " OFFSET "}[i] + strconv.FormatInt(c.fixedInteger(bound), 10), Columns: unprunable(r.Columns)}
		}
	}
	if definitions != nil {
		r.SQL = "WITH " + strings.Join(definitions, ", ") + " " + r.SQL
	}
	c.spend(r.SQL)
	return r
}

func renamed(columns []Column, names []string) []Column {
	if names != nil && len(names) != len(columns) {
		sqlerr.Raise(sqlerr.ColumnCount, "%d column names were given for %d columns", len(names), len(columns))
	}
	columns = slices.Clone(columns)
	for i, name := range names {
		columns[i].Name = name
	}
	return columns
}

func (c *Compiler) body(body syntax.Body, outer *scope) Relation {
	switch body := body.(type) {
	case *syntax.Select:
		return c.block(body, nil, outer)
	case *syntax.SetOperation:
		return c.setOperation(body, outer)
	case *syntax.Values:
		return c.values(body, outer)
	}
	return c.query(body.(*syntax.Query), outer)
}

// derived returns a relation as an entry of FROM, and its columns there.
func (c *Compiler) derived(r Relation) (from string, columns []value) {
	alias := c.newAlias()
	for i, column := range r.Columns {
		columns = append(columns, value{sql: alias + "." + Output(i), Type: column.Type, notNull: column.NotNull, zone: c.Zone})
	}
	return "(" + r.SQL + ") AS " + alias, columns
}

// expose is derived that puts the columns in scope, under a table's name.
func (c *Compiler) expose(r Relation, table []string, s *scope) string {
	from, columns := c.derived(r)
	for i, v := range columns {
		s.add(&field{value: v, table: table, name: r.Columns[i].Name, unread: r.Columns[i].costly, origin: r.Columns[i].origin})
	}
	return from
}

func selectList(values []value) string {
	items := make([]string, len(values))
	for i, v := range values {
		items[i] = v.sql + " AS " + Output(i)
	}
	return strings.Join(items, ", ")
}

func (c *Compiler) block(block *syntax.Select, order []syntax.Order, outer *scope) Relation {
	s := newScope(outer)
	return c.project(block, c.from(block.From, s), order, s)
}

// project translates all of a SELECT but its FROM.
func (c *Compiler) project(block *syntax.Select, from string, order []syntax.Order, s *scope) Relation {
	outputs, columns := c.items(block.Items, s)
	sql := "SELECT "
	if block.Distinct {
		sql += "DISTINCT "
	}
	filters := c.where(block, s) + c.grouping(block, len(outputs), s) +
		c.filter(" HAVING ", block.Having, s) + c.filter(" QUALIFY ", block.Qualify, s)
	ordering := c.ordering(order, outputs, columns, s)
	if most := c.Unsettled.MaxAggregates; most > 0 && s.aggregates > most {
		sqlerr.Raise(sqlerr.Syntax, "maximum number of aggregates exceeded, expected at most %d, got %d", most, s.aggregates)
	}
	for _, f := range s.ordered {
		if f.unread != "" {
			from = strings.Replace(from, f.unread, "NULL", 1)
		}
	}
	r := Relation{SQL: sql + selectList(outputs) + clause(" FROM ", from) + filters + ordering, Columns: columns}
	if from == "" && filters == "" {
		r.Constants = plainConstants(outputs)
	}
	c.accountFor(block, s, &r)
	return r
}

func plainConstants(values []value) []*string {
	cells := make([]*string, len(values))
	for i, v := range values {
		if text, isLiteral := v.literal(); isLiteral && (v.Kind == types.Text || v.Kind == types.Fixed) {
			cells[i] = &text
		} else if !v.isNull() {
			return nil
		}
	}
	return cells
}

func (c *Compiler) where(block *syntax.Select, s *scope) string {
	var casts []value
	if c.Unsettled.CastBeforeFilter && block.Where != nil && s.aggregates == 0 {
		for _, item := range block.Items {
			if _, isCast := item.Value.(*syntax.Cast); isCast {
				casts = append(casts, c.expr(item.Value, s))
			}
		}
	}
	if casts == nil {
		return c.filter(" WHERE ", block.Where, s)
	}
	// The first test is as good as never true, but DuckDB has to work the casts out to learn that.
	return fill(" WHERE CASE WHEN hash($1) = 1 THEN false ELSE $2 END", joined(casts, ", "), raw(c.condition(block.Where, s)))
}

func (c *Compiler) filter(keyword string, condition syntax.Expr, s *scope) string {
	if condition == nil {
		return ""
	}
	return keyword + c.condition(condition, s)
}

func (c *Compiler) items(items []syntax.Item, s *scope) (outputs []value, columns []Column) {
	add := func(v value, name, spelling string, origin *Scan) {
		outputs, columns = append(outputs, v), append(columns, Column{Name: name, Type: v.Type, NotNull: v.notNull, Spelling: spelling, origin: origin})
	}
	for _, item := range items {
		name, spelling := item.Text, ""
		switch e := item.Value.(type) {
		case *syntax.Star:
			for _, f := range s.expand(e) {
				add(f.value, f.name, "", f.origin)
			}
			continue
		case *syntax.Column:
			name = e.Name[len(e.Name)-1]
		case *syntax.Cast:
			spelling = e.Spelling
		}
		v := c.expr(item.Value, s)
		if item.Alias != "" {
			name, s.aliases[item.Alias] = item.Alias, v
		}
		add(v, name, spelling, s.originOf(item.Value))
	}
	return outputs, columns
}

// position returns the select-list position that an expression stands for, counting from 1, or 0.
func position(e syntax.Expr, outputs int) int {
	literal, isLiteral := e.(*syntax.Literal)
	if !isLiteral || literal.Kind != types.Fixed {
		return 0
	}
	n, _ := strconv.Atoi(literal.Text)
	if n < 1 || n > outputs {
		sqlerr.Raise(sqlerr.InvalidIdentifier, "[%s] is not a valid position in the select list", literal.Text)
	}
	return n
}

func (c *Compiler) grouping(block *syntax.Select, outputs int, s *scope) string {
	if block.GroupByAll {
		return " GROUP BY ALL"
	}
	keys := make([]string, len(block.GroupBy))
	for i, e := range block.GroupBy {
		if n := position(e, outputs); n > 0 {
			keys[i] = strconv.Itoa(n)
		} else {
			keys[i] = c.expr(e, s).sql
		}
	}
	return clause(" GROUP BY ", strings.Join(keys, ", "))
}

// ordering prefers a name in the select list to a column, unlike the other clauses.
func (c *Compiler) ordering(orders []syntax.Order, outputs []value, columns []Column, s *scope) string {
	var keys []string
	for _, order := range orders {
		n := position(order.Value, len(outputs))
		if column, isColumn := order.Value.(*syntax.Column); isColumn && len(column.Name) == 1 {
			n = 1 + slices.IndexFunc(columns, func(c Column) bool { return c.Name == column.Name[0] })
		}
		var key value
		if n == 0 {
			key = sortKey(c.expr(order.Value, s))
		} else if key = sortKey(outputs[n-1]); key.sql == outputs[n-1].sql {
			key.sql = strconv.Itoa(n)
		}
		if key.known == nil {
			keys = append(keys, key.sql+direction(order))
		}
	}
	return clause(" ORDER BY ", strings.Join(keys, ", "))
}

func (c *Compiler) setOperation(set *syntax.SetOperation, outer *scope) Relation {
	operands := make([]Relation, len(set.Operands))
	var columns []Column
	for i, body := range set.Operands {
		if operands[i] = c.body(body, outer); i == 0 {
			columns = slices.Clone(operands[0].Columns)
		}
		if len(operands[i].Columns) != len(columns) {
			sqlerr.Raise(sqlerr.ColumnCount, "invalid number of result columns for set operator input branches, expected %d, got %d",
				len(columns), len(operands[i].Columns))
		}
		for j, column := range operands[i].Columns {
			columns[j] = Column{Name: columns[j].Name, Type: common(columns[j].Type, column.Type)}
		}
	}
	var sql strings.Builder
	for i, operand := range operands {
		from, values := c.derived(operand)
		for j, v := range values {
			values[j] = cast(v, columns[j].Type)
		}
		if i > 0 {
			sql.WriteString(" " + set.Operators[i-1] + " ")
		}
		sql.WriteString("SELECT " + selectList(values) + " FROM " + from)
	}
	return Relation{SQL: sql.String(), Columns: columns}
}

func checkWidth(expected, got int) {
	if expected != got {
		sqlerr.Raise(sqlerr.ColumnCount, "Insert value list does not match column list expecting %d but got %d", expected, got)
	}
}

func (c *Compiler) values(list *syntax.Values, outer *scope) Relation {
	cells := make([][]value, len(list.Rows[0]))
	for _, row := range list.Rows {
		checkWidth(len(cells), len(row))
		for i, e := range row {
			cells[i] = append(cells[i], c.expr(e, outer))
		}
	}
	columns := make([]Column, len(cells))
	for i := range cells {
		columns[i].Name = "COLUMN" + strconv.Itoa(i+1)
		cells[i], columns[i].Type = unify(cells[i]...)
	}
	return tabulate(columns, cells)
}

// tabulate makes a relation of cells, given column by column. Each column of constants travels as one
// JSON string, which DuckDB reads far faster than it plans as many literals.
func tabulate(columns []Column, cells [][]value) Relation {
	lists := make([]value, len(columns))
	for i, column := range cells {
		if slices.ContainsFunc(column, func(v value) bool { return v.known == nil }) {
			lists[i] = raw(fill("unnest([$1])", joined(column, ", ")))
			continue
		}
		texts := make([]*string, len(column))
		for j, v := range column {
			if !v.isNull() {
				texts[j] = &v.known.text
			}
		}
		lists[i] = unpack(texts, columns[i].Type)
	}
	return Relation{SQL: "SELECT " + selectList(lists), Columns: columns}
}

func unpack(texts []*string, t types.Type) value {
	packed, err := json.Marshal(texts)
	if err != nil {
		panic(fmt.Errorf("strings always have a JSON form: %w", err))
	}
	return fitted(t, `unnest(from_json($1, '["VARCHAR"]'))`, textOf(string(packed)))
}
