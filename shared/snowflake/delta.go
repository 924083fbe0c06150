package snowflake

import (
	"fmt"
	"strings"

	"snowferry/shared/config"
	"snowferry/shared/job"
	"snowferry/shared/plan"
)

// This file writes the query that sets a snapshot against the fingerprints.

// tracked is the relation of the rows that change tracking has recorded since the last load. hereColumn is false for an old row.
func tracked(p *plan.Plan) string {
	clause := " CHANGES(INFORMATION => DEFAULT)" + timeTravel(p.Ledger.AsOf) + " END(TIMESTAMP => " + instant(p.Snapshot.Instant) + ")"
	return "(" + selectInputs(p, ", METADATA$ACTION = 'INSERT' AS "+hereColumn, clause) + ")"
}

// retried is true of the log's rows whose keys join every change set, or empty if there are none.
func retried(p *plan.Plan) string {
	var conditions []string
	if p.Fingerprints.UnfinishedRows > 0 {
		conditions = append(conditions, fmt.Sprintf("%s > %d", setColumn, p.Ledger.Finished))
	}
	if len(p.Target.Rejects) > 0 {
		// The numbers go as one string, since Snowflake limits the length of an IN list.
		conditions = append(conditions, hashColumn+" IN (SELECT VALUE::NUMBER(18,0) FROM TABLE(SPLIT_TO_TABLE("+Literal(strings.Join(p.Target.Rejects, ","))+", ',')))")
	}
	return strings.Join(conditions, " OR ")
}

// fingerprints is the relation of the log's rows that describe what the target has been given.
func fingerprints(p *plan.Plan) string {
	flag := "0"
	if condition := retried(p); condition != "" {
		flag = "IFF(" + condition + ", 1, 0)"
	}
	return fmt.Sprintf("(SELECT %s, %s, %s, %s AS %s FROM %s WHERE %s <= %d)",
		logKeys(p, ""), rowsColumn, hashColumn, flag, retriedColumn, Name(p.FingerprintTable()), setColumn, p.Ledger.Begun)
}

// sameLogKey joins two relations of keys, aliased f and k.
func sameLogKey(p *plan.Plan) string {
	return eachKey(p, " AND ", func(place, _ int) string { return "EQUAL_NULL(f." + keyName(place) + ", k." + keyName(place) + ")" })
}

// candidates narrows both sides of the comparison to the keys that the plan's method says may have changed.
func candidates(p *plan.Plan) (with, rows, log string) {
	var touched string
	switch p.Method {
	case job.ByChanges:
		touched = "SELECT * FROM " + tracked(p)
	case job.ByCursor:
		touched = "SELECT *, TRUE AS " + hereColumn + " FROM " + snapshot(p) + " WHERE " + pastWatermark(p)
	default:
		return "", snapshot(p), fingerprints(p)
	}
	keys := "SELECT DISTINCT " + rowKeysNamed(p) + ` FROM "sf$touched"`
	rows = `(SELECT ` + list(allInputs(p), ", ", inputName) + ` FROM "sf$touched" WHERE ` + hereColumn + ")"
	if retried(p) != "" {
		keys += " UNION SELECT " + logKeys(p, "") + " FROM " + fingerprints(p) + " WHERE " + retriedColumn + " = 1"
	}
	if retried(p) != "" || p.Table.Duplicates != config.FailOnDuplicates {
		// The touched rows are then not all the rows of the keys.
		rows = `(SELECT r.* FROM ` + snapshot(p) + ` AS r JOIN "sf$keys" AS k ON ` + hasKey(p) + ")"
	}
	log = "(SELECT f.* FROM " + fingerprints(p) + ` AS f JOIN "sf$keys" AS k ON ` + sameLogKey(p) + ")"
	return `WITH "sf$touched" AS (` + touched + "),\n" + `"sf$keys" AS (` + keys + ")\n", rows, log
}

// selectDelta gives a record for each row of every key that differs from the log, and one for each such key that has no row.
func selectDelta(p *plan.Plan) string {
	if p.PairsRows() {
		return pairedDelta(p)
	}
	return groupedDelta(p)
}

// deltaInputs lists the inputs that the delta table has, from a source row, aliased r, or else from a key, aliased k.
func deltaInputs(p *plan.Plan) []string {
	columns := []string{eachKey(p, ", ", func(place, input int) string {
		return "COALESCE(r." + inputName(input) + ", k." + keyName(place) + ") AS " + inputName(input)
	})}
	for input := range p.Inputs {
		if !p.IsKey(input) && !p.Whole() {
			columns = append(columns, "r."+inputName(input))
		}
	}
	return columns
}

// liveFingerprints is the relation of each loaded key's one hash: the row that was added to the log last, unless a later set took it away.
func liveFingerprints(p *plan.Plan) string {
	return fmt.Sprintf(`(SELECT f.* FROM %[1]s AS f
  LEFT JOIN (SELECT %[2]s, MAX(%[3]s) AS %[3]s FROM %[1]s WHERE %[4]s <> 1 AND %[3]s <= %[5]d GROUP BY %[2]s) AS k ON %[6]s
  WHERE f.%[4]s = 1 AND f.%[3]s <= %[5]d AND (k.%[3]s IS NULL OR f.%[3]s >= k.%[3]s))`,
		Name(p.FingerprintTable()), logKeys(p, ""), setColumn, rowsColumn, p.Ledger.Begun, sameLogKey(p))
}

// pairedDelta pairs each source row with its key's fingerprint, in one scan of the source.
func pairedDelta(p *plan.Plan) string {
	now, before := "r."+hashColumn, "k."+hashColumn
	columns := append(deltaInputs(p),
		fmt.Sprintf("IFF(%s IS NULL, %d, IFF(%s IS NULL, %d, %d)) AS %s", now, plan.Gone, before, plan.Row, plan.KnownRow, kindColumn),
		now,
		fmt.Sprintf("IFF(%s IS NULL, -1, IFF(%s IS NULL, 1, 0)) AS %s", now, before, netRowsColumn),
		fmt.Sprintf("COALESCE(%s, 0) - COALESCE(%s, 0) AS %s", now, before, netHashColumn),
		"0 AS "+retriedColumn)
	return fmt.Sprintf("SELECT %s\nFROM (SELECT *, %s AS %s FROM %s) AS r\nFULL JOIN %s AS k ON %s\nWHERE NOT EQUAL_NULL(%s, %s)",
		strings.Join(columns, ",\n  "), rowHash(p, ""), hashColumn, snapshot(p), liveFingerprints(p), hasKey(p), now, before)
}

// groupedDelta adds up both sides by key, which is right however many rows a key has, and then fetches the rows of the keys that differ.
func groupedDelta(p *plan.Plan) string {
	with, rows, log := candidates(p)
	differing := fmt.Sprintf(`SELECT %[1]s, SUM(%[2]s) AS %[2]s, SUM(%[3]s) AS %[3]s, MAX(%[4]s) AS %[4]s
  FROM (SELECT %[5]s, 1 AS %[2]s, %[6]s AS %[3]s, 0 AS %[4]s FROM %[7]s
    UNION ALL SELECT %[1]s, -%[8]s, -%[9]s, %[4]s FROM %[10]s)
  GROUP BY %[1]s HAVING SUM(%[2]s) <> 0 OR SUM(%[3]s) <> 0 OR MAX(%[4]s) = 1`,
		logKeys(p, ""), `"sf$n"`, `"sf$h"`, retriedColumn, rowKeysNamed(p), rowHash(p, ""), rows, rowsColumn, hashColumn, log)

	once := func(value string) string { return value }
	known := fmt.Sprintf(`IFF(k."sf$n" = 0 AND k.%s = 0, %d, %d)`, retriedColumn, plan.KnownRow, plan.Row)
	if p.SumsHashes() {
		once = func(value string) string {
			return "IFF(ROW_NUMBER() OVER (PARTITION BY " + logKeys(p, "k.") + " ORDER BY 1) = 1, " + value + ", 0)"
		}
	}
	columns := append(deltaInputs(p),
		fmt.Sprintf("IFF(r.%s IS NULL, %d, %s) AS %s", hereColumn, plan.Gone, known, kindColumn),
		fmt.Sprintf("IFF(r.%s IS NULL, NULL, %s) AS %s", hereColumn, rowHash(p, "r."), hashColumn),
		once(`k."sf$n"`)+" AS "+netRowsColumn, once(`k."sf$h"`)+" AS "+netHashColumn, "k."+retriedColumn)
	return fmt.Sprintf("%sSELECT %s\nFROM (%s) AS k\nLEFT JOIN (SELECT *, 1 AS %s FROM %s) AS r ON %s",
		with, strings.Join(columns, ",\n  "), differing, hereColumn, rows, hasKey(p))
}
