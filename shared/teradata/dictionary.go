package teradata

import (
	"context"
	"slices"
	"strings"

	"snowferry/shared/column"
	"snowferry/shared/config"
	"snowferry/shared/plan"
	"snowferry/shared/resultset"
)

// anyCase compares as Teradata resolves names; in ANSI mode a literal is otherwise case-specific.
func anyCase(name string) string { return Literal(name) + " (NOT CASESPECIFIC)" }

func startsWith(prefix string) string {
	return Literal(strings.ReplaceAll(prefix, "_", "!_")+"%") + " ESCAPE '!'"
}

func about(table config.TargetName) string {
	return "WHERE DatabaseName = " + anyCase(table.Database) + " AND TableName = " + anyCase(table.Name)
}

// trimmed reads one of the dictionary's CHAR columns, which come over-padded in UTF-8 sessions.
func trimmed(row resultset.Row, name string) string { return strings.TrimSpace(row.Named(name)) }

// CountRows counts a table, which Teradata does without reading its rows.
func CountRows(table config.TargetName) string {
	return "SELECT " + countRows + " AS row_count FROM " + Name(table)
}

// Describe reads the dictionary's account of a table.
func (s *Session) Describe(ctx context.Context, table config.TargetName) (description plan.Description, err error) {
	var r request
	r.describe(table, &description)
	err = s.send(ctx, r)
	return description, err
}

// Count counts a table's rows.
func (s *Session) Count(ctx context.Context, table config.TargetName) (rows int64, err error) {
	var r request
	r.read(CountRows(table), resultset.As("row_count", &rows))
	err = s.send(ctx, r)
	return rows, err
}

func (r *request) describe(table config.TargetName, d *plan.Description) {
	// Two DDL statements can share a second, but not a version.
	r.each("SELECT TableKind, CheckOpt, Version, "+inUTC("CreateTimeStamp")+" AS created, "+inUTC("LastAlterTimeStamp")+" AS altered FROM DBC.TablesV "+about(table), func(row resultset.Row) error {
		d.Kind = trimmed(row, "TableKind")
		d.Set = trimmed(row, "CheckOpt") == "N"
		d.Created = strings.TrimSuffix(row.Named("created"), "+00:00")
		d.Altered = row.Named("altered") + " " + row.Named("Version")
		return nil
	})
	r.each("SELECT ColumnName, ColumnType, ColumnLength, DecimalTotalDigits, DecimalFractionalDigits, CharType, Nullable, UpperCaseFlag, IdColType, DefaultValue, ColumnConstraint, PartitioningColumn, TimeDimension\nFROM DBC.ColumnsV "+
		about(table)+" ORDER BY ColumnId", func(row resultset.Row) error {
		c, err := columnFrom(row)
		d.Columns = append(d.Columns, c)
		d.ColumnChecks = append(d.ColumnChecks, checkConditions(row.Named("ColumnConstraint"))...)
		d.Temporal = d.Temporal || !slices.Contains([]string{"", "N"}, trimmed(row, "TimeDimension"))
		if trimmed(row, "PartitioningColumn") == "Y" {
			d.PartitionColumns = append(d.PartitionColumns, c.Name)
		}
		return err
	})
	r.readIndexes(table, d)
}

func (r *request) readIndexes(table config.TargetName, d *plan.Description) {
	previous := ""
	r.each("SELECT IndexNumber, UniqueFlag, ColumnName FROM DBC.IndicesV "+about(table)+" ORDER BY IndexNumber, ColumnPosition", func(row resultset.Row) error {
		number, name := row.Named("IndexNumber"), row.Named("ColumnName")
		if i := slices.IndexFunc(d.Columns, func(c column.Target) bool { return strings.EqualFold(c.Name, name) }); i >= 0 {
			d.Columns[i].Indexed = true
		}
		if number == "1" {
			d.PrimaryIndex = append(d.PrimaryIndex, name)
		}
		if trimmed(row, "UniqueFlag") == "Y" {
			if number != previous {
				d.Unique = append(d.Unique, nil)
			}
			d.Unique[len(d.Unique)-1] = append(d.Unique[len(d.Unique)-1], name)
		}
		previous = number
		return nil
	})
}

func columnFrom(row resultset.Row) (column.Target, error) {
	var length, digits, scale, characterSet int
	err := row.Read(resultset.As("ColumnLength", &length), resultset.As("DecimalTotalDigits", &digits),
		resultset.As("DecimalFractionalDigits", &scale), resultset.As("CharType", &characterSet))
	c := column.Target{
		Name:      row.Named("ColumnName"),
		Type:      column.TypeFromDictionary(row.Named("ColumnType"), length, digits, scale, characterSet == 1),
		NotNull:   trimmed(row, "Nullable") == "N",
		Default:   trimmed(row, "DefaultValue"),
		Uppercase: trimmed(row, "UpperCaseFlag") == "U",
		Identity:  map[string]column.Identity{"GA": column.Always, "GD": column.ByDefault}[trimmed(row, "IdColType")],
	}
	c.CaseBlind = c.Type.IsText() && trimmed(row, "UpperCaseFlag") != "C"
	return c, err
}

// checkConditions takes the parenthesised conditions out of a constraint's text, such as `CHECK ( n < 9 )`.
func checkConditions(text string) (conditions []string) {
	var depth, start int
	var quote rune
	for i, r := range text {
		switch {
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '\'' || r == '"':
			quote = r
		case r == '(':
			if depth++; depth == 1 {
				start = i
			}
		case r == ')' && depth > 0:
			if depth--; depth == 0 {
				conditions = append(conditions, text[start:i+1])
			}
		}
	}
	return conditions
}

func (r *request) readWorkTables(work plan.Work, into *[]string) {
	*into = nil
	r.each("SELECT TableName FROM DBC.TablesV WHERE DatabaseName = "+anyCase(work.Database)+" AND TableName LIKE "+startsWith(work.Prefix()), func(row resultset.Row) error {
		*into = append(*into, row.Named("TableName"))
		return nil
	})
}

// WorkTables lists the names of a target's work tables.
func (s *Session) WorkTables(ctx context.Context, work plan.Work) (names []string, err error) {
	var r request
	r.readWorkTables(work, &names)
	err = s.send(ctx, r)
	return names, err
}
