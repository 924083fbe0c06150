package exactness

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"snowferry/local"
	"snowferry/local/localtest"
	"snowferry/shared/client"
	"snowferry/shared/job"
)

var (
	histories = flag.Uint64("histories", 2, "how many random histories to run")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first history")
)

const runsPerHistory = 6

// history is one source table's life, kept in Snowflake and in memory.
type history struct {
	settings
	t      *testing.T
	world  *localtest.World
	random *rand.Rand
	model  model

	rows, twin rows
	// columns are those outside the key, the cursor first.
	columns           []string
	ticks, noteLength int
	tracked           bool
	// seen holds the rows that the source had at a run since the last that finished, or at that one.
	seen rows
	// outcomes counts the runs by their method or their refusal.
	outcomes map[string]int
}

// eachSeed runs one history for each seed.
func eachSeed(t *testing.T, live func(*testing.T, *rand.Rand)) {
	for seed := *firstSeed; seed < *firstSeed+*histories; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) { live(t, rand.New(rand.NewPCG(seed, 0))) })
	}
}

func TestRandomHistoriesMatchTheModel(t *testing.T) {
	outcomes := map[string]int{}
	eachSeed(t, func(t *testing.T, random *rand.Rand) {
		h := newHistory(t, random, outcomes)
		for range runsPerHistory {
			h.runAndAnswer()
			for range pick(h.random, 0, 2, 3, 4, 6, 8) {
				pick(h.random, events...)(h)
			}
		}
	})
	t.Log("runs:", outcomes)
}

func newHistory(t *testing.T, random *rand.Rand, outcomes map[string]int) *history {
	h := &history{
		settings: randomSettings(random), t: t, world: localtest.New(t), random: random, model: newModel(),
		columns: slices.Clone(firstColumns), noteLength: 10, tracked: random.IntN(3) > 0, seen: rows{}, outcomes: outcomes,
	}
	h.configure()
	h.rows = h.newRows(pick(random, 0, 20, 30, 30, 40))
	h.create(base, h.rows)
	h.createView()
	return h
}

func (h *history) configure() {
	h.t.Log(h.yaml())
	h.world.Configure(h.yaml())
}

// runAndAnswer runs the table, and mostly does as a refusal says.
func (h *history) runAndAnswer() {
	refusal := h.run(job.RunRequest{Reload: h.random.IntN(15) == 0})
	switch {
	case h.random.IntN(4) == 0:
	case refusal == byGuard:
		h.run(job.RunRequest{AllowDeletes: true})
	case refusal == byRejects:
		h.mend()
		h.run(job.RunRequest{})
	case refusal == byDuplicates && h.random.IntN(2) == 0:
		h.removeDuplicates(h.key)
		h.run(job.RunRequest{})
	case refusal == bySurplus && h.deletes != keep:
		h.run(job.RunRequest{AllowDeletes: true})
	case refusal == byDuplicates, refusal == bySurplus:
		h.setKey(byBoth)
		h.run(job.RunRequest{})
	case refusal == byDoubling:
		h.run(job.RunRequest{Reload: true})
	case h.random.IntN(4) == 0:
		wantVerified(h.t, h.world)
	}
}

func wantVerified(t *testing.T, world *localtest.World) {
	t.Helper()
	if found := world.Follow(world.Start(job.RunRequest{Verify: &job.Verify{}})).Verification(); found.Status != job.Equal {
		t.Fatalf("verify found %+v", found.Tables)
	}
}

// failApply makes every call of apply fail after that many, until the returned function is called.
func failApply(world *localtest.World, after int32) (mend func()) {
	var calls atomic.Int32
	world.Intercept(func(call local.Call, run func() error) error {
		if call.Service == local.Lambda && call.Function == local.ApplyFunction && calls.Add(1) > after {
			return local.ErrLost
		}
		return run()
	})
	return func() { world.Intercept(nil) }
}

func broke(report client.TableReport) bool {
	return strings.Contains(report.Error, local.ErrLost.Error())
}

// brokenRun fails for good at one of its first batches, if it has that many. Nobody redrives it.
func (h *history) brokenRun() {
	defer failApply(h.world, h.random.Int32N(3))()
	h.run(job.RunRequest{AllowDeletes: h.random.IntN(2) == 0})
}

// run loads the table and holds the result against the model. It returns the refusal, if there was one.
func (h *history) run(request job.RunRequest) string {
	source := h.show(h.rows, h.columns)
	h.model.begin(h.key)
	due, allowed := h.model.refusals(source, h.settings, request)
	before := dump(h.world, "copy")
	report := h.world.Follow(h.world.Start(request)).Tables[0]
	got := counts{report.Inserted, report.Replaced, report.Deleted, report.Filled}
	h.t.Logf("run (allow deletes %t, reload %t): %s by %s, %+v %s", request.AllowDeletes, request.Reload, report.Status, report.Method, got, report.Error)
	refusal := refusalIn(report, slices.Concat(due, allowed))
	if refusal == "" && due != nil {
		h.t.Fatalf("the run was %s with the error %q, want a refusal that names one of %q", report.Status, report.Error, due)
	}
	h.outcomes[cmp.Or(refusal, string(report.Method))]++
	switch {
	case refusal != "":
		wantRefused(h.t, report, refusal, before, dump(h.world, "copy"))
		return refusal
	case broke(report):
		held := h.readTarget()
		h.model.loadPart(source, h.settings, held)
		h.model.check(h.t, held)
		maps.Copy(h.seen, source.rows)
		return local.ErrLost.Error()
	case !report.Status.Succeeded():
		h.t.Fatal(report.Error)
	}
	want, held := h.model.load(source, h.settings), h.readTarget()
	h.model.check(h.t, held)
	clear(h.seen)
	maps.Copy(h.seen, source.rows)
	if got != want || (report.Status == job.Unchanged) != (want == counts{}) {
		h.t.Fatalf("the run was %s with %+v, want %+v", report.Status, got, want)
	}
	if inSync := report.Outcome.InSync; inSync.Rows != int64(len(held.rows)) || inSync.Rejected != int64(len(source.bad)) {
		h.t.Fatalf("the run reports %d rows and %d rejects, want %d and %d", inSync.Rows, inSync.Rejected, len(held.rows), len(source.bad))
	}
	if listed := h.world.Target("SELECT row_key FROM snowferry.snowferry_rejects"); len(listed) != len(source.bad) {
		h.t.Fatalf("the view lists the rejects %q, want %v", listed, source.bad)
	}
	h.world.WantTidy()
	return ""
}

// refusalIn returns the first of the words that the run's error has, if any.
func refusalIn(report client.TableReport, words []string) string {
	for _, word := range words {
		if strings.Contains(report.Error, word) {
			return word
		}
	}
	return ""
}

func wantRefused(t *testing.T, report client.TableReport, word string, before, after []values) {
	t.Helper()
	if report.Status != job.Failed || !strings.Contains(report.Error, word) {
		t.Fatalf("the run was %s with the error %q, want a refusal that names %s", report.Status, report.Error, word)
	}
	if !slices.EqualFunc(before, after, maps.Equal) {
		t.Fatalf("a refusal changed the target from\n%v\nto\n%v", before, after)
	}
}

// dump reads every column of a table of dw, by its name in lower case. A missing table has no rows.
func dump(world *localtest.World, table string) (all []values) {
	var columns []string
	for _, found := range world.Target("SELECT ColumnName FROM DBC.ColumnsV WHERE DatabaseName = 'dw' AND TableName = '" + table + "' ORDER BY ColumnId") {
		columns = append(columns, strings.ToLower(found[0]))
	}
	if columns == nil {
		return nil
	}
	held := world.Target("SELECT " + strings.Join(columns, ", ") + " FROM dw." + table)
	slices.SortFunc(held, slices.Compare)
	for _, cells := range held {
		row := values{}
		for i, column := range columns {
			row[column] = cells[i]
		}
		all = append(all, row)
	}
	return all
}

func (h *history) readTarget() target {
	held := newModel().target
	for _, row := range dump(h.world, "copy") {
		maps.DeleteFunc(row, func(_, text string) bool { return text == null })
		k := key{row["id"], row["code"]}
		surrogate, err := strconv.ParseInt(row["sk"], 10, 64)
		if err != nil || held.rows[k] != nil {
			h.t.Fatalf("row %v is in the target twice, or has no surrogate key: %q", k, row)
		}
		held.surrogates[k] = surrogate
		held.marked[k] = row["deleted_at"] != ""
		maps.DeleteFunc(row, func(column, _ string) bool { return !slices.Contains(h.columns, column) })
		held.rows[k] = row
	}
	return held
}
