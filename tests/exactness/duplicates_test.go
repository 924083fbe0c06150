package exactness

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"snowferry/local/localtest"
	"snowferry/shared/job"
)

// feed is a source whose rows repeat and hold NULLs. Its target is held against the source itself.
type feed struct {
	*localtest.World
	t      *testing.T
	random *rand.Rand
}

const feedTable = "SHOP.PUBLIC.feed"

func (f feed) id() string   { return pick(f.random, "1", "2", "3", "4", "5", "0", null) }
func (f feed) note() string { return pick(f.random, "'a'", "'A'", "'a '", "''", null) }

func (f feed) insert(count int) string {
	tuples := make([]string, count)
	for i := range tuples {
		tuples[i] = "(" + f.id() + ", " + f.note() + ", " + pick(f.random, "'2026-01-01'", "'2026-01-02'", null) + ")"
	}
	return "INSERT INTO " + feedTable + " VALUES " + strings.Join(tuples, ", ")
}

func (f feed) change() {
	some := "id IS NOT DISTINCT FROM " + f.id() + pick(f.random, "", " AND note IS NOT DISTINCT FROM "+f.note())
	script := pick(f.random,
		f.insert(1), f.insert(5),
		"INSERT INTO "+feedTable+" SELECT * FROM "+feedTable+" WHERE "+some,
		"DELETE FROM "+feedTable+" WHERE "+some,
		"UPDATE "+feedTable+" SET note = "+f.note()+" WHERE "+some,
		"UPDATE "+feedTable+" SET id = "+f.id()+" WHERE "+some,
		"CREATE OR REPLACE TABLE "+feedTable+" AS SELECT DISTINCT * FROM "+feedTable,
		"ALTER TABLE "+feedTable+" SET CHANGE_TRACKING = TRUE")
	f.t.Log(script)
	f.Source(script)
}

func TestRandomHistoriesOfRepeatedRowsMatchTheSource(t *testing.T) {
	eachSeed(t, func(t *testing.T, random *rand.Rand) {
		f := feed{localtest.New(t), t, random}
		yaml := fmt.Sprintf("tables: [{name: feed, source: %s, target: dw.feed, duplicates: keep, %s}]", feedTable, strings.Join([]string{
			pick(random, "", "key: id, ", "key: [id, note], "), pick(random, "", "cursor: seen, "), pick(random, "", "", "batch_rows: 10, "),
			pick(random, "", "surrogate_key: sk, "), "load: " + pick(random, "nos", "batch"),
		}, ""))
		t.Log(yaml)
		f.Configure(yaml)
		f.Source(fmt.Sprintf("CREATE TABLE %s (id INT, note VARCHAR, seen DATE) CHANGE_TRACKING = %t; %s", feedTable, random.IntN(2) == 0, f.insert(25)))
		meddled := false
		for range runsPerHistory {
			f.run(meddled)
			meddled = false
			for range random.IntN(4) {
				f.change()
			}
			switch random.IntN(8) {
			case 0:
				f.breakRun()
			case 1:
				t.Log("another writer deletes rows")
				f.Target("DELETE FROM dw.feed WHERE id = " + f.id())
				meddled = true
			}
		}
	})
}

func (f feed) breakRun() {
	defer failApply(f.World, f.random.Int32N(3))()
	report := f.Follow(f.Start(job.RunRequest{AllowDeletes: true})).Tables[0]
	f.t.Log("a run that may break:", report.Status)
	if !report.Status.Succeeded() && !broke(report) {
		f.t.Fatal(report.Error)
	}
	f.change()
}

func (f feed) run(meddled bool) {
	before := dump(f.World, "feed")
	report := f.RunOne()
	f.t.Logf("run: %s by %s, %+v %s", report.Status, report.Method, report.Outcome.Changes, report.Error)
	if !report.Status.Succeeded() {
		after := dump(f.World, "feed")
		wantRefused(f.t, report, byGuard, before, after)
		// After another writer, a copy that the source no longer has could be that writer's.
		doubted := meddled && strings.Contains(report.Error, "snowferry did not load")
		if left := len(f.Source("SELECT id FROM " + feedTable)); left > 0 && len(before)-left <= 10 && !doubted {
			f.t.Fatalf("the guard refused to take %d rows to %d", len(before), left)
		}
		report = f.Follow(f.Start(job.RunRequest{AllowDeletes: true})).Tables[0]
	}
	f.WantLevel("feed", "id, note, seen")
	after := dump(f.World, "feed")
	if (report.Status == job.Unchanged) != slices.EqualFunc(before, after, maps.Equal) || report.Outcome.InSync.Rows != int64(len(after)) {
		f.t.Fatalf("the run was %s with %+v, and took the target from\n%v\nto\n%v", report.Status, report.Outcome.InSync, before, after)
	}
	if f.random.IntN(4) == 0 {
		wantVerified(f.t, f.World)
	}
	f.WantTidy()
}
