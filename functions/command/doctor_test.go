package command_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"snowferry/local"
	"snowferry/local/localtest"
	"snowferry/local/snowflake"
	"snowferry/local/snowflake/sqlerr"
	"snowferry/shared/config"
	"snowferry/shared/conformance"
	"snowferry/shared/question"
)

const doctorsTable = "tables:\n  - {name: orders, source: SHOP.PUBLIC.orders, target: dw.orders, key: id, cursor: updated_at}\n"

func patient(t *testing.T, yaml string) *localtest.World {
	w := localtest.New(t)
	w.Orders("orders", 10)
	w.Configure(yaml)
	return w
}

// diagnose asks about access and then about the tables or some areas of the suite, and returns every finding.
func diagnose(t *testing.T, w *localtest.World, part question.DoctorPart, areas ...string) (findings []question.Finding) {
	t.Helper()
	return diagnoseWith(t, w, false, part, areas...)
}

func diagnoseWith(t *testing.T, w *localtest.World, mayWake bool, part question.DoctorPart, areas ...string) (findings []question.Finding) {
	t.Helper()
	request := question.About(w.Config, w.Config.Tables...)
	request.Doctor = &question.Doctor{Part: question.CheckAccess, MayWake: mayWake, Methods: conformance.Methods(w.Config), Warehouses: []config.Identifier{w.Config.Tables[0].Warehouse}}
	ask := func() {
		reply, err := w.Client().Ask(t.Context(), request)
		if err != nil {
			t.Fatal(err)
		}
		findings, request.Doctor.Access = append(findings, reply.Doctor.Checks...), reply.Doctor.Access
		for _, table := range reply.Doctor.Tables {
			findings = append(findings, table.Checks...)
		}
	}
	ask()
	if request.Doctor.Part = part; part == question.CheckTables {
		ask()
	}
	for _, request.Doctor.Area = range areas {
		ask()
	}
	return findings
}

// wantOnly requires exactly one failure or warning, of that status and with all the words.
func wantOnly(t *testing.T, findings []question.Finding, status question.Status, words ...string) {
	t.Helper()
	problems := slices.DeleteFunc(findings, func(f question.Finding) bool { return f.Status == question.Passed || f.Status == question.Skipped })
	if len(problems) != 1 || problems[0].Status != status {
		t.Fatalf("want one check %s, got %+v", status, problems)
	}
	text := fmt.Sprintf("%+v", problems[0])
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q is not in %s", word, text)
		}
	}
	if strings.Contains(text, "snowferry doctor") {
		t.Errorf("doctor refers to itself: %s", text)
	}
}

// refuse fails each statement that has all the words.
func refuse(w *localtest.World, service local.Service, err error, words ...string) {
	w.Intercept(func(call local.Call, run func() error) error {
		if call.Service == service && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(call.Text, word) }) {
			return err
		}
		return run()
	})
}

func teradataError(code int) error {
	return fmt.Errorf("[Version 20] [Session 1] [Teradata Database] [Error %d] Refused.", code)
}

func TestDoctorGivesTheGrantThatIsMissing(t *testing.T) {
	w := patient(t, doctorsTable+"  - {name: adopted, source: SHOP.PUBLIC.recent, target: dw.adopted, key: id, load: fastload}\n")
	w.Target("CREATE TABLE dw.adopted (id DECIMAL(38,0), note VARCHAR(20), updated_at TIMESTAMP(6))")
	w.Source("CREATE VIEW SHOP.PUBLIC.recent AS SELECT * FROM SHOP.PUBLIC.orders")
	hidden, denied := sqlerr.New(sqlerr.Missing, "does not exist or not authorized"), teradataError(3523)
	for _, c := range []struct {
		service local.Service
		err     error
		words   []string
		status  question.Status
		fix     string
	}{
		{local.Snowflake, hidden, []string{"EXPLAIN", "ORDERS"}, question.Failed, `GRANT SELECT ON TABLE "SHOP"."PUBLIC"."ORDERS" TO ROLE "PUBLIC";`},
		{local.Snowflake, hidden, []string{"EXPLAIN", "RECENT"}, question.Failed, `GRANT SELECT ON VIEW "SHOP"."PUBLIC"."RECENT" TO`},
		{local.Snowflake, hidden, []string{"DESCRIBE STAGE"}, question.Failed, `GRANT USAGE ON STAGE "SNOWFERRY"."WORK"."UNLOAD" TO`},
		{local.Snowflake, sqlerr.New(3001, "Insufficient privileges"), []string{"CREATE"}, question.Failed, `GRANT CREATE TABLE ON SCHEMA "SNOWFERRY"."WORK" TO`},
		{local.Snowflake, hidden, []string{"ACCOUNT_USAGE.QUERY_HISTORY"}, question.Warning, "GOVERNANCE_VIEWER"},
		{local.Teradata, denied, []string{"CREATE", `"snowferry".`}, question.Failed, `STATISTICS ON "snowferry" TO "SNOWFERRY_LOADER";`},
		{local.Teradata, denied, []string{"CREATE VIEW"}, question.Failed, "CREATE VIEW, DROP VIEW"},
		{local.Teradata, teradataError(3524), []string{"CREATE", `"dw".`}, question.Failed, `GRANT CREATE TABLE, SELECT, INSERT, UPDATE, DELETE, STATISTICS ON "dw" TO`},
		{local.Teradata, denied, []string{"DELETE", "adopted"}, question.Failed, `GRANT DELETE ON "dw"."adopted" TO`},
		{local.Teradata, denied, []string{`"dw"."adopted"`}, question.Failed, `GRANT SELECT, INSERT, UPDATE, DELETE ON "dw"."adopted" TO`},
		{local.Teradata, denied, []string{"SessionInfoV"}, question.Failed, `GRANT SELECT ON "DBC"."SessionInfoV" TO`},
		{local.Teradata, denied, []string{"EXPLAIN", "DatabasesV"}, question.Failed, `GRANT SELECT ON "DBC"."DatabasesV" TO`},
		{local.Teradata, denied, []string{"PartitioningConstraintsV"}, question.Warning, `GRANT SELECT ON "DBC"."PartitioningConstraintsV" TO`},
		{local.Teradata, denied, []string{"QryLogV"}, question.Warning, "BEGIN QUERY LOGGING"},
	} {
		t.Run(strings.Join(c.words, " "), func(t *testing.T) {
			refuse(w, c.service, c.err, c.words...)
			wantOnly(t, diagnose(t, w, question.CheckTables), c.status, c.fix)
		})
	}
}

func TestDoctorNamesWhatIsSetUpWrongly(t *testing.T) {
	for name, c := range map[string]struct {
		source, target, from, to string
		status                   question.Status
		words                    []string
	}{
		"idle warehouse":    {source: "ALTER WAREHOUSE SNOWFERRY_WH SET AUTO_SUSPEND = 600", status: question.Warning, words: []string{"600", "AUTO_SUSPEND = 60;"}},
		"manual warehouse":  {source: "ALTER WAREHOUSE SNOWFERRY_WH SET AUTO_RESUME = FALSE", status: question.Failed, words: []string{"AUTO_RESUME = TRUE"}},
		"table's warehouse": {from: "key: id", to: "key: id, warehouse: big", status: question.Failed, words: []string{`GRANT USAGE ON WAREHOUSE "BIG"`}},
		"stage elsewhere": {
			source: "ALTER INTEGRATION SNOWFERRY_S3 SET STORAGE_ALLOWED_LOCATIONS = ('*'); ALTER STAGE SNOWFERRY.WORK.UNLOAD SET URL = 's3://other/unload/'",
			status: question.Failed, words: []string{"s3://other/unload/", "ALTER STAGE"},
		},
		"no authorization": {target: "DROP AUTHORIZATION snowferry.snowferry_s3", status: question.Failed, words: []string{"CREATE AUTHORIZATION"}},
		"no work database": {from: "tables:", to: "teradata: {work_database: absent}\ntables:", status: question.Failed, words: []string{`CREATE DATABASE "absent"`}},
		"no database":      {from: "dw.orders", to: "nowhere.orders", status: question.Failed, words: []string{`CREATE DATABASE "nowhere"`}},
		"no source":        {source: "DROP TABLE SHOP.PUBLIC.orders", status: question.Failed, words: []string{"does not exist", "GRANT SELECT"}},
		"bad query":        {from: "source: SHOP.PUBLIC.orders", to: "query: SELECT idd FROM SHOP.PUBLIC.orders", status: question.Failed, words: []string{"IDD"}},
		"misspelt cursor":  {from: "updated_at", to: "updated_ta", status: question.Failed, words: []string{"did you mean UPDATED_AT"}},
		"narrow target":    {target: "CREATE TABLE dw.orders (id BIGINT, note VARCHAR(9))", status: question.Failed, words: []string{"has no column UPDATED_AT"}},
		"view for a target": {
			target: "CREATE TABLE dw.base (id BIGINT); CREATE VIEW dw.orders AS SELECT id FROM dw.base", status: question.Failed, words: []string{"not a table"},
		},
		"unfillable column": {
			target: "CREATE TABLE dw.orders (id BIGINT, note VARCHAR(9), updated_at TIMESTAMP(6), batch_id INTEGER NOT NULL)",
			status: question.Warning, words: []string{"batch_id", "`set`"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := patient(t, strings.Replace(doctorsTable, c.from, c.to, 1))
			w.Source(c.source)
			w.Target(c.target)
			wantOnly(t, diagnose(t, w, question.CheckTables), c.status, c.words...)
		})
	}
}

func TestDoctorLeavesALoadedTableAloneAndNamesAnotherStack(t *testing.T) {
	w := patient(t, doctorsTable)
	w.RunOne()
	const state = "SELECT * FROM snowferry.snowferry_ledger; SELECT * FROM dw.orders ORDER BY id"
	before := w.Target(state)
	var woken atomic.Bool
	w.Observe(func(statement snowflake.Statement) { woken.CompareAndSwap(false, statement.NeedsWarehouse) })
	if findings := diagnose(t, w, question.CheckTables); question.Worst(findings) != question.Passed || woken.Load() {
		t.Errorf("the warehouse was woken: %t; findings: %+v", woken.Load(), findings)
	}
	if after := w.Target(state); !slices.EqualFunc(before, after, slices.Equal) {
		t.Errorf("doctor changed %v to %v", before, after)
	}
	w.Target(`UPDATE snowferry.snowferry_ledger SET stack_id = 'production'`)
	wantOnly(t, diagnose(t, w, question.CheckTables), question.Failed, "loaded by stack production")
}

func TestDoctorGivesEachKindOfSourceItsOwnGrant(t *testing.T) {
	w := patient(t, doctorsTable)
	w.Source(`CREATE MATERIALIZED VIEW SHOP.PUBLIC.kept AS SELECT * FROM SHOP.PUBLIC.orders;
		CREATE DYNAMIC TABLE SHOP.PUBLIC.moving TARGET_LAG = '1 minute' WAREHOUSE = SNOWFERRY_WH AS SELECT * FROM SHOP.PUBLIC.orders;
		CREATE ICEBERG TABLE SHOP.PUBLIC.open (id INT) CATALOG = 'SNOWFLAKE' EXTERNAL_VOLUME = 'lake' BASE_LOCATION = 'open';
		CREATE SHARE s; GRANT USAGE ON DATABASE SHOP TO SHARE s; GRANT USAGE ON SCHEMA SHOP.PUBLIC TO SHARE s;
		GRANT SELECT ON TABLE SHOP.PUBLIC.orders TO SHARE s; CREATE DATABASE bought FROM SHARE provider.s`)
	refuse(w, local.Snowflake, sqlerr.New(sqlerr.Missing, "does not exist or not authorized"), "EXPLAIN")
	for source, grant := range map[string]string{
		"SHOP.PUBLIC.KEPT":     `GRANT SELECT ON MATERIALIZED VIEW "SHOP"."PUBLIC"."KEPT" TO`,
		"SHOP.PUBLIC.MOVING":   `GRANT SELECT ON DYNAMIC TABLE "SHOP"."PUBLIC"."MOVING" TO`,
		"SHOP.PUBLIC.OPEN":     `GRANT SELECT ON ICEBERG TABLE "SHOP"."PUBLIC"."OPEN" TO`,
		"SHOP.PUBLIC.UNSEEN":   "in place of TABLE",
		"BOUGHT.PUBLIC.ORDERS": `GRANT IMPORTED PRIVILEGES ON DATABASE "BOUGHT" TO`,
	} {
		w.Configure(strings.Replace(doctorsTable, "SHOP.PUBLIC.orders", source, 1))
		wantOnly(t, diagnose(t, w, question.CheckTables), question.Failed, grant)
	}
}

func TestDoctorJudgesMaskingAsARunWould(t *testing.T) {
	w := patient(t, doctorsTable)
	wantNothing := func(mayWake bool) {
		t.Helper()
		if findings := diagnoseWith(t, w, mayWake, question.CheckTables); question.Worst(findings) != question.Passed {
			t.Errorf("got %+v", findings)
		}
	}
	w.Source(`CREATE MASKING POLICY SHOP.PUBLIC.stars AS (v VARCHAR) RETURNS VARCHAR -> '***';
		CREATE TAG SHOP.PUBLIC.private; ALTER TAG SHOP.PUBLIC.private SET MASKING POLICY SHOP.PUBLIC.stars;
		ALTER TABLE SHOP.PUBLIC.orders MODIFY COLUMN note SET TAG SHOP.PUBLIC.private = 'yes'`)
	wantNothing(false)
	wantOnly(t, diagnoseWith(t, w, true, question.CheckTables), question.Warning, "column NOTE", "`masked`")

	w.Source("ALTER TABLE SHOP.PUBLIC.orders MODIFY COLUMN note UNSET TAG SHOP.PUBLIC.private")
	w.RunOne()
	w.Source("ALTER TABLE SHOP.PUBLIC.orders MODIFY COLUMN note SET MASKING POLICY SHOP.PUBLIC.stars")
	wantOnly(t, diagnose(t, w, question.CheckTables), question.Failed, "column NOTE", "STARS", "`masked`")
	w.Config.Tables[0].Masked = []config.Identifier{"NOTE"}
	wantNothing(true)
}

func TestDoctorWarnsOfARowAccessPolicyUntilItIsAccepted(t *testing.T) {
	w := patient(t, doctorsTable)
	w.Source(`CREATE ROW ACCESS POLICY SHOP.PUBLIC.regional AS (n NUMBER) RETURNS BOOLEAN -> TRUE;
		ALTER TABLE SHOP.PUBLIC.orders ADD ROW ACCESS POLICY SHOP.PUBLIC.regional ON (id)`)
	wantOnly(t, diagnose(t, w, question.CheckTables), question.Warning, "ORDERS", "`hidden_rows: delete`")
	w.Config.Tables[0].HiddenRows = config.DeleteHiddenRows
	if findings := diagnose(t, w, question.CheckTables); question.Worst(findings) != question.Passed {
		t.Errorf("got %+v", findings)
	}
}

func TestDoctorTriesARefusedLogonOnce(t *testing.T) {
	w := patient(t, doctorsTable)
	var logons atomic.Int32
	w.Intercept(func(call local.Call, run func() error) error {
		if call.Operation == "logon" {
			logons.Add(1)
			return teradataError(8017)
		}
		return run()
	})
	wantOnly(t, diagnose(t, w, question.CheckConformance, "S3 path", "Round trip"), question.Failed, "8017")
	if logons.Load() != 1 {
		t.Errorf("there were %d logons", logons.Load())
	}
}

func TestDoctorReportsABrokenWayThroughTheBucketOnce(t *testing.T) {
	w := patient(t, doctorsTable)
	refuse(w, local.Snowflake, sqlerr.New(sqlerr.StageAccess, "Error assuming AWS_ROLE"), "COPY INTO")
	wantOnly(t, diagnose(t, w, question.CheckConformance, "S3 path", "Round trip"), question.Failed, "SnowflakeExternalId")
	refuse(w, local.Teradata, teradataError(3523), "FOREIGN TABLE")
	wantOnly(t, diagnose(t, w, question.CheckConformance, "S3 path", "Round trip"), question.Failed, "TeradataReadPolicy")
}

func TestDoctorRemovesItsScratchObjectsAndThoseOfAKilledRun(t *testing.T) {
	w := patient(t, "teradata: {nos: false}\n"+doctorsTable)
	leftovers := func() (count int) {
		keys, err := w.Stack.Objects.List(t.Context(), "unload/")
		if err != nil {
			t.Fatal(err)
		}
		return len(keys) + len(w.Source("SHOW TABLES IN SCHEMA SNOWFERRY.WORK")) +
			len(w.Target("SELECT TableName FROM DBC.TablesV WHERE DatabaseName = 'snowferry' AND TableKind <> 'X'"))
	}
	// From the first FastLoad on, nothing that the function sends arrives.
	var killed atomic.Bool
	w.Intercept(func(call local.Call, run func() error) error {
		if killed.CompareAndSwap(false, strings.Contains(call.Text, "teradata_get_errors")); killed.Load() && call.Service != local.Lambda {
			return errors.New("killed")
		}
		return run()
	})
	findings := diagnose(t, w, question.CheckConformance, "S3 path", "Round trip")
	if last := findings[len(findings)-1]; last.Status != question.Failed || leftovers() == 0 {
		t.Fatalf("the killed run left %d objects, and reported %+v", leftovers(), last)
	}
	w.Intercept(func(call local.Call, run func() error) error {
		if strings.Contains(call.Text, "FOREIGN") {
			t.Errorf("a site without NOS was sent %s", call.Text)
		}
		return run()
	})
	if findings := diagnose(t, w, question.CheckConformance, "S3 path", "Round trip"); question.Worst(findings) != question.Passed || leftovers() != 0 {
		t.Errorf("%d objects are left; findings: %+v", leftovers(), findings)
	}
}
