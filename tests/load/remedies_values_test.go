package load_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"snowferry/local"
)

// misfit is a source value, a target's type that does not take it, and what is loaded once a remedy has been followed.
type misfit struct{ value, target, loaded string }

// misfits puts each in a column of one table, and answers the errors, which name the columns in order.
func misfits(phrase string, remedy step, all ...misfit) steps {
	var values, columns, names, loaded []string
	var answers steps
	for i, m := range all {
		name := fmt.Sprint("C", i)
		names = append(names, name)
		values = append(values, m.value+" AS "+name)
		columns = append(columns, name+" "+m.target)
		loaded = append(loaded, m.loaded)
		answers = append(answers, refused("column "+name+" ", phrase), remedy)
	}
	return slices.Concat(
		steps{source("SELECT 1 AS id, " + strings.Join(values, ", ")), target("id INTEGER, " + strings.Join(columns, ", "))},
		answers,
		steps{loads, holds("SELECT "+strings.Join(names, ", ")+" FROM dw.orders", strings.Join(loaded, "|"))},
	)
}

func TestTheRemediesForValues(t *testing.T) {
	solve(t, map[string]problem{
		"other types": {ways: map[string]steps{
			"transformed": misfits("in the source but", transformAsOffered,
				misfit{"TRUE", "CHAR(1)", "Y"},
				misfit{"TRUE", "FLOAT", "1"},
				misfit{"'1.5'", "FLOAT", "1.5"},
				misfit{"'10:11:12'", "TIME(0)", "10:11:12"},
				misfit{"'2026-01-02 03:04:05'", "TIMESTAMP(0)", "2026-01-02T03:04:05"},
				misfit{"'2026-01-02 03:04:05 +02:00'", "TIMESTAMP(0) WITH TIME ZONE", "2026-01-02T01:04:05+00:00"},
			),
		}},
		"values that do not fit": {ways: map[string]steps{
			"transformed": misfits("cannot be loaded", transformAsOffered,
				misfit{"'10:11:12.3456'::TIME", "TIME(3)", "10:11:12.345000"},
				misfit{"PARSE_JSON('[1,2,3]')", "VARCHAR(4)", "[1,2"},
				misfit{"12345678901234567", "FLOAT", "NULL"},
				misfit{"12345", "VARCHAR(3)", "123"},
				misfit{"TO_GEOGRAPHY('POINT(1 2)')", "VARCHAR(5)", "POINT"},
				misfit{"NULL::BOOLEAN", "BYTEINT NOT NULL", "0"},
				misfit{"NULL::TIME", "TIME(0) NOT NULL", "00:00:00"},
				misfit{"NULL::ARRAY", "VARCHAR(9) NOT NULL", "[]"},
				misfit{"NULL::GEOGRAPHY", "VARCHAR(9) NOT NULL", ""},
				misfit{"ARRAY_CONSTRUCT('東')", "VARCHAR(9) CHARACTER SET LATIN", `["?"]`},
			),
			"altered": misfits("cannot be loaded", runOfferedSQL,
				misfit{"'10:11:12.3456'::TIME", "TIME(3)", "10:11:12.345600"},
				misfit{"PARSE_JSON('[1,2,3]')", "VARCHAR(4)", "[1,2,3]"},
				misfit{"12345678901234567", "FLOAT", "12345678901234567"},
				misfit{"12345", "VARCHAR(3)", "12345"},
			),
		}},
		"a type that Snowflake cannot cast": {
			given: steps{source("SELECT 1 AS id, 20260102 AS due"), target("id INTEGER, due DATE")},
			ways: map[string]steps{"parsed": {
				refused("in the source but", "under `transform`"), withoutOffering("`transform: "), transform(`due: "TO_DATE(TO_VARCHAR(due), 'YYYYMMDD')"`),
				loads, holds(everything, "1|2026-01-02"),
			}},
		},
		"a source column that changes its type": {
			given: steps{
				source("SELECT 1 AS id, '2026-01-02 03:04:05.123456'::TIMESTAMP_NTZ AS seen"), loads,
				source("SELECT 1 AS id, '2026-01-02 03:04:06.123456 +00:00'::TIMESTAMP_TZ AS seen"),
				refused("in the source but"),
			},
			ways: map[string]steps{
				"transformed": {transformAsOffered, loads, holds(everything, "1|2026-01-02T03:04:06.123456")},
				"altered":     {runOfferedSQL, loads, holds(everything, "1|2026-01-02T03:04:06.123456+00:00")},
			},
		},
		"an hour that summer time skips": {
			site:  local.Site{TeradataZone: "America Eastern"},
			given: steps{source("SELECT 1 AS id, '2026-03-08 02:30:00'::TIMESTAMP_NTZ AS seen")},
			ways: map[string]steps{"given a zone": {
				refused("summer time skips", "`transform` to TIMESTAMP_TZ"), transform(`seen: "(TO_VARCHAR(seen, 'YYYY-MM-DD HH24:MI:SS') || ' +00:00')::TIMESTAMP_TZ"`),
				loads, holds("SELECT id FROM dw.orders WHERE seen = TIMESTAMP '2026-03-08 02:30:00+00:00'", "1"),
			}},
		},
		"rows that fail a check": {
			given: steps{sourceRows("id INT", "(1), (2), (3)"), set("checks: [id < 2]", "max_rejects: 1")},
			ways: map[string]steps{
				"more set aside": {
					refused("raise max_rejects"), set("max_rejects: 2"),
					loads, holds(everything, "1"), holds("SELECT row_key FROM snowferry.snowferry_rejects", "2", "3"),
				},
				"corrected": {
					refused("correct the check"), set("checks: [id < 3]", "max_rejects: 0"),
					refused("Correct the source"), inSource("UPDATE " + orders + " SET id = 0 WHERE id = 3"),
					loads, holds(everything, "0", "1", "2"),
				},
			},
		},
	})
}
