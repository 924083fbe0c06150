// Package computedelta is a table's first step. It claims the ledger, pins an instant of the source,
// and finds and proves the whole change set, or that there is none.
package computedelta

import (
	"cmp"
	"context"
	"time"

	"github.com/aws/aws-lambda-go/lambda"

	"snowferry/shared/delta"
	"snowferry/shared/fault"
	"snowferry/shared/job"
	"snowferry/shared/plan"
	"snowferry/shared/snowflake"
	"snowferry/shared/stack"
	"snowferry/shared/state"
	"snowferry/shared/step"
)

// Handler serves the compute-delta state.
func Handler(st *stack.Stack) lambda.Handler {
	return step.Handler(st, func(_ context.Context, call *step.Call) (step.Worker, error) { return &worker{Call: call}, nil })
}

// worker is one call. It is also the delta.Setting of a run.
type worker struct {
	*step.Call
	snowflake.Durable
	databases *delta.Databases
	// shared is the instant of the table's group, if it has one. tokenRead is when its own token was read.
	shared    *state.SharedInstant
	tokenRead time.Time
}

func (w *worker) Close() {
	if w.databases != nil {
		w.databases.Close()
	}
}

func (w *worker) Work(ctx context.Context) (_ job.Result, err error) {
	if w.Job.Comparing() {
		w.Job.Outcome.Verification = nil
		if w.Job.Verify.Against != "" {
			return job.AgainstLegacy, nil
		}
	}
	if w.databases, err = delta.Open(ctx, w.Stack, w.Config, w.Table, w.Label()); err != nil {
		return "", err
	}
	p, err := w.startOrResume(ctx)
	if err != nil {
		return "", err
	}
	w.Durable = snowflake.Durable{Session: w.databases.Source, Plan: p}
	if p.Request.Purpose == plan.Verify && !p.Target.Exists() {
		return w.verifyMissingTarget(ctx, p)
	}
	result, err := w.databases.Find(ctx, p, w)
	if err == nil && result == job.Ended {
		result, err = w.conclude(ctx, p)
	}
	if err != nil {
		return "", w.abandon(ctx, p, err)
	}
	w.Job.Progress.Scanning = result == job.Waiting
	if result == job.Complete {
		return result, nil
	}
	return result, w.SavePlan(ctx, p)
}

func (w *worker) purpose() plan.Purpose {
	switch {
	case w.Job.Comparing():
		return plan.Verify
	case w.Job.Reload:
		return plan.Reload
	case w.Job.Repairing:
		return plan.Repair
	}
	return plan.Load
}

func (w *worker) claimant() plan.Claimant {
	return plan.Claimant{Execution: w.Execution.Name, RunStarted: w.Job.RunStarted}
}

// startOrResume binds a new plan, or reads the one that an earlier call has left unfinished.
func (w *worker) startOrResume(ctx context.Context) (p *plan.Plan, err error) {
	if w.shared, err = w.sharedInstant(ctx); err != nil {
		return nil, err
	}
	if w.Job.Progress.Claim != "" {
		return w.Call.Plan(ctx)
	}
	request := plan.Request{Purpose: w.purpose(), AllowDeletes: w.Job.AllowDeletes, Recovery: w.Job.Recovery}
	facts, err := w.databases.Survey(ctx, w.Table, request, w.Before.InSync)
	if err != nil {
		return nil, err
	}
	w.tokenRead = time.Now()
	if request.Purpose != plan.Verify && facts.Ledger.Overtakes(w.claimant()) {
		return nil, plan.ErrOvertaken
	}
	if p, err = plan.Bind(facts); err != nil {
		return nil, err
	}
	p.Claim = plan.Attempt()
	if err := p.CheckDimensions(); err != nil || !p.HasUntriedSQL() {
		return p, err
	}
	return p, w.databases.Target.TrySQL(ctx, p)
}

// conclude follows a finished search.
func (w *worker) conclude(ctx context.Context, p *plan.Plan) (job.Result, error) {
	outcome := &w.Job.Outcome
	outcome.Warn(p.Warnings...)
	if p.Request.Purpose == plan.Verify {
		return w.beginVerification(ctx, p)
	}
	if p.Method == job.ByToken {
		outcome.Method = cmp.Or(outcome.Method, p.Method)
		return w.skip(ctx, p)
	}
	outcome.Method = p.Method
	outcome.Missed = p.Changes.Missed
	p.Queries = nil
	if err := w.databases.Source.Drop(ctx, p.SourceLeftovers...); err != nil {
		return "", err
	}
	if err := w.databases.Target.CreateLastingTables(ctx, p); err != nil {
		return "", err
	}
	// The log must lose the sets that were never begun before the ledger comes to vouch for their numbers.
	if p.Whole() || p.Changes.Size() > 0 || p.Fingerprints.UnbegunRows > 0 {
		return job.Ended, nil
	}
	return job.NoRows, w.databases.Source.Drop(ctx, p.SourceTables()...)
}

// abandon drops the plan's tables in Snowflake after a failure that no retry will cure. If that fails too, the next run does it.
func (w *worker) abandon(ctx context.Context, p *plan.Plan, cause error) error {
	if p.Snapshot != nil && !fault.KindOf(cause).Retryable() {
		_ = w.databases.Source.Drop(ctx, p.SourceTables()...)
	}
	return cause
}
