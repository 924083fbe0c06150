package syntax

import (
	"strings"

	"snowferry/local/snowflake/sqlerr"
)

func (p *parser) statement() Statement {
	switch {
	case p.accept("CREATE"):
		return p.create()
	case p.accept("ALTER", "SESSION", "SET"):
		return &SetSession{Options: p.options()}
	case p.accept("ALTER", "ACCOUNT", "SET"):
		return &Alter{Class: Account, Actions: []Action{{Verb: SetOptions, Options: p.options()}}}
	case p.accept("ALTER"):
		return p.alter()
	case p.accept("DROP"):
		drop := &Drop{Class: p.class(), IfExists: p.accept("IF", "EXISTS"), Name: p.name()}
		p.accept("CASCADE")
		return drop
	case p.accept("INSERT"):
		return p.insert()
	case p.accept("UPDATE"):
		return p.update()
	case p.accept("DELETE", "FROM"):
		return &Modify{From: p.withOthers(p.target(), "USING"), Where: p.clause("WHERE")}
	case p.accept("TRUNCATE"):
		p.accept("TABLE")
		return &Modify{IfExists: p.accept("IF", "EXISTS"), From: []Join{{Source: Source{Name: p.name()}}}}
	case p.accept("COPY", "INTO"):
		return p.unload()
	case p.accept("SHOW"):
		return p.show()
	case p.accept("DESCRIBE"), p.accept("DESC"):
		return &Describe{Class: p.class(), Name: p.name()}
	case p.accept("EXPLAIN", "USING", "TABULAR"), p.accept("EXPLAIN"):
		return &Explain{Query: p.query()}
	case p.accept("USE"):
		return p.use()
	case p.is("GRANT"), p.is("REVOKE"):
		return p.grant()
	case p.accept("COMMIT"):
		return &Commit{}
	case p.is("BEGIN"), p.is("ROLLBACK"), p.is("MERGE"), p.is("UNDROP"):
		sqlerr.Refuse("%s", p.token.text)
	}
	return p.query()
}

func (p *parser) class() Class {
	class, _ := p.classAndForm()
	return class
}

func (p *parser) classAndForm() (Class, Form) {
	switch form := Form(p.acceptAny("DYNAMIC", "ICEBERG", "MATERIALIZED")); {
	case form == Materialized:
		return Class(p.expectAny("VIEW")), form
	case form != "":
		return Class(p.expectAny("TABLE")), form
	case p.accept("MASKING", "POLICY"):
		return MaskingPolicy, ""
	case p.accept("ROW", "ACCESS", "POLICY"):
		return RowPolicy, ""
	}
	p.accept("STORAGE")
	return Class(p.expectAny("TABLE", "VIEW", "DATABASE", "SCHEMA", "STAGE", "WAREHOUSE", "INTEGRATION", "SEQUENCE", "SHARE", "TAG")), ""
}

func (p *parser) use() Statement {
	use := &Use{Class: Class(p.acceptAny("DATABASE", "SCHEMA", "WAREHOUSE")), Name: p.name()}
	switch {
	case use.Class != "":
	case len(use.Name) == 1:
		use.Class = Database
	default:
		use.Class = Schema
	}
	return use
}

func (p *parser) insert() Statement {
	insert := &Insert{Overwrite: p.accept("OVERWRITE")}
	p.expect("INTO")
	insert.Table = p.name()
	if p.is("(") && !p.sees("(", "SELECT") && !p.sees("(", "WITH") {
		insert.Columns = enclosedList(p, p.identifier)
	}
	insert.Query = p.query()
	return insert
}

func (p *parser) target() Source { return Source{Name: p.name(), Alias: p.alias()} }

// withOthers returns the target of an UPDATE or DELETE, followed by the tables after keyword.
func (p *parser) withOthers(target Source, keyword string) []Join {
	from := []Join{{Source: target}}
	if p.accept(keyword) {
		from = append(from, p.joins(p.tableSource())...)
		from[1].Kind = ","
	}
	return from
}

func (p *parser) update() Statement {
	target := p.target()
	p.expect("SET")
	set := list(p, func() Assignment {
		name := p.name()
		p.expect("=")
		return Assignment{Column: name[len(name)-1], Value: p.expr()}
	})
	return &Modify{Set: set, From: p.withOthers(target, "FROM"), Where: p.clause("WHERE")}
}

func (p *parser) unload() Statement {
	location := p.token.text
	if p.token.kind != stageToken && (p.token.kind != stringToken || !strings.HasPrefix(location, "@")) {
		sqlerr.Refuse("COPY INTO anything but a named stage")
	}
	p.advance()
	u := &Unload{}
	u.Stage, u.Path = splitLocation(strings.TrimPrefix(location, "@"))
	p.expect("FROM")
	if p.is("(") {
		u.Query = p.enclosedQuery()
	} else {
		u.Query = &Query{Body: &Select{Items: []Item{{Value: &Star{}}}, From: []Join{{Source: Source{Name: p.name()}}}}}
	}
	if p.accept("PARTITION", "BY") {
		u.PartitionBy = p.expr()
	}
	u.Options = p.options()
	return u
}

// splitLocation cuts stage/path at the first slash outside quotes.
func splitLocation(location string) (Name, string) {
	inQuotes := false
	stage, path := location, ""
	if i := strings.IndexFunc(location, func(r rune) bool {
		inQuotes = inQuotes != (r == '"')
		return r == '/' && !inQuotes
	}); i >= 0 {
		stage, path = location[:i], location[i+1:]
	}
	name, err := ParseName(stage)
	if err != nil {
		panic(err)
	}
	return name, path
}

func (p *parser) show() Statement {
	if p.accept("GRANTS", "TO", "ROLE") {
		return &Show{What: "GRANTS", In: Name{p.identifier()}}
	}
	show := &Show{}
	for _, what := range []string{
		"TABLES", "DYNAMIC TABLES", "ICEBERG TABLES", "VIEWS", "MATERIALIZED VIEWS", "COLUMNS", "PRIMARY KEYS", "UNIQUE KEYS",
		"WAREHOUSES", "DATABASES", "SCHEMAS", "STAGES", "PARAMETERS",
	} {
		if show.What == "" && p.accept(strings.Fields(what)...) {
			show.What = what
		}
	}
	if show.What == "" {
		p.unexpected()
	}
	if !strings.HasSuffix(show.What, "KEYS") && p.accept("LIKE") {
		pattern := p.take(stringToken)
		show.Like = &pattern
	}
	switch {
	case p.accept("IN", "ACCOUNT"):
		show.InClass = Account
	case show.What == "PARAMETERS":
		p.accept("IN", "SESSION")
	case p.accept("IN"):
		show.InClass = Class(p.acceptAny("DATABASE", "SCHEMA", "TABLE", "VIEW"))
		show.In = p.name()
	}
	return show
}

func (p *parser) options() Options {
	options := Options{}
	p.readOptions(options, "")
	return options
}

func (p *parser) atOption() bool { return p.token.kind == wordToken && p.sees(p.token.text, "=") }

func (p *parser) readOptions(into Options, prefix string) {
	for p.atOption() {
		name := prefix + p.advance().text
		p.expect("=")
		switch {
		case prefix != "" || !p.accept("("):
			into[name] = []string{p.optionValue()}
		case p.atOption():
			p.readOptions(into, name+".")
			p.expect(")")
		default:
			into[name] = list(p, p.optionValue)
			p.expect(")")
		}
		p.accept(",")
	}
}

func (p *parser) optionValue() string {
	if p.token.kind == symbolToken || p.token.kind == endToken {
		p.unexpected()
	}
	return p.advance().text
}
