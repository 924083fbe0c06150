package translate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"snowferry/local/teradata/internal/refusal"
	"snowferry/local/teradata/internal/syntax"
)

// Checks repeat their operands, and views their text, so a small request can ask for a huge translation.
const (
	maxSQLBytes = 32 << 20
	maxAliases  = 100_000
)

func refuseComplexity() {
	refusal.Raise(refusal.TooComplex, "Insufficient memory to parse this request.")
}

func (t *translator) value(e syntax.Expr, s *scope) value {
	v := t.expr(e, s)
	if v.typ.Kind == syntax.Condition {
		refusal.Raise(refusal.Syntax, "Syntax error: a condition cannot be used as a value; there is no BOOLEAN.")
	}
	return v
}

func (t *translator) values(all []syntax.Expr, s *scope) []value {
	return mapped(all, func(e syntax.Expr) value { return t.value(e, s) })
}

func (t *translator) condition(e syntax.Expr, s *scope) string {
	v := t.expr(e, s)
	if v.typ.Kind != syntax.Condition {
		refusal.Raise(refusal.Syntax, "Syntax error: expected a condition, not a value.")
	}
	return v.sql
}

// clause translates an optional WHERE, HAVING or QUALIFY.
func (t *translator) clause(keyword string, e syntax.Expr, s *scope) string {
	if e == nil {
		return ""
	}
	return " " + keyword + " " + t.condition(e, s)
}

func (t *translator) expr(e syntax.Expr, s *scope) value {
	if len(s.textGroups) > 0 {
		// Text and bytes are grouped by their keys, so any one spelling must stand for the group.
		if v := t.expr(e, s.ungrouped()); slices.Contains(s.textGroups, v.sql) {
			return value{sql: "min(" + v.sql + ")", typ: v.typ}
		}
	}
	v := t.inSession(t.node(e, s))
	if len(v.sql) > maxSQLBytes {
		refuseComplexity()
	}
	return v
}

func (t *translator) node(e syntax.Expr, s *scope) value {
	switch e := e.(type) {
	case *syntax.Literal:
		return t.literal(e)
	case *syntax.IntervalLiteral:
		return spelled(strconv.FormatInt(e.Length, 10), e.Type)
	case *syntax.Parameter:
		return t.parameter(e)
	case *syntax.ColumnRef:
		return t.column(e, s)
	case *syntax.Operation:
		return t.operation(e, s)
	case *syntax.Call:
		return t.call(e, s)
	case *syntax.Cast:
		return t.cast(e, s)
	case *syntax.RangeN, *syntax.CaseN:
		number, _ := t.partitionNumber(e, s)
		return number
	case *syntax.AtZone:
		return t.atZone(t.value(e.Value, s), e.Zone)
	case *syntax.CaseRule:
		v := asText(t.value(e.Value, s))
		v.typ.CaseBlind = e.Blind
		return v
	case *syntax.Case:
		return t.caseOf(e, s)
	case *syntax.Subquery:
		return t.subquery(e, s)
	}
	refusal.Raise(refusal.Syntax, "Syntax error: DEFAULT can only stand for a whole value that is inserted or set.")
	return value{}
}

func (t *translator) cast(c *syntax.Cast, s *scope) value {
	v, to := t.value(c.Value, s), c.To
	if to.IsText() && !c.NamesCharset {
		to.Unicode = v.typ.Unicode // text keeps its character set
	}
	switch {
	case c.At != "":
		v = t.castAt(v, to, c.At)
		v.format = c.Format
		return v
	case c.Format == "":
		return t.convert(v, to, inCast)
	case to.IsTemporal() && v.typ.IsText():
		return t.parseFormatted(v, to, c.Format)
	case !to.IsTemporal():
		refusal.Raise(refusal.Syntax, "Syntax error: FORMAT in a cast is served for dates and times only.")
	}
	v = t.convert(v, to, inCast)
	v.format = c.Format
	return v
}

func (t *translator) caseOf(c *syntax.Case, s *scope) value {
	results := append(t.values(c.Then, s), t.value(c.Else, s))
	refuseLOBs("CASE", results)
	typ := commonType(results)
	results = mapped(results, func(v value) value { return t.widen(v, typ) })
	var sql strings.Builder
	for i, when := range c.When {
		fmt.Fprintf(&sql, " WHEN %s THEN %s", t.condition(when, s), results[i].sql)
	}
	chosen := typed(typ, "(CASE%s ELSE %s END)", sql.String(), results[len(c.When)].sql)
	chosen.roomy = !slices.ContainsFunc(results, func(v value) bool { return !v.roomy })
	return chosen
}

func (t *translator) operation(o *syntax.Operation, s *scope) value {
	switch o.Operator {
	case "AND", "OR":
		conditions := mapped(o.Operands, func(e syntax.Expr) string { return t.condition(e, s) })
		return typed(conditionType, "(%s)", strings.Join(conditions, " "+o.Operator+" "))
	case "NOT":
		return typed(conditionType, "(NOT %s)", t.condition(o.Operands[0], s))
	}
	operands := t.values(o.Operands, s)
	if isComparison(o.Operator) {
		left, right := t.comparable(operands[0], operands[1])
		return typed(conditionType, "(%s %s %s)", left, o.Operator, right)
	}
	switch o.Operator {
	case "IS NULL":
		if t.Unsettled.LOBNullTestRefused {
			refuseLOBs("IS NULL", operands)
		}
		return typed(conditionType, "(%s IS NULL)", operands[0].sql)
	case "IN":
		return t.inList(operands[0], operands[1:])
	case "LIKE":
		return like(operands)
	case "||":
		return concatenate(operands)
	}
	return t.arithmetic(o.Operator, operands[0], operands[1])
}

func isComparison(operator string) bool { return strings.Trim(operator, "<=>") == "" }

func requireTemporal(v value, use string) {
	if !v.typ.IsTemporal() {
		refusal.Raise(refusal.TypeMismatch, "Datatype Mismatch: %s needs a date or a time, not %s.", use, v.typ.Kind)
	}
}

// comparable gives the two sides of a comparison, converted as Teradata converts them.
func (t *translator) comparable(a, b value) (string, string) {
	x, y := a.typ, b.typ
	switch {
	case x.IsText() && y.IsText():
		if x.Unicode != y.Unicode && a.text == nil && b.text == nil {
			a.sql, b.sql = asUnicode(a, inCast), asUnicode(b, inCast)
		}
		a.typ.CaseBlind = x.CaseBlind && y.CaseBlind
		b.typ.CaseBlind = a.typ.CaseBlind
	case x.IsText() && y.IsNumeric():
		a, b = t.convert(a, floatType, inCast), t.convert(b, floatType, inCast)
	case x.IsText() && y.IsTemporal():
		a = t.convert(a, syntax.Type{Kind: y.Kind, Scale: 6}, inCast)
	case x.Kind == syntax.Timestamp && y.Kind == syntax.Date:
		a = t.convert(a, dateType, inCast)
	case x.Kind == syntax.Null:
		a = t.convert(a, y, inCast)
	case y.Kind == syntax.Null, y.IsText() && (x.IsNumeric() || x.IsTemporal()), y.Kind == syntax.Timestamp && x.Kind == syntax.Date:
		right, left := t.comparable(b, a)
		return left, right
	case x.Kind == syntax.Interval && y.Kind == syntax.Interval && inMonths(x) != inMonths(y), x.Of != y.Of,
		x.Kind != y.Kind && !(x.IsNumeric() && y.IsNumeric()) && !(x.IsBinary() && y.IsBinary()) && !x.IsLarge() && !y.IsLarge():
		refusal.Raise(refusal.TypeMismatch, "Datatype Mismatch: %s cannot be compared with %s.", x.Kind, y.Kind)
	}
	return key(a), key(b)
}

// inList makes one list for each form that the left side takes, which is nearly always one.
func (t *translator) inList(subject value, candidates []value) value {
	var forms []string
	lists := map[string][]string{}
	for _, candidate := range candidates {
		left, right := t.comparable(subject, candidate)
		if lists[left] == nil {
			forms = append(forms, left)
		}
		lists[left] = append(lists[left], right)
	}
	tests := mapped(forms, func(left string) string { return left + " IN (" + strings.Join(lists[left], ", ") + ")" })
	return typed(conditionType, "(%s)", strings.Join(tests, " OR "))
}

func like(operands []value) value {
	refuseLOBs("LIKE", operands)
	operands = mapped(operands, asText)
	operator, escape := "LIKE", ""
	if operands[0].typ.CaseBlind && operands[1].typ.CaseBlind {
		operator = "ILIKE"
	}
	if len(operands) == 3 {
		escape = " ESCAPE " + operands[2].sql
	}
	return typed(conditionType, "(%s %s %s%s)", operands[0].sql, operator, operands[1].sql, escape)
}

func concatenate(operands []value) value {
	if !slices.ContainsFunc(operands, func(v value) bool { return !v.typ.IsBinary() }) {
		return typed(anyByteType, "(%s)", strings.Join(mapped(operands, plain), " || "))
	}
	operands = mapped(operands, asText)
	typ := syntax.Type{Kind: syntax.VarChar, CaseBlind: true}
	for _, v := range operands {
		if typ.Size += v.typ.Size; v.typ.Kind == syntax.Clob {
			typ.Kind = syntax.Clob
		}
		typ.Unicode = typ.Unicode || v.typ.Unicode
		typ.CaseBlind = typ.CaseBlind && v.typ.CaseBlind
	}
	return typed(typ, "(%s)", strings.Join(mapped(operands, plain), " || "))
}

func (t *translator) subquery(q *syntax.Subquery, s *scope) value {
	before := len(t.profile.seen)
	inner := t.query(q.Query, s)
	if q.Exists {
		return typed(conditionType, "EXISTS (%s)", inner.sql)
	}
	if wanted := max(1, len(q.Left)); len(inner.columns) != wanted {
		refusal.Raise(refusal.TooManyValues, "The subquery gives %d columns where %d are needed.", len(inner.columns), wanted)
	}
	if q.Left == nil {
		return typed(inner.columns[0].typ, "(%s)", inner.sql)
	}
	rows := t.derived(inner)
	if t.Profile {
		rows.reads, t.profile.subqueries[q] = slices.Clip(t.profile.seen[before:]), rows
	}
	var lefts, rights []string
	for i, v := range t.values(q.Left, s) {
		left, right := t.comparable(v, rows.columns[i].value)
		lefts, rights = append(lefts, left), append(rights, right)
	}
	return typed(conditionType, "((%s) IN (SELECT %s FROM %s))", strings.Join(lefts, ", "), strings.Join(rights, ", "), rows.sql)
}
