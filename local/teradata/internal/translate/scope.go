package translate

import (
	"slices"
	"strings"

	"snowferry/local/teradata/internal/catalog"
	"snowferry/local/teradata/internal/refusal"
	"snowferry/local/teradata/internal/syntax"
)

// field is a named value: a column of a relation, or of a query's result.
type field struct {
	name string
	value
}

// relation is one entry of a FROM clause.
type relation struct {
	name     syntax.Name // an alias has no database
	sql      string      // as it stands in DuckDB's FROM clause
	alias    string      // in DuckDB
	columns  []field
	table    *catalog.Object // set if it needs a lock
	reads    []*Read         // the tables that its rows come from
	fileRows int64           // of a foreign table
	byName   map[string]int
}

func (r *relation) column(name string) (value, bool) {
	if r.byName == nil {
		r.byName = map[string]int{}
		for i, c := range r.columns {
			r.byName[syntax.Fold(c.name)] = i
		}
	}
	at, found := r.byName[syntax.Fold(name)]
	if !found {
		return value{}, false
	}
	return r.columns[at].value, true
}

func (r *relation) answersTo(name syntax.Name) bool {
	name, own := name.Folded(), r.name.Folded()
	return name.Object == own.Object && (name.Database == "" || name.Database == own.Database)
}

// scope holds the names that an expression can use.
type scope struct {
	outer      *scope
	relations  []*relation
	items      []syntax.Item // the select list, whose aliases any clause may use
	textGroups []string      // the GROUP BY values that are text or bytes
	joins      []joinCondition
}

func (s *scope) ungrouped() *scope {
	inner := *s
	inner.textGroups = nil
	return &inner
}

func (s *scope) add(r *relation) {
	if slices.ContainsFunc(s.relations, func(other *relation) bool { return other.name.Folded() == r.name.Folded() }) {
		refusal.Raise(refusal.RepeatedAlias, "A table or view without alias appears more than once in FROM clause: %s.", r.name)
	}
	s.relations = append(s.relations, r)
}

// holder gives the relation of this scope that has the column, or nil.
func (s *scope) holder(ref *syntax.ColumnRef) (holder *relation) {
	for _, r := range s.relations {
		qualified := ref.Table.Object != ""
		if qualified && !r.answersTo(ref.Table) {
			continue
		}
		_, found := r.column(ref.Column)
		switch {
		case found && holder != nil:
			refusal.Raise(refusal.Ambiguous, "Column '%s' is ambiguous.", ref.Column)
		case found:
			holder = r
		case qualified:
			refusal.Raise(refusal.NoColumn, "Column %s not found in %s.", ref.Column, ref.Table)
		}
	}
	return holder
}

func (t *translator) column(ref *syntax.ColumnRef, from *scope) value {
	folded := syntax.Fold(ref.Column)
	for s := from; s != nil; s = s.outer {
		if r := s.holder(ref); r != nil {
			v, _ := r.column(ref.Column)
			t.noteUse(r, v)
			return v
		}
		at := slices.IndexFunc(s.items, func(item syntax.Item) bool { return syntax.Fold(item.Alias) == folded })
		if at >= 0 && ref.Table.Object == "" {
			t.newAlias() // counts against the limit on a translation's size
			if t.aliases > maxAliases {
				refuseComplexity()
			}
			others := *s
			others.items = slices.Delete(slices.Clone(s.items), at, at+1)
			return t.value(s.items[at].Value, &others)
		}
	}
	if ref.Table.Object != "" {
		refusal.Raise(refusal.NoObject, "Object '%s' does not exist in the FROM clause; a table that has an alias goes by that alone.", ref.Table)
	}
	if variable, ok := t.variables[folded]; ok {
		return variable
	}
	names := mapped(from.relations, func(r *relation) string { return r.name.String() })
	if len(names) == 0 {
		names = []string{"this statement"}
	}
	refusal.Raise(refusal.NoColumn, "Column %s not found in %s.", ref.Column, strings.Join(names, " or "))
	return value{}
}

// from adds a source's relations to the scope, and gives its SQL. Where may narrow a dictionary view.
func (t *translator) from(source syntax.Source, s *scope, where syntax.Expr) string {
	join := source.Join
	if join == nil {
		before := len(t.profile.seen)
		r := t.relation(source, where)
		r.reads = slices.Clip(t.profile.seen[before:])
		s.add(r)
		return r.sql
	}
	if join.Kind != "INNER" && join.Kind != "CROSS" {
		where = nil
	}
	first := len(s.relations)
	left := t.from(join.Left, s, where)
	middle := len(s.relations)
	right := t.from(join.Right, s, where)
	filtered := map[string][]*relation{"INNER": s.relations[first:], "LEFT": s.relations[middle:], "RIGHT": s.relations[first:middle]}
	s.joins = append(s.joins, joinCondition{join.On, filtered[join.Kind]})
	if last := s.relations[len(s.relations)-1]; join.Kind == "LEFT" && join.Right.Join == nil && !t.onlyCompares(join.On, last, s) {
		// DuckDB would compare every pair of rows. In this form it still hashes on the equalities.
		return "(" + left + " LEFT JOIN LATERAL (FROM " + right + t.clause("WHERE", join.On, s) + ") AS " + last.alias + " ON true)"
	}
	return "(" + left + " " + join.Kind + " JOIN " + right + t.clause("ON", join.On, s) + ")"
}

// onlyCompares reports whether a join's condition is made only of comparisons that involve its right side.
func (t *translator) onlyCompares(on syntax.Expr, right *relation, s *scope) bool {
	return !slices.ContainsFunc(conjuncts(on), func(condition syntax.Expr) bool {
		o, ok := condition.(*syntax.Operation)
		return !ok || !isComparison(o.Operator) || !strings.Contains(t.condition(condition, s), right.alias+".")
	})
}

func (t *translator) relation(source syntax.Source, where syntax.Expr) *relation {
	if t.aliases > maxAliases {
		refuseComplexity()
	}
	var r *relation
	name := source.Table
	named := slices.IndexFunc(t.named, func(n syntax.Source) bool {
		return name.Database == "" && syntax.Fold(n.Alias) == syntax.Fold(name.Object)
	})
	switch {
	case source.Query != nil:
		r = t.derived(t.query(source.Query, nil).named(source.Alias, source.Columns))
	case name.Database == "" && t.transitions[syntax.Fold(name.Object)] != nil:
		rows := t.transitions[syntax.Fold(name.Object)]
		r = t.derived(project(rows.columns, " FROM "+rows.sql))
		r.name = name
	case named >= 0:
		all := t.named
		t.named = slices.Delete(slices.Clone(all), named, named+1)
		r = t.relation(all[named], nil)
		t.named = all
		spooled(r.columns)
	case syntax.Fold(t.qualify(name).Database) == dictionaryDatabase:
		r = t.dictionaryView(source, where)
		r.name = t.qualify(name)
	default:
		object := t.object(name)
		r = t.objectRelation(object)
		r.name = object.Name
	}
	if source.Alias != "" {
		r.name = syntax.Name{Object: source.Alias}
	}
	return r
}

func (t *translator) objectRelation(object *catalog.Object) *relation {
	switch {
	case object.Kind == catalog.View:
		t.lock(object, "", syntax.Access)
		defer t.within(object, nil)()
		return t.derived(t.view(syntax.StoredDefinition(object.Text).(*syntax.CreateView)))
	case object.Kind != catalog.Table:
		refusal.Raise(refusal.NotATable, "'%s' is not a table or a view.", object.Name)
	case object.Location != "":
		return t.foreign(object)
	}
	requireUsable(object)
	return t.stored(object)
}

func (t *translator) view(view *syntax.CreateView) result {
	defer t.applyLocking(view.Query.Locks)()
	if modifier, named := t.locking.tables[t.qualify(view.Name).Folded()]; named {
		t.locking.row = modifier // a lock on a view falls on its tables
	}
	return t.query(view.Query.Body.(*syntax.Query), nil).named(view.Name.String(), view.Columns)
}

func (t *translator) stored(table *catalog.Object) *relation {
	r := &relation{name: table.Name, alias: t.newAlias(), table: table}
	r.sql = table.Storage + " AS " + r.alias
	r.columns = mapped(table.Columns, func(c catalog.Column) field {
		return field{c.Name, value{sql: r.alias + "." + c.Storage(), typ: c.Type}}
	})
	return r
}

func (t *translator) derived(rows result) *relation {
	r := &relation{alias: t.newAlias()}
	r.sql = "(" + rows.sql + ") AS " + r.alias
	for i, c := range rows.columns {
		r.columns = append(r.columns, field{c.name, value{sql: r.alias + "." + outputName(i), typ: c.typ, clock: c.clock, origin: c.origin}})
	}
	return r
}
