package load_test

import (
	"strings"
	"sync"
	"testing"

	"snowferry/local"
	"snowferry/shared/job"
)

const (
	createRowPolicy = "CREATE ROW ACCESS POLICY SHOP.PUBLIC.regional AS (n NUMBER) RETURNS BOOLEAN -> n <> 7;"
	addRowPolicy    = "ALTER TABLE " + orders + " ADD ROW ACCESS POLICY SHOP.PUBLIC.regional ON (id);"
	dropRowPolicy   = "ALTER TABLE " + orders + " DROP ROW ACCESS POLICY SHOP.PUBLIC.regional;"
)

func TestARowThatAPolicyHidesIsNotDeletedUnasked(t *testing.T) {
	for name, source := range map[string]string{"table": "source: " + orders, "view": "source: SHOP.PUBLIC.v", "query": "query: SELECT * FROM " + orders} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.Orders("orders", 200)
			w.Source("ALTER TABLE " + orders + " SET CHANGE_TRACKING = TRUE; CREATE VIEW SHOP.PUBLIC.v AS SELECT * FROM " + orders)
			configure := func(setting string) {
				w.Configure("tables: [{name: orders, " + source + ", target: dw.orders, key: id, " + setting + "}]")
			}
			configure("")
			w.run(job.Changes{Inserted: 200})

			w.Source(createRowPolicy + addRowPolicy)
			message := w.refused("row access policy on ORDERS", "ID = 7", "--allow-deletes")
			w.want("SELECT COUNT(*) FROM dw.orders", row("200"))
			w.Source("ALTER ROW ACCESS POLICY SHOP.PUBLIC.regional SET BODY -> TRUE")
			w.run(job.Changes{})

			w.Source("DELETE FROM " + orders + " WHERE id = 1")
			w.refused("row access policy")
			w.runAllowingDeletes(job.Changes{Deleted: 1})

			configure(w.offered(message, "hidden_rows"))
			w.run(job.Changes{})
			w.Source("ALTER ROW ACCESS POLICY SHOP.PUBLIC.regional SET BODY -> n <> 7")
			w.run(job.Changes{Deleted: 1})
			w.Source(dropRowPolicy)
			w.run(job.Changes{Inserted: 1})
			w.wantVerified()
		})
	}
}

func TestARowAccessPolicyThatArrivesDuringARunIsSeen(t *testing.T) {
	w := loaded(t, 200, "")
	w.Source(createRowPolicy + "UPDATE " + orders + " SET note = 'new' WHERE id = 1")
	var attach sync.Once
	w.Intercept(func(call local.Call, run func() error) error {
		if call.Service == local.Snowflake && strings.Contains(call.Text, "CREATE OR REPLACE TRANSIENT TABLE") {
			attach.Do(func() { w.Source(addRowPolicy) })
		}
		return run()
	})
	w.refused("row access policy")
}

func TestAnEditedMaskingPolicyDoesNotOverwriteTheTarget(t *testing.T) {
	for name, settings := range map[string]string{"there from the start": "", "accepted": "masked: note"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.Orders("orders", 2)
			w.Source("CREATE MASKING POLICY SHOP.PUBLIC.pii AS (v VARCHAR) RETURNS VARCHAR -> v; ALTER TABLE " + orders + " MODIFY COLUMN note SET MASKING POLICY SHOP.PUBLIC.pii")
			w.configure(settings)
			w.run(job.Changes{Inserted: 2})
			w.Source("ALTER MASKING POLICY SHOP.PUBLIC.pii SET BODY -> '***'; INSERT INTO " + orders + " (id) VALUES (3)")
			w.refused("column NOTE", "has been edited", "--reload")
			w.want("SELECT note FROM dw.orders ORDER BY id", row("note 1"), row("note 2"))
			w.succeed(job.RunRequest{Reload: true})
			w.Source("INSERT INTO " + orders + " (id) VALUES (4)")
			w.run(job.Changes{Inserted: 1})
			w.want("SELECT DISTINCT note FROM dw.orders", row("***"))
		})
	}
}
