// Package client operates a stack through AWS APIs alone: it starts, follows and redrives runs,
// and reads the state of tables.
package client

import (
	"context"
	"fmt"
	"io"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"

	"snowferry/shared/fault"
	"snowferry/shared/stack"
)

// Connect finds a deployed stack's resources, with the default AWS credentials and region.
func Connect(ctx context.Context, stackName string) (*stack.Stack, error) {
	awsConfig, err := awsconfig.LoadDefaultConfig(ctx, awsconfig.WithRetryer(patientRetryer))
	if err != nil {
		return nil, fault.Configuration.Errorf("reading the AWS configuration: %w", err)
	}
	if awsConfig.Region == "" {
		return nil, fault.Configuration.Errorf("no AWS region is set: set AWS_REGION, or AWS_PROFILE to a profile that has one")
	}
	return connect(ctx, awsConfig, stackName)
}

// patientRetryer outlasts the throttling that reading hundreds of executions' histories meets.
func patientRetryer() aws.Retryer {
	return retry.NewStandard(func(o *retry.StandardOptions) {
		o.MaxAttempts = 6
		o.RateLimiter = ratelimit.None
	})
}

func connect(ctx context.Context, awsConfig aws.Config, stackName string) (*stack.Stack, error) {
	described, err := cloudformation.NewFromConfig(awsConfig).DescribeStacks(ctx, &cloudformation.DescribeStacksInput{StackName: &stackName})
	if err != nil {
		return nil, fmt.Errorf("finding stack %s in %s: %w; check the name, the region and your AWS credentials", stackName, awsConfig.Region, err)
	}
	outputs := map[string]string{}
	for _, found := range described.Stacks {
		for _, output := range found.Outputs {
			outputs[aws.ToString(output.OutputKey)] = aws.ToString(output.OutputValue)
		}
	}
	var settings stack.Settings
	for _, wanted := range []struct {
		output  string
		setting *string
	}{
		{"StackID", &settings.ID}, {"Bucket", &settings.Bucket}, {"StateTable", &settings.StateTable},
		{"RunMachine", &settings.RunMachine}, {"TableMachine", &settings.TableMachine}, {"CommandFunction", &settings.CommandFunction},
		{"SettleFunction", &settings.SettleFunction}, {"LogGroup", &settings.LogGroup},
	} {
		if *wanted.setting = outputs[wanted.output]; *wanted.setting == "" {
			return nil, fault.Configuration.Errorf("stack %s has no output %s: name a stack that was deployed from snowferry's template.yaml, and has finished deploying", stackName, wanted.output)
		}
	}
	return stack.New(settings, awsConfig, io.Discard), nil
}
