package command

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"snowferry/shared/config"
	"snowferry/shared/delta"
	"snowferry/shared/fault"
	"snowferry/shared/plan"
	"snowferry/shared/question"
	"snowferry/shared/snowflake"
)

// checkTables reads catalogs only: it reads and changes no row.
func (e *examination) checkTables(ctx context.Context) []question.TableDiagnosis {
	tables := make([]question.TableDiagnosis, len(e.Config.Tables))
	for i, table := range e.Config.Tables {
		e.findings = nil
		e.area = "Snowflake"
		masks, readable := e.checkSource(ctx, table)
		e.area = "Teradata"
		if writable := e.checkTarget(ctx, table.Target); readable && writable {
			e.area = "Configuration"
			e.checkBinding(ctx, table, masks)
		}
		tables[i] = question.TableDiagnosis{Name: table.Name, Status: question.Worst(e.findings), Checks: e.findings}
	}
	return tables
}

// checkSource reports whether the source can be read, and through which masking policies.
func (e *examination) checkSource(ctx context.Context, table config.Table) (masks []plan.Mask, readable bool) {
	name := "the query compiles"
	var object plan.Object
	var guarded []string
	var err error
	if table.Query == "" {
		name = fmt.Sprintf("source %s can be read", table.Source)
		object, err = e.source.Find(ctx, table.Source)
	}
	if err == nil {
		guarded, err = e.source.RowAccess(ctx, table)
	}
	if err == nil {
		masks, err = e.findMasks(ctx, table, object.Kind.IsView())
	}
	fix := ""
	if table.Query == "" && fault.KindOf(err) == fault.Configuration {
		if shared, _ := e.source.IsShared(ctx, table.Source.Database); shared {
			object.Kind = plan.SharedTable
		}
		fix = snowflake.GrantSource(table.Source, object.Kind, e.access.Role)
	}
	if !e.require(name, err, fix) {
		return nil, false
	}
	if len(guarded) > 0 && table.HiddenRows != config.DeleteHiddenRows {
		err = fmt.Errorf("a delete will stop the table, since it cannot be told from a row that is hidden by the policy on: %s", strings.Join(guarded, ", "))
	}
	e.advise("no row access policy hides its rows unless it has been accepted", err, e.confirmPolicy()+" Then set `hidden_rows: delete`.")
	return masks, true
}

func (e *examination) confirmPolicy() string {
	return fmt.Sprintf("Have the policy's owner confirm that role %s sees what Teradata should hold.", e.access.Role)
}

// findMasks looks as a run does if it may use the warehouse. Otherwise it finds only the policies on the source's own columns.
func (e *examination) findMasks(ctx context.Context, table config.Table, view bool) (masks []plan.Mask, err error) {
	if e.Doctor.MayWake && e.access.SourceScratch {
		return e.source.Masks(ctx, table, view)
	}
	if table.Query != "" {
		return nil, nil
	}
	columns, err := e.source.Lookup(ctx, snowflake.DescribeSource(table.Source, view))
	for _, row := range columns {
		if policy := row.Named("policy name"); policy != "" {
			masks = append(masks, plan.Mask{Column: config.Identifier(row.Named("name")), Policy: policy})
		}
	}
	return masks, err
}

// checkMasks fails where a run would stop, and warns where a run would warn.
func (e *examination) checkMasks(p *plan.Plan, masks []plan.Mask) {
	const name = "no masking policy changes its values unless it has been accepted"
	p.Definition = &plan.Definition{Masks: masks}
	p.Warnings = nil
	if err := p.CheckMasks(); err != nil || len(p.Warnings) == 0 {
		e.require(name, err, "")
		return
	}
	e.advise(name, errors.New(strings.Join(p.Warnings, "; ")), e.confirmPolicy()+" Then list the column under `masked`.")
}

// checkBinding takes a run's first steps, which change nothing.
func (e *examination) checkBinding(ctx context.Context, table config.Table, masks []plan.Mask) {
	databases := &delta.Databases{Stack: e.stack, Config: e.Config, Source: e.source, Target: e.target}
	p, err := databases.Check(ctx, table, plan.Request{Purpose: plan.Load}, nil)
	if p != nil && slices.Contains(p.Target.MissingDatabases, p.Work.Database) {
		// The checks of access have reported it, for all tables at once.
		return
	}
	if err == nil {
		err = p.CheckAlterable()
	}
	if !e.require("the settings fit the source and the target", err, "") {
		return
	}
	e.checkMasks(p, masks)
	if unfillable := p.Unfillable(); len(unfillable) > 0 {
		e.advise("new rows can be inserted", fmt.Errorf("%s: NOT NULL, with no default, and not in the source", strings.Join(unfillable, ", ")),
			"Give each such column a value under `set`, or name it as `surrogate_key`.")
	}
	if len(table.PostApply) > 0 {
		e.require("the post_apply statements compile", e.target.TryPostApply(ctx, p), "")
	}
}
