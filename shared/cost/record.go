package cost

import (
	"context"
	"crypto/rand"
	"time"

	"snowferry/shared/config"
	"snowferry/shared/stack"
	"snowferry/shared/usage"
)

const (
	// longestAttempt is Lambda's limit.
	longestAttempt = 15 * time.Minute
	writeTimeout   = 5 * time.Second
	// ownWriteUnits pays for the two records, which are written outside the meter.
	ownWriteUnits = 2
)

// Recording is an attempt that is being metered. Its owner may fill in the Attempt until End.
type Recording struct {
	Attempt usage.Attempt
	Meter   *usage.Meter

	stack *stack.Stack
	// unmetered outlives the attempt's context, so that one that runs out of time is still recorded.
	unmetered context.Context
	deadline  time.Time
	marked    chan struct{}
}

// Begin starts metering the work that is done under the context it returns.
func Begin(ctx context.Context, st *stack.Stack, attempt usage.Attempt) (context.Context, *Recording) {
	r := &Recording{Attempt: attempt, stack: st, unmetered: context.WithoutCancel(ctx)}
	now := st.Now().UTC()
	r.Attempt.ID = rand.Text()[:8]
	r.Attempt.Started = now
	r.Attempt.MemoryMB = st.MemoryMB
	r.deadline = now.Add(longestAttempt)
	if deadline, limited := ctx.Deadline(); limited {
		r.deadline = earlier(r.deadline, now.Add(time.Until(deadline)))
	}
	ctx, r.Meter = usage.Start(ctx, now)
	return ctx, r
}

// Mark stores, while the work goes on, that the attempt has started and which databases it can keep busy.
func (r *Recording) Mark(warehouse config.Identifier, teradata bool) {
	marker := r.Attempt
	marker.Bound = &usage.Bound{Deadline: r.deadline, Warehouse: string(warehouse), Teradata: teradata}
	marker.Counts = usage.Counts{Transitions: 1, DynamoWriteUnits: 1}
	r.marked = make(chan struct{})
	go func() {
		defer close(r.marked)
		r.store(marker)
	}()
}

// End stores what the attempt used, in its marker's place.
func (r *Recording) End(failure error) {
	r.Meter.Add(usage.Counts{DynamoWriteUnits: ownWriteUnits})
	r.Attempt.Counts, r.Attempt.Spans = r.Meter.Read()
	r.Attempt.Ended = r.Meter.At(time.Now())
	r.Attempt.Failed = failure != nil
	if r.marked != nil {
		<-r.marked
	}
	r.store(r.Attempt)
}

// store only warns, since a load must not fail for the sake of its accounts.
func (r *Recording) store(attempt usage.Attempt) {
	ctx, cancel := context.WithTimeout(r.unmetered, writeTimeout)
	defer cancel()
	if err := r.stack.State.PutAttempt(ctx, attempt); err != nil {
		r.stack.Log.Warn("usage was not recorded", "run", attempt.Run, "table", attempt.Table, "step", attempt.Step, "error", err.Error())
	}
}

// DirectCost prices an attempt that has ended as it stands alone, with no share of a warehouse's idle time.
func (r *Recording) DirectCost(prices config.Prices) float64 {
	use := functionUse(r.Attempt)
	for _, span := range r.Attempt.Spans {
		use.Credits += credits(span.Shape, span.Seconds)
	}
	return use.Price(prices).Total
}
