package snowflake

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	sf "github.com/snowflakedb/gosnowflake/v2"

	"snowferry/shared/column"
	"snowferry/shared/config"
	"snowferry/shared/fault"
	"snowferry/shared/plan"
	"snowferry/shared/resultset"
)

// Describe reads what Snowflake tells of a table's source without a warehouse. margin is the most by which
// a commit's stamp can differ from the clock.
func (s *Session) Describe(ctx context.Context, table config.Table, margin time.Duration) (facts plan.SourceFacts, err error) {
	if table.Query != "" {
		facts.Kind = plan.Query
		if facts.Columns, err = s.QueryColumns(ctx, table.Query); err != nil {
			return facts, fmt.Errorf("compiling the table's query: %w", err)
		}
	} else {
		if facts.Object, err = s.Find(ctx, table.Source); err != nil {
			return facts, err
		}
		if facts.Columns, err = s.Columns(ctx, table.Source, facts.Kind.IsView()); err != nil {
			return facts, err
		}
	}
	if facts.Transforms, err = s.describeTransforms(ctx, table); err != nil {
		return facts, err
	}
	if facts.RowAccess, err = s.RowAccess(ctx, table); err != nil || facts.Kind != plan.BaseTable {
		return facts, err
	}
	tokens, now, err := s.Tokens(ctx, table.Source)
	if err == nil {
		// The clock is cut to milliseconds, so a commit may follow within the same one.
		facts.Token = plan.Token{Value: tokens[0], Covers: now.Add(-margin - time.Millisecond)}
	}
	return facts, err
}

// selectTransforms is a query of the table's `where` and `transform`, after one column of its own.
func selectTransforms(table config.Table) string {
	items := []string{`1 AS "sf$0"`}
	for i, transform := range table.Transform {
		items = append(items, enclosed(transform.Expression)+" AS "+inputName(i))
	}
	return "SELECT " + strings.Join(items, ", ") + " FROM " + origin(table) + filter(table)
}

// describeTransforms compiles `where` and `transform`, and returns the types of the latter.
func (s *Session) describeTransforms(ctx context.Context, table config.Table) ([]column.Source, error) {
	if table.Where == "" && len(table.Transform) == 0 {
		return nil, nil
	}
	columns, err := s.QueryColumns(ctx, selectTransforms(table))
	if err != nil {
		return nil, fmt.Errorf("compiling `where` and `transform`, which see the source's own columns: %w", err)
	}
	return columns[1:], nil
}

// ObjectFrom reads a row of SHOW TABLES or SHOW VIEWS.
func ObjectFrom(row resultset.Row, view bool) plan.Object {
	object := plan.Object{Kind: plan.BaseTable, Created: row.Named("created_on")}
	switch {
	case view && row.Named("is_materialized") == "true":
		object.Kind = plan.MaterializedView
	case view:
		object.Kind = plan.View
	case row.Named("is_dynamic") == "Y":
		object.Kind = plan.DynamicTable
	case row.Named("is_iceberg") == "Y":
		object.Kind = plan.IcebergTable
	case row.Named("is_external") == "Y":
		object.Kind = plan.ExternalTable
	case row.Named("is_hybrid") == "Y":
		object.Kind = plan.HybridTable
	default:
		object.RetentionDays, _ = strconv.Atoi(row.Named("retention_time"))
		object.Tracked = object.RetentionDays > 0 && row.Named("change_tracking") == "ON"
	}
	return object
}

// showLike lists the objects of a schema whose names are like the object's.
func showLike(what Listing, object config.SourceName) string {
	return "SHOW " + string(what) + " LIKE " + like(object.Name) + " IN SCHEMA " + Schema(object)
}

// Find looks a source up, without a warehouse.
func (s *Session) Find(ctx context.Context, source config.SourceName) (plan.Object, error) {
	remedy := "correct `source`, or grant SELECT on it"
	for _, kind := range []Listing{Tables, Views} {
		rows, err := s.Lookup(ctx, showLike(kind, source))
		if err != nil {
			return plan.Object{}, fmt.Errorf("looking for source %s: %w", source, err)
		}
		for _, row := range rows {
			other := source
			other.Name = config.Identifier(row.Named("name"))
			if other == source {
				return ObjectFrom(row, kind == Views), nil
			}
			if strings.EqualFold(string(other.Name), string(source.Name)) {
				remedy = fmt.Sprintf("a name in quotes keeps its case, so did you mean %s?", other)
			}
		}
	}
	return plan.Object{}, fault.Configuration.Errorf("source %s does not exist, or the role may not see it: %s", source, remedy)
}

// IsShared reports whether a database is imported from a share. Its tables look like any others, but have no Time Travel.
func (s *Session) IsShared(ctx context.Context, database config.Identifier) (bool, error) {
	rows, err := s.Lookup(ctx, "SHOW DATABASES LIKE "+like(database))
	return slices.ContainsFunc(rows, func(row resultset.Row) bool {
		return row.Named("name") == string(database) && row.Named("kind") == "IMPORTED DATABASE"
	}), err
}

// CheckUnreplaced fails if the name now leads to another table, whose history Time Travel would read without complaint.
// Once a copy is ready, that no longer matters.
func (s *Session) CheckUnreplaced(ctx context.Context, p *plan.Plan) error {
	if p.Source.Kind != plan.BaseTable || p.Snapshot.Ready {
		return nil
	}
	now, err := s.Find(ctx, p.Table.Source)
	if fault.KindOf(err) == fault.Configuration || err == nil && now.Created != p.Source.Created {
		return fault.Stale.Errorf("source %s was replaced while it was being read: run when it is not being rebuilt", p.Table.Source)
	}
	return err
}

// ColumnFrom reads a row of SHOW COLUMNS.
func ColumnFrom(row resultset.Row) (column.Source, error) {
	var t struct {
		Type                     string
		Precision, Scale, Length int
	}
	name := config.Identifier(row.Named("column_name"))
	if err := json.Unmarshal([]byte(row.Named("data_type")), &t); err != nil {
		return column.Source{}, fmt.Errorf("reading the type of column %s: %w", name, err)
	}
	return column.NewSource(name, t.Type, t.Precision, t.Scale, t.Length), nil
}

// Columns describes a table or view, without a warehouse.
func (s *Session) Columns(ctx context.Context, source config.SourceName, view bool) ([]column.Source, error) {
	rows, err := s.Lookup(ctx, "SHOW COLUMNS IN "+kindOf(view)+" "+Name(source))
	if err != nil {
		return nil, fmt.Errorf("reading the columns of %s: %w", source, err)
	}
	columns := make([]column.Source, len(rows))
	for i, row := range rows {
		if columns[i], err = ColumnFrom(row); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

// QueryColumns describes a query's result without running it.
func (s *Session) QueryColumns(ctx context.Context, query string) ([]column.Source, error) {
	rows, err := s.conn.QueryContext(sf.WithDescribeOnly(ctx), query)
	if err != nil {
		return nil, classify(err)
	}
	defer rows.Close()
	types, err := rows.ColumnTypes()
	if err != nil {
		return nil, classify(err)
	}
	columns := make([]column.Source, len(types))
	for i, t := range types {
		precision, scale, _ := t.DecimalSize()
		length, _ := t.Length()
		columns[i] = column.NewSource(config.Identifier(t.Name()), t.DatabaseTypeName(), int(precision), int(scale), int(length))
	}
	return columns, nil
}

// Tokens returns a value for each table that changes with every commit to it, and Snowflake's clock.
// A table that Snowflake gives no token for has an empty one.
func (s *Session) Tokens(ctx context.Context, tables ...config.SourceName) (tokens []string, now time.Time, err error) {
	// SYSDATE is in UTC whatever the session's zone. Time Travel resolves milliseconds.
	items := []string{`TO_VARCHAR(SYSDATE(), 'YYYY-MM-DD HH24:MI:SS.FF3') || '+00:00' AS "NOW"`}
	tokens = make([]string, len(tables))
	fields := []resultset.Field{resultset.As("NOW", &now)}
	for i, table := range tables {
		name := fmt.Sprint("TOKEN_", i)
		items = append(items, "SYSTEM$LAST_CHANGE_COMMIT_TIME("+Literal(Name(table))+") AS "+name)
		fields = append(fields, resultset.As(name, &tokens[i]))
	}
	result, err := s.Lookup(ctx, "SELECT "+strings.Join(items, ", "))
	if err == nil {
		err = result.Read(fields...)
		return tokens, now, err
	}
	if len(tables) == 0 || !Refused(err) {
		return nil, now, err
	}
	// One table without a token fails the statement, so the others are found by halves.
	if len(tables) == 1 {
		_, now, err = s.Tokens(ctx)
		return tokens, now, err
	}
	first, _, err := s.Tokens(ctx, tables[:len(tables)/2]...)
	if err != nil {
		return nil, now, err
	}
	second, now, err := s.Tokens(ctx, tables[len(tables)/2:]...)
	return append(first, second...), now, err
}

// Refused reports whether Snowflake has answered that it will not run a statement, so that trying again is of no use.
func Refused(err error) bool { return Code(err) != 0 && fault.KindOf(err) != fault.Transient }

// LastDDL tells when a base table was last altered. It needs a warehouse, and is empty if Snowflake does not know.
func (s *Session) LastDDL(ctx context.Context, source config.SourceName) (string, error) {
	rows, err := s.Compute(ctx, "SELECT LAST_DDL FROM "+Identifier(source.Database)+".INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = "+
		Literal(string(source.Schema))+" AND TABLE_NAME = "+Literal(string(source.Name)))
	if err != nil || len(rows) == 0 {
		return "", err
	}
	return rows[0].Named("LAST_DDL"), nil
}

// WorkTables lists the tables in the stage's schema whose names start as prefix does.
func (s *Session) WorkTables(ctx context.Context, prefix config.SourceName) (tables []config.SourceName, err error) {
	pattern := prefix
	pattern.Name += "%"
	rows, err := s.Lookup(ctx, showLike(Tables, pattern))
	if err != nil {
		return nil, fmt.Errorf("listing the work tables in schema %s: %w", Schema(prefix), err)
	}
	for _, row := range rows {
		// To LIKE, an underscore is any character and case is nothing.
		if table := prefix; strings.HasPrefix(row.Named("name"), string(prefix.Name)) {
			table.Name = config.Identifier(row.Named("name"))
			tables = append(tables, table)
		}
	}
	return tables, nil
}

// Leftovers lists the target's work tables that are not the plan's, and reports whether its fingerprints exist.
func (s *Session) Leftovers(ctx context.Context, p *plan.Plan) (leftovers []config.SourceName, fingerprinted bool, err error) {
	tables, err := s.WorkTables(ctx, p.Work.SourceTable(""))
	fingerprinted = slices.Contains(tables, p.FingerprintTable())
	own := []config.SourceName{p.FingerprintTable(), p.CopyTable(), p.DeltaTable()}
	return slices.DeleteFunc(tables, func(table config.SourceName) bool { return slices.Contains(own, table) }), fingerprinted, err
}

// Drop removes work tables that may already be gone.
func (s *Session) Drop(ctx context.Context, tables ...config.SourceName) error {
	for _, table := range tables {
		if _, err := s.Lookup(ctx, DropTable(table)); err != nil {
			return err
		}
	}
	return nil
}

// DropTable removes a work table.
func DropTable(table config.SourceName) string { return "DROP TABLE IF EXISTS " + Name(table) }

// Vanished turns the errors of a snapshot that can no longer be read, because its table, a column or
// a work table is gone, into a reason to start again. Planning afresh then names what is really missing.
func Vanished(err error) error {
	if code := Code(err); code == CodeNoObject || code == CodeNoColumn {
		return fault.Stale.Errorf("%w", err)
	}
	return err
}
