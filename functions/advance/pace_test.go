package advance_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	dynamotypes "github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"
	"github.com/aws/smithy-go/middleware"

	"snowferry/functions/advance"
	"snowferry/local/awsjson/awstest"
	"snowferry/local/stepfunctions"
	"snowferry/shared/config"
	"snowferry/shared/execution"
	"snowferry/shared/job"
	"snowferry/shared/stack"
)

// What AWS is taken to need for one request, and to go from one call of the function to the next.
const (
	requestTime    = 10 * time.Millisecond
	transitionTime = 100 * time.Millisecond
)

// timedAWS answers one run's requests before the SDK encodes them, since the stand-ins' HTTP would
// be too slow for so many, and would hold up the simulated clock. A table's execution only takes time.
type timedAWS struct {
	mu sync.Mutex
	// lengths are given to the executions in the order in which they start.
	lengths []time.Duration
	started int
	// ends holds the executions that have not yet been described as ended.
	ends    map[string]time.Time
	peak    int
	slots   map[string]dynamotypes.AttributeValue
	objects map[string][]byte
}

func (a *timedAWS) install(steps *middleware.Stack) error {
	return steps.Initialize.Add(middleware.InitializeMiddlewareFunc("timedAWS",
		func(_ context.Context, in middleware.InitializeInput, _ middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
			time.Sleep(requestTime)
			result, err := a.answer(in.Parameters)
			return middleware.InitializeOutput{Result: result}, middleware.Metadata{}, err
		}), middleware.Before)
}

func (a *timedAWS) running() (listed []types.ExecutionListItem) {
	for name, end := range a.ends {
		if time.Now().Before(end) {
			listed = append(listed, types.ExecutionListItem{Name: &name})
		}
	}
	return listed
}

func isSlots(key map[string]dynamotypes.AttributeValue) bool {
	return key["pk"].(*dynamotypes.AttributeValueMemberS).Value == "slots"
}

func (a *timedAWS) answer(request any) (any, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch in := request.(type) {
	case *sfn.StartExecutionInput:
		a.ends[*in.Name] = time.Now().Add(a.lengths[a.started])
		a.started++
		a.peak = max(a.peak, len(a.running()))
		return &sfn.StartExecutionOutput{}, nil
	case *sfn.ListExecutionsInput:
		return &sfn.ListExecutionsOutput{Executions: a.running()}, nil
	case *sfn.DescribeExecutionInput:
		name, isTable := strings.CutPrefix(*in.ExecutionArn, execution.ARN(stepfunctions.MachineARN("table"), ""))
		if !isTable || time.Now().Before(a.ends[name]) {
			return &sfn.DescribeExecutionOutput{Status: types.ExecutionStatusRunning}, nil
		}
		delete(a.ends, name)
		return &sfn.DescribeExecutionOutput{Status: types.ExecutionStatusSucceeded, Output: new("{}")}, nil
	case *dynamodb.GetItemInput:
		if isSlots(in.Key) {
			return &dynamodb.GetItemOutput{Item: a.slots}, nil
		}
		return &dynamodb.GetItemOutput{}, nil
	case *dynamodb.UpdateItemInput:
		for _, value := range in.ExpressionAttributeValues {
			if text, isText := value.(*dynamotypes.AttributeValueMemberS); isText && isSlots(in.Key) {
				a.slots = map[string]dynamotypes.AttributeValue{"slots": text}
			}
		}
		return &dynamodb.UpdateItemOutput{}, nil
	case *dynamodb.PutItemInput:
		return &dynamodb.PutItemOutput{}, nil
	case *dynamodb.QueryInput:
		return &dynamodb.QueryOutput{}, nil
	case *eventbridge.PutEventsInput:
		return &eventbridge.PutEventsOutput{}, nil
	case *s3.PutObjectInput:
		body, err := io.ReadAll(in.Body)
		a.objects[*in.Key] = body
		return &s3.PutObjectOutput{}, err
	case *s3.GetObjectInput:
		return &s3.GetObjectOutput{Body: io.NopCloser(bytes.NewReader(a.objects[*in.Key]))}, nil
	}
	return nil, fmt.Errorf("the test has no answer to %T", request)
}

// timedRun plays the run machine's loop around the handler, on a simulated clock. It returns how long
// the run took, and in how many turns.
func timedRun(t *testing.T, lengths []time.Duration, concurrency int) (took time.Duration, turns int) {
	const functionTimeout = 15 * time.Minute
	synctest.Test(t, func(t *testing.T) {
		services := &timedAWS{lengths: lengths, ends: map[string]time.Time{}, objects: map[string][]byte{}}
		st := stack.New(stack.Settings{TableMachine: stepfunctions.MachineARN("table")},
			aws.Config{APIOptions: []func(*middleware.Stack) error{services.install}}, io.Discard)
		cfg := config.Default()
		cfg.Concurrency = concurrency
		for i := range lengths {
			name := fmt.Sprint("t", i)
			cfg.Tables = append(cfg.Tables, config.Table{Name: name, Target: config.TargetName{Database: "dw", Name: name}})
		}
		_, err := st.Publish(t.Context(), cfg)
		awstest.Check(t, err)

		began := time.Now()
		run := fmt.Sprintf(`{"Id": %q, "Name": "timed", "StartTime": %q, "Input": {}}`,
			execution.ARN(stepfunctions.MachineARN("run"), "timed"), began.Format(time.RFC3339Nano))
		handler := advance.Handler(st)
		var last struct {
			job.Roster
			WaitSeconds int `json:"wait_seconds"`
			Turns       int `json:"turns"`
		}
		for progress := []byte("null"); last.Turns == 0 || last.WaitSeconds > 0; {
			time.Sleep(time.Duration(last.WaitSeconds)*time.Second + transitionTime)
			ctx, cancel := context.WithTimeout(t.Context(), functionTimeout)
			progress, err = handler.Invoke(ctx, fmt.Appendf(nil, `{"execution": %s, "progress": %s}`, run, progress))
			cancel()
			awstest.Check(t, err)
			awstest.Check(t, json.Unmarshal(progress, &last))
		}
		if done := last.Count(job.MarkDone); done != len(lengths) || services.started != done || services.peak > concurrency {
			t.Errorf("%d tables were started, up to %d at once, and %d are done", services.started, services.peak, done)
		}
		took = time.Since(began)
		turns = last.Turns
	})
	return took, turns
}

// workOf is how long the tables take if each starts the moment that a slot is free.
func workOf(lengths []time.Duration, concurrency int) time.Duration {
	slots := make([]time.Duration, concurrency)
	for _, length := range lengths {
		slots[slices.Index(slots, slices.Min(slots))] += length
	}
	return slices.Max(slots)
}

// thousand repeats the lengths for as many tables as a configuration may have.
func thousand(lengths ...time.Duration) []time.Duration {
	return slices.Repeat(lengths, config.MaxTables/len(lengths))
}

func TestAThousandTablesEndWithinATenthOfTheirWork(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		concurrency int
		lengths     []time.Duration
	}{
		// A table loses most when it ends just after a poll, and just after the polls have grown further apart.
		{100, []time.Duration{13 * time.Second}},
		{100, []time.Duration{13_600 * ms}},
		{100, []time.Duration{27 * time.Second}},
		{100, []time.Duration{362 * time.Second}},
		{100, []time.Duration{12 * time.Second, 47 * time.Second, 3 * time.Minute, 11 * time.Minute}},
		{25, []time.Duration{12_050 * ms}},
		// These outlast the brief turns, and so are polled from inside the function too.
		{8, []time.Duration{24_600 * ms}},
		{2, []time.Duration{12_050 * ms}},
	} {
		lengths := thousand(c.lengths...)
		took, _ := timedRun(t, lengths, c.concurrency)
		ratio := float64(took) / float64(workOf(lengths, c.concurrency))
		t.Logf("tables of %v, %d at once: %.3f", c.lengths, c.concurrency, ratio)
		if ratio > 1.1 {
			t.Errorf("tables of %v, %d at once, take %.3f times their work", c.lengths, c.concurrency, ratio)
		}
	}
}

// Polls are at least a second apart, which is more than a tenth of such a table.
func TestABriefTableHoldsItsSlotForOnePollMoreAtMost(t *testing.T) {
	const length, poll = 1300 * time.Millisecond, 1400 * time.Millisecond
	for _, concurrency := range []int{8, 100} {
		took, _ := timedRun(t, thousand(length), concurrency)
		if most := workOf(thousand(length+poll), concurrency); took > most {
			t.Errorf("%d at once take %v, want at most %v", concurrency, took, most)
		}
	}
}

// The number of turns follows from a run's length, so a few long tables stand for many.
func TestAFortnightsRunStaysInsideTheHistoryLimit(t *testing.T) {
	const eventsPerTurn, mostEvents, day = 9, 25_000, 24 * time.Hour
	took, turns := timedRun(t, []time.Duration{7 * day, 7 * day}, 1)
	if turns*eventsPerTurn > mostEvents || took > 15*day {
		t.Errorf("the run took %v, in %d turns", took, turns)
	}
}
