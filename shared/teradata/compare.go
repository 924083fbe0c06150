package teradata

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"snowferry/shared/column"
	"snowferry/shared/config"
	"snowferry/shared/plan"
)

// The change table, aliased c, has the target's columns with the values to write, and these.
var (
	actionColumn = own("action")
	partColumn   = own("part")
	// oldRowsColumn and oldSumColumn are the count and the checksum of the target's rows that a row stands for.
	oldRowsColumn = own("old_rows")
	oldSumColumn  = own("old_sum")
	foreignColumn = own("foreign")
)

// hasAction is true of the rows, under the alias, with one of the actions.
func hasAction(alias string, actions ...plan.Action) string {
	if len(actions) == 0 {
		return never
	}
	return alias + "." + actionColumn + " IN (" + list(actions, ", ", func(a plan.Action) string { return strconv.Itoa(int(a)) }) + ")"
}

// copied lists the target's own columns that pass to a row's replacement.
func copied(p *plan.Plan) []plan.Column {
	return slices.DeleteFunc(p.From(plan.Carried), func(c plan.Column) bool { return c.Identity == column.Always })
}

// indexOfKey is the primary index of a work table that is joined to the target by key.
func indexOfKey(p *plan.Plan) []string {
	const mostIndexed = 16
	names := plan.Names(p.KeyColumns())
	return names[:min(len(names), mostIndexed)]
}

// CreateChanges makes the change table. The target's own columns take their types from it, whatever those are.
func CreateChanges(p *plan.Plan) string {
	var s selection
	for _, c := range p.Columns {
		if ownType := c.Origin == plan.Carried || c.Origin == plan.Assigned && c.Alter != plan.Add; ownType {
			s.add(bare(c.Target), in("t")(c.Target))
		} else {
			s.add(bare(c.Target), cast("NULL", columnType(c)))
		}
	}
	for _, input := range p.LookupInputs() {
		s.add(byColumn(p, input), cast("NULL", p.UnmatchedType(input)))
	}
	for _, name := range []string{actionColumn, partColumn, foreignColumn, unmatchedColumn} {
		s.add(name, cast("NULL", integer))
	}
	s.add(oldRowsColumn, cast("NULL", bigInt))
	s.add(oldSumColumn, cast("NULL", bigInt))
	from := ""
	if p.Target.Exists() {
		// The outer join makes every column nullable.
		from = "\nFROM (SELECT 1 AS one) AS x LEFT JOIN " + Name(p.Table.Target) + " AS t ON x.one = 0"
	}
	return s.create(p.ChangeTable(), from, indexOfKey(p))
}

// comparison turns incoming rows into rows of the change table. It serves a load, a verification and a relink alike.
type comparison struct {
	*plan.Plan
	// incoming is a derived table of rows with the target's columns, in their work types.
	incoming string
	batch    int
	// lastKey is the highest surrogate key that is taken.
	lastKey int64
	// repeats is set if the target has several live rows for some key.
	repeats bool
}

// What the inner query of a comparison keeps of the target's row.
var (
	startColumn = own("start")
	// lastColumn is the key's latest start or end, and NULL for a key that has never had a version.
	lastColumn = own("last")
)

func oldColumn(place int) string { return own("old", place) }

func part(k key, alias string, batch int) string {
	return fmt.Sprintf("%d + %s MOD %d", batch*plan.PartsInBatch, k.hash(alias), plan.PartsInBatch)
}

// clearBatch deletes what an earlier attempt at a batch has left in the change table.
func clearBatch(p *plan.Plan, batch int) string {
	return "DELETE " + fromBatch(p, batch)
}

func fromBatch(p *plan.Plan, batch int) string {
	return fmt.Sprintf("FROM %s WHERE %s BETWEEN %d AND %d", Name(p.ChangeTable()), partColumn, batch*plan.PartsInBatch, (batch+1)*plan.PartsInBatch-1)
}

// insert keeps the rows that need an action, with the values that they are to have.
func (c comparison) insert() string {
	k := keyOf(c.Plan)
	var s selection
	for place, col := range c.Columns {
		value, old := in("c")(col.Target), "c."+oldColumn(place)
		switch col.Origin {
		case plan.SurrogateKey:
			if _, numbers := c.Numbered(); !numbers {
				// An identity numbers the rest.
				value = "CASE WHEN NOT " + hasAction("c", plan.Insert, plan.Replace, plan.Version) + " THEN " + old + " END"
				break
			}
			numbered := hasAction("c", plan.Insert, plan.Replace, plan.Version) + " OR " + old + " IS NULL AND " + hasAction("c", plan.Rewriting...)
			value = fmt.Sprintf("CASE WHEN %s THEN CAST(%d AS BIGINT) + ROW_NUMBER() OVER (ORDER BY %s DESC, %s) ELSE %s END", numbered, c.lastKey, holds(numbered), k.list("c"), old)
		case plan.Assigned:
			if c.Request.Purpose != plan.Reload && c.Target.Exists() && !col.Type.IsLarge() && !c.KeepsDuplicates() {
				value = "CASE WHEN " + hasAction("c", plan.Fill, plan.Relinked, plan.Deduplicate) + " THEN " + old + " ELSE " + value + " END"
			}
		case plan.ValidFrom:
			value = fmt.Sprintf("COALESCE(CASE WHEN %s THEN %s WHEN c.%s IS NOT NULL THEN c.%s END, %s)", hasAction("c", plan.Rewriting...), old, lastColumn, startColumn, constant(firstStart, col.Type))
		case plan.ValidTo:
			value = "COALESCE(CASE WHEN " + hasAction("c", plan.Rewriting...) + " THEN " + old + " END, " + openEnd(c.Validity()) + ")"
		case plan.CurrentFlag:
			value = constant(c.Validity().OpenFlag, col.Type)
		case plan.DeletedAt:
			continue
		case plan.Carried:
			if c.KeepsDuplicates() {
				continue
			}
			value = old
		}
		s.add(bare(col.Target), value)
	}
	for _, input := range c.LookupInputs() {
		s.add(byColumn(c.Plan, input), "c."+byColumn(c.Plan, input))
	}
	if c.HasLookups() {
		s.add(unmatchedColumn, "c."+unmatchedColumn)
	}
	for _, name := range []string{actionColumn, oldRowsColumn, oldSumColumn} {
		s.add(name, "c."+name)
	}
	s.add(partColumn, part(k, "c", c.batch))
	s.add(foreignColumn, holds(c.surplusIsForeign()))
	pairs := c.pairs
	if c.KeepsDuplicates() {
		pairs = c.groupPairs
	}
	from := "FROM (" + pairs() + ") AS c"
	if !c.keepsEveryPair() {
		from += fmt.Sprintf("\nWHERE c.%s <> %d", actionColumn, plan.Same)
	}
	return s.insert(c.ChangeTable(), from)
}

// mayMeetRepeats reports whether the target could have several rows for a key, and the comparison has not allowed for that.
func (c comparison) mayMeetRepeats() bool {
	return !c.repeats && !c.KeepsDuplicates() && c.Target.Rows > 0 && c.Request.Purpose != plan.Relink
}

// keepsEveryPair reports whether rows that are the same go into the change table too, until they have been counted.
// A delta has few of them, and counting them there spares a second join to the target.
func (c comparison) keepsEveryPair() bool { return c.mayMeetRepeats() && !c.Whole() }

// surplusIsForeign is true of rows that stand for more target rows than snowferry is known to have loaded.
func (c comparison) surplusIsForeign() string {
	if !c.Whole() || c.OwnsTarget() || c.KeepsDuplicates() && !c.Refill && c.Adopted() {
		return never
	}
	actions := plan.Rewriting
	if !c.KeepsDuplicates() {
		// The fingerprint of a key that has gone vouches for one row.
		actions = slices.Concat(actions, plan.Losing)
	}
	return "c." + oldRowsColumn + " > 1 AND " + hasAction("c", actions...)
}

// comparedColumns lists the columns in which two rows of one key can differ. A relink has no source values.
func comparedColumns(p *plan.Plan) []plan.Column {
	if p.Request.Purpose == plan.Relink {
		return p.From(plan.LookedUp)
	}
	return append(p.ValueColumns(), p.From(plan.LookedUp)...)
}

// sameAsStored compares a column of a work table with the target's.
func sameAsStored(p *plan.Plan, c plan.Column, alias string) string {
	width := 0
	if c.Origin == plan.Loaded {
		width = p.Inputs[c.Input].Width
	}
	return same(columnType(c), width, in(alias)(c.Target), stored(c))
}

// differ is true of a staged row, aliased s, that differs from the target's in any of the columns that are wanted.
func (c comparison) differ(wanted func(plan.Column) bool) string {
	var conditions []string
	for _, col := range comparedColumns(c.Plan) {
		if wanted(col) {
			conditions = append(conditions, sameAsStored(c.Plan, col, "s"))
		}
	}
	if conditions == nil {
		return never
	}
	return holds(strings.Join(conditions, "\n    AND ")) + " = 0"
}

// choice is a CASE whose results are actions.
type choice []string

func (c *choice) when(condition string, action plan.Action) {
	if !strings.HasPrefix(condition, never) {
		*c = append(*c, fmt.Sprintf("\n  WHEN %s THEN %d", condition, action))
	}
}

func (c choice) otherwise(action plan.Action) string {
	return fmt.Sprintf("CASE%s\n  ELSE %d END", strings.Join(c, ""), action)
}

// isUnknownMember is true of the target's rows, aliased t, that unmatched lookups point at.
func isUnknownMember(p *plan.Plan) string {
	key, _ := p.The(plan.SurrogateKey)
	if len(p.Table.UnknownKeys) == 0 {
		return never
	}
	return stored(key) + " IN (" + list(p.Table.UnknownKeys, ", ", func(key int64) string { return strconv.FormatInt(key, 10) }) + ")"
}

// action decides what a staged row, aliased s, means for the target's row with its key.
func (c comparison) action(found, copies, start string) string {
	p := c.Plan
	isGone := fmt.Sprintf("s.%s = %d", kindColumn, plan.Gone)
	changed := func(col plan.Column) bool { return col.Origin == plan.Loaded && !col.New }
	var actions choice
	if !p.Whole() {
		actions.when(fmt.Sprintf("s.%s = %d AND NOT (%s)", kindColumn, plan.KnownRow, found), plan.Lost)
	}
	actions.when(isGone+" AND NOT ("+all(found, live(p))+")", plan.Same)
	actions.when(isUnknownMember(p)+" AND "+isGone, plan.Keep)
	actions.when(isGone, p.Loss())
	actions.when("NOT ("+found+")", plan.Insert)
	if p.Table.Deletes == config.MarkDeletes {
		actions.when("NOT ("+live(p)+")", plan.Revive)
	}
	if _, inherited := p.InheritedFingerprints(); inherited && p.Whole() && p.Ledger.Zone != p.Target.Zone {
		// The source has not changed, so only the zone that the row was written in can have.
		actions.when(c.differ(changed)+" AND f."+hashColumn+" = s."+hashColumn, plan.Fill)
	}
	if validity := p.Validity(); validity != nil {
		from, _ := p.The(plan.ValidFrom)
		// Where validity is in days, a second change in one day overwrites that day's version.
		actions.when(c.differ(func(col plan.Column) bool { return changed(col) && col.Tracked })+
			" AND "+start+" > COALESCE("+stored(from)+", "+constant(firstStart, from.Type)+")", plan.Version)
	}
	if p.Renews() {
		actions.when(c.differ(changed), plan.Replace)
	} else {
		actions.when(c.differ(changed), plan.Overwrite)
	}
	actions.when(c.differ(func(col plan.Column) bool { return col.Origin == plan.Loaded && col.New }), plan.Fill)
	for _, col := range p.From(plan.SurrogateKey, plan.ValidFrom, plan.CurrentFlag) {
		if col.Identity == column.NoIdentity && (!col.NotNull || col.Alter == plan.Add) {
			actions.when(stored(col)+" IS NULL", plan.Fill)
		}
	}
	actions.when(c.differ(func(col plan.Column) bool { return col.Origin == plan.LookedUp }), plan.Relinked)
	if c.repeats {
		actions.when(copies+" > 1", plan.Deduplicate)
	}
	if p.Request.Purpose == plan.Reload && len(p.Table.Set) > 0 {
		return actions.otherwise(plan.Fill)
	}
	if c.notes() {
		actions.when("s."+unmatchedColumn+" = 1 OR "+in("u")(keyOf(p).columns[0])+" IS NOT NULL", plan.Note)
	}
	return actions.otherwise(plan.Same)
}

// notes reports whether rows that are right may still change the record of unmatched rows.
func (c comparison) notes() bool { return c.TracksUnmatched() && c.Request.Purpose != plan.Verify }

// pairs joins each incoming row to the target's row with its key.
func (c comparison) pairs() string {
	p, k := c.Plan, keyOf(c.Plan)
	from, found := "FROM "+c.incoming+" AS s", never
	if p.Target.Exists() {
		found = in("t")(k.columns[0]) + " IS NOT NULL"
		from += "\nLEFT JOIN " + Name(p.Table.Target) + " AS t ON " + all(k.match("s", "t"), pairable(p))
	}
	if c.notes() {
		from += "\nLEFT JOIN " + Name(p.UnmatchedTable()) + " AS u ON " + k.match("s", "u")
	}
	if prints, inherited := p.InheritedFingerprints(); inherited && p.Whole() {
		from += "\nLEFT JOIN " + Name(prints) + " AS f ON " + matchInherited(p, "s")
	}

	var s selection
	for place, col := range p.Columns {
		if col.Origin != plan.Loaded && col.Origin != plan.LookedUp {
			s.add(oldColumn(place), stored(col))
		}
	}
	start := ""
	if v := p.Validity(); v != nil {
		validFrom, _ := p.The(plan.ValidFrom)
		last := "CASE WHEN " + found + " THEN COALESCE(" + stored(validFrom) + ", " + constant(firstStart, v.From.Type) + ")"
		if live(p) != always {
			from += "\nLEFT JOIN " + lastEnds(p) + " ON " + k.match("s", "e")
			last += " ELSE " + startAfter(v, "e."+own("end"))
		}
		last += " END"
		start = changeTime(p, last, found)
		s.add(lastColumn, last)
		s.add(startColumn, start)
	}
	copies, sum := holds(found), "CASE WHEN "+all(found, live(p))+" THEN "+rowChecksum(p, stored)+" ELSE 0 END"
	if c.repeats {
		// A key that has gone loses only its live rows. Those that are marked already stay as they are.
		copies = holds(all(found, fmt.Sprintf("(s.%s <> %d OR %s)", kindColumn, plan.Gone, live(p))))
		// Of several rows with one key, one that is already right is the one to keep.
		window := "OVER (PARTITION BY " + k.groups("s")
		copies, sum = "SUM("+copies+") "+window+")", "SUM("+cast(sum, bigInt)+") "+window+")"
		order := holds("NOT ("+live(p)+")") + ", " + holds(c.differ(func(plan.Column) bool { return true }))
		if key, has := p.The(plan.SurrogateKey); has {
			order += ", " + stored(key)
		}
		from += "\nQUALIFY ROW_NUMBER() " + window + " ORDER BY " + order + ") = 1"
	}
	s.add(actionColumn, c.action(found, copies, start))
	s.add(oldRowsColumn, copies)
	s.add(oldSumColumn, sum)
	return "SELECT s.*,\n  " + s.String() + "\n" + from
}

// selectRepeats gives a number above zero if the target has several rows for some staged key.
func (c comparison) selectRepeats() string {
	if c.keepsEveryPair() {
		return fmt.Sprintf("SELECT c.pairs - s.staged AS repeated FROM (SELECT %s AS pairs %s) AS c CROSS JOIN (SELECT %[1]s AS staged FROM %[3]s AS s) AS s",
			countRows, fromBatch(c.Plan, c.batch), c.incoming)
	}
	k := keyOf(c.Plan)
	return fmt.Sprintf("SELECT %s AS repeated FROM (SELECT 1 AS one FROM %s AS s JOIN %s AS t ON %s\nGROUP BY %s HAVING COUNT(*) > 1) AS r",
		countRows, c.incoming, Name(c.Table.Target), all(k.match("s", "t"), pairable(c.Plan)), k.groups("s"))
}

// groupPairs is pairs for a table whose keys may repeat. A key whose rows differ, taken as a multiset, has all of them replaced.
func (c comparison) groupPairs() string {
	p, k := c.Plan, keyOf(c.Plan)
	var ours, theirs selection
	var terms []column.Target
	term := func(t column.Target, our, their string) {
		terms = append(terms, t)
		ours.add(bare(t), our)
		theirs.add(bare(t), their)
	}
	for place, col := range p.From(plan.Loaded, plan.LookedUp) {
		our, their := in("s")(col.Target), stored(col)
		if !col.Type.IsLarge() {
			term(column.Target{Name: col.Name, Type: columnType(col)}, our, their)
			continue
		}
		// A large object cannot be grouped by, so its length and a hash of each slice's exact characters stand for it.
		const sliceSize = 4000
		standIn := func(number int) column.Target {
			return column.Target{Name: fmt.Sprintf("%slarge_%d_%d", plan.OwnColumnPrefix, place, number)}
		}
		term(standIn(0), length(our), length(their))
		theirSlices := slicesOf(col.Type, their, p.Inputs[col.Input].Width, sliceSize)
		for i, slice := range slicesOf(col.Type, our, p.Inputs[col.Input].Width, sliceSize) {
			term(standIn(i+1), "HASHROW(CHAR2HEXINT("+slice+"))", "HASHROW(CHAR2HEXINT("+theirSlices[i]+"))")
		}
	}
	staged, had, sum := own("staged"), own("had"), own("sum")
	rows := fmt.Sprintf("SELECT %s, %s AS %s, CAST(0 AS BIGINT) AS %s, CAST(0 AS BIGINT) AS %s FROM %s AS s",
		&ours, cast(holds(fmt.Sprintf("s.%s < %d", kindColumn, plan.Gone)), bigInt), staged, had, sum, c.incoming)
	if p.Target.Exists() {
		rows += fmt.Sprintf("\nUNION ALL SELECT %s, 0, 1, %s FROM %s AS t JOIN (SELECT %s FROM %s AS s GROUP BY %s) AS s ON %s",
			&theirs, rowChecksum(p, stored), Name(p.Table.Target), k.selected("s"), c.incoming, k.groups("s"), k.match("s", "t"))
	}
	totals := func(rows string) string {
		return fmt.Sprintf("SELECT %s, SUM(r.%[2]s) AS %[2]s, SUM(r.%[3]s) AS %[3]s, SUM(r.%[4]s) AS %[4]s FROM (%[5]s) AS r\nGROUP BY ", k.selected("r"), staged, had, sum, rows)
	}
	differing := totals(totals(rows)+groups(terms, "r")) + k.groups("r") + fmt.Sprintf(" HAVING MAX(ABS(r.%s - r.%s)) > 0", staged, had)

	place := "ROW_NUMBER() OVER (PARTITION BY " + k.groups("s") + " ORDER BY s." + hashColumn + ")"
	var actions choice
	actions.when("g."+staged+" = 0", p.Loss())
	actions.when(place+" > g."+had, plan.Insert)
	var s selection
	for place, col := range p.Columns {
		if col.Origin == plan.SurrogateKey {
			s.add(oldColumn(place), cast("NULL", columnType(col)))
		}
	}
	s.add(actionColumn, actions.otherwise(plan.Replace))
	// The key's last staged row also stands for the target's rows that are left over.
	s.add(oldRowsColumn, fmt.Sprintf("CASE WHEN %[1]s > g.%[2]s THEN 0 WHEN %[1]s < g.%[3]s THEN 1 ELSE g.%[2]s - %[1]s + 1 END", place, had, staged))
	s.add(oldSumColumn, fmt.Sprintf("CASE WHEN %s = 1 THEN g.%s ELSE 0 END", place, sum))
	return "SELECT s.*,\n  " + s.String() + "\nFROM " + c.incoming + " AS s JOIN (" + differing + ") AS g ON " + k.match("s", "g")
}

// matchInherited joins format 1's fingerprints, aliased f, which have the source's names for the key.
func matchInherited(p *plan.Plan, alias string) string {
	return list(p.KeyColumns(), " AND ", func(c plan.Column) string {
		return equal(c.Type, 0, "f."+config.Quote(string(p.Inputs[c.Input].Name)), in(alias)(c.Target))
	})
}
