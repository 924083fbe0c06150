package snowflake

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"snowferry/shared/column"
	"snowferry/shared/config"
	"snowferry/shared/plan"
)

// inputName is an input's name in every relation of ours. No source column can have it.
func inputName(input int) string { return config.Quote(fmt.Sprint(plan.OwnColumnPrefix, input+1)) }

// normalised reads an input from the source, in a form that can be stored, hashed and compared
// whatever its collation and the session's zone.
func normalised(in plan.Input) string {
	value := Identifier(in.Name)
	if in.Expression != "" {
		value = enclosed(in.Expression)
	}
	switch {
	case in.Family == column.Text:
		return "COLLATE(" + value + ", '')"
	case in.Family == column.Spatial:
		return "ST_ASWKT(" + value + ")"
	case in.Declared == "VECTOR":
		return value + "::ARRAY::VARIANT"
	case in.Family == column.JSON:
		return value + "::VARIANT"
	case in.Declared == "TIMESTAMP_LTZ":
		return "CONVERT_TIMEZONE('UTC', " + value + ")"
	}
	return value
}

// asKey cuts a value to what Teradata keeps of it, so that keys are told apart as they will be there.
func asKey(in plan.Input, value string) string {
	if in.IsCut() {
		return "DATE_TRUNC('MICROSECOND', " + value + ")"
	}
	return value
}

// timeText writes a time or a timestamp with so many digits below the second. The value must have no more, since
// no source says whether a format cuts further digits or rounds them.
func timeText(family column.Family, value string, digits int) string {
	format := "HH24:MI:SS"
	if family != column.Time {
		format = "YYYY-MM-DD " + format
	}
	if digits > 0 {
		format += ".FF" + strconv.Itoa(digits)
	}
	if family == column.Zoned {
		// The format alone would write a zero offset as Z.
		return "REPLACE(TO_VARCHAR(" + value + ", '" + format + "TZH:TZM'), 'Z', '+00:00')"
	}
	return "TO_VARCHAR(" + value + ", '" + format + "')"
}

// asText writes a value with every digit.
func asText(family column.Family, value string) string {
	const everyDigit = 9
	switch family {
	case column.Text, column.Spatial:
		return value
	case column.JSON:
		return "TO_JSON(" + value + ")"
	case column.Date:
		return "TO_VARCHAR(" + value + ", 'YYYY-MM-DD')"
	case column.Time, column.Timestamp, column.Zoned:
		return timeText(family, value, everyDigit)
	case column.Binary:
		return "TO_VARCHAR(" + value + ", 'HEX')"
	}
	return "TO_VARCHAR(" + value + ")"
}

// constant reads text that asText wrote back as a value of a cursor's type.
func constant(c column.Source, text string) string {
	switch c.Family {
	case column.Number:
		return fmt.Sprintf("%s::NUMBER(%d,%d)", Literal(text), c.Precision, c.Scale)
	case column.Date:
		return Literal(text) + "::DATE"
	case column.Timestamp:
		return Literal(text) + "::TIMESTAMP_NTZ"
	case column.Zoned:
		return Literal(text) + "::TIMESTAMP_TZ"
	}
	return Literal(text)
}

// moment writes an instant as a constant of a date's or a timestamp's type.
func moment(family column.Family, at time.Time) (string, bool) {
	layout, temporal := map[column.Family]string{
		column.Date:      time.DateOnly,
		column.Timestamp: "2006-01-02 15:04:05.000000000",
		column.Zoned:     "2006-01-02 15:04:05.000000000 -07:00",
	}[family]
	return constant(column.Source{Family: family}, at.UTC().Format(layout)), temporal
}

// rowHash fits 18 digits, so it is stored and travels in 8 bytes. It takes the inputs by name, so that
// a source rebuilt in another order hashes alike.
func rowHash(p *plan.Plan, alias string) string {
	const largestPrime = "999999999999999989"
	inputs := allInputs(p)
	slices.SortFunc(inputs, func(a, b int) int { return strings.Compare(string(p.Inputs[a].Name), string(p.Inputs[b].Name)) })
	return "MOD(HASH(" + list(inputs, ", ", func(input int) string {
		if p.Inputs[input].Family == column.Zoned {
			// HASH alone would not see a changed offset.
			return timeText(column.Zoned, asKey(p.Inputs[input], alias+inputName(input)), column.FractionDigits)
		}
		return alias + inputName(input)
	}) + "), " + largestPrime + ")"
}

func allInputs(p *plan.Plan) []int {
	inputs := make([]int, len(p.Inputs))
	for i := range inputs {
		inputs[i] = i
	}
	return inputs
}

// whenNotASCII spares plain text, which is most text, a regular expression.
func whenNotASCII(text, plain, otherwise string) string {
	return fmt.Sprintf("IFF(OCTET_LENGTH(%s) = LENGTH(%s), %s, %s)", text, text, plain, otherwise)
}

// characterClass builds a pattern from CHR calls, since no source says how a noncharacter in a statement's text is read.
func characterClass(ranges ...[2]rune) string {
	return "'[' || " + list(ranges, " || ", func(r [2]rune) string { return fmt.Sprintf("CHR(%d) || '-' || CHR(%d)", r[0], r[1]) }) + " || ']'"
}

// length measures a value as column.Family's Limit does.
func length(family column.Family, value string) string {
	if family == column.Binary {
		return "LENGTH(" + value + ")"
	}
	text := asText(family, value)
	return whenNotASCII(text, "OCTET_LENGTH("+text+")", "LENGTH(REGEXP_REPLACE("+text+", "+characterClass([2]rune{0x10000, 0x10FFFF})+", 'xx'))")
}

// noncharacters matches what Teradata's pass-through would silently turn into U+FFFD.
var noncharacters = func() string {
	ranges := [][2]rune{{0xFDD0, 0xFDEF}}
	for plane := rune(0); plane <= 16; plane++ {
		ranges = append(ranges, [2]rune{plane<<16 | 0xFFFE, plane<<16 | 0xFFFF})
	}
	return characterClass(ranges...)
}()

// unholdable is true of the values, length aside, that no Teradata column holds. It is empty if there are none.
func unholdable(family column.Family, value string) string {
	switch family {
	case column.Float:
		return value + " IN ('NaN'::FLOAT, 'inf'::FLOAT, '-inf'::FLOAT)"
	case column.Text, column.JSON:
		text := asText(family, value)
		return whenNotASCII(text, "FALSE", "REGEXP_INSTR("+text+", "+noncharacters+") > 0")
	}
	first, temporal := moment(family, time.Time{})
	if !temporal {
		return ""
	}
	last, _ := moment(family, time.Date(9999, 12, 31, 23, 59, 59, 999999999, time.UTC))
	return value + " NOT BETWEEN " + first + " AND " + last
}

// travelling is an input's value in the family that it travels as. JSON is still a VARIANT.
func travelling(p *plan.Plan, input int) string {
	from, to, value := p.Inputs[input].Family, p.Travels(input), inputName(input)
	switch {
	case from == to.Family:
		return value
	case from == column.Boolean:
		return value + "::NUMBER(1,0)"
	case from == column.Float:
		// A float that no such number holds, NaN included, would fail the cast.
		return fmt.Sprintf("IFF(ABS(%[1]s) < 1E%[2]d, %[1]s, NULL)::NUMBER(38,%[3]d)", value, 37-to.Scale, to.Scale)
	case from == column.Number:
		return asText(from, value)
	case from == column.Date:
		return value + "::TIMESTAMP_NTZ"
	}
	return value + "::DATE"
}

// width measures an input's value; for a number it is the magnitude. It is empty for families of one size.
func width(p *plan.Plan, input int) string {
	switch family := p.Travels(input).Family; {
	case family == column.Number:
		return "ABS(" + travelling(p, input) + ")"
	case family.Limit() > 0:
		return length(family, travelling(p, input))
	}
	return ""
}

// breaks is true of the records that break a rule.
func breaks(p *plan.Plan, rule plan.Rule) string {
	in, value, to := p.Inputs[rule.Input], inputName(rule.Input), p.Destination(rule.Input).Type
	switch rule.Flaw {
	case plan.NullKey, plan.Null:
		return value + " IS NULL AND " + isRow
	case plan.Unholdable:
		return unholdable(in.Family, value)
	case plan.PaddedKey:
		return "ENDSWITH(" + value + ", ' ')"
	case plan.TooShort:
		return fmt.Sprintf("LENGTH(%s) < %d", value, to.Size)
	case plan.TooLong:
		return fmt.Sprintf("%s > %d", width(p, rule.Input), p.Room(rule.Input))
	case plan.OutOfRange:
		least, greatest := p.Range(rule.Input)
		return travelling(p, rule.Input) + " NOT BETWEEN " + least + " AND " + greatest
	}
	switch travels := p.Travels(rule.Input); {
	case in.Family == column.Float:
		return "NOT EQUAL_NULL(" + travelling(p, rule.Input) + "::FLOAT, " + value + ")"
	case in.Family == column.Number:
		return fmt.Sprintf("%[1]s <> TRUNC(%[1]s, %d)", value, to.Scale)
	case travels.Family == column.Date:
		return timeText(column.Time, asKey(in, value), column.FractionDigits) + " <> '00:00:00.000000'"
	default:
		// Digits below a microsecond are cut whatever the column.
		return fmt.Sprintf("MOD(DATE_PART(NANOSECOND, %s), 1%s) >= 1000", value, strings.Repeat("0", 9-travels.Scale))
	}
}

// breaksAny is true of the records whose value of the input breaks one of the rules.
func breaksAny(p *plan.Plan, rules []plan.Rule) string {
	return list(rules, " OR ", func(rule plan.Rule) string { return "(" + breaks(p, rule) + ")" })
}

// flaw is the code of the first rule that a record breaks, or zero.
func flaw(p *plan.Plan) string {
	text := "CASE"
	for input, in := range p.Inputs {
		if in.Flawed {
			for _, rule := range p.SourceRules(input) {
				text += fmt.Sprintf("\n    WHEN %s THEN %d", breaks(p, rule), rule.Code())
			}
		}
	}
	return text + " ELSE 0 END"
}

// unloaded is an input's value as it is written to the files.
func unloaded(p *plan.Plan, input int) string {
	in, travels, value := p.Inputs[input], p.Travels(input), travelling(p, input)
	if in.Flawed {
		value = "IFF(" + breaksAny(p, p.SourceRules(input)) + ", NULL, " + value + ")"
	}
	switch {
	case travels.Family == column.Number:
		file := travels.FileType(in.Width)
		if filtered := p.Table.Where != "" || keepsLatest(p) || p.Request.Purpose == plan.Verify; filtered && file.Size < travels.Precision {
			// No source says that the filter runs before the cast, which a row that it leaves out could fail.
			value = fmt.Sprintf("IFF(ABS(%[1]s) < 1%[2]s, %[1]s, NULL)", value, strings.Repeat("0", file.Size-file.Scale))
		}
		return fmt.Sprintf("%s::NUMBER(%d,%d)", value, file.Size, file.Scale)
	case travels.Family.HasFraction():
		// A bare unload cuts times to milliseconds, and fails on zoned ones.
		return timeText(travels.Family, asKey(p.Inputs[input], value), travels.Scale)
	case travels.Family == column.JSON:
		return asText(column.JSON, value)
	}
	return value
}
