package load_test

import "testing"

func TestTheRemediesForTheTargetsConstraints(t *testing.T) {
	repeatAsCheck := func(o *operator) {
		set("checks: ['"+o.between("constraint CHECK ", " of dw.orders")+"']", "max_rejects: 1")(o)
	}
	disableTrigger := func(o *operator) { o.Target(o.between("or run: ", "")) }

	dropJoinIndex := func(o *operator) { o.Target(o.between("the DBA run: ", "")) }

	solve(t, map[string]problem{
		"constraints": {
			given: steps{
				sourceRows("id INT, amount INT, bucket INT, code INT", "(1, 1, 1, 1), (2, -2, 1, 2), (3, 3, 30, 3), (4, 4, 1, 4)"),
				inTarget(`CREATE MULTISET TABLE dw.orders (id INTEGER, amount INTEGER CHECK (amount > 0), bucket INTEGER, code INTEGER NOT NULL UNIQUE)
					PRIMARY INDEX (id) PARTITION BY RANGE_N(bucket BETWEEN 1 AND 9 EACH 1)`),
			},
			ways: map[string]steps{
				"source corrected": {
					inSource("UPDATE " + orders + " SET code = 1 WHERE id = 4"),
					refused("CHECK", "ID = 2", "Correct the source"), inSource("UPDATE " + orders + " SET amount = 2 WHERE id = 2"),
					refused("partition", "ID = 3", "Correct the source"), inSource("UPDATE " + orders + " SET bucket = 3 WHERE id = 3"),
					refused("only once", "Correct the source"), inSource("UPDATE " + orders + " SET code = 4 WHERE id = 4"),
					loads, holds(everything, "1|1|1|1", "2|2|1|2", "3|3|3|3", "4|4|1|4"),
				},
				"all rows taken": {
					refused("CHECK", "`transform`"), transform("amount: ABS(amount)"),
					refused("MODIFY PRIMARY INDEX ADD RANGE"), inTarget("ALTER TABLE dw.orders MODIFY PRIMARY INDEX ADD RANGE BETWEEN 10 AND 39 EACH 1"),
					loads, holds(everything, "1|1|1|1", "2|2|1|2", "3|3|30|3", "4|4|1|4"),
				},
				"rows left out": {
					refused("CHECK", "repeat the condition under `checks`"), repeatAsCheck,
					refused("partition", "`where`"), set("where: bucket < 10"),
					loads, holds(everything, "1|1|1|1", "4|4|1|4"), holds("SELECT row_key FROM snowferry.snowferry_rejects", "2"),
				},
			},
		},
		"columns that `set` fills": {
			given: steps{source("SELECT 200 AS id"), target("id INTEGER, copied BYTEINT NOT NULL"), set(`set: {copied: "NULLIF(id, 200)"}`)},
			ways: map[string]steps{"corrected": {
				refused("get NULL from `set`", "Correct the expression"), set("set: {copied: id}"),
				refused("change the target's column"), inTarget("ALTER TABLE dw.orders DROP copied; ALTER TABLE dw.orders ADD copied INTEGER"),
				loads, holds(everything, "200|200"),
			}},
		},
		"defaults that the target refuses": {
			given: steps{
				sourceRows("id INT", "(1), (2)"),
				inTarget(`CREATE MULTISET TABLE dw.orders (id INTEGER, bucket INTEGER DEFAULT 30, code INTEGER NOT NULL DEFAULT 1)
					PRIMARY INDEX (id) PARTITION BY RANGE_N(bucket BETWEEN 1 AND 9 EACH 1)`),
				inTarget("CREATE JOIN INDEX dw.codes AS SELECT code, id FROM dw.orders UNIQUE PRIMARY INDEX (code)"),
			},
			ways: map[string]steps{"target changed": {
				refused("add a range for it"), inTarget("ALTER TABLE dw.orders MODIFY PRIMARY INDEX ADD RANGE BETWEEN 10 AND 39 EACH 1"),
				refused("join index dw.codes", "a row"), dropJoinIndex,
				loads, holds(everything, "1|30|1", "2|30|1"),
			}},
		},
		"a trigger": {
			given: steps{
				source("SELECT 1 AS id, 'a' AS note"), target("id INTEGER, note VARCHAR(9)"),
				inTarget("CREATE TRIGGER dw.shouts BEFORE INSERT ON dw.orders REFERENCING NEW AS n FOR EACH ROW (SET n.note = UPPER(n.note);)"),
				refused("a trigger of", "`transform`"),
			},
			ways: map[string]steps{
				"anticipated": {transform("note: UPPER(note)"), loads, holds(everything, "1|A")},
				"disabled":    {disableTrigger, loads, holds(everything, "1|a")},
			},
		},
		"a foreign key": {
			given: steps{
				sourceRows("id INT", "(1), (2)"),
				inSource("CREATE TABLE SHOP.PUBLIC.parent AS SELECT id FROM " + orders),
				inTarget("CREATE TABLE dw.parent (id INTEGER NOT NULL PRIMARY KEY)"),
				target("id INTEGER, FOREIGN KEY (id) REFERENCES dw.parent (id)"),
			},
			ways: map[string]steps{"parent first, and kept": {
				refused("`after`"), set("after: parent"), beside("{name: parent, source: SHOP.PUBLIC.parent, target: dw.parent, key: id}"),
				loads, inSource("DELETE FROM SHOP.PUBLIC.parent WHERE id = 2; DELETE FROM " + orders + " WHERE id = 2"),
				refused("still refer to them", "`deletes: keep`"), beside("{name: parent, source: SHOP.PUBLIC.parent, target: dw.parent, key: id, deletes: keep}"),
				loads, holds(everything, "1"), holds("SELECT * FROM dw.parent", "1", "2"),
			}},
		},
	})
}
