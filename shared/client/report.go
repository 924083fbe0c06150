package client

import (
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"
	"golang.org/x/sync/errgroup"

	"snowferry/shared/config"
	"snowferry/shared/cost"
	"snowferry/shared/execution"
	"snowferry/shared/fault"
	"snowferry/shared/job"
	"snowferry/shared/schedule"
	"snowferry/shared/state"
)

// Report is how a run ended.
type Report struct {
	Run     string          `json:"run"`
	Status  state.RunStatus `json:"status"`
	Started time.Time       `json:"started"`
	// Seconds is the time since the run's start, or since this redrive of it.
	Seconds float64 `json:"seconds"`
	// Error is set when the run ended for a reason other than its tables' failures.
	Error string `json:"error,omitempty"`
	// Cost is an estimate for the whole run, redrives included. It is nil if the usage could not be read.
	Cost   *RunCost      `json:"cost,omitempty"`
	Tables []TableReport `json:"tables"`
	// Verify is set if the run was a verification.
	Verify *job.Verify `json:"-"`
}

// TableReport is how one table ended. Its counts are for the whole execution, redrives included.
type TableReport struct {
	Name          string            `json:"name"`
	Status        job.Status        `json:"status"`
	Method        job.Method        `json:"method"`
	Load          config.LoadMethod `json:"load"`
	Extracted     int64             `json:"extracted"`
	KeysExtracted int64             `json:"keys_extracted"`
	Bytes         int64             `json:"bytes"`
	Inserted      int64             `json:"inserted"`
	Replaced      int64             `json:"replaced"`
	Deleted       int64             `json:"deleted"`
	Filled        int64             `json:"filled"`
	Relinked      int64             `json:"relinked"`
	Missed        int64             `json:"missed"`
	Batches       int64             `json:"batches"`
	Warnings      []string          `json:"warnings"`
	// Rejected counts the source rows that are set aside, and Unmatched the rows that wait for a member.
	Rejected  int64 `json:"rejected"`
	Unmatched int64 `json:"unmatched"`
	// AsOf is the instant at which the target equals the source.
	AsOf time.Time `json:"as_of,omitzero"`
	// Error names the table, the cause and the remedy. Reason says why a table was skipped or superseded.
	Error      string     `json:"error,omitempty"`
	ErrorKind  fault.Kind `json:"error_kind,omitempty"`
	FailedStep job.Step   `json:"failed_step,omitempty"`
	Reason     string     `json:"reason,omitempty"`
	// Paused is set if the table was skipped because it is paused itself.
	Paused bool `json:"paused,omitempty"`
	// Steps holds only what ran under this command.
	Steps     []StepReport `json:"steps"`
	Execution string       `json:"execution,omitempty"`
	// Cost is the table's part of the run's estimate.
	Cost cost.Money `json:"cost"`

	// Outcome is the execution's own account, for commands that report other things than a load.
	Outcome job.Outcome `json:"-"`
}

// StepReport is one visit to a step, with its polls and retries.
type StepReport struct {
	Name    job.Step `json:"name"`
	Seconds float64  `json:"seconds"`
}

// Total adds up the tables' counts and steps.
func (r *Report) Total() (total TableReport) {
	for _, table := range r.Tables {
		total.Extracted += table.Extracted
		total.Inserted += table.Inserted
		total.Replaced += table.Replaced
		total.Deleted += table.Deleted
		total.Relinked += table.Relinked
		total.Rejected += table.Rejected
		total.Unmatched += table.Unmatched
		total.Missed += table.Missed
		total.Steps = append(total.Steps, table.Steps...)
	}
	if r.Cost != nil {
		total.Cost = r.Cost.Money
	}
	return total
}

// Seconds is the time that the table's steps took.
func (t TableReport) Seconds() (total float64) {
	for _, step := range t.Steps {
		total += step.Seconds
	}
	return total
}

func (r *Run) report(ctx context.Context, ended *sfn.DescribeExecutionOutput) (*Report, error) {
	// Step Functions throttles GetExecutionHistory for the whole account.
	const historiesAtOnce = 4
	report := &Report{Run: r.ID, Status: state.RunSucceeded, Started: r.Started, Tables: make([]TableReport, len(r.Tables))}
	report.Seconds = aws.ToTime(ended.StopDate).Sub(later(r.Started, r.since)).Seconds()
	if ended.Status != types.ExecutionStatusSucceeded {
		report.Status = state.RunFailed
		if fault.Kind(aws.ToString(ended.Error)) != fault.TablesFailed {
			report.Error = explain(ended)
		}
	}
	record, found, err := r.client.stack.State.Run(ctx, r.ID, r.Started)
	if err != nil {
		return nil, err
	}
	report.Verify = r.verify
	places := make(map[string]int, len(r.Config.Tables))
	for i, table := range r.Config.Tables {
		places[table.Name] = i
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(historiesAtOnce)
	var uses map[string]cost.Use
	group.Go(func() error {
		// A run is still worth reporting without its cost.
		uses, _ = cost.EstimateRun(ctx, r.client.stack, r.ID, r.Started)
		return nil
	})
	for i, table := range r.Tables {
		group.Go(func() (err error) {
			report.Tables[i], err = r.reportTable(ctx, table.Name, record.Roster.Attempts[places[table.Name]])
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	report.price(uses, r.Config.Prices)
	if found {
		parents := schedule.Parents(r.Config.Config, record.Roster.Includes)
		for i := range report.Tables {
			table := &report.Tables[i]
			place := places[table.Name]
			if reason := r.whySkipped(record.Roster, place, parents[place]); reason != "" {
				// An execution from before a redrive may have failed, but this time the table was not tried.
				table.Status = job.Skipped
				table.Reason = reason
				table.Paused = record.Roster.Mark(place) == job.MarkPaused
				table.Error = ""
				table.ErrorKind = ""
				table.FailedStep = ""
			}
		}
	}
	return report, nil
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func (r *Run) reportTable(ctx context.Context, name string, attempt int) (TableReport, error) {
	st := r.client.stack
	history, err := execution.Read(ctx, st.Executions, execution.ARN(st.TableMachine, execution.TableName(r.ID, name, attempt)), r.since)
	if err != nil && !execution.Missing(err) {
		return TableReport{}, err
	}
	report := TableReport{
		Name: name, Status: history.Status, Method: history.Method, Load: history.Load,
		Extracted: history.Extracted, KeysExtracted: history.KeysExtracted, Bytes: history.Bytes,
		Inserted: history.Inserted, Replaced: history.Replaced, Deleted: history.Deleted, Filled: history.Filled, Relinked: history.Relinked,
		Missed: history.Missed, Batches: history.Batches, Warnings: append([]string{}, history.Warnings...),
		Steps: []StepReport{}, Execution: history.Execution, Outcome: history.Outcome,
	}
	if inSync := history.InSync; inSync != nil {
		report.Rejected = inSync.Rejected
		report.Unmatched = inSync.Unmatched
		report.AsOf = inSync.AsOf
	}
	for _, step := range history.Steps {
		report.Steps = append(report.Steps, StepReport{step.Name, step.Ended.Sub(step.Started).Round(time.Millisecond).Seconds()})
	}
	switch failure := history.Failure; {
	case err != nil:
		report.Status = job.Skipped
		report.Reason = "the run ended before the table's turn"
	case failure != nil:
		report.Error = fmt.Sprintf("table %s: %s", name, failure.Message)
		report.ErrorKind = failure.Kind
		report.FailedStep = failure.Step
	case history.Ended.IsZero():
		report.Status = job.Failed
		report.Error = fmt.Sprintf("table %s: the run ended while the table was still running; it goes on by itself, and a redrive of the run follows it again", name)
	case history.Status == job.Superseded:
		report.Reason = "a later run has claimed the table"
	}
	return report, nil
}

// whySkipped is empty for a table that the run did not skip.
func (r *Run) whySkipped(roster job.Roster, table int, parents []int) string {
	if roster.Mark(table) == job.MarkPaused {
		return "it is paused"
	}
	if roster.Mark(table) != job.MarkBlocked {
		return ""
	}
	fates := map[job.Mark]string{
		job.MarkFailed: "failed", job.MarkPaused: "is paused", job.MarkBlocked: "was skipped", job.MarkDifferent: "still differs",
		job.MarkSuperseded: "a later run has claimed and not finished",
	}
	for _, parent := range parents {
		if fate, blocks := fates[roster.Mark(parent)]; blocks {
			return fmt.Sprintf("it comes after %s, which %s", r.Config.Tables[parent].Name, fate)
		}
	}
	return ""
}
