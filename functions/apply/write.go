package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"snowferry/shared/column"
	"snowferry/shared/fault"
	"snowferry/shared/job"
	"snowferry/shared/plan"
	"snowferry/shared/teradata"
)

const (
	// The write lock is asked for without waiting, again and again. After politeWait the request joins the
	// queue, where it holds up later readers, for longestQueue at most.
	politeWait   = 10 * time.Minute
	longestQueue = 2 * time.Minute
)

// write commits the next transaction. The ledger says which that is, so it does not matter which attempt committed the last.
func (w *worker) write(ctx context.Context) (job.Result, error) {
	if err := w.alter(ctx); err != nil {
		return "", err
	}
	// Waiting in a function costs more than waiting in the state machine, and takes time from the transaction.
	deadline, _ := ctx.Deadline()
	yieldAt := time.Now().Add(min(time.Minute, time.Until(deadline)/10))
	progress := &w.Job.Progress
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, 5*time.Second) {
		queue := !progress.LockWantedSince.IsZero() && w.Stack.Now().Sub(progress.LockWantedSince) > politeWait
		fence, err := w.commit(ctx, queue)
		if err == nil {
			progress.LockWantedSince = time.Time{}
			return w.proceed(ctx, fence)
		}
		if teradata.Code(err) != teradata.CodeLocked {
			return "", w.explain(ctx, err)
		}
		progress.LockWantedSince = cmp.Or(progress.LockWantedSince, w.Stack.Now())
		if time.Now().Add(pause).After(yieldAt) {
			return job.Waiting, nil
		}
		time.Sleep(pause)
	}
}

// alter runs the plan's DDL, before its first transaction and outside any.
func (w *worker) alter(ctx context.Context) error {
	p := w.plan
	if len(p.Altered()) == 0 || w.Job.Progress.Committed {
		return nil
	}
	var before plan.Entry
	err := w.target.Fenced(ctx, p, false, func(fence teradata.Fence) error {
		before = fence.Ledger
		return nil
	})
	if err != nil || before.Begun == before.Claimed {
		return err
	}
	// A table that has appeared while the execution stood still is someone else's, however like the plan's it is.
	described, err := w.target.Alter(ctx, p, p.Target.Exists() || !w.Redriven())
	if err != nil {
		return err
	}
	_, err = w.target.SaveEntry(ctx, p, before, before.WithDDL(p, described))
	return err
}

// commit returns the fence as it stands after the transaction.
func (w *worker) commit(ctx context.Context, queue bool) (after teradata.Fence, err error) {
	p, changes := w.plan, source(changeTable{})
	switch {
	case p.Direct:
		direct, err := w.openDirect(ctx)
		if err != nil {
			return after, err
		}
		defer direct.close(ctx)
		changes = direct
	case !w.Job.Progress.Staged:
		changes = nothing{}
	}
	err = w.target.Fenced(ctx, p, w.Job.Progress.Staged, func(fence teradata.Fence) error {
		after = fence
		if fence.Ledger.HasWritten(p) {
			return nil
		}
		if w.Job.Progress.Staged && fence.Changes != p.Checked.Rows() {
			return fault.Stale.Errorf("work table %s no longer holds the rows that were checked: keep other jobs out of the work database", p.ChangeTable())
		}
		total, parts, statements := changes.next(w, fence)
		if len(statements) > 0 {
			if err := w.lock(ctx, queue); err != nil {
				return err
			}
		}
		next := fence.Ledger.WithWrite(p, parts.Summary, total, parts.End)
		if parts.Last {
			next = next.WithFinish(p, total)
		}
		written, err := w.target.Write(ctx, p, teradata.Commit{Parts: parts, Statements: statements, Before: fence.Ledger, After: next})
		if err != nil {
			return err
		}
		after.Ledger = written.Ledger
		return w.checkWritten(ctx, changes, written)
	})
	return after, err
}

func (w *worker) lock(ctx context.Context, queue bool) error {
	if !queue {
		return w.target.Exec(ctx, teradata.LockTarget(w.plan, false))
	}
	deadline, _ := ctx.Deadline()
	bounded, cancel := context.WithTimeout(ctx, min(longestQueue, time.Until(deadline)/4))
	defer cancel()
	err := w.target.Exec(bounded, teradata.LockTarget(w.plan, true))
	if err != nil && errors.Is(bounded.Err(), context.DeadlineExceeded) {
		return fault.Transient.Errorf("another session has held a lock on %s for over %.0f minutes: end it, or have long reports read with LOCKING FOR ACCESS", w.Table.Target, politeWait.Minutes())
	}
	return err
}

// checkWritten undoes a transaction that has not left the target as the ledger is about to say.
func (w *worker) checkWritten(ctx context.Context, changes source, written teradata.Written) error {
	if written.SharedKeys > 0 {
		w.Job.Recovery.IdentityBehind = true
		return fault.Stale.Errorf("the identity of %s has given a new row a number that is in use", w.Table.Target)
	}
	if expected := written.Ledger.TargetRows; written.Rows != expected {
		return changes.miscounted(ctx, w, written.Rows-expected)
	}
	return nil
}

// explain decides whether starting again may cure what Teradata refused.
func (w *worker) explain(ctx context.Context, err error) error {
	p := w.plan
	if key, _ := p.The(plan.SurrogateKey); teradata.NotUnique(err) && key.Identity == column.ByDefault && !p.IdentityBehind {
		w.Job.Recovery.IdentityBehind = true
		return fault.Stale.Errorf("%w", err)
	}
	if teradata.NotUnique(err) && len(p.Target.UniqueJoinIndexes) > 0 {
		return w.target.BlameJoinIndex(ctx, p, err)
	}
	if teradata.BreaksForeignKey(err) && p.BrokenReference != "" {
		return fmt.Errorf("in %s, %s: %w", p.Table.Target, p.BrokenReference, err)
	}
	return teradata.Vanished(err)
}

// proceed decides what follows a committed transaction.
func (w *worker) proceed(ctx context.Context, fence teradata.Fence) (job.Result, error) {
	p, ledger, progress := w.plan, fence.Ledger, &w.Job.Progress
	w.Job.Outcome.Changes = ledger.Changes
	if !ledger.HasWritten(p) {
		progress.Committed = true
		return job.More, nil
	}
	progress.Committed = false
	progress.Staged = false
	inherited, _ := p.InheritedFingerprints()
	for _, name := range fence.WorkTables {
		// These include the tables of attempts that crashed, whose names no payload holds.
		if table := p.Work.Named(name); table == inherited || strings.HasPrefix(name, p.Work.Table(p.Claim).Name) {
			if err := w.target.Drop(ctx, table); err != nil {
				return "", err
			}
		}
	}
	w.collectStatistics(ctx, ledger)
	return w.Settled(p, ledger), nil
}

// collectStatistics follows a big change. The rows are right without it, so its failure is only a warning.
func (w *worker) collectStatistics(ctx context.Context, ledger plan.Entry) {
	if w.plan.Request.Purpose == plan.Relink || !plan.WorthStatistics(ledger.Changed(), ledger.TargetRows) {
		return
	}
	// An adopted target may have no statistics to refresh, which is its DBA's choice.
	if err := w.target.Exec(ctx, teradata.CollectStatistics(w.plan)); err != nil && w.plan.Made {
		w.Job.Outcome.Warn("statistics were not collected: " + err.Error())
	}
}
