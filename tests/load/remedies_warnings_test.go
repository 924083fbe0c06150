package load_test

import (
	"testing"
	"time"

	"snowferry/shared/job"
	"snowferry/shared/plan"
)

func runOfferedInSource(o *operator) { o.Source("ALTER TABLE " + o.between("ALTER TABLE ", "")) }

func twoDaysPass(o *operator) { o.Advance(49 * time.Hour) }

func TestTheRemediesOfWarnings(t *testing.T) {
	solve(t, map[string]problem{
		"edited settings": {
			given: steps{sourceRows("id INT, note VARCHAR, shelf INT", "(1, 'a', 5)"), set("set: {twice: id * 2}")},
			ways: map[string]steps{
				"columns dropped": {
					loads, set("exclude: note"),
					warned("no longer loaded", "DROP"), runOfferedSQL, unset("set"),
					warned("no longer fills"), runOfferedSQL,
					loads, holds(everything, "1|5"),
				},
				"an indexed column cleared": {
					set("primary_index: shelf"), loads, unset("primary_index"), set("exclude: shelf"),
					warned("no longer loaded", "UPDATE"), runOfferedSQL,
					loads, holds(everything, "1|a|NULL|2"),
				},
				"reloaded": {
					loads, set("set: {twice: id * 3}", "primary_index: shelf"),
					warned("`primary_index`", "remove the setting"), unset("primary_index"),
					warned("`set` has changed", "--reload"),
					loadsIn(job.RunRequest{Reload: true}), holds(everything, "1|a|5|3"),
				},
			},
		},
		"a source without history": {
			given: steps{sourceRows("id INT", "(1)")},
			ways: map[string]steps{"tracked and retained": {
				foreseen(plan.FullScan, "CHANGE_TRACKING"), runOfferedInSource, notForeseen(plan.FullScan),
				inSource("ALTER TABLE " + orders + " SET DATA_RETENTION_TIME_IN_DAYS = 1"), loads,
				foreseen(plan.Retention, "one day"), inSource("INSERT INTO " + orders + " VALUES (2)"), twoDaysPass,
				warned("did not reach back"), runOfferedInSource, notForeseen(plan.Retention), loads,
				inSource("INSERT INTO " + orders + " VALUES (3)"), twoDaysPass,
				loads, holds(everything, "1", "2", "3"),
			}},
		},
		"a skewed primary index": {
			given: steps{
				source("SELECT ROW_NUMBER() OVER (ORDER BY SEQ8()) AS id, 5 AS shelf FROM TABLE(GENERATOR(ROWCOUNT => 1000))"),
				set("primary_index: shelf"),
			},
			ways: map[string]steps{"left to its default": {
				foreseen(plan.Skew, "other columns under `primary_index`"), unset("primary_index"),
				loads, holds("SELECT COUNT(DISTINCT id) FROM dw.orders", "1000"),
			}},
		},
	})
}
