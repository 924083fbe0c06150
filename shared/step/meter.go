package step

import (
	"context"
	"time"

	"snowferry/shared/cost"
	"snowferry/shared/job"
	"snowferry/shared/stack"
	"snowferry/shared/usage"
)

// metered makes the attempt and records what it used, however it ends.
func (c *Call) metered(ctx context.Context, open Open) (job.Job, error) {
	in := c.Job
	ctx, recording := cost.Begin(ctx, c.Stack, usage.Attempt{
		Run: in.Run, Table: in.Table, Step: string(c.Step), Since: c.Execution.StartTime,
		Purpose: purpose(in), RowsBefore: in.Outcome.Changed(), RowsAfter: in.Outcome.Changed(),
	})
	if err := c.readConfig(ctx); err != nil {
		recording.Meter.Add(usage.Counts{Transitions: 1})
		recording.End(err)
		return job.Job{}, err
	}
	if c.Step == job.ComputeDelta || c.Step == job.Extract {
		recording.Mark(c.Table.Warehouse, c.Step == job.ComputeDelta)
	} else {
		recording.Mark("", true)
	}

	next, err := c.attempt(ctx, open)
	if err != nil {
		recording.Meter.Add(usage.Counts{Transitions: 1})
		recording.End(err)
		// The payload does not survive a failure, so this attempt's cost is published by itself.
		c.Stack.Emit(in.Run, in.Table, stack.Metric{Name: "EstimatedCost", Unit: "None", Value: recording.DirectCost(c.Config.Prices)})
		return job.Job{}, err
	}
	if next.Progress.Scanning {
		recording.Meter.RunsOn(time.Duration(next.WaitSeconds) * time.Second)
	}
	recording.Meter.Add(usage.Counts{Transitions: transitions(next), UnloadedBytes: max(0, next.Outcome.Bytes-in.Outcome.Bytes)})
	recording.Attempt.Purpose = purpose(next)
	recording.Attempt.RowsAfter = next.Outcome.Changed()
	recording.End(nil)

	next.DirectCost = in.DirectCost + recording.DirectCost(c.Config.Prices)
	if next.Next == job.Done {
		c.Stack.Emit(in.Run, in.Table,
			stack.Metric{Name: "RowsChanged", Unit: "Count", Value: float64(next.Outcome.Changed())},
			stack.Metric{Name: "Seconds", Unit: "Seconds", Value: recording.Attempt.Ended.Sub(c.Execution.StartTime).Seconds()},
			stack.Metric{Name: "EstimatedCost", Unit: "None", Value: next.DirectCost},
		)
	}
	return next, nil
}

func purpose(j job.Job) usage.Purpose {
	switch {
	case j.Verify != nil:
		return usage.Verify
	case j.Outcome.Method == job.ByFullRead:
		return usage.FullLoad
	}
	return ""
}

// transitions counts the states that an attempt accounts for: its Task, the Choice after it, and then
// the end, or a Wait and its Choice.
func transitions(next job.Job) int64 {
	switch {
	case next.Next == job.Done:
		return 3
	case next.WaitSeconds > 0:
		return 4
	}
	return 2
}
