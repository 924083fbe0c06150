package plan

import (
	"fmt"
	"strconv"
	"strings"

	"snowferry/shared/column"
	"snowferry/shared/config"
)

// This file writes what errors and warnings advise a person to run, and the DDL of targets, which is advice
// for an adopted target and what snowferry itself runs on one of its own.

// TeradataLiteral writes text as a string constant.
func TeradataLiteral(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func alter(table config.TargetName, change string) string {
	return "ALTER TABLE " + table.Quoted() + " " + change
}

func (c Column) definition() string {
	text := config.Quote(c.Name) + " " + c.Type.Definition()
	if c.Type == (column.Type{}) {
		text += "<the type of its expression>"
	}
	if c.NotNull {
		text += " NOT NULL"
	}
	if len(c.Compress) == 0 {
		return text
	}
	values := make([]string, len(c.Compress))
	for i, value := range c.Compress {
		if values[i] = value; c.Type.IsText() {
			values[i] = TeradataLiteral(value)
		}
	}
	return text + " COMPRESS (" + strings.Join(values, ", ") + ")"
}

// Alterations is the DDL that makes the target, or gives it the columns and the lengths that the plan needs.
func (p *Plan) Alterations() (statements []string) {
	var added []string
	for _, c := range p.Altered() {
		switch {
		case c.Alter == Lengthen:
			statements = append(statements, lengthen(p.Table.Target, c.Target))
		case c.Origin == SurrogateKey:
			added = append([]string{c.definition()}, added...)
		default:
			added = append(added, c.definition())
		}
	}
	if !p.Target.Exists() {
		// The index is not unique, since Teradata would take keys that differ only in trailing blanks for the same.
		return []string{"CREATE MULTISET TABLE " + p.Table.Target.Quoted() + " (\n  " + strings.Join(added, ",\n  ") + "\n) " + IndexClause(p.PrimaryIndex())}
	}
	if added != nil {
		statements = append(statements, alter(p.Table.Target, "ADD "+strings.Join(added, ", ADD ")))
	}
	return statements
}

// IndexClause ends the definition of a table with a primary index of those columns, or with none.
func IndexClause(columns []string) string {
	if len(columns) == 0 {
		return "NO PRIMARY INDEX"
	}
	quoted := make([]string, len(columns))
	for i, name := range columns {
		quoted[i] = config.Quote(name)
	}
	return "PRIMARY INDEX (" + strings.Join(quoted, ", ") + ")"
}

// lengthen changes a VARCHAR or VARBYTE in place, and leaves its other attributes alone.
func lengthen(table config.TargetName, c column.Target) string {
	definition := c.Type.String()
	if c.Type.Kind == column.VarChar {
		// The column would keep the format of its old length, and BTEQ would show its values cut to that.
		definition += fmt.Sprintf(" FORMAT 'X(%d)'", c.Type.Size)
	}
	return alter(table, "ADD "+config.Quote(c.Name)+" "+definition)
}

func dropColumn(table config.TargetName, name string) string {
	return alter(table, "DROP "+config.Quote(name))
}

func allowNull(table config.TargetName, name string) string {
	return alter(table, "ADD "+config.Quote(name)+" NULL")
}

func clearColumn(table config.TargetName, c column.Target) string {
	if !c.Indexed {
		return dropColumn(table, c.Name)
	}
	return "UPDATE " + table.Quoted() + " SET " + config.Quote(c.Name) + " = DEFAULT"
}

// Retype says how to change a type that Teradata cannot change in place. The column keeps its other attributes.
func Retype(table config.TargetName, c column.Target, to column.Type) string {
	name, definition := config.Quote(c.Name), to.String()
	if to.IsText() && !to.IsLarge() {
		definition += map[bool]string{false: " CASESPECIFIC", true: " NOT CASESPECIFIC"}[c.CaseBlind]
	}
	if c.Indexed {
		return rebuild(table, c, to, definition)
	}
	old := config.Quote(c.Name + "_old")
	statements := []string{alter(table, "RENAME "+name+" TO "+old)}
	if to.Family() != c.Type.Family() {
		// Its values may not convert, so they stay in the old column, and the next run fills the new one.
		if c.NotNull {
			statements = append(statements, allowNull(table, c.Name+"_old"))
		}
		return strings.Join(append(statements, alter(table, "ADD "+name+" "+definition)), "; ")
	}
	if c.Default != "" {
		definition += " DEFAULT " + c.Default
	}
	copied := old
	if c.Type.Kind == column.Char {
		copied = "TRIM(TRAILING FROM " + old + ")"
	}
	statements = append(statements, alter(table, "ADD "+name+" "+definition), "UPDATE "+table.Quoted()+" SET "+name+" = CAST("+copied+" AS "+to.String()+")")
	if c.NotNull {
		statements = append(statements, alter(table, "ADD "+name+" NOT NULL"))
	}
	return strings.Join(append(statements, dropColumn(table, c.Name+"_old")), "; ")
}

// rebuild says how to copy a table into one whose indexed column has another definition.
func rebuild(table config.TargetName, c column.Target, to column.Type, definition string) string {
	next, old, name := table, table, config.Quote(c.Name)
	next.Name += "_new"
	old.Name += "_old"
	statements := []string{"INSERT INTO " + next.Quoted() + " SELECT * FROM " + table.Quoted()}
	// The copy keeps a CHAR's padding, and pads a number to its format. Such keys would match no source row.
	switch update := "UPDATE " + next.Quoted() + " SET " + name + " = "; {
	case to.Kind == column.VarChar && c.Type.Kind == column.Char:
		statements = append(statements, update+"TRIM(TRAILING FROM "+name+")")
	case to.Kind == column.VarChar && !c.Type.IsText():
		statements = append(statements, update+"TRIM("+name+")")
	}
	statements = append(statements, "RENAME TABLE "+table.Quoted()+" TO "+old.Quoted(), "RENAME TABLE "+next.Quoted()+" TO "+table.Quoted())
	return fmt.Sprintf("an indexed column cannot be altered, so create %s as SHOW TABLE %s prints it, but with %s %s, and then run: %s",
		next.Quoted(), table.Quoted(), name, definition, strings.Join(statements, "; "))
}

// retypeKey is Retype for a column of the key. A run finds rows by it, and so cannot be left to fill it.
func retypeKey(table config.TargetName, c column.Target, to column.Type) string {
	advice := Retype(table, c, to)
	if c.Indexed || to.Family() == c.Type.Family() {
		return advice
	}
	return fmt.Sprintf("%s; UPDATE %s SET %s = CAST(%s AS %s)", advice, table.Quoted(), config.Quote(c.Name), config.Quote(c.Name+"_old"), to)
}

// makeRoom is the DDL after which the target's column takes the values that break a rule.
func (p *Plan) makeRoom(rule Rule, in Input, to column.Target) string {
	target := p.Table.Target
	wanted := in.TargetType(in.Width, to.Indexed)
	if to.Type.IsText() && !wanted.IsText() {
		wanted = p.Travels(rule.Input).TargetType(in.Width, to.Indexed)
	}
	if wanted.CanLengthen() {
		wanted.Size = max(wanted.Size, min(to.Type.Size, column.LongestVarChar))
	}
	switch {
	case rule.Flaw == Null:
		return allowNull(target, to.Name)
	case rule.Flaw == TooLong && !to.Indexed && to.Type.CanLengthen() && wanted.CanLengthen():
		to.Type.Size = wanted.Size
		return lengthen(target, to)
	case rule.Flaw == NotLatin && to.Type.CanLengthen() && in.Width <= to.Type.Size:
		wanted.Size = min(to.Type.Size, column.LongestVarChar)
	}
	if p.IsKey(rule.Input) {
		return retypeKey(target, to, wanted)
	}
	return Retype(target, to, wanted)
}

// mending is a Snowflake expression whose values keep the rule.
func (p *Plan) mending(rule Rule) string {
	in, to := p.Inputs[rule.Input], p.Destination(rule.Input).Type
	value, nothing := in.value(), "NULL"
	if p.Destination(rule.Input).NotNull {
		nothing = in.placeholder()
	}
	switch rule.Flaw {
	case Null:
		return "COALESCE(" + in.text() + ", " + in.placeholder() + ")"
	case Unholdable:
		return mendUnholdable(in.text(), nothing, in.Family)
	case TooLong:
		return in.shortened(p.Room(rule.Input))
	case TooShort:
		return fmt.Sprintf("TO_BINARY(RPAD(TO_VARCHAR(%s, 'HEX'), %d, '0'), 'HEX')", value, 2*to.Size)
	case OutOfRange:
		least, greatest := p.Range(rule.Input)
		return fmt.Sprintf("IFF(%[1]s BETWEEN %[2]s AND %[3]s, %[1]s, %[4]s)", value, least, greatest, nothing)
	case TooPrecise:
		return rounding(in, to)
	case PaddedKey:
		return "RTRIM(" + value + ")"
	case NotLatin:
		return "REGEXP_REPLACE(" + in.text() + ", '[^ -~]', '?')"
	}
	return "UPPER(" + in.text() + ")"
}

// Range gives the least and the greatest number that an input's column holds exactly.
func (p *Plan) Range(input int) (least, greatest string) {
	to := p.Destination(input).Type
	if to.Kind == column.Double || to.Kind == column.AnyNumber {
		scale := p.Travels(input).Scale
		to = column.Type{Kind: column.Decimal, Size: max(p.SureWidth(input), 0) + scale, Scale: scale}
	}
	return to.Range()
}

func (in Input) shortened(room int) string {
	value := in.text()
	switch {
	case in.Family == column.Binary:
		return fmt.Sprintf("TO_BINARY(LEFT(TO_VARCHAR(%s, 'HEX'), %d), 'HEX')", value, 2*room)
	case strings.HasPrefix(in.Expression, "LEFT(") && strings.HasSuffix(in.Expression, fmt.Sprintf(", %d)", room)):
		// It has been cut to length already, so it holds characters that Teradata counts twice, such as emoji.
		return fmt.Sprintf("LEFT(%[1]s, IFF(OCTET_LENGTH(%[1]s) = LENGTH(%[1]s), %[2]d, %[3]d))", value, room, room/2)
	}
	return fmt.Sprintf("LEFT(%s, %d)", value, room)
}

// transform writes the setting that gives an input an expression, in quotes that YAML takes off.
func (in Input) transform(expression string) string {
	name := in.Name.String()
	if strings.HasPrefix(name, `"`) {
		name = strconv.Quote(name)
	}
	return fmt.Sprintf("`transform: {%s: %q}`", name, expression)
}

func (in Input) value() string {
	if in.Expression != "" {
		return "(" + in.Expression + ")"
	}
	return in.Name.String()
}

// text is the input's value as the text that the target would be given.
func (in Input) text() string {
	switch in.Family {
	case column.JSON:
		return "TO_JSON(" + in.value() + "::VARIANT)"
	case column.Spatial:
		return "ST_ASWKT(" + in.value() + ")"
	}
	return in.value()
}

func (in Input) placeholder() string {
	switch in.Family {
	case column.Text, column.Spatial:
		return "''"
	case column.Boolean:
		return "FALSE"
	case column.Date, column.Timestamp, column.Zoned:
		return "'1900-01-01'"
	case column.Time:
		return "'00:00:00'"
	case column.JSON:
		if in.Declared == "ARRAY" {
			return "'[]'"
		}
		return "'{}'"
	case column.Binary:
		return "TO_BINARY('')"
	}
	return "0"
}

func mendUnholdable(value, nothing string, family column.Family) string {
	switch {
	case family == column.Float:
		return fmt.Sprintf("IFF(%[1]s IN ('NaN'::FLOAT, 'inf'::FLOAT, '-inf'::FLOAT), %[2]s, %[1]s)", value, nothing)
	case family.IsText():
		return fmt.Sprintf("TRANSLATE(%s, CHR(65534) || CHR(65535), '??')", value)
	}
	return fmt.Sprintf("IFF(YEAR(%[1]s) BETWEEN 1 AND 9999, %[1]s, %[2]s)", value, nothing)
}

// conversion is a Snowflake expression that gives an input a type which the target's column takes.
// There is none where Snowflake has no cast, as from a number to a date.
func conversion(in Input, to column.Type) (expression string, exists bool) {
	value := in.value()
	parsed := in.Family == column.Text || in.Declared == "VARIANT"
	numeric := parsed || in.Family == column.Number || in.Family == column.Float || in.Family == column.Boolean
	stamped := parsed || in.Family == column.Timestamp || in.Family == column.Zoned
	dated := stamped || in.Family == column.Date
	switch {
	case in.Family == column.Boolean && to.IsText():
		return "IFF(" + value + ", 'Y', 'N')", true
	case to.IsText():
		return "TO_VARCHAR(" + in.text() + ")", true
	case to.IsExact():
		return fmt.Sprintf("%s::NUMBER(38,%d)", value, to.Scale), numeric
	case to.Kind == column.Double && in.Family == column.Boolean:
		return value + "::NUMBER(1,0)", true
	case to.Kind == column.Double:
		return value + "::FLOAT", numeric
	case to.IsBinary():
		return "TO_BINARY(" + value + ", 'UTF-8')", in.Family == column.Text
	case to.Kind == column.DateKind:
		return value + "::DATE", dated
	case to.Kind == column.TimeKind:
		return value + "::TIME", stamped
	case to.Kind == column.ZonedKind:
		return value + "::TIMESTAMP_TZ", dated
	}
	return value + "::TIMESTAMP_NTZ", dated && to.Kind == column.StampKind
}

// rounding is a Snowflake expression that drops the digits which the target's column has no room for.
func rounding(in Input, to column.Type) string {
	switch {
	case to.IsExact():
		return fmt.Sprintf("%s::NUMBER(38,%d)", in.value(), to.Scale)
	case to.Kind == column.DateKind:
		return in.value() + "::DATE"
	case to.Scale >= 3:
		return "DATE_TRUNC('MILLISECOND', " + in.value() + ")"
	}
	return "DATE_TRUNC('SECOND', " + in.value() + ")"
}

func handOver(work Work, target config.TargetName) string {
	return "UPDATE " + work.Ledger().Quoted() + ` SET "stack_id" = ` + TeradataLiteral(work.Stack) + ` WHERE "target_name" = ` + TeradataLiteral(target.Canonical())
}

// advisedRetention lets change tracking reach over a missed night and a weekend.
const advisedRetention = 4

func keepHistory(source config.SourceName) string {
	return fmt.Sprintf("ALTER TABLE %s SET DATA_RETENTION_TIME_IN_DAYS = %d", source, advisedRetention)
}
