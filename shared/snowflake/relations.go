package snowflake

import (
	"fmt"
	"strings"
	"time"

	"snowferry/shared/config"
	"snowferry/shared/plan"
)

// The columns of our relations, beside the inputs.
const (
	hashColumn = `"sf$hash"`
	kindColumn = `"sf$kind"`
	// A row of the fingerprint log adds rowsColumn rows and hashColumn to its key, in the change set setColumn.
	rowsColumn = `"sf$rows"`
	setColumn  = `"sf$set"`
	// The delta table has, once for each key, what the key has gained over the log.
	netRowsColumn = `"sf$net_rows"`
	netHashColumn = `"sf$net_hash"`
	// retriedColumn is 1 for a key that an unfinished change set or a reject brings back.
	retriedColumn = `"sf$retried"`
	hereColumn    = `"sf$here"`
)

var isRow = fmt.Sprintf("%s < %d", kindColumn, plan.Gone)

// keyName is a key's column in the fingerprint log, which outlasts the numbering of the inputs.
func keyName(place int) string { return config.Quote(fmt.Sprint(plan.OwnColumnPrefix, "key", place+1)) }

func eachKey(p *plan.Plan, separator string, write func(place, input int) string) string {
	parts := make([]string, len(p.Key))
	for place, input := range p.Key {
		parts[place] = write(place, input)
	}
	return strings.Join(parts, separator)
}

// logKeys lists the key's columns in a relation that names them as the log does.
func logKeys(p *plan.Plan, alias string) string {
	return eachKey(p, ", ", func(place, _ int) string { return alias + keyName(place) })
}

// rowKeys lists the key's values in a relation of inputs.
func rowKeys(p *plan.Plan, alias string) string {
	return eachKey(p, ", ", func(_, input int) string { return asKey(p.Inputs[input], alias+inputName(input)) })
}

// rowKeysNamed is rowKeys under the log's names.
func rowKeysNamed(p *plan.Plan) string {
	return eachKey(p, ", ", func(place, input int) string {
		return asKey(p.Inputs[input], inputName(input)) + " AS " + keyName(place)
	})
}

// hasKey joins a relation of inputs, aliased r, to one of keys, aliased k.
func hasKey(p *plan.Plan) string {
	return eachKey(p, " AND ", func(place, input int) string {
		return "EQUAL_NULL(" + asKey(p.Inputs[input], "r."+inputName(input)) + ", k." + keyName(place) + ")"
	})
}

func keepsLatest(p *plan.Plan) bool { return p.Table.Duplicates == config.LatestDuplicate }

func origin(table config.Table) string {
	if table.Query != "" {
		return enclosed(table.Query)
	}
	return Name(table.Source)
}

func filter(table config.Table) string {
	if table.Where == "" {
		return ""
	}
	return " WHERE " + enclosed(table.Where)
}

// selectInputs reads the inputs of the source's rows that meet `where`. clause follows the source's name.
func selectInputs(p *plan.Plan, moreColumns, clause string) string {
	return "SELECT " + list(allInputs(p), ", ", func(input int) string { return normalised(p.Inputs[input]) + " AS " + inputName(input) }) +
		moreColumns + "\n  FROM " + origin(p.Table) + clause + filter(p.Table)
}

func timeTravel(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return " AT(TIMESTAMP => " + instant(at) + ")"
}

// sourceAt selects every row that the target should hold at an instant, or now if that is zero.
func sourceAt(p *plan.Plan, at time.Time) string {
	rows := selectInputs(p, "", timeTravel(at))
	if !keepsLatest(p) {
		return rows
	}
	return fmt.Sprintf("SELECT * FROM (%s)\n  QUALIFY ROW_NUMBER() OVER (PARTITION BY %s ORDER BY %s DESC NULLS LAST, %s) = 1",
		rows, rowKeys(p, ""), inputName(p.InputNamed(p.Table.Cursor)), rowHash(p, ""))
}

// snapshot is the relation of the rows at the plan's instant.
func snapshot(p *plan.Plan) string {
	if p.Snapshot.Copied {
		return Name(p.CopyTable())
	}
	return "(" + sourceAt(p, p.Snapshot.Instant) + ")"
}

func pastWatermark(p *plan.Plan) string {
	cursor := p.InputNamed(p.Table.Cursor)
	return inputName(cursor) + " > " + constant(p.Inputs[cursor].Source, p.Watermark())
}

// outgoing is the relation of the records to unload: the inputs, the kind and the hash.
func outgoing(p *plan.Plan) string {
	if !p.Whole() {
		return Name(p.DeltaTable())
	}
	rows := fmt.Sprintf("SELECT r.*, %d AS %s, %s AS %s FROM %s AS r", plan.Row, kindColumn, rowHash(p, "r."), hashColumn, snapshot(p))
	if p.Changes.Keys == 0 {
		return "(" + rows + ")"
	}
	kind, keys := plan.Gone, Name(p.DeltaTable())+" WHERE NOT "+isRow
	if p.Request.Purpose == plan.Verify {
		kind, keys = plan.Pending, Name(p.DeltaTable())
		rows += fmt.Sprintf("\n  LEFT JOIN (SELECT DISTINCT %s, 1 AS %s FROM %s) AS k ON %s WHERE k.%[2]s IS NULL", rowKeysNamed(p), hereColumn, keys, hasKey(p))
	}
	keysAlone := list(allInputs(p), ", ", func(input int) string {
		if p.IsKey(input) {
			return inputName(input)
		}
		return "NULL"
	})
	return fmt.Sprintf("(%s\n  UNION ALL SELECT %s, %d, NULL FROM %s)", rows, keysAlone, kind, keys)
}
