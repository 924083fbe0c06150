package load_test

import (
	"testing"
)

func TestTheRemediesForKeys(t *testing.T) {
	solve(t, map[string]problem{
		"a key that repeats": {
			given: steps{sourceRows("id INT, line INT", "(1, 1), (1, 2)")},
			ways: map[string]steps{
				"removed": {
					refused("remove the duplicates"), inSource("DELETE FROM " + orders + " WHERE line = 2"),
					loads, holds(everything, "1|1"),
				},
				"widened": {
					refused("add columns to `key`"), set("key: [id, line]"),
					loads, holds(everything, "1|1", "1|2"),
				},
			},
		},
		"a NULL key that the target forbids": {
			given: steps{sourceRows("id INT, line INT", "(1, NULL), (NULL, 2)"), target("id INTEGER NOT NULL, line INTEGER NOT NULL")},
			ways: map[string]steps{
				"allowed": {
					inSource("DELETE FROM " + orders + " WHERE id IS NULL"), set("key: [id, line]"),
					refused("part of the key", "once you have run"), runOfferedSQL, setOffered("duplicates"),
					loads, holds(everything, "1|NULL"),
				},
				"a new target": {
					refused("part of the key", "into a new `target`"), setOffered("duplicates"), set("target: dw.other"),
					loads, holds("SELECT * FROM dw.other", "1|NULL", "NULL|2"),
				},
			},
		},
		"a key that CHAR would trim": {
			given: steps{
				sourceRows("id VARCHAR, n INT", "('a', 1), ('b ', 2)"),
				target("id CHAR(4), n INTEGER"), inTarget("INSERT INTO dw.orders VALUES ('a', 1)"),
				refused("trailing blanks"),
			},
			ways: map[string]steps{
				"trimmed": {transformAsOffered, loads, holds("SELECT TRIM(id), n FROM dw.orders", "a|1", "b|2")},
				"rebuilt": {rebuildAsOffered("n INTEGER"), loads, holds(everything, "a|1", "b |2")},
			},
		},
		"a key of another type": {
			given: steps{
				sourceRows("id INT, code VARCHAR", "(1, '7'), (2, '8')"),
				set("key: code", "surrogate_key: sk"),
			},
			ways: map[string]steps{
				"a number retyped": {
					target("id INTEGER, code INTEGER NOT NULL, sk INTEGER"), inTarget("INSERT INTO dw.orders VALUES (1, 7, 50)"),
					refused("in the source but"), withoutOffering("`exclude`"), runOfferedSQL,
					loads, holds("SELECT id, code, sk FROM dw.orders", "1|7|50", "2|8|51"),
				},
				"a CLOB retyped": {
					target("id INTEGER, code CLOB, sk INTEGER"), inTarget("INSERT INTO dw.orders VALUES (1, '7', 50)"),
					refused("CLOB"), withoutOffering("`exclude`"), withoutOffering("`transform"), runOfferedSQL,
					loads, holds("SELECT id, code, sk FROM dw.orders", "1|7|50", "2|8|51"),
				},
				"an indexed number retyped": {
					set("rename: {id: n, code: id}"),
					target("id INTEGER, n INTEGER, sk INTEGER"), inTarget("INSERT INTO dw.orders VALUES (7, 1, 50)"),
					refused("in the source but"), rebuildAsOffered("n INTEGER, sk INTEGER"),
					loads, holds("SELECT n, id, sk FROM dw.orders", "1|7|50", "2|8|51"),
				},
			},
		},
		"a target with other names and its own numbers": {
			given: steps{
				source("SELECT 7 AS code, 'a' AS note, 9 AS serial, 'x' AS odd"),
				target("id INTEGER, remark VARCHAR(9), serial INTEGER GENERATED ALWAYS AS IDENTITY, odd DATE, sk INTEGER NOT NULL"),
				set("key: code"),
			},
			ways: map[string]steps{"mapped": {
				refused("for the key", "`rename`"), set("rename: {code: id}", "key: serial"),
				refused("GENERATED ALWAYS", "`key`"), withoutOffering("`exclude`"), set("key: code"),
				refused("GENERATED ALWAYS", "list SERIAL under `exclude`"), set("exclude: serial"),
				refused("in the source but", "`exclude`"), set("exclude: [serial, odd]"),
				refused("never alters", "`rename`"), set("rename: {code: id, note: remark}"),
				refused("NOT NULL", "`surrogate_key`"), set("surrogate_key: sk"),
				loads, holds("SELECT id, remark, odd, sk FROM dw.orders", "7|a|NULL|1"),
			}},
		},
		"a target that repeats keys": {
			given: steps{
				sourceRows("id INT, line INT", "(1, 1)"),
				target("id INTEGER, line INTEGER, sk INTEGER"),
				inTarget("INSERT INTO dw.orders VALUES (1, 1, 5); INSERT INTO dw.orders VALUES (1, 2, 6)"),
				set("deletes: keep", "surrogate_key: sk"),
			},
			ways: map[string]steps{
				"widened": {
					refused("more rows than keys", "add columns to `key`"), set("key: [id, line]"),
					inTarget("UPDATE dw.orders SET sk = 5"),
					refused("share a value of the surrogate key"), renumberSecondLine,
					loads, holds(everything, "1|1|5", "1|2|6"),
				},
				"deleted": {
					refused("delete the extra rows yourself"), inTarget("DELETE FROM dw.orders WHERE line = 2"),
					loads, holds(everything, "1|1|5"),
				},
			},
		},
		"a new key whose columns are stale": {
			given: steps{sourceRows("id INT, line INT", "(1, 1)"), set("deletes: keep"), loads},
			ways: map[string]steps{"loaded first": {
				inSource("UPDATE " + orders + " SET line = 2"), set("key: [id, line]"),
				refused("Run once under the old `key`"), set("key: id"), loads,
				set("key: [id, line]"), loads, holds(everything, "1|2"),
			}},
		},
		"two open versions": {
			given: steps{
				sourceRows("id INT, line INT", "(1, 2)"),
				target("id INTEGER, line INTEGER, sk INTEGER, valid_from DATE, valid_to DATE, is_current BYTEINT"),
				inTarget(`INSERT INTO dw.orders VALUES (1, 1, 1, DATE '2020-01-01', DATE '9999-12-31', 1);
					INSERT INTO dw.orders VALUES (1, 2, 2, DATE '2021-01-01', DATE '9999-12-31', 1)`),
				set("history: true", "surrogate_key: sk"),
			},
			ways: map[string]steps{"corrected": {
				refused("more than one is open", "correct those rows"), inTarget("UPDATE dw.orders SET valid_to = DATE '2021-01-01', is_current = 0 WHERE sk = 1"),
				loads, holds("SELECT sk, line, is_current FROM dw.orders", "1|1|0", "2|2|1"),
			}},
		},
	})
}

func renumberSecondLine(o *operator) {
	o.Target("UPDATE dw.orders SET sk = 1 + " + o.between("a number above ", ",") + " WHERE line = 2")
}
