package faults

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"snowferry/local"
	"snowferry/shared/fault"
	"snowferry/shared/job"
)

var (
	errSpool   = errors.New("[Version 20.0] [Session 1] [Teradata Database] [Error 2646] No more spool space in snowferry_loader")
	errNoTable = errors.New("[Version 20.0] [Session 1] [Teradata Database] [Error 3807] Object 'changes' does not exist")
)

func writesTarget(call local.Call) bool {
	return call.Function == local.ApplyFunction && (strings.Contains(call.Text, `INSERT INTO "dw"."orders"`) || strings.Contains(call.Text, `DELETE t FROM "dw"."orders"`))
}

// runOutOfSpool fails the chosen requests until the batch has been halved that many times.
func (s *site) runOutOfSpool(splits int, chosen func(local.Call) bool) (failures *atomic.Int32) {
	failures = new(atomic.Int32)
	var tooBig atomic.Bool
	s.Intercept(func(call local.Call, run func() error) error {
		if in, ok := invoked(call); ok {
			tooBig.Store(in.Job.Recovery.Splits < splits)
		} else if tooBig.Load() && chosen(call) {
			failures.Add(1)
			return errSpool
		}
		return run()
	})
	return failures
}

func fillsChangeTable(call local.Call) bool {
	return call.Function == local.StageFunction && changeTableInsert.MatchString(call.Text)
}

var changeTableInsert = regexp.MustCompile(`INSERT INTO \S+_changes"`)

// The batch is far below batch_rows, so halving that setting would not reach it.
func TestABatchThatRunsOutOfSpoolIsSplit(t *testing.T) {
	for name, c := range map[string]struct {
		load   string
		chosen func(local.Call) bool
	}{
		"going straight in": {"load: nos", writesTarget},
		"being compared":    {"load: batch", fillsChangeTable},
		"being written":     {"load: batch", writesTarget},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, 200, "", c.load)
			failures := s.runOutOfSpool(2, c.chosen)
			if report := s.wantExact(s.run()); report.Batches < 4 || failures.Load() != 2 {
				t.Errorf("%d batches after %d failures", report.Batches, failures.Load())
			}
		})
	}
}

func TestABatchThatRunsOutOfTimeIsSplit(t *testing.T) {
	s := newSite(t, 200, "")
	s.Reopen(local.Options{FunctionTimeout: 2 * shortTimeout})
	var began atomic.Pointer[time.Time]
	s.Intercept(func(call local.Call, run func() error) error {
		in, _ := invoked(call)
		switch now := time.Now(); {
		case in.Step == job.Apply && in.Job.Recovery.Splits == 0:
			began.Store(&now)
		case in.Step != "":
			began.Store(nil)
		case writesTarget(call) && began.Load() != nil:
			// The request ends just inside the margin that a function keeps for rolling back.
			time.Sleep(time.Until(began.Load().Add(2 * shortTimeout * 96 / 100)))
		}
		return run()
	})
	if report := s.wantExact(s.run()); report.Batches < 2 {
		t.Errorf("%d batches", report.Batches)
	}
}

func TestStartingAgainAfterTheLastCommitLosesNoCount(t *testing.T) {
	s := loadedSite(t, 30, tracking)
	// One failure has the write repeated, and the other has the table planned afresh.
	for _, failure := range []error{errSpool, errNoTable} {
		s.delta()
		var failed atomic.Bool
		s.Intercept(func(call local.Call, run func() error) error {
			if isCommit(call) && failed.CompareAndSwap(false, true) {
				_ = run() // The failure takes the place of its reply.
				return failure
			}
			return run()
		})
		s.wantExact(s.run())
	}
}

func TestSplittingGivesUp(t *testing.T) {
	s := newSite(t, 200, "")
	exceeded := s.runOutOfSpool(math.MaxInt, writesTarget)
	report := s.wantFailed(s.run())
	if report.ErrorKind != fault.TooBig || !strings.Contains(report.Error, "spool") || exceeded.Load() != 6 || len(s.held) > 0 {
		t.Fatalf("after %d tries: %+v", exceeded.Load(), report)
	}
	s.Intercept(nil)
	s.wantExact(s.run())
}

func TestAFirstLoadResumesWhereItStopped(t *testing.T) {
	const rows = 3000
	for _, by := range []ending{redriven, rerun} {
		t.Run(string(by), func(t *testing.T) {
			s := newSite(t, rows, "", "batch_rows: 750")
			run := s.failAt(job.Apply, 2)
			loaded := len(s.held)
			if report := s.wantExact(recoverFrom(s, run, by)); loaded == 0 || loaded == rows || report.Extracted > rows || report.KeysExtracted > 0 {
				t.Errorf("with %d rows loaded, %d rows and %d keys were extracted", loaded, report.Extracted, report.KeysExtracted)
			}
		})
	}
}

func TestALoadThatResumesOnAChangedSourceKeepsToBatchRows(t *testing.T) {
	const batchRows = 600
	s := newSite(t, 3000, "", fmt.Sprint("batch_rows: ", batchRows))
	s.failAt(job.Apply, 3)
	s.Source("UPDATE " + orders + " SET note = 'changed' WHERE id <= 100; DELETE FROM " + orders + " WHERE id > 2950")
	if report := s.wantExact(s.run()); report.Outcome.Changed() > report.Batches*batchRows {
		t.Errorf("%d rows were written in %d batches", report.Outcome.Changed(), report.Batches)
	}
}

// pauseAtCommit pauses the table while its nth transaction is committing.
func (s *site) pauseAtCommit(nth int32) {
	var commits atomic.Int32
	s.Intercept(func(call local.Call, run func() error) error {
		if isCommit(call) && commits.Add(1) == nth {
			if err := s.SetPaused("orders", true); err != nil {
				s.t.Error(err)
			}
		}
		return run()
	})
}

func TestPauseStopsAfterTheCurrentBatch(t *testing.T) {
	wantOneBatch := func(s *site, request job.RunRequest) {
		t.Helper()
		s.pauseAtCommit(1)
		report := s.runWith(request).Tables[0]
		if s.look(); report.Status != job.Skipped || report.Batches != 1 || report.Outcome.Changed() != s.unreported.Changed() || s.unreported.Changed() == 0 {
			t.Fatalf("%+v after %+v", report, s.unreported)
		}
		s.check(s.SetPaused("orders", false))
		s.wantExact(s.runWith(request))
	}
	s := newSite(t, 90, tracking, "batch_rows: 30")
	wantOneBatch(s, job.RunRequest{})

	// Rows that `deletes: keep` left are deleted, in batches, once the setting goes.
	s.configure("deletes: keep")
	s.Source("DELETE FROM " + orders + " WHERE id > 20")
	s.run()
	s.configure("batch_rows: 20")
	wantOneBatch(s, job.RunRequest{AllowDeletes: true})
}

func TestALargeDeleteGoesInBatches(t *testing.T) {
	s := loadedSite(t, 400, tracking)
	s.configure("batch_rows: 100")
	s.Source("DELETE FROM " + orders + " WHERE id > 100")
	if report := s.wantFailed(s.run()); report.ErrorKind != fault.DeleteGuard || len(s.held) != 400 {
		t.Fatalf("with %d rows left: %+v", len(s.held), report)
	}
	var writes atomic.Int32
	s.Intercept(func(call local.Call, run func() error) error {
		if writesTarget(call) && writes.Add(1) == 2 {
			return lose(true, run)
		}
		return run()
	})
	if report := s.wantExact(s.runWith(job.RunRequest{AllowDeletes: true})); report.Batches < 3 || report.Batches > 6 {
		t.Errorf("300 rows went in %d batches of about 100", report.Batches)
	}
}

func TestADeleteThatRunsOutOfSpoolIsSplit(t *testing.T) {
	s := loadedSite(t, 200, "", "max_deletes: 100%")
	s.Source("DELETE FROM " + orders + " WHERE id > 100")
	s.runOutOfSpool(1, writesTarget)
	if report := s.wantExact(s.run()); report.Batches < 2 {
		t.Errorf("%d batches", report.Batches)
	}
}
