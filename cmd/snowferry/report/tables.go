package report

import (
	"cmp"
	"slices"
	"time"

	"snowferry/shared/config"
	"snowferry/shared/fault"
	"snowferry/shared/job"
	"snowferry/shared/state"
)

// proofOverdue is a day past the week within which every table gets a full proof.
const proofOverdue = 8 * 24 * time.Hour

var methodNames = map[job.Method]string{
	job.ByToken: "unchanged", job.ByChanges: "change tracking", job.ByCursor: "cursor",
	job.ByProof: "proof", job.ByFullRead: "every row",
}

type tableRow struct {
	Name, Rows, Changed, Method string
	State                       state.Condition
	Checked, Proved             string
	ProofOverdue, Frozen        bool
	Rejected, Unmatched         int64
	// Cycles is how far a parallel run has come.
	Cycles string
	Ready  bool

	checked time.Time
}

// bad is the class of a state that calls for action.
const bad = "bad"

// Class names the state's colour.
func (r tableRow) Class() string {
	switch r.State {
	case state.Failed, state.FailedAndPaused, state.Stale:
		return bad
	case state.InSync:
		return "good"
	}
	return "warn"
}

// tableRows lists the configured tables: those that need attention first, then the stalest.
func (f *Facts) tableRows() []tableRow {
	var rows []tableRow
	for i, table := range f.Books.Config.Tables {
		known := f.Tables[i]
		row := tableRow{
			Name: table.Name, State: known.Condition(f.Now, f.Books.Config.StaleAfterOf(table)), Frozen: table.SchemaChanges == config.FreezeSchema,
			Checked: ago(known.CheckedAt, f.Now), Proved: "never", checked: known.CheckedAt.Truncate(time.Hour),
		}
		cycles := known.CleanCycles(table.Target)
		row.Cycles = state.DescribeCycles(cycles)
		row.Ready = state.ReadyForCutover(cycles)
		if known.InSync != nil {
			row.Rows = count(known.InSync.Rows)
			row.Proved = ago(known.InSync.ProvedAt, f.Now)
			row.Rejected = known.InSync.Rejected
			row.Unmatched = known.InSync.Unmatched
			row.ProofOverdue = f.Now.Sub(known.InSync.ProvedAt) > proofOverdue
		}
		if known.Last != nil {
			row.Changed = count(known.Last.Changed())
			row.Method = methodNames[known.Last.Method]
		}
		rows = append(rows, row)
	}
	urgency := state.ConditionsByUrgency()
	slices.SortStableFunc(rows, func(a, b tableRow) int {
		return cmp.Or(slices.Index(urgency, a.State)-slices.Index(urgency, b.State), a.checked.Compare(b.checked))
	})
	return rows
}

type failure struct {
	Table, When, Message, Remedy, Command string
	Step                                  job.Step
}

func (f *Facts) failures() []failure {
	var failures []failure
	for i, table := range f.Books.Config.Tables {
		last := f.Tables[i].Last
		if last == nil || last.Status != job.Failed || last.Failure == nil {
			continue
		}
		found := failure{
			Table: table.Name, Step: last.Failure.Step, When: ago(last.Ended, f.Now), Message: last.Failure.Message,
			Remedy: "Once that is mended, resume with", Command: "snowferry redrive " + last.Run,
		}
		switch kind := last.Failure.Kind; {
		case kind == fault.DeleteGuard:
			found.Remedy = "If the deletes are meant, allow them once with"
			found.Command = "snowferry run --allow-deletes " + table.Name
		case kind.Retryable():
			found.Remedy = "This may pass by itself. Resume with"
		}
		failures = append(failures, found)
	}
	return failures
}
