package load_test

import (
	"testing"

	"snowferry/shared/job"
)

const adoptedOrders = "CREATE MULTISET TABLE dw.orders (id INTEGER NOT NULL, note VARCHAR(50), updated_at TIMESTAMP(6), sk BIGINT, audit INTEGER"

func TestAForeignKeyRefusesEveryBatchOrNone(t *testing.T) {
	w := newWorld(t)
	w.Orders("orders", 4)
	w.Target(`CREATE TABLE dw.parent (id INTEGER NOT NULL PRIMARY KEY);
		INSERT INTO dw.parent VALUES (1); INSERT INTO dw.parent VALUES (2); INSERT INTO dw.parent VALUES (3);` +
		adoptedOrders + `, FOREIGN KEY (id) REFERENCES dw.parent (id)) UNIQUE PRIMARY INDEX (id);
		CREATE TABLE dw.child (id INTEGER, FOREIGN KEY (id) REFERENCES dw.orders (id))`)
	w.configure("batch_rows: 1")
	w.refused("ID = 4", "dw.parent")
	w.want("SELECT COUNT(*) FROM dw.orders", row("0"))

	w.Target("INSERT INTO dw.parent VALUES (4)")
	w.run(job.Changes{Inserted: 4})
	w.Target("INSERT INTO dw.child VALUES (2)")
	w.Source("UPDATE " + orders + " SET note = 'new'; DELETE FROM " + orders + " WHERE id = 2")
	w.refused("ID = 2", "dw.child")
	w.want("SELECT COUNT(*) FROM dw.orders WHERE note = 'new'", row("0"))
}

func TestAUniqueJoinIndexRefusesEveryBatchOrNone(t *testing.T) {
	w := newWorld(t)
	w.Orders("orders", 6)
	w.Source("UPDATE " + orders + " SET note = 'same' WHERE id IN (1, 6)")
	w.Target(adoptedOrders + ") PRIMARY INDEX (id); CREATE JOIN INDEX dw.notes AS SELECT note, id FROM dw.orders UNIQUE PRIMARY INDEX (note)")
	w.configure("batch_rows: 1")
	w.refused("dw.notes", "the rows with ID = ", "values of (note)")
	w.want("SELECT COUNT(*) FROM dw.orders", row("0"))
}

func TestATriggerMayChangeOnlyTheTargetsOwnColumns(t *testing.T) {
	w := newWorld(t)
	w.Orders("orders", 3)
	const onInsert = " BEFORE INSERT ON dw.orders REFERENCING NEW AS n FOR EACH ROW "
	w.Target(adoptedOrders + ") PRIMARY INDEX (id); CREATE TRIGGER dw.stamps" + onInsert + "(SET n.audit = 1;)")
	w.configure("")
	w.run(job.Changes{Inserted: 3})

	w.Target("CREATE TRIGGER dw.meddles" + onInsert + "(SET n.note = 'other';)")
	w.Source("UPDATE " + orders + " SET note = 'new' WHERE id = 3")
	w.refused("meddles", "ID = 3")
	w.Target("ALTER TRIGGER dw.meddles DISABLED")
	w.run(job.Changes{Replaced: 1})
}

func TestAMissingMemberOfTheTableItselfIsRefusedBeforeAnyWrite(t *testing.T) {
	w := newWorld(t)
	w.Source("CREATE TABLE " + orders + " (id NUMBER(9,0), parent NUMBER(9,0)); INSERT INTO " + orders + " VALUES (1, 1), (2, 1)")
	w.configure("lookups: {parent_sk: {table: orders, by: parent, missing: fail}}")
	w.succeed(job.RunRequest{})
	w.Source("INSERT INTO " + orders + " VALUES (3, 9)")
	w.refused("ID = 3", "no member")
	w.want("SELECT COUNT(parent_sk), COUNT(*) FROM dw.orders", row("2", "2"))
}

func TestATableWithoutAKeyGainsAColumn(t *testing.T) {
	w := newWorld(t)
	w.Source("CREATE TABLE " + orders + " (n NUMBER(9,0)); INSERT INTO " + orders + " VALUES (1), (1), (2)")
	w.Configure("tables: [{name: orders, source: " + orders + ", target: dw.orders, duplicates: keep}]")
	w.run(job.Changes{Inserted: 3})
	w.Source("ALTER TABLE " + orders + " ADD COLUMN more NUMBER(9,0); UPDATE " + orders + " SET more = 7 WHERE n = 2")
	w.succeed(job.RunRequest{})
	w.want("SELECT n, COALESCE(more, 0) FROM dw.orders ORDER BY 1", row("1", "0"), row("1", "0"), row("2", "7"))
	w.wantVerified()
}
