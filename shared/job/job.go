// Package job defines what passes between the states of a table's execution: names and counts, never rows.
package job

import (
	"fmt"
	"time"
)

// Format is the version of the payload. Executions can be redriven for 14 days, across an upgrade.
const Format = 2

// Invocation is what a Task hands to a function.
type Invocation struct {
	Step      Step      `json:"step"`
	Job       Job       `json:"job"`
	Execution Execution `json:"execution"`
}

// Execution is the part of Step Functions' context object that functions use.
type Execution struct {
	ARN          string    `json:"Id"`
	Name         string    `json:"Name"`
	StartTime    time.Time `json:"StartTime"`
	RedriveCount int       `json:"RedriveCount"`
}

// Job is the input and the output of every step.
type Job struct {
	Request
	Phase Phase `json:"phase,omitempty"`
	// Next is the state that serves Phase. The machine goes there after WaitSeconds.
	Next        Step `json:"next"`
	WaitSeconds int  `json:"wait_seconds"`
	// Waits counts consecutive waits, to lengthen them.
	Waits int `json:"waits,omitempty"`
	// Calls counts those that have returned, each of which has added to the execution's history.
	Calls    int      `json:"calls,omitempty"`
	Recovery Recovery `json:"recovery,omitzero"`
	Progress Progress `json:"progress,omitzero"`
	// Repairing is set while a verification has handed the table to a load.
	Repairing bool    `json:"repairing,omitempty"`
	Outcome   Outcome `json:"outcome,omitzero"`
	// DirectCost adds up the attempts so far, for the EstimatedCost metric.
	DirectCost float64 `json:"direct_cost,omitempty"`
}

// Request is what a run asks of one table. A Job that holds only a Request starts an execution.
type Request struct {
	Format     int       `json:"format"`
	Run        string    `json:"run"`
	RunStarted time.Time `json:"run_started"`
	Table      string    `json:"table"`
	// Config is the version of the configuration that the run pinned.
	Config       string  `json:"config"`
	AllowDeletes bool    `json:"allow_deletes,omitempty"`
	Reload       bool    `json:"reload,omitempty"`
	Verify       *Verify `json:"verify,omitempty"`
}

// Verify asks for a comparison in place of a load.
type Verify struct {
	Repair bool `json:"repair,omitempty"`
	// Against is a Teradata database whose same-named table stands in for the source.
	Against string `json:"against,omitempty"`
}

// Recovery is what an execution has learnt from its restarts.
type Recovery struct {
	// Redrives is the execution's count of them when it last planned. A redrive counts Restarts afresh.
	Redrives int `json:"redrives,omitempty"`
	Restarts int `json:"restarts,omitempty"`
	// Splits is how many times the batch size has been halved.
	Splits int `json:"splits,omitempty"`
	// IdentityBehind is set once the target's identity has given a new row the number of another.
	IdentityBehind bool `json:"identity_behind,omitempty"`
	// OwnInstant is set once a redrive has had to plan afresh, from a source that may have been mended since the run's instant.
	OwnInstant bool `json:"own_instant,omitempty"`
	// OtherWriter is set once the target has been found to differ from what the ledger says of it.
	OtherWriter bool `json:"other_writer,omitempty"`
}

// Progress is how far the work on one plan has come. A restart clears it.
type Progress struct {
	// Claim names the plan, its files and its work tables. A load writes it to the ledger as its fence.
	Claim string `json:"claim,omitempty"`
	// Scanning is set while Snowflake works on a statement that has outlasted a call.
	Scanning bool `json:"scanning,omitempty"`
	// Batch is the next batch to stage.
	Batch int `json:"batch,omitempty"`
	// LastKey is the highest surrogate key that the batches before it were given.
	LastKey int64 `json:"last_key,omitempty"`
	// HashSum adds up the row hashes that they have staged.
	HashSum string `json:"hash_sum,omitempty"`
	// Slices is the number of batches of a comparison with the legacy table.
	Slices int `json:"slices,omitempty"`
	// Staged is set once the change table has been checked, and Committed once a part of the change has been written.
	Staged    bool `json:"staged,omitempty"`
	Committed bool `json:"committed,omitempty"`
	// LockWantedSince is when the write lock was first refused.
	LockWantedSince time.Time `json:"lock_wanted_since,omitzero"`
}

// Comparing reports whether the phases serve a verification, and so write nothing to the target.
func (j Job) Comparing() bool { return j.Verify != nil && !j.Repairing }

// Opened returns the job with its first phase set. A payload of format 1 points at plans that no
// longer mean anything, so it keeps only its request and what it has committed.
func (j Job) Opened() Job {
	if j.Format < Format {
		j = Job{Request: j.Request, Outcome: Outcome{Changes: j.Outcome.Changes}, DirectCost: j.DirectCost}
		j.Format = Format
	}
	if j.Phase == "" {
		j.Phase = Find
	}
	return j
}

// After moves the job to the phase that follows a result.
func (j Job) After(result Result) (Job, error) {
	if result == Complete && j.Repairing {
		// The repair is done, and the table is compared again.
		j.Repairing = false
		result = Restart
	}
	next, known := j.Phase.Next(result)
	if !known {
		return j, fmt.Errorf("phase %s cannot end as %s", j.Phase, result)
	}
	j.Phase = next
	j.Next = next.Step()
	if result == Waiting {
		// The pause grows, to stay inside the history limit.
		const shortest, longest = 5, 300
		j.Waits++
		j.WaitSeconds = min(shortest*j.Waits, longest)
		return j, nil
	}
	j.Waits = 0
	j.WaitSeconds = 0
	j.Progress.Scanning = false
	if result == Restart || next == Finished {
		j.Progress = Progress{}
	}
	if result == Complete {
		j.Outcome.Status = j.Outcome.completed()
	}
	return j, nil
}
