package apply

import (
	"context"

	"snowferry/shared/fault"
	"snowferry/shared/plan"
	"snowferry/shared/teradata"
)

// source is where a transaction takes its rows from.
type source interface {
	// next counts the whole change, and gives the parts that follow those which the ledger records, with their statements.
	next(w *worker, fence teradata.Fence) (total plan.Summary, parts plan.Transaction, statements []string)
	// miscounted is the failure of a transaction after which the target has so many rows too many.
	miscounted(ctx context.Context, w *worker, surplus int64) error
}

// changeTable is the usual source: the rows that stage has checked.
type changeTable struct{}

func (changeTable) next(w *worker, fence teradata.Fence) (plan.Summary, plan.Transaction, []string) {
	parts := w.plan.NextTransaction(w.plan.Checked, fence.Ledger.NextPart, w.Job.Recovery.Splits)
	return w.plan.Checked, parts, teradata.WriteStatements(w.plan, parts, fence.Ledger.Version+1)
}

func (changeTable) miscounted(_ context.Context, w *worker, surplus int64) error {
	w.Job.Recovery.OtherWriter = true
	return fault.Stale.Errorf("another writer, or a trigger, is changing %s, whose row count is off by %d: stop it for the length of a run", w.Table.Target, surplus)
}

// nothing is the source of an empty change set, which moves only the ledger.
type nothing struct{ changeTable }

func (nothing) next(*worker, teradata.Fence) (plan.Summary, plan.Transaction, []string) {
	return nil, plan.Transaction{Last: true}, nil
}

// directBatch is one batch of files on its way straight into a new target.
type directBatch struct {
	target   *teradata.Session
	manifest *plan.Manifest
	// stage has no files if every batch has been written.
	stage teradata.Stage
}

// openDirect lays a foreign table over the batch that the ledger says is next. That is DDL, so it comes before the transaction.
func (w *worker) openDirect(ctx context.Context) (*directBatch, error) {
	manifest, err := w.Manifest(ctx)
	if err != nil {
		return nil, err
	}
	ledger, err := w.target.ReadEntry(ctx, w.plan)
	if err != nil {
		return nil, err
	}
	direct := &directBatch{w.target, manifest, teradata.Stage{Plan: w.plan, Number: ledger.NextPart, Attempt: plan.Attempt()}}
	if ledger.Claim != w.plan.Claim || ledger.HasWritten(w.plan) || len(manifest.Batches) == 0 {
		return direct, nil
	}
	direct.stage.Batch = manifest.Batches[ledger.NextPart]
	return direct, w.target.OpenFiles(ctx, direct.stage)
}

// close leaves a foreign table that it cannot drop to the last transaction's tidying, or to the next claim's.
func (d *directBatch) close(ctx context.Context) {
	if d.stage.Batch.Rows > 0 {
		_ = d.target.Drop(ctx, d.stage.Foreign())
	}
}

func (d *directBatch) next(w *worker, fence teradata.Fence) (plan.Summary, plan.Transaction, []string) {
	total, number := w.plan.DirectSummary(d.manifest), d.stage.Number
	if fence.Ledger.NextPart != number {
		// An earlier attempt has committed the batch while this one waited for the ledger.
		return total, plan.Transaction{End: fence.Ledger.NextPart}, nil
	}
	if len(total) == 0 {
		return nil, plan.Transaction{Last: true}, nil
	}
	parts := plan.Transaction{Summary: total[number : number+1], First: number, End: number + 1, Last: number+1 == len(total)}
	return total, parts, []string{d.stage.InsertDirect(total[number].HighestKey - total[number].Rows)}
}

func (d *directBatch) miscounted(ctx context.Context, w *worker, surplus int64) error {
	if surplus > 0 || d.stage.Batch.Rows+surplus < 0 {
		return changeTable{}.miscounted(ctx, w, surplus)
	}
	return w.ExplainStaging(ctx, d.stage.Batch, w.plan.Skipped(d.stage.Batch, d.stage.Batch.Rows+surplus))
}
