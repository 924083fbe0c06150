// Package inventory decides, from a schema's catalog and a little of its data, how each table can be
// loaded, and writes that as a configuration. It reaches no database.
package inventory

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"snowferry/shared/column"
	"snowferry/shared/config"
	"snowferry/shared/plan"
)

// UnknownRows is the size of a view, or of an external table, until it has been read.
const UnknownRows = -1

// Table is what the catalogs say of a table or view.
type Table struct {
	// Name is the table's name in the configuration.
	Name    string            `json:"name"`
	Source  config.SourceName `json:"source"`
	View    bool              `json:"view,omitempty"`
	Tracked bool              `json:"tracked,omitempty"`
	Rows    int64             `json:"rows"`
	Bytes   int64             `json:"bytes,omitempty"`
	// Columns is empty, and KeysListed false, where the schema has too many to list at once.
	Columns    []column.Source `json:"columns,omitempty"`
	KeysListed bool            `json:"keys_listed,omitempty"`
	// Declared holds the primary key, then the unique keys. Snowflake enforces neither.
	Declared [][]config.Identifier `json:"declared,omitempty"`

	Target config.TargetName `json:"target"`
	// TargetKind is the dictionary's letter for the object that has the target's name, if one does.
	TargetKind string `json:"target_kind,omitempty"`
}

// TargetIsTable reports whether there is a target to adopt.
func (t *Table) TargetIsTable() bool { return t.TargetKind == "T" || t.TargetKind == "O" }

// Waves, in the order in which to migrate them.
const (
	StraightThrough = 1
	DeservesALook   = 2
	NeedsADecision  = 3
)

// Entry is the finding on one table.
type Entry struct {
	Name   string            `json:"name"`
	Source config.SourceName `json:"source"`
	Target config.TargetName `json:"target"`
	Rows   int64             `json:"rows"`
	Bytes  int64             `json:"bytes"`

	Wave int `json:"wave"`
	// Reasons says why the table is in its wave, the gravest first.
	Reasons []Reason `json:"reasons"`

	Key          []config.Identifier `json:"key"`
	Cursor       config.Identifier   `json:"cursor"`
	SurrogateKey string              `json:"surrogate_key"`
	KeepWhere    string              `json:"keep_where"`
	Exclude      []config.Identifier `json:"exclude"`
	// Unsupported lists the columns whose types Teradata cannot take.
	Unsupported []config.Identifier `json:"unsupported"`
	Duplicates  config.Duplicates   `json:"duplicates,omitempty"`
	History     *config.History     `json:"history,omitempty"`
	Lookups     []config.Lookup     `json:"lookups,omitempty"`
	// Referenced is set if another target seems to hold this one's surrogate keys.
	Referenced bool `json:"referenced,omitempty"`
	// Unfilled lists the target's columns that no setting gives a value.
	Unfilled []string `json:"unfilled,omitempty"`

	// Existing is nil unless there is a target to adopt.
	Existing *Existing `json:"existing,omitempty"`
}

// Reason is a finding, and the earliest wave that it allows.
type Reason struct {
	Wave int    `json:"wave"`
	Text string `json:"text"`
}

func newEntry(t *Table) Entry {
	return Entry{Name: t.Name, Source: t.Source, Target: t.Target, Rows: t.Rows, Bytes: t.Bytes, Wave: StraightThrough}
}

// Unreadable is the finding on a table that could not be examined.
func Unreadable(t *Table, cause error) Entry {
	entry := newEntry(t)
	entry.note(NeedsADecision, "it could not be examined, so it has no key: %v", cause)
	return entry
}

func (e *Entry) note(wave int, format string, args ...any) {
	e.Wave = max(e.Wave, wave)
	e.Reasons = append(e.Reasons, Reason{wave, fmt.Sprintf(format, args...)})
	slices.SortStableFunc(e.Reasons, func(a, b Reason) int { return b.Wave - a.Wave })
}

// AssignNames gives each table a name and a target that no other has, although Teradata and the
// configuration ignore case and Snowflake does not. Plain names get the first choice.
func AssignNames(tables []Table, database, workDatabase string) {
	taken := map[string]bool{}
	assign := func(t *Table, suffix string) bool {
		name := safeName(t.Source.Name, strings.EqualFold(database, workDatabase)) + suffix
		if taken[strings.ToLower(name)] {
			return false
		}
		taken[strings.ToLower(name)] = true
		t.Name = name
		t.Target = config.TargetName{Database: database, Name: name}
		return true
	}
	for _, plain := range []bool{true, false} {
		for i := range tables {
			if t := &tables[i]; isPlain(t.Source.Name) == plain {
				assign(t, "")
			}
		}
	}
	for i := range tables {
		for n := 2; tables[i].Name == ""; n++ {
			assign(&tables[i], fmt.Sprint("_", n))
		}
	}
}

func isPlain(name config.Identifier) bool { return name.String() == string(name) }

// safeName keeps a name as near as Teradata allows, with room for a suffix.
func safeName(source config.Identifier, inWorkDatabase bool) string {
	const longest, digest = 120, 8
	name := strings.TrimSpace(strings.Map(func(r rune) rune {
		if r >= unicode.ReplacementChar || !unicode.IsGraphic(r) {
			return '_'
		}
		return r
	}, string(source)))
	lower := strings.ToLower(name)
	if isPlain(source) {
		name = lower
	}
	if name == "" || inWorkDatabase && (strings.HasPrefix(lower, "sf_") || strings.HasPrefix(lower, "snowferry_")) {
		name = "t_" + name
	}
	if letters := []rune(name); len(letters) > longest {
		return string(letters[:longest-digest-1]) + "_" + plan.Digest(name)[:digest]
	}
	return name
}

// Groups divides tables into groups that one function call can examine. Small tables share a sign-in.
func Groups(tables []Table) (groups [][]Table) {
	const mostTables, mostRows = 16, 100_000_000
	var rows int64
	for _, t := range tables {
		size := t.Rows
		if size == UnknownRows {
			size = mostRows / 4
		}
		if len(groups) == 0 || len(groups[len(groups)-1]) == mostTables || rows+size > mostRows {
			groups, rows = append(groups, nil), 0
		}
		groups[len(groups)-1], rows = append(groups[len(groups)-1], t), rows+size
	}
	return groups
}
