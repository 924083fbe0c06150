package plan

import (
	"snowferry/shared/config"
	"snowferry/shared/fault"
	"snowferry/shared/job"
)

// Preview is what a run would do to one table.
type Preview struct {
	Name string `json:"name"`
	// Source is empty for a query.
	Source string `json:"source"`
	Target string `json:"target"`
	// Error says why the run would fail. The rest is then what was found up to that point.
	Error string `json:"error,omitempty"`

	Method job.Method `json:"method"`
	Reason string     `json:"reason"`
	// Rows counts the rows to unload, and Keys the deleted keys.
	Rows    int64 `json:"expected_rows"`
	Keys    int64 `json:"expected_keys"`
	Deletes int64 `json:"expected_deletes"`
	// Estimated is set if Deletes is a lower bound, which only a comparison of every row can make exact.
	Estimated bool              `json:"estimated"`
	Batches   int               `json:"batches"`
	Load      config.LoadMethod `json:"load"`
	// StageRowBytes is the most that the source's columns take in a staged row, and NaiveRowBytes with their declared sizes.
	StageRowBytes int `json:"stage_row_bytes"`
	NaiveRowBytes int `json:"naive_row_bytes"`

	Columns    []ColumnPreview `json:"columns"`
	Statements []Statement     `json:"statements"`
	Warnings   []string        `json:"warnings"`
	Hazards    []Hazard        `json:"hazards"`
}

// NewPreview starts a table's preview. Its lists are empty rather than null in JSON.
func NewPreview(table config.Table) Preview {
	preview := Preview{Name: table.Name, Target: table.Target.String(), Columns: []ColumnPreview{}, Statements: []Statement{}, Hazards: []Hazard{}, Warnings: []string{}}
	if table.Query == "" {
		preview.Source = table.Source.String()
	}
	return preview
}

// Describe fills in what a plan holds, however far it has come.
func (v *Preview) Describe(p *Plan) {
	v.Method = p.Method
	v.Reason = p.Reason
	v.Rows = p.Changes.Rows.Rows
	v.Keys = p.Changes.Keys
	v.Batches = p.Changes.Batches
	v.Warnings = append(v.Warnings, p.Warnings...)
	if p.Method == "" && p.Definition == nil {
		// The columns may not all have been bound.
		for _, change := range p.SchemaChanges {
			v.Hazards = append(v.Hazards, hazard(SchemaChange, "%s", change))
		}
		return
	}
	staged := p.Changes.Batches > 0
	v.Columns = p.ColumnPreviews(staged)
	v.Hazards = append(v.Hazards, p.Hazards()...)
	if staged {
		v.Load = p.LoadMethod()
		v.StageRowBytes, v.NaiveRowBytes = p.RowBytes()
	}
}

// Add lists statements of a step.
func (v *Preview) Add(step job.Step, system System, statements ...string) {
	for _, sql := range statements {
		v.Statements = append(v.Statements, Statement{Step: step, System: system, SQL: sql})
	}
}

// AddLasting lists the DDL of objects in Teradata that outlive the run.
func (v *Preview) AddLasting(step job.Step, statements ...string) {
	for _, sql := range statements {
		v.Statements = append(v.Statements, Statement{Step: step, System: Teradata, SQL: sql, Lasting: true})
	}
}

// Judge holds the expected change to the rules that a run holds the real one to.
func (v *Preview) Judge(p *Plan, expected Summary) error {
	v.Deletes = expected.Lose()
	v.Estimated = p.Target.Rows > 0 && (p.Whole() || p.Changes.Keys > 0 && p.Table.KeepWhere != "")
	objection := p.Object(expected)
	if objection == nil {
		return nil
	}
	if objection.Kind == fault.DeleteGuard {
		v.Hazards = append(v.Hazards, hazard(MassDelete, "%s, so the delete guard would stop the run. %s", objection.Problem, objection.Remedy))
	}
	return objection.Kind.Errorf("%s. %s", objection.Problem, objection.Remedy)
}

// ColumnPreview is one column's way into the target. A column that only the target has has no source.
type ColumnPreview struct {
	Source     string `json:"source"`
	SourceType string `json:"source_type"`
	// StageType is empty when no row would be staged.
	StageType  string `json:"stage_type"`
	Target     string `json:"target"`
	TargetType string `json:"target_type"`
	Note       string `json:"note,omitempty"`
}

// System is a database that runs statements.
type System string

const (
	Snowflake System = "snowflake"
	Teradata  System = "teradata"
)

// Statement is SQL that a step would run.
type Statement struct {
	Step   job.Step `json:"step"`
	System System   `json:"system"`
	SQL    string   `json:"sql"`
	// Lasting marks the DDL of objects that outlive the run.
	Lasting bool `json:"lasting,omitempty"`
}

// HazardKind is a stable name for scripts to match.
type HazardKind string

const (
	Skew         HazardKind = "skew"
	MassDelete   HazardKind = "mass-delete"
	SchemaChange HazardKind = "schema-change"
	DigitsCut    HazardKind = "digits-cut"
	PrimaryIndex HazardKind = "primary-index"
	Partitioning HazardKind = "partitioning"
	Retention    HazardKind = "retention"
	FullScan     HazardKind = "full-scan"
	Adoption     HazardKind = "adoption"
	OtherWriter  HazardKind = "other-writer"
)

// Hazard is something to know before the run.
type Hazard struct {
	Kind    HazardKind `json:"kind"`
	Message string     `json:"message"`
}
