package computedelta

import (
	"context"
	"time"

	"snowferry/shared/config"
	"snowferry/shared/job"
	"snowferry/shared/plan"
	"snowferry/shared/state"
	"snowferry/shared/teradata"
)

// Begin takes the ledger, clears what earlier attempts left, and only then chooses the instant.
func (w *worker) Begin(ctx context.Context, p *plan.Plan) (plan.Snapshot, error) {
	if p.Request.Purpose != plan.Verify {
		if err := w.claim(ctx, p, p.Ledger.WithClaim(p, w.claimant())); err != nil {
			return plan.Snapshot{}, err
		}
		if err := w.recordLackingColumns(ctx, p); err != nil {
			return plan.Snapshot{}, err
		}
	}
	if w.shared != nil {
		if snapshot, usable := p.SharedSnapshot(w.shared.At, w.shared.Tokens[w.Table.Name]); usable {
			return snapshot, nil
		}
	}
	if p.Source.Token.Value == "" {
		w.tokenRead = time.Time{}
	}
	instant, err := w.databases.Instant(ctx, w.tokenRead)
	return p.SnapshotAt(instant), err
}

func (w *worker) claim(ctx context.Context, p *plan.Plan, claimed plan.Entry) (err error) {
	target := w.databases.Target
	if !p.Target.Installed {
		if err := target.Install(ctx, p.Work); err != nil {
			return err
		}
	}
	leftovers := p.Leftovers()
	untidy := w.Before.Lease != nil || w.Job.Recovery != (job.Recovery{}) || w.Job.Repairing || len(leftovers) > 0 || p.Ledger.Exists() && !p.Ledger.InSync
	if p.Ledger, err = target.SaveEntry(ctx, p, p.Ledger, claimed); err != nil {
		return err
	}
	if err := target.Drop(ctx, leftovers...); err != nil || !untidy {
		return err
	}
	return w.Stack.Objects.Clear(ctx, p.Work.Folders("")...)
}

func (w *worker) recordLackingColumns(ctx context.Context, p *plan.Plan) error {
	shape, changed := p.ShapeBeforeAdding()
	if !changed {
		return nil
	}
	target := w.databases.Target
	err := target.Fenced(ctx, p, false, func(teradata.Fence) error { return target.SaveShape(ctx, p, shape) })
	p.Target.Shape = shape
	return err
}

// skip ends the work on a source that has not changed.
func (w *worker) skip(ctx context.Context, p *plan.Plan) (job.Result, error) {
	until := p.Source.Token.Covers
	if w.shared != nil {
		// The token was read after that instant, so the target equals the source there too.
		until = w.shared.At
	}
	if err := w.claim(ctx, p, p.Ledger.WithClaim(p, w.claimant()).WithSourceUnchanged(p, until)); err != nil {
		return "", err
	}
	if w.Before.Lease != nil {
		if err := w.dropSourceLeftovers(ctx, p); err != nil {
			return "", err
		}
	}
	result := w.Settled(p, p.Ledger)
	if result == job.Complete {
		return result, nil
	}
	return result, w.databases.Target.CreateLastingTables(ctx, p)
}

func (w *worker) dropSourceLeftovers(ctx context.Context, p *plan.Plan) error {
	leftovers, _, err := w.databases.Source.Leftovers(ctx, p)
	if err != nil {
		return err
	}
	return w.databases.Source.Drop(ctx, leftovers...)
}

// sharedInstant returns the instant at which the run reads the tables that are related to this one, or nil if there are none.
// It comes before the table's own token is read, so that an unchanged token shows the table to be unchanged at that instant.
func (w *worker) sharedInstant(ctx context.Context) (*state.SharedInstant, error) {
	related := w.Config.Related(w.Table.Name)
	if len(related) < 2 || w.Job.Verify != nil {
		return nil, nil
	}
	shared, err := w.Stack.State.SharedInstant(ctx, w.Job.Run, w.Job.RunStarted, related[0].Name, func() (state.SharedInstant, error) {
		var names []string
		var sources []config.SourceName
		for _, table := range related {
			if table.Query == "" {
				names = append(names, table.Name)
				sources = append(sources, table.Source)
			}
		}
		tokens, _, err := w.databases.Source.Tokens(ctx, sources...)
		if err != nil {
			return state.SharedInstant{}, err
		}
		chosen := state.SharedInstant{Tokens: map[string]string{}}
		for i, name := range names {
			chosen.Tokens[name] = tokens[i]
		}
		chosen.At, err = w.databases.Instant(ctx, time.Now())
		return chosen, err
	})
	return &shared, err
}
