package translate

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"snowferry/local/duck"
	"snowferry/local/teradata/internal/catalog"
	"snowferry/local/teradata/internal/refusal"
	"snowferry/local/teradata/internal/syntax"
)

const (
	dictionaryDatabase = "DBC"
	// Release is the version that the stand-in reports.
	Release = "17.20.00.00"
	// logDelay is how long DBQL caches its rows.
	logDelay = 600 * time.Second
)

// LogEntry is a row of DBC.QryLogV. Times are microseconds since 1970.
type LogEntry struct {
	QueryBand                string
	SessionID                int
	StartTime, FirstRespTime int64
	AMPCPUTime               float64
	ParserCPUTime            float64
	TotalIOCount, SpoolUsage int64
	ErrorCode                int
}

// dictionaryRow holds cells as text, in the order of the view's columns. An empty cell is NULL.
type dictionaryRow []string

func column(name string, typ syntax.Type) field { return field{name, value{typ: typ}} }

var (
	nameType       = syntax.Type{Kind: syntax.VarChar, Size: 128, Unicode: true, CaseBlind: true}
	flagType       = syntax.Type{Kind: syntax.Char, Size: 1, CaseBlind: true}
	codeType       = syntax.Type{Kind: syntax.Char, Size: 2, CaseBlind: true}
	smallType      = syntax.Type{Kind: syntax.SmallInt}
	secondsType    = syntax.Type{Kind: syntax.Timestamp}
	databaseIDType = syntax.Type{Kind: syntax.Byte, Size: 4}
	objectIDType   = syntax.Type{Kind: syntax.Byte, Size: 6}
	remarkType     = syntax.Type{Kind: syntax.VarChar, Size: 12304, Unicode: true, CaseBlind: true}
)

func (t *translator) dictionaryView(source syntax.Source, where syntax.Expr) *relation {
	name := syntax.Fold(source.Table.Object)
	visible := name
	if source.Alias != "" {
		visible = syntax.Fold(source.Alias)
	}
	wanted := func(column string, all func() []string) []string {
		if names, confined := t.possibleNames(where, visible, column, all); confined {
			return slices.Compact(slices.Sorted(slices.Values(names)))
		}
		return all()
	}
	objects := func(databaseColumn, objectColumn string) (found []*catalog.Object) {
		for _, database := range wanted(syntax.Fold(databaseColumn), t.Catalog.Databases) {
			for _, table := range wanted(syntax.Fold(objectColumn), func() []string { return t.Catalog.Objects(database) }) {
				if object := t.Catalog.Find(syntax.Name{Database: database, Object: table}); object != nil && table != "" {
					found = append(found, object)
				}
			}
		}
		return found
	}
	var rows []dictionaryRow
	if view, ok := objectViews[name]; ok {
		for _, object := range objects(view.database, view.object) {
			for _, row := range view.rows(t, object) {
				rows = append(rows, append(dictionaryRow{object.Name.Database, object.Name.Object}, row...))
			}
		}
		return t.listing(append([]field{column(view.database, nameType), column(view.object, nameType)}, view.columns...), rows)
	}
	switch name {
	case "DATABASESV":
		rows = []dictionaryRow{{dictionaryDatabase, "0"}}
		for _, database := range wanted("DATABASENAME", t.Catalog.Databases) {
			if object := t.Catalog.Find(syntax.Name{Database: database}); object != nil {
				rows = append(rows, dictionaryRow{object.Name.Database, fmt.Sprint(object.Space)})
			}
		}
		return t.listing([]field{column("DatabaseName", nameType), column("PermSpace", floatType)}, rows)
	case "DATABASES2V":
		for _, database := range wanted("DATABASENAME", t.Catalog.Databases) {
			if object := t.Catalog.Find(syntax.Name{Database: database}); object != nil {
				rows = append(rows, dictionaryRow{object.Name.Database, databaseID(object)})
			}
		}
		return t.listing([]field{column("DatabaseName", nameType), column("DatabaseId", databaseIDType)}, rows)
	case "TABLES2V":
		rows = mapped(objects("", "TVMName"), func(o *catalog.Object) dictionaryRow { return dictionaryRow{o.Name.Object, objectID(o), databaseID(o)} })
		return t.listing([]field{column("TVMName", nameType), column("TVMId", objectIDType), column("DatabaseId", databaseIDType)}, rows)
	case "IDCOL":
		return t.identities(objects("", ""))
	case "DBCINFOV":
		rows = []dictionaryRow{{"VERSION", Release}, {"RELEASE", Release}, {"LANGUAGE SUPPORT MODE", "Standard"}}
		return t.listing([]field{column("InfoKey", nameType), column("InfoData", remarkType)}, rows)
	case "SESSIONINFOV":
		rows = mapped(t.Host.Sessions(), func(id int) dictionaryRow { return dictionaryRow{strconv.Itoa(id), strings.ToUpper(t.User), "A"} })
		return t.listing([]field{column("SessionNo", integerType), column("UserName", nameType), column("Transaction_Mode", flagType)}, rows)
	case "QRYLOGV":
		return t.queryLog()
	}
	refusal.Raise(refusal.NoObject, "Object '%s' does not exist.", source.Table)
	return nil
}

// possibleNames gives the folded values that a condition leaves possible for a column, if it confines it.
// It lets a look-up by name cost the same however many objects there are.
func (t *translator) possibleNames(condition syntax.Expr, view, column string, all func() []string) (names []string, confined bool) {
	o, ok := condition.(*syntax.Operation)
	if !ok {
		return nil, false
	}
	switch o.Operator {
	case "AND", "OR":
		for _, operand := range o.Operands {
			some, confined := t.possibleNames(operand, view, column, all)
			if confined == (o.Operator == "AND") {
				return some, confined
			}
			names = append(names, some...)
		}
		return names, o.Operator == "OR"
	case "=", "IN", "LIKE":
		ref := plainColumn(o.Operands[0])
		if ref == nil || syntax.Fold(ref.Column) != column || ref.Table.Object != "" && syntax.Fold(ref.Table.Object) != view {
			return nil, false
		}
		for _, candidate := range o.Operands[1:] {
			text, known := t.constant(candidate)
			if !known {
				return nil, false
			}
			names = append(names, syntax.Fold(text))
		}
		if o.Operator == "LIKE" {
			prefix := fixedPrefix(names[0], strings.Join(names[1:], ""))
			names = slices.DeleteFunc(all(), func(name string) bool { return !strings.HasPrefix(name, prefix) })
		}
		return names, true
	}
	return nil, false
}

// fixedPrefix gives what every match of a LIKE pattern starts with.
func fixedPrefix(pattern, escape string) string {
	if strings.ToLower(escape) != escape {
		return "" // folding has confused an escape that is a letter with its other case
	}
	var prefix strings.Builder
	escaped := false
	for _, r := range pattern {
		switch {
		case !escaped && string(r) == escape:
			escaped = true
		case !escaped && (r == '%' || r == '_'):
			return prefix.String()
		default:
			escaped = false
			prefix.WriteRune(r)
		}
	}
	return prefix.String()
}

// listing makes a relation of rows. They travel as one string, which DuckDB plans much faster than VALUES.
func (t *translator) listing(columns []field, rows []dictionaryRow) *relation {
	cells, _ := json.Marshal(mapped(rows, dictionaryRow.withNulls)) // strings always encode
	r := &relation{alias: t.newAlias(), columns: slices.Clone(columns)}
	r.sql = `(SELECT unnest(from_json(` + duck.Literal(string(cells)) + `, '[["VARCHAR"]]')) AS cells) AS ` + r.alias
	// A column is worked out where it is used, so that DuckDB plans none of the others.
	for i, c := range r.columns {
		r.columns[i].sql = heldAs(typed(anyTextType, "%s.cells[%d]", r.alias, i+1), c.typ)
	}
	return r
}

func (row dictionaryRow) withNulls() []*string {
	return mapped(row, func(cell string) *string {
		if cell == "" {
			return nil
		}
		return &cell
	})
}

// identifier writes some bytes of a text's hash, in the form that DuckDB reads as a BLOB.
func identifier(text string, typ syntax.Type) (escaped string) {
	sum := sha256.Sum256([]byte(text))
	for _, b := range sum[:typ.Size] {
		escaped += fmt.Sprintf(`\x%02X`, b)
	}
	return escaped
}

func databaseID(o *catalog.Object) string {
	return identifier(syntax.Fold(o.Name.Database), databaseIDType)
}

// objectID follows a table through a change of name.
func objectID(o *catalog.Object) string {
	return identifier(cmp.Or(o.Storage, o.Name.Folded().String()), objectIDType)
}

// identities is DBC.IdCol. Numbers are handed out one at a time, where Teradata reserves a batch.
func (t *translator) identities(objects []*catalog.Object) *relation {
	var rows []dictionaryRow
	for _, o := range objects {
		for _, c := range o.Columns {
			if c.Identity != nil {
				next := t.evaluate(`(SELECT regexp_extract(sql, ' START (-?\d+)', 1) FROM duckdb_sequences() WHERE sequence_name = '` + sequenceOf(o) + "')")
				rows = append(rows, dictionaryRow{objectID(o), databaseID(o), fmt.Sprint(next), strconv.Itoa(c.Identity.Start), strconv.Itoa(c.Identity.Step)})
			}
		}
	}
	number := decimalType(18, 0)
	return t.listing([]field{column("TableId", objectIDType), column("DatabaseId", databaseIDType),
		column("AvailValue", number), column("StartValue", number), column("Increment", integerType)}, rows)
}

func (t *translator) queryLog() *relation {
	fields := []field{
		column("QueryBand", remarkType), column("SessionID", integerType), column("StartTime", timestampType), column("FirstRespTime", timestampType),
		column("AMPCPUTime", floatType), column("ParserCPUTime", floatType), column("TotalIOCount", floatType), column("SpoolUsage", bigIntType),
		column("ErrorCode", integerType),
	}
	var stored []string
	for i, f := range fields {
		fields[i].sql = f.name
		if f.typ.IsTemporal() {
			fields[i].sql, f.typ = "make_timestamp("+f.name+")", bigIntType
		}
		stored = append(stored, f.name+": '"+storageType(f.typ)+"'")
	}
	return t.derived(project(fields, fmt.Sprintf(" FROM read_json(%s, format = 'newline_delimited', ignore_errors = true, hive_partitioning = false, columns = {%s}) WHERE FirstRespTime <= %d",
		FilePath(t.Host.QueryLog()), strings.Join(stored, ", "), t.Now.Add(-logDelay).UnixMicro())))
}
