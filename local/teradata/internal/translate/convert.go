package translate

import (
	"fmt"
	"strings"

	"snowferry/local/teradata/internal/refusal"
	"snowferry/local/teradata/internal/syntax"
)

// inCast names the place of a fault that belongs to no column.
const inCast = "an expression"

// checked wraps an attempt that gives NULL when it fails. A lenient translator keeps that NULL.
func (t *translator) checked(from value, attempt string, code refusal.Code, message, place string) string {
	if t.lenient {
		return attempt
	}
	return fmt.Sprintf("COALESCE(%s, CASE WHEN %s IS NOT NULL THEN %s END)", attempt, from.sql, raise(code, "%s in %s.", message, place))
}

// convert follows the rules of assignment and CAST. Place says where, in errors.
func (t *translator) convert(v value, to syntax.Type, place string) value {
	v = t.inSession(v)
	if v.typ.IsText() && to.Unicode && !t.lenient {
		v.sql = asUnicode(v, place)
	}
	result := value{typ: to, notNull: v.notNull && !t.lenient, clock: v.clock}
	switch from := v.typ; {
	case from.Kind == syntax.Null:
		result.sql = cast("NULL", to)
	case to.IsText() || to.Kind == syntax.JSON && (from.IsText() || from.Kind == syntax.JSON):
		result.sql = t.toText(asText(v), to, place)
	case to.IsNumeric() && from.IsNumeric():
		result.sql = t.toNumber(v, to, place)
	case to.IsNumeric() && from.IsText():
		result.sql = t.parseNumber(v, to, place)
	case to.IsTemporal() && from.IsText():
		result.sql = t.parseTemporal(v, to, place)
	case to.IsTemporal() && from.IsTemporal():
		result.sql = t.toTemporal(v, to, t.sessionClock(), place)
	case to.Kind == syntax.Period && from.Of == to.Of:
		result.sql = t.period(t.periodBound(v, "b"), t.periodBound(v, "e"), to, place).sql
	case to.Kind == syntax.Interval:
		result.sql = t.toInterval(v, to, place)
	case to.IsBinary() && from.IsBinary():
		result.sql = t.toBytes(v, to, place)
	default:
		refuseConversion(from, to, place)
	}
	if len(result.sql) > maxSQLBytes {
		refuseComplexity()
	}
	return result
}

func refuseConversion(from, to syntax.Type, place string) {
	refusal.Raise(refusal.Conversion, "Conversion from %s to %s is illegal in %s.", from.Kind, to.Kind, place)
}

// asText writes a value in its type's default format.
func asText(v value) value {
	switch from := v.typ; {
	case from.IsText() || from.Kind == syntax.JSON:
		return v
	case from.Kind == syntax.Null:
		return typed(latinType(0), "CAST(NULL AS VARCHAR)")
	case from.IsInteger():
		return typed(latinType(from.WholeDigits()+1), "CAST(%s AS VARCHAR)", v.sql)
	case from.Kind == syntax.Number:
		return typed(latinType(from.Size+2), `regexp_replace(%s, '(\.\d*[1-9])0+$|\.0+$', '\1')`, digits(v))
	case from.Kind == syntax.Decimal && from.Scale == 0: // Teradata writes `12.` and `.50`
		return typed(latinType(from.Size+2), "(CAST(%s AS VARCHAR) || '.')", v.sql)
	case from.Kind == syntax.Decimal:
		return typed(latinType(from.Size+2), `regexp_replace(CAST(%s AS VARCHAR), '^(-?)0\.', '\1.')`, v.sql)
	case from.Kind == syntax.Float:
		return typed(latinType(22), `replace(regexp_replace(printf('%%.14E', %s), 'E(.)(..)$', 'E\10\2'), '+', ' ')`, v.sql)
	case from.IsTemporal():
		return temporalText(v)
	case from.Kind == syntax.Interval:
		return intervalText(v)
	}
	refuseConversion(v.typ, anyTextType, inCast)
	return v
}

// digits writes an exact number in full. DuckDB leaves out the zero of a type with no whole digits.
func digits(v value) string {
	if v.typ.WholeDigits() == 0 {
		return fmt.Sprintf("replace(CAST(%s AS VARCHAR), '.', '0.')", v.sql)
	}
	return "CAST(" + v.sql + " AS VARCHAR)"
}

func (t *translator) toText(v value, to syntax.Type, place string) string {
	var faults []string
	if to.Kind == syntax.JSON && v.typ.Kind != syntax.JSON {
		faults = append(faults, "WHEN NOT json_valid("+v.sql+") THEN "+t.fault(refusal.BadJSON, "Invalid JSON data", place))
	}
	if class := t.untranslatable(v, to); class != "" {
		faults = append(faults, "WHEN "+contains(v.sql, class)+" THEN "+t.fault(refusal.Untranslatable, untranslatableMessage, place))
	}
	fitted := v.sql
	if v.typ.Size > to.Size {
		excess := fmt.Sprintf("%s - %d", codeUnits(v.sql), to.Size)
		fitted = fmt.Sprintf("(CASE WHEN strlen(%s) <= %d OR %[1]s IS NULL THEN %[1]s WHEN %[3]s <= 0 THEN %[1]s "+
			"WHEN suffix(%[1]s, repeat(' ', %[3]s)) THEN left(%[1]s, -(%[3]s)) ELSE %[4]s END)",
			v.sql, to.Size, excess, t.fault(refusal.Truncation, "Right truncation of string data", place))
	}
	if to.Kind == syntax.Char && (v.typ.Kind != syntax.Char || v.typ.Size < to.Size) {
		fitted = fmt.Sprintf("(%s || repeat(' ', %d - %s))", fitted, to.Size, codeUnits(v.sql))
	}
	if faults == nil {
		return fitted
	}
	return "(CASE " + strings.Join(faults, " ") + " ELSE " + fitted + " END)"
}

// latinSubstitute stands in LATIN for a character that could not be translated, and cannot be translated back.
const latinSubstitute = "chr(26)"

// asUnicode gives text as it is after an implicit translation to UNICODE.
func asUnicode(v value, place string) string {
	if v.typ.Unicode {
		return v.sql
	}
	return fmt.Sprintf("(CASE WHEN contains(%s, %s) THEN %s ELSE %[1]s END)", v.sql, latinSubstitute, raise(refusal.Untranslatable, "%s in %s.", untranslatableMessage, place))
}

const untranslatableMessage = "The string contains an untranslatable character"

// untranslatable gives the class of characters that v might hold and the type cannot, or "".
func (t *translator) untranslatable(v value, to syntax.Type) string {
	switch {
	case !v.typ.Unicode || v.text != nil && !beyondLatinPattern.MatchString(*v.text):
		return ""
	case !to.Unicode:
		return beyondLatin
	case !t.PassThrough:
		return beyondBasic
	}
	return ""
}

func (t *translator) fault(code refusal.Code, message, place string) string {
	if t.lenient {
		return "NULL"
	}
	return raise(code, "%s in %s.", message, place)
}

func (t *translator) toBytes(v value, to syntax.Type, place string) string {
	sql := v.sql
	if v.typ.Size > to.Size {
		attempt := fmt.Sprintf("CASE WHEN octet_length(%s) <= %d THEN %[1]s END", v.sql, to.Size)
		sql = t.checked(v, attempt, refusal.Truncation, "Right truncation of string data", place)
	}
	if to.Kind == syntax.Byte {
		sql = fmt.Sprintf("(%s || unhex(repeat('00', %d - octet_length(%s))))", sql, to.Size, v.sql)
	}
	return sql
}

// holds reports whether every value of one numeric type is in the range of another.
func holds(to, from syntax.Type) bool {
	switch {
	case to.Kind == syntax.Float || from.Kind == syntax.Float:
		return to.Kind == syntax.Float
	case to.IsInteger() && !from.IsInteger(), from.Scale > to.Scale:
		return to.WholeDigits() > from.WholeDigits()
	}
	return to.WholeDigits() >= from.WholeDigits()
}

const overflowMessage = "Numeric overflow occurred during computation"

func (t *translator) toNumber(v value, to syntax.Type, place string) string {
	if v.isHeldAs(to) {
		return v.sql
	}
	sql := v.sql
	switch {
	case to.IsInteger() && (v.typ.Scale > 0 || v.typ.Kind == syntax.Float):
		sql = "trunc(" + sql + ")"
	case to.Kind == syntax.Decimal && v.typ.Scale > to.Scale:
		sql = tiesToEven(v, to.Scale)
	}
	if holds(to, v.typ) || place == inCast && !t.lenient {
		return cast(sql, to)
	}
	return t.checked(v, tryCast(sql, to), refusal.Overflow, overflowMessage, place)
}

// tiesToEven prepares a decimal for a cast, which rounds ties away from zero where Teradata picks the even digit.
func tiesToEven(v value, scale int) string {
	wide := decimalType(syntax.MaxDigits, v.typ.Scale)
	unit := func(digit string, place int) string { return cast(fmt.Sprintf("'%se-%d'", digit, place), wide) }
	if v.typ.WholeDigits() == 0 && scale == 0 {
		return fmt.Sprintf("(CASE WHEN abs(%s) = 0.5 THEN %[1]s - %[1]s ELSE %[1]s END)", v.sql)
	}
	return fmt.Sprintf("(CASE WHEN abs(%s %% %s) = %s THEN trunc(%[1]s, %[4]d) ELSE %[1]s END)", v.sql, unit("2", scale), unit("5", scale+1), scale)
}

func (t *translator) parseNumber(v value, to syntax.Type, place string) string {
	const number = `' *[+-]?(\d+\.?\d*|\.\d+)([eE][+ -]?\d+)? *'`
	tidy := "regexp_replace(" + v.sql + ", '([eE]) ', '\\1')"
	var attempt string
	switch {
	case to.Kind == syntax.Float:
		rounded := tryCast(fmt.Sprintf("printf('%%.%de', %s)", floatDigits-1, tryCast(tidy, to)), to)
		attempt = fmt.Sprintf("CASE WHEN isfinite(%s) THEN %[1]s END", rounded)
	case to.IsInteger():
		attempt = tryCast("trunc("+tryCast(tidy, decimalType(syntax.MaxDigits, 18))+")", to)
	case to.Scale == 0:
		attempt = tryCast(fmt.Sprintf(`regexp_replace(%s, '([02468])\.50* *$', '\1')`, tidy), to)
	default:
		attempt = tryCast(fmt.Sprintf(`regexp_replace(%s, '(\.\d{%d}[02468])50* *$', '\1')`, tidy, to.Scale-1), to)
	}
	direct := `-?\d+`
	if to.Kind == syntax.Float {
		direct = `-?\d{1,8}(\.\d{1,7})?`
	} else if to.Scale > 0 {
		direct += fmt.Sprintf(`(\.\d{1,%d})?`, to.Scale)
	}
	parsed := tryCast(v.sql, to)
	if narrow := decimalType(18, to.Scale); to.Size > narrow.Size && to.Scale < narrow.Size { // DuckDB is slow to parse into 128 bits
		parsed = "COALESCE(" + cast(tryCast(v.sql, narrow), to) + ", " + parsed + ")"
	}
	attempt = fmt.Sprintf("(CASE WHEN regexp_full_match(%s, '%s') THEN %s WHEN regexp_full_match(%[1]s, %[4]s) THEN %[5]s WHEN %[1]s IS NOT NULL THEN %[6]s END)",
		v.sql, direct, parsed, number, attempt, t.fault(refusal.BadNumber, "The format or data contains a bad character", place))
	return t.checked(v, attempt, refusal.Overflow, overflowMessage, place)
}

// commonType is the type of a CASE, a COALESCE or a set operation over the values.
func commonType(values []value) syntax.Type {
	common := nullType
	for _, v := range values {
		common = widerType(common, v)
	}
	return common
}

func widerType(a syntax.Type, v value) syntax.Type {
	b := v.typ
	switch {
	case b.Kind == syntax.Null || a == b:
		return a
	case a.Kind == syntax.Null:
		return b
	case a.IsNumeric() && b.IsNumeric():
		return widerNumber(a, b)
	case a.IsText() && b.IsText():
		kind := syntax.VarChar
		if a.IsLarge() || b.IsLarge() {
			kind = syntax.Clob
		}
		return syntax.Type{Kind: kind, Size: max(a.Size, b.Size), Unicode: a.Unicode || b.Unicode, CaseBlind: a.CaseBlind && b.CaseBlind}
	case a.IsText() && b.IsNumeric():
		return widerType(a, asText(v))
	case a.IsNumeric() && b.IsText():
		return widerType(b, value{typ: a})
	case a.IsBinary() && b.IsBinary():
		return syntax.Type{Kind: syntax.VarByte, Size: max(a.Size, b.Size)}
	case a.Kind == syntax.Interval && b.Kind == a.Kind && inMonths(a) == inMonths(b):
		return widerInterval(a, b)
	case a.Kind == b.Kind && a.Of == b.Of && a.Kind != syntax.Interval:
		return syntax.Type{Kind: a.Kind, Of: a.Of, Size: max(a.Size, b.Size), Scale: max(a.Scale, b.Scale), Zoned: a.Zoned || b.Zoned, Unicode: a.Unicode || b.Unicode}
	}
	refusal.Raise(refusal.TypeMismatch, "Datatype Mismatch: %s and %s do not go together.", a.Kind, b.Kind)
	return a
}

func widerNumber(a, b syntax.Type) syntax.Type {
	switch {
	case a.Kind == syntax.Float || b.Kind == syntax.Float:
		return floatType
	case a.IsInteger() && b.IsInteger() && holds(a, b):
		return a
	case a.IsInteger() && b.IsInteger():
		return b
	}
	scale := max(a.Scale, b.Scale)
	return decimalType(max(a.WholeDigits(), b.WholeDigits())+scale, scale)
}

// widen converts to a type that commonType gave, which needs no check of text.
func (t *translator) widen(v value, to syntax.Type) value {
	if to.IsText() {
		return value{sql: asText(v).sql, typ: to}
	}
	if v.roomy && to.IsInteger() && to.Kind != syntax.BigInt {
		return value{sql: v.sql, typ: to, roomy: true}
	}
	return t.convert(v, to, inCast)
}
