package translate

import (
	"fmt"
	"strconv"

	"snowferry/local/teradata/internal/refusal"
	"snowferry/local/teradata/internal/syntax"
)

// The shape of the pretended system.
const (
	amps        = 16
	hashBuckets = 1 << 20
)

// narrowDigits is the most that DuckDB holds in 64 bits.
const narrowDigits = 18

// maxHashed is the most arguments of HASHROW. Users report this limit, and the manual states none.
const maxHashed = 50

func (t *translator) hashFunction(c *syntax.Call, args []value) value {
	switch {
	case c.Function == "HASHROW" && len(args) == 0:
		return value{sql: "unhex('FFFFFFFF')", typ: syntax.Type{Kind: syntax.Byte, Size: 4}}
	case c.Function == "HASHROW":
		// A sum is as blind to the order of the arguments as Teradata is. DuckDB hashes zero to zero.
		hash := "(hash(" + addUp(mapped(args, hashTerm)) + ") >> 32)"
		return value{sql: "unhex(printf('%08x', " + hash + "))", typ: syntax.Type{Kind: syntax.Byte, Size: 4}, rowHash: hash}
	case c.Function == "HASHBUCKET" && len(args) == 0:
		return spelled(strconv.Itoa(hashBuckets-1), integerType)
	case c.Function == "HASHBUCKET":
		hash := args[0].rowHash
		if hash == "" {
			hash = "CAST('0x' || hex(" + t.convert(args[0], syntax.Type{Kind: syntax.Byte, Size: 4}, inCast).sql + ") AS UBIGINT)"
		}
		return typed(integerType, "CAST(%s >> 12 AS INTEGER)", hash)
	case c.Function == "HASHAMP" && len(args) == 0:
		return spelled(strconv.Itoa(amps-1), integerType)
	case c.Function == "HASHAMP":
		return typed(integerType, "(%s %% %d)", t.whole(args[0]), amps)
	}
	return value{}
}

// hashTerm is zero for NULL, zero and blank text. It ignores case, trailing blanks and a number's width, but not its scale.
func hashTerm(v value) string {
	var hash string
	switch typ := v.typ; {
	case typ.IsLarge():
		refusal.Raise(refusal.LargeObject, "A %s value cannot be hashed.", typ.Kind)
	case typ.IsText():
		v.typ.CaseBlind = true
		hash = fmt.Sprintf("xor(hash(COALESCE(%s, '')), hash(''))", key(v))
	case typ.IsInteger():
		hash = "hash(COALESCE(" + heldAs(v, bigIntType) + ", 0))"
	case typ.IsDecimal() && typ.Size <= narrowDigits:
		hash = "hash(COALESCE(" + heldAs(v, decimalType(narrowDigits, typ.Scale)) + ", 0))"
	case typ.IsDecimal():
		// DuckDB hashes the halves of a wide number apart. Taking a negative sign out makes it hash like a narrow one.
		hash = fmt.Sprintf("xor(hash(COALESCE(%s, 0)), CASE WHEN %[1]s < 0 THEN hash(CAST(-1 AS BIGINT)) ELSE hash(0) END)", v.sql)
	case typ.Kind == syntax.Float:
		hash = "hash(COALESCE(" + v.sql + ", 0))"
	default:
		hash = "xor(hash(" + v.sql + "), hash(NULL))"
	}
	return "(" + hash + " >> 8)"
}
