package load_test

import (
	"fmt"
	"strings"
	"testing"

	"snowferry/shared/job"
	"snowferry/shared/plan"
)

func TestTheRemediesForSettingsThatDoNotMatchTheTables(t *testing.T) {
	var surplus []string
	for i := range plan.MostColumns {
		surplus = append(surplus, fmt.Sprint("c", i))
	}
	keyAsSuggested := func(o *operator) { set("key: " + o.between("did you mean ", "?"))(o) }

	solve(t, map[string]problem{
		"misplaced": {
			given: steps{
				source("SELECT 1 AS id"),
				atSite("teradata: {work_database: scratch}"),
				set("target: mart.orders"),
			},
			ways: map[string]steps{
				"databases made": {
					refused("no database scratch", "create it"), inTarget("CREATE DATABASE scratch AS PERMANENT = 100000000"),
					refused("no database mart", "create it"), inTarget("CREATE DATABASE mart AS PERMANENT = 100000000"),
					loads, holds("SELECT * FROM mart.orders", "1"),
				},
				"names corrected": {
					refused("correct teradata.work_database"), atSite("teradata: {work_database: snowferry}"),
					refused("correct `target`"), set("target: dw.shown"),
					target("id INTEGER"), inTarget("CREATE VIEW dw.shown AS SELECT id FROM dw.orders"),
					refused("the table behind it"), set("target: dw.orders", "key: idd"),
					refused("no column IDD"), keyAsSuggested,
					loads, holds("SELECT * FROM dw.shown", "1"),
				},
			},
		},
		"a temporal target": {
			given: steps{source("SELECT 1 AS id"), target("id INTEGER, valid PERIOD(DATE) NOT NULL AS VALIDTIME")},
			ways: map[string]steps{"an ordinary one": {
				refused("temporal", "ordinary table", "`history`"), set("target: dw.versions", "history: true", "surrogate_key: sk"),
				loads, holds("SELECT id, is_current FROM dw.versions", "1|1"),
			}},
		},
		"columns that cannot be loaded": {
			given: steps{
				source(`SELECT TO_VARIANT('k') AS id, 1 AS n, TRUE AS seen, 2 AS "sf$x", 3 AS "a", 4 AS "A", 5 AS sk`),
				set("cursor: seen", "surrogate_key: sk"),
			},
			ways: map[string]steps{
				"converted and renamed": {
					refused("cannot be part of a key", "cast it under `transform`"), transform("id: id::VARCHAR"),
					refused("choose another `cursor`"), set("cursor: n"),
					refused("does not start with", "`exclude`", "`transform`"), set(`exclude: ['"sf$x"']`), transform(`x: '"sf$x"'`),
					refused("ignores case", "`exclude`", "`transform`"), set(`exclude: ['"sf$x"', '"a"']`), transform(`b: '"a"'`),
					refused("would both fill", "`rename`"), set("rename: {sk: theirs}"),
					loads, holds("SELECT id, x, b, a, theirs, sk FROM dw.orders", "k|2|3|4|5|1"),
				},
				"left out": {
					set(`exclude: ['"sf$x"', '"a"']`),
					refused("choose another `key`"), set("key: n"),
					refused("`cursor`, or none"), unset("cursor"),
					refused("would both fill", "`exclude`"), set(`exclude: ['"sf$x"', '"a"', sk]`),
					loads, holds("SELECT id, n, sk FROM dw.orders", `"k"|1|1`),
				},
			},
		},
		"too many columns": {
			given: steps{sourceRows("id INT, "+strings.Join(surplus, " INT, ")+" INT", "(1"+strings.Repeat(", 0", len(surplus))+")")},
			ways: map[string]steps{"excluded": {
				refused("at most", "`exclude`"), set("exclude: [" + strings.Join(surplus, ", ") + "]"),
				loads, holds(everything, "1"),
			}},
		},
		"only a document": {
			given: steps{source(`SELECT PARSE_JSON('[1]') AS doc`), unset("key"), set("duplicates: keep")},
			ways: map[string]steps{"hashed": {
				refused("`transform`", "MD5"), transform("digest: MD5(TO_JSON(doc))"),
				loads, holds("SELECT doc, CHARACTER_LENGTH(digest) FROM dw.orders", "[1]|32"),
			}},
		},
		"settings that name the wrong columns": {
			given: steps{
				source("SELECT 1 AS id, 'a' AS note, '2026-01-02' AS changed, '2026-01-02'::DATE AS seen"),
				target(`id INTEGER, note VARCHAR(9), seen DATE, label VARCHAR(10), sk INTEGER, serial INTEGER GENERATED ALWAYS AS IDENTITY, twice INTEGER,
					valid_from DATE, valid_to DATE NOT NULL, is_current BYTEINT`),
				set("surrogate_key: sk"),
			},
			ways: map[string]steps{
				"corrected": {
					set("rename: {changed: label}", "surrogate_key: valid_from"),
					refused("`surrogate_key` needs a whole number", "correct that setting"), set("surrogate_key: sk", "history: {valid_from: twice}"),
					refused("needs a date or a timestamp", "correct that setting"), set("history: {flags: [Y, N]}"),
					refused("text that holds the `flags`", "correct that setting"), set("history: {open_end: none}"),
					refused("leaves it NULL", "Correct that setting"), set("history: {changed_at: changed}"),
					refused("name another column"), set("history: {changed_at: seen}", "set: {serial: id * 2}"),
					refused("GENERATED ALWAYS", "correct that setting"), set("set: {twize: id * 2}"),
					refused("no column twize", "Correct `set`"), set("set: {twice: id * 2}"),
					loads, holds("SELECT id, sk, twice, valid_to, is_current FROM dw.orders", "1|1|2|9999-12-31|1"),
				},
				"met by the tables": {
					set("history: {open_end: none, changed_at: changed}"),
					refused("leaves it NULL"), runOfferedSQL,
					refused("convert it under `transform`"), transform("changed: changed::DATE"),
					refused("never alters"), runOfferedSQL,
					loads, holds("SELECT id, changed, valid_to, is_current FROM dw.orders", "1|2026-01-02|NULL|1"),
				},
			},
		},
		"SQL that Teradata refuses": {
			given: steps{
				source("SELECT 1 AS id"),
				inTarget("CREATE TABLE dw.chosen (id INTEGER); INSERT INTO dw.chosen VALUES (1)"),
				set("checks: [id >]"),
			},
			ways: map[string]steps{"corrected": {
				refused("check the table's keep_where, checks"), set("checks: [idd > 0]"),
				refused("check the name"), set("checks: [id > 0]", `set: {chosen: "CASE WHEN id IN (SELECT id FROM dw.chosen) THEN 1 ELSE 0 END"}`),
				refused("compare a scalar subquery"), set(`set: {chosen: "CASE WHEN id = (SELECT MAX(id) FROM dw.chosen) THEN 1 ELSE 0 END"}`),
				loads, holds("SELECT id, chosen FROM dw.orders", "1|1"),
			}},
		},
		"a frozen schema": {
			given: steps{source("SELECT 1 AS id"), set("schema_changes: freeze"), loads},
			ways: map[string]steps{"restored": {
				source("SELECT 2 AS id, 3 AS more UNION ALL SELECT 1, 3"),
				refused("undo the change"), inSource("ALTER TABLE " + orders + " DROP COLUMN more"),
				loads, holds(everything, "1", "2"),
			}},
		},
	})
}

func TestTheRemediesForRowsThatFindNoMember(t *testing.T) {
	const (
		kinds  = "{name: kinds, source: SHOP.PUBLIC.kinds, target: dw.kinds, key: code, surrogate_key: sk, rename: {title: label}, unknown_member: {%s}}"
		linked = "SELECT o.id, k.label FROM dw.orders o JOIN dw.kinds k ON k.sk = o.kind_sk"
	)
	onlyOrders := job.RunRequest{Tables: []string{"orders"}}
	onlyKinds := job.RunRequest{Tables: []string{"kinds"}}
	solve(t, map[string]problem{
		"a lookup": {
			given: steps{
				source("SELECT 1 AS id, 'a' AS kind UNION ALL SELECT 2, 'z'"),
				inSource("CREATE TABLE SHOP.PUBLIC.kinds AS SELECT 'a' AS code, 'first' AS title"),
				target("id INTEGER, kind VARCHAR(9), kind_sk BYTEINT NOT NULL"),
				beside(fmt.Sprintf(kinds, "label: none")),
			},
			ways: map[string]steps{
				"settings corrected": {
					set("lookups: {kind_sk: {table: kinds, by: id}}"), beside(fmt.Sprintf(kinds, "title: none")),
					refusedIn(onlyOrders, "run that table first"),
					refusedIn(onlyKinds, "`unknown_member`", "the target's names"), beside(fmt.Sprintf(kinds, "label: none, code: a")),
					refusedIn(onlyKinds, "a key that the source does not use"), beside(fmt.Sprintf(kinds, "label: none, code: x")),
					loadsIn(onlyKinds),
					refusedIn(onlyOrders, "correct `by`"), set("lookups: {kind_sk: {table: kinds, by: kind}}"),
					loadsIn(onlyOrders), holds(linked, "1|first", "2|none"),
				},
				"a key for the missing": {
					set("lookups: {kind_sk: {table: kinds, by: kind, missing: fail}}"), beside(strings.Replace(kinds, ", unknown_member: {%s}", "", 1)),
					refused("find no member", "ID = 2", "such as -1"), set("lookups: {kind_sk: {table: kinds, by: kind, missing: -1}}"),
					refusedIn(onlyOrders, "both together"),
					loads, holds("SELECT o.id, k.sk FROM dw.orders o JOIN dw.kinds k ON k.sk = o.kind_sk", "1|1", "2|-1"),
				},
				"source and target mended": {
					inTarget("CREATE MULTISET TABLE dw.kinds (sk INTEGER, code VARCHAR(9), label VARCHAR(9)) PRIMARY INDEX (code); INSERT INTO dw.kinds VALUES (300, 'a', 'first')"),
					beside(strings.Replace(kinds, "unknown_member: {%s}", "", 1)),
					refused("kind_sk", "NOT NULL", "under `lookups`"), set("lookups: {kind_sk: {table: kinds, by: kind, missing: fail}}"),
					refusedIn(onlyOrders, "find no member", "Correct the source"), inSource("UPDATE " + orders + " SET kind = 'a'"),
					refusedIn(onlyOrders, "cannot hold", "Widen it"), runOfferedSQL,
					loadsIn(onlyOrders), holds(linked, "1|first", "2|first"),
				},
			},
		},
	})
}
