package teradata

import (
	"context"
	"fmt"
	"slices"

	"snowferry/shared/column"
	"snowferry/shared/plan"
	"snowferry/shared/resultset"
)

// Staged is what a filled stage holds.
type Staged struct {
	// Claim is as much of the ledger's row as says who held it then. It is zero in a verification, which has no claim to check.
	Claim   plan.Entry
	Records int64
	HashSum plan.Sum
	// Flawed counts the records that Snowflake has marked, and Broken the rows that break each of the plan's TargetRules.
	Flawed int64
	Broken []int64
}

var isRow = fmt.Sprintf("s.%s < %d", kindColumn, plan.Gone)

// stagedKey is the key under the source's names, in the stage's types.
func stagedKey(p *plan.Plan) key {
	k := key{nullable: p.KeepsDuplicates()}
	for _, input := range p.Key {
		k.columns = append(k.columns, column.Target{Name: string(p.Inputs[input].Name), Type: p.StageType(input)})
	}
	return k
}

// breaks is true of the staged records, aliased s, that break a rule.
func (st Stage) breaks(rule plan.Rule) string {
	p := st.Plan
	switch rule.Flaw {
	case plan.NotLatin:
		return "TRANSLATE_CHK(s." + stagedName(p, rule.Input) + " USING UNICODE_TO_LATIN) <> 0"
	case plan.NotUppercase:
		return fmt.Sprintf("s.%[1]s <> UPPER(s.%[1]s)", stagedName(p, rule.Input))
	case plan.SkippedTime:
		return "s." + fieldColumn(plan.ClockField) + " <> " + list(p.WallClocks(), " + ", func(input int) string {
			text := timeText("s." + stagedName(p, input))
			return fmt.Sprintf("COALESCE(CAST(SUBSTR(%[1]s, 12, 2) || SUBSTR(%[1]s, 15, 2) AS INTEGER), 0)", text)
		})
	}
	// A check that is unknown fails. CASE could tell unknown from true, but takes no IN or EXISTS, so the rows that pass are found first.
	k := stagedKey(p)
	return fmt.Sprintf("%s AND NOT EXISTS (SELECT 1 FROM (SELECT %s, s.%s FROM %s AS s WHERE %s) AS m WHERE m.%[3]s = s.%[3]s AND %[6]s)",
		isRow, k.list("s"), hashColumn, Name(st.Table()), enclosed(rule.Check), k.match("s", "m"))
}

// Inspect lists the statements that count the stage, and the records that break each rule.
func (st Stage) Inspect() []string {
	p := st.Plan
	flawed := "0"
	if p.Flawed() {
		flawed = sumOf(holds("s." + flawColumn + " > 0"))
	}
	from := " FROM " + Name(st.Table()) + " AS s"
	statements := []string{fmt.Sprintf("SELECT %s AS staged, %s AS hash_sum, %s AS flawed", countRows, sumOf("s."+hashColumn), flawed) + from}
	for _, rule := range p.TargetRules() {
		statements = append(statements, "SELECT "+countRows+" AS broken"+from+" WHERE "+all(st.sound(), st.breaks(rule)))
	}
	return statements
}

// sound is true of the records in which Snowflake has found no flaw.
func (st Stage) sound() string {
	if st.Plan.Flawed() {
		return "s." + flawColumn + " = 0"
	}
	return always
}

// inspect runs any statements that fill the stage, and looks at it in the same request.
func (s *Session) inspect(ctx context.Context, st Stage, fill ...string) (staged Staged, err error) {
	var r request
	r.run(fill...)
	if st.Plan.Request.Purpose != plan.Verify {
		r.readClaim(st.Plan, &staged.Claim)
	}
	statements := st.Inspect()
	r.read(statements[0], resultset.As("staged", &staged.Records), resultset.As("hash_sum", &staged.HashSum), resultset.As("flawed", &staged.Flawed))
	staged.Broken = make([]int64, len(statements)-1)
	for i, statement := range statements[1:] {
		r.read(statement, resultset.As("broken", &staged.Broken[i]))
	}
	err = s.send(ctx, r)
	return staged, err
}

// BrokenRows counts the staged rows that break a rule, and samples their keys.
func (s *Session) BrokenRows(ctx context.Context, st Stage, rule plan.Rule) (rows int64, keys []plan.Key, err error) {
	k := stagedKey(st.Plan)
	from := " FROM " + Name(st.Table()) + " AS s WHERE " + all(isRow, st.sound(), st.breaks(rule))
	var r request
	r.read("SELECT "+countRows+" AS broken"+from, resultset.As("broken", &rows))
	r.readKeys(fmt.Sprintf("SELECT TOP %d %s%s", plan.KeysInError, k.list("s"), from), k, &keys)
	err = s.send(ctx, r)
	return rows, keys, err
}

// SetAside takes the records that cannot be loaded out of the stage, and lists the rows among them as rejects.
// In a comparison of every row it notes each key as seen, unless it is the key that cannot be loaded.
// It returns the number of rows that the claim has rejected so far.
func (s *Session) SetAside(ctx context.Context, st Stage, staged Staged) (rejected int64, err error) {
	p := st.Plan
	type flaw struct {
		rule      plan.Rule
		condition string
	}
	var ofKeys, ofValues []flaw
	add := func(rule plan.Rule, condition string) {
		if p.IsKey(rule.Input) {
			ofKeys = append(ofKeys, flaw{rule, condition})
		} else {
			ofValues = append(ofValues, flaw{rule, condition})
		}
	}
	for input, in := range p.Inputs {
		if in.Flawed && staged.Flawed > 0 {
			for _, rule := range p.SourceRules(input) {
				add(rule, fmt.Sprintf("s.%s = %d", flawColumn, rule.Code()))
			}
		}
	}
	for i, rule := range p.TargetRules() {
		// A rule of the key is needed for marked records too, since their keys are about to be converted.
		if staged.Broken[i] > 0 || staged.Flawed > 0 && p.IsKey(rule.Input) {
			add(rule, st.breaks(rule))
		}
	}

	var r request
	rejects := p.Table.MaxRejects > 0 && p.Request.Purpose != plan.Verify
	ofClaim := " WHERE " + isTarget(p.Table.Target) + ` AND "claim_id" = ` + Literal(p.Claim)
	if rejects {
		r.run(fmt.Sprintf(`DELETE FROM %s%s AND "batch_number" = %d`, Name(rejectTable(p.Work)), ofClaim, st.Number))
	}
	remove := func(flaws []flaw) {
		for _, f := range flaws {
			if rejects {
				r.run(st.reject(f.rule, f.condition))
			}
			r.run(st.remove(f.condition))
		}
	}
	remove(ofKeys)
	if p.MayHaveOrphans() {
		r.run(st.noteSeen()...)
	}
	remove(ofValues)
	if rejects {
		r.read("SELECT "+countRows+" AS rejected FROM "+Name(rejectTable(p.Work))+ofClaim, resultset.As("rejected", &rejected))
	}
	err = s.send(ctx, r)
	return rejected, err
}

func (st Stage) reject(rule plan.Rule, condition string) string {
	p := st.Plan
	name := "NULL"
	if rule.Input != plan.None {
		name = Literal(p.Destination(rule.Input).Name)
	}
	reason := []rune(p.Explain(rule))
	var s selection
	s.add(`"target_name"`, Literal(p.Table.Target.Canonical()))
	s.add(`"claim_id"`, Literal(p.Claim))
	s.add(`"batch_number"`, fmt.Sprint(st.Number))
	s.add(`"row_key"`, "s."+fieldColumn(plan.KeyField))
	s.add(`"column_name"`, name)
	s.add(`"reason"`, Literal(string(reason[:min(len(reason), longestReason/2)])))
	s.add(`"row_hash"`, "s."+hashColumn)
	return s.insert(rejectTable(p.Work), "FROM "+Name(st.Table())+" AS s WHERE "+all(isRow, condition))
}

// remove deletes staged records. Where keys repeat, the other rows of their keys go too, so that the target keeps the old ones.
func (st Stage) remove(condition string) string {
	stage := Name(st.Table())
	if k := stagedKey(st.Plan); k.nullable && len(st.Plan.Table.Key) > 0 {
		condition = fmt.Sprintf("EXISTS (SELECT 1 FROM (SELECT %s FROM %s AS s WHERE %s) AS b WHERE %s)", k.list("s"), stage, condition, k.match("s", "b"))
	}
	return "DELETE s FROM " + stage + " AS s WHERE " + condition
}

var batchColumn = own("batch")

// CreateSeen makes the table of the keys that a comparison of every row has staged.
func CreateSeen(p *plan.Plan) string {
	s := keyRow(p, typedNull)
	s.add(batchColumn, cast("NULL", integer))
	s.add(kindColumn, cast("NULL", integer))
	return s.create(p.SeenTable(), "", indexOfKey(p))
}

func (st Stage) noteSeen() []string {
	p := st.Plan
	var s selection
	for _, c := range p.KeyColumns() {
		s.add(bare(c.Target), converted("s."+stagedName(p, c.Input), p.StageType(c.Input), c.Type))
	}
	s.add(batchColumn, fmt.Sprint(st.Number))
	s.add(kindColumn, "s."+kindColumn)
	return []string{
		fmt.Sprintf("DELETE FROM %s WHERE %s = %d", Name(p.SeenTable()), batchColumn, st.Number),
		s.insert(p.SeenTable(), "FROM "+Name(st.Table())+" AS s"),
	}
}

// Compared is what comparing a batch has found, beside the rows that it added to the change table.
type Compared struct {
	// Repeats is above zero if the target has several rows for some key.
	Repeats int64
	// LastKey is the highest surrogate key that the change table's rows have been given so far.
	LastKey int64
}

// Compare adds the staged rows that differ from the target's to the change table, in place of what an earlier attempt added.
func (s *Session) Compare(ctx context.Context, st Stage, lastKey int64) (Compared, error) {
	c := st.comparison(lastKey)
	compared, err := s.compare(ctx, c)
	if err != nil || compared.Repeats == 0 || !c.Whole() {
		return compared, err
	}
	// Choosing among a key's rows takes a sort, which the usual batch is spared.
	c.repeats = true
	again, err := s.compare(ctx, c)
	compared.LastKey = again.LastKey
	return compared, err
}

func (s *Session) compare(ctx context.Context, c comparison) (compared Compared, err error) {
	var r request
	r.run(clearBatch(c.Plan, c.batch), c.insert())
	if c.mayMeetRepeats() {
		r.read(c.selectRepeats(), resultset.As("repeated", &compared.Repeats))
	}
	if c.keepsEveryPair() {
		r.run(fmt.Sprintf("%s AND %s = %d", clearBatch(c.Plan, c.batch), actionColumn, plan.Same))
	}
	if key, numbered := c.Numbered(); numbered && c.Changes.Batches > 1 {
		r.read(fmt.Sprintf("SELECT MAX(%s) AS last_key FROM %s WHERE %s < %d", bare(key.Target), Name(c.ChangeTable()), partColumn, (c.batch+1)*plan.PartsInBatch),
			resultset.As("last_key", &compared.LastKey))
	}
	err = s.send(ctx, r)
	compared.LastKey = max(compared.LastKey, c.lastKey)
	return compared, err
}

// WorkTables lists the statements that make the work tables which a plan's batches fill.
func WorkTables(p *plan.Plan) []string {
	if p.MayHaveOrphans() {
		return []string{CreateChanges(p), CreateSeen(p)}
	}
	return []string{CreateChanges(p)}
}

// CreateWorkTables makes them.
func (s *Session) CreateWorkTables(ctx context.Context, p *plan.Plan) error {
	return s.create(ctx, WorkTables(p)...)
}

// create runs CREATE statements, whose tables an earlier attempt may have made.
func (s *Session) create(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if err := s.Exec(ctx, statement); err != nil && !slices.Contains([]int{CodeTableExists, CodeViewExists}, Code(err)) {
			return err
		}
	}
	return nil
}
