package plan

import (
	"cmp"
	"slices"
	"strings"

	"snowferry/shared/column"
	"snowferry/shared/config"
	"snowferry/shared/fault"
)

// Bind starts a plan by matching the configuration with the source's columns and the target's. If it
// fails, the plan's mapping holds what was matched by then.
func Bind(facts Facts) (*Plan, error) {
	p := &Plan{Format: Format, Facts: facts}
	for _, bind := range []func() error{p.checkPlace, p.bindInputs, p.fitDefaults, p.checkNamed, p.bindKey, p.checkLoadable, p.compareShape, p.bindTarget, p.bindLookups} {
		if err := bind(); err != nil {
			return p, err
		}
	}
	return p, nil
}

// checkPlace sees that the target is a table, or can be one, and is this stack's to load.
func (p *Plan) checkPlace() error {
	target := p.Table.Target
	switch {
	case p.Ledger.Stack != "" && p.Ledger.Stack != p.Work.Stack:
		return fault.Configuration.Errorf("target %s is loaded by stack %s, and this is stack %s: correct `target`, or to move the table, remove it from that stack and run: %s",
			target, p.Ledger.Stack, p.Work.Stack, handOver(p.Work, target))
	case p.Target.Exists() && !p.Target.IsTable():
		return fault.Configuration.Errorf("target %s is not a table: set `target` to the table behind it", target)
	case p.Target.Temporal:
		return fault.Configuration.Errorf("target %s is a temporal table, whose rows Teradata versions itself: load an ordinary table, with `history` if it is to keep versions", target)
	case p.Request.ByHand:
		// The DBA may be about to make the databases.
	case holdsAll(p.Target.MissingDatabases, p.Work.Database):
		return fault.Configuration.Errorf("Teradata has no database %s: create it, or correct teradata.work_database", p.Work.Database)
	case holdsAll(p.Target.MissingDatabases, target.Database):
		return fault.Configuration.Errorf("Teradata has no database %s: create it, or correct `target`", target.Database)
	}
	return fault.CheckFormat("the ledger", p.Ledger.Format, LedgerFormat)
}

func (p *Plan) sourceName() string {
	if p.Source.Kind == Query {
		return "the query"
	}
	return "source " + p.Table.Source.String()
}

func (p *Plan) sourcePlace(name config.Identifier) int {
	return slices.IndexFunc(p.Source.Columns, func(c column.Source) bool { return c.Name == name })
}

func (p *Plan) sourceHas(name config.Identifier) bool { return p.sourcePlace(name) != None }

// leaves reports whether the settings let a source column into the target.
func (p *Plan) leaves(name config.Identifier) bool {
	return !slices.Contains(p.Table.Exclude, name) && (len(p.Table.Columns) == 0 || slices.Contains(p.Table.Columns, name))
}

// TargetName is the name that a source column has in a table's target.
func TargetName(table config.Table, source config.Identifier) string {
	if i := slices.IndexFunc(table.Rename, func(r config.Rename) bool { return r.From == source }); i >= 0 {
		return table.Rename[i].To
	}
	return string(source)
}

// bindInputs lists what leaves Snowflake, and gives each loaded input a column.
func (p *Plan) bindInputs() error {
	offered := make([]Input, len(p.Source.Columns))
	for i, c := range p.Source.Columns {
		offered[i] = Input{Source: c}
	}
	for i, transform := range p.Table.Transform {
		in := Input{Source: p.Source.Transforms[i], Expression: transform.Expression}
		in.Name = transform.Column
		if place := p.sourcePlace(in.Name); place != None {
			offered[place] = in
		} else {
			offered = append(offered, in)
		}
	}
	for _, in := range offered {
		added := in.Expression != "" && !p.sourceHas(in.Name) && !slices.Contains(p.Table.Exclude, in.Name)
		switch {
		case added || p.leaves(in.Name):
			in.Column = len(p.Columns)
			p.Columns = append(p.Columns, Column{Target: column.Target{Name: TargetName(p.Table, in.Name)}, Origin: Loaded, Input: len(p.Inputs)})
		case slices.ContainsFunc(p.Table.Lookups, func(l config.Lookup) bool { return slices.Contains(l.By, in.Name) }):
			in.Column = None
		default:
			continue
		}
		p.Inputs = append(p.Inputs, in)
	}
	return nil
}

// offers reports whether settings can name a column: the source has it, or a `transform` adds it.
func (p *Plan) offers(name config.Identifier) bool {
	return p.sourceHas(name) || slices.ContainsFunc(p.Table.Transform, func(transform config.Transform) bool { return transform.Column == name })
}

// inAnyCase reports whether the source has a column of that name, if case is ignored.
func (p *Plan) inAnyCase(name config.Identifier) bool {
	return slices.ContainsFunc(p.Source.Columns, func(c column.Source) bool { return strings.EqualFold(string(c.Name), string(name)) })
}

// vanished reports whether a name that the source lacks is known from before, and so is no misspelling.
func (p *Plan) vanished(name config.Identifier) bool {
	_, inTarget := p.Target.Column(string(name))
	recorded := slices.ContainsFunc(p.Target.Shape, func(entry ShapeEntry) bool { return entry.Source == name })
	return (inTarget || recorded) && !p.inAnyCase(name)
}

// checkNamed checks that each source column which the configuration names exists.
func (p *Plan) checkNamed() error {
	t := p.Table
	type use struct {
		setting string
		columns []config.Identifier
	}
	// A misspelt exclusion would let the column out, so one that the source lacks must be known from before.
	excluded := slices.DeleteFunc(slices.Clone(t.Exclude), p.vanished)
	uses := []use{{"key", t.Key}, {"cursor", []config.Identifier{t.Cursor}}, {"primary_index", t.PrimaryIndex}, {"columns", t.Columns}, {"exclude", excluded}}
	for _, rename := range t.Rename {
		uses = append(uses, use{"rename", []config.Identifier{rename.From}})
	}
	for _, lookup := range t.Lookups {
		uses = append(uses, use{"lookups", append(slices.Clone(lookup.By), lookup.At)})
	}
	if t.History != nil {
		uses = append(uses, use{"history", append(slices.Clone(t.History.Track), t.History.ChangedAt)})
	}
	for _, u := range uses {
		for _, name := range u.columns {
			switch {
			case name == "" || p.offers(name):
			case t.Defaulted.Has(u.setting):
				return fault.Configuration.Errorf("%s has no column %s, which `%s` names under `defaults`, and the table has no `%[3]s` of its own: %s", p.sourceName(), name, u.setting, p.suggest(name))
			default:
				return fault.Configuration.Errorf("%s has no column %s, which `%s` names: %s", p.sourceName(), name, u.setting, p.suggest(name))
			}
		}
	}
	return nil
}

func (p *Plan) suggest(name config.Identifier) string {
	valid := make([]string, len(p.Source.Columns))
	for i, c := range p.Source.Columns {
		valid[i] = c.Name.String()
	}
	if nearest, found := config.Nearest(name.String(), valid); found {
		return "did you mean " + nearest + "?"
	}
	return "correct the configuration"
}

// canBeKey reports whether both databases can match rows by such a column.
func canBeKey(c column.Source) bool { return c.Family != column.JSON && c.Family != column.Spatial }

func (p *Plan) bindKey() error {
	for _, name := range p.Table.Key {
		p.Key = append(p.Key, p.InputNamed(name))
	}
	if len(p.Table.Key) > 0 {
		return nil
	}
	recorded := p.Target.Shape.with(LoadedColumn)
	for i, in := range p.Inputs {
		target, exists := p.Target.Column(p.Destination(i).Name)
		// The target's rows cannot be found by a column that they have yet to be filled with.
		filled := exists && (len(recorded) == 0 || slices.ContainsFunc(recorded, func(entry ShapeEntry) bool { return strings.EqualFold(entry.Target, target.Name) }))
		if in.Column != None && canBeKey(in.Source) && !target.Type.IsLarge() && (filled || !p.Target.Exists()) {
			p.Key = append(p.Key, i)
		}
	}
	if len(p.Key) == 0 {
		return fault.Configuration.Errorf("%s has no column that rows can be matched by: add one with `transform`, such as the MD5 of a document's text", p.sourceName())
	}
	return nil
}

// checkLoadable refuses columns that Teradata cannot take as they are.
func (p *Plan) checkLoadable() error {
	if len(p.Inputs) > MostColumns {
		return fault.Configuration.Errorf("the source has %d columns, and at most %d can be loaded: list some under `exclude`", len(p.Inputs), MostColumns)
	}
	// Teradata ignores case in names, in the stage, which has the source's, and in the target.
	staged, written := map[string]string{}, map[string]string{}
	for _, c := range p.ownColumns() {
		written[strings.ToLower(c.Name)] = c.Origin.setting()
	}
	for i, in := range p.Inputs {
		inStage, inTarget := strings.ToLower(string(in.Name)), strings.ToLower(p.Destination(i).Name)
		switch {
		case in.Family == column.Unsupported:
			return fault.Schema.Errorf("column %s is of type %s, which Teradata cannot take as it is: cast it under `transform`, or list it under `exclude`", in.Name, in.Declared)
		case p.IsKey(i) && !canBeKey(in.Source):
			return fault.Configuration.Errorf("column %s is of type %s, which cannot be part of a key: choose another `key`, or cast it under `transform`", in.Name, in.Declared)
		case in.Name == p.Table.Cursor && !in.Family.CanBeCursor():
			return fault.Configuration.Errorf("column %s is of type %s, but a cursor is a timestamp, a date, a number or text: choose another `cursor`, or none", in.Name, in.Declared)
		case !CanStage(in.Name):
			return fault.Schema.Errorf("column %s needs a name of at most %d characters that does not start with %s: list it under `exclude`, and add it under another name with `transform`", in.Name, LongestName, OwnColumnPrefix)
		case staged[inStage] != "":
			return fault.Schema.Errorf("%s and column %s have one name in Teradata, which ignores case: list one under `exclude`, and add it under another name with `transform`", staged[inStage], in.Name)
		case in.Column != None && written[inTarget] != "":
			return fault.Configuration.Errorf("%s and column %s would both fill the target's column %s: use `rename` or `exclude`", written[inTarget], in.Name, p.Destination(i).Name)
		}
		staged[inStage] = "column " + in.Name.String()
		if in.Column != None {
			written[inTarget] = staged[inStage]
		}
	}
	return nil
}

// setting names the setting that asks for a column of this origin.
func (o Origin) setting() string {
	names := map[Origin]string{Assigned: "set", LookedUp: "lookups", SurrogateKey: "surrogate_key", DeletedAt: "deleted_at"}
	return "`" + cmp.Or(names[o], "history") + "`"
}

// ownColumns lists the columns that the settings add to the source's, with the types that they get when they are made.
// That of an Assigned column is left for Teradata to name.
func (p *Plan) ownColumns() []Column {
	var columns []Column
	add := func(origin Origin, name string, t column.Type) *Column {
		columns = append(columns, Column{Target: column.Target{Name: name, Type: t}, Origin: origin})
		return &columns[len(columns)-1]
	}
	whole, stamp := column.Type{Kind: column.BigInt}, column.FinestStamp
	if p.Table.SurrogateKey != "" {
		add(SurrogateKey, p.Table.SurrogateKey, whole)
	}
	for _, lookup := range p.Table.Lookups {
		add(LookedUp, lookup.Column, whole).Lookup = &Lookup{Lookup: lookup}
	}
	if history := p.Table.History; history != nil {
		add(ValidFrom, history.ValidFrom, stamp)
		add(ValidTo, history.ValidTo, stamp)
		add(CurrentFlag, history.Current, flagType(history))
	}
	if p.Table.Deletes == config.MarkDeletes {
		add(DeletedAt, p.Table.DeletedAt, stamp)
	}
	for _, assignment := range p.Table.Set {
		add(Assigned, assignment.Column, column.Type{}).Expression = assignment.Expression
	}
	return columns
}
