// Package duck holds what the Snowflake and Teradata stand-ins share: opening DuckDB and quoting for it.
package duck

import (
	"fmt"
	"strings"

	"github.com/duckdb/duckdb-go/v2"
)

// settings keep DuckDB off the network: it would otherwise download extensions on first use. They also make a
// transaction take its snapshot at BEGIN, and not when it first names a table.
const settings = "?autoinstall_known_extensions=false&autoload_known_extensions=false&immediate_transaction_mode=true"

// Open opens the DuckDB file at path, creating it if need be. An empty path opens a database in memory.
func Open(path string) (*duckdb.Connector, error) {
	// The driver reads the path as a URL, in which either character would hide the settings.
	if strings.ContainsAny(path, "?#") {
		return nil, fmt.Errorf("open %s: DuckDB cannot open a path that contains '?' or '#'; use another folder", path)
	}
	connector, err := duckdb.NewConnector(path+settings, nil)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	return connector, nil
}

// Literal writes text as a DuckDB string expression. NUL would end the statement, so it goes through chr.
func Literal(text string) string {
	literal := "'" + strings.ReplaceAll(text, "'", "''") + "'"
	if strings.Contains(text, "\x00") {
		return "(" + strings.ReplaceAll(literal, "\x00", "' || chr(0) || '") + ")"
	}
	return literal
}

// Quote writes name as a DuckDB identifier. DuckDB ignores case even inside quotes.
func Quote(name string) string {
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// Column defines a table's column. DuckDB unpacks 128-bit numbers some thirty times slower than it
// reads them plain, so those are not compressed.
func Column(name, storageType string) string {
	var digits int
	_, _ = fmt.Sscanf(storageType, "DECIMAL(%d,", &digits) // Any other type leaves it zero.
	if storageType == "HUGEINT" || digits > 18 {
		storageType += " USING COMPRESSION uncompressed"
	}
	return name + " " + storageType
}
