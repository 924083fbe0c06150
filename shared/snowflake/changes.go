package snowflake

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"snowferry/shared/column"
	"snowferry/shared/job"
	"snowferry/shared/plan"
	"snowferry/shared/resultset"
)

// FindDelta fills the delta table by the plan's method.
func (r Reader) FindDelta(ctx context.Context) (delta plan.Delta, err error) {
	p := r.Plan
	if err := r.Keep(ctx, p.DeltaTable(), selectDelta(p)); err != nil {
		return delta, err
	}
	missed := "FALSE"
	if p.Method == job.ByProof && p.Watermark() != "" && p.Table.Cursor != "" {
		missed = isRow + " AND " + retriedColumn + " = 0 AND NOT COALESCE(" + pastWatermark(p) + ", FALSE)"
	}
	result, err := r.Scan(ctx, fmt.Sprintf("SELECT SUM(%s) AS NET_ROWS, SUM(%s) AS NET_HASH, COUNT_IF(%s) AS PRESENT, COUNT_IF(NOT %[3]s) AS GONE, COUNT_IF(%s) AS MISSED\nFROM %s",
		netRowsColumn, netHashColumn, isRow, missed, Name(p.DeltaTable())))
	if err == nil {
		err = result.Read(resultset.As("NET_ROWS", &delta.Net.Rows), resultset.As("NET_HASH", &delta.Net.Sum),
			resultset.As("PRESENT", &delta.Rows), resultset.As("GONE", &delta.Gone), resultset.As("MISSED", &delta.Missed))
	}
	return delta, err
}

// CountSource counts the snapshot, which for a whole table Snowflake does from metadata.
func (r Reader) CountSource(ctx context.Context) (int64, error) {
	if r.Plan.Snapshot.Copied {
		return r.count(ctx, snapshot(r.Plan))
	}
	return r.countAt(ctx, r.Plan.Snapshot.Instant)
}

// CountCurrent counts the source as it is now.
func (r Reader) CountCurrent(ctx context.Context) (int64, error) { return r.countAt(ctx, time.Time{}) }

func (r Reader) countAt(ctx context.Context, at time.Time) (int64, error) {
	p := r.Plan
	if keepsLatest(p) {
		return r.count(ctx, "("+sourceAt(p, at)+")")
	}
	return r.count(ctx, origin(p.Table)+timeTravel(at)+filter(p.Table))
}

func (r Reader) count(ctx context.Context, from string) (rows int64, err error) {
	result, err := r.Scan(ctx, "SELECT COUNT(*) AS SOURCE_ROWS FROM "+from)
	if err == nil {
		err = result.Read(resultset.As("SOURCE_ROWS", &rows))
	}
	return rows, err
}

// highestCursor selects the watermark of a relation. It leaves out times past the instant, so that
// a row dated in the future cannot hide the rows that follow it.
func highestCursor(p *plan.Plan, conditions ...string) string {
	if p.Table.Cursor == "" {
		return "NULL AS WATERMARK"
	}
	cursor := p.InputNamed(p.Table.Cursor)
	value, family := inputName(cursor), p.Inputs[cursor].Family
	if now, temporal := moment(family, p.Snapshot.Instant); temporal {
		conditions = append(conditions, value+" <= "+now)
	}
	if conditions != nil {
		value = "IFF(" + strings.Join(conditions, " AND ") + ", " + value + ", NULL)"
	}
	return asText(family, "MAX("+value+")") + " AS WATERMARK"
}

// HashSource tallies every row of the snapshot, and finds its watermark in the same scan.
func (r Reader) HashSource(ctx context.Context) (tally plan.Tally, watermark string, err error) {
	p := r.Plan
	result, err := r.Scan(ctx, "SELECT COUNT(*) AS SOURCE_ROWS, SUM("+rowHash(p, "")+") AS HASH_SUM, "+highestCursor(p)+"\nFROM "+snapshot(p))
	if err == nil {
		err = result.Read(resultset.As("SOURCE_ROWS", &tally.Rows), resultset.As("HASH_SUM", &tally.Sum), resultset.As("WATERMARK", &watermark))
	}
	return tally, watermark, err
}

// FindWatermark reads only the snapshot's cursor.
func (r Reader) FindWatermark(ctx context.Context) (watermark string, err error) {
	result, err := r.Scan(ctx, "SELECT "+highestCursor(r.Plan)+" FROM "+snapshot(r.Plan))
	if err == nil {
		err = result.Read(resultset.As("WATERMARK", &watermark))
	}
	return watermark, err
}

// Measurement is what a scan of the records to unload has found, apart from what it notes in the plan.
type Measurement struct {
	Rows plan.Tally
	// Repeated counts the rows past the first of each key.
	Repeated int64
	// Watermark is the rows' highest cursor. Unless every row is read, only those past the last watermark count.
	Watermark string
}

// Measure counts the records to unload, and notes in the plan each input's widest value and whether
// any value has a flaw. NOS would cut or skip what does not fit.
func (r Reader) Measure(ctx context.Context) (m Measurement, err error) {
	p := r.Plan
	bounds := []string{isRow}
	if !p.Whole() && p.Table.Cursor != "" && p.Watermark() != "" {
		bounds = append(bounds, pastWatermark(p))
	}
	items := []string{"COUNT_IF(" + isRow + ") AS PRESENT", "SUM(" + hashColumn + ") AS HASH_SUM", highestCursor(p, bounds...), countRepeated(p) + " AS REPEATED"}
	fields := []resultset.Field{
		resultset.As("PRESENT", &m.Rows.Rows), resultset.As("HASH_SUM", &m.Rows.Sum), resultset.As("WATERMARK", &m.Watermark), resultset.As("REPEATED", &m.Repeated),
	}
	widths, broken := make([]string, len(p.Inputs)), make([]int64, len(p.Inputs))
	for inputs := range slices.Chunk(allInputs(p), plan.ColumnsInStatement) {
		for _, input := range inputs {
			if measure := width(p, input); measure != "" {
				name := fmt.Sprint("WIDTH_", input+1)
				items = append(items, "MAX("+measure+") AS "+name)
				fields = append(fields, resultset.As(name, &widths[input]))
			}
			if rules := slices.DeleteFunc(p.SourceRules(input), plan.Rule.ByWidth); len(rules) > 0 {
				name := fmt.Sprint("BROKEN_", input+1)
				items = append(items, "COUNT_IF("+breaksAny(p, rules)+") AS "+name)
				fields = append(fields, resultset.As(name, &broken[input]))
			}
		}
		if len(items) == 0 {
			continue
		}
		result, err := r.Scan(ctx, "SELECT "+strings.Join(items, ",\n  ")+"\nFROM "+outgoing(p))
		if err != nil {
			return m, err
		}
		if err := result.Read(fields...); err != nil {
			return m, err
		}
		items = nil
		fields = nil
	}
	for input := range p.Inputs {
		p.Measured(input, parseWidth(p.Travels(input).Family, widths[input]), broken[input] > 0)
	}
	return m, nil
}

func countRepeated(p *plan.Plan) string {
	if p.KeepsDuplicates() || keepsLatest(p) {
		return "0"
	}
	// COUNT(DISTINCT) leaves out a row with any NULL, so the first key is made NULL in the records that are no rows.
	keys := eachKey(p, ", ", func(place, input int) string {
		key := asKey(p.Inputs[input], inputName(input))
		if place > 0 {
			return key
		}
		return "IFF(" + isRow + ", " + key + ", NULL)"
	})
	return "COALESCE(COUNT_IF(" + isKeyedRow(p) + "), 0) - COUNT(DISTINCT " + keys + ")"
}

func isKeyedRow(p *plan.Plan) string {
	return isRow + " AND " + eachKey(p, " AND ", func(_, input int) string { return inputName(input) + " IS NOT NULL" })
}

// parseWidth reads a greatest length, or the digits before the point of a greatest magnitude.
func parseWidth(family column.Family, text string) int {
	if family == column.Number {
		whole, _, _ := strings.Cut(text, ".")
		return len(strings.TrimLeft(whole, "0"))
	}
	width, _ := strconv.Atoi(text) // It is NULL if every value is.
	return width
}

func keyTexts(p *plan.Plan, value func(input int) string) string {
	return eachKey(p, ", ", func(place, input int) string {
		return asText(p.Inputs[input].Family, value(input)) + " AS KEY_" + strconv.Itoa(place+1)
	})
}

func readKey(p *plan.Plan, row resultset.Row) plan.Key {
	key := make(plan.Key, len(p.Key))
	for place := range key {
		key[place] = row.Cell(fmt.Sprint("KEY_", place+1)).Text()
	}
	return key
}

// RepeatedKeys is the failure that names some of the keys that Measure counted.
func (r Reader) RepeatedKeys(ctx context.Context) error {
	p := r.Plan
	result, err := r.Scan(ctx, fmt.Sprintf("SELECT %s, COUNT(DISTINCT %s) = COUNT(*) AS CUT\nFROM %s WHERE %s\nGROUP BY %s HAVING COUNT(*) > 1\nORDER BY CUT LIMIT %d",
		keyTexts(p, func(input int) string { return asKey(p.Inputs[input], inputName(input)) }), list(p.Key, ", ", inputName),
		outgoing(p), isKeyedRow(p), rowKeys(p, ""), plan.KeysInError))
	if err != nil {
		return err
	}
	var cut bool
	if err := result.Read(resultset.As("CUT", &cut)); err != nil {
		return err
	}
	keys := make([]plan.Key, len(result))
	for i, row := range result {
		keys[i] = readKey(p, row)
	}
	return p.DuplicateKeys(keys, cut)
}

// Flaws is how many rows have a flaw, and some keys of those that break one rule.
type Flaws struct {
	Rows int64
	Rule plan.Rule
	Keys []plan.Key
}

// FindFlaws looks at the inputs that Measure has marked.
func (r Reader) FindFlaws(ctx context.Context) (flaws Flaws, err error) {
	p := r.Plan
	result, err := r.Scan(ctx, fmt.Sprintf("SELECT FLAW, COUNT(*) OVER () AS FLAWED, %s\nFROM (SELECT %s, %s AS FLAW FROM %s WHERE %s)\nWHERE FLAW > 0 ORDER BY FLAW, %[2]s LIMIT %[6]d",
		keyTexts(p, inputName), list(p.Key, ", ", inputName), flaw(p), outgoing(p), isRow, plan.KeysInError))
	if err != nil || len(result) == 0 {
		return flaws, err
	}
	var code int
	if err := result.Read(resultset.As("FLAW", &code), resultset.As("FLAWED", &flaws.Rows)); err != nil {
		return flaws, err
	}
	flaws.Rule = plan.RuleOf(code)
	for _, row := range result {
		if row.Named("FLAW") == result[0].Named("FLAW") {
			flaws.Keys = append(flaws.Keys, readKey(p, row))
		}
	}
	return flaws, nil
}
