package client

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"

	"snowferry/shared/execution"
	"snowferry/shared/job"
)

// TableProgress is how far a table has come. With neither Step nor Status, it has not begun.
type TableProgress struct {
	Name string
	// Step is what the table is doing, or where it failed.
	Step job.Step
	// Status is set once the table has ended.
	Status job.Status
	// Retrying is set while the step's last attempt has failed and another is to come.
	Retrying           bool
	Extracted, Batches int64
}

// Follow waits for the run to end and returns its report; a run that failed is not an error.
// Now and then it tells watch, which may be nil, how far each of the run's tables has come.
func (r *Run) Follow(ctx context.Context, watch func([]TableProgress)) (*Report, error) {
	const (
		// Looking costs the stack work, and on one machine takes it from the run. So it may take about a
		// twentieth of the time. A pause can also delay the report, by a twentieth of the run at most.
		patience      = 20
		longestPause  = 100 * time.Millisecond
		shortestFrame = 250 * time.Millisecond
		// A long step brings no news, but its watcher should still see time pass.
		quietFrame = 2 * time.Second
	)
	began := time.Now()
	nextFrame := began.Add(shortestFrame)
	for {
		news := r.client.news()
		asked := time.Now()
		ended, err := r.ending(ctx, time.Since(began))
		if err != nil {
			return nil, err
		}
		if ended != nil {
			return r.report(ctx, ended)
		}
		pause := time.After(min(longestPause, patience*time.Since(asked), time.Since(began)/patience))
		var frameDue <-chan time.Time
		if looked := time.Now(); watch != nil && looked.Before(nextFrame) {
			frameDue = time.After(nextFrame.Sub(looked))
		} else if watch != nil && !r.WaitsUntil.After(r.client.stack.Now()) {
			// Progress is a courtesy: failing to read it is no reason to stop following.
			if tables, err := r.progress(ctx); err == nil {
				watch(tables)
			}
			nextFrame = time.Now().Add(max(shortestFrame, patience*time.Since(looked)))
			frameDue = time.After(quietFrame)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-frameDue:
		case <-news:
			<-pause
		}
	}
}

// ending returns the run's description if it has ended.
func (r *Run) ending(ctx context.Context, followed time.Duration) (*sfn.DescribeExecutionOutput, error) {
	// DescribeExecution is eventually consistent: for a moment it may miss a start or a redrive.
	const settling = 30 * time.Second
	described, err := r.client.describe(ctx, r.ID)
	if execution.Missing(err) && followed < settling {
		return nil, nil
	}
	if err != nil || described.Status == types.ExecutionStatusRunning || aws.ToTime(described.StopDate).Before(r.since) {
		return nil, err
	}
	return described, nil
}

// progress takes two queries, however many tables there are.
func (r *Run) progress(ctx context.Context) ([]TableProgress, error) {
	store := r.client.stack.State
	tables, err := store.Tables(ctx)
	if err != nil {
		return nil, err
	}
	records, err := store.TableRuns(ctx, r.ID, r.Started)
	if err != nil {
		return nil, err
	}
	byName := make(map[string]TableProgress, len(r.Tables))
	for _, table := range tables {
		if lease := table.Lease; lease != nil && lease.Run == r.ID {
			byName[table.Name] = TableProgress{Step: lease.Step, Extracted: lease.Extracted, Batches: lease.Batches}
		}
	}
	for _, record := range records {
		table, failure := byName[record.Table], record.Failure
		switch {
		case failure == nil:
			table = TableProgress{Status: record.Status, Extracted: record.Extracted, Batches: record.Batches}
		case record.Ended.Before(r.since):
			// The failure that this redrive is to mend.
		case failure.Kind.Retryable():
			table.Retrying = table.Step == failure.Step && table.Batches == record.Batches
		default:
			table.Step = failure.Step
			table.Status = job.Failed
		}
		byName[record.Table] = table
	}
	progress := make([]TableProgress, len(r.Tables))
	for i, table := range r.Tables {
		progress[i] = byName[table.Name]
		progress[i].Name = table.Name
	}
	return progress, nil
}
