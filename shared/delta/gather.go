package delta

import (
	"context"
	"fmt"

	"snowferry/shared/fault"
	"snowferry/shared/plan"
	"snowferry/shared/snowflake"
)

// decide gathers facts until the plan has a method. It stops early after a slice of a checksum that has more.
func (s search) decide(ctx context.Context) error {
	p := s.Plan
	for p.Method == "" {
		if p.Snapshot != nil && p.Snapshot.Copied && !p.Snapshot.Ready {
			if err := s.copy(ctx); err != nil {
				return err
			}
		}
		if p.Checksum != nil && !p.Checksum.Next.Done() {
			if err := s.Target.TakeSlice(ctx, p, p.Checksum); err != nil || !p.Checksum.Next.Done() {
				return err
			}
		}
		decision, need := plan.Decide(p)
		if need == plan.NeedNothing {
			p.Adopt(decision)
		} else if err := s.gather(ctx, need); err != nil {
			return err
		}
	}
	return nil
}

func (s search) gather(ctx context.Context, need plan.Need) error {
	p := s.Plan
	switch need {
	case plan.NeedChecksum:
		p.Checksum = &plan.Scan{Next: p.FirstSlice(p.Target.Rows)}
		return nil
	case plan.NeedConstraints:
		return s.Target.ReadConstraintsAndHighestKey(ctx, p)
	case plan.NeedDefinition:
		return s.readDefinition(ctx)
	case plan.NeedSnapshot:
		if p.Definition == nil {
			if err := s.noteShared(ctx); err != nil {
				return err
			}
		}
		snapshot, err := s.setting.Begin(ctx, p)
		if err == nil {
			p.Snapshot = &snapshot
		}
		return err
	case plan.NeedFingerprints:
		return s.readFingerprints(ctx)
	case plan.NeedRebuild:
		return s.rebuildFingerprints(ctx)
	}
	return fmt.Errorf("nothing gathers the %s", need)
}

// noteShared tells a shared table, which looks like one of the account's own. Nothing promises its token or its history.
func (s search) noteShared(ctx context.Context) error {
	source := &s.Plan.Source
	if source.Kind != plan.BaseTable {
		return nil
	}
	shared, err := s.Source.IsShared(ctx, s.Plan.Table.Source.Database)
	if shared {
		source.Object = plan.Object{Kind: plan.SharedTable, Created: source.Created}
		source.Token = plan.Token{}
	}
	return err
}

func (s search) readDefinition(ctx context.Context) (err error) {
	p := s.Plan
	if err := s.noteShared(ctx); err != nil {
		return err
	}
	var definition plan.Definition
	if p.Source.Tracked {
		if definition.LastDDL, err = s.Source.LastDDL(ctx, p.Table.Source); err != nil {
			return err
		}
	}
	if definition.Masks, err = s.Source.Masks(ctx, p.Table, p.Source.Kind.IsView()); err != nil {
		return err
	}
	p.Definition = &definition
	return p.CheckMasks()
}

// copy reads a view as of the shared instant if Snowflake can, and otherwise as it is now.
func (s search) copy(ctx context.Context) error {
	snapshot := s.Plan.Snapshot
	err := s.Copy(ctx)
	if snapshot.Pinned && snowflake.Refused(err) {
		s.Plan.Unpin()
		err = s.Copy(ctx)
	}
	if err != nil {
		return err
	}
	if err = s.Source.CheckUnreplaced(ctx, s.Plan); fault.KindOf(err) == fault.Stale {
		// The copy is sound, but it may be of another table than the token is.
		snapshot.Token = ""
		err = nil
	}
	snapshot.Ready = err == nil
	return err
}

func (s search) readFingerprints(ctx context.Context) error {
	p := s.Plan
	leftovers, exist, err := s.Source.Leftovers(ctx, p)
	if err != nil {
		return err
	}
	p.SourceLeftovers = leftovers
	log := &plan.Fingerprints{}
	if exist && (p.Ledger.Loaded() || p.Ledger.Begun > 0) {
		if log, err = s.TallyFingerprints(ctx); err != nil {
			return err
		}
	}
	p.Fingerprints = log
	p.Queries = nil
	return nil
}

// rebuildFingerprints may find that Time Travel no longer reaches the last load. Every row is then compared.
func (s search) rebuildFingerprints(ctx context.Context) error {
	p := s.Plan
	switch err := s.RebuildFingerprints(ctx); {
	case err == nil:
		log, err := s.TallyFingerprints(ctx)
		if err != nil {
			return err
		}
		p.Fingerprints = log
	case !snowflake.Refused(err):
		return err
	}
	p.Fingerprints.Rebuilt = true
	p.Queries = nil
	return nil
}
