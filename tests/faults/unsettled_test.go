package faults

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"snowferry/local"
	"snowferry/local/localtest"
	"snowferry/local/snowflake/unsettled"
	"snowferry/local/teradata"
	"snowferry/shared/client"
	"snowferry/shared/job"
)

// contrary makes every choice the other way from the default.
func contrary() local.Site {
	return local.Site{
		Snowflake: unsettled.Choices{
			FileNameWithoutFolder: true, ExtraSilentPolls: 2, ReplaceNoncharacters: true, CastBeforeFilter: true, CommitFlight: time.Millisecond,
			ChangesError: 91999, Token: unsettled.TokenRefused, MaxAggregates: 100, NullCountIf: true,
		},
		Teradata: teradata.Unsettled{
			StatisticsAlter: true, RepeatedHourIsSummer: true, SkippedHourRefused: true, CalendarEndsInUTC: true,
			LOBNullTestRefused: true, NOSCutsBytes: true, NOSRefusesBoolean: true, RoleNeedsPlainAuthorization: true, CompressDropsBlanks: true,
		},
		TeradataZone: "America Eastern",
	}
}

// singly takes apart a set of choices, each of which must have been made.
func singly[Choices any](t *testing.T, all Choices) map[string]Choices {
	each := map[string]Choices{}
	for field, value := range reflect.ValueOf(all).Fields() {
		if value.IsZero() {
			t.Errorf("nothing runs under %s", field.Name)
		}
		var one Choices
		reflect.ValueOf(&one).Elem().FieldByIndex(field.Index).Set(value)
		each[field.Name] = one
	}
	return each
}

// sites makes the choices together, and with -full also one at a time.
func sites(t *testing.T) map[string]local.Site {
	together, tracked := contrary(), contrary()
	tracked.Snowflake.ChangesError = 0
	tracked.Snowflake.Token = unsettled.TokenFrozen
	all := map[string]local.Site{"together": together, "with CHANGES and a frozen token": tracked}
	ofSnowflake, ofTeradata := singly(t, together.Snowflake), singly(t, together.Teradata)
	if !*full {
		return all
	}
	for name, choice := range ofSnowflake {
		all[name] = local.Site{Snowflake: choice}
	}
	for name, choice := range ofTeradata {
		all[name] = local.Site{Teradata: choice, TeradataZone: together.TeradataZone}
	}
	return all
}

// The rows hold what the choices bear on: the repeated hour, the last day of the calendar, wide characters, a long text and a flag.
const awkwardTables = `USE DATABASE SHOP;
	CREATE TABLE t (id INT, note VARCHAR, body VARCHAR, flag BOOLEAN, amount NUMBER(12,2), seen_at TIMESTAMP_NTZ) CHANGE_TRACKING = TRUE;
	INSERT INTO t SELECT 1, '日本語日本語', REPEAT('é', 40000), TRUE, 1.25, '2025-11-02 01:30:00';
	INSERT INTO t VALUES (2, '` + "\uFFFD" + `', NULL, FALSE, NULL, '2025-03-09 03:30:00'), (3, NULL, '', NULL, -7, NULL),
		(4, 'd', 'd', TRUE, 0, '1900-01-01 00:00:00'), (5, 'e', 'e', FALSE, 5, '9999-12-31 00:00:00'), (6, 'f', 'f', TRUE, 6, '2025-01-01 00:00:00');
	CREATE MATERIALIZED VIEW m AS SELECT id, note, flag FROM t`

const awkwardConfig = `tables:
- {name: t, source: SHOP.PUBLIC.t, target: dw.t, key: id, surrogate_key: sk, batch_rows: 4}
- {name: m, source: SHOP.PUBLIC.m, target: dw.m, key: id}`

func TestTheTablesAreRightUnderEachUnsettledBehaviour(t *testing.T) {
	for name, site := range sites(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := localtest.NewAt(t, site)
			w.Source(awkwardTables)
			w.Configure(awkwardConfig)
			want := func(request job.RunRequest, status job.Status, changed int64) {
				t.Helper()
				run := w.Follow(w.Start(request))
				if i := slices.IndexFunc(run.Tables, func(r client.TableReport) bool { return r.Status != status || r.Outcome.Changed() != changed }); i >= 0 {
					t.Fatalf("want %s with %d rows changed: %+v", status, changed, run.Tables[i])
				}
				w.WantLevel("t", "id, note, body, CASE WHEN amount < 0 THEN 1 END, seen_at")
				w.WantLevel("m", "id, note")
			}
			want(job.RunRequest{}, job.Loaded, 6)
			w.Source(`USE DATABASE SHOP; DELETE FROM t WHERE id = 6; UPDATE t SET note = '語', flag = NOT flag WHERE id = 1;
				INSERT INTO t VALUES (7, 'g', NULL, TRUE, 7, '2025-11-02 01:59:59.999999')`)
			want(job.RunRequest{}, job.Loaded, 3)
			want(job.RunRequest{Verify: &job.Verify{}}, job.Equal, 0)
		})
	}
}

func TestTextIsCompressedOnlyWhereTeradataKeepsItExactly(t *testing.T) {
	for _, dropsBlanks := range []bool{false, true} {
		w := localtest.NewAt(t, local.Site{Teradata: teradata.Unsettled{CompressDropsBlanks: dropsBlanks}})
		w.Orders("orders", 10_000)
		w.Source("UPDATE " + orders + " SET note = IFF(id = 1, 'open ', 'open')")
		w.Configure("tables: [{name: orders, source: " + orders + ", target: dw.orders, key: id}]")
		if report := w.RunOne(); report.Status != job.Loaded {
			t.Fatalf("%+v", report)
		}
		w.WantLevel("orders", "id, note")
		listed := w.Target("SELECT ColumnName FROM DBC.ColumnsV WHERE DatabaseName = 'dw' AND CompressValueList IS NOT NULL")
		if compressed := len(listed) > 0; compressed == dropsBlanks {
			t.Errorf("where blanks are dropped: %t, these columns are compressed: %q", dropsBlanks, listed)
		}
	}
}
