package translate

import (
	"fmt"
	"strings"

	"snowferry/local/teradata/internal/refusal"
	"snowferry/local/teradata/internal/syntax"
)

func isAggregate(function string) bool {
	return function == "COUNT" || function == "SUM" || function == "MIN" || function == "MAX" || function == "AVG"
}

func isRanking(function string) bool {
	return function == "ROW_NUMBER" || function == "RANK" || function == "DENSE_RANK" || function == "LAG" || function == "LEAD"
}

func (t *translator) aggregate(c *syntax.Call, s *scope) value {
	if isRanking(c.Function) && (c.Over == nil || c.Over.OrderBy == nil || c.Over.Frame != "") || c.Over != nil && c.Distinct {
		refusal.Raise(refusal.Syntax, "Syntax error: illegal window for %s.", c.Function)
	}
	over := ""
	if c.Over == nil {
		s = s.ungrouped()
	} else {
		t.windows++
		over = t.window(c, s)
	}
	args := t.values(c.Args, s)
	apply := func(typ syntax.Type, argument string) value {
		if c.Distinct {
			argument = "DISTINCT " + argument
		}
		return typed(typ, "CAST(%s(%s)%s AS %s)", c.Function, argument, over, storageType(typ))
	}
	switch c.Function {
	case "COUNT":
		if c.Star && c.Over == nil {
			noteCount(s)
		}
		if c.Distinct {
			return apply(countType, key(args[0]))
		}
		return apply(countType, joined(args, plain))
	case "SUM":
		v := t.number(args[0])
		return inRange(apply(sumType(v.typ), v.sql))
	case "AVG":
		return apply(floatType, t.number(args[0]).sql)
	case "MIN", "MAX":
		if sortKey := key(args[0]); args[0].typ.CaseBlind {
			return typed(args[0].typ, "arg_%s(%s, %s)%s", c.Function, args[0].sql, sortKey, over)
		}
		return apply(args[0].typ, args[0].sql)
	case "LAG", "LEAD":
		return apply(args[0].typ, joined(args, plain))
	}
	return apply(integerType, "")
}

func sumType(of syntax.Type) syntax.Type {
	if of.IsDecimal() {
		of.Size = syntax.MaxDigits
		return of
	}
	return widerNumber(of, integerType)
}

// inRange checks a sum of decimals, which DuckDB lets grow into a 39th digit. Its addition does check.
func inRange(sum value) value {
	if !sum.typ.IsDecimal() {
		return sum
	}
	return typed(sum.typ, "(%s + %s)", sum.sql, spelled("0", sum.typ).sql)
}

func (t *translator) window(c *syntax.Call, s *scope) string {
	var parts []string
	if c.Over.PartitionBy != nil {
		parts = append(parts, "PARTITION BY "+joined(t.values(c.Over.PartitionBy, s), key))
	}
	if c.Over.OrderBy != nil {
		keys := mapped(c.Over.OrderBy, func(o syntax.Order) string { return sortKey(t.value(o.Value, s), o) })
		parts = append(parts, "ORDER BY "+strings.Join(keys, ", "))
	}
	frame := c.Over.Frame
	if frame == "" && c.Over.OrderBy != nil && isAggregate(c.Function) {
		frame = "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING" // Teradata's default is not the standard's
	}
	return fmt.Sprintf(" OVER (%s %s)", strings.Join(parts, " "), frame)
}

func sortKey(v value, o syntax.Order) string {
	sql := key(v)
	if o.Descending {
		sql += " DESC"
	}
	if o.NullsLast {
		return sql + " NULLS LAST"
	}
	return sql + " NULLS FIRST"
}
