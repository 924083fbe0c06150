package teradata

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"snowferry/shared/column"
	"snowferry/shared/config"
	"snowferry/shared/plan"
	"snowferry/shared/resultset"
)

// survey is one reading of the catalogs. A request is all or nothing, so it leaves out what is known to fail.
type survey struct {
	target     plan.TargetFacts
	ledger     plan.Entry
	dimensions map[string]*plan.DimensionFacts
	// shared lists the work database's objects that all targets share.
	shared []string
}

// Survey fills in what Teradata tells of a table without reading its rows, apart from its constraints. In the usual case it takes one request.
func (s *Session) Survey(ctx context.Context, facts *plan.Facts, dimensions []config.Table) error {
	read := func(exists func(config.TargetName) bool) (*survey, error) {
		return s.survey(ctx, facts, dimensions, exists)
	}
	found, err := read(func(config.TargetName) bool { return true })
	if code := Code(err); code == CodeNoObject || code == CodeNoDatabase {
		var listed *survey
		if listed, err = read(func(config.TargetName) bool { return false }); err != nil {
			return err
		}
		found, err = read(func(table config.TargetName) bool {
			if table == facts.Table.Target {
				return listed.target.IsTable()
			}
			return slices.Contains(listed.shared, table.Name)
		})
	}
	if err != nil {
		return err
	}
	facts.Target = found.target
	facts.Ledger = found.ledger
	facts.Dimensions = map[string]plan.DimensionFacts{}
	for name, dimension := range found.dimensions {
		facts.Dimensions[name] = *dimension
	}
	if facts.Ledger.Loaded() || facts.Table.SurrogateKey == "" || !slices.Contains(found.shared, facts.Work.Ledger().Name) {
		return nil
	}
	return s.inheritKey(ctx, facts)
}

func (s *Session) survey(ctx context.Context, facts *plan.Facts, dimensions []config.Table, exists func(config.TargetName) bool) (*survey, error) {
	work, target := facts.Work, facts.Table.Target
	found := &survey{dimensions: map[string]*plan.DimensionFacts{}}
	var r request
	r.describe(target, &found.target.Description)
	r.readWorkTables(work, &found.target.WorkTables)
	r.each("SELECT TableName FROM DBC.TablesV WHERE DatabaseName = "+anyCase(work.Database)+" AND TableName LIKE "+startsWith("snowferry_"), func(row resultset.Row) error {
		found.shared = append(found.shared, strings.ToLower(row.Named("TableName")))
		return nil
	})
	r.read("SELECT "+noon("01")+" || '/' || "+noon("07")+" AS session_zone", resultset.As("session_zone", &found.target.Zone))
	if exists(target) {
		r.read(CountRows(target), resultset.As("row_count", &found.target.Rows))
	}
	if !exists(target) || !exists(work.Ledger()) {
		for _, database := range []string{work.Database, target.Database} {
			r.add(FindDatabase(database), func(rows resultset.Set) error {
				if len(rows) == 0 {
					found.target.MissingDatabases = append(found.target.MissingDatabases, database)
				}
				return nil
			})
		}
	}
	if exists(work.Ledger()) {
		r.readEntry(work, target, "", &found.ledger)
	}
	if exists(shapeTable(work)) {
		r.readShape(work, target, &found.target.Shape)
	}
	if exists(rejectTable(work)) {
		r.each(`LOCKING ROW FOR ACCESS SELECT "claim_id", "row_hash" FROM `+Name(rejectTable(work))+" WHERE "+isTarget(target), func(row resultset.Row) error {
			if row.Named("claim_id") == found.ledger.RejectedBy {
				found.target.Rejects = append(found.target.Rejects, row.Named("row_hash"))
			}
			return nil
		})
	}
	for _, table := range dimensions {
		dimension := &plan.DimensionFacts{Table: table}
		found.dimensions[table.Name] = dimension
		r.describe(table.Target, &dimension.Description)
		if exists(work.Ledger()) {
			r.readEntry(work, table.Target, "", &dimension.Ledger)
		}
	}
	err := s.send(ctx, r)
	found.target.Installed = isInstalled(work, found.shared)
	return found, err
}

// noon is the session's time of day at noon UTC in a month.
func noon(month string) string {
	return "SUBSTR(" + timeText("CAST(TIMESTAMP '2024-"+month+"-15 12:00:00+00:00' AS TIMESTAMP(0))") + ", 12, 5)"
}

// FindDatabase selects a row if the database exists.
func FindDatabase(database string) string {
	return "SELECT DatabaseName FROM DBC.DatabasesV WHERE DatabaseName = " + anyCase(database)
}

// inheritKey finds the keys that a target spent before it was renamed, by its creation time or its table's name.
func (s *Session) inheritKey(ctx context.Context, facts *plan.Facts) error {
	if !facts.Target.Exists() {
		return nil
	}
	var r request
	r.each(fmt.Sprintf(`LOCKING TABLE %[1]s FOR ACCESS SELECT "target_name", "last_key" FROM %[1]s AS l
WHERE ("target_created" = %s OR "table_name" = %s AND "stack_id" = %s)
  AND NOT EXISTS (SELECT 1 FROM DBC.TablesV AS v WHERE LOWER(v.DatabaseName || '.' || v.TableName) = l."target_name" AND %s = l."target_created" || '+00:00')`,
		Name(facts.Work.Ledger()), Literal(facts.Target.Created), Literal(facts.Table.Name), Literal(facts.Work.Stack), inUTC("v.CreateTimeStamp")), func(row resultset.Row) error {
		var last int64
		err := row.Read(resultset.As("last_key", &last))
		facts.Target.InheritedKey = max(facts.Target.InheritedKey, last)
		return err
	})
	return s.send(ctx, r)
}

// SelectChecksum tallies a slice of the target's live rows.
func SelectChecksum(p *plan.Plan, slice plan.Slice) string {
	k := keyOf(p)
	k.columns = slices.DeleteFunc(k.columns, func(c column.Target) bool {
		_, exists := p.Target.Column(c.Name)
		return !exists
	})
	return fmt.Sprintf("SELECT %s AS live_rows, %s AS live_checksum\nFROM %s AS t WHERE %s",
		countRows, sumOf(rowChecksum(p, stored)), Name(p.Table.Target), all(live(p), k.inSlice("t", slice)))
}

// TakeSlice adds the next slice of the target's live rows to a checksum, under a read lock.
func (s *Session) TakeSlice(ctx context.Context, p *plan.Plan, scan *plan.Scan) error {
	var tally plan.Tally
	var r request
	r.read(SelectChecksum(p, scan.Next), resultset.As("live_rows", &tally.Rows), resultset.As("live_checksum", &tally.Sum))
	if err := s.send(ctx, r); err != nil {
		return Vanished(err)
	}
	scan.Tally = scan.Plus(tally)
	scan.Next.Number++
	return nil
}

// Commonest finds the commonest combination of the primary index's columns in the target, which must have rows.
func (s *Session) Commonest(ctx context.Context, p *plan.Plan) (commonest plan.Frequency, err error) {
	names := list(p.Target.PrimaryIndex, ", ", config.Quote)
	rows, err := s.QueryOne(ctx, fmt.Sprintf("SELECT TOP 1 %s AS %s, %s FROM %s\nGROUP BY %s\nORDER BY 1 DESC", countRows, own("rows"), names, Name(p.Table.Target), names))
	if err != nil {
		return commonest, err
	}
	if err := rows.Read(resultset.As(plan.OwnColumnPrefix+"rows", &commonest.Share)); err != nil {
		return commonest, err
	}
	commonest.Share /= float64(p.Target.Rows)
	for _, name := range p.Target.PrimaryIndex {
		commonest.Values = append(commonest.Values, rows[0].Cell(name).Text())
	}
	return commonest, nil
}

// CountDeletable counts the target's live rows that `keep_where` does not protect.
func (s *Session) CountDeletable(ctx context.Context, p *plan.Plan) (int64, error) {
	var rows, kept int64
	count := "SELECT " + countRows + " AS row_count FROM " + Name(p.Table.Target) + " AS t WHERE " + all(live(p), "NOT ("+isUnknownMember(p)+")")
	var r request
	r.read(count, resultset.As("row_count", &rows))
	if p.Table.KeepWhere != "" {
		r.read(count+" AND "+enclosed(p.Table.KeepWhere), resultset.As("row_count", &kept))
	}
	err := s.send(ctx, r)
	return rows - kept, err
}
