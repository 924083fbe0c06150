package execution

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"

	"snowferry/shared/fault"
	"snowferry/shared/job"
	"snowferry/shared/state"
)

// History is what a table's execution has done. Its Status is empty while the execution runs.
type History struct {
	state.TableRun
	Steps []Step
}

// Step is one visit to a step, with its polls and retries.
type Step struct {
	Name           job.Step
	Started, Ended time.Time
}

// Missing reports whether an error says that an execution never started, or has been forgotten.
func Missing(err error) bool {
	_, missing := errors.AsType[*types.ExecutionDoesNotExist](err)
	return missing
}

// Read adds up the history of a table's execution. It lists only the steps that ran from since on.
func Read(ctx context.Context, executions *sfn.Client, arn string, since time.Time) (History, error) {
	const largestPage = 1000
	r := reader{since: since}
	r.Execution = arn
	pages := sfn.NewGetExecutionHistoryPaginator(executions, &sfn.GetExecutionHistoryInput{ExecutionArn: &arn, MaxResults: largestPage})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return History{}, fmt.Errorf("reading the history of %s: %w", arn, err)
		}
		for _, event := range page.Events {
			r.add(event)
		}
	}
	return r.total()
}

type reader struct {
	History
	since time.Time
	step  job.Step
	// payload is the latest Job: the current step's input, or the execution's output.
	payload string
}

func (r *reader) add(event types.HistoryEvent) {
	at := aws.ToTime(event.Timestamp)
	switch event.Type {
	case types.HistoryEventTypeExecutionStarted:
		r.Started = at
		r.payload = aws.ToString(event.ExecutionStartedEventDetails.Input)
	case types.HistoryEventTypeExecutionRedriven:
		r.Redrives++
		r.Failure = nil
		r.Ended = time.Time{}
	case types.HistoryEventTypeTaskStateEntered:
		entered := event.StateEnteredEventDetails
		r.step = job.Step(aws.ToString(entered.Name))
		r.payload = aws.ToString(entered.Input)
	case types.HistoryEventTypeTaskScheduled, types.HistoryEventTypeTaskSucceeded, types.HistoryEventTypeTaskFailed, types.HistoryEventTypeTaskTimedOut:
		r.extendStep(at)
	case types.HistoryEventTypeExecutionSucceeded:
		r.Ended = at
		r.payload = aws.ToString(event.ExecutionSucceededEventDetails.Output)
	case types.HistoryEventTypeExecutionFailed:
		r.fail(at, event.ExecutionFailedEventDetails.Error, event.ExecutionFailedEventDetails.Cause)
	case types.HistoryEventTypeExecutionAborted:
		details := cmp.Or(event.ExecutionAbortedEventDetails, &types.ExecutionAbortedEventDetails{})
		r.fail(at, details.Error, details.Cause)
	case types.HistoryEventTypeExecutionTimedOut:
		details := cmp.Or(event.ExecutionTimedOutEventDetails, &types.ExecutionTimedOutEventDetails{})
		r.fail(at, details.Error, details.Cause)
	}
}

func (r *reader) extendStep(at time.Time) {
	if at.Before(r.since) {
		return
	}
	if len(r.Steps) == 0 || r.Steps[len(r.Steps)-1].Name != r.step {
		r.Steps = append(r.Steps, Step{Name: r.step, Started: at})
	}
	r.Steps[len(r.Steps)-1].Ended = at
}

func (r *reader) fail(at time.Time, name, cause *string) {
	r.Ended = at
	r.Failure = &state.Failure{Step: r.step, Kind: fault.Kind(aws.ToString(name)), Message: Explain(aws.ToString(name), aws.ToString(cause))}
}

func (r *reader) total() (History, error) {
	var latest job.Job
	if err := json.Unmarshal([]byte(r.payload), &latest); err != nil {
		return History{}, fmt.Errorf("reading the payload of %s: %w", r.Execution, err)
	}
	r.Run = latest.Run
	r.RunStarted = latest.RunStarted
	r.Table = latest.Table
	r.Verifying = latest.Verify != nil
	r.Outcome = latest.Outcome
	if r.Failure != nil {
		r.Status = job.Failed
		r.InSync = nil
		r.Failure.Message = strings.TrimPrefix(r.Failure.Message, "table "+r.Table+": ")
	}
	return r.History, nil
}

// Explain turns an execution's error name and cause into a sentence. The functions' own errors name
// their remedy; those of Lambda and Step Functions are given one.
func Explain(name, cause string) string {
	var thrown struct {
		Message string `json:"errorMessage"`
	}
	if json.Unmarshal([]byte(cause), &thrown) == nil && thrown.Message != "" {
		cause = thrown.Message
	}
	switch name {
	case "":
		return cmp.Or(cause, "the execution was stopped") + "; redrive the run to resume it"
	case "Sandbox.Timedout", "Lambda.Unknown", "States.Timeout":
		return fmt.Sprintf("the function ran out of time (%s: %s); look in its log for what it was waiting on, then redrive the run", name, cause)
	case "Runtime.ExitError", "Runtime.OutOfMemory":
		return fmt.Sprintf("the function crashed or ran out of memory (%s: %s); look in its log, then redrive the run", name, cause)
	}
	if strings.HasPrefix(name, "Snowferry.") {
		return cause
	}
	return name + ": " + cause
}
