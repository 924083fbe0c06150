package delta

import (
	"context"
	"errors"
	"sync"
	"unicode/utf8"

	"snowferry/shared/job"
	"snowferry/shared/plan"
	"snowferry/shared/snowflake"
	"snowferry/shared/teradata"
)

// Setting is all that tells a run from its preview.
type Setting interface {
	snowflake.Workspace
	// Begin chooses the snapshot. A run first claims the table.
	Begin(ctx context.Context, p *plan.Plan) (plan.Snapshot, error)
}

// search is one call's work on one plan.
type search struct {
	*Databases
	snowflake.Reader
	setting Setting
}

// Find decides the plan's method, and finds, proves and measures its change set. Until it
// returns Ended, the plan holds its progress and it is to be called again.
func (d *Databases) Find(ctx context.Context, p *plan.Plan, setting Setting) (job.Result, error) {
	s := search{d, snowflake.Reader{Workspace: setting, Plan: p}, setting}
	err := s.decide(ctx)
	if err == nil && p.Method == "" {
		return job.More, nil
	}
	if err == nil && p.Method != job.ByToken {
		err = s.findChangeSet(ctx)
	}
	if errors.Is(err, snowflake.ErrRunning) {
		return job.Waiting, nil
	}
	if p.Snapshot != nil {
		err = snowflake.Vanished(err)
	}
	return job.Ended, err
}

func (s search) findChangeSet(ctx context.Context) error {
	p := s.Plan
	if p.HasDelta() {
		if err := s.findDelta(ctx); err != nil {
			return err
		}
	}
	if p.Whole() || p.Changes.Size() > 0 {
		if err := s.measure(ctx); err != nil {
			return err
		}
	} else if err := s.Source.CheckUnreplaced(ctx, p); err != nil {
		// Otherwise extract checks, after the last scan.
		return err
	}
	if err := s.recheckRowAccess(ctx); err != nil {
		return err
	}
	if utf8.RuneCountInString(p.Changes.Watermark) > teradata.LongestWatermark {
		p.Changes.Watermark = ""
	}
	p.Split()
	if err := p.Fit(); err != nil || p.Target.Exists() {
		return err
	}
	return s.design(ctx)
}

// recheckRowAccess catches a policy that was attached while the rows were being read, if the target may lose any.
func (s search) recheckRowAccess(ctx context.Context) (err error) {
	p := s.Plan
	mayLose := p.Changes.Keys > 0 || p.MayHaveOrphans() || p.KeepsDuplicates() && p.Changes.Size() > 0
	if mayLose && len(p.Source.RowAccess) == 0 {
		p.Source.RowAccess, err = s.Source.RowAccess(ctx, p.Table)
	}
	return err
}

// findDelta tries the plan's method, and then dearer ones until one accounts for the snapshot.
func (s search) findDelta(ctx context.Context) error {
	p := s.Plan
	count := sync.OnceValues(func() (int64, error) { return s.CountSource(ctx) })
	for {
		proved, err := s.tryMethod(ctx, count)
		switch {
		case err == nil && !proved:
			p.FallBack()
		case p.Method == job.ByChanges && snowflake.Refused(err):
			p.LoseTracking()
		default:
			return err
		}
		p.Queries = nil
	}
}

// tryMethod finds the delta by the plan's method, and reports whether it and the fingerprints together equal the snapshot.
func (s search) tryMethod(ctx context.Context, count func() (int64, error)) (proved bool, err error) {
	p := s.Plan
	if p.Method == job.ByCursor {
		// The cursor finds no deletes, so it cannot account for a source that has shrunk.
		if rows, err := count(); err != nil || rows < p.Fingerprints.Begun.Rows {
			return false, err
		}
	}
	delta, err := s.FindDelta(ctx)
	if err != nil {
		return false, err
	}
	p.NoteDelta(delta)
	changes := &p.Changes
	if p.Method == job.ByCursor || p.Method == job.ByChanges || p.PairsRows() {
		if rows, err := count(); err != nil || rows != changes.Source.Rows {
			return false, err
		}
	}
	switch {
	case p.Method == job.ByChanges:
		changes.Watermark = p.Watermark()
	case p.Method == job.ByCursor:
		var tally plan.Tally
		tally, changes.Watermark, err = s.HashSource(ctx)
		return tally.Equal(changes.Source), err
	case p.Method == job.ByProof && p.Table.Cursor != "":
		changes.Watermark, err = s.FindWatermark(ctx)
	}
	return true, err
}

// measure refuses rows that could not all be loaded, before any of them leaves Snowflake.
func (s search) measure(ctx context.Context) error {
	p := s.Plan
	measured, err := s.Measure(ctx)
	if err != nil {
		return err
	}
	if measured.Repeated > 0 {
		return s.RepeatedKeys(ctx)
	}
	p.NoteRows(measured.Rows, measured.Watermark)
	if !p.Flawed() {
		return nil
	}
	flaws, err := s.FindFlaws(ctx)
	if err == nil && flaws.Rows > p.Table.MaxRejects {
		err = p.Refuse(flaws.Rule, p.DescribeKeys(flaws.Keys), flaws.Rows)
	}
	return err
}

// design fits a new target to its rows.
func (s search) design(ctx context.Context) error {
	p := s.Plan
	if err := s.chooseCompression(ctx); err != nil {
		return err
	}
	if inputs := p.IndexedInputs(); inputs != nil && p.MaySkew(p.Changes.Source.Rows) {
		commonest, err := s.Commonest(ctx, inputs)
		if err != nil {
			return err
		}
		p.WarnOfSkew(commonest)
	}
	return nil
}

func (s search) chooseCompression(ctx context.Context) error {
	p := s.Plan
	inputs := p.CompressionCandidates()
	if len(inputs) == 0 {
		return nil
	}
	frequencies, err := s.Frequencies(ctx, inputs)
	if err != nil {
		return err
	}
	p.Compress(inputs, frequencies)
	if !p.CompressesText() {
		return nil
	}
	exact, err := s.Target.CompressesExactly(ctx)
	if !exact {
		p.UncompressText()
	}
	return err
}
