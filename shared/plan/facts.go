package plan

import (
	"slices"
	"strings"
	"time"

	"snowferry/shared/column"
	"snowferry/shared/config"
	"snowferry/shared/job"
)

// Facts is everything that Decide goes by.
type Facts struct {
	Now     time.Time    `json:"now"`
	Table   config.Table `json:"table"`
	Site    Site         `json:"site"`
	Work    Work         `json:"work"`
	Request Request      `json:"request"`

	// These come from the catalogs, and cost no scan and no warehouse.

	Source SourceFacts `json:"source"`
	Target TargetFacts `json:"target"`
	Ledger Entry       `json:"ledger"`
	// Recorded is what DynamoDB holds of the table's last success, if it was for this target.
	Recorded *job.InSync `json:"recorded,omitempty"`
	// Dimensions holds the tables that the lookups look into, by name.
	Dimensions map[string]DimensionFacts `json:"dimensions,omitempty"`

	// These are nil until Decide has asked for them. HighestKey comes with the target's Constraints.

	Checksum     *Scan         `json:"checksum,omitempty"`
	HighestKey   *int64        `json:"highest_key,omitempty"`
	Definition   *Definition   `json:"definition,omitempty"`
	Snapshot     *Snapshot     `json:"snapshot,omitempty"`
	Fingerprints *Fingerprints `json:"fingerprints,omitempty"`
}

// Site is the part of the configuration that all tables share.
type Site struct {
	Snowflake config.Snowflake `json:"snowflake"`
	Teradata  config.Teradata  `json:"teradata"`
	HideKeys  bool             `json:"hide_keys,omitempty"`
	Bucket    string           `json:"bucket"`
}

// Purpose is what a plan is for.
type Purpose string

const (
	Load Purpose = "load"
	// Verify compares every row, and writes nothing to the target or the ledger.
	Verify Purpose = "verify"
	// Repair is a load that compares every row. Reload also writes the `set` columns afresh.
	Repair Purpose = "repair"
	Reload Purpose = "reload"
	// Relink moves nothing from the source. It mends lookups after a looked-up table has changed.
	Relink Purpose = "relink"
)

// Request is what the run asks, and what its restarts have taught it.
type Request struct {
	Purpose      Purpose      `json:"purpose"`
	AllowDeletes bool         `json:"allow_deletes,omitempty"`
	Recovery     job.Recovery `json:"recovery,omitzero"`
	// ByHand means that a DBA will run the DDL, who may alter a target that snowferry would not.
	ByHand bool `json:"by_hand,omitempty"`
}

// SourceKind says how a source can be read.
type SourceKind string

const (
	// BaseTable changes only by commits, so it has a change token.
	BaseTable SourceKind = "table"
	View      SourceKind = "view"
	Query     SourceKind = "query"
	// The rest have no token, history or change tracking that Snowflake's documents promise.
	MaterializedView SourceKind = "materialized view"
	DynamicTable     SourceKind = "dynamic table"
	IcebergTable     SourceKind = "Iceberg table"
	ExternalTable    SourceKind = "external table"
	HybridTable      SourceKind = "hybrid table"
	SharedTable      SourceKind = "shared table"
)

// IsView reports whether Snowflake's commands call the source a view.
func (k SourceKind) IsView() bool { return k == View || k == MaterializedView }

// Object is what Snowflake's catalog says of a table or view.
type Object struct {
	Kind SourceKind `json:"kind"`
	// Created tells a table from one that has replaced it, or been swapped with it.
	Created       string `json:"created,omitempty"`
	RetentionDays int    `json:"retention_days,omitempty"`
	// Tracked means that a base table has both Time Travel and change tracking.
	Tracked bool `json:"tracked,omitempty"`
}

// SourceFacts is what Snowflake tells without a warehouse.
type SourceFacts struct {
	Object
	Columns []column.Source `json:"columns"`
	// Transforms holds the types of the table's `transform` expressions, in their order.
	Transforms []column.Source `json:"transforms,omitempty"`
	Token      Token           `json:"token,omitzero"`
	// RowAccess names the objects that are read through a row access policy.
	RowAccess []string `json:"row_access,omitempty"`
}

// Token is a base table's change token.
type Token struct {
	Value string `json:"value"`
	// Covers is an instant by which every commit is in the token.
	Covers time.Time `json:"covers"`
}

// Definition is what only a warehouse tells of a source.
type Definition struct {
	LastDDL string `json:"last_ddl,omitempty"`
	Masks   []Mask `json:"masks,omitempty"`
}

// Mask is a masking policy on a column of the source or, if Object is set, of an object that the source reads.
type Mask struct {
	Object string            `json:"object,omitempty"`
	Column config.Identifier `json:"column"`
	Policy string            `json:"policy"`
	// Body digests the policy's expression, and is empty if the role may not read it.
	Body string `json:"body,omitempty"`
}

// Snapshot is the source at the run's instant.
type Snapshot struct {
	Instant time.Time `json:"instant"`
	// Token was read before the instant was chosen.
	Token string `json:"token,omitempty"`
	// Pinned means that the rows are exactly those of the instant, read through Time Travel.
	Pinned bool `json:"pinned,omitempty"`
	// Copied means that the rows are read from a work table, which evaluated the source once.
	Copied bool `json:"copied,omitempty"`
	// Ready is set once that table has been filled.
	Ready bool `json:"ready,omitempty"`
}

// Fingerprints describes the log of keys and row hashes in Snowflake. Each of its rows adds a row's
// hash to a key or takes one away, and carries the number of the change set that did so.
type Fingerprints struct {
	Exists bool `json:"exists,omitempty"`
	// Finished tallies the change sets that the ledger has finished, and Begun those that it has begun too.
	Finished Tally `json:"finished"`
	Begun    Tally `json:"begun"`
	// LogRows counts the log's rows, UnfinishedRows those of sets that were begun and not finished,
	// and UnbegunRows those of sets that never wrote to the target.
	LogRows        int64 `json:"log_rows,omitempty"`
	UnfinishedRows int64 `json:"unfinished_rows,omitempty"`
	UnbegunRows    int64 `json:"unbegun_rows,omitempty"`
	// Rebuilt is set once Time Travel has been asked for them.
	Rebuilt bool `json:"rebuilt,omitempty"`
}

// Description is what Teradata's dictionary says of a table. It is zero for one that does not exist.
type Description struct {
	Kind string `json:"kind,omitempty"`
	// Created tells a table from its replacement. Altered is the time of its last DDL.
	Created string `json:"created,omitempty"`
	Altered string `json:"altered,omitempty"`
	// Set tables refuse two equal rows.
	Set          bool            `json:"set,omitempty"`
	Columns      []column.Target `json:"columns,omitempty"`
	PrimaryIndex []string        `json:"primary_index,omitempty"`
	Unique       [][]string      `json:"unique,omitempty"`
	// ColumnChecks holds the conditions of the CHECK constraints on single columns.
	ColumnChecks     []string `json:"column_checks,omitempty"`
	PartitionColumns []string `json:"partition_columns,omitempty"`
	Temporal         bool     `json:"temporal,omitempty"`
}

// Constraints is the rest of what can refuse or change a row. It takes six more of the dictionary's views, so it is not read for a table that is skipped.
type Constraints struct {
	// TableChecks holds the conditions of the other CHECK constraints, and Partitioning one that is true of the rows that some partition takes.
	TableChecks  []string `json:"table_checks,omitempty"`
	Partitioning string   `json:"partitioning,omitempty"`
	// Parents are the table's own foreign keys, and Children those of other tables that refer to it.
	Parents  []ForeignKey `json:"parents,omitempty"`
	Children []ForeignKey `json:"children,omitempty"`
	// Triggers lists those that are enabled, the ones that fire first at the front.
	Triggers          []config.TargetName `json:"triggers,omitempty"`
	UniqueJoinIndexes []JoinIndex         `json:"unique_join_indexes,omitempty"`
}

// JoinIndex is one that allows each combination of some columns only once.
type JoinIndex struct {
	Name   config.TargetName `json:"name"`
	Unique [][]string        `json:"unique"`
}

// Exists reports whether the dictionary has the object.
func (d *Description) Exists() bool { return d.Kind != "" }

// IsTable reports whether the object holds rows of its own.
func (d *Description) IsTable() bool { return d.Kind == "T" || d.Kind == "O" }

// Column finds a column by its name in any case.
func (d *Description) Column(name string) (column.Target, bool) {
	i := slices.IndexFunc(d.Columns, func(c column.Target) bool { return strings.EqualFold(c.Name, name) })
	if i < 0 {
		return column.Target{Name: name}, false
	}
	return d.Columns[i], true
}

// ForeignKey pairs the columns of two tables. It may or may not be enforced.
type ForeignKey struct {
	Child         config.TargetName `json:"child"`
	ChildColumns  []string          `json:"child_columns"`
	Parent        config.TargetName `json:"parent"`
	ParentColumns []string          `json:"parent_columns"`
}

// TargetFacts is what Teradata tells without reading the target's rows.
type TargetFacts struct {
	Description
	Constraints
	Rows int64 `json:"rows,omitempty"`
	// MissingDatabases lists those of the target's database and the work database that do not exist.
	MissingDatabases []string `json:"missing_databases,omitempty"`
	// Installed is set if the work database has the ledger in the current format.
	Installed bool `json:"installed,omitempty"`
	// Zone is the session's time of day at noon UTC in January and in July. Plain times are read and written in it.
	Zone       string   `json:"zone"`
	WorkTables []string `json:"work_tables,omitempty"`
	Shape      Shape    `json:"shape,omitempty"`
	// InheritedKey is the highest surrogate key that the table was given under another name.
	InheritedKey int64 `json:"inherited_key,omitempty"`
	// Rejects holds the row hashes of the source rows that are set aside.
	Rejects []string `json:"rejects,omitempty"`
}

// HasSummerTime reports whether the session's zone skips an hour each year.
func (t *TargetFacts) HasSummerTime() bool {
	january, july, _ := strings.Cut(t.Zone, "/")
	return january != july
}

// Has reports whether a work table exists.
func (t *TargetFacts) Has(table config.TargetName) bool { return holdsAll(t.WorkTables, table.Name) }

// DimensionFacts is what is known of a looked-up table.
type DimensionFacts struct {
	Table config.Table `json:"table"`
	Description
	Ledger Entry `json:"ledger"`
}

// Slice is one of several shares of a Teradata table's rows, by a hash of the key.
type Slice struct {
	Number int `json:"number"`
	Of     int `json:"of"`
}

// Done reports whether every share has been taken.
func (s Slice) Done() bool { return s.Number >= s.Of }

// Scan is a checksum of the target's live rows, taken slice by slice.
type Scan struct {
	Next Slice `json:"next"`
	Tally
}
