package teradata

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"snowferry/shared/column"
	"snowferry/shared/config"
	"snowferry/shared/fault"
	"snowferry/shared/plan"
	"snowferry/shared/resultset"
)

// selectSummary counts the change table by part and action.
func selectSummary(p *plan.Plan) string {
	highest := "0"
	if key, numbered := p.Numbered(); numbered {
		highest = "MAX(" + in("c")(key.Target) + ")"
	}
	nullKey := list(keyOf(p).columns, " OR ", func(c column.Target) string { return in("c")(c) + " IS NULL" })
	return fmt.Sprintf(`SELECT c.%s AS part_number, c.%s AS action_number, c.%s AS is_foreign, %s AS changes,
  %s AS old_rows, %s AS old_sum, %s AS highest_key, %s AS null_keys,
  %s AS new_sum
FROM %s AS c GROUP BY 1, 2, 3 ORDER BY 1, 2, 3`, partColumn, actionColumn, foreignColumn, countRows,
		sumOf("c."+oldRowsColumn), sumOf("c."+oldSumColumn), highest, sumOf(holds(nullKey)),
		sumOf(rowChecksum(p, func(c plan.Column) string { return in("c")(c.Target) })), Name(p.ChangeTable()))
}

func (r *request) readSummary(p *plan.Plan, into *plan.Summary) {
	r.each(selectSummary(p), func(row resultset.Row) error {
		var count plan.Count
		err := row.Read(resultset.As("part_number", &count.Part), resultset.As("action_number", (*int)(&count.Action)), resultset.As("is_foreign", &count.Foreign),
			resultset.As("changes", &count.Rows), resultset.As("old_rows", &count.Old.Rows), resultset.As("old_sum", &count.Old.Sum),
			resultset.As("highest_key", &count.HighestKey), resultset.As("null_keys", &count.NullKeys), resultset.As("new_sum", &count.NewSum))
		*into = append(*into, count)
		return err
	})
}

// Check applies `keep_where` to the change table and counts it. Unless it is for a verification, it
// refuses rows that the target's constraints would, which Teradata would do later and without naming them.
func (s *Session) Check(ctx context.Context, p *plan.Plan) (summary plan.Summary, err error) {
	var r request
	if p.Table.KeepWhere != "" && p.Target.Rows > 0 && (p.Whole() || p.Changes.Keys > 0) {
		r.run(keepRows(p))
	}
	r.readSummary(p, &summary)
	if p.Request.Purpose != plan.Verify {
		r.forbidViolations(p)
	}
	err = s.send(ctx, r)
	return summary, err
}

// keepRows spares the rows that `keep_where` is true of. It sees only the target's columns.
func keepRows(p *plan.Plan) string {
	k := keyOf(p)
	// Such a row may have no key, as an unknown member often has not.
	k.nullable = k.nullable || p.Whole()
	return fmt.Sprintf("UPDATE c FROM %s AS c, (SELECT %s FROM %s AS t WHERE %s GROUP BY %s) AS k\nSET %s = %d\nWHERE %s AND %s",
		Name(p.ChangeTable()), k.selected("t"), Name(p.Table.Target), enclosed(p.Table.KeepWhere), k.groups("t"),
		actionColumn, plan.Keep, k.match("c", "k"), hasAction("c", plan.Losing...))
}

// sampleChanges samples the keys of the change table's rows that meet a condition.
func sampleChanges(p *plan.Plan, limit int, condition string) string {
	keys := keyOf(p).list("c")
	return fmt.Sprintf("SELECT TOP %d %s FROM %s AS c WHERE %s ORDER BY %s", limit, keys, Name(p.ChangeTable()), condition, keys)
}

func (r *request) forbidViolations(p *plan.Plan) {
	target, written := p.Table.Target, hasAction("c", plan.Writing...)
	forbid := func(condition, problem, remedy string) {
		r.forbid(p, sampleChanges(p, plan.KeysInError, condition), func(keys string) error {
			return fault.Data.Errorf("the rows with %s %s. Nothing was written. %s", keys, problem, remedy)
		})
	}
	for _, c := range p.From(plan.LookedUp) {
		if c.Lookup.Fail {
			forbid(all(hasAction("c", append(slices.Clone(plan.Writing), plan.Note)...), in("c")(c.Target)+" IS NULL", memberNotComing(p, c.Lookup)),
				fmt.Sprintf("find no member of table %s for %s, whose lookup has `missing: fail`", c.Lookup.Table, c.Name),
				"Correct the source, or let `missing` be a key such as -1")
		}
		if least, greatest := c.Type.Range(); c.Type.SureDigits() < c.Lookup.Dimension.Surrogate.Type.SureDigits() && c.Lookup.Dimension.Key != nil {
			forbid(written+" AND "+in("c")(c.Target)+" NOT BETWEEN "+least+" AND "+greatest, fmt.Sprintf("look up a key that column %s of %s cannot hold", c.Name, target),
				"Widen it: "+plan.Retype(target, c.Target, bigInt))
		}
	}
	for _, c := range p.From(plan.Assigned) {
		if c.NotNull {
			forbid(written+" AND "+isNull(c.Type, in("c")(c.Target)), fmt.Sprintf("get NULL from `set` for column %s, which is NOT NULL in %s", c.Name, target), "Correct the expression")
		}
	}
	for _, check := range slices.Concat(p.Target.ColumnChecks, p.Target.TableChecks) {
		forbid(written+" AND NOT "+check, fmt.Sprintf("break the constraint CHECK %s of %s", check, target),
			"Correct the source, or change the values with `transform`. To load the other rows meanwhile, repeat the condition under `checks` and set `max_rejects`")
	}
	// The change table does not have the default that a new row will get for a column of the target's own.
	if partitioning := p.Target.Partitioning; partitioning != "" && !mentions(p.Target.PartitionColumns, p.From(plan.Carried)) {
		forbid(written+" AND "+holds(partitioning)+" = 0", "fall outside every partition of "+target.String(),
			"Correct the source, leave such rows out with `where`, or have the DBA add a range with ALTER TABLE ... MODIFY PRIMARY INDEX ADD RANGE")
	}
	for _, index := range p.UniqueIndexes() {
		if !mentions(plan.Names(index), p.From(plan.Carried)) {
			r.forbid(p, selectCollisions(p, index), func(keys string) error {
				return fault.Data.Errorf("the rows with %s would share their values of (%s) with another row, which %s allows only once, whatever the trailing blanks and often whatever the case. Nothing was written. Correct the source, or have the DBA drop the unique index",
					keys, strings.Join(plan.Names(index), ", "), target)
			})
		}
	}
	if len(p.Table.UnknownKeys) > 0 && p.Whole() {
		k := keyOf(p)
		clash := "EXISTS (SELECT 1 FROM " + Name(p.ChangeTable()) + " AS d WHERE " + hasAction("d", plan.Insert) + " AND " + k.match("c", "d") + ")"
		if p.Target.Rows > 0 {
			clash = "EXISTS (SELECT 1 FROM " + Name(p.SeenTable()) + " AS d WHERE " + k.match("c", "d") + ")"
		}
		forbid(hasAction("c", plan.UnknownMember)+" AND "+clash, "are in the source, and would be the unknown member too", "Give `unknown_member` a key that the source does not use")
	}
}

// memberNotComing is true of the change table's rows, unless the table looks itself up and their member is among them.
func memberNotComing(p *plan.Plan, lookup *plan.Lookup) string {
	if lookup.Table != p.Table.Name || p.Request.Purpose == plan.Relink {
		return always
	}
	conditions := []string{hasAction("d", plan.Adding...)}
	for place, c := range keyOf(p).columns {
		conditions = append(conditions, equal(c.Type, 0, "c."+byColumn(p, lookup.Inputs[place]), in("d")(c)))
	}
	return "NOT EXISTS (SELECT 1 FROM " + Name(p.ChangeTable()) + " AS d WHERE " + all(conditions...) + ")"
}

func mentions(names []string, columns []plan.Column) bool {
	return slices.ContainsFunc(columns, func(c plan.Column) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, c.Name) })
	})
}

// selectCollisions samples the rows to be written that a unique index would take for another such row, or for one that stays in the target.
func selectCollisions(p *plan.Plan, index []plan.Column) string {
	k, changes := keyOf(p), Name(p.ChangeTable())
	asIndexed := func(alias string) func(plan.Column) string {
		return func(c plan.Column) string {
			if c.CaseBlind {
				return "UPPER(" + in(alias)(c.Target) + ")"
			}
			return in(alias)(c.Target)
		}
	}
	amongChanges := fmt.Sprintf("SELECT %s FROM %s AS c WHERE %s QUALIFY COUNT(*) OVER (PARTITION BY %s) > 1",
		k.list("c"), changes, hasAction("c", plan.Writing...), list(index, ", ", asIndexed("c")))
	sameValues := list(index, " AND ", func(c plan.Column) string {
		if c.CaseBlind {
			return in("t")(c.Target) + " = " + in("c")(c.Target) + " (NOT CASESPECIFIC)"
		}
		return in("t")(c.Target) + " = " + in("c")(c.Target)
	})
	leaves := "EXISTS (SELECT 1 FROM " + changes + " AS d WHERE " + k.match("d", "t") + " AND " + hasAction("d", append(slices.Clone(plan.Rewriting), plan.Delete, plan.Version)...) + ")"
	withTarget := fmt.Sprintf("SELECT %s FROM %s AS c JOIN %s AS t ON %s WHERE %s AND NOT %s", k.list("c"), changes, Name(p.Table.Target), sameValues, hasAction("c", plan.Writing...), leaves)
	return fmt.Sprintf("SELECT TOP %d * FROM (%s\nUNION ALL %s) AS v", plan.KeysInError, amongChanges, withTarget)
}

// Refuse words an objection with the keys of some of its rows.
func (s *Session) Refuse(ctx context.Context, p *plan.Plan, objection *plan.Objection) error {
	if objection.Actions == nil {
		return objection.Error("")
	}
	conditions := []string{hasAction("c", objection.Actions...)}
	if objection.Surplus {
		conditions = append(conditions, "c."+oldRowsColumn+" > 1")
	}
	if objection.Foreign {
		conditions = append(conditions, "c."+foreignColumn+" = 1")
	}
	var keys []plan.Key
	var r request
	r.readKeys(sampleChanges(p, plan.KeysInError, all(conditions...)), keyOf(p), &keys)
	if err := s.send(ctx, r); err != nil {
		return err
	}
	if len(keys) == 0 {
		return objection.Error("")
	}
	return objection.Error(p.DescribeKeys(keys))
}

// TrySQL has Teradata compile the table's `set`, `checks` and `keep_where`, before any row needs them.
// It gives a column that `set` names, and that the target lacks, the type of its expression.
func (s *Session) TrySQL(ctx context.Context, p *plan.Plan) error {
	var nulls selection
	for input := range p.Inputs {
		nulls.add(stagedName(p, input), cast("NULL", p.Travels(input).StageType(1)))
	}
	from := " FROM (SELECT " + nulls.String() + ") AS s"
	try := func(what, statement string) (resultset.Set, error) {
		rows, err := s.QueryOne(ctx, statement)
		if err != nil && fault.KindOf(err) != fault.Transient {
			err = fault.Configuration.Errorf("trying %s: %w", what, err)
		}
		return rows, err
	}
	for i := range p.Columns {
		c := &p.Columns[i]
		if c.Origin != plan.Assigned {
			continue
		}
		value := "TYPE(" + enclosed(c.Expression) + ")"
		if c.Alter != plan.Add && c.Type.IsKnown() {
			tried := c.Type
			tried.Latin = false
			value = cast(enclosed(c.Expression), tried)
		}
		rows, err := try("`set` for column "+c.Name+", which sees the source's columns", "SELECT "+value+" AS tried"+from)
		if err != nil {
			return err
		}
		if c.Alter == plan.Add {
			c.Type = column.TypeOfExpression(rows[0].Named("tried"))
		}
	}
	for _, check := range p.Table.Checks {
		if _, err := try(fmt.Sprintf("the check `%s`, which sees the source's columns", check), "SELECT 1 AS tried"+from+" WHERE "+enclosed(check)); err != nil {
			return err
		}
	}
	if p.Table.KeepWhere == "" {
		return nil
	}
	target := Name(p.Table.Target)
	if len(p.Altered()) > 0 {
		var toBe selection
		for _, c := range p.Columns {
			if c.Type.IsKnown() {
				toBe.add(bare(c.Target), cast("NULL", c.Type))
			}
		}
		target = "(SELECT " + toBe.String() + ")"
	}
	_, err := try("`keep_where`, which sees the target's columns", "EXPLAIN SELECT 1 AS tried FROM "+target+" AS t WHERE "+enclosed(p.Table.KeepWhere))
	return err
}

// TryPostApply has Teradata explain the table's post_apply statements, which runs none of them. It stops
// at one that is not plain DML, or that needs a target which is yet to be made or altered.
func (s *Session) TryPostApply(ctx context.Context, p *plan.Plan) error {
	keys := config.TargetName{Name: "sf_keys_" + plan.Attempt()}
	if p.Table.UsesChangedKeys() {
		create := strings.Replace(changedKeysRow(p, typedNull).create(keys, "", nil), "TABLE", "VOLATILE TABLE", 1)
		if err := s.Exec(ctx, create); err != nil {
			return err
		}
	}
	for i, statement := range p.Table.PostApply {
		if !IsDML(statement) {
			return nil
		}
		_, err := s.QueryOne(ctx, "EXPLAIN "+withChangedKeys(statement, keys))
		awaited := len(p.Altered()) > 0 && Vanished(err) != err && strings.Contains(strings.ToLower(statement), strings.ToLower(p.Table.Target.Name))
		if err != nil && !awaited {
			return fmt.Errorf("trying post_apply statement %d: %w", i+1, err)
		}
	}
	return nil
}
