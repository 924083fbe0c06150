// Package translate turns parsed Teradata statements into plans of DuckDB statements.
//
// It types every expression, so that it can reproduce Teradata's rules and leave out the checks
// that the types make needless. No name from a request reaches DuckDB: tables, columns and
// aliases all have generated names there.
package translate

import (
	"database/sql/driver"
	"strconv"
	"time"

	"snowferry/local/teradata/internal/catalog"
	"snowferry/local/teradata/internal/lock"
	"snowferry/local/teradata/internal/refusal"
	"snowferry/local/teradata/internal/syntax"
	"snowferry/local/teradata/internal/zone"
)

// Host is what a translation may ask of the server.
type Host interface {
	// Files lists the readable Parquet files under a key prefix.
	Files(bucket, prefix string) (FileSet, error)
	// Number evaluates a DuckDB expression that gives a BIGINT and reads no table.
	Number(sql string) (int64, error)
	// QueryLog names the file of logged requests, which holds one JSON LogEntry a line.
	QueryLog() string
	// Sessions lists the open sessions.
	Sessions() []int
}

// Env is the session in which a request is translated.
type Env struct {
	Host           Host
	Catalog        *catalog.Catalog
	Volatile       map[string]*catalog.Object // by folded name
	User, Database string
	Session        int
	PassThrough    bool
	Now            time.Time
	Zone           zone.Zone
	Unsettled      Unsettled
	Profile        bool // fill in Plan.Reads
}

// Unsettled chooses among behaviours that Teradata's documents leave open. Clients must be right under every choice.
type Unsettled struct {
	// StatisticsAlter makes COLLECT STATISTICS and COMMENT move a table's LastAlterTimeStamp.
	StatisticsAlter bool
	// RepeatedHourIsSummer reads a time in the hour that comes twice as the first of the two.
	RepeatedHourIsSummer bool
	// SkippedHourRefused refuses a time in the hour that summer time leaves out. Otherwise it moves on an hour.
	SkippedHourRefused bool
	// CalendarEndsInUTC refuses a local time that falls outside the years 1 to 9999 in UTC.
	CalendarEndsInUTC bool
	// LOBNullTestRefused refuses IS NULL on a CLOB or a BLOB, as the manual refuses every other predicate.
	LOBNullTestRefused bool
	// NOSCutsBytes cuts a file's text to as many bytes as its VARCHAR has characters. Otherwise a record that is too long is skipped.
	NOSCutsBytes bool
	// NOSRefusesBoolean refuses a Parquet BOOLEAN. Otherwise it is read as a BYTEINT.
	NOSRefusesBoolean bool
	// RoleNeedsPlainAuthorization refuses ASSUME_ROLE in a DEFINER TRUSTED authorization.
	RoleNeedsPlainAuthorization bool
	// CompressDropsBlanks stores text that differs from a compressed value only in trailing blanks as that value.
	CompressDropsBlanks bool
}

// Step is one DuckDB statement.
type Step struct {
	SQL     string
	Counted bool           // its row count is the statement's activity count
	Forbids *refusal.Error // it is a query, and any row means this refusal
	Columns []ResultColumn // it is the statement's answer
	Batch   bool           // it reads the request's batch, as the table BatchTable
}

// BatchTable names the rows of a batch. Its columns are col1, col2 and so on.
const BatchTable = "appended_data"

// ResultColumn describes a column of an answer.
type ResultColumn struct {
	Name string
	Type syntax.Type
}

// Plan is a translated request.
type Plan struct {
	Statements [][]Step
	Locks      []lock.Request
	// Seen holds what each name meant. The plan is void if one changes before the locks are held.
	Seen map[syntax.Name]*catalog.Object
	// Written lists the tables whose stored rows the plan changes.
	Written []*catalog.Object
	// Changes alter the dictionary at commit. A volatile table's name has no database.
	Changes []catalog.Change
	// Reads lists the uses of tables as sources of rows, if Env.Profile is set.
	Reads []*Read
}

// Binding gives the values of a request's question marks.
type Binding struct {
	Row []driver.Value // each a string, float64, []byte or nil
	// Batch, if set, holds the rows of BatchTable, and Row only shows each column's type.
	Batch [][]driver.Value
	// ErrorTable, under FastLoad, takes the rows that cannot be converted.
	ErrorTable *catalog.Object
}

const maxNesting = 64

type translator struct {
	Env
	bound Binding
	plan  *Plan
	steps []Step

	aliases     int
	windows     int
	nesting     int // of views and procedures
	lenient     bool
	locking     locking
	named       []syntax.Source  // WITH queries in reach
	variables   map[string]value // a procedure's parameters, by folded name
	profile     profile
	transitions map[string]*relation // a trigger's tables of rows, by folded name
}

func newTranslator(env Env) *translator {
	return &translator{Env: env, plan: &Plan{Seen: map[syntax.Name]*catalog.Object{}}}
}

// Request translates the statements of one request, once for each binding.
func Request(env Env, statements []syntax.Statement, bindings []Binding) (plan *Plan, err error) {
	defer refusal.Catch(&err)
	t := newTranslator(env)
	for _, t.bound = range bindings {
		for _, statement := range statements {
			t.steps = nil
			t.statement(statement)
			t.plan.Statements = append(t.plan.Statements, t.steps)
		}
	}
	return t.plan, nil
}

func (t *translator) statement(s syntax.Statement) {
	defer t.applyLocking(s.Locks)()
	switch body := s.Body.(type) {
	case *syntax.Query:
		t.answer(body)
	case *syntax.Insert:
		t.insert(body)
	case *syntax.Update:
		t.update(body)
	case *syntax.Delete:
		t.delete(body)
	case *syntax.Merge:
		t.merge(body)
	case *syntax.CallProcedure:
		t.callProcedure(body)
	case syntax.Definition:
		t.define(body)
	}
}

func (t *translator) run(sql string) { t.steps = append(t.steps, Step{SQL: sql}) }

func (t *translator) forbid(rows string, code refusal.Code, format string, args ...any) {
	t.steps = append(t.steps, Step{SQL: rows + " LIMIT 1", Forbids: refusal.New(code, format, args...)})
}

func (t *translator) evaluate(sql string) int64 {
	number, err := t.Host.Number(sql)
	if err != nil {
		refusal.Raise(refusal.Syntax, "Syntax error: a constant of the definition cannot be worked out.")
	}
	return number
}

func (t *translator) newAlias() string {
	t.aliases++
	return "a" + strconv.Itoa(t.aliases)
}

func (t *translator) qualify(name syntax.Name) syntax.Name {
	if name.Database == "" {
		name.Database = t.Database
	}
	return name
}

// lookUp gives the permanent object of a qualified name, or nil.
func (t *translator) lookUp(name syntax.Name) *catalog.Object {
	folded := name.Folded()
	object, seen := t.plan.Seen[folded]
	if !seen {
		object = t.Catalog.Find(folded)
		t.plan.Seen[folded] = object
	}
	return object
}

func (t *translator) requireDatabase(name string) {
	folded := syntax.Fold(name)
	if folded != dictionaryDatabase && folded != syntax.Fold(t.User) && t.lookUp(syntax.Name{Database: name}) == nil {
		refusal.Raise(refusal.NoDatabase, "Database '%s' does not exist.", name)
	}
}

func (t *translator) volatile(name syntax.Name) *catalog.Object {
	if name.Database != "" && syntax.Fold(name.Database) != syntax.Fold(t.User) {
		return nil
	}
	return t.Volatile[syntax.Fold(name.Object)]
}

func (t *translator) object(name syntax.Name) *catalog.Object {
	if table := t.volatile(name); table != nil {
		return table
	}
	name = t.qualify(name)
	object := t.lookUp(name)
	if object == nil {
		t.requireDatabase(name.Database)
		refusal.Raise(refusal.NoObject, "Object '%s' does not exist.", name)
	}
	return object
}

// StoredTable finds a table whose rows can be written.
func StoredTable(env Env, name syntax.Name) (table *catalog.Object, err error) {
	defer refusal.Catch(&err)
	t := newTranslator(env)
	return t.storedTable(name), nil
}

func (t *translator) storedTable(name syntax.Name) *catalog.Object {
	table := t.object(name)
	if table.Storage == "" {
		refusal.Raise(refusal.NotATable, "'%s' is not a table that can be changed.", table.Name)
	}
	if t.bound.ErrorTable == nil {
		requireUsable(table)
	}
	return table
}

func requireUsable(table *catalog.Object) {
	if table.Loading {
		refusal.Raise(refusal.BeingLoaded, "Operation not allowed: %s is being Loaded.", table.Name)
	}
}

func columnOf(table *catalog.Object, name string) catalog.Column {
	at := table.Column(name)
	if at < 0 {
		refusal.Raise(refusal.NoColumn, "Column %s not found in %s.", name, table.Name)
	}
	return table.Columns[at]
}

// within enters the text of a view, a procedure or a trigger. Defer the function that it returns.
func (t *translator) within(object *catalog.Object, variables map[string]value) func() {
	if t.nesting >= maxNesting || t.aliases > maxAliases {
		refusal.Raise(refusal.TooComplex, "'%s' is nested too deeply, or refers to itself.", object.Name)
	}
	database, named, outer, transitions := t.Database, t.named, t.variables, t.transitions
	t.Database, t.named, t.variables, t.transitions = object.Home, nil, variables, nil
	t.nesting++
	return func() {
		t.Database, t.named, t.variables, t.transitions = database, named, outer, transitions
		t.nesting--
	}
}

func (t *translator) callProcedure(call *syntax.CallProcedure) {
	name := t.qualify(call.Name)
	object := t.lookUp(name)
	if object == nil || object.Kind != catalog.Procedure {
		refusal.Raise(refusal.NoProcedure, "Stored Procedure '%s' does not exist.", name)
	}
	procedure := syntax.StoredDefinition(object.Text).(*syntax.CreateProcedure)
	if len(call.Args) != len(procedure.Parameters) {
		refusal.Raise(refusal.Syntax, "Syntax error: procedure '%s' takes %d arguments.", name, len(procedure.Parameters))
	}
	variables := map[string]value{}
	for i, parameter := range procedure.Parameters {
		variables[syntax.Fold(parameter.Name)] = t.convert(t.value(call.Args[i], &scope{}), parameter.Type, "parameter "+parameter.Name)
	}
	defer t.within(object, variables)()
	for _, statement := range procedure.Statements {
		t.statement(statement)
	}
}

func mapped[From, To any](all []From, f func(From) To) []To {
	results := make([]To, len(all))
	for i, one := range all {
		results[i] = f(one)
	}
	return results
}
