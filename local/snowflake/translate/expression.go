package translate

import (
	"slices"
	"strconv"
	"strings"

	"snowferry/local/snowflake/catalog"
	"snowferry/local/snowflake/sqlerr"
	"snowferry/local/snowflake/syntax"
	"snowferry/local/snowflake/types"
)

// field is a column that an expression can name.
type field struct {
	value
	table []string // the alias, or the table's full name
	name  string
	// merged marks the right-hand copy of a USING column, which only a qualified name reaches.
	merged bool
	// unread is the column's costly SQL, until an expression names the column.
	unread string
	origin *Scan
}

// scope is what the names in one query block can mean.
type scope struct {
	outer   *scope
	fields  map[string][]*field
	ordered []*field
	aliases map[string]value
	common  map[string]*commonTable
	rowsOf  *Scan // that of FROM, if it has one entry
	// counts and aggregates are how many COUNT(*) the block has, and how many aggregates and window functions in all.
	counts, aggregates int
	virtual            string // the virtual column whose expression this is, if any
	sequence           string // a GENERATOR's row number, if there is one in FROM
}

// commonTable is an entry of WITH. Its scans count once, when it is first named.
type commonTable struct {
	Relation
	scans []*Scan
	named bool
}

func newScope(outer *scope) *scope {
	return &scope{outer: outer, fields: map[string][]*field{}, aliases: map[string]value{}}
}

func (s *scope) add(fields ...*field) {
	for _, f := range fields {
		s.fields[f.name], s.ordered = append(s.fields[f.name], f), append(s.ordered, f)
	}
}

func (f *field) under(qualifier []string) bool {
	if len(qualifier) == 0 {
		return !f.merged
	}
	return len(qualifier) <= len(f.table) && slices.Equal(qualifier, f.table[len(f.table)-len(qualifier):])
}

// find returns the block's own column of that name, or nil.
func (s *scope) find(name syntax.Name) (found *field) {
	for _, f := range s.fields[name[len(name)-1]] {
		if !f.under(name[:len(name)-1]) {
			continue
		}
		if found != nil {
			sqlerr.Raise(sqlerr.Ambiguous, "ambiguous column name '%s'", f.name)
		}
		found, f.unread = f, ""
	}
	return found
}

// resolve prefers a column to an alias from the select list, and both to an outer query's column.
func (s *scope) resolve(name syntax.Name) value {
	for ; s != nil; s = s.outer {
		if f := s.find(name); f != nil {
			return f.value
		}
		if v, found := s.aliases[name[0]]; found && len(name) == 1 {
			return v
		}
	}
	panic(sqlerr.New(sqlerr.InvalidIdentifier, "invalid identifier '%s'", catalog.Spell(name...)))
}

func (s *scope) expand(star *syntax.Star) (fields []*field) {
	for _, name := range star.Exclude {
		if s.fields[name] == nil {
			sqlerr.Raise(sqlerr.InvalidIdentifier, "column '%s' does not exist", catalog.Spell(name))
		}
	}
	for _, f := range s.ordered {
		if f.under(star.Qualifier) && !slices.Contains(star.Exclude, f.name) {
			fields, f.unread = append(fields, f), ""
		}
	}
	if fields == nil {
		sqlerr.Raise(sqlerr.InvalidIdentifier, "'%s' stands for no columns", strings.Join(append(slices.Clone(star.Qualifier), "*"), "."))
	}
	return fields
}

func (c *Compiler) expr(e syntax.Expr, s *scope) (v value) {
	switch e := e.(type) {
	case *syntax.Literal:
		v = literalOf(e)
	case *syntax.Column:
		v = s.resolve(e.Name)
	case *syntax.Cast:
		if v = c.expr(e.Value, s); e.Try {
			v = tryCast(v, e.Type)
		} else {
			v = cast(v, e.Type)
		}
	case *syntax.Call:
		v = c.call(e, s)
	case *syntax.Subquery:
		v = c.subquery(e, s)
	default:
		sqlerr.Raise(sqlerr.Syntax, "a *, an interval or a list of values is not allowed here.")
	}
	c.spend(v.sql)
	v.zone = c.Zone
	return v
}

func (c *Compiler) exprs(list []syntax.Expr, s *scope) []value {
	values := make([]value, 0, len(list))
	for _, e := range list {
		if star, isStar := e.(*syntax.Star); isStar {
			for _, f := range s.expand(star) {
				values = append(values, f.value)
			}
		} else {
			values = append(values, c.expr(e, s))
		}
	}
	return values
}

func (c *Compiler) condition(e syntax.Expr, s *scope) string { return cast(c.expr(e, s), boolean).sql }

// fixedInteger translates an expression that has to be a whole constant.
func (c *Compiler) fixedInteger(e syntax.Expr) int64 { return c.expr(e, nil).integer() }

func (v value) integer() int64 {
	text, _ := v.literal()
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		sqlerr.Raise(sqlerr.ArgumentTypes, "an argument needs to be a constant integer")
	}
	return n
}

func (v value) text() string {
	text, isLiteral := v.literal()
	if !isLiteral || v.Kind != types.Text {
		sqlerr.Raise(sqlerr.ArgumentTypes, "an argument needs to be a constant string")
	}
	return text
}

func tryCast(v value, to types.Type) value {
	if v.Kind != types.Text && v.Kind != types.Null && v.Stored() != to || to.IsOpaque() {
		sqlerr.Raise(sqlerr.ArgumentTypes, "Function TRY_CAST cannot be used with arguments of types %s and %s", v.Type, to)
	}
	var converted value
	var isConstant bool
	if sqlerr.Try(func() { converted, isConstant = folded(v, to) }) != nil {
		return nullOf(to)
	}
	// DuckDB's TRY cannot hold the error() that casts to text and to BOOLEAN use.
	switch {
	case isConstant:
		return converted
	case to.Kind == types.Text:
		return computed(to, "CASE WHEN length($1) <= $2 THEN $1 END", v, integerOf(int64(to.Length)))
	case to.Kind == types.Boolean:
		return computed(to, "CASE "+booleanWords+" END", asText(v))
	}
	return computed(to, "try($1)", cast(v, to))
}

func (c *Compiler) subquery(e *syntax.Subquery, s *scope) value {
	if s != nil && s.virtual != "" {
		sqlerr.Raise(sqlerr.VirtualExpression, "Invalid usage of subquery in %s virtual column definition.", s.virtual)
	}
	inner := c.query(e.Query, s)
	if e.Exists {
		return computed(boolean, "EXISTS ($1)", raw(inner.SQL))
	}
	if len(inner.Columns) != max(1, len(e.In)) {
		sqlerr.Raise(sqlerr.ArgumentTypes, "the subquery returns %d columns, not %d", len(inner.Columns), max(1, len(e.In)))
	}
	if e.In == nil {
		return computed(inner.Columns[0].Type, "$1", raw(inner.SQL))
	}
	from, candidates := c.derived(inner)
	tested := make([]value, len(e.In))
	for i, operand := range e.In {
		pair := comparands(c.expr(operand, s), candidates[i])
		tested[i], candidates[i] = pair[0], pair[1]
	}
	return computed(boolean, "($1) IN (SELECT $2 FROM $3)", joined(tested, ", "), joined(candidates, ", "), raw(from))
}

func direction(order syntax.Order) string {
	sql := " ASC"
	if order.Descending {
		sql = " DESC"
	}
	if order.NullsFirst {
		return sql + " NULLS FIRST"
	}
	return sql + " NULLS LAST"
}

func (c *Compiler) sortKeys(orders []syntax.Order, s *scope) string {
	var keys []string
	for _, order := range orders {
		// Rows are already in the order of SEQ8, and saying so lets DuckDB stream them.
		if call, isCall := order.Value.(*syntax.Call); isCall && isSequence(call.Name) && !order.Descending && len(orders) == 1 {
			return ""
		}
		if key := sortKey(c.expr(order.Value, s)); key.known == nil { // a constant puts nothing in order
			keys = append(keys, key.sql+direction(order))
		}
	}
	return clause(" ORDER BY ", strings.Join(keys, ", "))
}

func clause(keyword, sql string) string {
	if sql == "" {
		return ""
	}
	return keyword + sql
}

func (c *Compiler) window(w *syntax.Window, s *scope) string {
	keys := c.exprs(w.PartitionBy, s)
	for i, key := range keys {
		keys[i] = sortKey(key)
	}
	return " OVER (" + clause("PARTITION BY ", joined(keys, ", ").sql) + c.sortKeys(w.OrderBy, s) + clause(" ", w.Frame) + ")"
}
