// Package conformance checks, by name, each behaviour of Snowflake, Teradata and AWS that snowferry
// relies on. The tests run it on the stand-ins, and doctor on a user's real services.
//
// A check passes whenever the product would be right, so it accepts every behaviour that the product
// copes with. It works on scratch objects only. Its own SQL stands beside it; where the product has a
// statement for the job, it runs that one.
package conformance

import (
	"context"
	"fmt"
	"slices"

	"snowferry/shared/config"
	"snowferry/shared/question"
	"snowferry/shared/snowflake"
	"snowferry/shared/stack"
	"snowferry/shared/teradata"
	"snowferry/shared/usage"
)

// Site is the services to check.
type Site struct {
	Stack  *stack.Stack
	Config *config.Config
	Label  usage.Label
	// Source and Target are nil for a database that cannot be worked in. Its checks are skipped.
	Source *snowflake.Session
	Target *teradata.Session
	// Methods lists the load methods that the site uses, as Methods finds them.
	Methods []config.LoadMethod
	// Proved is what Run returned for the area before: which ways through the bucket are open.
	Proved uint
}

// Methods lists the load methods that runs under a configuration can choose.
func Methods(cfg *config.Config) []config.LoadMethod {
	return slices.DeleteFunc([]config.LoadMethod{config.LoadNOS, config.LoadFastLoad, config.LoadBatch}, func(method config.LoadMethod) bool {
		automatic := (method == config.LoadNOS) == cfg.Teradata.NOS
		return !automatic && !slices.ContainsFunc(cfg.Tables, func(table config.Table) bool { return table.Load == method })
	})
}

// ability is something that a site can do and that a check may need.
type ability uint

const (
	inSnowflake ability = 1 << iota
	inTeradata
	withNOS
	withFastLoad
	withBatch
	unloading
	// readingS3 is never lacked by a site that does not use NOS.
	readingS3
)

var methodAbilities = map[config.LoadMethod]ability{config.LoadNOS: withNOS, config.LoadFastLoad: withFastLoad, config.LoadBatch: withBatch}

// lacks explains the skipping of a check, by the first ability that is missing.
var lacks = []struct {
	ability
	reason string
}{
	{withNOS, "teradata.nos is false"},
	{withFastLoad, "no table is loaded by FastLoad"},
	{withBatch, "no table is loaded by batched inserts"},
	{inSnowflake, "a check of Snowflake access failed"},
	{inTeradata, "a check of Teradata access failed"},
	{unloading, "Snowflake cannot unload to the bucket"},
	{readingS3, "Teradata cannot read the bucket"},
}

// check is one behaviour.
type check struct {
	name, source string
	// needs adds to what the check's area needs; proves is what later checks lack if this one fails.
	needs, proves ability
	// limits, if set, makes a failure a warning, and says which tables it would stop.
	limits string
	fix    string
	run    func(*probe)
}

type area struct {
	name   string
	needs  ability
	checks []check
}

// areas is the suite, in the order in which it runs.
func areas() []area {
	const both = inSnowflake | inTeradata | unloading | readingS3
	return []area{
		{"S3 path", 0, pathChecks()},
		{"AWS", 0, awsChecks()},
		{"Snowflake", inSnowflake, slices.Concat(snowflakeValueChecks(), snowflakeHistoryChecks(), unloadChecks())},
		{"Teradata", inTeradata, slices.Concat(teradataValueChecks(), teradataTransactionChecks(), teradataSchemaChecks())},
		{"Loads", both, loadChecks()},
		{"Round trip", both, tripChecks()},
	}
}

// Areas names the parts of the suite, in order. Each is short enough for one call of a function.
func Areas() (names []string) {
	for _, area := range areas() {
		names = append(names, area.name)
	}
	return names
}

// Run makes one area's checks, and returns the Site.Proved for the next. It removes its scratch
// objects, and those that an earlier run on the same stack left when it was killed.
func Run(ctx context.Context, site Site, name string) (findings []question.Finding, proved uint) {
	lab := newLab(site)
	for _, area := range areas() {
		if area.name != name {
			continue
		}
		for _, check := range area.checks {
			found := lab.try(ctx, check, area.needs)
			found.Area = name
			findings = append(findings, found)
		}
	}
	if err := lab.clear(context.WithoutCancel(ctx)); err != nil {
		findings = append(findings, question.Finding{
			Area: name, Name: "the scratch objects are removed", Status: question.Failed, Detail: question.Describe(err),
			Fix: fmt.Sprintf("Run doctor again, or drop the tables whose names start with %s.", lab.family.Prefix()),
		})
	}
	return findings, uint(lab.abilities & (unloading | readingS3))
}

func (l *lab) try(ctx context.Context, c check, needs ability) question.Finding {
	found := question.Finding{Name: c.name, Status: question.Passed, Source: c.source}
	for _, lack := range lacks {
		if (needs|c.needs)&lack.ability&^l.abilities != 0 {
			found.Status = question.Skipped
			found.Detail = lack.reason
			return found
		}
	}
	err := l.probe(ctx, c.run)
	switch {
	case err == nil:
		l.abilities |= c.proves
	case c.limits != "":
		found.Status = question.Warning
		found.Detail = question.Describe(err)
		found.Fix = c.limits
	default:
		found.Status = question.Failed
		found.Detail = question.Describe(err)
		found.Fix = c.fix
	}
	return found
}
