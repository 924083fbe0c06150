package command

import (
	"context"

	"snowferry/shared/conformance"
	"snowferry/shared/fault"
	"snowferry/shared/question"
	"snowferry/shared/snowflake"
	"snowferry/shared/teradata"
)

// examination is one of doctor's questions, with its sessions and the findings so far.
type examination struct {
	*call
	access question.Access
	source *snowflake.Session
	target *teradata.Session
	// area heads the findings that are noted next.
	area     string
	findings []question.Finding
	// creatable remembers, by database, whether targets can be made there.
	creatable map[string]question.Finding
}

// doctor reports what is wrong as findings. It fails only when it cannot look.
func (c *call) doctor(ctx context.Context, reply *question.Reply) (err error) {
	e := &examination{call: c, access: c.Doctor.Access, creatable: map[string]question.Finding{}}
	defer e.close()
	diagnosis := &question.Diagnosis{}
	switch c.Doctor.Part {
	case question.CheckAccess:
		if e.checkAWS(ctx) {
			e.checkSnowflake(ctx)
			e.checkTeradata(ctx)
		}
		diagnosis.Checks = e.findings
	case question.CheckTables:
		if err = e.open(ctx, true, true); err == nil {
			diagnosis.Tables = e.checkTables(ctx)
		}
	case question.CheckConformance:
		if err = e.open(ctx, e.access.SourceScratch, e.access.TargetScratch); err == nil {
			diagnosis.Checks, e.access.Proved = conformance.Run(ctx, e.site(), c.Doctor.Area)
		}
	default:
		err = fault.BadEvent.Errorf("doctor has no part %q: use the snowferry command of the release that is deployed", c.Doctor.Part)
	}
	diagnosis.Access = e.access
	reply.Doctor = diagnosis
	return err
}

func (e *examination) open(ctx context.Context, source, target bool) (err error) {
	if source {
		e.source, err = e.openSource(ctx, e.Config.Snowflake.Warehouse)
	}
	if target && err == nil {
		e.target, err = e.openTarget(ctx)
	}
	return err
}

func (e *examination) close() {
	if e.source != nil {
		e.source.Close()
	}
	if e.target != nil {
		e.target.Close()
	}
}

func (e *examination) site() conformance.Site {
	return conformance.Site{
		Stack: e.stack, Config: e.Config, Label: e.label(), Source: e.source, Target: e.target,
		Methods: e.Doctor.Methods, Proved: e.access.Proved,
	}
}

// require notes a check that fails if there is an error, and reports whether it passed.
func (e *examination) require(name string, err error, fix string) bool {
	return e.note(outcome(name, question.Failed, err, fix))
}

// advise notes a check whose error is only a warning.
func (e *examination) advise(name string, err error, fix string) {
	e.note(outcome(name, question.Warning, err, fix))
}

func (e *examination) note(found question.Finding) bool {
	found.Area = e.area
	e.findings = append(e.findings, found)
	return found.Status == question.Passed
}

// outcome leaves the fix out when the error is a lost connection or the like, which no grant cures.
func outcome(name string, otherwise question.Status, err error, fix string) question.Finding {
	if err == nil {
		return question.Finding{Name: name, Status: question.Passed}
	}
	if fault.KindOf(err) == fault.Transient {
		fix = ""
	}
	return question.Finding{Name: name, Status: otherwise, Detail: question.Describe(err), Fix: fix}
}
