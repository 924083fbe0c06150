// Package column maps Snowflake's types to Teradata's.
package column

import (
	"fmt"
	"strings"

	"snowferry/shared/config"
)

// Family groups the Snowflake types that travel the same way.
type Family string

const (
	Unsupported Family = ""
	Number      Family = "number"
	Float       Family = "float"
	Text        Family = "text"
	Boolean     Family = "boolean"
	Date        Family = "date"
	Time        Family = "time"
	Timestamp   Family = "timestamp"
	Zoned       Family = "zoned"
	Binary      Family = "binary"
	JSON        Family = "json"
	// Spatial values travel as well-known text.
	Spatial Family = "spatial"
)

// Source is a Snowflake column.
type Source struct {
	Name   config.Identifier `json:"name"`
	Family Family            `json:"family"`
	// Declared is the type as a person would write it.
	Declared  string `json:"declared"`
	Precision int    `json:"precision,omitempty"`
	// Scale is a number's decimal places, or a time's digits below the second.
	Scale  int `json:"scale,omitempty"`
	Length int `json:"length,omitempty"`
}

// NewSource describes a column from the type names of SHOW COLUMNS and of query results.
func NewSource(name config.Identifier, typeName string, precision, scale, length int) Source {
	c := Source{Name: name, Declared: strings.ToUpper(typeName)}
	switch c.Declared {
	case "FIXED":
		c.Family = Number
		c.Precision = precision
		c.Scale = scale
		c.Declared = fmt.Sprintf("NUMBER(%d,%d)", precision, scale)
	case "REAL":
		c.Family = Float
		c.Declared = "FLOAT"
	case "TEXT":
		c.Family = Text
		c.Length = length
		c.Declared = fmt.Sprintf("VARCHAR(%d)", length)
	case "BINARY":
		c.Family = Binary
		c.Length = length
		c.Declared = fmt.Sprintf("BINARY(%d)", length)
	case "BOOLEAN":
		c.Family = Boolean
	case "DATE":
		c.Family = Date
	case "TIME":
		c.Family = Time
		c.Scale = scale
	case "TIMESTAMP_NTZ":
		c.Family = Timestamp
		c.Scale = scale
	case "TIMESTAMP_TZ", "TIMESTAMP_LTZ":
		c.Family = Zoned
		c.Scale = scale
	case "VARIANT", "OBJECT", "ARRAY", "MAP", "VECTOR":
		c.Family = JSON
	case "GEOGRAPHY", "GEOMETRY":
		c.Family = Spatial
	}
	return c
}

// IsText reports whether the family reaches Teradata as characters.
func (f Family) IsText() bool { return f == Text || f == JSON || f == Spatial }

// HasFraction reports whether the family has digits below the second.
func (f Family) HasFraction() bool { return f == Time || f == Timestamp || f == Zoned }

// CanBeCursor reports whether the family has an order that a watermark can record exactly.
func (f Family) CanBeCursor() bool {
	return f == Number || f == Text || f == Date || f == Timestamp || f == Zoned
}

// Limit is the greatest width that Teradata holds, or zero for families without one. Width is UTF-16
// units for text, bytes for binary, and digits before the point for numbers.
func (f Family) Limit() int {
	switch f {
	case Text, JSON, Spatial:
		return longestLarge
	case Binary:
		return longestBinary
	}
	return 0
}
