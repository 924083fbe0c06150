package snowflake_test

import (
	"strings"
	"testing"
)

const policies = `CREATE MASKING POLICY stars AS (v VARCHAR) RETURNS VARCHAR -> '***';
	CREATE MASKING POLICY zero AS (v NUMBER) RETURNS NUMBER -> CASE WHEN IS_ROLE_IN_SESSION('PAYROLL') THEN v ELSE 0 END;
	CREATE TABLE t (id NUMBER(9), note VARCHAR(2), day DATE) CHANGE_TRACKING = TRUE`

func references(name, domain string) string {
	return "SELECT REF_COLUMN_NAME, POLICY_NAME, TAG_NAME FROM TABLE(shop.INFORMATION_SCHEMA.POLICY_REFERENCES(" +
		"REF_ENTITY_NAME => 'shop.public." + name + "', REF_ENTITY_DOMAIN => '" + domain + "'))"
}

func TestADirectPolicyMasksEveryRead(t *testing.T) {
	a := newAccount(t)
	a.run(policies)
	empty := a.now()
	a.run("INSERT INTO t VALUES (1, 'a', NULL); CREATE VIEW v AS SELECT note, id FROM t")
	a.expect(strings.NewReplacer("$empty", empty, "$before", a.now(), "$token", a.run("SELECT SYSTEM$LAST_CHANGE_COMMIT_TIME('t')")).Replace(`
		ALTER TABLE t MODIFY COLUMN id SET MASKING POLICY stars -> error 2023
		ALTER TABLE t MODIFY COLUMN note SET MASKING POLICY stars
		ALTER TABLE t MODIFY COLUMN note SET MASKING POLICY stars -> error 3531
		DROP MASKING POLICY stars -> error 3531
		SELECT SYSTEM$LAST_CHANGE_COMMIT_TIME('t') -> $token
		SELECT note FROM t CHANGES(INFORMATION => DEFAULT) AT($before) ->
		SELECT note, METADATA$ACTION FROM t CHANGES(INFORMATION => DEFAULT) AT($empty) -> ***|INSERT
		SELECT * FROM v AT($before) WHERE note <> 'a' -> ***|1
		ALTER VIEW v MODIFY COLUMN id SET MASKING POLICY zero
		SELECT * FROM v -> ***|0
		` + references("t", "table") + ` -> NOTE|STARS|NULL
		` + references("v", "view") + ` -> ID|ZERO|NULL
		CREATE VIEW w AS SELECT * FROM v
		SELECT REFERENCED_OBJECT_NAME, REFERENCED_OBJECT_TYPE FROM TABLE(GET_OBJECT_REFERENCES(DATABASE_NAME => 'shop', SCHEMA_NAME => 'public', OBJECT_NAME => '"W"')) -> V|VIEW; T|TABLE
		CREATE MASKING POLICY odd AS (v VARCHAR, n NUMBER) RETURNS VARCHAR → IFF(n = 1, 'one', v)
		ALTER TABLE t ALTER note SET MASKING POLICY odd USING (note, id) FORCE
		CREATE TABLE twin CLONE t
		ALTER MASKING POLICY odd SET BODY → UPPER(v)
		ALTER TABLE t ALTER note UNSET MASKING POLICY
		SELECT t.note, twin.note FROM t, twin -> a|A`))
	if got := a.run("DESCRIBE TABLE twin"); !strings.Contains(got, "|SHOP.PUBLIC.ODD|") {
		t.Errorf("described as %s", got)
	}
}

func TestAnEmptyListOfReferencesIsCountedAndJoinedLikeAnyOther(t *testing.T) {
	a := newAccount(t)
	a.run(policies + "; INSERT INTO t VALUES (1, 'a', NULL)")
	none := references("t", "table")
	a.expect(`
		` + none + ` UNION ALL ` + none + ` ->
		` + none + ` UNION ALL SELECT 'x', 'y', 'z' -> x|y|z
		SELECT COUNT(*) FROM (` + none + `) -> 0
		SELECT t.id FROM t LEFT JOIN (` + none + `) AS r ON TRUE -> 1
		SELECT t.id FROM (` + none + `) AS r RIGHT JOIN t ON TRUE -> 1
		` + none + ` WHERE POLICY_NAME IN (SELECT note FROM t GROUP BY id) -> error 979`)
}

func TestAPolicyOnATagReachesWhatInheritsIt(t *testing.T) {
	for _, tagged := range []string{"TABLE t MODIFY COLUMN note", "TABLE t", "SCHEMA shop.public", "DATABASE shop"} {
		a := newAccount(t)
		a.run(policies + "; INSERT INTO t VALUES (1, 'a', NULL); CREATE TAG pii; ALTER " + tagged + " SET TAG pii = 'yes'")
		elsewhere := "***" // a clone takes its table's tags along, but not those of the place that it left
		if !strings.HasPrefix(tagged, "TABLE") {
			elsewhere = "a"
		}
		a.expect(`
			SELECT note FROM t -> a
			ALTER TAG pii SET MASKING POLICY stars
			SELECT id, note FROM t -> 1|***
			` + references("t", "TABLE") + ` -> NOTE|STARS|PII
			REVOKE APPLY MASKING POLICY ON ACCOUNT FROM ROLE LOADER
			` + references("t", "TABLE") + ` ->
			SHOW GRANTS TO ROLE LOADER -> USAGE|DATABASE|SNOWFLAKE|ROLE|LOADER
			SELECT TAG_NAME, TAG_VALUE FROM TABLE(INFORMATION_SCHEMA.TAG_REFERENCES_ALL_COLUMNS('t', 'table')) WHERE COLUMN_NAME = 'NOTE' -> PII|yes
			CREATE DATABASE work
			CREATE TABLE work.public.twin CLONE shop.public.t
			CREATE TABLE work.public.copied AS SELECT * FROM shop.public.t
			SELECT twin.note, copied.note FROM twin, copied -> ` + elsewhere + `|***
			USE DATABASE shop`)
		if got := a.run("DESCRIBE TABLE t"); strings.Contains(got, "STARS") {
			t.Errorf("DESCRIBE showed a tag's policy: %s", got)
		}
		a.expect("ALTER " + tagged + " UNSET TAG pii\nSELECT note FROM t -> a")
	}
}

func TestARowAccessPolicyFiltersEveryRead(t *testing.T) {
	a := newAccount(t)
	a.run("CREATE TABLE t (id NUMBER(9), note VARCHAR(2)) CHANGE_TRACKING = TRUE; CREATE TABLE shown (id NUMBER(9))")
	empty := a.now()
	a.run("INSERT INTO t VALUES (1, 'a'), (2, 'b'); INSERT INTO shown VALUES (2); CREATE VIEW v AS SELECT note FROM t")
	a.expect(strings.NewReplacer("$empty", empty, "$before", a.now(), "$token", a.run("SELECT SYSTEM$LAST_CHANGE_COMMIT_TIME('t')")).Replace(`
		CREATE ROW ACCESS POLICY few AS (n NUMBER) RETURNS BOOLEAN → n = 1
		ALTER TABLE t ADD ROW ACCESS POLICY few ON (note) -> error 2023
		ALTER TABLE t ADD ROW ACCESS POLICY few ON (id)
		ALTER TABLE t ADD ROW ACCESS POLICY few ON (id) -> error 3531
		DROP ROW ACCESS POLICY few -> error 3531
		SELECT SYSTEM$LAST_CHANGE_COMMIT_TIME('t') -> $token
		SELECT COUNT(*) FROM t -> 1
		SELECT note FROM t CHANGES(INFORMATION => DEFAULT) AT($empty) -> a
		ALTER ROW ACCESS POLICY few SET BODY → n IN (SELECT id FROM shown)
		SELECT note FROM v AT($before) -> b
		CREATE TABLE twin CLONE t
		ALTER TABLE t DROP ROW ACCESS POLICY few
		SELECT COUNT(*) FROM v -> 2
		SELECT note FROM twin -> b`))
	if got := a.run("EXPLAIN SELECT * FROM twin"); !strings.Contains(got, `DynamicSecureView|"TWIN (+ RowAccessPolicy)"`) {
		t.Errorf("explained as %s", got)
	}
}
