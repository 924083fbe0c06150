package translate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"snowferry/local/snowflake/catalog"
	"snowferry/local/snowflake/sqlerr"
	"snowferry/local/snowflake/syntax"
	"snowferry/local/snowflake/types"
)

// maxViewDepth is Snowflake's limit on views within views. It also ends a cycle of them.
const maxViewDepth = 20

// from translates a FROM clause, and puts its columns in scope.
func (c *Compiler) from(joins []syntax.Join, s *scope) string {
	var sql strings.Builder
	for _, join := range joins {
		var shared []*field
		for _, name := range join.Using {
			left := s.find(syntax.Name{name})
			if left == nil {
				sqlerr.Raise(sqlerr.InvalidIdentifier, "invalid identifier '%s'", catalog.Spell(name))
			}
			shared, left.merged = append(shared, left), true
		}
		source := c.source(join.Source, s)
		if join.Kind == "" {
			sql.WriteString(source)
			continue
		}
		s.rowsOf = nil
		conditions := []value{raw("true")}
		for _, left := range shared {
			conditions = append(conditions, s.merge(left, join.Kind))
		}
		if join.On != nil {
			conditions = append(conditions, raw(c.condition(join.On, s)))
		}
		kind := join.Kind
		if kind == "," || kind == "CROSS" {
			kind = "INNER"
		}
		for _, f := range s.ordered {
			f.notNull = f.notNull && kind == "INNER"
		}
		sql.WriteString(" " + kind + " JOIN " + source + " ON " + joined(conditions, " AND ").sql)
	}
	return sql.String()
}

// merge makes one column of a USING pair, and returns the condition that joins them.
func (s *scope) merge(left *field, joinKind string) value {
	right := s.find(syntax.Name{left.name})
	if right == nil {
		sqlerr.Raise(sqlerr.InvalidIdentifier, "invalid identifier '%s'", catalog.Spell(left.name))
	}
	right.merged = true
	both := &field{value: left.value, name: left.name}
	if joinKind == "RIGHT" || joinKind == "FULL" {
		both.value = coalesce(left.value, right.value)
	}
	s.fields[both.name] = append(s.fields[both.name], both)
	s.ordered = slices.Insert(s.ordered, slices.Index(s.ordered, left), both)
	return computed(boolean, "$1 = $2", comparands(left.value, right.value)...)
}

func (c *Compiler) source(source syntax.Source, s *scope) string {
	var r Relation
	table := []string(source.Name)
	switch common, isCommon := s.commonTable(source.Name); {
	case source.Query != nil:
		r = c.query(source.Query, s.outer)
	case source.Function != nil && source.Function.Name[0] == "GENERATOR" && source.Function.Args[0].Name == "ROWCOUNT":
		c.NeedsWarehouse = true
		alias := c.newAlias()
		s.sequence = alias + ".n"
		return fmt.Sprintf("range(%d) AS %s(n)", c.fixedInteger(source.Function.Args[0].Value), alias)
	case source.Function != nil:
		r = c.tableFunction(source.Function, s)
	case isCommon && source.At != nil:
		sqlerr.Raise(sqlerr.Syntax, "Time travel cannot be applied to the common table expression %s.", source.Name[0])
	case isCommon:
		r = c.readCommon(common)
	default:
		r, table = c.Read(source), c.Place.Key(syntax.Table, source.Name).Path()
	}
	if source.Sample != nil {
		r = c.sample(r, source.Sample)
	}
	s.rowsOf = r.rowsOf
	if source.Alias != "" {
		table = []string{source.Alias}
	}
	r.Columns = renamed(r.Columns, source.Columns)
	return c.expose(r, table, s)
}

// maxSampleRows is Snowflake's limit on a sample of a fixed size.
const maxSampleRows = 1_000_000

func (c *Compiler) sample(r Relation, sample *syntax.Sample) Relation {
	size, _ := c.expr(sample.Size, nil).literal()
	n, err := strconv.ParseFloat(size, 64)
	method, most := fmt.Sprintf("bernoulli(%f PERCENT)", n), 100.0
	if sample.Rows {
		method, most = fmt.Sprintf("reservoir(%.0f ROWS)", n), maxSampleRows
	}
	if err != nil || n > most {
		sqlerr.Raise(sqlerr.ArgumentTypes, "the size of a sample needs to be a constant from 0 to %.0f", most)
	}
	if sample.Seed != nil {
		method += fmt.Sprintf(" REPEATABLE (%d)", c.fixedInteger(sample.Seed))
	}
	return Relation{SQL: "FROM (" + r.SQL + ") USING SAMPLE " + method, Columns: r.Columns}
}

func (s *scope) commonTable(name syntax.Name) (*commonTable, bool) {
	for ; s != nil && len(name) == 1; s = s.outer {
		if r, found := s.common[name[0]]; found {
			return r, true
		}
	}
	return nil, false
}

func (c *Compiler) tableFunction(call *syntax.TableFunction, s *scope) Relation {
	c.NeedsWarehouse = true
	if call.Name[0] != "SPLIT_TO_TABLE" || len(call.Args) != 2 {
		args := Arguments{}
		for i, arg := range call.Args {
			args[cmp.Or(arg.Name, strconv.Itoa(i+1))] = c.expr(arg.Value, nil).text()
		}
		return c.Account.CatalogFunction(call.Name, args).relation()
	}
	text, separator := asText(c.expr(call.Args[0].Value, s)), asText(c.expr(call.Args[1].Value, s))
	return Relation{
		SQL:     fill("SELECT 1::BIGINT AS o0, generate_subscripts(parts, 1) AS o1, unnest(parts) AS o2 FROM (SELECT string_split($1, $2) AS parts)", text, separator),
		Columns: []Column{{Name: "SEQ", Type: counter}, {Name: "INDEX", Type: counter}, {Name: "VALUE", Type: anyText}},
	}
}

// Read translates reading a whole table or view, with its Time Travel clause if it has one.
func (c *Compiler) Read(source syntax.Source) Relation {
	c.NeedsWarehouse = true
	key := c.Place.Key(syntax.Table, source.Name)
	if key.Schema == "INFORMATION_SCHEMA" {
		return c.Account.InformationView(key.Database, key.Name).relation()
	}
	if key.Database == "SNOWFLAKE" && key.Schema == "ACCOUNT_USAGE" {
		return c.usage(key)
	}
	object := c.Catalog.Get(key)
	return c.presented(object, c.visible(object, c.Stored(object, source)))
}

// Stored is Read of an object's values as they are kept: all rows, unmasked, and with NULL for virtual columns.
func (c *Compiler) Stored(object *catalog.Object, source syntax.Source) Relation {
	c.Referenced = append(c.Referenced, object)
	at := c.viewTime
	if source.At != nil {
		at = c.point(source.At)
	}
	switch {
	case source.Changes:
		end := &c.Now
		if source.End != nil {
			end = c.point(source.End)
		}
		return c.changes(object, *at, *end)
	case object.Form == syntax.Materialized && at != nil:
		sqlerr.Raise(sqlerr.Unsupported, "SQL compilation error:\nTime travel is not supported for materialized views.")
	case object.View != nil:
		return c.view(object, at)
	}
	r := c.table(object, at)
	r.rowsOf = c.scan(object, WholeTable)
	for i := range r.Columns {
		r.Columns[i].origin = r.rowsOf
	}
	return r
}

func (c *Compiler) usage(key catalog.Key) Relation {
	if c.Catalog[catalog.Revoked(syntax.ReadUsage)] != nil {
		sqlerr.Raise(sqlerr.Missing, "Schema 'SNOWFLAKE.ACCOUNT_USAGE' does not exist or not authorized.")
	}
	return c.Account.UsageView(key.Name).relation()
}

func (rows Rows) relation() Relation {
	lists := make([]value, len(rows.Columns))
	for i, column := range rows.Columns {
		texts := make([]*string, len(rows.Cells))
		for j, row := range rows.Cells {
			texts[j] = row[i]
		}
		lists[i] = unpack(texts, column.Type)
	}
	return Relation{SQL: "SELECT " + selectList(lists), Columns: rows.Columns}
}

// enter moves the compiler into a view or a policy, until the function that it returns is called.
func (c *Compiler) enter(key catalog.Key, at *catalog.Stamp) (leave func()) {
	if c.viewDepth >= maxViewDepth {
		sqlerr.Raise(sqlerr.StaleView, "'%s' is nested too deeply, or refers to itself.", key)
	}
	outerPlace, outerTime := c.Place, c.viewTime
	c.Place, c.viewTime = key.Place(), at
	c.viewDepth++
	return func() {
		c.Place, c.viewTime = outerPlace, outerTime
		c.viewDepth--
	}
}

func (c *Compiler) view(view *catalog.Object, at *catalog.Stamp) Relation {
	defer c.enter(view.Key, at)()
	query, err := syntax.ParseQuery(view.View.Query)
	if err != nil {
		panic(err)
	}
	r := c.query(query, nil)
	if len(r.Columns) != len(view.Columns) {
		sqlerr.Raise(sqlerr.StaleView, "View definition for '%s' declared %d column(s), but view query produces %d column(s).",
			view.Key, len(view.Columns), len(r.Columns))
	}
	for i, column := range view.Columns {
		r.Columns[i].Name = column.Name
		if r.Columns[i].Type.Kind == types.Null {
			r.Columns[i].Type = anyText
		}
	}
	return r
}
