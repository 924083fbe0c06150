package syntax

import (
	"strings"

	"snowferry/local/snowflake/sqlerr"
	"snowferry/local/snowflake/types"
)

func (p *parser) create() Statement {
	c := &Create{Replace: p.accept("OR", "REPLACE"), Options: Options{}}
	c.Secure = p.accept("SECURE")
	c.Transient = p.accept("TRANSIENT")
	c.Class, c.Form = p.classAndForm()
	c.IfNotExists = !c.Replace && p.accept("IF", "NOT", "EXISTS")
	c.Name = p.name()
	if c.Class != Table && c.Class != View {
		p.otherDefinition(c)
		return c
	}
	p.tableOptions(c)
	switch {
	case p.accept("("):
		for more := true; more; more = p.accept(",") {
			p.tableElement(c)
		}
		p.expect(")")
	case c.Class == Table && p.accept("CLONE"):
		source := p.namedSource()
		c.Clone = &source
	case c.Class == Table && p.accept("LIKE"):
		c.Like = p.name()
	}
	p.tableOptions(c)
	if c.Clone == nil && c.Like == nil && (c.Class == View || c.Form == Dynamic || c.Columns == nil || p.is("AS")) {
		p.expect("AS")
		c.QueryText = p.textOf(func() { c.Query = p.query() })
	}
	return c
}

// otherDefinition reads what follows the name of anything but a table or a view.
func (p *parser) otherDefinition(c *Create) {
	switch {
	case c.Class == MaskingPolicy || c.Class == RowPolicy:
		c.Policy = p.policy(c.Class)
	case c.Class == Sequence:
		p.accept("WITH")
		c.Counter = p.counter()
	case c.Class == Tag && p.accept("ALLOWED_VALUES"):
		c.Options["ALLOWED_VALUES"] = list(p, func() string { return p.take(stringToken) })
	case c.Class == Database && p.accept("FROM", "SHARE"):
		provider := p.identifier()
		p.expect(".")
		c.FromShare = Name{provider, p.identifier()}
	case !p.sees("WITH", "TAG"):
		p.accept("WITH")
	}
	p.readOptions(c.Options, "")
	p.withTags(&c.Tags)
}

func (p *parser) counter() *Counter {
	signed := func() int64 {
		if p.accept("-") {
			return -int64(p.integer())
		}
		return int64(p.integer())
	}
	counter := &Counter{Start: 1, Step: 1}
	if p.accept("(") {
		counter.Start = signed()
		p.expect(",")
		counter.Step = signed()
		p.expect(")")
	}
	if p.accept("START") {
		p.acceptAny("WITH", "=")
		counter.Start = signed()
	}
	if p.accept("INCREMENT") {
		p.acceptAny("BY", "=")
		counter.Step = signed()
	}
	counter.Ordered = p.acceptAny("ORDER", "NOORDER") == "ORDER"
	return counter
}

// tableOptions also passes over clauses that have no effect on what a query returns.
func (p *parser) tableOptions(c *Create) {
	for {
		switch {
		case p.atOption():
			p.readOptions(c.Options, "")
		case p.accept("CLUSTER", "BY"):
			p.accept("LINEAR")
			c.ClusterBy = "LINEAR" + p.textOf(func() { enclosedList(p, p.expr) })
		case p.withTags(&c.Tags):
		case p.accept("WITH", "ROW", "ACCESS", "POLICY"), p.accept("ROW", "ACCESS", "POLICY"):
			c.RowAccess = p.rowAccess()
		case !p.accept("COPY", "GRANTS"):
			return
		}
	}
}

func (p *parser) atConstraint() bool {
	return p.is("CONSTRAINT") || p.is("CHECK") || p.is("UNIQUE") || p.sees("PRIMARY", "KEY") || p.sees("FOREIGN", "KEY")
}

func (p *parser) tableElement(c *Create) {
	if c.Class == View || !p.atConstraint() {
		column, keys := p.columnDefinition()
		c.Columns, c.Keys = append(c.Columns, column), append(c.Keys, keys...)
	} else if key, isKey := p.constraint(nil); isKey {
		c.Keys = append(c.Keys, key)
	}
}

// constraint reads a key on the given columns or, without any, on those it lists.
// A foreign key is read and forgotten, since Snowflake does not enforce it.
func (p *parser) constraint(columns []string) (key Key, isKey bool) {
	if p.accept("CONSTRAINT") {
		key.Name = p.identifier()
	}
	if p.is("CHECK") {
		sqlerr.Refuse("a CHECK constraint; leave it out")
	}
	key.Primary = p.accept("PRIMARY", "KEY")
	if isKey = key.Primary || p.accept("UNIQUE"); !isKey {
		p.accept("FOREIGN", "KEY")
	}
	if key.Columns = columns; columns == nil {
		key.Columns = enclosedList(p, p.identifier)
	}
	if !isKey {
		p.expect("REFERENCES")
		if p.name(); p.is("(") {
			enclosedList(p, p.identifier)
		}
	}
	for p.constraintProperty() {
	}
	if columns == nil && p.accept("COMMENT") {
		p.take(stringToken)
	}
	return key, isKey
}

// constraintProperty passes over one property of a constraint, and reports whether there was one.
func (p *parser) constraintProperty() bool {
	for property := range strings.SplitSeq("ENFORCED,NOT ENFORCED,DEFERRABLE,NOT DEFERRABLE,INITIALLY DEFERRED,INITIALLY IMMEDIATE,"+
		"ENABLE,DISABLE,VALIDATE,NOVALIDATE,RELY,NORELY,MATCH FULL,MATCH SIMPLE,MATCH PARTIAL", ",") {
		if p.accept(strings.Fields(property)...) {
			return true
		}
	}
	if !p.accept("ON", "UPDATE") && !p.accept("ON", "DELETE") {
		return false
	}
	if !p.accept("SET", "NULL") && !p.accept("SET", "DEFAULT") && !p.accept("NO", "ACTION") {
		p.expectAny("CASCADE", "RESTRICT")
	}
	return true
}

// columnDefinition leaves the type empty when only a name is given, as before AS SELECT.
func (p *parser) columnDefinition() (column ColumnDefinition, keys []Key) {
	if column.Name = p.identifier(); !p.is(",") && !p.is(")") && !p.is("COMMENT") && !p.is("WITH") && !p.is("MASKING") {
		column.Type = p.dataType()
	}
	for {
		switch {
		case p.accept("NOT", "NULL"):
			column.NotNull = true
		case p.accept("NULL"):
		case p.accept("DEFAULT"):
			column.Default = p.textOf(func() {
				if named, isName := p.concatenation().(*Column); isName && len(named.Name) > 1 && named.Name[len(named.Name)-1] == "NEXTVAL" {
					column.Sequence = named.Name[:len(named.Name)-1]
				}
			})
		case column.Type.IsNumeric() && p.acceptAny("AUTOINCREMENT", "IDENTITY") != "":
			column.Identity = p.counter()
		case p.accept("GENERATED", "ALWAYS", "AS"), p.accept("AS"):
			p.expect("(")
			column.Expression = p.textOf(func() { p.expr() })
			p.expect(")")
			p.accept("VIRTUAL")
		case p.accept("WITH", "MASKING", "POLICY"), p.accept("MASKING", "POLICY"):
			column.Masking = p.masking()
		case p.withTags(&column.Tags):
		case column.Type.Kind == types.Text && p.accept("COLLATE"):
			column.Type.Collation = p.take(stringToken)
		case p.accept("COMMENT"):
			column.Comment = p.take(stringToken)
		case p.atConstraint(), p.is("REFERENCES"):
			if key, isKey := p.constraint([]string{column.Name}); isKey {
				keys = append(keys, key)
			}
		default:
			return column, keys
		}
	}
}

func (p *parser) alter() Statement {
	a := &Alter{Class: p.class(), IfExists: p.accept("IF", "EXISTS"), Name: p.name()}
	var governance Action
	switch {
	case a.Class == Tag && (p.sees("SET", "MASKING") || p.is("UNSET")):
		a.Actions = p.tagActions()
	case (p.sees("SET", "TAG") || p.sees("UNSET", "TAG")) && p.governance(&governance):
		a.Actions = []Action{governance}
	case (a.Class == MaskingPolicy || a.Class == RowPolicy) && p.accept("SET", "BODY"):
		a.Actions = []Action{{Verb: SetBody, Body: p.policyBody()}}
	case (a.Class == Table || a.Class == View) && p.accept("ADD", "ROW", "ACCESS", "POLICY"):
		a.Actions = []Action{{Verb: AddRowPolicy, RowAccess: p.rowAccess()}}
	case (a.Class == Table || a.Class == View) && p.accept("DROP", "ROW", "ACCESS", "POLICY"):
		a.Actions = []Action{{Verb: DropRowPolicy, RowAccess: &RowAccess{Policy: p.name()}}}
	case p.accept("SET"):
		a.Actions = []Action{{Verb: SetOptions, Options: p.options()}}
	case (a.Class == Table || a.Class == View) && p.accept("RENAME", "TO"):
		a.Actions = []Action{{Verb: RenameTo, Other: p.name()}}
	case a.Class == View && p.acceptAny("ALTER", "MODIFY") != "":
		a.Actions = list(p, func() Action {
			p.accept("COLUMN")
			action := Action{Column: ColumnDefinition{Name: p.identifier()}}
			if !p.governance(&action) {
				p.unexpected()
			}
			return action
		})
	case a.Class != Table:
		p.unexpected()
	case p.accept("REFRESH"):
		a.Actions = []Action{{Verb: Refresh}}
	default:
		a.Actions = p.tableActions()
	}
	return a
}

func (p *parser) tableActions() []Action {
	switch {
	case p.accept("SWAP", "WITH"):
		return []Action{{Verb: SwapWith, Other: p.name()}}
	case p.accept("RENAME", "COLUMN"):
		column := ColumnDefinition{Name: p.identifier()}
		p.expect("TO")
		return []Action{{Verb: RenameColumn, Column: column, Other: Name{p.identifier()}}}
	case p.accept("ADD"):
		return p.additions()
	case p.accept("DROP", "PRIMARY", "KEY"):
		return []Action{{Verb: DropPrimaryKey}}
	case p.accept("DROP"):
		return list(p, func() Action {
			p.accept("COLUMN")
			return Action{Verb: DropColumn, Conditional: p.accept("IF", "EXISTS"), Column: ColumnDefinition{Name: p.identifier()}}
		})
	}
	if p.expectAny("ALTER", "MODIFY"); p.is("(") {
		return enclosedList(p, p.columnChange)
	}
	return list(p, p.columnChange)
}

func (p *parser) additions() (actions []Action) {
	if p.atConstraint() {
		if key, isKey := p.constraint(nil); isKey {
			actions = append(actions, Action{Verb: AddKey, Key: key})
		}
		return actions
	}
	p.accept("COLUMN")
	enclosed := p.accept("(")
	for more := true; more; more = p.accept(",") {
		p.accept("COLUMN")
		conditional := p.accept("IF", "NOT", "EXISTS")
		column, keys := p.columnDefinition()
		actions = append(actions, Action{Verb: AddColumn, Column: column, Conditional: conditional})
		for _, key := range keys {
			actions = append(actions, Action{Verb: AddKey, Key: key})
		}
	}
	if enclosed {
		p.expect(")")
	}
	return actions
}

func (p *parser) columnChange() Action {
	p.accept("COLUMN")
	action := Action{Column: ColumnDefinition{Name: p.identifier()}}
	switch {
	case p.governance(&action):
	case p.accept("SET", "NOT", "NULL"), p.accept("NOT", "NULL"):
		action.Verb = SetNotNull
	case p.accept("DROP", "NOT", "NULL"):
		action.Verb = DropNotNull
	case p.accept("DROP", "DEFAULT"):
		action.Verb = DropDefault
	case p.accept("COMMENT"):
		action.Verb, action.Column.Comment = SetComment, p.take(stringToken)
	default:
		p.accept("SET", "DATA")
		p.accept("TYPE")
		action.Verb, action.Column.Type = SetType, p.dataType()
	}
	return action
}
