package step

import (
	"errors"
	"fmt"

	"snowferry/shared/fault"
	"snowferry/shared/job"
	"snowferry/shared/plan"
)

const (
	mostRestarts = 4
	mostSplits   = 5
)

// recover moves the job on from a failure that starting again or smaller batches can cure, and returns any other.
func (c *Call) recover(err error) error {
	if errors.Is(err, plan.ErrOvertaken) {
		return c.stop(job.Superseded)
	}
	recovery, result := &c.Job.Recovery, job.Restart
	redriven := c.Redriven()
	if redriven {
		recovery.Redrives = c.Execution.RedriveCount
		recovery.Restarts = 0
	}
	switch kind := fault.KindOf(err); {
	case kind == fault.Stale:
		if recovery.Restarts++; recovery.Restarts > mostRestarts {
			return fmt.Errorf("gave up after starting again %d times: %w", mostRestarts, err)
		}
	case kind == fault.TooBig:
		if recovery.Splits++; recovery.Splits > mostSplits {
			return fmt.Errorf("%w; halving the batch %d times did not help: lower batch_rows, give the Teradata user more spool, or look for a session that holds a lock", err, mostSplits)
		}
		// What has been staged and checked can be written in smaller transactions as it is.
		if c.Job.Phase == job.Write && c.Job.Progress.Staged {
			result = job.More
		}
	case redriven && kind != fault.Transient:
		// The operator may have mended the source or the target since the plan was made.
		recovery.OwnInstant = true
	default:
		return err
	}
	c.Log.Warn("recovering", "by", result, "cause", err.Error())
	return c.advance(result)
}

// Redriven reports whether the execution has been redriven since it last recovered from a failure.
func (c *Call) Redriven() bool { return c.Execution.RedriveCount != c.Job.Recovery.Redrives }
