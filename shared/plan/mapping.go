package plan

import (
	"fmt"
	"slices"
	"strings"

	"snowferry/shared/column"
	"snowferry/shared/config"
)

// Mapping says where each column of a target gets its value, and what identifies a row.
type Mapping struct {
	// Inputs are the values that leave Snowflake, and Columns are the target's, each once.
	Inputs  []Input  `json:"inputs"`
	Columns []Column `json:"columns"`
	// Key lists the inputs that identify a row.
	Key []int `json:"key"`
	// Made is set for a target that snowferry created, and may therefore alter.
	Made bool `json:"made,omitempty"`
	// IdentityBehind is set if a BY DEFAULT identity would give numbers that rows already have.
	IdentityBehind bool `json:"identity_behind,omitempty"`
	// SchemaChanges says how the source's columns differ from those last loaded.
	SchemaChanges []string `json:"schema_changes,omitempty"`
	// Remapped is set if the target was last filled from other columns, or into others.
	Remapped bool `json:"remapped,omitempty"`
}

// None is the place of an input or a column that does not exist.
const None = -1

// Input is a source column, or a `transform` of the source's columns.
type Input struct {
	column.Source
	Expression string `json:"expression,omitempty"`
	// Column is the one that it fills, or None if only a lookup reads it.
	Column int `json:"column"`
	// Width is that of the widest value in the change set, as column.Family's Limit defines it.
	Width int `json:"width,omitempty"`
	// Flawed is set if some row of the change set has a value that cannot be loaded.
	Flawed bool `json:"flawed,omitempty"`
}

// Origin is where a column's value comes from.
type Origin string

const (
	Loaded       Origin = "source"
	Assigned     Origin = "set"
	LookedUp     Origin = "lookup"
	SurrogateKey Origin = "surrogate key"
	ValidFrom    Origin = "valid from"
	ValidTo      Origin = "valid to"
	CurrentFlag  Origin = "current"
	DeletedAt    Origin = "deleted at"
	// Carried columns are the target's own. They keep their values when a row is replaced.
	Carried Origin = "carried over"
)

// Column is a column of the target.
type Column struct {
	column.Target
	Origin Origin `json:"origin"`
	// Input is that of a Loaded column, Expression that of an Assigned one, and Lookup that of a LookedUp one.
	Input      int     `json:"input,omitempty"`
	Expression string  `json:"expression,omitempty"`
	Lookup     *Lookup `json:"lookup,omitempty"`
	// Alter is what has to be done to the target before the column can be written.
	Alter Alteration `json:"alter,omitempty"`
	// Compress lists common values, as text, that the rows of a new target need not store.
	Compress []string `json:"compress,omitempty"`
	// New marks a column that the target has yet to be filled with. Filling it is not a change to a row.
	New bool `json:"new,omitempty"`
	// Tracked marks a column whose change opens a version.
	Tracked bool `json:"tracked,omitempty"`
}

// Alteration is a change to one column of a target.
type Alteration string

const (
	Add      Alteration = "add"
	Lengthen Alteration = "lengthen"
)

// Lookup is a `lookups` entry bound to the table that it looks into.
type Lookup struct {
	config.Lookup
	// Inputs are those of By, and Moment that of At or None.
	Inputs []int `json:"inputs"`
	Moment int   `json:"moment"`
	// Dimension has no columns while the looked-up table does not exist.
	Dimension Dimension `json:"dimension"`
}

// Dimension is what a lookup needs to know of a looked-up table.
type Dimension struct {
	Target    config.TargetName `json:"target"`
	Key       []column.Target   `json:"key,omitempty"`
	Surrogate column.Target     `json:"surrogate"`
	Validity  *Validity         `json:"validity,omitempty"`
}

// Validity is the columns and the conventions of a table with history.
type Validity struct {
	config.History
	From column.Target `json:"from"`
	To   column.Target `json:"to"`
	Flag column.Target `json:"flag"`
}

// From returns the columns that have any of the origins.
func (m *Mapping) From(origins ...Origin) []Column {
	return slices.DeleteFunc(slices.Clone(m.Columns), func(c Column) bool { return !slices.Contains(origins, c.Origin) })
}

// The returns the one column of an origin, if the table has it.
func (m *Mapping) The(origin Origin) (Column, bool) {
	i := slices.IndexFunc(m.Columns, func(c Column) bool { return c.Origin == origin })
	if i < 0 {
		return Column{}, false
	}
	return m.Columns[i], true
}

// ColumnsNamed returns those of the columns that have one of the names.
func (m *Mapping) ColumnsNamed(names []string) []Column {
	return slices.DeleteFunc(slices.Clone(m.Columns), func(c Column) bool { return !holdsAll(names, c.Name) })
}

// InputNamed returns the place of the input with that name, or None.
func (m *Mapping) InputNamed(name config.Identifier) int {
	return slices.IndexFunc(m.Inputs, func(in Input) bool { return in.Name == name })
}

// IsKey reports whether the input is part of the raw key.
func (m *Mapping) IsKey(input int) bool { return slices.Contains(m.Key, input) }

// KeyColumns returns the target's columns of the raw key.
func (m *Mapping) KeyColumns() []Column { return m.columnsOf(m.Key) }

// ValueColumns returns the loaded columns that are not part of the raw key.
func (m *Mapping) ValueColumns() []Column {
	return slices.DeleteFunc(m.From(Loaded), func(c Column) bool { return m.IsKey(c.Input) })
}

func (m *Mapping) columnsOf(inputs []int) []Column {
	columns := make([]Column, len(inputs))
	for i, input := range inputs {
		columns[i] = m.Columns[m.Inputs[input].Column]
	}
	return columns
}

// longestLookupText bounds a lookup's value that the target has no column for.
const longestLookupText = 1000

// Destination is the column that takes an input's values. For an input that only a lookup reads,
// it is a column of the table of unmatched rows.
func (m *Mapping) Destination(input int) column.Target {
	in := m.Inputs[input]
	if in.Column != None {
		return m.Columns[in.Column].Target
	}
	return column.Target{Name: string(in.Name), Type: in.TargetType(longestLookupText/4, true), Indexed: true}
}

// Travels describes an input as it leaves Snowflake.
func (m *Mapping) Travels(input int) column.Source {
	return m.Inputs[input].TravelsAs(m.Destination(input).Type)
}

// StageType is the type of an input in the stage.
func (m *Mapping) StageType(input int) column.Type {
	return m.Travels(input).StageType(m.Inputs[input].Width)
}

// LookupInputs lists each input that some lookup matches by, once.
func (m *Mapping) LookupInputs() []int {
	var inputs []int
	for _, c := range m.From(LookedUp) {
		inputs = append(inputs, c.Lookup.Inputs...)
	}
	slices.Sort(inputs)
	return slices.Compact(inputs)
}

// HasLookups reports whether any column is looked up.
func (m *Mapping) HasLookups() bool {
	_, has := m.The(LookedUp)
	return has
}

// Numbered returns the surrogate key if snowferry, rather than an identity, numbers new rows.
func (m *Mapping) Numbered() (Column, bool) {
	key, has := m.The(SurrogateKey)
	return key, has && (key.Identity == column.NoIdentity || m.IdentityBehind)
}

// Altered returns the columns that the target needs added or lengthened.
func (m *Mapping) Altered() []Column {
	return slices.DeleteFunc(slices.Clone(m.Columns), func(c Column) bool { return c.Alter == "" })
}

// inputNames lists inputs' source names for a message.
func (m *Mapping) inputNames(inputs []int) string {
	names := make([]string, len(inputs))
	for i, input := range inputs {
		names[i] = m.Inputs[input].Name.String()
	}
	return strings.Join(names, ", ")
}

// Names lists the columns' names.
func Names(columns []Column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
}

// holdsAll compares names as Teradata does.
func holdsAll(names []string, wanted ...string) bool {
	return !slices.ContainsFunc(wanted, func(one string) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, one) })
	})
}

// sameNames reports whether two lists name the same columns, in any order.
func sameNames(a, b []string) bool { return len(a) == len(b) && holdsAll(a, b...) }

// layout digests the names and types of columns, for the name of a work table that holds them.
func layout(columns []column.Target) string {
	var parts []string
	for _, c := range columns {
		parts = append(parts, fmt.Sprint(strings.ToLower(c.Name), " ", c.Type))
	}
	return Digest(parts...)[:8]
}

// Targets strips columns of their origins.
func Targets(columns []Column) []column.Target {
	targets := make([]column.Target, len(columns))
	for i, c := range columns {
		targets[i] = c.Target
	}
	return targets
}
