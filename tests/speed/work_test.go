// Package speed_test counts the work that a run does, which is what carries over to the real services, and times it.
package speed_test

import (
	"fmt"
	"testing"

	"snowferry/local/localtest"
	"snowferry/shared/job"
)

const (
	source = "SHOP.PUBLIC.ORDERS"
	target = "dw.orders"
)

// ordersWith configures the table, with further settings.
func ordersWith(settings string) string {
	return "{name: orders, source: SHOP.PUBLIC.orders, target: dw.orders, cursor: updated_at, surrogate_key: sk, " + settings + "}"
}

// numbers is a FROM clause whose column n counts from one.
func numbers(rows int) string {
	return fmt.Sprintf("FROM (SELECT ROW_NUMBER() OVER (ORDER BY SEQ8()) AS n FROM TABLE(GENERATOR(ROWCOUNT => %d)))", rows)
}

// newOrders makes and configures a table of 12 columns.
func newOrders(t testing.TB, rows int) *localtest.World {
	w := localtest.New(t)
	w.Source(`CREATE TABLE SHOP.PUBLIC.orders AS
		SELECT n::NUMBER(18,0) AS id, (n * 7877 % 900001)::NUMBER(18,0) AS buyer, (n * 31 % 40009)::NUMBER(18,0) AS article,
			(n % 7 + 1)::NUMBER(9,0) AS units, (n * 613 % 90000 * 0.01)::NUMBER(12,2) AS price, (n % 25 * 0.01)::NUMBER(4,2) AS rebate,
			IFF(n % 3 = 0, 'placed', 'delivered') AS state, 'depot ' || n % 9 AS depot, MD5(n::VARCHAR) AS remark,
			DATEADD(day, n % 900, '2022-01-01'::DATE) AS placed_on, n % 11 = 0 AS express,
			DATEADD(second, n, '2021-01-01'::TIMESTAMP_NTZ) AS updated_at ` + numbers(rows))
	w.Configure("tables: [" + ordersWith("key: id") + "]")
	return w
}

// changeOnePercent updates other rows on each turn.
func changeOnePercent(w *localtest.World, turn int) {
	w.Source(fmt.Sprintf("UPDATE SHOP.PUBLIC.orders SET units = units + 1, updated_at = DATEADD(minute, %d, '2026-01-01'::TIMESTAMP_NTZ) WHERE id %% 100 = %d", turn, turn%100))
}

// changeQuietly also deletes a thousandth of the rows, and updates as many behind the cursor's back.
func changeQuietly(w *localtest.World, turn int) {
	changeOnePercent(w, turn)
	w.Source(fmt.Sprintf(`DELETE FROM SHOP.PUBLIC.orders WHERE id %% 1000 = %d;
		UPDATE SHOP.PUBLIC.orders SET units = units + 1 WHERE id %% 1000 = %d`, 999-turn, 499-turn))
}

// phase is a kind of run on a table that is in sync, and the most work that it may take.
type phase struct {
	name   string
	method job.Method
	change func(w *localtest.World, turn int)
	// thousandths is the share of the keys that change.
	thousandths int
	budget      work
}

var unchanged = work{TeradataRequests: 2, Transitions: 5}

func deltaBudget(sourceScans int) work {
	return work{SourceScans: sourceScans, TeradataRequests: 15, Transactions: 1, TargetScans: 1, Transitions: 11}
}

var phases = []phase{
	{"unchanged", job.ByToken, func(*localtest.World, int) {}, 0, unchanged},
	{"cursor", job.ByCursor, changeOnePercent, 10, deltaBudget(1)},
	{"change tracking", job.ByChanges, changeOnePercent, 10, deltaBudget(0)},
	{"deletes and quiet updates", job.ByProof, changeQuietly, 12, deltaBudget(3)},
}

func (p phase) ready(t testing.TB, rows int) *localtest.World {
	w := newOrders(t, rows)
	w.Source(fmt.Sprint("ALTER TABLE SHOP.PUBLIC.orders SET CHANGE_TRACKING = ", p.method == job.ByChanges))
	if report := w.RunOne(); report.Error != "" {
		t.Fatal(report.Error)
	}
	return w
}

// budgetFor adds the checksum that every run takes of a small target.
func budgetFor(budget work, rows int) work {
	const smallTarget = 1_000_000
	if rows <= smallTarget {
		budget.TeradataRequests++
		budget.TargetScans++
	}
	return budget
}

// check changes the table and counts the work of the run that follows.
func (p phase) check(t testing.TB, w *localtest.World, rows int) work {
	p.change(w, 0)
	got, report := countWork(t, w)
	got.wantWithin(t, budgetFor(p.budget, rows))
	// These would pass as zero if the stand-ins stopped reporting them.
	writes := p.thousandths > 0
	if got.TeradataRequests == 0 || got.Transitions <= startAndEnd || (got.WarehouseStatements > 0) != writes ||
		(got.SourceScans > 0) != (p.budget.SourceScans > 0) || (got.RangeScans > 0) != (p.method == job.ByCursor) ||
		(got.Transactions > 0) != writes || (got.LockedRequests > 0) != writes {
		t.Errorf("a counter is not hit as it should be: %+v", got.work)
	}
	changed := int64(rows * p.thousandths / 1000)
	if report.Method != p.method || report.Outcome.Changed() != changed || report.Extracted+report.KeysExtracted > 2*changed {
		t.Errorf("want %d keys changed, by %s: %+v", changed, p.method, report)
	}
	return got.work
}

func TestARunStaysInsideItsBudgetOfWork(t *testing.T) {
	const rows = 2000
	for _, p := range phases {
		t.Run(p.name, func(t *testing.T) { t.Logf("%+v", p.check(t, p.ready(t, rows), rows)) })
	}
}

// A budget of none is kept as well by a counter that is broken.
func TestScansOfTheTargetAreCounted(t *testing.T) {
	w := phases[0].ready(t, 1000)
	counted := observe(w)
	w.Target("SELECT SUM(units) FROM dw.orders; SELECT COUNT(*) FROM dw.orders; LOCKING TABLE dw.orders FOR WRITE SELECT SUM(units) FROM dw.orders")
	if counted.TargetScans != 2 || counted.LockedScans != 1 {
		t.Errorf("got %+v", counted.work)
	}
}
