package translate

import (
	"encoding/hex"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"snowferry/local/duck"
	"snowferry/local/teradata/internal/refusal"
	"snowferry/local/teradata/internal/syntax"
)

// value is a translated expression.
type value struct {
	sql     string
	typ     syntax.Type
	text    *string // set for a string constant
	notNull bool
	format  string // from a cast's FORMAT, for a later cast to text
	rowHash string // the integer behind a HASHROW
	clock   clock  // in which a time or a timestamp is shown
	origin  origin
	// roomy is set for a small whole number that DuckDB holds as an INTEGER, whatever its own type.
	roomy bool
}

var (
	nullType      = syntax.Type{Kind: syntax.Null}
	conditionType = syntax.Type{Kind: syntax.Condition}
	integerType   = syntax.Type{Kind: syntax.Integer}
	bigIntType    = syntax.Type{Kind: syntax.BigInt}
	floatType     = syntax.Type{Kind: syntax.Float}
	dateType      = syntax.Type{Kind: syntax.Date}
	timestampType = syntax.Type{Kind: syntax.Timestamp, Scale: 6}
	countType     = decimalType(18, 0)
	// anyTextType is for text of unknown length, which every assignment must measure.
	anyTextType = syntax.Type{Kind: syntax.VarChar, Size: 1 << 30, Unicode: true}
	anyByteType = syntax.Type{Kind: syntax.VarByte, Size: 1 << 30}
)

func decimalType(digits, scale int) syntax.Type {
	return syntax.Type{Kind: syntax.Decimal, Size: max(1, min(digits, syntax.MaxDigits)), Scale: min(scale, syntax.MaxDigits)}
}

func latinType(length int) syntax.Type { return syntax.Type{Kind: syntax.VarChar, Size: length} }

func typed(typ syntax.Type, format string, args ...any) value {
	return value{sql: fmt.Sprintf(format, args...), typ: typ}
}

// storageType names the DuckDB type that holds t. Zoned timestamps are held in UTC.
func storageType(t syntax.Type) string {
	switch {
	case t.Kind == syntax.ByteInt:
		return "TINYINT"
	case t.Kind == syntax.Float:
		return "DOUBLE"
	case t.Kind == syntax.Period:
		return fmt.Sprintf("STRUCT(b %s, e %[1]s)", t.Of)
	case t.Kind == syntax.Interval:
		return "BIGINT"
	case t.Kind == syntax.Null:
		return "INTEGER"
	case t.IsDecimal():
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Size, t.Scale)
	case t.IsText() || t.Kind == syntax.JSON:
		return "VARCHAR"
	case t.IsBinary():
		return "BLOB"
	}
	return string(t.Kind)
}

func cast(sql string, to syntax.Type) string { return "CAST(" + sql + " AS " + storageType(to) + ")" }

// heldAs casts a value unless DuckDB holds it in that type already. DuckDB's time to plan grows with the square of an expression's depth.
func heldAs(v value, to syntax.Type) string {
	if v.isHeldAs(to) {
		return v.sql
	}
	return cast(v.sql, to)
}

func (v value) isHeldAs(typ syntax.Type) bool {
	return storageType(v.typ) == storageType(typ) || v.roomy && typ.Kind == syntax.Integer
}

// addUp writes a sum as a balanced tree, for the same reason.
func addUp(terms []string) string {
	if len(terms) == 1 {
		return terms[0]
	}
	return "(" + addUp(terms[:len(terms)/2]) + " + " + addUp(terms[len(terms)/2:]) + ")"
}

func tryCast(sql string, to syntax.Type) string { return "TRY_" + cast(sql, to) }

// raise is an expression that fails the statement with the refusal, if it is ever evaluated.
func raise(code refusal.Code, format string, args ...any) string {
	return "error(" + duck.Literal(refusal.New(code, format, args...).Error()) + ")"
}

// Patterns for RE2, which both Go and DuckDB use.
const (
	beyondLatin = `[^\x{00}-\x{FF}\x{152}\x{153}\x{160}\x{161}\x{178}\x{17D}\x{17E}\x{20AC}]`
	beyondBasic = `[\x{10000}-\x{10FFFF}]`
)

var (
	beyondLatinPattern = regexp.MustCompile(beyondLatin)
	noncharacters      = func() string {
		class := `[\x{FDD0}-\x{FDEF}`
		for plane := range 17 {
			class += fmt.Sprintf(`\x{%XFFFE}\x{%[1]XFFFF}`, plane)
		}
		return class + "]"
	}()
)

// Admit applies the session's character rules to text that arrives from the client.
func Admit(text string, passThrough bool) (string, error) {
	if strings.IndexFunc(text, func(r rune) bool { return r >= 0xFDD0 }) < 0 {
		return text, nil
	}
	admitted := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Noncharacter_Code_Point, r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
	if !passThrough && (admitted != text || strings.IndexFunc(text, func(r rune) bool { return r > 0xFFFF }) >= 0) {
		return "", refusal.New(refusal.Untranslatable, "The string contains an untranslatable character.")
	}
	return admitted, nil
}

func textConstant(text string) value {
	units := 0
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	typ := syntax.Type{Kind: syntax.VarChar, Size: units, Unicode: true}
	return value{sql: duck.Literal(text), typ: typ, text: &text, notNull: true}
}

func bytesConstant(bytes []byte) value {
	typ := syntax.Type{Kind: syntax.VarByte, Size: len(bytes)}
	return value{sql: "unhex('" + hex.EncodeToString(bytes) + "')", typ: typ, notNull: true}
}

const (
	maxLiteralLength = 31000
	// floatDigits is how many digits of a FLOAT can be written as text. A double needs 17.
	floatDigits = 15
)

func (t *translator) literal(l *syntax.Literal) value {
	switch l.Kind {
	case syntax.Null:
		return value{sql: "NULL", typ: nullType}
	case syntax.VarChar:
		v := textConstant(l.Text)
		if v.typ.Size > maxLiteralLength {
			refusal.Raise(refusal.Syntax, "Syntax error: a string is longer than %d characters.", maxLiteralLength)
		}
		return v
	case syntax.VarByte:
		bytes, err := hex.DecodeString(l.Text)
		if err != nil {
			refusal.Raise(refusal.Syntax, "Syntax error: a byte constant needs pairs of hexadecimal digits.")
		}
		return bytesConstant(bytes)
	case syntax.Float:
		if _, err := strconv.ParseFloat(l.Text, 64); err != nil {
			refusal.Raise(refusal.Overflow, "Numeric overflow occurred in a constant.")
		}
		if mantissa, _, _ := strings.Cut(strings.ToUpper(l.Text), "E"); len(strings.TrimLeft(strings.Replace(mantissa, ".", "", 1), "-0")) > floatDigits {
			refusal.Raise(refusal.Syntax, "Syntax error: a floating point constant has more than %d digits.", floatDigits)
		}
		return spelled(l.Text, floatType)
	case syntax.Decimal:
		return numberConstant(l.Text)
	}
	return t.temporalLiteral(l.Kind, l.Text)
}

func spelled(text string, typ syntax.Type) value {
	return value{sql: cast("'"+text+"'", typ), typ: typ, notNull: true}
}

// numberConstant writes a small whole number bare, since DuckDB takes longer to plan a cast than to run it on thousands of rows.
func numberConstant(text string) value {
	typ := numberType(text)
	if typ.IsInteger() && !strings.HasPrefix(text, "-") {
		return value{sql: text, typ: typ, notNull: true, roomy: true}
	}
	return spelled(text, typ)
}

// numberType gives the narrowest type that Teradata gives to a constant.
func numberType(text string) syntax.Type {
	for i, kind := range []syntax.Kind{syntax.ByteInt, syntax.SmallInt, syntax.Integer} {
		if _, err := strconv.ParseInt(text, 10, 8<<i); err == nil {
			return syntax.Type{Kind: kind}
		}
	}
	whole, fraction, _ := strings.Cut(strings.TrimLeft(text, "-0"), ".")
	if len(whole)+len(fraction) > syntax.MaxDigits {
		refusal.Raise(refusal.Overflow, "Numeric overflow: a constant has more than %d digits.", syntax.MaxDigits)
	}
	return decimalType(len(whole)+len(fraction), len(fraction))
}

func (t *translator) argument(p *syntax.Parameter) any {
	if p.Index >= len(t.bound.Row) {
		refusal.Raise(refusal.ParameterCount, "A question mark is not allowed here, or has no value.")
	}
	return t.bound.Row[p.Index]
}

func (t *translator) parameter(p *syntax.Parameter) value {
	v := value{sql: "NULL", typ: nullType}
	switch argument := t.argument(p).(type) {
	case string:
		if v = textConstant(argument); t.bound.Batch != nil {
			v = typed(anyTextType, "col%d", p.Index+1)
		}
	case float64:
		if v = spelled(strconv.FormatFloat(argument, 'E', -1, 64), floatType); t.bound.Batch != nil {
			v = typed(floatType, "col%d", p.Index+1)
		}
	case []byte:
		if v = bytesConstant(argument); t.bound.Batch != nil {
			v = typed(anyByteType, "col%d", p.Index+1)
		}
	}
	return v
}

// unpadded drops trailing blanks. The test spares most rows a call that is slow in DuckDB.
func unpadded(v value) string {
	if v.text != nil {
		return duck.Literal(strings.TrimRight(*v.text, " "))
	}
	return fmt.Sprintf("(CASE WHEN suffix(%s, ' ') THEN rtrim(%[1]s, ' ') ELSE %[1]s END)", v.sql)
}

// key gives the form in which a value is compared, grouped and sorted.
func key(v value) string {
	switch {
	case v.typ.IsLarge():
		refusal.Raise(refusal.LargeObject, "A %s value cannot be compared, grouped or sorted.", v.typ.Kind)
	case v.typ.IsText() && v.typ.CaseBlind:
		return "upper(" + unpadded(v) + ")"
	case v.typ.IsText():
		return unpadded(v)
	case v.typ.IsBinary(): // the shorter of two is padded with zeros
		return "unhex(regexp_replace(hex(" + v.sql + "), '(00)+$', ''))"
	}
	return v.sql
}

func joined(values []value, form func(value) string) string {
	return strings.Join(mapped(values, form), ", ")
}

func plain(v value) string { return v.sql }

// codeUnits measures text as UTF-16 does.
func codeUnits(sql string) string {
	return fmt.Sprintf("(CASE WHEN strlen(%s) = length(%[1]s) THEN strlen(%[1]s) ELSE length(regexp_replace(%[1]s, '%s', '..', 'g')) END)", sql, beyondBasic)
}

// contains tests for a class of non-ASCII characters, without the cost of a pattern on ASCII text.
func contains(sql, class string) string {
	return fmt.Sprintf("(CASE WHEN strlen(%s) = length(%[1]s) THEN false ELSE regexp_matches(%[1]s, '%s') END)", sql, class)
}
