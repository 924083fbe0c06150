package conformance

import (
	"fmt"
	"slices"
	"strings"

	"snowferry/shared/column"
	"snowferry/shared/config"
	"snowferry/shared/fault"
	"snowferry/shared/job"
	"snowferry/shared/plan"
	"snowferry/shared/snowflake"
)

const regularExpressions = snowflakeDocs + "sql-reference/functions-regexp.html"

func snowflakeValueChecks() []check {
	return []check{{
		name:   "a literal keeps its quotes and backslashes",
		source: snowflakeDocs + "sql-reference/data-types-text",
		run: func(p *probe) {
			const text = `it's \n \\ \'`
			want(p.compute("SELECT "+snowflake.Literal(text)), text)
		},
	}, {
		name: "DATE_TRUNC cuts a time's digits and never rounds them", source: snowflakeFunctions + "date_trunc",
		run: func(p *probe) {
			want(p.snow(`SELECT TO_VARCHAR(DATE_TRUNC('MICROSECOND', '9999-12-31 23:59:59.999999999'::TIMESTAMP_NTZ), 'YYYY-MM-DD HH24:MI:SS.FF6'),
				TO_VARCHAR(DATE_TRUNC('MICROSECOND', '1969-12-31 23:59:59.123456789'::TIMESTAMP_NTZ), 'YYYY-MM-DD HH24:MI:SS.FF6'),
				TO_VARCHAR(DATE_TRUNC('MICROSECOND', '23:59:59.999999999'::TIME), 'HH24:MI:SS.FF6')`),
				"9999-12-31 23:59:59.999999|1969-12-31 23:59:59.123456|23:59:59.999999")
		},
	}, {
		name: "SHOW COLUMNS and a describe-only query give the same types", source: snowflakeCommands + "show-columns",
		run: checkDescribing,
	}, {
		name: "a missing table is error 2003, a missing column 904, and bad syntax a refusal", source: "https://github.com/Snowflake-Labs/sfquickstarts/issues/367",
		run: func(p *probe) {
			for query, code := range map[string]int{
				"SELECT * FROM {missing}": snowflake.CodeNoObject, "SELECT B FROM (SELECT 1 AS A)": snowflake.CodeNoColumn,
			} {
				_, err := p.Source.QueryColumns(p.ctx, p.snowSQL(query))
				wantCode(err, snowflake.Code, code)
			}
			_, err := p.Source.QueryColumns(p.ctx, "SELECT FROM FROM")
			require(fault.KindOf(err) == fault.Statement, "bad syntax gave: %v", err)
		},
	}, {
		name: "a regular expression counts a character outside the basic plane as Teradata's two", source: regularExpressions,
		run: func(p *probe) {
			p.source("ID NUMBER(9,0), A VARCHAR, B VARCHAR, C BINARY, D NUMBER(38,4)",
				"SELECT 1, 'a'||CHR(128512)||CHR(1114109), 'é東'||CHR(65533), TO_BINARY('00FF00', 'HEX'), -12345.678")
			s := p.scan()
			s.measure()
			for name, width := range map[config.Identifier]int{"A": 5, "B": 3, "C": 3, "D": 5} {
				in := s.Plan.Inputs[s.Plan.InputNamed(name)]
				require(in.Width == width, "a %s of width %d was measured as %d", in.Declared, width, in.Width)
			}
		},
	}, {
		name: "a scan finds noncharacters, NaN and the infinities, and nothing else", source: regularExpressions,
		run: func(p *probe) {
			p.source("ID NUMBER(9,0), A VARCHAR, B FLOAT", `SELECT 1, 'a'||CHR(65535), 'NaN'::FLOAT UNION ALL SELECT 2, CHR(64976), 'inf'::FLOAT
				UNION ALL SELECT 3, 'a'||CHR(131070), '-inf'::FLOAT UNION ALL SELECT 4, CHR(65533)||CHR(131069)||CHR(65008), '1e308'::FLOAT`)
			for _, only := range []string{"exclude: [a]", "exclude: [b]"} {
				s := p.scan(only)
				s.measure()
				require(s.Plan.Flawed(), "no %s was found to have a flaw", s.Plan.Inputs[1].Declared)
				flaws := sure(s.FindFlaws(p.ctx))
				require(flaws.Rows == 3, "%d values of type %s were found, where there are 3", flaws.Rows, s.Plan.Inputs[1].Declared)
			}
		},
	}, {
		name:   "COLLATE with no name makes hashing, grouping and patterns go by code point",
		source: snowflakeDocs + "sql-reference/collation",
		run: func(p *probe) {
			p.source("ID VARCHAR COLLATE 'en-ci-rtrim'", "VALUES ('é'), ('É'), ('é '), ('b'), ('b')")
			repeated := p.scan().measure().Repeated
			require(repeated == 1, "%d keys were taken for repeats, where one is", repeated)
			want(p.snow("SELECT COUNT(DISTINCT HASH(COLLATE(ID, ''))) FROM {t}"), "4")
		},
	}, {
		name: "a watermark of each cursor type reads back as the same value", source: snowflakeDocs + "sql-reference/date-time-input-output",
		run: checkWatermarks,
	}, {
		name: "SPLIT_TO_TABLE turns one string into a list of hashes", source: snowflakeFunctions + "split_to_table",
		limits: "Only a table with `max_rejects` would fail.",
		run: func(p *probe) {
			want(p.snow("SELECT VALUE::NUMBER(18,0) FROM TABLE(SPLIT_TO_TABLE('-999999999999999988,0', ','))"), "-999999999999999988", "0")
		},
	}, {
		name: "QUALIFY keeps the row with the highest cursor, and takes NULL for the lowest", source: snowflakeDocs + "sql-reference/constructs/qualify",
		run: func(p *probe) {
			p.source("ID NUMBER(9,0), V NUMBER(9,0)", "VALUES (1, NULL), (1, 5), (1, 4)")
			kept, watermark := p.scan("cursor: v", "duplicates: latest").hash()
			require(kept.Rows == 1 && watermark == "5", "%d rows were kept, with the cursor %q", kept.Rows, watermark)
		},
	}, {
		name: "APPROX_TOP_K over a sample of a pinned table gives pairs of value and count", source: snowflakeFunctions + "approx_top_k",
		run: func(p *probe) {
			p.source("ID NUMBER(9,0), A VARCHAR, B NUMBER(9,2)", "VALUES (1, 'x', 0.5), (2, 'x', 0.5), (3, 'x', 0.5)")
			s := p.scan()
			found := sure(s.Frequencies(p.ctx, []int{s.Plan.InputNamed("A"), s.Plan.InputNamed("B")}))
			for i, value := range []string{"x", "0.50"} {
				require(len(found[i]) == 1 && *found[i][0].Values[0] == value && found[i][0].Share == 1, "%s was not found to be in every row", value)
			}
		},
	}, {
		name: "the functions that list a table's policies and tags answer, and list none on a new table", source: snowflakeFunctions + "policy_references",
		run: func(p *probe) {
			p.snow("CREATE TRANSIENT TABLE {t} (ID NUMBER(9,0))")
			masks := sure(p.Source.Masks(p.ctx, config.Table{Source: p.sourceTable("t")}, false))
			require(len(masks) == 0, "a table in the stage's schema is masked, so copies and fingerprints may be too: %v", masks)
		},
		limits: "Take the tags and policies off the stage's schema and database, or see that they leave values alone for snowferry's role.",
	}}
}

// numbered selects the numbers from 1 to count.
func numbered(count int) string {
	return fmt.Sprintf("SELECT ROW_NUMBER() OVER (ORDER BY SEQ8()) FROM TABLE(GENERATOR(ROWCOUNT => %d))", count)
}

func checkDescribing(p *probe) {
	p.snow(`CREATE TRANSIENT TABLE {t} (A NUMBER(20,4), B FLOAT, C VARCHAR(7), D BOOLEAN, E DATE, F TIME(3), G TIMESTAMP_NTZ(9),
		H TIMESTAMP_TZ(6), I TIMESTAMP_LTZ(0), J BINARY(5), K VARIANT, L OBJECT, M ARRAY)`)
	expected := []string{
		"A number NUMBER(20,4)", "B float FLOAT", "C text VARCHAR(7)", "D boolean BOOLEAN", "E date DATE", "F time TIME", "G timestamp TIMESTAMP_NTZ",
		"H zoned TIMESTAMP_TZ", "I zoned TIMESTAMP_LTZ", "J binary BINARY(5)", "K json VARIANT", "L json OBJECT", "M json ARRAY",
	}
	shown := sure(p.Source.Columns(p.ctx, p.sourceTable("t"), false))
	for way, columns := range map[string][]column.Source{
		"SHOW COLUMNS":  shown,
		"describe-only": sure(p.Source.QueryColumns(p.ctx, p.snowSQL("SELECT * FROM {t}"))),
	} {
		var got []string
		for _, c := range columns {
			got = append(got, fmt.Sprintf("%s %s %s", c.Name, c.Family, c.Declared))
		}
		slices.Sort(got)
		require(slices.Equal(got, expected), "%s gave: %s", way, strings.Join(got, ", "))
	}
	// The driver does not pass on a described time's digits, so only the catalog has them.
	times := slices.DeleteFunc(shown, func(c column.Source) bool { return c.Name != "F" && c.Name != "G" })
	require(times[0].Scale == 3 && times[1].Scale == 9, "times of 3 and 9 digits are shown with %d and %d", times[0].Scale, times[1].Scale)
}

// checkWatermarks takes each cursor's watermark from one row, then adds a row that is higher by the last digit and one that is equal.
func checkWatermarks(p *probe) {
	p.source("ID NUMBER(9,0), N NUMBER(38,9), S VARCHAR, D DATE, T TIMESTAMP_NTZ(9), Z TIMESTAMP_TZ(9)",
		`VALUES (1, 12345678901234567890123456789.123456788, 'a''\\', '2020-02-28', '2020-01-01 00:00:00.123455999', '2020-01-01 00:00:00.123455999 +05:30')`)
	var scans []scan
	for _, cursor := range []string{"N", "S", "D", "T", "Z"} {
		s := p.scan("cursor: " + cursor)
		next := s.Plan
		next.Ledger = next.Ledger.WithClaim(next, plan.Claimant{})
		next.Changes.Source, next.Changes.Watermark = s.hash()
		p.compute(snowflake.RecordFingerprints(next)[0])
		next.Definition = &plan.Definition{}
		next.Ledger = next.Ledger.WithWrite(next, nil, nil, 0).WithFinish(next, nil)
		scans = append(scans, s)
	}
	p.snow(`INSERT INTO {t} VALUES (2, 12345678901234567890123456789.123456789, 'a''\\ ', '2020-02-29', '2020-01-01 00:00:00.123456', '2019-12-31 18:30:00.123456 +00:00')`,
		`INSERT INTO {t} VALUES (3, 12345678901234567890123456789.123456788, 'a''\\', '2020-02-28', '2020-01-01 00:00:00.123455999', '2020-01-01 00:00:00.123455999 +05:30')`)
	now := p.instant()
	for _, s := range scans {
		s.Plan.Method = job.ByCursor
		s.Plan.Snapshot.Instant = now
		s.Plan.Fingerprints = &plan.Fingerprints{Exists: true}
		past := sure(s.FindDelta(p.ctx)).Rows
		require(past == 1, "%d rows are past the watermark %q, where one is", past, s.Plan.Watermark())
	}
}
