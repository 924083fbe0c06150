package translate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"snowferry/local/duck"
	"snowferry/local/teradata/internal/catalog"
	"snowferry/local/teradata/internal/refusal"
	"snowferry/local/teradata/internal/syntax"
)

// FileSet is the Parquet files under a location that are alike in schema and codec.
type FileSet struct {
	Paths   []string
	Rows    int64
	Columns []FileColumn
}

// FileColumn is a column of a Parquet file, with the type that DuckDB reads it as.
type FileColumn struct{ Name, Type string }

const maxRecordBytes = 16_776_192

var locationShape = regexp.MustCompile(`(?is)^/s3/([^/]+?)\.s3[a-z0-9.-]*\.amazonaws\.com(?:/(.*))?$`)

func splitLocation(location string) (bucket, prefix string) {
	parts := locationShape.FindStringSubmatch(location)
	if parts == nil {
		refusal.Raise(refusal.BadLocation, "LOCATION '%s' does not have the form /s3/BUCKET.s3.amazonaws.com/PREFIX.", location)
	}
	return parts[1], parts[2]
}

var globCharacters = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

// FilePath quotes a path so that DuckDB reads it as one file and not as a pattern.
func FilePath(path string) string { return duck.Literal(globCharacters.Replace(path)) }

// FileList quotes paths as a DuckDB list.
func FileList(paths []string) string { return "[" + strings.Join(mapped(paths, FilePath), ", ") + "]" }

var fileTypes = map[string]syntax.Type{
	"BOOLEAN": {Kind: syntax.ByteInt}, "TINYINT": {Kind: syntax.ByteInt}, "SMALLINT": {Kind: syntax.SmallInt},
	"INTEGER": integerType, "BIGINT": bigIntType, "UTINYINT": {Kind: syntax.SmallInt}, "USMALLINT": integerType,
	"UINTEGER": bigIntType, "UBIGINT": decimalType(20, 0), "FLOAT": floatType, "DOUBLE": floatType,
	"VARCHAR": anyTextType, "JSON": anyTextType, "BLOB": anyByteType, "DATE": dateType,
	"TIME": {Kind: syntax.Time, Scale: 6}, "TIMESTAMP": timestampType, "TIMESTAMP WITH TIME ZONE": timestampType,
}

// fileValue reads a file's column, if its type is one that the declared type can take.
func fileValue(sql, stored string, declared syntax.Type) (value, bool) {
	typ, known := fileTypes[stored]
	var size, scale int
	if _, err := fmt.Sscanf(stored, "DECIMAL(%d,%d)", &size, &scale); err == nil {
		typ, known = decimalType(size, scale), true
	}
	if stored == "TIMESTAMP WITH TIME ZONE" {
		sql = "make_timestamp(epoch_us(" + sql + "))"
	}
	if typ.IsTemporal() {
		typ.Scale = declared.Scale
	}
	alike := typ.Kind == declared.Kind || typ.IsNumeric() && declared.IsNumeric() || typ.IsBinary() && declared.IsBinary() ||
		typ.IsText() && (declared.IsText() || declared.Kind == syntax.JSON)
	if stored != storageType(typ) {
		sql = cast(sql, typ)
	}
	return value{sql: sql, typ: typ}, known && alike
}

// foreign reads a foreign table. Like NOS, it leaves out in silence what it cannot read.
func (t *translator) foreign(table *catalog.Object) *relation {
	files, err := t.Host.Files(splitLocation(table.Location))
	if err != nil {
		refusal.Raise(refusal.BadLocation, "The location of %s cannot be listed: %v", table.Name, err)
	}
	fields, sound := make([]field, len(table.Columns)), []string{"true"}
	for i, column := range table.Columns {
		fields[i] = field{column.Name, t.convert(value{typ: nullType}, column.Type, inCast)}
		at := slices.IndexFunc(files.Columns, func(c FileColumn) bool { return c.Name == column.Name })
		if i == 0 {
			fields[i].sql = duck.Literal(table.Location)
		} else if at >= 0 {
			if files.Columns[at].Type == "BOOLEAN" && t.Unsettled.NOSRefusesBoolean {
				refusal.Raise(refusal.Conversion, "The Parquet BOOLEAN of %s cannot be read.", placeOf(table, column))
			}
			raw, readable := fileValue("f."+outputName(at), files.Columns[at].Type, column.Type)
			if !readable {
				files.Paths = nil
				continue
			}
			var tests []string
			fields[i].sql, tests = t.record(raw, column.Type)
			for _, test := range tests {
				sound = append(sound, "("+raw.sql+" IS NULL OR "+test+")")
			}
		}
	}
	var r *relation
	if len(files.Paths) == 0 {
		for i, column := range table.Columns {
			fields[i].sql = cast("NULL", column.Type)
		}
		r = t.derived(project(fields, " WHERE false"))
	} else {
		r = t.readFiles(files, fields, sound)
	}
	r.table, r.fileRows = table, files.Rows
	return r
}

func (t *translator) readFiles(files FileSet, fields []field, sound []string) *relation {
	names := make([]string, len(files.Columns))
	for i := range names {
		names[i] = outputName(i)
	}
	return t.derived(project(fields, fmt.Sprintf(" FROM read_parquet(%s, hive_partitioning = false) AS f(%s) WHERE %s",
		FileList(files.Paths), strings.Join(names, ", "), strings.Join(sound, " AND "))))
}

// record gives a file's value in the declared type, and the tests that it must pass not to be skipped.
func (t *translator) record(raw value, declared syntax.Type) (sql string, tests []string) {
	defer func(lenient bool) { t.lenient = lenient }(t.lenient)
	t.lenient = true
	switch {
	case raw.typ.IsText():
		return t.textRecord(raw, declared)
	case raw.typ.Kind == syntax.Float:
		tests = append(tests, "isfinite("+raw.sql+")")
	case raw.typ.Kind == syntax.Date || raw.typ.Kind == syntax.Timestamp:
		tests = append(tests, inCalendar(raw.sql))
	}
	sql = t.convert(raw, declared, inCast).sql
	if raw.typ.IsBinary() || raw.typ.IsNumeric() && !holds(declared, raw.typ) {
		tests = append(tests, sql+" IS NOT NULL")
	}
	return sql, tests
}

func (t *translator) textRecord(raw value, declared syntax.Type) (sql string, tests []string) {
	if t.Unsettled.NOSCutsBytes && !declared.IsLarge() {
		const partOfCharacter = `([CD].|E.([89AB].)?|F.([89AB].){0,2})$` // in hexadecimal UTF-8
		raw.sql = fmt.Sprintf("(CASE WHEN strlen(%s) > %d THEN decode(unhex(regexp_replace(left(hex(%[1]s), 2 * %[2]d), '%s', ''))) ELSE %[1]s END)",
			raw.sql, declared.Size, partOfCharacter)
	}
	var unfit []string
	if class := t.untranslatable(raw, declared); class != "" {
		unfit = append(unfit, class)
	}
	v := value{sql: raw.sql, typ: syntax.Type{Kind: syntax.VarChar, Size: declared.Size}}
	if unfit != nil {
		unfit = append(unfit, noncharacters)
	} else {
		v.sql = fmt.Sprintf("(CASE WHEN strlen(%s) = length(%[1]s) THEN %[1]s ELSE regexp_replace(%[1]s, '%s', chr(65533), 'g') END)", raw.sql, noncharacters)
	}
	sql = t.convert(v, declared, inCast).sql
	tests = []string{fmt.Sprintf("CASE WHEN strlen(%s) <= %d THEN true ELSE %s <= %[2]d END", raw.sql, declared.Size, codeUnits(raw.sql))}
	if declared.IsLarge() {
		tests = append(tests, fmt.Sprintf("strlen(%s) <= %d", raw.sql, maxRecordBytes))
	}
	if unfit != nil {
		tests = append(tests, "NOT "+contains(raw.sql, strings.Join(unfit, "|")))
	}
	if declared.Kind == syntax.JSON {
		tests = append(tests, sql+" IS NOT NULL")
	}
	return sql, tests
}
