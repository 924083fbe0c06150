// Package delta gathers the facts that a plan is decided from, and carries the decision out in
// Snowflake. `run`, `verify`, `plan` and `doctor` all go through it, so they cannot disagree.
package delta

import (
	"cmp"
	"context"
	"sync"
	"time"

	"snowferry/shared/config"
	"snowferry/shared/job"
	"snowferry/shared/plan"
	"snowferry/shared/snowflake"
	"snowferry/shared/stack"
	"snowferry/shared/teradata"
	"snowferry/shared/usage"
)

// Databases is a session with each of the two.
type Databases struct {
	Stack  *stack.Stack
	Config *config.Config
	Source *snowflake.Session
	Target *teradata.Session
}

// both works in the two databases at once, and reports Snowflake's failure first.
func both(inSource, inTarget func() error) error {
	var ofTarget error
	var group sync.WaitGroup
	group.Go(func() { ofTarget = inTarget() })
	ofSource := inSource()
	group.Wait()
	return cmp.Or(ofSource, ofTarget)
}

// Open signs in to both.
func Open(ctx context.Context, st *stack.Stack, cfg *config.Config, table config.Table, label usage.Label) (*Databases, error) {
	d := &Databases{Stack: st, Config: cfg}
	err := both(func() (err error) {
		d.Source, err = snowflake.Open(ctx, st, cfg.Snowflake, table.Warehouse, label)
		return err
	}, func() (err error) {
		d.Target, err = teradata.Open(ctx, st, cfg.Teradata, label)
		return err
	})
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// Close ends the sessions.
func (d *Databases) Close() {
	if d.Source != nil {
		d.Source.Close()
	}
	if d.Target != nil {
		d.Target.Close()
	}
}

// Survey reads both catalogs. It scans nothing and wakes no warehouse.
func (d *Databases) Survey(ctx context.Context, table config.Table, request plan.Request, recorded *job.InSync) (plan.Facts, error) {
	cfg := d.Config
	facts := plan.Facts{
		Now: d.Stack.Now(), Table: table, Request: request, Work: plan.NewWork(cfg, d.Stack.ID, table.Target),
		Site: plan.Site{Snowflake: cfg.Snowflake, Teradata: cfg.Teradata, HideKeys: cfg.HideKeys, Bucket: d.Stack.Bucket},
	}
	if recorded != nil && recorded.Target == table.Target.Canonical() {
		facts.Recorded = recorded
	}
	var source plan.SourceFacts
	err := both(func() (err error) {
		source, err = d.Source.Describe(ctx, table, d.Stack.ClockMargin)
		return err
	}, func() error { return d.Target.Survey(ctx, &facts, cfg.Dimensions(table)) })
	facts.Source = source
	return facts, err
}

// Check binds a table and has Teradata compile its SQL, as a run does before it touches anything.
// After a failure the plan is nil, or holds what was bound by then.
func (d *Databases) Check(ctx context.Context, table config.Table, request plan.Request, recorded *job.InSync) (*plan.Plan, error) {
	facts, err := d.Survey(ctx, table, request, recorded)
	if err != nil {
		return nil, err
	}
	p, err := plan.Bind(facts)
	if err != nil {
		return p, err
	}
	if err := d.Target.ReadConstraints(ctx, p); err != nil {
		return p, err
	}
	p.Claim = plan.Attempt()
	return p, d.Target.TrySQL(ctx, p)
}

// Instant chooses a moment by Snowflake's clock that follows every commit in the tokens which were
// read at tokenRead, and that no commit still to come can be stamped with.
func (d *Databases) Instant(ctx context.Context, tokenRead time.Time) (time.Time, error) {
	// The clock is cut to milliseconds.
	margin := d.Stack.ClockMargin + time.Millisecond
	select {
	case <-time.After(time.Until(tokenRead.Add(2 * margin))):
	case <-ctx.Done():
		return time.Time{}, ctx.Err()
	}
	_, now, err := d.Source.Tokens(ctx)
	return now.Add(-margin), err
}
