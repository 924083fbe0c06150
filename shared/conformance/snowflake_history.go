package conformance

import (
	"time"

	"snowferry/shared/fault"
	"snowferry/shared/plan"
	"snowferry/shared/resultset"
	"snowferry/shared/snowflake"
)

const (
	timeTravel    = snowflakeDocs + "sql-reference/constructs/at-before"
	changesClause = snowflakeDocs + "sql-reference/constructs/changes"
)

func (p *probe) token() string {
	tokens, _, err := p.Source.Tokens(p.ctx, p.sourceTable("t"))
	must(err)
	return tokens[0]
}

// changes is CHANGES on {t} between two instants.
func (p *probe) changes(from, to time.Time) (resultset.Set, error) {
	at := func(instant time.Time) string {
		return "(TIMESTAMP => '" + instant.UTC().Format(resultset.TimeLayout) + "'::TIMESTAMP_TZ)"
	}
	return p.Source.Compute(p.ctx, p.snowSQL("SELECT ID, V, METADATA$ACTION FROM {t} CHANGES(INFORMATION => DEFAULT) AT"+at(from)+" END"+at(to)))
}

func snowflakeHistoryChecks() []check {
	return []check{{
		name: "SHOW TABLES tells whether a table has history and change tracking", source: snowflakeCommands + "show-tables",
		run: func(p *probe) {
			p.snow("CREATE TRANSIENT TABLE {with} (ID NUMBER)"+withHistory, "CREATE TRANSIENT TABLE {without} (ID NUMBER) DATA_RETENTION_TIME_IN_DAYS = 0")
			with, without := sure(p.Source.Find(p.ctx, p.sourceTable("with"))), sure(p.Source.Find(p.ctx, p.sourceTable("without")))
			require(with.Kind == plan.BaseTable && with.RetentionDays == 1 && with.Tracked && with.Created != "", "a tracked table is described as %+v", with)
			require(without.Kind == plan.BaseTable && without.RetentionDays == 0 && !without.Tracked, "an untracked table is described as %+v", without)
		},
	}, {
		name:   "the change token moves with every kind of write, and stays with reads",
		source: snowflakeFunctions + "system_last_change_commit_time",
		run: func(p *probe) {
			p.source("ID NUMBER(9,0)", "VALUES (1), (2)")
			s, before := p.scan(), p.token()
			s.hash()
			require(before != "" && p.token() == before, "the token %q did not outlast a read", before)
			for _, write := range []string{
				"INSERT INTO {t} VALUES (3)", "UPDATE {t} SET ID = 4 WHERE ID = 3", "DELETE FROM {t} WHERE ID = 1",
				"INSERT OVERWRITE INTO {t} VALUES (5)", "TRUNCATE TABLE {t}",
			} {
				p.snow(write)
				after := p.token()
				require(after != before, "the token stayed %s after %s", after, write)
				before = after
			}
			must(p.Source.CheckUnreplaced(p.ctx, s.Plan))
		},
	}, {
		name: "created_on moves when a table is swapped, renamed over or replaced", source: snowflakeCommands + "alter-table",
		run: func(p *probe) {
			p.source("ID NUMBER(9,0)", "VALUES (1)")
			for _, rebuild := range [][]string{
				{"CREATE TRANSIENT TABLE {other} (ID NUMBER(9,0))", "ALTER TABLE {t} SWAP WITH {other}"},
				{"DROP TABLE {t}", "ALTER TABLE {other} RENAME TO {t}"},
				{"CREATE OR REPLACE TRANSIENT TABLE {t} (ID NUMBER(9,0))"},
			} {
				before := p.scan().Plan
				p.snow(rebuild...)
				err := p.Source.CheckUnreplaced(p.ctx, before)
				require(fault.KindOf(err) == fault.Stale, "%s went unnoticed: %v", rebuild[len(rebuild)-1], err)
			}
		},
	}, {
		name: "LAST_DDL moves when a column is dropped and added again, and stays with writes", source: snowflakeDocs + "sql-reference/info-schema/tables",
		run: func(p *probe) {
			p.source("ID NUMBER(9,0), V NUMBER(9,0)", "VALUES (1, 1)")
			lastDDL := func() string { return sure(p.Source.LastDDL(p.ctx, p.sourceTable("t"))) }
			before := lastDDL()
			p.snow("INSERT INTO {t} VALUES (2, 2)")
			require(lastDDL() == before, "it moved with an INSERT")
			p.snow("ALTER TABLE {t} DROP COLUMN V", "ALTER TABLE {t} ADD COLUMN V NUMBER(9,0)")
			require(lastDDL() != before, "it stayed %q", before)
		},
	}, {
		name: "AT reads the rows of its instant, whatever is committed later", source: timeTravel,
		run: func(p *probe) {
			p.source("ID NUMBER(9,0)", "VALUES (1), (2)")
			s := p.scan()
			before, _ := s.hash()
			p.snow("UPDATE {t} SET ID = 3 WHERE ID = 1", "INSERT INTO {t} VALUES (4)")
			after, _ := s.hash()
			require(after.Equal(before) && sure(s.CountSource(p.ctx)) == 2, "the rows at the instant are not those that were there")
		},
	}, {
		name: "an instant before a table was made is error 707, although its statement was only submitted", source: timeTravel,
		run: func(p *probe) {
			p.source("ID NUMBER(9,0)", "VALUES (1)")
			s := p.scan()
			s.Plan.Snapshot.Instant = s.Plan.Snapshot.Instant.Add(-time.Hour)
			_, _, err := s.HashSource(p.ctx)
			wantCode(err, snowflake.Code, snowflake.CodeNoHistory)
		},
	}, {
		name: "CHANGES gives the old and the new row of each change up to its END", source: changesClause,
		run: func(p *probe) {
			p.source("ID NUMBER(9,0), V NUMBER(9,0)", "VALUES (1, 1), (2, 1), (3, 1), (4, 1)")
			from := p.instant()
			p.snow("UPDATE {t} SET V = 2 WHERE ID = 1", "DELETE FROM {t} WHERE ID IN (2, 3)", "INSERT INTO {t} VALUES (3, 2), (5, 2)")
			to := p.instant()
			p.snow("UPDATE {t} SET V = 2 WHERE ID = 4")
			want(sure(p.changes(from, to)), "1|1|DELETE", "1|2|INSERT", "2|1|DELETE", "3|1|DELETE", "3|2|INSERT", "5|2|INSERT")
		},
	}, {
		name: "CHANGES across a gap in change tracking is refused", source: changesClause,
		run: func(p *probe) {
			p.source("ID NUMBER(9,0), V NUMBER(9,0)", "VALUES (1, 1)")
			from := p.instant()
			p.snow("ALTER TABLE {t} SET CHANGE_TRACKING = FALSE", "UPDATE {t} SET V = 2", "ALTER TABLE {t} SET CHANGE_TRACKING = TRUE")
			_, err := p.changes(from, p.instant())
			require(snowflake.Refused(err), "it was not refused: %v", err)
		},
	}, {
		name: "HASH gives every type the same value at an instant, in a copy and in the fingerprints", source: snowflakeFunctions + "hash",
		run: func(p *probe) {
			p.sampleSource(everyType())
			s := p.scan()
			pinned, _ := s.hash()
			must(s.Copy(p.ctx))
			s.Plan.Snapshot.Copied = true
			copied, _ := s.hash()
			require(copied.Equal(pinned), "the hashes differ in a copy")
			p.compute(snowflake.RecordFingerprints(s.Plan)[0])
			require(sure(s.TallyFingerprints(p.ctx)).Finished.Equal(pinned), "the hashes differ in the fingerprints")
		},
	}, {
		name: "HASH tells apart values that differ in a last digit, a blank, an offset or a NULL", source: snowflakeFunctions + "hash",
		run: func(p *probe) {
			p.source("ID NUMBER(9,0), A VARCHAR, B VARCHAR, F FLOAT, Z TIMESTAMP_TZ", "VALUES (1, 'a', NULL, 0.3, '2020-01-01 12:00:00 +00:00')")
			s := p.scan()
			// With no instant, each scan reads the table as it is.
			s.Plan.Snapshot.Instant = time.Time{}
			before, _ := s.hash()
			for _, change := range []string{
				"A = 'a '", "A = NULL, B = 'a '", "A = ''", "F = '0.30000000000000004'::FLOAT",
				"Z = '2020-01-01 13:00:00 +01:00'", "Z = '2020-01-01 13:00:00.000001 +01:00'",
			} {
				p.snow("UPDATE {t} SET " + change)
				after, _ := s.hash()
				require(!after.Equal(before), "the hash stayed after SET %s", change)
				before = after
			}
		},
	}}
}
