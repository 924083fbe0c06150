package advance

import (
	"context"
	"encoding/json"
	"log/slog"
	"math"
	"slices"
	"strings"
	"time"

	"snowferry/shared/config"
	"snowferry/shared/fault"
	"snowferry/shared/job"
	"snowferry/shared/schedule"
	"snowferry/shared/stack"
	"snowferry/shared/state"
)

// turn is one call of the function. A retry or a redrive repeats it from the same progress, so
// all that it does must be safe to do again.
type turn struct {
	progress
	stack     *stack.Stack
	execution job.Execution
	config    *config.Config
	log       *slog.Logger
	// redriven is set in the first turn after a redrive of the run.
	redriven bool
	// planning is set until the tables that the run has just queued have had their first chance to start.
	planning bool
	// pollers is how many of the stack's runs have tables going.
	pollers int
}

// open reads the run's input and pins its configuration.
func (t *turn) open(ctx context.Context, input json.RawMessage) error {
	// A first attempt that failed may have started tables, under a version that is no longer the current one.
	run, found, err := t.stack.State.Run(ctx, t.execution.Name, t.execution.StartTime)
	if err != nil {
		return err
	}
	if !found {
		if run, err = t.admit(ctx, input); err != nil {
			return err
		}
	}
	run.Request.Tables = nil
	for i := range len(run.Roster.Marks) {
		if run.Roster.Includes(i) {
			run.Roster.Set(i, job.MarkWaiting)
		}
	}
	return t.pickUp(ctx, progress{Format: progressFormat, Request: run.Request, Roster: run.Roster})
}

// admit checks the input against the configuration, and stores the run's record.
func (t *turn) admit(ctx context.Context, input json.RawMessage) (state.Run, error) {
	request, marker, err := parseInput(input)
	if err != nil {
		return state.Run{}, err
	}
	if request.Config == "" {
		if request.Config, err = t.stack.CurrentConfigVersion(ctx); err != nil {
			return state.Run{}, err
		}
	}
	cfg, err := t.stack.Config(ctx, request.Config)
	if err != nil {
		return state.Run{}, err
	}
	if marker != "" {
		request.Tables = markedTables(cfg, marker)
	}
	tables, err := cfg.Select(request.Tables, request.Wave)
	if err != nil {
		return state.Run{}, fault.BadEvent.Errorf("the run's input does not fit the published configuration: %w", err)
	}
	roster := job.Roster{Marks: strings.Repeat(string(job.MarkLeftOut), len(cfg.Tables))}
	for i, table := range cfg.Tables {
		if len(tables) > 0 && tables[0].Name == table.Name {
			roster.Set(i, job.MarkWaiting)
			tables = tables[1:]
		}
	}
	t.log.Info("run started", "config", request.Config, "tables", roster.Count(job.MarkWaiting))
	return t.stack.State.OpenRun(ctx, state.Run{
		ID: t.execution.Name, Started: t.execution.StartTime, Status: state.RunRunning, Request: request, Roster: roster,
	})
}

// pickUp goes on from where the last turn left off.
func (t *turn) pickUp(ctx context.Context, last progress) (err error) {
	if err := fault.CheckFormat("the run's payload", last.Format, progressFormat); err != nil {
		return err
	}
	t.progress = last
	t.redriven = t.execution.RedriveCount != last.Redrives
	t.Redrives = t.execution.RedriveCount
	t.config, err = t.stack.Config(ctx, t.Request.Config)
	return err
}

func (t *turn) take(ctx context.Context) error {
	if !t.Begun && t.waitForWindow() {
		return nil
	}
	t.Turns++
	t.planning = !t.Begun || t.redriven
	for began := t.stack.Now(); ; {
		if err := t.pass(ctx); err != nil {
			return err
		}
		if t.Count(job.MarkRunning)+len(t.Queue) == 0 {
			return t.finish(ctx)
		}
		if t.Noticed == 0 && t.failures() > 0 {
			// The first failure is told at once, and any others together at the end.
			if _, err := t.noticeFailures(ctx); err != nil {
				t.logUnsent(err)
			}
		}
		interval := pollInterval(t.stack.Now().Sub(t.LastStart), t.pollers)
		t.WaitSeconds = int(waitAfter(t.Turns, interval).Seconds())
		if t.redriven {
			return t.record(ctx, state.RunRunning, time.Time{})
		}
		if again, err := t.stay(ctx, began, interval); !again {
			return err
		}
	}
}

// pass polls the running tables and starts those that can start.
func (t *turn) pass(ctx context.Context) error {
	if err := t.poll(ctx); err != nil {
		return err
	}
	if t.planning {
		if err := t.plan(ctx); err != nil {
			return err
		}
	}
	if err := t.launch(ctx); err != nil {
		return err
	}
	t.planning = false
	t.summarise()
	if !t.Deadline.IsZero() && t.stack.Now().After(t.Deadline) {
		t.log.Warn("the window has closed and the run has not ended", "closed", t.Deadline, "tables", t.Summary)
		emit(t.stack, windowOverrun, 1)
		t.Deadline = time.Time{}
	}
	return nil
}

// waitForWindow reports whether the run has to wait, and if so sets how long.
func (t *turn) waitForWindow() bool {
	if t.config.Window == nil || t.Request.Now {
		return false
	}
	now := t.stack.Now()
	opens, _ := t.config.Window.Next(now)
	if !opens.After(now) {
		return false
	}
	t.WaitSeconds = int(math.Ceil(opens.Sub(now).Seconds()))
	t.Summary = "waiting for the window, which opens at " + opens.Format(time.RFC3339)
	t.log.Info("waiting for the window", "opens", opens)
	return true
}

// plan queues every table that is neither done nor running: at the start, and again after a redrive.
func (t *turn) plan(ctx context.Context) error {
	past, err := t.stack.State.TablesOf(ctx, t.config)
	if err != nil {
		return err
	}
	for i, table := range past {
		switch mark := t.Mark(i); {
		case mark == job.MarkLeftOut || mark == job.MarkDone || mark == job.MarkRunning:
		case table.Paused:
			t.Set(i, job.MarkPaused)
		case mark == job.MarkFailed || mark == job.MarkResuming:
			t.Set(i, job.MarkResuming)
		case mark == job.MarkPaused || mark == job.MarkSuperseded || mark == job.MarkDifferent:
			// If it has an execution, that one succeeded, and so cannot be redriven.
			t.renew(i)
			fallthrough
		default:
			t.Set(i, job.MarkWaiting)
		}
	}
	planned := schedule.New(t.config, past, func(i int) bool { return t.Mark(i).Pending() })
	t.Begun = true
	t.Queue = slices.Clone(planned.Order)
	t.LastStart = t.stack.Now()
	t.Noticed = 0
	t.forecast(planned)
	return nil
}

// forecast holds the run against the window that it starts in, if there is one.
func (t *turn) forecast(planned *schedule.Schedule) {
	t.Deadline = time.Time{}
	if t.config.Window == nil {
		return
	}
	now := t.stack.Now()
	opens, closes := t.config.Window.Next(now)
	if opens.After(now) {
		return
	}
	t.Deadline = closes
	if ends := now.Add(planned.Length()); ends.After(closes) && t.Request.Verify == nil {
		t.log.Warn("the run is forecast to overrun the window", "ends", ends, "closes", closes)
		emit(t.stack, windowOverrun, 1)
		return
	}
	emit(t.stack, windowOverrun, 0)
}

func (t *turn) finish(ctx context.Context) error {
	t.WaitSeconds = 0
	t.log.Info("run ended", "tables", t.Summary)
	status := state.RunSucceeded
	if t.failures() > 0 {
		status = state.RunFailed
	}
	if err := t.record(ctx, status, t.stack.Now()); err != nil {
		return err
	}
	t.announceEnd(ctx, status)
	if status == state.RunSucceeded {
		return nil
	}
	cause, err := t.noticeFailures(ctx)
	if err != nil {
		return err
	}
	return fault.TablesFailed.Errorf("%s", cause)
}

func (t *turn) record(ctx context.Context, status state.RunStatus, ended time.Time) error {
	request := t.Request
	if t.Count(job.MarkLeftOut) > 0 {
		request.Tables = t.names(t.Includes)
	}
	return t.stack.State.PutRun(ctx, state.Run{
		ID: t.execution.Name, Started: t.execution.StartTime, Ended: ended, Status: status, Request: request, Roster: t.Roster,
	})
}

func (t *turn) names(wanted func(table int) bool) []string {
	var names []string
	for i, table := range t.config.Tables {
		if wanted(i) {
			names = append(names, table.Name)
		}
	}
	return names
}
