package plan

import (
	"fmt"
	"slices"
	"strings"

	"snowferry/shared/column"
	"snowferry/shared/config"
	"snowferry/shared/fault"
)

// Shape records, beside the ledger, what the source looked like when the target was last filled.
type Shape []ShapeEntry

// ShapeRole says what a ShapeEntry records.
type ShapeRole string

const (
	LoadedColumn   ShapeRole = "loaded"
	ExcludedColumn ShapeRole = "excluded"
	// MaskedColumn entries hold a digest of the policy in place of a target's column.
	MaskedColumn ShapeRole = "masked"
	// MaskBody entries repeat those, with a digest of the policy's body in place of a type.
	MaskBody ShapeRole = "mask body"
	// AcceptedMask entries name the masked columns that `masked` listed.
	AcceptedMask ShapeRole = "accepted"
	// ManagedColumn entries are the target's columns that a setting fills, with their origin in place of a type.
	ManagedColumn ShapeRole = "managed"
)

// ShapeEntry is one source column. Position counts from one, and is zero where it is not known.
type ShapeEntry struct {
	Role     ShapeRole         `json:"role"`
	Position int               `json:"position,omitempty"`
	Source   config.Identifier `json:"source"`
	Type     string            `json:"type,omitempty"`
	Target   string            `json:"target,omitempty"`
}

func (s Shape) with(role ShapeRole) Shape {
	return slices.DeleteFunc(slices.Clone(s), func(entry ShapeEntry) bool { return entry.Role != role })
}

// Equal ignores the order of the entries.
func (s Shape) Equal(other Shape) bool {
	entries := make(map[ShapeEntry]bool, len(s))
	for _, entry := range s {
		entries[entry] = true
	}
	return len(s) == len(other) && !slices.ContainsFunc(other, func(entry ShapeEntry) bool { return !entries[entry] })
}

// Shape is what to record once the plan has been carried out.
func (p *Plan) Shape() Shape {
	positions := map[config.Identifier]int{}
	var shape Shape
	for i, c := range p.Source.Columns {
		positions[c.Name] = i + 1
		if !p.leaves(c.Name) {
			shape = append(shape, ShapeEntry{Role: ExcludedColumn, Position: i + 1, Source: c.Name})
		}
	}
	// An exclusion whose column has gone stays known, so that it is not taken for a misspelling.
	for _, name := range p.Table.Exclude {
		if positions[name] == 0 {
			shape = append(shape, ShapeEntry{Role: ExcludedColumn, Source: name})
		}
	}
	for _, c := range p.From(Loaded) {
		in := p.Inputs[c.Input]
		shape = append(shape, ShapeEntry{LoadedColumn, positions[in.Name], in.Name, in.Declared, c.Name})
	}
	for _, c := range p.From(SurrogateKey, Assigned, LookedUp, ValidFrom, ValidTo, CurrentFlag, DeletedAt) {
		shape = append(shape, ShapeEntry{Role: ManagedColumn, Type: string(c.Origin), Target: c.Name})
	}
	for _, name := range p.Table.Masked {
		if slices.ContainsFunc(p.masks(), func(mask Mask) bool { return mask.Column == name }) {
			shape = append(shape, ShapeEntry{Role: AcceptedMask, Source: name})
		}
	}
	return append(shape, p.maskEntries()...)
}

// ShapeBeforeAdding is the record for a target that lacks some columns. Recorded before they are
// added, by anyone, it tells a later run that they are to be filled and are no change to a row.
func (p *Plan) ShapeBeforeAdding() (Shape, bool) {
	lacking := Names(slices.DeleteFunc(p.From(Loaded), func(c Column) bool { return c.Alter != Add }))
	if !p.Target.Exists() || len(lacking) == 0 {
		return nil, false
	}
	shape := p.Target.Shape
	if len(shape) == 0 {
		shape = p.Shape().with(LoadedColumn)
	}
	shape = slices.DeleteFunc(slices.Clone(shape), func(entry ShapeEntry) bool { return entry.Role == LoadedColumn && holdsAll(lacking, entry.Target) })
	return shape, !shape.Equal(p.Target.Shape)
}

// compareShape marks the columns that are new, and refuses changes of the source that need a decision.
func (p *Plan) compareShape() error {
	recorded := p.Target.Shape.with(LoadedColumn)
	if len(recorded) == 0 {
		return nil
	}
	before := map[string]ShapeEntry{}
	for _, entry := range recorded {
		before[strings.ToLower(entry.Target)] = entry
	}
	for _, in := range p.Inputs {
		if in.Column == None {
			continue
		}
		c := &p.Columns[in.Column]
		was, known := before[strings.ToLower(c.Name)]
		delete(before, strings.ToLower(c.Name))
		c.New = !known || typeName(was.Type) != typeName(in.Declared)
		p.Remapped = p.Remapped || was.Source != in.Name
		if !known {
			p.SchemaChanges = append(p.SchemaChanges, fmt.Sprintf("column %s is new", in.Name))
		} else if was.Type != in.Declared {
			p.SchemaChanges = append(p.SchemaChanges, fmt.Sprintf("column %s was %s and is now %s", in.Name, was.Type, in.Declared))
		}
	}
	for _, was := range recorded {
		if _, unfed := before[strings.ToLower(was.Target)]; unfed {
			if err := p.noteUnfed(was); err != nil {
				return err
			}
		}
	}
	if len(p.SchemaChanges) > 0 && p.Table.SchemaChanges == config.FreezeSchema {
		return fault.Schema.Errorf("%s has changed (%s) and the table has `schema_changes: freeze`: undo the change, or accept it with one run under `schema_changes: evolve`",
			p.sourceName(), strings.Join(p.SchemaChanges, "; "))
	}
	return p.checkExclusions()
}

// warnOfUnheeded reports edits of the settings that cannot be carried into a target which exists.
func (p *Plan) warnOfUnheeded() {
	for _, was := range p.Target.Shape.with(ManagedColumn) {
		if holdsAll(Names(p.From(Carried)), was.Target) {
			p.warn("%s no longer fills column %s of %s, so its rows keep their values there and new rows get none. Have readers stop relying on it, then run: %s",
				Origin(was.Type).setting(), was.Target, p.Table.Target, dropColumn(p.Table.Target, was.Target))
		}
	}
	if len(p.Table.PrimaryIndex) == 0 || !p.Target.Exists() {
		return
	}
	if wanted, index := Names(p.columnsOf(p.IndexInputs())), p.Target.PrimaryIndex; !sameNames(index, wanted) {
		p.warn("`primary_index` applies only to a new target, and %s keeps its own (%s): remove the setting, or have the DBA rebuild the table", p.Table.Target, strings.Join(index, ", "))
	}
}

// typeName leaves out a declared type's sizes.
func typeName(declared string) string {
	name, _, _ := strings.Cut(declared, "(")
	return name
}

// noteUnfed deals with a target column that was loaded last time, and that nothing fills now.
func (p *Plan) noteUnfed(was ShapeEntry) error {
	p.Remapped = true
	target, stays := p.Target.Column(was.Target)
	// A column that a `transform` added has no position.
	dropped := !p.sourceHas(was.Source) && p.leaves(was.Source) && (was.Position > 0 || p.Ledger.Inherited())
	if dropped {
		p.SchemaChanges = append(p.SchemaChanges, fmt.Sprintf("column %s is gone", was.Source))
	}
	switch {
	case !stays:
	case !dropped:
		p.warn("column %s of %s is no longer loaded, but keeps the values that it has. To remove them, run: %s", was.Target, p.Table.Target, clearColumn(p.Table.Target, target))
	case p.Table.SchemaChanges == config.EvolveSchema:
		return fault.Schema.Errorf("%s no longer has column %s. If it was renamed, map the new name to %s under `rename`; to keep the target's values as they are, list it under `exclude`; to lose them, run: %s",
			p.sourceName(), was.Source, was.Target, dropColumn(p.Table.Target, was.Target))
	}
	return nil
}

// checkExclusions stops a column that may be an excluded one under another name.
func (p *Plan) checkExclusions() error {
	if p.Request.Purpose == Reload {
		return nil
	}
	positions := map[config.Identifier]int{}
	for _, entry := range p.Target.Shape {
		positions[entry.Source] = max(positions[entry.Source], entry.Position)
	}
	for _, name := range p.withheld() {
		if suspect, found := p.mayHaveBecome(name, positions); found {
			return fault.Schema.Errorf("column %s of %s may be the withheld column %s under another name, so nothing was read. If it is, list it under `exclude`; if it may leave Snowflake, run once with --reload",
				suspect, p.sourceName(), name)
		}
	}
	return nil
}

// withheld lists the source columns whose values stay in Snowflake: those that are left out, and those that a `transform` replaces.
func (p *Plan) withheld() []config.Identifier {
	names := slices.Clone(p.Table.Exclude)
	for _, was := range p.Target.Shape.with(ExcludedColumn) {
		if !p.leaves(was.Source) {
			names = append(names, was.Source)
		}
	}
	for _, transform := range p.Table.Transform {
		names = append(names, transform.Column)
	}
	return names
}

// mayHaveBecome looks for a loaded column that is new while an excluded one has gone, or that has taken its place.
func (p *Plan) mayHaveBecome(excluded config.Identifier, positions map[config.Identifier]int) (config.Identifier, bool) {
	place := positions[excluded]
	if slices.Contains(p.Table.Exclude, excluded) && !p.sourceHas(excluded) && (place > 0 || p.Ledger.Inherited()) {
		i := slices.IndexFunc(p.Columns, func(c Column) bool { return c.Origin == Loaded && c.New && p.Inputs[c.Input].Expression == "" })
		if i >= 0 {
			return p.Inputs[p.Columns[i].Input].Name, true
		}
	}
	if place == 0 || place > len(p.Source.Columns) || p.Source.Created != p.Ledger.SourceCreated || p.Source.Kind != BaseTable {
		return "", false
	}
	// Dropping a column before the excluded one moves both up, and keeps their order.
	standing := p.Source.Columns[place-1].Name
	movedUp := positions[standing] > place || positions[standing] == 0
	// If the source has gained a name as it lost this one, two columns may as well have been renamed.
	renamed := !p.sourceHas(excluded) && slices.ContainsFunc(p.Source.Columns, func(c column.Source) bool { return positions[c.Name] == 0 })
	movedUp = movedUp && !renamed && p.sourcePlace(excluded) < place-1
	return standing, standing != excluded && p.leaves(standing) && !movedUp
}
