package teradata

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"snowferry/shared/column"
	"snowferry/shared/config"
	"snowferry/shared/job"
	"snowferry/shared/plan"
	"snowferry/shared/resultset"
)

// PairLegacy describes a table's target and the legacy job's table, and matches their columns.
func (s *Session) PairLegacy(ctx context.Context, cfg *config.Config, table config.Table, old config.TargetName) (*plan.Legacy, error) {
	sides := []plan.Counted{{Name: table.Target}, {Name: old}}
	var lookedUp []config.Table
	for _, lookup := range table.Lookups {
		dimension, _ := cfg.Table(lookup.Table)
		lookedUp = append(lookedUp, dimension)
		sides = append(sides, plan.Counted{Name: dimension.Target}, plan.Counted{Name: config.TargetName{Database: old.Database, Name: dimension.Target.Name}})
	}
	var describing, counting request
	for i := range sides {
		describing.describe(sides[i].Name, &sides[i].Description)
	}
	if err := s.send(ctx, describing); err != nil {
		return nil, err
	}
	for i := range sides[:2] {
		if sides[i].IsTable() {
			counting.read(CountRows(sides[i].Name), resultset.As("row_count", &sides[i].Rows))
		}
	}
	if err := s.send(ctx, counting); err != nil {
		return nil, err
	}
	legacy, err := plan.PairLegacy(table, sides[0], sides[1])
	if err != nil {
		return nil, err
	}
	legacy.HideKeys = cfg.HideKeys
	for i, lookup := range table.Lookups {
		legacy.FollowLookup(lookup, lookedUp[i], sides[2*i+2], sides[2*i+3])
	}
	return legacy, nil
}

// legacyScan compares a slice of the target, aliased t, with the legacy table, aliased l. Each table is
// sliced by its own hash and joined to the whole of the other, since equal keys of two types need not hash alike.
type legacyScan struct {
	*plan.Legacy
	slice plan.Slice
	// nullKeys takes the rows with a NULL in their key, which no slice has. Letting NULL match NULL
	// needs a product join, so it is kept to those few.
	nullKeys bool
}

var (
	hereColumn    = own("here")
	copiesColumn  = own("copies")
	differsColumn = own("differs")
)

// comparedAs is the type in which both tables' values of a column are compared.
func comparedAs(pair plan.Pair) column.Target {
	t := pair.Target
	switch {
	case t.IsLarge() || pair.Old.IsLarge():
		t = column.Type{Kind: column.Clob, Size: max(t.Size, pair.Old.Size)}
	case t.IsText() && (t.Kind == column.Char || pair.Old.Kind == column.Char):
		// A CHAR cannot say how many of its blanks are its own, so neither side's count.
		t.Kind = column.Char
	case t.IsMoment() && t.Kind != pair.Old.Kind:
		t = column.FinestStamp
	}
	return column.Target{Name: pair.Name, Type: t}
}

func (l legacyScan) key() key {
	var k key
	for _, pair := range l.Keys {
		k.columns = append(k.columns, comparedAs(pair))
	}
	return k
}

func sameInLegacy(pair plan.Pair) string {
	c := comparedAs(pair)
	return same(c.Type, min(c.Type.Size, column.Text.Limit()), in("t")(c), in("l")(c))
}

func (l legacyScan) sameKey() string {
	if l.nullKeys {
		return list(l.Keys, " AND ", sameInLegacy)
	}
	return l.key().match("t", "l")
}

// side is a derived table of one table's keys and values.
func (l legacyScan) side(old, sliced bool, values []plan.Pair) string {
	table, alias := l.Target.Name, "t"
	if old {
		table, alias = l.Old.Name, "l"
	}
	var s selection
	s.add(hereColumn, "1")
	from := Name(table) + " AS r"
	for i, pair := range slices.Concat(l.Keys, values) {
		c, stored := comparedAs(pair), pair.Target
		if old {
			stored = pair.Old
		}
		value := in("r")(c)
		if pair.Member != nil {
			member := fmt.Sprint("m", i)
			from += "\nLEFT JOIN " + members(*pair.Member, old, member)
			value = member + "." + config.Quote(pair.Member.KeyColumn)
		}
		if c.Type.IsLarge() || c.Type.Kind == column.StampKind && stored.Kind != column.StampKind {
			value = cast(value, c.Type)
		}
		s.add(bare(c), exact(c.Type, value))
	}
	k := l.key()
	condition := list(k.columns, " AND ", func(c column.Target) string { return in("r")(c) + " IS NOT NULL" })
	switch {
	case l.Multiset:
		condition = always
	case l.nullKeys:
		condition = "NOT (" + condition + ")"
	case sliced:
		condition = all(condition, k.inSlice("r", l.slice))
	}
	return fmt.Sprintf("(SELECT %s\nFROM %s WHERE %s) AS %s", &s, from, condition, alias)
}

// members joins rows aliased r to the looked-up table. Unknown members, which each job makes up in its own way, match nothing.
func members(m plan.Member, old bool, alias string) string {
	table, ours := m.Target, "r."+config.Quote(m.Column)
	if old {
		table = m.Old
	}
	return fmt.Sprintf("%s AS %s ON %[2]s.%[3]s = %[4]s AND %[4]s > 0 AND %[4]s <> %[5]d", Name(table), alias, config.Quote(m.Surrogate), ours, m.Missing)
}

// byKey has a row, aliased k, for each of the target's keys: how many pairs of rows it has, and whether any differs.
func (l legacyScan) byKey() string {
	k := l.key()
	return fmt.Sprintf("FROM (SELECT %s, COUNT(l.%s) AS %s,\n  MAX(1 - %s) AS %s\nFROM %s\nLEFT JOIN %s ON %s\nGROUP BY %s) AS k",
		k.selected("t"), hereColumn, copiesColumn, holds(all(list(l.Values, "\n  AND ", sameInLegacy))), differsColumn,
		l.side(false, true, l.Values), l.side(true, false, l.Values), l.sameKey(), k.groups("t"))
}

func (l legacyScan) onlyInLegacy() string {
	return fmt.Sprintf("FROM %s\nLEFT JOIN %s ON %s\nWHERE t.%s IS NULL", l.side(true, true, nil), l.side(false, false, nil), l.sameKey(), hereColumn)
}

// CompareLegacy adds what one slice shows to a verification. The last slice takes the rows with NULL keys too.
func (s *Session) CompareLegacy(ctx context.Context, legacy *plan.Legacy, slice plan.Slice, found *job.Verification) error {
	if legacy.Multiset {
		return s.countLegacy(ctx, legacyScan{legacy, slice, false}, found)
	}
	if err := s.scanLegacy(ctx, legacyScan{legacy, slice, false}, found); err != nil || slice.Number+1 < slice.Of {
		return err
	}
	return s.scanLegacy(ctx, legacyScan{legacy, slice, true}, found)
}

// countLegacy compares how often each table has each row. A union gives both one type, and so one hash to slice by.
func (s *Session) countLegacy(ctx context.Context, l legacyScan, found *job.Verification) error {
	var whole key
	for _, pair := range slices.Concat(l.Keys, l.Values) {
		whole.columns = append(whole.columns, comparedAs(pair))
	}
	union := func(side, alias string, ours int) string {
		var s selection
		for i, pair := range slices.Concat(l.Keys, l.Values) {
			stored := pair.Old
			if ours == 1 {
				stored = pair.Target
			}
			// A union takes its types from its first branch.
			s.add(bare(whole.columns[i]), converted(in(alias)(whole.columns[i]), stored, wider(whole.columns[i].Type, pair.Old)))
		}
		return fmt.Sprintf("SELECT %s, %d AS %s FROM %s", &s, ours, hereColumn, side)
	}
	rows := fmt.Sprintf("SELECT %s AS ours, %s AS theirs FROM (%s\nUNION ALL %s) AS u WHERE %s GROUP BY %s", sumOf("u."+hereColumn), sumOf("1 - u."+hereColumn),
		union(l.side(false, false, l.Values), "t", 1), union(l.side(true, false, l.Values), "l", 0), whole.inSlice("u", l.slice), whole.groups("u"))
	var counts job.Tallies
	var r request
	r.read("SELECT SUM(ours) AS target_rows, SUM(theirs) AS source_rows, SUM(CASE WHEN ours > theirs THEN ours - theirs END) AS extra, SUM(CASE WHEN theirs > ours THEN theirs - ours END) AS missing\nFROM ("+rows+") AS g",
		resultset.As("target_rows", &counts.TargetRows), resultset.As("source_rows", &counts.SourceRows), resultset.As("extra", &counts.Extra), resultset.As("missing", &counts.Missing))
	err := s.send(ctx, r)
	found.Tallies = found.Plus(counts)
	return err
}

// wider is a type that holds the values of both, which are of one family.
func wider(a, b column.Type) column.Type {
	switch {
	case a.IsExact() && b.IsExact():
		return column.Type{Kind: column.AnyNumber}
	case a.IsText():
		a.Latin = false
	case a.IsMoment() && a.Kind != b.Kind:
		return a
	}
	a.Size = max(a.Size, b.Size)
	a.Scale = max(a.Scale, b.Scale)
	return a
}

func (s *Session) scanLegacy(ctx context.Context, l legacyScan, found *job.Verification) error {
	var counts job.Tallies
	var r request
	copies := "k." + copiesColumn
	r.read(fmt.Sprintf("SELECT %s AS changed, %s AS extra, %s AS duplicates\n%s",
		sumOf(holds(copies+" > 0 AND k."+differsColumn+" = 1")), sumOf(holds(copies+" = 0")), sumOf("CASE WHEN "+copies+" > 1 THEN "+copies+" - 1 ELSE 0 END"), l.byKey()),
		resultset.As("changed", &counts.Changed), resultset.As("extra", &counts.Extra), resultset.As("duplicates", &counts.Duplicates))
	count := "SELECT " + countRows + " AS row_count "
	r.read(count+l.onlyInLegacy(), resultset.As("row_count", &counts.Missing))
	r.read(count+"FROM "+l.side(false, true, nil), resultset.As("row_count", &counts.TargetRows))
	r.read(count+"FROM "+l.side(true, true, nil), resultset.As("row_count", &counts.SourceRows))
	if err := s.send(ctx, r); err != nil {
		return err
	}
	found.Tallies = found.Plus(counts)

	r = request{}
	if counts.Changed > 0 {
		from := fmt.Sprintf("FROM %s\nJOIN %s ON %s", l.side(false, true, l.Values), l.side(true, false, l.Values), l.sameKey())
		readDiffering(&r, l.Values, sameInLegacy, from, func(pair plan.Pair) {
			if !slices.Contains(found.Columns, pair.Shown()) {
				found.Columns = append(found.Columns, pair.Shown())
			}
		})
	}
	var ours, theirs []plan.Key
	if k := l.key(); counts.Rows() > 0 && !l.HideKeys && len(found.Keys) < plan.KeysInReport {
		const sample = "SELECT TOP %d %s %s\nORDER BY %[2]s"
		r.readKeys(fmt.Sprintf(sample, plan.KeysInReport, k.list("k"), l.byKey()+"\nWHERE "+copies+" <> 1 OR k."+differsColumn+" = 1"), k, &ours)
		r.readKeys(fmt.Sprintf(sample, plan.KeysInReport, k.list("l"), l.onlyInLegacy()), k, &theirs)
	}
	err := s.send(ctx, r)
	for _, key := range append(ours, theirs...) {
		if !slices.ContainsFunc(found.Keys, func(other plan.Key) bool { return reflect.DeepEqual(key, other) }) {
			found.Keys = append(found.Keys, key)
		}
	}
	return err
}
