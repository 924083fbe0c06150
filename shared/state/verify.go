package state

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/expression"

	"snowferry/shared/config"
	"snowferry/shared/job"
)

const cyclesForCutover = 2

// ReadyForCutover reports whether a table has had enough clean cycles in a row.
func ReadyForCutover(cycles *int) bool { return cycles != nil && *cycles >= cyclesForCutover }

// DescribeCycles says how near a table is to cutover, or nothing if it is in no parallel run.
func DescribeCycles(cycles *int) string {
	switch {
	case cycles == nil:
		return ""
	case ReadyForCutover(cycles):
		return fmt.Sprintf("%d, ready for cutover", *cycles)
	}
	return fmt.Sprintf("%d of %d", *cycles, cyclesForCutover)
}

// Verified is how a table's latest comparison with its source ended, dry runs aside.
type Verified struct {
	Run    string     `json:"run"`
	Status job.Status `json:"status"`
	Ended  time.Time  `json:"ended"`
}

// Parallel is how a target has compared with the legacy job's table.
type Parallel struct {
	Target      string `json:"target"`
	Against     string `json:"against"`
	CleanCycles int    `json:"clean_cycles"`
	// ChangedBy and Day are those of the table when a cycle was last counted.
	ChangedBy string `json:"changed_by"`
	Day       string `json:"day"`
}

// CleanCycles is the number of consecutive runs after which the target equalled the legacy table.
// It is nil if they have never been compared.
func (t Table) CleanCycles(target config.TargetName) *int {
	if t.Parallel == nil || t.Parallel.Target != target.Canonical() {
		return nil
	}
	return &t.Parallel.CleanCycles
}

// CountCycle notes a comparison with the legacy table, and returns the clean cycles. Comparing again
// adds none until a load has changed rows or fallen on a new UTC day, so it is safe to repeat.
func (s *Store) CountCycle(ctx context.Context, configured config.Table, against string, equal bool) (int, error) {
	table, err := s.Table(ctx, configured.Name)
	if err != nil {
		return 0, err
	}
	next := Parallel{Target: configured.Target.Canonical(), Against: strings.ToLower(against)}
	if was := table.Parallel; equal && was != nil && was.Target == next.Target && was.Against == next.Against {
		next = *was
	}
	if last := table.Last; equal && last != nil && last.Status.Succeeded() {
		if day := last.RunStarted.UTC().Format(time.DateOnly); day > next.Day || table.ChangedBy != next.ChangedBy {
			next.CleanCycles++
			next.ChangedBy = table.ChangedBy
			next.Day = day
		}
	}
	_, _, err = update[Table](ctx, s, tableKey(configured.Name), set(expression.UpdateBuilder{}, "parallel", next), expression.ConditionBuilder{})
	return next.CleanCycles, err
}

// noteForVerify adds to a table's update what later verifications and their reports need of a run.
func noteForVerify(change expression.UpdateBuilder, run TableRun) expression.UpdateBuilder {
	switch {
	case run.Status == job.Loaded:
		return set(change, "changed_by", run.Run)
	case run.Status != job.Failed && run.Verification != nil && !run.Verification.AsOf.IsZero() && !run.Verification.DryRun:
		return set(change, "verified", Verified{run.Run, run.Status, run.Ended})
	}
	return change
}
