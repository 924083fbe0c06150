package advance

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"
	"golang.org/x/sync/errgroup"

	"snowferry/shared/execution"
	"snowferry/shared/job"
	"snowferry/shared/schedule"
)

// shortestRetention is the least time for which an account can have Step Functions remember an execution.
const shortestRetention = 30 * 24 * time.Hour

// mostRequests is how many tables a turn asks after at once. The SDK keeps as many connections open.
const mostRequests = 10

// tableInput starts a table's execution.
type tableInput struct {
	job.Request
	// StartedBy has the console link the table's execution to the run's.
	StartedBy string `json:"AWS_STEP_FUNCTIONS_STARTED_BY_EXECUTION_ID"`
}

func (t *turn) executionName(table int) string {
	return execution.TableName(t.execution.Name, t.config.Tables[table].Name, t.Attempts[table])
}

func (t *turn) executionARN(table int) string {
	return execution.ARN(t.stack.TableMachine, t.executionName(table))
}

// renew gives a table a new execution's name, the same one however often this turn is retried.
func (t *turn) renew(table int) {
	if t.Attempts == nil {
		t.Attempts = map[int]int{}
	}
	t.Attempts[table] = t.Redrives
}

func (t *turn) running() (tables []int) {
	for i := range t.config.Tables {
		if t.Mark(i) == job.MarkRunning {
			tables = append(tables, i)
		}
	}
	return tables
}

// listRunning returns the names of the stack's running table executions. It is eventually consistent, so a name's absence proves nothing.
func (t *turn) listRunning(ctx context.Context) (map[string]bool, error) {
	const largestPage = 1000
	listed := map[string]bool{}
	pages := sfn.NewListExecutionsPaginator(t.stack.Executions, &sfn.ListExecutionsInput{
		StateMachineArn: &t.stack.TableMachine, StatusFilter: types.ExecutionStatusRunning, MaxResults: largestPage,
	})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, fmt.Errorf("listing the running tables: %w", err)
		}
		for _, found := range page.Executions {
			listed[aws.ToString(found.Name)] = true
		}
	}
	return listed, nil
}

// poll marks the tables that have ended. It takes one call, and one more for each of those.
func (t *turn) poll(ctx context.Context) error {
	running := t.running()
	if running == nil {
		return nil
	}
	listed, err := t.listRunning(ctx)
	if err != nil {
		return err
	}
	unlisted := slices.DeleteFunc(running, func(i int) bool { return listed[t.executionName(i)] })
	marks := make([]job.Mark, len(unlisted))
	// Asked after one by one, a hundred tables that end together would leave their slots idle for seconds.
	var asking errgroup.Group
	asking.SetLimit(mostRequests)
	for n, i := range unlisted {
		asking.Go(func() (err error) {
			if marks[n], err = t.inspect(ctx, i); err != nil {
				return fmt.Errorf("asking after table %s: %w", t.config.Tables[i].Name, err)
			}
			return nil
		})
	}
	if err := asking.Wait(); err != nil {
		return err
	}
	for n, i := range unlisted {
		t.Set(i, marks[n])
	}
	return nil
}

func (t *turn) inspect(ctx context.Context, table int) (job.Mark, error) {
	arn, name := t.executionARN(table), t.config.Tables[table].Name
	described, err := t.stack.Executions.DescribeExecution(ctx, &sfn.DescribeExecutionInput{ExecutionArn: &arn})
	if execution.Missing(err) && t.stack.Now().Sub(t.execution.StartTime) < shortestRetention {
		// DescribeExecution is eventually consistent, so it may not know an execution that has just started.
		return job.MarkRunning, nil
	}
	if err != nil {
		return 0, err
	}
	switch described.Status {
	case types.ExecutionStatusRunning, types.ExecutionStatusPendingRedrive:
		return job.MarkRunning, nil
	case types.ExecutionStatusSucceeded:
		return t.markOfOutput(ctx, name, aws.ToString(described.Output))
	}
	history, err := execution.Read(ctx, t.stack.Executions, arn, time.Time{})
	if err != nil || history.Failure == nil {
		// DescribeExecution can lag behind a redrive; the history then shows no failure.
		return job.MarkRunning, err
	}
	t.log.Error("table failed", "table", name, "step", history.Failure.Step, "kind", history.Failure.Kind, "error", history.Failure.Message)
	return job.MarkFailed, t.stack.State.RecordFailure(ctx, history.TableRun)
}

func (t *turn) markOfOutput(ctx context.Context, name, output string) (job.Mark, error) {
	var final job.Job
	if err := json.Unmarshal([]byte(output), &final); err != nil {
		return 0, fmt.Errorf("reading its execution's output: %w", err)
	}
	switch final.Outcome.Status {
	case job.Different:
		return job.MarkDifferent, nil
	case job.Skipped:
		return job.MarkPaused, nil
	case job.Superseded:
		// The later run's success serves this run's dependants just as well.
		table, err := t.stack.State.Table(ctx, name)
		if err != nil || table.Last == nil || !table.Last.Status.Succeeded() {
			return job.MarkSuperseded, err
		}
	}
	return job.MarkDone, nil
}

// launch goes through the queue once. Parents come first in it, so one pass skips a whole line of dependants.
func (t *turn) launch(ctx context.Context) error {
	parents := schedule.Parents(t.config, t.Includes)
	if verify := t.Request.Verify; verify != nil && !verify.Repair {
		clear(parents) // nothing is written, so no table needs another
	}
	pending := func(parent int) bool { return t.Mark(parent).Pending() }
	lost := func(parent int) bool { return !pending(parent) && t.Mark(parent) != job.MarkDone }
	var ready []int
	for _, i := range t.Queue {
		switch {
		case !t.queued(i):
		case slices.ContainsFunc(parents[i], lost):
			t.Set(i, job.MarkBlocked)
		case !slices.ContainsFunc(parents[i], pending):
			ready = append(ready, i)
		}
	}
	granted, err := t.reserve(ctx, ready)
	if err != nil {
		return err
	}
	for _, i := range granted {
		if err := t.startOrResume(ctx, i); err != nil {
			return fmt.Errorf("starting table %s: %w", t.config.Tables[i].Name, err)
		}
		t.Set(i, job.MarkRunning)
		t.LastStart = t.stack.Now()
	}
	t.Queue = slices.DeleteFunc(t.Queue, func(i int) bool { return !t.queued(i) })
	return nil
}

func (t *turn) queued(table int) bool {
	return t.Mark(table) == job.MarkWaiting || t.Mark(table) == job.MarkResuming
}

func (t *turn) startOrResume(ctx context.Context, table int) error {
	if t.Mark(table) == job.MarkResuming {
		return t.resume(ctx, table)
	}
	existed, err := t.start(ctx, table)
	if existed && t.Redrives > t.Attempts[table] {
		// A turn that then failed had started it, before the run was redriven.
		return t.resume(ctx, table)
	}
	return err
}

// start is safe to repeat: Step Functions takes the same name and input for the same execution.
func (t *turn) start(ctx context.Context, table int) (existed bool, err error) {
	name := t.config.Tables[table].Name
	input, err := json.Marshal(tableInput{StartedBy: t.execution.ARN, Request: job.Request{
		Format: job.Format, Run: t.execution.Name, RunStarted: t.execution.StartTime, Table: name,
		Config: t.Request.Config, AllowDeletes: t.Request.AllowDeletes, Reload: t.Request.Reload, Verify: t.Request.Verify,
	}})
	if err != nil {
		return false, err
	}
	_, err = t.stack.Executions.StartExecution(ctx, &sfn.StartExecutionInput{
		StateMachineArn: &t.stack.TableMachine, Name: aws.String(t.executionName(table)), Input: aws.String(string(input)),
	})
	if _, existed = errors.AsType[*types.ExecutionAlreadyExists](err); existed {
		return true, nil
	}
	return false, err
}

// resume redrives a table's execution, or starts a new one if it is too old or too long for that.
func (t *turn) resume(ctx context.Context, table int) error {
	arn := t.executionARN(table)
	// The token makes a retry of this turn harmless.
	token := fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, arn, "#", t.Redrives)))
	_, err := t.stack.Executions.RedriveExecution(ctx, &sfn.RedriveExecutionInput{ExecutionArn: &arn, ClientToken: &token})
	if _, refused := errors.AsType[*types.ExecutionNotRedrivable](err); !refused {
		return err
	}
	described, err := t.stack.Executions.DescribeExecution(ctx, &sfn.DescribeExecutionInput{ExecutionArn: &arn})
	if err != nil || described.Status == types.ExecutionStatusRunning || described.Status == types.ExecutionStatusSucceeded {
		// Someone has redriven the table by itself; the next poll takes it from here.
		return err
	}
	t.log.Info("starting a new execution", "table", t.config.Tables[table].Name, "reason", aws.ToString(described.RedriveStatusReason))
	t.renew(table)
	_, err = t.start(ctx, table)
	return err
}
