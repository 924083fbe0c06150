package stage

import (
	"context"
	"encoding/json"

	"snowferry/shared/config"
	"snowferry/shared/fault"
	"snowferry/shared/job"
	"snowferry/shared/plan"
)

// listBytes keeps two verifications, with their lists, far inside a payload.
const listBytes = 24 << 10

// report ends a verification with what the change table holds.
func (w *worker) report(ctx context.Context, summary plan.Summary) (_ job.Result, err error) {
	p := w.plan
	found := &job.Verification{AsOf: p.Snapshot.Instant, DryRun: !p.Adopted(), Tallies: summary.Differences(), Totals: p.Unbalanced()}
	found.SourceRows = p.Changes.Source.Rows
	found.TargetRows = p.Target.Rows
	found.Pending = p.Changes.Pending
	if found.Rows() == 0 {
		// The rows agree with what was staged, so any totals that differ are of values that changed on their way there.
		found.Columns = found.Totals
	} else if found.Keys, found.Columns, err = w.target.Differences(ctx, p); err != nil {
		return "", err
	}
	// The lease keeps loads out, but a failed execution loses it.
	ledger, err := w.target.ReadEntry(ctx, p)
	if err != nil {
		return "", err
	}
	if err := w.target.Drop(ctx, p.ClaimTables()...); err != nil {
		return "", err
	}
	if err := w.Stack.Objects.Clear(ctx, p.Work.Folders(p.Claim)...); err != nil {
		return "", err
	}
	if ledger.Begun != p.Ledger.Begun || ledger.NextPart != p.Ledger.NextPart || ledger.Linked != p.Ledger.Linked {
		return "", fault.Stale.Errorf("%s was loaded while it was being verified: verify it between runs", p.Table.Target)
	}
	return w.Job.Verified(shortened(found)), nil
}

func shortened(found *job.Verification) *job.Verification {
	found.Keys = within(found.Keys[:min(len(found.Keys), plan.KeysInReport)], listBytes)
	found.Columns = within(found.Columns, listBytes)
	found.Totals = within(found.Totals, listBytes/2)
	found.Aside = within(found.Aside, listBytes/2)
	return found
}

// within returns the leading items that fit so many bytes of JSON.
func within[T any](items []T, bytes int) []T {
	for i, item := range items {
		text, _ := json.Marshal(item) // Text always can be.
		if bytes -= len(text) + 1; bytes < 0 {
			return items[:i]
		}
	}
	return items
}

// compareLegacy compares the next slice of the target with the legacy job's table of the same name.
func (w *worker) compareLegacy(ctx context.Context) (job.Result, error) {
	legacy, err := w.target.PairLegacy(ctx, w.Config, w.Table, config.TargetName{Database: w.Job.Verify.Against, Name: w.Table.Target.Name})
	if err != nil {
		return "", err
	}
	progress, outcome := &w.Job.Progress, &w.Job.Outcome
	if outcome.Verification == nil {
		outcome.Verification = legacy.Start()
		outcome.Warn(legacy.Warnings...)
		progress.Slices = legacy.Slices(w.Table.BatchRows, w.Job.Recovery.Splits)
	}
	found := *outcome.Verification
	if !found.NoTarget {
		if err := w.target.CompareLegacy(ctx, legacy, plan.Slice{Number: progress.Batch, Of: progress.Slices}, &found); err != nil {
			return "", err
		}
	}
	outcome.Verification = shortened(&found)
	if progress.Batch++; progress.Batch < progress.Slices {
		return job.More, nil
	}
	found.CleanCycles, err = w.Stack.State.CountCycle(ctx, w.Table, w.Job.Verify.Against, found.Status() == job.Equal)
	return job.Complete, err
}
