// Package config reads, checks and describes a snowferry configuration.
package config

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Config is a checked configuration with every default filled in and every SQL file read.
// Its JSON form is what is published to a stack.
type Config struct {
	Snowflake Snowflake `json:"snowflake"`
	Teradata  Teradata  `json:"teradata"`
	Window    *Window   `json:"window,omitempty"`
	Prices    Prices    `json:"prices"`
	// Concurrency caps how many tables run at once.
	Concurrency int `json:"concurrency"`
	// StaleAfter is how long a table may go without being found in sync before an alarm fires.
	StaleAfter time.Duration `json:"stale_after"`
	// HideKeys keeps key values out of errors, logs and reports.
	HideKeys bool    `json:"hide_keys,omitempty"`
	Tables   []Table `json:"tables"`
}

// Snowflake holds the source's settings. Credentials live in the stack's secret.
type Snowflake struct {
	Account   string     `json:"account,omitempty"`
	User      string     `json:"user,omitempty"`
	Role      Identifier `json:"role,omitempty"`
	Warehouse Identifier `json:"warehouse"`
	// Stage is the external stage whose URL is the unload/ folder of the stack's bucket.
	// Its schema also holds the fingerprints, and copies of sources that Time Travel cannot pin.
	Stage SourceName `json:"stage"`
	// Timezone is an IANA name for the sessions' zone. Empty leaves the user's or the account's.
	Timezone string `json:"timezone,omitempty"`
}

// Teradata holds the target's settings. Credentials live in the stack's secret.
type Teradata struct {
	Host    string `json:"host,omitempty"`
	Logmech string `json:"logmech"`
	SSLMode string `json:"sslmode"`
	SSLCA   string `json:"sslca,omitempty"`
	// WorkDatabase holds stage tables and the ledger.
	WorkDatabase string `json:"work_database"`
	NOS          bool   `json:"nos"`
	// Authorization names the DEFINER TRUSTED object, in the work database, that reads the bucket.
	Authorization string `json:"authorization"`
	// PlainAuthorization is set if that object was made without AS DEFINER TRUSTED.
	PlainAuthorization bool `json:"plain_authorization,omitempty"`
}

// Window is the daily period in which triggered runs may start. Times are "15:04".
type Window struct {
	Start string `json:"start"`
	End   string `json:"end"`
	Zone  string `json:"zone"`
}

// Table describes how one target is kept equal to its source.
type Table struct {
	Name string `json:"name"`
	// Exactly one of Source and Query is set. Query is one SELECT with no closing semicolon.
	Source       SourceName   `json:"source,omitzero"`
	Query        string       `json:"query,omitempty"`
	Target       TargetName   `json:"target"`
	Key          []Identifier `json:"key"`
	Cursor       Identifier   `json:"cursor,omitempty"`
	SurrogateKey string       `json:"surrogate_key,omitempty"`

	SurrogateKeys SurrogateKeys `json:"surrogate_keys"`
	Deletes       Deletes       `json:"deletes"`
	// MaxDeletes is a percentage of the rows that the table held when it was last in sync.
	MaxDeletes    float64       `json:"max_deletes"`
	KeepWhere     string        `json:"keep_where,omitempty"`
	Duplicates    Duplicates    `json:"duplicates"`
	SchemaChanges SchemaChanges `json:"schema_changes"`
	Load          LoadMethod    `json:"load"`
	BatchRows     int64         `json:"batch_rows"`
	// PrimaryIndex names source columns; empty means the key.
	PrimaryIndex []Identifier `json:"primary_index,omitempty"`
	After        []string     `json:"after,omitempty"`
	Exclude      []Identifier `json:"exclude,omitempty"`
	Rename       []Rename     `json:"rename,omitempty"`
	Set          []Assignment `json:"set,omitempty"`
	Checks       []string     `json:"checks,omitempty"`
	PostApply    []string     `json:"post_apply,omitempty"`
	CostCenter   string       `json:"cost_center,omitempty"`
	// Warehouse is the table's own, or else the configuration's.
	Warehouse Identifier `json:"warehouse"`
	// Wave groups tables for a migration; zero means none.
	Wave int `json:"wave,omitempty"`
	// StaleAfter is zero unless the table has its own: see Config.StaleAfterOf.
	StaleAfter time.Duration `json:"stale_after,omitempty"`

	// Masked lists the source columns whose masking policies are accepted.
	Masked     []Identifier `json:"masked,omitempty"`
	HiddenRows HiddenRows   `json:"hidden_rows,omitempty"`

	// Where is a Snowflake condition on the source's own values, before any Transform.
	Where string `json:"where,omitempty"`
	// Columns lists the only source columns that may leave Snowflake; empty means all.
	Columns   []Identifier `json:"columns,omitempty"`
	Transform []Transform  `json:"transform,omitempty"`
	// MaxRejects is how many rows may be set aside because they do not fit or fail a check.
	MaxRejects int64 `json:"max_rejects,omitempty"`

	// Lookups' tables are in After too, except for the table itself.
	Lookups []Lookup `json:"lookups,omitempty"`
	// UnknownKeys lists, in rising order, the surrogate keys that lookups of this table give to unmatched values.
	UnknownKeys []int64 `json:"unknown_keys,omitempty"`
	// UnknownMember holds the values of the rows that have those keys.
	UnknownMember []Value  `json:"unknown_member,omitempty"`
	History       *History `json:"history,omitempty"`
	// DeletedAt is the target column that marks a deleted row. It is set only with MarkDeletes.
	DeletedAt string `json:"deleted_at,omitempty"`

	Defaulted Defaulted `json:"defaulted,omitzero"`
}

// Defaulted says what a table has from `defaults` alone. Those are written for many tables, so they may name a column that this one lacks.
type Defaulted struct {
	// Settings names the settings, apart from exclude, which adds up.
	Settings []string `json:"settings,omitempty"`
	// Exclude lists the members of Table.Exclude that the table does not list itself.
	Exclude []Identifier `json:"exclude,omitempty"`
}

// Has reports whether a setting's value is the default's.
func (d Defaulted) Has(setting string) bool { return slices.Contains(d.Settings, setting) }

// UsesChangedKeys reports whether a post_apply statement reads the keys that changed.
func (t Table) UsesChangedKeys() bool {
	return slices.ContainsFunc(t.PostApply, func(statement string) bool { return strings.Contains(statement, ChangedKeys) })
}

// Rename sends a source column to a target column of another name.
type Rename struct {
	From Identifier `json:"from"`
	To   string     `json:"to"`
}

// Assignment fills a column that only the target has from a Teradata expression.
type Assignment struct {
	Column     string `json:"column"`
	Expression string `json:"expression"`
}

// Transform replaces or adds a source column with a Snowflake expression.
type Transform struct {
	Column     Identifier `json:"column"`
	Expression string     `json:"expression"`
}

// The settings that take one of a few words.
type (
	SurrogateKeys string
	Deletes       string
	Duplicates    string
	SchemaChanges string
	LoadMethod    string
	// HiddenRows is for a row that vanishes from behind a row access policy, which may only be hiding it.
	HiddenRows string
)

// The first value of each setting is its default.
const (
	RenewKeys    SurrogateKeys = "renew"
	PreserveKeys SurrogateKeys = "preserve"

	MirrorDeletes Deletes = "mirror"
	KeepDeletes   Deletes = "keep"
	MarkDeletes   Deletes = "mark"

	FailOnDuplicates Duplicates = "fail"
	LatestDuplicate  Duplicates = "latest"
	KeepDuplicates   Duplicates = "keep"

	EvolveSchema SchemaChanges = "evolve"
	FreezeSchema SchemaChanges = "freeze"

	StopAtHiddenRows HiddenRows = "stop"
	DeleteHiddenRows HiddenRows = "delete"

	LoadAuto     LoadMethod = "auto"
	LoadNOS      LoadMethod = "nos"
	LoadFastLoad LoadMethod = "fastload"
	LoadBatch    LoadMethod = "batch"
)

// Table returns the table of that exact name.
func (c *Config) Table(name string) (Table, bool) {
	for _, table := range c.Tables {
		if table.Name == name {
			return table, true
		}
	}
	return Table{}, false
}

// StaleAfterOf is how long a table may go without being found in sync.
func (c *Config) StaleAfterOf(table Table) time.Duration {
	return cmp.Or(table.StaleAfter, c.StaleAfter)
}
