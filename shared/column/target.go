package column

import (
	"fmt"
	"strings"
)

const (
	// LongestVarChar is the most UNICODE characters that a VARCHAR holds.
	LongestVarChar = 32000
	// longestLarge keeps a row inside one request of a batched insert.
	longestLarge  = 2_000_000
	longestBinary = 64000
	// FractionDigits is how many digits Teradata keeps below the second.
	FractionDigits = 6
)

// Kind is a Teradata type without its sizes.
type Kind string

const (
	ByteInt     Kind = "BYTEINT"
	SmallInt    Kind = "SMALLINT"
	Integer     Kind = "INTEGER"
	BigInt      Kind = "BIGINT"
	Decimal     Kind = "DECIMAL"
	AnyNumber   Kind = "NUMBER"
	Double      Kind = "FLOAT"
	Char        Kind = "CHAR"
	VarChar     Kind = "VARCHAR"
	Clob        Kind = "CLOB"
	JSONKind    Kind = "JSON"
	Byte        Kind = "BYTE"
	VarByte     Kind = "VARBYTE"
	DateKind    Kind = "DATE"
	TimeKind    Kind = "TIME"
	StampKind   Kind = "TIMESTAMP"
	ZonedKind   Kind = "TIMESTAMP WITH TIME ZONE"
	unknownKind Kind = "type code "
)

// Type is a Teradata type.
type Type struct {
	Kind Kind `json:"kind"`
	// Size is characters, bytes or total digits.
	Size int `json:"size,omitempty"`
	// Scale is decimal places, or digits below the second.
	Scale int  `json:"scale,omitempty"`
	Latin bool `json:"latin,omitempty"`
}

// FinestStamp is a plain timestamp with every digit that Teradata keeps.
var FinestStamp = Type{Kind: StampKind, Scale: FractionDigits}

// Target is a column of a Teradata table.
type Target struct {
	Name    string `json:"name"`
	Type    Type   `json:"type"`
	NotNull bool   `json:"not_null,omitempty"`
	// Default is the default value as SQL, or empty.
	Default string `json:"default,omitempty"`
	Indexed bool   `json:"indexed,omitempty"`
	// Uppercase columns change the text that they are given. CaseBlind ones ignore case in comparisons.
	Uppercase bool     `json:"uppercase,omitempty"`
	CaseBlind bool     `json:"case_blind,omitempty"`
	Identity  Identity `json:"identity,omitempty"`
}

// Identity says whether Teradata numbers a column.
type Identity string

const (
	NoIdentity Identity = ""
	// Always accepts no value. ByDefault numbers the rows that are given none.
	Always    Identity = "always"
	ByDefault Identity = "by-default"
)

// NeedsValue reports whether an insert that leaves the column out fails.
func (c Target) NeedsValue() bool { return c.NotNull && c.Default == "" && c.Identity == NoIdentity }

var integerKinds = []Kind{ByteInt, SmallInt, Integer, BigInt}

var kindsByCode = map[string]Kind{
	"I1": ByteInt, "I2": SmallInt, "I": Integer, "I8": BigInt, "D": Decimal, "N": AnyNumber, "F": Double,
	"CF": Char, "CV": VarChar, "CO": Clob, "JN": JSONKind, "BF": Byte, "BV": VarByte,
	"DA": DateKind, "AT": TimeKind, "TS": StampKind, "SZ": ZonedKind,
}

// TypeFromDictionary reads a row of DBC.ColumnsV, where lengths are in bytes.
func TypeFromDictionary(code string, length, digits, scale int, latin bool) Type {
	code = strings.TrimSpace(code)
	kind, known := kindsByCode[code]
	if !known {
		return Type{Kind: unknownKind + Kind(code)}
	}
	t := Type{Kind: kind}
	switch {
	case t.IsText() && latin:
		t.Size = length
		t.Latin = true
	case t.IsText():
		t.Size = length / 2
	case t.IsBinary():
		t.Size = length
	case kind == Decimal, kind == AnyNumber && scale >= 0:
		// NUMBER(*,s) has negative digits, and NUMBER alone a negative scale too.
		t.Kind = Decimal
		t.Size = digits
		t.Scale = scale
		if digits <= 0 {
			t.Size = 38
		}
	case t.hasFraction():
		t.Scale = scale
	}
	return t
}

// TypeOfExpression reads what Teradata's TYPE function gives, with room for longer text and larger numbers.
func TypeOfExpression(name string) Type {
	name = strings.TrimSpace(name)
	kind, size, _ := strings.Cut(name, "(")
	switch Kind(kind) {
	case Char, VarChar:
		var width int
		_, _ = fmt.Sscanf(size, "%d", &width)
		return Source{Family: Text}.TargetType(max(width/2, 128), false)
	case ByteInt, SmallInt, Integer:
		return Type{Kind: BigInt}
	}
	return Type{Kind: Kind(name)}
}

// IsKnown reports whether the type can be written as SQL. That of a PERIOD or an INTERVAL cannot.
func (t Type) IsKnown() bool { return !strings.HasPrefix(string(t.Kind), string(unknownKind)) }

// IsText reports whether the type holds characters.
func (t Type) IsText() bool { return t.Kind == Char || t.Kind == VarChar || t.IsLarge() }

// IsBinary reports whether the type holds bytes.
func (t Type) IsBinary() bool { return t.Kind == Byte || t.Kind == VarByte }

// IsMoment reports whether the type holds a date, with or without a time of day.
func (t Type) IsMoment() bool {
	return t.Kind == DateKind || t.Kind == StampKind || t.Kind == ZonedKind
}

// CanLengthen reports whether ALTER TABLE can make a column of the type longer in place.
func (t Type) CanLengthen() bool { return t.Kind == VarChar || t.Kind == VarByte }

// IsLarge reports whether the type must be cast before it can be compared.
func (t Type) IsLarge() bool { return t.Kind == Clob || t.Kind == JSONKind }

// IsExact reports whether the type holds numbers without approximation.
func (t Type) IsExact() bool { return t.bits() > 0 || t.Kind == Decimal || t.Kind == AnyNumber }

func (t Type) hasFraction() bool {
	return t.Kind == TimeKind || t.Kind == StampKind || t.Kind == ZonedKind
}

func (t Type) bits() int {
	switch t.Kind {
	case ByteInt:
		return 8
	case SmallInt:
		return 16
	case Integer:
		return 32
	case BigInt:
		return 64
	}
	return 0
}

// Range returns the least and the greatest value of an exact type.
func (t Type) Range() (least, greatest string) {
	if bits := t.bits(); bits > 0 {
		top := uint64(1) << (bits - 1)
		return fmt.Sprint("-", top), fmt.Sprint(top - 1)
	}
	if t.Kind == AnyNumber {
		t.Size = 38
	}
	greatest = strings.Repeat("9", t.Size-t.Scale)
	if t.Scale > 0 {
		greatest += "." + strings.Repeat("9", t.Scale)
	}
	return "-" + greatest, greatest
}

// SureDigits is how many digits before the point an exact type always holds.
func (t Type) SureDigits() int {
	_, greatest := t.Range()
	whole, _, _ := strings.Cut(greatest, ".")
	if t.bits() > 0 {
		return len(whole) - 1
	}
	return len(whole)
}

// Bytes is the room that a value takes in a row, given its length if the type's varies.
func (t Type) Bytes(length int) int {
	const offset = 2
	perCharacter := 2
	if t.Latin || t.IsBinary() {
		perCharacter = 1
	}
	switch t.Kind {
	case Char, Byte:
		return t.Size * perCharacter
	case VarChar, VarByte, Clob, JSONKind:
		return length*perCharacter + offset
	case Decimal:
		for _, whole := range integerKinds {
			if size := (Type{Kind: whole}); t.Size <= size.SureDigits() {
				return size.bits() / 8
			}
		}
		return 16
	case AnyNumber:
		return 18
	case Double:
		return 8
	case DateKind:
		return 4
	case TimeKind:
		return 6
	case StampKind:
		return 10
	case ZonedKind:
		return 12
	}
	return t.bits() / 8
}

// String writes the type as CAST takes it.
func (t Type) String() string {
	switch {
	case t.IsText() && t.Latin:
		return fmt.Sprintf("%s(%d) CHARACTER SET LATIN", t.Kind, t.Size)
	case t.IsText():
		return fmt.Sprintf("%s(%d) CHARACTER SET UNICODE", t.Kind, t.Size)
	case t.IsBinary():
		return fmt.Sprintf("%s(%d)", t.Kind, t.Size)
	case t.Kind == Decimal:
		return fmt.Sprintf("%s(%d,%d)", t.Kind, t.Size, t.Scale)
	case t.Kind == ZonedKind:
		return fmt.Sprintf("TIMESTAMP(%d) WITH TIME ZONE", t.Scale)
	case t.hasFraction():
		return fmt.Sprintf("%s(%d)", t.Kind, t.Scale)
	}
	return string(t.Kind)
}

// Definition writes the type as CREATE TABLE takes it, leaving nothing to the site's defaults.
func (t Type) Definition() string {
	if t.IsText() && !t.IsLarge() {
		return t.String() + " CASESPECIFIC"
	}
	return t.String()
}
