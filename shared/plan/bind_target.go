package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"snowferry/shared/column"
	"snowferry/shared/config"
	"snowferry/shared/fault"
)

// mayAlter reports whether the target's columns can be added to and lengthened.
func (p *Plan) mayAlter() bool { return p.Made || p.Request.ByHand }

// bindTarget gives each column its definition in the target, and adds those that only the target has.
func (p *Plan) bindTarget() error {
	p.Made = !p.Target.Exists() || p.Ledger.Made && p.Ledger.TargetCreated == p.Target.Created
	p.Columns = append(p.Columns, p.ownColumns()...)
	mapped := map[string]bool{}
	for i := range p.Columns {
		c := &p.Columns[i]
		mapped[strings.ToLower(c.Name)] = true
		existing, exists := p.Target.Column(c.Name)
		if exists {
			c.Target = existing
		} else {
			p.design(c)
		}
		if err := p.checkColumn(c); err != nil {
			return err
		}
	}
	for _, existing := range p.Target.Columns {
		if !mapped[strings.ToLower(existing.Name)] {
			p.Columns = append(p.Columns, Column{Target: existing, Origin: Carried})
		}
	}
	for _, value := range p.Table.UnknownMember {
		if !holdsAll(Names(p.Columns), value.Column) {
			return fault.Configuration.Errorf("target %s has no column %s, which `unknown_member` names: use the target's names there", p.Table.Target, value.Column)
		}
	}
	key, _ := p.The(SurrogateKey)
	p.IdentityBehind = key.Identity == column.ByDefault && (p.Ledger.IdentityBehind && p.Adopted() || p.Request.Recovery.IdentityBehind)
	p.markTracked()
	return nil
}

// design defines a column that the target lacks. Fit sizes it once the rows have been measured.
func (p *Plan) design(c *Column) {
	c.Alter = Add
	c.New = p.Target.Exists()
	if !p.Target.Exists() {
		identifies := c.Origin == Loaded && p.IsKey(c.Input)
		c.Indexed = c.Origin == Loaded && slices.Contains(p.IndexInputs(), c.Input)
		c.NotNull = c.Origin == SurrogateKey || identifies && !p.KeepsDuplicates()
	}
	if c.Origin == Loaded {
		c.Type = p.roomyType(*c)
	}
}

// roomyType is the type that a loaded column gets for the rows that have been measured.
func (p *Plan) roomyType(c Column) column.Type {
	in := p.Inputs[c.Input]
	return in.TargetType(in.Width, p.isFixed(c))
}

// isFixed reports whether a column can never be lengthened, as those of indexes and of a declared key cannot.
func (p *Plan) isFixed(c Column) bool { return c.Indexed || p.inDeclaredKey(c) }

func (p *Plan) inDeclaredKey(c Column) bool { return len(p.Table.Key) > 0 && p.IsKey(c.Input) }

// mostIndexColumns bounds the primary index of a table whose key is all of its columns.
const mostIndexColumns = 4

// IndexInputs lists the inputs of a new target's primary index.
func (p *Plan) IndexInputs() []int {
	var inputs []int
	for _, name := range p.Table.PrimaryIndex {
		inputs = append(inputs, p.InputNamed(name))
	}
	switch {
	case inputs != nil:
		return inputs
	case len(p.Table.Key) > 0:
		return p.Key
	}
	// Indexed text could not be lengthened.
	for _, input := range p.Key {
		if p.Inputs[input].Family.Limit() == 0 && len(inputs) < mostIndexColumns {
			inputs = append(inputs, input)
		}
	}
	return inputs
}

// PrimaryIndex names the columns of the target's primary index.
func (p *Plan) PrimaryIndex() []string {
	if p.Target.Exists() {
		return p.Target.PrimaryIndex
	}
	return Names(p.columnsOf(p.IndexInputs()))
}

func (p *Plan) checkColumn(c *Column) error {
	target := p.Table.Target
	if c.Origin == Loaded {
		return p.checkLoadedColumn(*c)
	}
	var wanted string
	switch {
	case c.Alter == Add:
	case c.Origin == SurrogateKey || c.Origin == LookedUp:
		if !c.Type.IsExact() || c.Type.Scale > 0 {
			wanted = "a whole number"
		}
	case c.Origin == ValidFrom || c.Origin == ValidTo || c.Origin == DeletedAt:
		if !c.Type.IsMoment() {
			wanted = "a date or a timestamp"
		}
	case c.Origin == CurrentFlag:
		if flags := flagType(p.Table.History); flags.IsText() && (!c.Type.IsText() || c.Type.Size < flags.Size) {
			wanted = "text that holds the `flags`"
		}
	}
	switch {
	case wanted != "":
		return fault.Schema.Errorf("column %s of %s is %s, but %s needs %s: correct that setting", c.Name, target, c.Type, c.Origin.setting(), wanted)
	case c.Identity == column.Always && c.Origin != SurrogateKey:
		return fault.Schema.Errorf("column %s of %s is GENERATED ALWAYS, so %s cannot fill it: correct that setting", c.Name, target, c.Origin.setting())
	case c.Identity == column.Always && len(p.Table.UnknownKeys) > 0:
		return fault.Schema.Errorf("surrogate key %s of %s is GENERATED ALWAYS, so it cannot hold the key of an unknown member: give the lookups into this table `missing: fail`", c.Name, target)
	case c.NotNull && (c.Origin == DeletedAt || c.Origin == ValidTo && p.Table.History.OpenEnd == ""):
		return fault.Schema.Errorf("column %s of %s is NOT NULL, but %s leaves it NULL in live rows. Correct that setting, or run: %s", c.Name, target, c.Origin.setting(), allowNull(target, c.Name))
	}
	return nil
}

func (p *Plan) checkLoadedColumn(c Column) error {
	in, target := p.Inputs[c.Input], p.Table.Target
	switch {
	case c.Alter == Add && p.Target.Exists() && p.inDeclaredKey(c):
		return fault.Schema.Errorf("target %s has no column %s for the key. If it has that column under another name, map it under `rename`. If the column is new, load it under the old `key` first", target, c.Name)
	case c.Alter == Add:
	case c.Identity == column.Always && p.inDeclaredKey(c):
		return fault.Schema.Errorf("column %s of %s is GENERATED ALWAYS, so it cannot take the source's values: map %s to another column under `rename`, or choose another `key`", c.Name, target, in.Name)
	case c.Identity == column.Always:
		return fault.Schema.Errorf("column %s of %s is GENERATED ALWAYS, so it cannot take the source's values: list %s under `exclude`", c.Name, target, in.Name)
	case !in.FitsIn(c.Type) || p.retyped(c) || p.IsKey(c.Input) && c.Type.IsLarge():
		return p.otherType(c)
	}
	return nil
}

// otherType is the failure of a column whose type in the target does not suit the source's.
func (p *Plan) otherType(c Column) error {
	in, target := p.Inputs[c.Input], p.Table.Target
	problem := fmt.Sprintf("column %s is %s in the source but %s in %s", in.Name, in.Declared, c.Type, target)
	convert := "Convert it under `transform`"
	if expression, exists := conversion(in, c.Type); exists {
		convert = "Convert it with " + in.transform(expression)
	}
	wanted := in.TargetType(min(in.Length, 128), c.Indexed)
	switch {
	case !p.inDeclaredKey(c):
		return fault.Schema.Errorf("%s. %s, or list it under `exclude`. Or change the target: %s", problem, convert, Retype(target, c.Target, wanted))
	case c.Type.IsLarge():
		return fault.Schema.Errorf("%s, where rows cannot be matched by a large object. Choose another `key`, or change the target: %s", problem, retypeKey(target, c.Target, wanted))
	}
	return fault.Schema.Errorf("%s. %s. Or change the target: %s", problem, convert, retypeKey(target, c.Target, wanted))
}

// retyped reports whether a source column has become another type by itself, and the target's has not followed it.
func (p *Plan) retyped(c Column) bool {
	in := p.Inputs[c.Input]
	natural := in.TargetType(0, false)
	followed := c.Type.Kind == natural.Kind || c.Type.IsText() && natural.IsText()
	return !followed && p.Ledger.SourceSettings == p.sourceSettings() && slices.ContainsFunc(p.Target.Shape, func(was ShapeEntry) bool {
		return was.Role == LoadedColumn && was.Source == in.Name && typeName(was.Type) != typeName(in.Declared)
	})
}

func flagType(history *config.History) column.Type {
	_, openErr := strconv.ParseInt(history.OpenFlag, 10, 8)
	_, closedErr := strconv.ParseInt(history.ClosedFlag, 10, 8)
	if openErr == nil && closedErr == nil {
		return column.Type{Kind: column.ByteInt}
	}
	return column.Type{Kind: column.VarChar, Size: max(len([]rune(history.OpenFlag)), len([]rune(history.ClosedFlag)))}
}

func (p *Plan) markTracked() {
	history := p.Table.History
	if history == nil {
		return
	}
	for _, in := range p.Inputs {
		if in.Column != None {
			byDefault := len(history.Track) == 0 && in.Name != p.Table.Cursor && in.Name != history.ChangedAt
			p.Columns[in.Column].Tracked = byDefault || slices.Contains(history.Track, in.Name)
		}
	}
}

// Renews reports whether a replaced row gets a new surrogate key.
func (p *Plan) Renews() bool {
	return p.Table.SurrogateKey != "" && p.Table.SurrogateKeys == config.RenewKeys && p.Table.History == nil
}

// Constrain notes the target's constraints, and refuses to renew a surrogate key that another table's foreign key refers to.
func (p *Plan) Constrain(constraints Constraints) error {
	p.Target.Constraints = constraints
	key, _ := p.The(SurrogateKey)
	for _, child := range p.Target.Children {
		if p.Renews() && (holdsAll(child.ParentColumns, key.Name) || key.Identity == column.Always) {
			return fault.Configuration.Errorf("table %s has a foreign key to %s, so a row there cannot get a new %s: set `surrogate_keys: preserve`", child.Child, p.Table.Target, key.Name)
		}
	}
	return nil
}

// Validity returns the columns of a table with history, or nil.
func (p *Plan) Validity() *Validity {
	if p.Table.History == nil {
		return nil
	}
	from, _ := p.The(ValidFrom)
	to, _ := p.The(ValidTo)
	flag, _ := p.The(CurrentFlag)
	return &Validity{History: *p.Table.History, From: from.Target, To: to.Target, Flag: flag.Target}
}

// bindLookups finds each lookup's inputs, and the columns that they are matched with.
func (p *Plan) bindLookups() error {
	if history := p.Table.History; history != nil && history.ChangedAt != "" {
		if err := p.checkMoment("`history`", history.ChangedAt); err != nil {
			return err
		}
	}
	for _, c := range p.From(LookedUp) {
		lookup := c.Lookup
		lookup.Moment = p.InputNamed(lookup.At)
		if lookup.Moment != None {
			if err := p.checkMoment("the lookup for "+c.Name, lookup.At); err != nil {
				return err
			}
		}
		for _, name := range lookup.By {
			lookup.Inputs = append(lookup.Inputs, p.InputNamed(name))
		}
		if err := p.bindDimension(c); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) checkMoment(user string, name config.Identifier) error {
	if input := p.InputNamed(name); !p.Destination(input).Type.IsMoment() {
		return fault.Configuration.Errorf("%s needs a date or a timestamp, but column %s is %s: name another column, or convert it under `transform`", user, name, p.Inputs[input].Declared)
	}
	return nil
}

func (p *Plan) bindDimension(c Column) error {
	lookup, facts := c.Lookup, p.Dimensions[c.Lookup.Table]
	lookup.Dimension = Dimension{Target: facts.Table.Target}
	lacking := false
	find := func(name string) column.Target {
		found, exists := facts.Column(name)
		lacking = lacking || !exists
		return found
	}
	bound := Dimension{Target: facts.Table.Target, Surrogate: find(facts.Table.SurrogateKey)}
	for _, name := range facts.Table.Key {
		bound.Key = append(bound.Key, find(TargetName(facts.Table, name)))
	}
	if history := facts.Table.History; history != nil {
		bound.Validity = &Validity{History: *history, From: find(history.ValidFrom), To: find(history.ValidTo), Flag: find(history.Current)}
	}
	if lacking {
		return nil
	}
	lookup.Dimension = bound
	for i, input := range lookup.Inputs {
		if ours, theirs := p.Destination(input).Type, bound.Key[i]; ours.Family() != theirs.Type.Family() || ours.IsLarge() {
			return fault.Schema.Errorf("the lookup for %s cannot match column %s (%s) with %s of %s (%s): correct `by`, or convert the column under `transform`",
				c.Name, p.Inputs[input].Name, ours, theirs.Name, bound.Target, theirs.Type)
		}
	}
	return nil
}

// CheckDimensions refuses to load a table before those that it looks into have been loaded as it needs them.
func (p *Plan) CheckDimensions() error {
	for _, c := range p.From(LookedUp) {
		lookup, facts := c.Lookup, p.Dimensions[c.Lookup.Table]
		hasUnknown := lookup.Fail || slices.Contains(strings.Fields(facts.Ledger.UnknownKeys), strconv.FormatInt(lookup.Missing, 10))
		ready := lookup.Dimension.Key != nil && facts.Ledger.TargetCreated == facts.Created && hasUnknown
		if !ready && lookup.Table != p.Table.Name {
			return fault.Configuration.Errorf("the lookup for %s needs table %s to have been loaded under this configuration: run that table first, or both together", c.Name, lookup.Table)
		}
	}
	return nil
}

// AssumeDimensions describes each looked-up table that has yet to be made as its settings will make it, for a preview.
func (p *Plan) AssumeDimensions() {
	for _, c := range p.From(LookedUp) {
		dimension, table := &c.Lookup.Dimension, p.Dimensions[c.Lookup.Table].Table
		if dimension.Key != nil || table.Name == p.Table.Name {
			continue
		}
		dimension.Surrogate = column.Target{Name: table.SurrogateKey, Type: c.Type}
		for place, name := range table.Key {
			dimension.Key = append(dimension.Key, column.Target{Name: TargetName(table, name), Type: p.UnmatchedType(c.Lookup.Inputs[place])})
		}
		if history := table.History; history != nil {
			dimension.Validity = &Validity{
				History: *history,
				From:    column.Target{Name: history.ValidFrom, Type: column.FinestStamp},
				To:      column.Target{Name: history.ValidTo, Type: column.FinestStamp},
				Flag:    column.Target{Name: history.Current, Type: flagType(history)},
			}
		}
	}
}
