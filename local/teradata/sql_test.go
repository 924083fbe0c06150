package teradata_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"snowferry/local/teradata"
)

func TestRefusesWhatTeradataLacks(t *testing.T) {
	start(t, teradata.Options{}).session().check(`
		CREATE TABLE dw.t (a INTEGER, b VARCHAR(5))
		SELECT a FROM dw.t LIMIT 1 => !3707
		DROP TABLE IF EXISTS dw.t => !3707
		TRUNCATE TABLE dw.t => !3706
		CREATE TABLE dw.u (a BOOLEAN) => !3706
		CREATE TABLE dw.u (title INTEGER) => !'TITLE' keyword
		INSERT INTO dw.t VALUES (1, 'a'), (2, 'b') => !3706
		SELECT a::INTEGER FROM dw.t => !3706
		SELECT a = 1 FROM dw.t => !3706
		SELECT 1 WHERE 1 != 2 => !3706
		SELECT MD5(b) FROM dw.t => !MD5
		SELECT t.a FROM dw.t AS x => !3807
		SELECT nope FROM dw.t => !5628] Column nope not found in dw.t
		SELECT a FROM dw.t AS x, dw.t AS y => !3809
		SELECT a, COUNT(*) FROM dw.t => !3504
		SELECT a FROM dw.t WHERE COUNT(*) > 1 => !3569
		SELECT * FROM dw.nope => !3807] Object 'dw.nope'
		SELECT * FROM nowhere.t => !3802] Database 'nowhere'
		SELECT 1 UNION ALL SELECT 2 => !3888
		SELECT * FROM (SELECT a FROM dw.t ORDER BY a) AS d => !3706
		SELECT * FROM (SELECT a + 1 FROM dw.t) AS d => !3706
		CREATE TABLE DW."T" (a INTEGER) => !3803
		CREATE SET TABLE dw.u (a INTEGER) NO PRIMARY INDEX => !3706
		DELETE FROM dw.t; DROP TABLE dw.t => !3576
		DELETE x FROM dw.t AS x JOIN dw.t AS y ON x.a = y.a => !3707`)
}

func TestNumbers(t *testing.T) {
	nines := strings.Repeat("9", 38)
	start(t, teradata.Options{}).session().check(`
		SELECT 7 / 2, -7 / 2, 7 MOD 3, -7 MOD 3, 1.50 * 2.5, 1 - 0.25, 2 ** 3, 1.5E1, - (1 + 2), .5 => 3,-3,1,-1,3.750,0.75,8,15,-3,0.5
		SELECT 1.00 / 3, -2.00 / 3, 2.5 / 2, 3.5 / 2, ` + nines + ` / 9 => 0.33,-0.67,1.2,1.8,` + strings.Repeat("1", 38) + `
		SELECT 1 / 0 => !2618
		SELECT 2147483647 + 1 => !2616
		SELECT 1E308 * 10 => !2616
		SELECT ` + nines + ` + 1 => !2616
		SELECT CAST(128 AS BYTEINT) => !2616
		SELECT CAST(1.25 AS DECIMAL(3,1)), CAST(1.35 AS DECIMAL(3,1)), CAST(-1.251 AS DECIMAL(3,1)), CAST(2.5 AS DECIMAL(2)), CAST(.5 AS DECIMAL(2)), CAST(.25 AS DECIMAL(2,1)) => 1.2,1.4,-1.3,2,0,0.2
		SELECT CAST(1.9 AS INTEGER), CAST(-1.9E0 AS INTEGER), CAST(' 12.9 ' AS INTEGER), CAST('1.25' AS DECIMAL(3,1)), CAST('1e-3' AS FLOAT) => 1,-1,12,1.2,0.001
		SELECT CAST('NaN' AS FLOAT) => !2620
		SELECT CAST('1_0' AS INTEGER) => !2620
		SELECT CAST(CAST(12 AS DECIMAL(5,0)) AS VARCHAR(9)), CAST(0.50 AS VARCHAR(9)), CAST(12 AS VARCHAR(2)), CAST(1.5E0 AS VARCHAR(22)), TO_CHAR(1.50) => 12.,.50,12,1.50000000000000E 000,1.5
		SELECT ABS(-2), ROUND(1.25, 1), FLOOR(1.5), CEILING(9.5), TRUNC(15, -1), GREATEST(1, 2.5), LEAST(1, NULL), ZEROIFNULL(NULL), NULLIFZERO(0) => 2,1.30,1.0,10.0,10,2.5,<nil>,0,<nil>
		CREATE TABLE dw.n (d DECIMAL(38,0), b BIGINT, f NUMBER, s DECIMAL(2,2))
		INSERT INTO dw.n VALUES (` + nines + `, 9223372036854775807, 1.5, -0.125)
		SELECT * FROM dw.n => ` + nines + `,9223372036854775807,1.5,-0.12
		INSERT INTO dw.n (s) VALUES (1) => !2616] Numeric overflow occurred during computation in column s of dw.n
		INSERT INTO dw.n (d, b) VALUES (1, 1)
		SELECT SUM(d) FROM dw.n => !2616
		SELECT SUM(b) FROM dw.n => !2616
		SELECT SUM(CAST(b AS DECIMAL(38,0))), SUM(s), TYPE(COUNT(*)), AVG(f), MAX(d MOD 1000) FROM dw.n => 9223372036854775808,-0.12,DECIMAL(18,0),1.5,999
		SELECT HASHAMP() + 1, COUNT(*) FROM dw.n WHERE HASHROW(b) = HASHROW(1) AND HASHAMP(HASHBUCKET(HASHROW('a'))) = HASHAMP(HASHBUCKET(HASHROW('A '))) => 16,1`)
}

func TestWholeConstantsAreValuesAndNotPositions(t *testing.T) {
	start(t, teradata.Options{}).session().check(`
		CREATE TABLE dw.t (a BYTEINT)
		INSERT INTO dw.t VALUES (100); INSERT INTO dw.t VALUES (127) => /
		SELECT 7, COUNT(*) FROM dw.t GROUP BY 1 => 7,2
		SELECT CAST(2 AS INTEGER) AS two, COUNT(*) FROM dw.t GROUP BY two ORDER BY two => 2,2
		SELECT DISTINCT 3 FROM dw.t => 3
		SELECT COUNT(*) OVER (PARTITION BY 5), ROW_NUMBER() OVER (ORDER BY 9, a DESC) FROM dw.t ORDER BY a => 2,2|2,1
		SELECT 100 * 100, a * 100, CASE WHEN a = 100 THEN a ELSE 100 END * 100, COALESCE(a, 1) + 100 FROM dw.t ORDER BY a => 10000,10000,10000,200|10000,12700,10000,227
		SELECT TYPE(CASE WHEN a = 1 THEN 1 ELSE 300 END), HASHBUCKET(HASHROW(a)) - HASHBUCKET(HASHROW(100)) FROM dw.t WHERE a = 100 => SMALLINT,0
		SELECT CASE WHEN a > 0 THEN 2147483647 ELSE 0 END + 1 FROM dw.t => !2616
		INSERT INTO dw.t SELECT CASE WHEN a > 0 THEN 128 ELSE 0 END FROM dw.t => !2616`)
}

func TestAnEmptyDictionaryViewIsCheckedAndCountedLikeAnyOther(t *testing.T) {
	const none = " FROM DBC.TablesV WHERE TableName = 'none'"
	start(t, teradata.Options{}).session().check(`
		SELECT TableName` + none + ` ORDER BY 1; SELECT 1 => /1
		SELECT n FROM (SELECT COUNT(*) AS n` + none + `) AS c => 0
		SELECT TableName` + none + ` UNION ALL SELECT InfoKey FROM DBC.DBCInfoV WHERE InfoKey = 'VERSION' => VERSION
		SELECT nope` + none + ` => !5628
		SELECT TableName` + none + ` AND COUNT(*) > 1 => !3569
		SELECT TableName` + none + ` GROUP BY TableKind => !3504
		CREATE TABLE dw.t (a VARCHAR(9), b INTEGER)
		SELECT TableName` + none + ` AND TableName = (SELECT a FROM dw.t GROUP BY b) => !3504`)
}

func TestText(t *testing.T) {
	start(t, teradata.Options{}).session().check(`
		CREATE TABLE dw.t (id INTEGER, u VARCHAR(3) CHARACTER SET UNICODE, l VARCHAR(3) NOT CASESPECIFIC, c CHAR(3))
		INSERT INTO dw.t VALUES (1, 'a', 'a', 'a'); INSERT INTO dw.t VALUES (2, 'a ', 'A', 'é'); INSERT INTO dw.t VALUES (3, 'A     ', '€', NULL) => //
		SELECT id, u || '.', c || '.' FROM dw.t ORDER BY id => 1,a.,a  .|2,a .,é  .|3,A  .,<nil>
		SELECT id FROM dw.t WHERE u = 'a  ' ORDER BY 1 => 1|2
		SELECT id FROM dw.t WHERE u LIKE 'a' => 1
		SELECT id FROM dw.t WHERE l = 'a' => 1
		SELECT id FROM dw.t WHERE l = 'a' (NOT CASESPECIFIC) ORDER BY id DESC => 2|1
		SELECT id FROM dw.t WHERE l (CASESPECIFIC) IN ('A' (NOT CS), 'x') => 2
		SELECT u, COUNT(*) FROM dw.t GROUP BY u HAVING u <> 'x' ORDER BY 2 => A  ,1|a,2
		SELECT TRIM(u) || '.' AS x, COUNT(*) FROM dw.t GROUP BY 1 ORDER BY x => A.,1|a.,2
		SELECT 'k', NULL, 5, COUNT(*) FROM dw.t GROUP BY 1, 2, 3 => k,<nil>,5,3
		SELECT COUNT(DISTINCT u), COUNT(DISTINCT l), COUNT(c) FROM dw.t => 2,2,2
		SELECT COUNT(*) FROM (SELECT DISTINCT u FROM dw.t) AS d => 2
		INSERT INTO dw.t (u) VALUES ('abcd') => !3996] Right truncation of string data in column u of dw.t.
		INSERT INTO dw.t (u) VALUES ('🙂🙂') => !3996
		INSERT INTO dw.t (l) VALUES ('東') => !6706
		INSERT INTO dw.t (id, u) VALUES (4, '🙂` + "\uFFFE" + `')
		SELECT u, CHARACTER_LENGTH(u), TRANSLATE_CHK('é' || u USING UNICODE_TO_LATIN) FROM dw.t WHERE id = 4 => 🙂` + "\uFFFD" + `,3,2
		UPDATE dw.t SET l = u => !6706
		SELECT SUBSTR('abcd', 2, 2), SUBSTR('abcd', 0, 2), SUBSTRING('abcd' FROM 3), SUBSTR('ab', 5), TRIM(LEADING '0' FROM '010'), POSITION('c' IN 'abc'), OREPLACE('aba', 'a', 'x') => bc,a,cd,,10,3,xbx
		SELECT FROM_BYTES('00ff'XB, 'base16'), BYTES(TO_BYTES('AAE=', 'base64m')), SUBSTR('0102'XB, 2, 1), CASE WHEN 'a%' LIKE 'a\%' ESCAPE '\' THEN 'y' END => 00FF,2,[2],y
		CREATE TABLE dw.loud (word VARCHAR(3) UPPERCASE)
		INSERT INTO dw.loud VALUES ('ab'); SELECT word, UpperCaseFlag FROM dw.loud, DBC.ColumnsV WHERE TableName = 'loud' => /AB,U
		CREATE TABLE dw.j (id INTEGER, doc JSON(20) CHARACTER SET UNICODE)
		INSERT INTO dw.j VALUES (1, '{"a": "é"}')
		INSERT INTO dw.j VALUES (2, '{') => !7548
		SELECT CAST(doc AS VARCHAR(20)) FROM dw.j => {"a": "é"}
		SELECT 1 FROM dw.j WHERE doc = doc => !5690
		SET SESSION CHARACTER SET UNICODE PASS THROUGH OFF
		INSERT INTO dw.t (u) VALUES ('🙂') => !6706
		INSERT INTO dw.t SELECT * FROM dw.t => !6706`)
}

func TestDatesAndTimes(t *testing.T) {
	now := func() time.Time { return time.Date(2026, 5, 6, 7, 8, 9, 123456789, time.UTC) }
	start(t, teradata.Options{Now: now}).session().check(`
		SELECT CURRENT_TIMESTAMP, CURRENT_TIMESTAMP(0), CURRENT_DATE, USER => 2026-05-06 07:08:09.123456+00:00,2026-05-06 07:08:09+00:00,2026-05-06,LOADER
		SELECT CAST('2026-03-08 02:30:00.123456+05:30' AS TIMESTAMP(6) WITH TIME ZONE), CAST('2026-03-08 02:30:00-00:30' AS TIMESTAMP(0) WITH TIME ZONE) => 2026-03-07 21:00:00.123456+00:00,2026-03-08 03:00:00+00:00
		SELECT CAST(TIMESTAMP '0001-01-01 00:00:00.5' AS VARCHAR(32)), CAST(DATE '9999-12-31' AS TIMESTAMP(6)), CAST('23:59:59.999999' AS TIME(6)), TIME '00:00:00' => 0001-01-01 00:00:00.5,9999-12-31 00:00:00.000000,23:59:59.999999,00:00:00
		SELECT CAST('2026-02-30' AS DATE) => !2665
		SELECT CAST('0000-01-01' AS DATE) => !2665
		SELECT DATE '9999-12-31' + 1 => !2665
		SELECT CAST('2026-01-01T00:00:00' AS TIMESTAMP(6)) => !6760
		SELECT CAST('2026-01-01 00:00:00.1234567' AS TIMESTAMP(6)) => !6760
		SELECT CAST(CURRENT_TIMESTAMP AS TIMESTAMP(0)) => !7454
		SELECT DATE '2026-03-01' - DATE '2026-02-01', CURRENT_DATE - 6, ADD_MONTHS(DATE '2026-01-31', 1), CURRENT_TIMESTAMP(0) - INTERVAL '1' DAY => 28,2026-04-30,2026-02-28,2026-05-05 07:08:09+00:00
		SELECT EXTRACT(YEAR FROM CURRENT_DATE), EXTRACT(SECOND FROM CURRENT_TIMESTAMP), EXTRACT(HOUR FROM TIME '10:00:00') => 2026,9.123456,10
		SELECT TO_CHAR(CURRENT_DATE, 'YYYYMMDD'), CAST('06/05/2026' AS DATE FORMAT 'DD/MM/YYYY'), CAST(CAST(CURRENT_DATE AS DATE FORMAT 'YYYY.MM') AS CHAR(7)) => 20260506,2026-05-06,2026.05
		CREATE TABLE dw.t (id INTEGER, made TIMESTAMP(0) DEFAULT CURRENT_TIMESTAMP(0), d DATE FORMAT 'YYYY-MM-DD' DEFAULT DATE '2020-01-01')
		INSERT INTO dw.t (id) VALUES (1)
		SELECT * FROM dw.t WHERE made > '2026-01-01 00:00:00' AND made >= DATE '2026-05-06' AND d BETWEEN '2019-01-01' AND CURRENT_DATE => 1,2026-05-06 07:08:09,2020-01-01
		UPDATE dw.t SET made = TIMESTAMP '2026-01-01 00:00:00.000000' => !7454`)
}

func TestQueriesAndChanges(t *testing.T) {
	start(t, teradata.Options{}).session().check(`
		CREATE TABLE dw.t (a INTEGER, "Größe $" VARCHAR(5), n INTEGER)
		CREATE TABLE dw.s (a INTEGER, b VARCHAR(5)) NO PRIMARY INDEX
		INS dw.t VALUES (1, 'x', 10); INS dw.t (2, 'y', 20); INS dw.t VALUES (3, 'y', NULL); INS dw.s VALUES (2, 'y '); INS dw.s VALUES (4, 'z'); SEL COUNT(*) FROM dw.t => /////3
		SELECT TOP 2 a FROM dw.t ORDER BY n => 3|1
		SELECT CASE WHEN a > 0 AND a NOT IN (SELECT a FROM dw.s) THEN 1 END FROM dw.t => !3771
		SELECT SUM(CASE WHEN (SELECT COUNT(*) FROM dw.s WHERE s.a = t.a) > 0 THEN 1 END) FROM dw.t => 1
		EXPLAIN DELETE FROM dw.absent => !3807
		SELECT a + 1 AS next_a FROM dw.t WHERE next_a > 3 => 4
		SELECT t.a, s.* FROM dw.t FULL OUTER JOIN dw.s ON dw.t.a = s.a ORDER BY 1 => <nil>,4,z|1,<nil>,<nil>|2,2,y |3,<nil>,<nil>
		SELECT x.a FROM dw.t AS x LEFT JOIN dw.s y ON x.a = y.a CROSS JOIN (SELECT 1 AS one) AS d WHERE y.a IS NOT NULL => 2
		SELECT a FROM dw.t WHERE (a, "GRÖßE $") IN (SELECT a, b FROM dw.s) => 2
		SELECT a FROM dw.t WHERE (a, "GRÖßE $") NOT IN (SELECT a, b FROM dw.s) ORDER BY a => 1|3
		SELECT a, (SELECT MAX(b) FROM dw.s WHERE s.a > t.a) FROM dw.t WHERE NOT EXISTS (SELECT * FROM dw.s WHERE b = t."Größe $") => 1,z
		SELECT t.a, s.b FROM dw.t LEFT JOIN dw.s ON t.a = s.a AND (t.n > 1 OR s.b IS NULL) ORDER BY 1 => 1,<nil>|2,y |3,<nil>
		SELECT (SELECT a FROM dw.s) => !3669
		SELECT a FROM dw.t QUALIFY ROW_NUMBER() OVER (PARTITION BY "Größe $" ORDER BY a DESC) = 1 ORDER BY a => 1|3
		SELECT SUM(a) OVER (ORDER BY a), SUM(a) OVER (ORDER BY a ROWS UNBOUNDED PRECEDING), COUNT(*) OVER () FROM dw.t ORDER BY a => 6,1,3|6,3,3|6,6,3
		SELECT 10 + SUM(CAST(1 AS BIGINT)) OVER (ROWS UNBOUNDED PRECEDING) FROM dw.t ORDER BY 1 => 11|12|13
		SELECT a FROM dw.t UNION ALL SELECT a FROM dw.s UNION ALL SELECT 9 FROM dw.s ORDER BY 1 DESC => 9|9|4|3|2|2|1
		SELECT a FROM dw.t UNION SELECT a FROM dw.s MINUS SELECT 1 FROM dw.s ORDER BY a => 2|3|4
		SELECT 'a' FROM dw.t UNION ALL SELECT 'bb' FROM dw.s => !3996
		WITH big (k) AS (SELECT a FROM dw.t WHERE a > 1) SELECT MIN(k) FROM big => 2
		UPDATE x FROM dw.t AS x, (SELECT a, b FROM dw.s) AS y SET n = x.n + y.a WHERE x.a = y.a
		UPDATE x FROM dw.t AS x, dw.s AS y SET n = y.a => !7547
		MERGE INTO dw.t AS x USING dw.s AS y ON x.a = y.a WHEN MATCHED THEN UPDATE SET n = n + 1 WHEN NOT MATCHED THEN INSERT (a, n) VALUES (y.a, 0)
		SELECT a, n FROM dw.t ORDER BY a => 1,10|2,23|3,<nil>|4,0
		DELETE x FROM dw.t AS x, dw.s AS y WHERE x.a = y.a AND y.b = 'z'
		DELETE FROM dw.t AS x WHERE EXISTS (SELECT 1 FROM dw.s AS y WHERE y.a = x.a)
		INSERT INTO dw.s SELECT a, 'new' FROM dw.t HASH BY RANDOM
		DELETE FROM dw.t ALL; SELECT a FROM dw.t; SELECT a FROM dw.s WHERE b = 'new' ORDER BY a => //1|3`)
}

func TestConstraints(t *testing.T) {
	start(t, teradata.Options{}).session().check(`
		CREATE TABLE dw.t (k VARCHAR(5) NOT NULL, u INTEGER, n INTEGER NOT NULL DEFAULT -1 CHECK (n < 9)) UNIQUE PRIMARY INDEX (k) UNIQUE INDEX (u)
		INSERT INTO dw.t VALUES ('a', 1, DEFAULT); INSERT INTO dw.t (k, u) VALUES ('A', 2) => /
		INSERT INTO dw.t VALUES ('a ', 3, 0) => !2801
		INSERT INTO dw.t VALUES ('b', 1, 0) => !2803
		UPDATE dw.t SET u = 5 => !2803
		UPDATE dw.t SET n = 9 => !5317
		INSERT INTO dw.t VALUES (NULL, 3, 0) => !3604] Cannot place a null value in a NOT NULL field: column k of dw.t
		INSERT INTO dw.t (u) VALUES (3) => !3811
		INSERT INTO dw.t VALUES ('c') => !3812
		SELECT * FROM dw.t ORDER BY u => a,1,-1|A,2,-1
		CREATE SET TABLE dw.s, NO FALLBACK, NO BEFORE JOURNAL (a INTEGER, d DATE) PRIMARY INDEX (a) PARTITION BY RANGE_N(d BETWEEN DATE '2020-01-01' AND DATE '2030-01-01' EACH INTERVAL '1' MONTH)
		INSERT INTO dw.s SELECT 1, DATE '2020-01-01' FROM dw.t => !2802
		CREATE TABLE dw.i (id INTEGER GENERATED BY DEFAULT AS IDENTITY (START WITH 5 INCREMENT BY 2 NO CYCLE), a INTEGER NOT NULL PRIMARY KEY)
		INSERT INTO dw.i (a) VALUES (1); INSERT INTO dw.i VALUES (100, 2); INSERT INTO dw.i VALUES (NULL, 3); SELECT id FROM dw.i ORDER BY a => ///5|100|7
		INSERT INTO dw.i (a) VALUES (1) => !2801
		DROP TABLE dw.i
		CREATE TABLE dw.c (a INTEGER COMPRESS (1)) => !3623
		CREATE TABLE dw.c (a INTEGER, b VARCHAR(2) COMPRESS ('a', 'a ')) => !3623
		CREATE TABLE dw.c (a INTEGER, b VARCHAR(2) COMPRESS ('abc')) => !3996
		CREATE TABLE dw.c (a INTEGER, b DECIMAL(4,2) COMPRESS (0.00, -9.99), c DATE COMPRESS, d VARCHAR(3) COMPRESS ('a', 'A'))
		CREATE TABLE dw.w (a VARCHAR(32001) CHARACTER SET UNICODE) => !3706
		CREATE TABLE dw.w (` + columns(17, "VARCHAR(64000)") + `) => !3933
		CREATE TABLE dw.w (` + columns(2049, "BYTEINT") + `) => !3919`)
}

func columns(count int, typ string) string {
	list := make([]string, count)
	for i := range list {
		list[i] = fmt.Sprintf("c%d %s", i, typ)
	}
	return strings.Join(list, ", ")
}

func TestDefinitionsLastAndShowInTheDictionary(t *testing.T) {
	s := start(t, teradata.Options{})
	s.session().check(`
		CREATE SET TABLE dw.Orders (id DECIMAL(10,0) NOT NULL, note VARCHAR(2) CHARACTER SET UNICODE, n DECIMAL(3,1)) UNIQUE PRIMARY INDEX (id)
		INSERT INTO dw.orders VALUES (1, 'ab', 1.5)
		ALTER TABLE dw.orders ADD note VARCHAR(9) CHARACTER SET UNICODE, ADD made TIMESTAMP(3) WITH TIME ZONE, ADD o VARCHAR(3) NOT NULL DEFAULT 'etl', ADD n DECIMAL(4,1)
		ALTER TABLE dw.orders ADD note VARCHAR(3) => !3558
		ALTER TABLE dw.orders ADD id DECIMAL(12,0) => !3558
		ALTER TABLE dw.orders ADD n DECIMAL(5,1) => !3558
		ALTER TABLE dw.orders ADD m INTEGER NOT NULL => !3559
		ALTER TABLE dw.orders DROP id => !3557
		ALTER TABLE dw.orders DROP n
		CREATE TABLE dw.spare AS dw.orders WITH DATA
		RENAME TABLE dw.spare TO dw.copied
		CREATE VOLATILE TABLE v AS (SELECT o.id, COUNT(*) AS n FROM dw.orders o GROUP BY 1) WITH DATA PRIMARY INDEX (id) ON COMMIT PRESERVE ROWS
		CREATE MULTISET VOLATILE TABLE gone AS (SELECT id FROM v) WITH DATA
		SELECT * FROM v; SELECT * FROM gone => 1,1/
		REPLACE VIEW dw.seen AS LOCKING ROW FOR ACCESS SELECT id, note AS remark FROM dw.orders
		CREATE PROCEDURE dw.note(IN what VARCHAR(9)) BEGIN UPDATE dw.orders SET note = CASE WHEN id = 1 THEN :what END; DELETE FROM dw.copied WHERE note = what; END
		COLLECT STATISTICS COLUMN (id, note), COLUMN (o) ON dw.orders
		COLLECT STATISTICS COLUMN (nope) ON dw.orders => !5628
		DROP DATABASE dw => !3552`)
	s.restart()
	s.session().check(`
		SELECT * FROM v => !3807
		CALL dw.note('longer')
		SELECT * FROM dw.seen; SELECT * FROM dw.copied => 1,longer/1,ab,<nil>,etl
		INSERT INTO dw.copied (id) VALUES (1) => !2801
		SELECT TableName, TableKind, CheckOpt FROM DBC.TablesV WHERE DatabaseName = 'dw' ORDER BY 1 => copied,T,N|note,P,N|Orders,T,N|seen,V,N
		SELECT COUNT(*) FROM DBC.TablesV WHERE TableName = 'orders' => 0
		SELECT TableName FROM DBC.TablesV WHERE TableName LIKE 'co_i%' OR TableName LIKE 'Or!_%' ESCAPE '!' => copied
		SELECT COUNT(*) FROM DBC.TablesV WHERE TableName = 'nope' OR TableKind = 'V' => 1
		SELECT ColumnName, ColumnType, ColumnLength, DecimalTotalDigits, DecimalFractionalDigits, Nullable, CharType, UpperCaseFlag, DefaultValue FROM DBC.ColumnsV WHERE DatabaseName = 'DW' (NOT CASESPECIFIC) AND TableName = 'orders' (NOT CASESPECIFIC) ORDER BY ColumnId => id,D ,8,10,0,N,0,N,<nil>|note,CV,18,<nil>,<nil>,Y,2,C,<nil>|made,SZ,12,<nil>,3,Y,0,N,<nil>|o,CV,3,<nil>,<nil>,N,1,C,'etl'
		SELECT IndexNumber, IndexType, UniqueFlag, ColumnName FROM DBC.IndicesV AS i WHERE i.TableName IN ('copied', 'copied') => 1,P,Y,id
		SELECT PermSpace FROM DBC.DatabasesV WHERE DatabaseName = 'dw'; SELECT COUNT(*) FROM DBC.SessionInfoV WHERE SessionNo = SESSION => 1e+09/1
		DROP TABLE dw.seen => !3853
		DROP VIEW dw.seen
		DATABASE dw
		REPLACE VIEW circle AS SELECT id FROM orders
		REPLACE VIEW circle AS SELECT id FROM circle
		SELECT * FROM circle => !3710`)
}

func TestQueryLogAppearsAfterItsDelay(t *testing.T) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	c := start(t, teradata.Options{Now: func() time.Time { return now }}).session()
	const logged = `SELECT COUNT(*), MAX(ErrorCode), MIN(StartTime) FROM DBC.QryLogV WHERE QueryBand LIKE '%;run=r1;%' AND AMPCPUTime + ParserCPUTime > 0`
	c.check(`
		SET QUERY_BAND = 'no pairs' FOR SESSION => !3706
		SET QUERY_BAND = 'app=x;run=r1;' FOR SESSION
		SELECT 1 / 0 => !2618
		SET QUERY_BAND = NONE FOR SESSION`)
	c.expect(logged, "0,<nil>,<nil>")
	now = now.Add(10 * time.Minute)
	c.expect(logged, "2,2618,2026-01-01 00:00:00.000000")
}

func TestHashRowIsBlind(t *testing.T) {
	same := func(a, b string) string {
		return fmt.Sprintf("SELECT COUNT(*) FROM dw.t WHERE HASHROW(%s) = HASHROW(%s)", a, b)
	}
	c := start(t, teradata.Options{}).session()
	c.check(`
		CREATE TABLE dw.t (n INTEGER, d DATE, doc CLOB)
		INSERT INTO dw.t (n) VALUES (-7)
		SELECT HASHROW(NULL), HASHROW(0), HASHROW(0.00), HASHROW(0E0), HASHROW(''), HASHROW(' ', d), HASHBUCKET(HASHROW()), HASHBUCKET() FROM dw.t => ` + strings.Repeat("[0 0 0 0],", 6) + `1048575,1048575
		SELECT HASHROW(doc) FROM dw.t => !5690
		SELECT HASHROW(1` + strings.Repeat(", 1", 50) + `) => !3706
		SELECT CHAR2HEXINT('aé🙂'), CHAR2HEXINT(CAST('aé' AS CHAR(3) CHARACTER SET LATIN)), CHAR2HEXINT(''), CHAR2HEXINT(TRIM(d)) FROM dw.t => 006100E9D83DDE42,61E920,,<nil>`)
	for _, pair := range [][2]string{{"'é'", "'É  '"}, {"1, 2", "2, 1"}, {"n", "CAST(n AS DECIMAL(38,0))"}, {"-1.5", "CAST(-1.5 AS DECIMAL(30,1))"}, {"n, d", "n"}} {
		c.expect(same(pair[0], pair[1]), "1")
	}
	for _, pair := range [][2]string{{"'a'", "' a'"}, {"1, 1", "2, 2"}, {"1, 3", "2, 2"}, {"n", "7"}, {"1", "1.0"}, {"d", "DATE '1970-01-01'"}} {
		c.expect(same(pair[0], pair[1]), "0")
	}
}

func TestIntervals(t *testing.T) {
	start(t, teradata.Options{}).session().check(`
		SELECT TIMESTAMP '2026-01-01 00:00:00' - INTERVAL '0.000001' SECOND, DATE '2026-01-01' - 1, INTERVAL '1-02' YEAR TO MONTH + DATE '2026-01-01' => 2025-12-31 23:59:59.999999,2025-12-31,2027-03-01
		SELECT TIME '00:10:00' + INTERVAL -'01:30' HOUR TO MINUTE, DATE '2026-01-01' + 2 * INTERVAL '3' DAY => 22:40:00,2026-01-07
		SELECT DATE '2026-01-31' + INTERVAL '1' MONTH => !2665
		SELECT DATE '2026-01-31' + INTERVAL '1' HOUR => !5407
		SELECT INTERVAL '10000' DAY => !3706
		SELECT INTERVAL '1:60' HOUR TO MINUTE => !3706
		CREATE TABLE dw.t (id INTEGER, wait INTERVAL DAY(2) TO SECOND(3) DEFAULT INTERVAL '90' MINUTE)
		INSERT INTO dw.t (id) VALUES (1); INSERT INTO dw.t VALUES (2, INTERVAL -'3 04:05:06.7891' DAY TO SECOND) => /
		INSERT INTO dw.t VALUES (3, INTERVAL '100' DAY) => !7453
		INSERT INTO dw.t VALUES (3, INTERVAL '1' MONTH) => !3532
		SELECT wait FROM dw.t WHERE wait < INTERVAL '2' HOUR ORDER BY 1 => -3 04:05:06.789|0 01:30:00.000
		SELECT ColumnType, DecimalTotalDigits, DecimalFractionalDigits FROM DBC.ColumnsV WHERE ColumnName = 'wait' => DS,2,3`)
}

func TestWindowsAndDerivedTables(t *testing.T) {
	start(t, teradata.Options{}).session().check(`
		CREATE TABLE dw.t (k VARCHAR(3), n INTEGER)
		INS dw.t ('a', 1); INS dw.t ('a ', 2); INS dw.t ('b', 5) => //
		CREATE MULTISET TABLE dw.w AS (SELECT k, MIN(n) OVER (PARTITION BY k) AS low, MAX(n) OVER (PARTITION BY k) AS high, COUNT(*) OVER (PARTITION BY k) AS copies FROM dw.t QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY n) = 1) WITH DATA PRIMARY INDEX (k)
		CREATE MULTISET TABLE dw.e AS (SELECT * FROM dw.w) WITH NO DATA NO PRIMARY INDEX
		SELECT w.* FROM dw.w FULL JOIN (SELECT k FROM dw.e) AS e ON w.k = e.k ORDER BY 1 => a,1,2,2|b,5,5,1
		SELECT CAST(1 AS BYTEINT) FROM dw.w UNION ALL SELECT 100 * n FROM dw.t => !2616
		SELECT 1 FROM dw.w WHERE low = 1 UNION ALL SELECT 2.7 FROM dw.w WHERE low = 1 ORDER BY 1 => 1|2
		COLLECT SUMMARY STATISTICS ON dw.e
		COLLECT SUMMARY STATISTICS COLUMN (k) ON dw.e => !3707
		EXPLAIN UPDATE dw.t SET n = nope => !5628
		EXPLAIN DELETE FROM dw.t; SELECT 1 => The local Teradata accepts the request, and has no plan to show.
		SELECT COUNT(*) FROM dw.t => 3
		SELECT 1` + strings.Repeat(", 1", 2048) + ` => !3919`)
}

func TestDictionaryFollowsDefinitions(t *testing.T) {
	for _, statisticsAlter := range []bool{false, true} {
		now := time.Date(2026, 1, 1, 0, 0, 0, 5e8, time.UTC)
		c := start(t, teradata.Options{Now: func() time.Time { return now }, Unsettled: teradata.Unsettled{StatisticsAlter: statisticsAlter}}).session()
		after := func(script string, version, second int) {
			t.Helper()
			c.run(script)
			c.expect("SELECT Version, CreateTimeStamp, LastAlterTimeStamp FROM DBC.TablesV", fmt.Sprintf("%d,2026-01-01 00:00:00,2026-01-01 00:00:%02d", version, second))
			now = now.Add(time.Second)
		}
		after("CREATE TABLE dw.t (id INTEGER, n DECIMAL(4,2) COMPRESS (0.00, -1) CHECK (n < 9), gone DATE CHECK (gone IS NULL), CONSTRAINT sane CHECK (id > n))", 1, 0)
		after("INSERT INTO dw.t VALUES (5, 1, NULL)", 1, 0)
		after("ALTER TABLE dw.t ADD a CHAR(2) NOT NULL DEFAULT 'x', ADD b DATE FORMAT 'YYYY-MM-DD', DROP gone, ADD n NOT NULL, ADD CHECK (id < 99)", 2, 2)
		after("ALTER TABLE dw.t RENAME b TO c; RENAME TABLE dw.t TO dw.u", 4, 3)
		after("COLLECT STATISTICS COLUMN (id) ON dw.u", 4, map[bool]int{false: 3, true: 4}[statisticsAlter])
		c.check(`
			SELECT ColumnName, Nullable, ColumnFormat, ColumnConstraint, CompressValueList FROM DBC.ColumnsV ORDER BY ColumnId => id,Y,-(10)9,<nil>,<nil>|n,N,---.99,CHECK ( n < 9 ),(0.00,-1)|a,N,X(2),<nil>,<nil>|c,Y,YYYY-MM-DD,<nil>,<nil>
			SELECT ConstraintName, ConstraintText FROM DBC.Table_LevelConstraintsV ORDER BY 1 => <nil>,CHECK ( id < 99 )|sane,CONSTRAINT sane CHECK ( id > n )
			ALTER TABLE dw.u ADD CHECK (id < 0) => !5317
			UPDATE dw.u SET n = 6 => !5317
			ALTER TABLE dw.u DROP CONSTRAINT sane
			UPDATE dw.u SET n = 6; SELECT * FROM dw.u => /5,6.00,x ,<nil>`)
	}
}

func TestTextHoldsFifteenDigitsOfAFloat(t *testing.T) {
	c := start(t, teradata.Options{}).session()
	c.check(`
		SELECT 3.0000000000000004E-01 => !3706
		SELECT 0.00123456789012345E0, CAST('3.0000000000000004E-01' AS FLOAT), CAST('0.30000000000000004' AS FLOAT) => 0.00123456789012345,0.3,0.3`)
	c.expect("SELECT ?", "0.30000000000000004", 0.30000000000000004)
}

func TestLatinIsTranslatedToMeetUnicode(t *testing.T) {
	start(t, teradata.Options{}).session().check(`
		CREATE TABLE dw.t (l VARCHAR(3), u VARCHAR(3) CHARACTER SET UNICODE)
		INSERT INTO dw.t VALUES ('é', 'é'); SELECT COUNT(*) FROM dw.t WHERE l = u => /1
		UPDATE dw.t SET l = TRANSLATE('a東' USING UNICODE_TO_LATIN WITH ERROR)
		SELECT COUNT(*) FROM dw.t WHERE l = u => !6706
		UPDATE dw.t SET u = l => !6706
		SELECT COUNT(*) FROM dw.t WHERE l = 'a' OR l = TRANSLATE(u USING UNICODE_TO_LATIN) => 0
		SELECT CHAR2HEXINT(l), TRANSLATE_CHK(l USING LATIN_TO_UNICODE) FROM dw.t => 611A,2`)
}
