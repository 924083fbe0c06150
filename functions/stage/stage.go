// Package stage loads the change set into Teradata batch by batch, keeps the rows that differ from the
// target's, and checks the whole change. It only reads the target.
package stage

import (
	"cmp"
	"context"
	"fmt"

	"github.com/aws/aws-lambda-go/lambda"

	"snowferry/shared/fault"
	"snowferry/shared/job"
	"snowferry/shared/plan"
	"snowferry/shared/stack"
	"snowferry/shared/step"
	"snowferry/shared/teradata"
)

// Handler serves the stage state.
func Handler(st *stack.Stack) lambda.Handler {
	return step.Handler(st, func(ctx context.Context, call *step.Call) (step.Worker, error) {
		target, err := teradata.Open(ctx, call.Stack, call.Config.Teradata, call.Label())
		return &worker{Call: call, target: target}, err
	})
}

type worker struct {
	*step.Call
	target *teradata.Session
	plan   *plan.Plan
}

func (w *worker) Close() { w.target.Close() }

func (w *worker) Work(ctx context.Context) (result job.Result, err error) {
	if w.Job.Phase == job.CompareLegacy {
		return w.compareLegacy(ctx)
	}
	if w.plan == nil {
		if w.plan, err = w.Plan(ctx); err != nil {
			return "", err
		}
	}
	switch w.Job.Phase {
	case job.Compare:
		result, err = w.compare(ctx)
	case job.FindOrphans:
		result, err = w.findOrphans(ctx)
	case job.Relink:
		result, err = w.relink(ctx)
	case job.Check:
		result, err = w.check(ctx)
	default:
		err = fmt.Errorf("stage has no phase %s", w.Job.Phase)
	}
	if kind := fault.KindOf(err); kind == fault.Data || kind == fault.Schema || kind == fault.DeleteGuard {
		// Only a new change set can pass. If dropping fails, the next claim does it.
		_ = w.target.Drop(ctx, w.plan.ClaimTables()...)
		_ = w.Stack.Objects.Clear(ctx, w.plan.Work.Folders(w.plan.Claim)...)
	}
	return result, teradata.Vanished(err)
}

// compare stages the next batch, if the change set has one.
func (w *worker) compare(ctx context.Context) (job.Result, error) {
	p, progress := w.plan, &w.Job.Progress
	manifest, err := w.Manifest(ctx)
	if err != nil {
		return "", err
	}
	if len(manifest.Batches) > 0 {
		w.Job.Outcome.Load = p.LoadMethod()
	}
	if p.Direct {
		return job.Ended, nil
	}
	if progress.Batch == 0 {
		progress.LastKey = p.LastKey()
		if err := w.target.CreateWorkTables(ctx, p); err != nil {
			return "", err
		}
	}
	if progress.Batch < len(manifest.Batches) {
		stage := teradata.Stage{Plan: p, Batch: manifest.Batches[progress.Batch], Number: progress.Batch, Attempt: plan.Attempt()}
		err := w.compareBatch(ctx, stage)
		if dropping := w.target.Drop(ctx, stage.Tables(err != nil, progress.Batch+1 < len(manifest.Batches))...); err != nil || dropping != nil {
			return "", cmp.Or(err, dropping)
		}
		progress.Batch++
	}
	switch {
	case progress.Batch < len(manifest.Batches):
		return job.More, nil
	case !(plan.Tally{Sum: plan.Sum(progress.HashSum)}).Equal(plan.Tally{Sum: p.Changes.Rows.Sum}):
		return "", fault.Stale.Errorf("the rows that were unloaded are not those that were found at the same instant: check that no policy or session setting makes the source read differently from one scan to the next")
	case p.Whole():
		return job.EveryRowCompared, nil
	}
	return job.Ended, nil
}

func (w *worker) compareBatch(ctx context.Context, stage teradata.Stage) error {
	p, progress := w.plan, &w.Job.Progress
	staged, err := w.target.Load(ctx, stage, w.Stack.Objects.Open)
	if err == nil && staged.Records != stage.Batch.Rows {
		err = p.Skipped(stage.Batch, staged.Records)
	}
	if err != nil {
		return w.ExplainStaging(ctx, stage.Batch, err)
	}
	if p.Request.Purpose != plan.Verify {
		if err := p.CheckClaim(staged.Claim); err != nil {
			return err
		}
	}
	if err := w.setAside(ctx, stage, staged); err != nil {
		return err
	}
	compared, err := w.target.Compare(ctx, stage, progress.LastKey)
	if err != nil {
		return err
	}
	if compared.Repeats > 0 && !p.Whole() {
		return w.otherWriter("has a key more than once")
	}
	progress.LastKey = compared.LastKey
	progress.HashSum = staged.HashSum.Plus(plan.Sum(progress.HashSum)).String()
	return nil
}

// setAside takes the rows that cannot be loaded out of the stage, or refuses them if there are more than max_rejects.
func (w *worker) setAside(ctx context.Context, stage teradata.Stage, staged teradata.Staged) error {
	p := w.plan
	refuse := func(rows int64) error {
		return fault.Data.Errorf("%d rows cannot be loaded into %s, more than max_rejects (%d), so nothing was written: correct the source, or raise max_rejects", rows, p.Table.Target, p.Table.MaxRejects)
	}
	for i, rule := range p.TargetRules() {
		if staged.Broken[i] == 0 {
			continue
		}
		rows, keys, err := w.target.BrokenRows(ctx, stage, rule)
		if err != nil {
			return err
		}
		if rows > 0 {
			refuse = func(rows int64) error { return p.Refuse(rule, p.DescribeKeys(keys), rows) }
		}
		if rows > p.Table.MaxRejects {
			return refuse(rows)
		}
	}
	rejected, err := w.target.SetAside(ctx, stage, staged)
	switch {
	case err != nil || rejected == p.Changes.Rejected:
		return err
	case rejected > p.Table.MaxRejects:
		return refuse(rejected)
	}
	p.Changes.Rejected = rejected
	return w.SavePlan(ctx, p)
}

// otherWriter starts the table again, to compare every row.
func (w *worker) otherWriter(evidence string) error {
	w.Job.Recovery.OtherWriter = true
	return fault.Stale.Errorf("another writer is changing %s, which %s: stop it for the length of a run", w.Table.Target, evidence)
}

// findOrphans reads the next slice of the target. After the last it adds the unknown members that the target lacks.
func (w *worker) findOrphans(ctx context.Context) (job.Result, error) {
	p := w.plan
	if p.Pass.Next.Of == 0 {
		p.Pass.Next = p.FirstSlice(p.Target.Rows)
	}
	if slice := p.Pass.Next; !slice.Done() {
		if err := w.target.FindOrphans(ctx, p, slice); err != nil {
			return "", err
		}
		if p.Request.Purpose == plan.Verify {
			totals, err := w.target.Totals(ctx, p, slice)
			if err != nil {
				return "", err
			}
			p.Pass.Subtract(totals)
		}
		p.Pass.Next.Number++
		if err := w.SavePlan(ctx, p); err != nil || !p.Pass.Next.Done() {
			return job.More, err
		}
	}
	return job.Ended, w.target.AddUnknownMembers(ctx, p, p.Changes.Batches+p.Pass.Next.Of)
}

// relink plans afresh from the target as it now is, under the same claim.
func (w *worker) relink(ctx context.Context) (_ job.Result, err error) {
	facts := w.plan.ForRelink()
	if err := w.target.Survey(ctx, &facts, w.Config.Dimensions(w.Table)); err != nil {
		return "", err
	}
	if err := w.plan.CheckClaim(facts.Ledger); err != nil {
		return "", err
	}
	p, err := plan.Bind(facts)
	if err != nil {
		return "", err
	}
	if err := w.target.ReadConstraints(ctx, p); err != nil {
		return "", err
	}
	p.Claim = w.plan.Claim
	w.plan = p
	if err := cmp.Or(w.SavePlan(ctx, p), w.target.CreateWorkTables(ctx, p)); err != nil {
		return "", err
	}
	return job.Ended, w.target.FindRelinks(ctx, p)
}

// check judges the whole change.
func (w *worker) check(ctx context.Context) (job.Result, error) {
	p := w.plan
	if p.Direct {
		return job.Ended, nil
	}
	summary, err := w.target.Check(ctx, p)
	switch {
	case err != nil:
		return "", err
	case p.Request.Purpose == plan.Verify:
		return w.report(ctx, summary)
	case summary.Has(plan.Lost):
		return "", w.otherWriter("lacks a row that the last run left")
	}
	if objection := p.Object(summary); objection != nil {
		return "", w.target.Refuse(ctx, p, objection)
	}
	if p.BrokenReference, err = w.target.FindBrokenReference(ctx, p, summary); err != nil {
		return "", err
	}
	p.Checked = summary
	// Apply may have to take the checksum again, in a pass that starts afresh.
	p.Pass = plan.Pass{}
	err = w.SavePlan(ctx, p)
	w.Job.Progress.Staged = err == nil
	return job.Ended, err
}
