// Package translate turns Snowflake queries and expressions into DuckDB SQL.
//
// Every expression is typed by Snowflake's rules, and its SQL yields the DuckDB type that holds that type.
// No name written by a user reaches DuckDB. Errors are raised with package sqlerr.
package translate

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"snowferry/local/snowflake/catalog"
	"snowferry/local/snowflake/sqlerr"
	"snowferry/local/snowflake/syntax"
	"snowferry/local/snowflake/types"
	"snowferry/local/snowflake/unsettled"
)

// maxOutput bounds the SQL made for one statement. Some translations repeat an operand, so nesting multiplies.
const maxOutput = 256 << 20

// Account is what a statement can learn of, or ask of, the running service.
type Account interface {
	// CancelQuery does SYSTEM$CANCEL_QUERY and returns its message.
	CancelQuery(id string) string
	// UsageView returns the contents of a view in SNOWFLAKE.ACCOUNT_USAGE.
	UsageView(name string) Rows
	// InformationView returns the contents of a view in a database's INFORMATION_SCHEMA.
	InformationView(database, name string) Rows
	// CatalogFunction returns the rows of a table function that describes the catalog.
	CatalogFunction(name syntax.Name, args Arguments) Rows
}

// Arguments are a table function's constant arguments, by name or else by position from "1".
type Arguments map[string]string

// Compiler translates one statement.
type Compiler struct {
	Catalog               catalog.Catalog
	Place                 catalog.Place
	Now                   catalog.Stamp
	User, Role, Warehouse string
	Account               Account
	Zone                  *time.Location // nil is UTC
	Unsettled             unsettled.Choices

	// Scans holds each reading of a table so far, those under views included.
	Scans []*Scan
	// Outgrown names the narrow columns that Fill was given wider values for.
	Outgrown []string
	// Numbered names the columns that Fill took numbers for from an identity or a sequence.
	Numbered []string
	// Referenced holds the tables and views named so far, those under views included.
	Referenced []*catalog.Object
	// NeedsWarehouse becomes true once the statement reads rows from anywhere.
	NeedsWarehouse bool

	aliases, viewDepth, output int
	viewTime                   *catalog.Stamp // the AT of the view being expanded
}

// Column is a column of a result. Spelling is the type's name if the column is a cast.
type Column struct {
	Name     string
	Type     types.Type
	NotNull  bool
	Spelling string
	// costly is the SQL that works the column out, if DuckDB would run it even when nothing reads the column.
	costly string
	// origin is the scan that the column comes from unchanged, if a filter on it could prune that scan.
	origin *Scan
}

// Relation is a translated query, whose columns DuckDB knows by Output.
type Relation struct {
	SQL     string
	Columns []Column
	// Constants is the only row, if it is known without DuckDB and holds just numbers and text.
	Constants []*string
	// rowsOf is the scan that the relation has one row for each row of, if there is one.
	rowsOf *Scan
}

// Rows is a table of cells in SQL's text form, nil for NULL.
type Rows struct {
	Columns []Column
	Cells   [][]*string
}

// Output names a relation's i-th column in DuckDB.
func Output(i int) string { return "o" + strconv.Itoa(i) }

// value is a translated expression.
type value struct {
	sql string
	types.Type
	known   *constant
	notNull bool
	// zone is the session's. It passes from each expression to what is computed from it.
	zone *time.Location
}

// constant is a value worked out in Go. DuckDB can cast text to the value's type.
type constant struct {
	null bool
	text string
	at   time.Time
}

func (v value) isNull() bool { return v.known != nil && v.known.null }

// literal returns the text of a constant that is not NULL.
func (v value) literal() (string, bool) {
	if v.known == nil || v.known.null {
		return "", false
	}
	return v.known.text, true
}

func (c *Compiler) newAlias() string {
	c.aliases++
	return "q" + strconv.Itoa(c.aliases)
}

func checkSize(size int) {
	if size > maxOutput {
		sqlerr.Raise(sqlerr.Syntax, "the statement is too large or too deeply nested.")
	}
}

func (c *Compiler) spend(sql string) {
	c.output += len(sql)
	checkSize(c.output)
}

// fill replaces $1 to $9 in a template with the arguments' SQL.
func fill(template string, args ...value) string {
	var sql strings.Builder
	for {
		before, after, found := strings.Cut(template, "$")
		sql.WriteString(before)
		if !found {
			return sql.String()
		}
		if after != "" && '1' <= after[0] && after[0] <= '9' {
			sql.WriteString(args[after[0]-'1'].sql)
			checkSize(sql.Len())
			after = after[1:]
		} else {
			sql.WriteByte('$')
		}
		template = after
	}
}

// computed makes a value from a template that already yields the right DuckDB type.
func computed(t types.Type, template string, args ...value) value {
	v := value{sql: "(" + fill(template, args...) + ")", Type: t}
	for _, arg := range args {
		v.zone = cmp.Or(v.zone, arg.zone)
	}
	return v
}

// fitted is computed for a template whose DuckDB type may differ.
func fitted(t types.Type, template string, args ...value) value {
	return computed(t, "("+template+")::"+t.Duck(), args...)
}

func raw(sql string) value { return value{sql: sql} }

func joined(values []value, separator string) value {
	parts := make([]string, len(values))
	for i, v := range values {
		parts[i] = v.sql
	}
	return raw(strings.Join(parts, separator))
}

// ErrorMark starts the message of an error that translated SQL raises. The code and a colon follow.
const ErrorMark = "snowflake error "

// failure is SQL that fails with a Snowflake code and the text that the SQL message yields.
func failure(code sqlerr.Code, message string) string {
	return fmt.Sprintf("error('%s%d:' || %s)", ErrorMark, code, message)
}

var (
	boolean = types.Of(types.Boolean)
	float   = types.Of(types.Real)
	anyText = types.Of(types.Text)
	counter = types.Number(18, 0)
	signed  = types.Type{Kind: types.Fixed, Precision: 19, Bound: types.Int64Bound}
)
