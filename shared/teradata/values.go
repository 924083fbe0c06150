package teradata

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"snowferry/shared/column"
	"snowferry/shared/plan"
	"snowferry/shared/resultset"
)

func length(value string) string { return "CHARACTER_LENGTH(" + value + ")" }

// sizeOf is what must agree, beside the values, for two of them to be the same: Teradata pads text
// with blanks and bytes with zeros before it compares. It is empty where padding means nothing.
func sizeOf(t column.Type, value string) string {
	switch t.Kind {
	case column.VarChar:
		return length(value)
	case column.VarByte:
		return "BYTES(" + value + ")"
	}
	return ""
}

// exact makes a comparison or a grouping of the value mind case, whatever its column says.
func exact(t column.Type, value string) string {
	if t.IsText() && !t.IsLarge() {
		return value + " (CASESPECIFIC)"
	}
	return value
}

// asClob lets the functions of text take a large object.
func asClob(t column.Type, value string) string {
	if t.Kind == column.JSONKind {
		return cast(value, workType(t))
	}
	return value
}

// slicesOf cuts a large object into VARCHARs, which unlike it can be compared, as far as width.
func slicesOf(t column.Type, value string, width, size int) (parts []string) {
	slice := textType(2 * size)
	slice.Latin = t.Latin
	for start := 1; start <= max(width, 1); start += size {
		// A character that straddles the cut may be returned whole.
		parts = append(parts, cast(fmt.Sprintf("SUBSTR(%s, %d, %d)", value, start, size), slice))
	}
	return parts
}

// equal is the one exact comparison. ours is a work table's value, which minds case, and theirs is a
// column of that type. width bounds the length of a large object.
func equal(t column.Type, width int, ours, theirs string) string {
	if t.IsLarge() {
		const sliceSize = column.LongestVarChar / 2
		theirs = asClob(t, theirs)
		conditions := []string{length(ours) + " = " + length(theirs)}
		theirSlices := slicesOf(t, theirs, width, sliceSize)
		for i, slice := range slicesOf(t, ours, width, sliceSize) {
			conditions = append(conditions, slice+" = "+theirSlices[i])
		}
		return all(conditions...)
	}
	if size := sizeOf(t, ours); size != "" {
		return theirs + " = " + ours + " AND " + sizeOf(t, theirs) + " = " + size
	}
	return theirs + " = " + ours
}

func isNull(t column.Type, value string) string {
	if t.IsLarge() {
		// No source says that a large object itself may be tested.
		value = length(value)
	}
	return value + " IS NULL"
}

// same is equal with NULL equal to NULL.
func same(t column.Type, width int, ours, theirs string) string {
	return "(" + equal(t, width, ours, theirs) + " OR " + isNull(t, ours) + " AND " + isNull(t, asClob(t, theirs)) + ")"
}

// key is the columns that identify a row, under their names in the target.
type key struct {
	columns []column.Target
	// nullable lets NULL match NULL.
	nullable bool
}

func keyOf(p *plan.Plan) key { return key{plan.Targets(p.KeyColumns()), p.KeepsDuplicates()} }

func (k key) list(alias string) string { return list(k.columns, ", ", in(alias)) }

// hash spreads keys over 2^20 numbers. Equal keys of one type hash alike.
func (k key) hash(alias string) string {
	const mostHashed = 16
	return "HASHBUCKET(HASHROW(" + list(k.columns[:min(len(k.columns), mostHashed)], ", ", in(alias)) + "))"
}

// match joins a work table to another, or to the target.
func (k key) match(ours, theirs string) string {
	if !k.nullable {
		return list(k.columns, " AND ", func(c column.Target) string { return equal(c.Type, 0, in(ours)(c), in(theirs)(c)) })
	}
	// Without an equality, Teradata would pair every row with every other.
	return k.hash(ours) + " = " + k.hash(theirs) + " AND " + list(k.columns, " AND ", func(c column.Target) string { return same(c.Type, 0, in(ours)(c), in(theirs)(c)) })
}

// groups lists what to group by, so that values which differ only in case or padding stay apart.
func groups(columns []column.Target, alias string) string {
	return list(columns, ", ", func(c column.Target) string {
		value := in(alias)(c)
		if size := sizeOf(c.Type, value); size != "" {
			return exact(c.Type, value) + ", " + size
		}
		return exact(c.Type, value)
	})
}

func (k key) groups(alias string) string { return groups(k.columns, alias) }

// selected lists the key as a grouped query may select it.
func (k key) selected(alias string) *selection {
	var s selection
	for _, c := range k.columns {
		s.add(bare(c), exact(c.Type, in(alias)(c)))
	}
	return &s
}

func (k key) inSlice(alias string, slice plan.Slice) string {
	if slice.Of <= 1 {
		return always
	}
	return fmt.Sprintf("%s MOD %d = %d", k.hash(alias), slice.Of, slice.Number)
}

// read takes sampled keys from a result, as people write them.
func (k key) read(rows resultset.Set) []plan.Key {
	const longest = 1000
	keys := make([]plan.Key, len(rows))
	for i, row := range rows {
		for _, c := range k.columns {
			cell := row.Cell(c.Name)
			switch {
			case c.Type.IsBinary():
				cell.String = hex.EncodeToString([]byte(cell.String))
			case c.Type.Kind == column.Char:
				cell.String = strings.TrimRight(cell.String, " ")
			case c.Type.IsExact():
				cell.String = strings.TrimSuffix(cell.String, ".")
			}
			if runes := []rune(cell.String); len(runes) > longest {
				cell.String = string(runes[:longest]) + "…"
			}
			keys[i] = append(keys[i], cell.Text())
		}
	}
	return keys
}

// workType is the type in which work tables hold the values of a column of that type.
func workType(t column.Type) column.Type {
	if t.Kind == column.JSONKind {
		t.Kind = column.Clob
	}
	return t
}

// columnType is workType for a column of the mapping. Keys that snowferry writes are checked for range later.
func columnType(c plan.Column) column.Type {
	if c.Origin == plan.SurrogateKey || c.Origin == plan.LookedUp {
		return bigInt
	}
	return workType(c.Type)
}

// converted turns a value, which is known to fit, into another type. CAST cannot change a character set.
// Translating on the work table's side lets a join use the target's primary index.
func converted(value string, from, to column.Type) string {
	switch {
	case from.IsText() && !from.Latin && to.Latin:
		value = "TRANSLATE(" + value + " USING UNICODE_TO_LATIN)"
	case from.Latin && to.IsText() && !to.Latin:
		value = "TRANSLATE(" + value + " USING LATIN_TO_UNICODE)"
	}
	return cast(value, to)
}

// inUTC writes a timestamp, zoned or not, as text that does not depend on the session's zone.
func inUTC(value string) string {
	return "CAST(" + value + " AT TIME ZONE INTERVAL '00:00' HOUR TO MINUTE AS VARCHAR(32))"
}

func timeText(value string) string { return "CAST(" + value + " AS VARCHAR(32))" }

// wallClock writes a plain time or timestamp in one form, whatever FORMAT its column has.
func wallClock(value string, t column.Type) string {
	format := "HH:MI:SS.S(6)"
	if t.Kind == column.StampKind {
		format = "YYYY-MM-DDB" + format
	}
	t.Scale = column.FractionDigits
	return timeText("CAST(" + value + " AS " + t.Definition() + " FORMAT " + Literal(format) + ")")
}

func instant(at time.Time) string {
	return "TIMESTAMP " + Literal(at.UTC().Format(resultset.TimeLayout))
}

var zonedType = column.Type{Kind: column.ZonedKind, Scale: column.FractionDigits}

// asMoment turns a date or a timestamp into another kind of them, in the session's zone, and cuts what that cannot hold.
func asMoment(value string, from, to column.Type) string {
	if from == to {
		return value
	}
	plain := column.Type{Kind: column.StampKind, Scale: from.Scale}
	if from.Kind != column.StampKind {
		value = cast(value, plain)
	}
	if to.Kind != column.DateKind && to.Scale < from.Scale {
		// Teradata will not cast to fewer digits.
		plain.Scale = to.Scale
		value = cast(fmt.Sprintf("SUBSTR(%s, 1, %d)", wallClock(value, plain), len(time.DateTime)+min(to.Scale, 1)+to.Scale), plain)
	}
	return cast(value, to)
}

// constant writes a plain value, as a configuration gives it, for a column of that type.
func constant(text string, t column.Type) string {
	switch {
	case t.IsText():
		return converted(Literal(text), textType(len(text)), t)
	case t.IsBinary():
		return cast(Literal(text)+"XB", t)
	case t.Kind == column.DateKind:
		day, _, _ := strings.Cut(text, " ")
		return "DATE " + Literal(day)
	case t.IsMoment():
		if len(text) == len(time.DateOnly) {
			text += " 00:00:00"
		}
		return cast("TIMESTAMP "+Literal(text[:min(len(text), len(time.DateTime)+min(t.Scale, 1)+t.Scale)]), t)
	}
	return cast(Literal(text), t)
}

// checksummed lists the columns that the ledger's checksum covers.
func checksummed(p *plan.Plan) []plan.Column {
	columns := slices.DeleteFunc(p.From(plan.Loaded, plan.LookedUp, plan.SurrogateKey), func(c plan.Column) bool {
		return c.Origin == plan.SurrogateKey && c.Identity != column.NoIdentity
	})
	slices.SortFunc(columns, func(a, b plan.Column) int { return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	return columns
}

// rowChecksum is a row's part of the ledger's checksum. value gives each column in its work type.
//
// HASHROW takes NULL, zero and empty text for the same, and ignores case, trailing blanks and the order
// of its arguments. So it is also given a number made of each column's place, whether it is NULL, its
// length and whether it is all in one case.
func rowChecksum(p *plan.Plan, value func(plan.Column) string) string {
	const columnsInHash = 40
	var hashes []string
	for columns := range slices.Chunk(checksummed(p), columnsInHash) {
		var arguments, traits []string
		for place, c := range columns {
			v := value(c)
			if !c.Type.IsLarge() {
				arguments = append(arguments, v)
			}
			traits = append(traits, trait(c.Type, v, 2*place+1))
		}
		hashes = append(hashes, "HASHROW("+strings.Join(append(arguments, cast(addUp(traits), bigInt)), ", ")+")")
	}
	for len(hashes) > 1 {
		var outer []string
		for some := range slices.Chunk(hashes, columnsInHash) {
			outer = append(outer, "HASHROW("+strings.Join(some, ", ")+")")
		}
		hashes = outer
	}
	return "HASHBUCKET(" + hashes[0] + ")"
}

func trait(t column.Type, value string, weight int) string {
	switch {
	case t.IsLarge():
		return fmt.Sprintf("%d * COALESCE(%s + 1, 0)", weight, length(value))
	case t.IsText():
		return fmt.Sprintf("%[4]d * COALESCE(3 * %[1]s + CASE WHEN %[2]s = LOWER(%[3]s) THEN 1 WHEN %[2]s = UPPER(%[3]s) THEN 2 ELSE 3 END, 0)", length(value), exact(t, value), value, weight)
	}
	return fmt.Sprintf("CASE WHEN %s IS NULL THEN %d ELSE 0 END", value, weight)
}

// addUp writes a sum as a balanced tree, which keeps a wide table's expression shallow for the parser.
func addUp(terms []string) string {
	if len(terms) == 1 {
		return terms[0]
	}
	return "(" + addUp(terms[:len(terms)/2]) + " + " + addUp(terms[len(terms)/2:]) + ")"
}

// stored reads a column of the target, aliased t, in its work type. One that it lacks is NULL.
func stored(c plan.Column) string {
	switch {
	case c.Alter == plan.Add:
		return cast("NULL", columnType(c))
	case columnType(c) != c.Type:
		return cast(in("t")(c.Target), columnType(c))
	}
	return in("t")(c.Target)
}

// live is true of the target's rows, aliased t, that are neither marked as deleted nor closed versions.
func live(p *plan.Plan) string {
	if mark, marks := p.The(plan.DeletedAt); marks && mark.Alter != plan.Add {
		return in("t")(mark.Target) + " IS NULL"
	}
	if flag, versions := p.The(plan.CurrentFlag); versions && flag.Alter != plan.Add {
		return isOpen(p.Validity(), "t")
	}
	return always
}
