package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/lambda/types"
	"github.com/aws/smithy-go"
	"golang.org/x/sync/errgroup"

	"snowferry/shared/cost"
	"snowferry/shared/fault"
	"snowferry/shared/question"
)

// Ask puts a question to the command function. If the function fails, the error has its text and kind.
func (c *Client) Ask(ctx context.Context, request question.Request) (question.Reply, error) {
	return call[question.Reply](ctx, c, "command", c.stack.CommandFunction, request)
}

// Settle settles the days that are due, as the daily job does.
func (c *Client) Settle(ctx context.Context) (cost.Settlement, error) {
	return call[cost.Settlement](ctx, c, "settle", c.stack.SettleFunction, struct{}{})
}

func call[Reply, Request any](ctx context.Context, c *Client, role, function string, request Request) (reply Reply, err error) {
	payload, err := json.Marshal(request)
	if err != nil {
		return reply, err
	}
	result, err := c.invoke(ctx, function, payload)
	if err != nil {
		return reply, fmt.Errorf("calling the stack's %s function: %w", role, err)
	}
	var failure struct {
		Message string     `json:"errorMessage"`
		Kind    fault.Kind `json:"errorType"`
	}
	if result.FunctionError == nil {
		err = json.Unmarshal(result.Payload, &reply)
	} else if err = json.Unmarshal(result.Payload, &failure); err == nil {
		return reply, failure.Kind.Errorf("%s", failure.Message)
	}
	if err != nil {
		return reply, fmt.Errorf("reading the %s function's answer: %w", role, err)
	}
	return reply, nil
}

// wakingCodes are Lambda's refusals while it restores a function that has been idle for weeks.
var wakingCodes = []string{
	"ResourceNotReadyException", "ResourceConflictException", "ENINotReadyException", "EC2ThrottledException",
	"EC2UnexpectedException", "CodeArtifactUserPendingException", "CodeArtifactUserDeletedException",
}

// invoke calls one of the stack's functions, and waits as long as the state machines do for it to wake.
func (c *Client) invoke(ctx context.Context, function string, payload []byte) (*lambda.InvokeOutput, error) {
	const firstPause, longestPause, longestWake = 20 * time.Millisecond, 5 * time.Second, 10 * time.Minute
	functions := lambda.NewFromConfig(c.stack.AWS, func(o *lambda.Options) {
		o.Retryer = onlyWhenThrottled()
		o.RetryMaxAttempts = 0
	})
	began := c.stack.Now()
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		result, err := functions.Invoke(ctx, &lambda.InvokeInput{FunctionName: &function, Payload: payload})
		if refusal, ok := errors.AsType[smithy.APIError](err); !ok || !slices.Contains(wakingCodes, refusal.ErrorCode()) {
			return result, err
		}
		if c.Waking != nil {
			c.Waking()
		}
		if c.stack.Now().Sub(began) > longestWake {
			return nil, fmt.Errorf("it is still not active after %.0f minutes, and `aws lambda get-function-configuration --function-name %s` gives the reason: %w",
				longestWake.Minutes(), function, err)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause):
		}
	}
}

// onlyWhenThrottled repeats a call that Lambda refused to start. Any other may still be running, on a warehouse.
func onlyWhenThrottled() aws.Retryer {
	return retry.NewStandard(func(o *retry.StandardOptions) {
		o.MaxAttempts = 6
		o.Retryables = []retry.IsErrorRetryable{retry.IsErrorRetryableFunc(func(err error) aws.Ternary {
			_, throttled := errors.AsType[*types.TooManyRequestsException](err)
			return aws.BoolTernary(throttled)
		})}
	})
}

// AskEach asks up to limit questions at once, and hands each outcome to answered, one at a time.
// It stops early if answered returns an error.
func (c *Client) AskEach(ctx context.Context, requests []question.Request, limit int, answered func(i int, reply question.Reply, err error) error) error {
	group, asking := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	var turn sync.Mutex
	for i, request := range requests {
		group.Go(func() error {
			reply, err := c.Ask(asking, request)
			if asking.Err() != nil {
				return asking.Err()
			}
			turn.Lock()
			defer turn.Unlock()
			return answered(i, reply, err)
		})
	}
	return group.Wait()
}
