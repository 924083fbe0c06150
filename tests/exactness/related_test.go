package exactness

import (
	"slices"
	"strings"
	"testing"

	"snowferry/local/localtest"
	"snowferry/shared/client"
	"snowferry/shared/job"
)

// The instant of such a view comes from the function's clock, which has more digits than the ledger keeps.
func TestAViewThatCannotShareTheInstantStillMovesOnlyItsChanges(t *testing.T) {
	w := localtest.New(t)
	w.Orders("orders", 30)
	w.Source(`CREATE MATERIALIZED VIEW SHOP.PUBLIC.kept AS SELECT * FROM SHOP.PUBLIC.orders;
		CREATE VIEW SHOP.PUBLIC.shown AS SELECT * FROM SHOP.PUBLIC.kept`)
	w.Configure(`tables:
- {name: orders, source: SHOP.PUBLIC.orders, target: dw.orders, key: id}
- {name: shown, source: SHOP.PUBLIC.shown, target: dw.shown, key: id, after: [orders]}`)
	run := func() client.TableReport {
		tables := w.Run().Tables
		return tables[slices.IndexFunc(tables, func(table client.TableReport) bool { return table.Name == "shown" })]
	}
	if first := run(); !strings.Contains(strings.Join(first.Warnings, "\n"), "cannot be read as of an earlier instant") {
		t.Fatalf("the view was read at the shared instant: %+v", first)
	}
	for _, note := range []string{"one", "two", "three"} {
		w.Source("UPDATE SHOP.PUBLIC.orders SET note = '" + note + "' WHERE id = 7")
		if next := run(); next.Method != job.ByProof || next.Extracted != 1 {
			t.Errorf("want one row, by proof: %+v", next)
		}
	}
	w.WantLevel("shown", "id, note")
}
