package translate

import (
	"fmt"

	"snowferry/local/teradata/internal/refusal"
	"snowferry/local/teradata/internal/syntax"
)

// number gives v as a number: text goes through FLOAT.
func (t *translator) number(v value) value {
	switch {
	case v.typ.IsNumeric():
		return v
	case v.typ.Kind == syntax.Null:
		return t.convert(v, integerType, inCast)
	}
	return t.convert(v, floatType, inCast)
}

func (t *translator) whole(v value) string { return t.convert(v, integerType, inCast).sql }

func (t *translator) arithmetic(operator string, a, b value) value {
	switch {
	case a.typ.Kind == syntax.Interval || b.typ.Kind == syntax.Interval:
		return t.intervalArithmetic(operator, a, b)
	case operator == "-" && a.typ.Kind == syntax.Date && b.typ.Kind == syntax.Date:
		return typed(integerType, "CAST(%s - %s AS INTEGER)", a.sql, b.sql)
	case (operator == "+" || operator == "-") && a.typ.Kind == syntax.Date:
		return t.shifted(a.sql+" "+operator+" "+t.whole(b), dateType)
	case operator == "+" && b.typ.Kind == syntax.Date:
		return t.arithmetic(operator, b, a)
	}
	a, b = t.number(a), t.number(b)
	if operator == "/" || operator == "MOD" {
		b.sql = fmt.Sprintf("(CASE WHEN %s = 0 THEN %s ELSE %[1]s END)", b.sql, raise(refusal.DivisionByZero, "Invalid calculation: division by zero."))
	}
	typ := widerNumber(a.typ, b.typ)
	if operator == "MOD" {
		operator = "%"
	}
	switch {
	case operator == "**" || typ.Kind == syntax.Float:
		return finite(cast(a.sql, floatType) + " " + operator + " " + cast(b.sql, floatType))
	case typ.IsInteger():
		typ = widerNumber(typ, integerType)
		if operator == "/" {
			operator = "//"
		}
		return typed(typ, "(%s %s %s)", heldAs(a, typ), operator, heldAs(b, typ))
	case operator == "%" && typ.Scale == 0 && holds(bigIntType, a.typ) && holds(bigIntType, b.typ):
		return typed(typ, "CAST(%s %% %s AS %s)", cast(a.sql, bigIntType), cast(b.sql, bigIntType), storageType(typ)) // 128 bits are slow
	case operator == "/":
		return divideDecimals(a, b)
	case operator == "*":
		return multiplyDecimals(a, b)
	default:
		typ = decimalType(typ.Size+1, typ.Scale)
	}
	return typed(typ, "CAST(%s %s %s AS %s)", cast(a.sql, typ), operator, cast(b.sql, typ), storageType(typ))
}

func finite(sql string) value {
	return typed(floatType, "(CASE WHEN NOT isfinite(%s) THEN %s ELSE %[1]s END)", sql, raise(refusal.Overflow, overflowMessage+"."))
}

func multiplyDecimals(a, b value) value {
	scale := a.typ.Scale + b.typ.Scale
	if scale > syntax.MaxDigits {
		refusal.Raise(refusal.Overflow, "Precision loss during expression evaluation.")
	}
	typ := decimalType(a.typ.WholeDigits()+b.typ.WholeDigits()+scale, scale)
	return typed(typ, "CAST(%s * %s AS %s)", cast(a.sql, decimalType(typ.Size, a.typ.Scale)), cast(b.sql, decimalType(typ.Size, b.typ.Scale)), storageType(typ))
}

// divideDecimals is exact, where DuckDB would divide floats: it divides whole numbers and rounds ties to even.
func divideDecimals(a, b value) value {
	typ := decimalType(syntax.MaxDigits, max(a.typ.Scale, b.typ.Scale))
	scaled := func(v value, zeros int) string {
		return fmt.Sprintf("CAST(replace(CAST(%s AS VARCHAR), '.', '') || repeat('0', %d) AS HUGEINT)", v.sql, zeros)
	}
	const quotient = `list_transform([{n: %s, d: %s}], lambda x: x.n // x.d + CASE
		WHEN 2 * abs(x.n %% x.d) + abs(x.n // x.d) %% 2 > abs(x.d) THEN sign(x.n) * sign(x.d) ELSE 0 END)[1]`
	units := fmt.Sprintf(quotient, scaled(a, typ.Scale-a.typ.Scale+b.typ.Scale), scaled(b, 0))
	return typed(typ, "(CAST(%s AS DECIMAL(38,0)) * CAST('1e-%d' AS %s))", units, typ.Scale, storageType(typ))
}
