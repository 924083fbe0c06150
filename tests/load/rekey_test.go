package load_test

import (
	"testing"

	"snowferry/shared/job"
)

func TestANewKeyMeetsRowsThatWereKeptOrMarked(t *testing.T) {
	remove := func(condition string) step { return inSource("DELETE FROM " + orders + " WHERE " + condition) }
	isInSync := func(o *operator) {
		if report := o.RunOne(); report.Method != job.ByToken {
			o.t.Fatalf("the next run went by %s: %s%s", report.Method, report.Reason, report.Error)
		}
	}
	const live = "SELECT id, line FROM dw.orders WHERE deleted_at IS NULL"
	solve(t, map[string]problem{"lines": {
		given: steps{sourceRows("id INT, line INT", "(1, 1), (1, 2), (1, 3), (2, 1), (3, 1)"), set("key: [id, line]")},
		ways: map[string]steps{
			"marked rows are not lost twice": {
				set("deletes: mark"), loads, remove("line > 1"), loads, remove("id = 1"), set("key: id"),
				loads, holds(live, "2|1", "3|1"), isInSync,
			},
			"marked surplus rows leave a true checksum": {
				set("deletes: mark"), loads, remove("line > 1"), loads, set("key: id"),
				loadsIn(job.RunRequest{AllowDeletes: true}), holds(live, "1|1", "2|1", "3|1"), isInSync,
			},
			"kept rows go only with approval": {
				set("deletes: keep"), loads, remove("line > 1"), loads, remove("id = 1"), set("key: id", "deletes: mirror"),
				refused("once kept", "ID = 1"),
			},
			"a row that returns hides no doubling": {
				remove("line > 1"), set("key: id", "deletes: keep"), loads, remove("id = 3"), loads,
				inSource("INSERT INTO " + orders + " VALUES (3, 1); UPDATE " + orders + " SET line = 9 WHERE id = 2"), set("key: [id, line]"),
				refused("beside their new copies"), set("key: id"), loads, set("key: [id, line]"),
				loads, holds(everything, "1|1", "2|9", "3|1"),
			},
		},
	}})
}
