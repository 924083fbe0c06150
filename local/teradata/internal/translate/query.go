package translate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"snowferry/local/teradata/internal/refusal"
	"snowferry/local/teradata/internal/syntax"
)

// result is a translated query. In DuckDB its columns have the names that outputName gives.
type result struct {
	sql     string
	columns []field
}

func outputName(i int) string { return "o" + strconv.Itoa(i) }

// project selects the fields. Rest is what follows the select list.
func project(fields []field, rest string) result {
	list := make([]string, len(fields))
	for i, f := range fields {
		list[i] = f.sql + " AS " + outputName(i)
	}
	sql := "SELECT " + strings.Join(list, ", ") + rest
	if len(sql) > maxSQLBytes {
		refuseComplexity()
	}
	return result{sql, fields}
}

// named gives the result of a derived table or a view, whose columns all need names of their own.
func (r result) named(owner string, names []string) result {
	if names != nil && len(names) != len(r.columns) {
		refusal.Raise(refusal.Syntax, "Syntax error: '%s' names %d columns, but its query gives %d.", owner, len(names), len(r.columns))
	}
	seen := map[string]bool{}
	for i := range r.columns {
		if names != nil {
			r.columns[i].name = names[i]
		}
		name := r.columns[i].name
		if name == "" {
			refusal.Raise(refusal.Syntax, "Syntax error: All expressions in '%s' must have an explicit name.", owner)
		}
		if seen[syntax.Fold(name)] {
			refusal.Raise(refusal.TooManyValues, "Duplication of column %s in '%s'.", name, owner)
		}
		seen[syntax.Fold(name)] = true
	}
	return r
}

// answer translates a query whose rows go to the client, in the forms that the client is given.
func (t *translator) answer(q *syntax.Query) {
	rows := t.derived(t.query(q, nil))
	step := Step{}
	for i, c := range rows.columns {
		switch {
		case c.typ.IsTemporal():
			rows.columns[i].value = temporalText(t.inSession(c.value))
		case c.typ.Kind == syntax.Period:
			rows.columns[i].value = t.periodText(c.value)
		case c.typ.Floating || c.typ.Kind == syntax.Interval:
			rows.columns[i].value = asText(c.value)
		case c.typ.IsDecimal() || c.typ.Kind == syntax.BigInt:
			rows.columns[i].sql = digits(c.value)
		case c.typ.IsInteger():
			rows.columns[i].sql = cast(c.sql, bigIntType)
		case c.typ.Kind == syntax.Null:
			c.typ = integerType
		}
		step.Columns = append(step.Columns, ResultColumn{c.name, c.typ})
	}
	step.SQL = project(rows.columns, " FROM "+rows.sql).sql
	t.steps = append(t.steps, step)
}

func (t *translator) query(q *syntax.Query, outer *scope) result {
	if q.With != nil {
		defer func(named []syntax.Source) { t.named = named }(t.named)
		t.named = append(slices.Clone(q.With), t.named...)
	}
	if q.Select != nil {
		return t.block(q.Select, q.OrderBy, outer)
	}
	rows := t.setOperation(q, outer)
	sortColumns := mapped(q.OrderBy, func(o syntax.Order) int {
		at := listed(o.Value, rows.columns)
		if at < 0 {
			refusal.Raise(refusal.BadOrdinal, "The ORDER BY of a set operation must name columns of its result.")
		}
		return at
	})
	return t.finish(rows, len(rows.columns), q.Operator == "UNION", q.OrderBy, sortColumns)
}

// setOperation gives the first query's types to the result, as Teradata does.
func (t *translator) setOperation(q *syntax.Query, outer *scope) result {
	for _, side := range []*syntax.Query{q.Left, q.Right} {
		if side.Select != nil && side.Select.From == nil {
			refusal.Raise(refusal.NoTableInUnion, "A SELECT for a UNION, INTERSECT or MINUS must reference a table.")
		}
	}
	first, second := t.query(q.Left, outer), t.derived(t.query(q.Right, outer))
	if len(first.columns) != len(second.columns) {
		refusal.Raise(refusal.UnionMismatch, "All select-lists do not contain the same number of expressions.")
	}
	for i := range first.columns {
		typ := &first.columns[i].typ
		other := second.columns[i].value
		if typ.Kind == syntax.Null {
			*typ = integerType
		}
		if typ.IsText() != other.typ.IsText() && other.typ.Kind != syntax.Null {
			refusal.Raise(refusal.UnionMismatch, "Corresponding select-list expressions are incompatible.")
		}
		second.columns[i].value = t.convert(other, *typ, fmt.Sprintf("column %d of a set operation", i+1))
	}
	spooled(first.columns)
	rest := project(second.columns, " FROM "+second.sql)
	if strings.HasPrefix(q.Operator, "UNION") {
		if q.Left.Operator != "UNION ALL" {
			first.sql = "(" + first.sql + ")"
		}
		return result{first.sql + " UNION ALL (" + rest.sql + ")", first.columns}
	}
	left, right := t.derived(t.finish(first, len(first.columns), true, nil, nil)), t.derived(rest)
	var same []string
	for i, c := range left.columns {
		same = append(same, key(c.value)+" IS NOT DISTINCT FROM "+key(right.columns[i].value))
	}
	join := map[string]string{"INTERSECT": "SEMI", "EXCEPT": "ANTI"}[q.Operator]
	return project(left.columns, fmt.Sprintf(" FROM %s %s JOIN %s ON %s", left.sql, join, right.sql, strings.Join(same, " AND ")))
}

func (t *translator) block(b *syntax.Select, order []syntax.Order, outer *scope) result {
	s := &scope{outer: outer}
	rest := ""
	if b.From != nil {
		rest = " FROM " + strings.Join(mapped(b.From, func(source syntax.Source) string { return t.from(source, s, b.Where) }), ", ")
	}
	t.lockReads(s, b.Where)
	t.noteReads(b, s)
	s.items = b.Items
	where := b.Where
	if len(b.From) == 1 {
		from, _ := strings.CutPrefix(rest, " FROM ")
		from, where = t.joinExists(from, where, s)
		rest = " FROM " + from
	}
	rest += t.clause("WHERE", where, s)
	t.noteConditions(s, b.Where)
	if b.GroupBy != nil {
		rest += t.groupBy(b, s)
	}
	windows := t.windows
	fields := t.selectList(b.Items, s)
	shown := len(fields)
	rest += t.clause("HAVING", b.Having, s) + t.clause("QUALIFY", b.Qualify, s)
	sortColumns := mapped(order, func(o syntax.Order) int {
		if at := listed(o.Value, fields[:shown]); at >= 0 {
			return at
		}
		fields = append(fields, field{value: t.value(o.Value, s)})
		return len(fields) - 1
	})
	if b.Distinct || b.Top >= 0 || b.GroupBy != nil || t.windows > windows {
		spooled(fields)
	}
	rows := t.finish(project(fields, rest), shown, b.Distinct, order, sortColumns)
	if b.Top >= 0 {
		rows.sql += " LIMIT " + strconv.Itoa(b.Top)
	}
	return rows
}

func (t *translator) groupBy(b *syntax.Select, s *scope) string {
	var fields []field
	groups := mapped(b.GroupBy, func(e syntax.Expr) value {
		if !isNumberLiteral(e) {
			return t.value(e, s)
		}
		if fields == nil {
			fields = t.selectList(b.Items, s)
		}
		return fields[listed(e, fields)].value
	})
	for _, v := range groups {
		if v.typ.IsText() && v.text == nil || v.typ.IsBinary() {
			s.textGroups = append(s.textGroups, v.sql)
		}
	}
	// The cast keeps DuckDB from refusing a constant, or reading it as a position.
	return " GROUP BY " + joined(groups, func(v value) string {
		if v.text != nil || v.typ.Kind == syntax.Null || strings.Trim(v.sql, "0123456789") == "" {
			return cast(v.sql, v.typ)
		}
		return key(v)
	})
}

func (t *translator) selectList(items []syntax.Item, s *scope) (fields []field) {
	for _, item := range items {
		if item.Value != nil {
			f := field{item.Alias, t.value(item.Value, s)}
			if ref, ok := item.Value.(*syntax.ColumnRef); ok && f.name == "" {
				f.name = ref.Column
			}
			fields = append(fields, f)
			continue
		}
		before := len(fields)
		for _, r := range s.relations {
			if item.StarOf.Object != "" && !r.answersTo(item.StarOf) {
				continue
			}
			for _, c := range r.columns {
				t.noteUse(r, c.value)
				if slices.Contains(s.textGroups, c.sql) {
					c.sql = "min(" + c.sql + ")"
				}
				fields = append(fields, c)
			}
		}
		if len(fields) == before {
			refusal.Raise(refusal.NoObject, "Object '%s' does not exist in the FROM clause.", item.StarOf)
		}
	}
	if len(fields) > maxColumns {
		refusal.Raise(refusal.TooManyColumns, "The select list has more than %d columns.", maxColumns)
	}
	return fields
}

// listed gives the field that a position or a bare name means, or -1.
func listed(e syntax.Expr, fields []field) int {
	if isNumberLiteral(e) {
		position, err := strconv.Atoi(e.(*syntax.Literal).Text)
		if err != nil || position < 1 || position > len(fields) {
			refusal.Raise(refusal.BadOrdinal, "Invalid ORDER BY or GROUP BY constant.")
		}
		return position - 1
	}
	ref, ok := e.(*syntax.ColumnRef)
	if !ok || ref.Table.Object != "" {
		return -1
	}
	return slices.IndexFunc(fields, func(f field) bool { return syntax.Fold(f.name) == syntax.Fold(ref.Column) })
}

// finish removes duplicates, sorts, and drops the columns that were only there to sort by.
func (t *translator) finish(rows result, shown int, distinct bool, order []syntax.Order, sortColumns []int) result {
	if !distinct && order == nil {
		return rows
	}
	r := t.derived(rows)
	rest := " FROM " + r.sql
	if order != nil {
		keys := make([]string, len(order))
		for i, o := range order {
			keys[i] = sortKey(r.columns[sortColumns[i]].value, o)
		}
		rest += " ORDER BY " + strings.Join(keys, ", ")
	}
	rows = project(r.columns[:shown], rest)
	if distinct {
		keys := mapped(rows.columns, func(f field) string { return key(f.value) })
		rows.sql = "SELECT DISTINCT ON (" + strings.Join(keys, ", ") + ")" + strings.TrimPrefix(rows.sql, "SELECT")
	}
	return rows
}
