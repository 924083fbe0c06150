package teradata

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"snowferry/local/duck"
	"snowferry/local/teradata/internal/lock"
	"snowferry/local/teradata/internal/syntax"
	"snowferry/local/teradata/internal/translate"
)

func (s *session) runStatements(ctx context.Context, statements []syntax.Statement, bound *batch, load fastLoadWish) (*answers, error) {
	insert, _ := statements[0].Body.(*syntax.Insert)
	appendable := len(statements) == 1 && insert != nil && insert.Query == nil && bound.isBatch
	binding := translate.Binding{Row: bound.types, Batch: bound.rows}
	if load != noFastLoad {
		var unfit error = driverFault("FastLoad needs one INSERT ... VALUES with a batch of rows.")
		if appendable {
			binding.ErrorTable, unfit = s.joinLoad(ctx, insert.Table)
		}
		if _, isFault := errors.AsType[driverFault](unfit); unfit != nil && (load == requireFastLoad || !isFault) {
			return nil, unfit
		}
	}
	if err := bound.checkSize(binding.ErrorTable != nil); err != nil {
		return nil, err
	}
	if binding.ErrorTable != nil {
		if err := s.tx.load.checkTypes(bound); err != nil {
			return nil, err
		}
	}
	bindings := []translate.Binding{binding}
	if !appendable {
		bindings = bound.rowByRow()
	}
	plan, err := s.prepare(ctx, statements, bindings)
	if err != nil {
		return nil, err
	}
	_, s.observed.Setting = statements[0].Body.(*syntax.SetSession)
	if err := s.applySetting(statements[0].Body, bound); err != nil {
		return nil, err
	}
	defer func(start time.Time) { s.working += time.Since(start) }(time.Now())
	results, err := s.execute(ctx, plan, bound)
	if _, defines := statements[0].Body.(syntax.Definition); defines && err == nil {
		s.tx.defined, s.tx.changes = true, plan.Changes
	} else if defines {
		s.abort()
	}
	if err == nil && binding.ErrorTable != nil {
		err = s.readLoadErrors(ctx)
	}
	return results, err
}

func (s *session) env() translate.Env {
	return translate.Env{
		Host: host{s.server}, Catalog: s.server.catalog, Volatile: s.volatile, User: s.server.options.User, Database: s.database,
		Session: s.id, PassThrough: s.passThrough, Now: s.server.options.Now(),
		Zone: s.zone, Unsettled: s.server.options.Unsettled, Profile: s.server.options.Observe != nil,
	}
}

// prepare translates and locks, again and again until what it has locked is what it translated.
func (s *session) prepare(ctx context.Context, statements []syntax.Statement, bindings []translate.Binding) (*translate.Plan, error) {
	for {
		plan, err := translate.Request(s.env(), statements, bindings)
		if err == nil {
			err = s.acquire(ctx, plan.Locks...)
		}
		if err != nil {
			return nil, err
		}
		if !s.outdated(plan) {
			return plan, nil
		}
	}
}

func (s *session) outdated(plan *translate.Plan) bool {
	for name, object := range plan.Seen {
		if s.server.catalog.Find(name) != object {
			return true
		}
	}
	return false
}

// acquire takes the strongest locks first, so that two requests that read and then write the same thing queue up.
func (s *session) acquire(ctx context.Context, requests ...lock.Request) error {
	defer func(start time.Time) { s.waiting += time.Since(start) }(time.Now())
	slices.SortStableFunc(requests, func(a, b lock.Request) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), cmp.Compare(a.Table.String(), b.Table.String()), cmp.Compare(a.Row, b.Row))
	})
	for _, request := range requests {
		if err := s.server.locks.Acquire(ctx, s.owner(), request); err != nil {
			return err
		}
	}
	return nil
}

// execute runs a plan whose locks are held: all of it, or none.
func (s *session) execute(ctx context.Context, plan *translate.Plan, bound *batch) (_ *answers, err error) {
	var writes []translate.Step
	for _, step := range slices.Concat(plan.Statements...) {
		if step.Columns == nil && step.Forbids == nil {
			writes = append(writes, step)
		}
	}
	if slices.ContainsFunc(plan.Locks, func(r lock.Request) bool { return s.server.locks.ChangedSince(r, s.tx.snapshot) }) {
		s.suspend()
	}
	if err := s.resume(ctx, writes != nil); err != nil {
		return nil, err
	}
	if err := s.noteReads(ctx, plan); err != nil {
		s.suspend()
		return nil, err
	}
	results := &answers{sets: make([]answer, len(plan.Statements))}
	for i, steps := range plan.Statements {
		for _, step := range steps {
			if err := s.step(ctx, step, bound, &results.sets[i]); err != nil {
				s.suspend()
				return nil, errors.Join(err, results.Close())
			}
		}
	}
	if writes != nil {
		s.tx.done = append(s.tx.done, work{writes, bound})
	}
	for _, table := range plan.Written {
		s.observed.Written = withName(s.observed.Written, table.Name)
	}
	return results, nil
}

func (s *session) step(ctx context.Context, step translate.Step, bound *batch, set *answer) (err error) {
	switch {
	case step.Columns != nil:
		set.columns = step.Columns
		set.rows, err = s.engine.QueryContext(ctx, step.SQL, nil)
		return err
	case step.Forbids != nil:
		rows, err := s.engine.rows(ctx, step.SQL)
		if len(rows) > 0 {
			return step.Forbids
		}
		return err
	}
	count, err := s.write(ctx, step, bound)
	if step.Counted {
		set.activity += count
	}
	return err
}

func (s *session) write(ctx context.Context, step translate.Step, bound *batch) (int64, error) {
	if step.Batch {
		return int64(len(bound.rows)), bound.appendTo(ctx, s.engine, step.SQL)
	}
	return s.engine.exec(ctx, step.SQL)
}

func (s *session) textAnswer(ctx context.Context, text string) (*answers, error) {
	rows, err := s.engine.QueryContext(ctx, "SELECT "+duck.Literal(text), nil)
	columns := []translate.ResultColumn{{Name: "Text", Type: syntax.Type{Kind: syntax.VarChar}}}
	return &answers{sets: []answer{{columns: columns, rows: rows}}}, err
}
