package teradata

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"snowferry/shared/column"
	"snowferry/shared/config"
	"snowferry/shared/fault"
	"snowferry/shared/plan"
	"snowferry/shared/resultset"
)

// ReadConstraints gives the plan its target's constraints.
func (s *Session) ReadConstraints(ctx context.Context, p *plan.Plan) error {
	return s.constrain(ctx, p, request{})
}

// ReadConstraintsAndHighestKey also gives it the highest surrogate key in the target, or zero.
func (s *Session) ReadConstraintsAndHighestKey(ctx context.Context, p *plan.Plan) error {
	var highest int64
	var r request
	if key, has := p.The(plan.SurrogateKey); has && key.Identity != column.Always && key.Alter != plan.Add && p.Target.Rows > 0 {
		r.read("SELECT CAST(MAX("+bare(key.Target)+") AS BIGINT) AS highest FROM "+Name(p.Table.Target), resultset.As("highest", &highest))
	}
	if err := s.constrain(ctx, p, r); err != nil {
		return err
	}
	p.HighestKey = &highest
	return nil
}

// constrain reads the constraints in one request with some other statements.
func (s *Session) constrain(ctx context.Context, p *plan.Plan, other request) error {
	if !p.Target.Exists() {
		return nil
	}
	var found plan.Constraints
	var joinIndexes []config.TargetName
	r := other
	r.readConstraints(p.Table.Target, &found, &joinIndexes)
	err := s.send(ctx, r)
	if Denied(err) {
		// Without those views, Teradata itself refuses a row that breaks a constraint.
		return s.send(ctx, other)
	}
	if err != nil {
		return err
	}
	if found.UniqueJoinIndexes, err = s.keepUnique(ctx, joinIndexes); err != nil {
		return err
	}
	return p.Constrain(found)
}

// columnLevel is how the dictionary writes partitioning by column, which every row meets.
var columnLevel = regexp.MustCompile(`PARTITION#L\d+`)

// readConstraints adds the reading of the dictionary views that a site may not have granted.
func (r *request) readConstraints(table config.TargetName, into *plan.Constraints, joinIndexes *[]config.TargetName) {
	r.each("SELECT ConstraintText FROM DBC.Table_LevelConstraintsV "+about(table), func(row resultset.Row) error {
		into.TableChecks = append(into.TableChecks, checkConditions(row.Named("ConstraintText"))...)
		return nil
	})
	r.each("SELECT ConstraintText FROM DBC.PartitioningConstraintsV "+about(table), func(row resultset.Row) error {
		into.Partitioning = columnLevel.ReplaceAllString(strings.Join(checkConditions(row.Named("ConstraintText")), " AND "), "1")
		return nil
	})
	r.readForeignKeys("All_RI_ChildrenV", "Child", table, &into.Parents)
	r.readForeignKeys("All_RI_ParentsV", "Parent", table, &into.Children)
	r.each("SELECT DatabaseName, TriggerName, ActionTime FROM DBC.TriggersV WHERE SubjectTableDatabaseName = "+anyCase(table.Database)+
		" AND TableName = "+anyCase(table.Name)+" AND EnabledFlag = 'Y' ORDER BY ActionTime DESC, TriggerName", func(row resultset.Row) error {
		into.Triggers = append(into.Triggers, config.TargetName{Database: row.Named("DatabaseName"), Name: row.Named("TriggerName")})
		return nil
	})
	r.each("SELECT JoinIdxDatabaseName, JoinIdxName FROM DBC.JoinIndicesV "+about(table), func(row resultset.Row) error {
		name := config.TargetName{Database: row.Named("JoinIdxDatabaseName"), Name: row.Named("JoinIdxName")}
		if !slices.Contains(*joinIndexes, name) {
			*joinIndexes = append(*joinIndexes, name)
		}
		return nil
	})
}

// keepUnique describes those of the join indexes that can refuse a row.
func (s *Session) keepUnique(ctx context.Context, joinIndexes []config.TargetName) (unique []plan.JoinIndex, err error) {
	described := make([]plan.Description, len(joinIndexes))
	var r request
	for i, name := range joinIndexes {
		r.readIndexes(name, &described[i])
	}
	err = s.send(ctx, r)
	for i, index := range described {
		if len(index.Unique) > 0 {
			unique = append(unique, plan.JoinIndex{Name: joinIndexes[i], Unique: index.Unique})
		}
	}
	return unique, err
}

// BlameJoinIndex explains a write that was refused as not unique, in a target with unique join indexes. Such an index may
// leave rows out or join other tables, so only the write shows whether it takes them, and the rows are looked for afterwards.
func (s *Session) BlameJoinIndex(ctx context.Context, p *plan.Plan, refusal error) error {
	blame := func(rows string, indexes ...plan.JoinIndex) error {
		names := list(indexes, " or ", func(index plan.JoinIndex) string { return index.Name.String() })
		drops := list(indexes, "; ", func(index plan.JoinIndex) string { return "DROP JOIN INDEX " + Name(index.Name) })
		return fault.Data.Errorf("the unique join index %s on %s refuses %s (Teradata error %d), so the transaction was undone. Correct the source, or have the DBA run: %s",
			names, p.Table.Target, rows, Code(refusal), drops)
	}
	var r request
	for _, index := range p.Target.UniqueJoinIndexes {
		for _, names := range index.Unique {
			if columns := p.ColumnsNamed(names); len(columns) == len(names) && !mentions(names, p.From(plan.Carried)) {
				r.forbid(p, selectCollisions(p, columns), func(keys string) error {
					return blame(fmt.Sprintf("the rows with %s, which would share their values of (%s) with another row", keys, strings.Join(names, ", ")), index)
				})
			}
		}
	}
	if err := s.send(ctx, r); err != nil {
		return err
	}
	return blame("a row", p.Target.UniqueJoinIndexes...)
}
