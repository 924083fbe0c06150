package client

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"

	"snowferry/shared/config"
	"snowferry/shared/execution"
	"snowferry/shared/job"
	"snowferry/shared/state"
)

// Status is where a stack's tables stand.
type Status struct {
	At time.Time `json:"at"`
	// Config is the version of the published configuration.
	Config string `json:"config"`
	// Run is the latest run that was no verification, if one has started in the last 14 days.
	Run *RunSummary `json:"run"`
	// Forecast is nil until some table has finished a run.
	Forecast *Forecast     `json:"forecast"`
	Tables   []TableStatus `json:"tables"`
}

// RunSummary is a run's state.
type RunSummary struct {
	ID      string          `json:"id"`
	Status  state.RunStatus `json:"status"`
	Started time.Time       `json:"started"`
	Ended   time.Time       `json:"ended,omitzero"`
}

// TableStatus is where one table stands. What is not known yet is null.
type TableStatus struct {
	Name      string          `json:"name"`
	Target    string          `json:"target"`
	State     state.Condition `json:"state"`
	Watermark *string         `json:"watermark"`
	Rows      int64           `json:"rows"`
	// Rejected counts the source rows that are set aside, and Unmatched the rows that wait for a member.
	Rejected  int64 `json:"rejected"`
	Unmatched int64 `json:"unmatched"`
	// CheckedAt is when a run last found or left the table in sync; ProvedAt, when it last had the full proof.
	CheckedAt *time.Time `json:"checked_at"`
	ProvedAt  *time.Time `json:"proved_at"`
	Stale     bool       `json:"stale"`
	Paused    bool       `json:"paused"`
	Running   *Running   `json:"running"`
	LastRun   *LastRun   `json:"last_run"`
	// Verified is the latest comparison with the source, and CleanCycles the count of those with the legacy table.
	Verified        *state.Verified `json:"verified"`
	CleanCycles     *int            `json:"clean_cycles"`
	ReadyForCutover bool            `json:"ready_for_cutover"`
	SchemaFrozen    bool            `json:"schema_frozen"`
}

// Running is the work that is under way on a table.
type Running struct {
	Run       string   `json:"run"`
	Step      job.Step `json:"step"`
	Extracted int64    `json:"extracted"`
	Batches   int64    `json:"batches"`
}

// LastRun is how a table's latest load ended.
type LastRun struct {
	Run     string     `json:"run"`
	Status  job.Status `json:"status"`
	Ended   time.Time  `json:"ended"`
	Seconds float64    `json:"seconds"`
	// Changed counts the target rows written or deleted.
	Changed    int64    `json:"changed"`
	FailedStep job.Step `json:"failed_step,omitempty"`
	Error      string   `json:"error,omitempty"`
}

// Status reads the state of the named tables, or of all. It reaches neither database.
func (c *Client) Status(ctx context.Context, published Published, names ...string) (*Status, error) {
	chosen, err := published.Select(names, 0)
	if err != nil {
		return nil, err
	}
	tables, err := c.stack.State.TablesOf(ctx, published.Config)
	if err != nil {
		return nil, err
	}
	status := &Status{At: c.stack.Now(), Config: published.Version}
	for i, table := range tables {
		if len(chosen) == 0 || chosen[0].Name != table.Name {
			continue
		}
		described := describeTable(chosen[0], table, status.At, published.StaleAfterOf(published.Tables[i]))
		chosen = chosen[1:]
		if described.Running, err = c.running(ctx, table); err != nil {
			return nil, err
		}
		status.Tables = append(status.Tables, described)
	}
	latest, found, err := c.latestRun(ctx, false)
	if err != nil {
		return nil, err
	}
	if found {
		if status.Run, err = c.summarise(ctx, latest); err != nil {
			return nil, err
		}
	}
	if found && status.Run.Status == state.RunRunning {
		status.Forecast = forecastOfRun(published.Config, tables, latest, status.At)
	} else {
		status.Forecast = forecastOfNext(published.Config, tables, status.At)
	}
	return status, nil
}

func describeTable(configured config.Table, table state.Table, now time.Time, staleAfter time.Duration) TableStatus {
	described := TableStatus{
		Name: table.Name, Target: configured.Target.String(), State: table.Condition(now, staleAfter), CheckedAt: unlessZero(table.CheckedAt),
		Stale: table.Stale(now, staleAfter), Paused: table.Paused, LastRun: lastRun(table.Last),
		Verified: table.Verified, CleanCycles: table.CleanCycles(configured.Target),
		SchemaFrozen: configured.SchemaChanges == config.FreezeSchema,
	}
	described.ReadyForCutover = state.ReadyForCutover(described.CleanCycles)
	if inSync := table.InSync; inSync != nil {
		described.Watermark = unlessZero(inSync.Watermark)
		described.Rows = inSync.Rows
		described.Rejected = inSync.Rejected
		described.Unmatched = inSync.Unmatched
		described.ProvedAt = unlessZero(inSync.ProvedAt)
	}
	return described
}

func unlessZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func lastRun(last *state.TableRun) *LastRun {
	if last == nil {
		return nil
	}
	described := &LastRun{Run: last.Run, Status: last.Status, Ended: last.Ended, Seconds: last.Ended.Sub(last.Started).Seconds(), Changed: last.Changed()}
	if last.Failure != nil {
		described.FailedStep = last.Failure.Step
		described.Error = last.Failure.Message
	}
	return described
}

// running asks after a lease's holder, since a lease stays in place when its holder fails.
func (c *Client) running(ctx context.Context, table state.Table) (*Running, error) {
	lease := table.Lease
	if lease == nil {
		return nil, nil
	}
	holder, err := c.stack.Executions.DescribeExecution(ctx, &sfn.DescribeExecutionInput{ExecutionArn: &lease.Execution})
	if execution.Missing(err) {
		return nil, nil
	}
	if err != nil || holder.Status != types.ExecutionStatusRunning {
		return nil, err
	}
	return &Running{Run: lease.Run, Step: lease.Step, Extracted: lease.Extracted, Batches: lease.Batches}, nil
}

// summarise checks a record that says running, since a run that was stopped could not say so.
func (c *Client) summarise(ctx context.Context, run state.Run) (*RunSummary, error) {
	summary := &RunSummary{ID: run.ID, Status: run.Status, Started: run.Started, Ended: run.Ended}
	if run.Status != state.RunRunning {
		return summary, nil
	}
	described, err := c.describe(ctx, run.ID)
	if err != nil {
		return nil, err
	}
	if described.StopDate != nil {
		summary.Status = state.RunFailed
		summary.Ended = *described.StopDate
		if described.Status == types.ExecutionStatusSucceeded {
			summary.Status = state.RunSucceeded
		}
	}
	return summary, nil
}
