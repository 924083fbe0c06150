package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

const orders = "tables:\n  - name: orders\n    source: shop.public.Orders\n    target: dw.orders\n    key: id\n"

const everything = `
x-usual: &usual {Deletes: KEEP, cursor: updated_at, max_deletes: 2.5 %}
snowflake: {account: org-acct, user: loader, role: etl, warehouse: big, stage: 'a.b."c d"'}
teradata: {host: "${HOST}", logmech: ldap, sslmode: verify-ca, sslca: /opt/ca.pem, work_database: Work, nos: no, authorization: auth}
window:
  start: 22:00
  end: 2:00
  zone: America/New_York
prices: {snowflake_credit: 2, teradata_cpu_hour: 1.5}
concurrency: 020
stale_after: 90m
hide_keys: True
tables:
  - <<: *usual
    name: Dims
    source: SHOP.PUBLIC."Order ""Lines"""
    target: dw."my.dims"
    key: ['"Key"', b]
    cursor:
    max_deletes: 50
  - <<: [*usual]
    name: facts
    query: |
      SELECT '$${HOST}', $${"a": 1}$$ FROM t; -- done
    target: dw.facts
    key: id
    surrogate_key: sk
    surrogate_keys: preserve
    keep_where: id < 0
    duplicates: latest
    schema_changes: freeze
    load: FastLoad
    batch_rows: 1_000_000
    primary_index: region
    after: [dims, DIMS]
    exclude: ssn
    masked: [email, '"Phone"']
    rename: {note: remark}
    set: {origin: "'sf'", gone: NULL}
    checks: id > 0
    post_apply: ["DELETE FROM x WHERE id IN (SELECT id FROM {changed_keys});"]
    cost_center: 007
    warehouse: own
    wave: 2
`

func env(name string) (string, bool) {
	value, ok := map[string]string{"HOST": "td: {a: ${B}}", "BIG": strings.Repeat("x", 1<<16)}[name]
	return value, ok
}

func mustParse(t *testing.T, text string) *Config {
	t.Helper()
	config, err := Parse("snowferry.yaml", []byte(text), env)
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func TestEverySettingIsRead(t *testing.T) {
	want := &Config{
		Snowflake: Snowflake{"org-acct", "loader", "ETL", "BIG", SourceName{"A", "B", "c d"}, ""},
		Teradata:  Teradata{"td: {a: ${B}}", "LDAP", "VERIFY-CA", "/opt/ca.pem", "Work", false, "auth", false},
		Window:    &Window{"22:00", "02:00", "America/New_York"},
		Prices:    listPrices, Concurrency: 20, StaleAfter: 90 * time.Minute, HideKeys: true,
		Tables: []Table{{
			Name: "Dims", Source: SourceName{"SHOP", "PUBLIC", `Order "Lines"`}, Target: TargetName{"dw", "my.dims"},
			Key: []Identifier{"Key", "B"}, SurrogateKeys: RenewKeys, Deletes: KeepDeletes, MaxDeletes: 50,
			Duplicates: FailOnDuplicates, SchemaChanges: EvolveSchema, HiddenRows: StopAtHiddenRows, Load: LoadAuto, BatchRows: 5_000_000, Warehouse: "BIG",
		}, {
			Name: "facts", Query: `SELECT '${HOST}', $${"a": 1}$$ FROM t`, Target: TargetName{"dw", "facts"},
			Key: []Identifier{"ID"}, Cursor: "UPDATED_AT", SurrogateKey: "sk", SurrogateKeys: PreserveKeys,
			Deletes: KeepDeletes, MaxDeletes: 2.5, KeepWhere: "id < 0", Duplicates: LatestDuplicate,
			SchemaChanges: FreezeSchema, HiddenRows: StopAtHiddenRows, Load: LoadFastLoad, BatchRows: 1_000_000, PrimaryIndex: []Identifier{"REGION"},
			After: []string{"Dims"}, Exclude: []Identifier{"SSN"}, Rename: []Rename{{"NOTE", "remark"}},
			Set: []Assignment{{"origin", "'sf'"}, {"gone", "NULL"}}, Checks: []string{"id > 0"},
			PostApply:  []string{"DELETE FROM x WHERE id IN (SELECT id FROM {changed_keys})"},
			CostCenter: "007", Warehouse: "OWN", Wave: 2, Masked: []Identifier{"EMAIL", "Phone"},
		}},
	}
	want.Prices.SnowflakeCredit, want.Prices.TeradataCPUHour = 2, 1.5
	if diff := cmp.Diff(want, mustParse(t, everything)); diff != "" {
		t.Error(diff)
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	crlf := strings.ReplaceAll(orders, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(orders)
	for name, text := range map[string]string{
		"BOM and CRLF": "\ufeff# nightly\r\n" + crlf, "UTF-16LE": little, "UTF-16BE": big,
		"markers": "---\n" + orders + "---\n", "nulls": "snowflake:\nwindow: ~\n" + orders,
		"JSON": "{\n\t\"tables\": [{\"name\": \"orders\", \"source\": \"SHOP.PUBLIC.ORDERS\", \"target\": \"dw.orders\", \"key\": [\"ID\"]}]}",
	} {
		if diff := cmp.Diff(mustParse(t, orders), mustParse(t, text)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestMistakes(t *testing.T) {
	second := orders + "  - source: a.b.c\n    key: id\n"
	bomb := "x-0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 10; i++ {
		bomb += fmt.Sprintf("x-%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 8))
	}
	for _, c := range []struct{ text, want string }{
		{"", `:1: .*no tables`},
		{"hello", `:1: .*name: value`},
		{orders + "    curser: x\n", `:6: .*"curser"; did you mean "cursor"`},
		{strings.Replace(orders, "target", "traget", 1), `:4: .*did you mean "target"`},
		{strings.Replace(orders, "    key: id\n", "", 1), `:2: .*needs "key"`},
		{strings.Replace(orders, "key: id", "key: []", 1), `:5: key is an empty list`},
		{strings.Replace(orders, "key: id", "key: a, b", 1), `:5: .*\[a, b\]`},
		{strings.Replace(orders, "key: id", "key: [id, ID]", 1), `:5: .*ID twice`},
		{strings.Replace(orders, "shop.", "", 1), `:3: .*DATABASE.SCHEMA.NAME`},
		{strings.Replace(orders, "source:", "x-source:", 1), `:2: .*add source, query or query_file`},
		{orders + "\tcursor: x\n", `:6: .*tab`},
		{"tables:\n\t- name: x\n", `:2: .*tab`},
		{orders + "    cursor: a: b\n", `:6: not valid YAML`},
		{orders + "    KEY: x\n", `:6: .*already set on line 5`},
		{orders + "---\na: 1\n", `:6: a second YAML document`},
		{orders + "    cursor: !Ref x\n", `:6: YAML tags`},
		{orders + "    cost_center: caf\xe9\n", `:6: .*save the file as UTF-8`},
		{orders + "    cursor: ${NOPE}\n", `:6: .*NOPE is not set`},
		{orders + "    cursor: ${HOST-x}\n", `:6: .*form \$\{NAME\}`},
		{orders + "    cursor: [a]\n", `:6: .*one value`},
		{orders + "    deletes: miror\n", `:6: .*did you mean "mirror"`},
		{orders + "    max_deletes: NaN\n", `:6: .*percentage`},
		{orders + "    batch_rows: 0\n", `:6: .*from 1 to`},
		{orders + "    query: SELECT 1\n", `:6: .*both source and query`},
		{orders + "    duplicates: latest\n", `:6: .*add a cursor`},
		{orders + "    surrogate_keys: preserve\n", `:6: .*add surrogate_key`},
		{orders + "    exclude: ID\n", `:6: .*ID is excluded, but key`},
		{orders + "    surrogate_key: Id\n", `:6: .*ID and surrogate_key`},
		{orders + "    rename: {a: x, b: X}\n", `:6: .*A and source column B`},
		{orders + "    rename: {a: x}\n    set: {X: 1}\n", `:7: .*A and set`},
		{orders + "    checks: a; b\n", `:6: .*semicolon`},
		{orders + "    after: ordres\n", `:6: .*did you mean "orders"`},
		{orders + "    after: b\n  - {name: b, source: a.b.c, target: a.b, key: a, after: orders}\n", `:6: .*orders -> b -> orders`},
		{orders + "    load: nos\nteradata: {nos: false}\n", `:6: .*nos: false`},
		{second + "    name: ORDERS\n    target: a.b\n", `:8: .*same name`},
		{second + "    name: b\n    target: DW.ORDERS\n", `:9: .*also the target of table "orders"`},
		{second + "    name: b\n    target: Snowferry.SF_x\n", `:9: .*snowferry's own`},
		{second + "    name: \"a\\nb\"\n    target: a.b\n", `:8: .*control character`},
		{second + "    name: " + strings.Repeat("é", 129) + "\n    target: a.b\n", `:8: .*128 characters`},
		{orders + "window: {start: 1:00, end: 2:00, zone: Local}\n", `:6: .*not a time zone`},
		{orders + "window: {start: 24:00, end: 0:00, zone: UTC}\n", `:6: .*starts and ends`},
		{orders + "concurrency: 101\n", `:6: .*1 to 100`},
		{orders + "prices: {transfer_gb: -1}\n", `:6: .*not negative`},
		{orders + "teradata: {password: hunter2}\n", `:6: .*Secrets Manager`},
		{orders + "teradata: {password:hunter2}\n", `:6: .*Secrets Manager`},
		{"tables: [" + strings.Repeat("{},", MaxTables+1) + "]", `:1: .*keep to 1000`},
		{strings.Repeat("#", maxFileBytes+1), `:1: .*4 MiB`},
		{"x-a: " + strings.Repeat("[", 50) + strings.Repeat("]", 50), `:1: .*nested`},
		{"x-a: &a [*a]", `:1: .*contains itself`},
		{bomb, `:\d+: .*aliases are written out`},
		{orders + "    cost_center: " + strings.Repeat("${BIG}", 300), `:6: .*16 MiB`},
	} {
		_, err := Parse("snowferry.yaml", []byte(c.text), env)
		want := regexp.MustCompile(`^snowferry\.yaml` + c.want + `.*$`)
		if err == nil || !want.MatchString(err.Error()) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.200q:\ngot  %v\nwant one line like %s", c.text, err, c.want)
		}
	}
}

func TestSeveralMistakesComeInLineOrder(t *testing.T) {
	_, err := Parse("f", []byte(orders+"    after: nope\n    load: x\nconcurrency: x\n"), nil)
	if err == nil || !regexp.MustCompile(`^f:6: .*\nf:7: .*\nf:8: .*$`).MatchString(err.Error()) {
		t.Errorf("got %v", err)
	}
}

func TestLoadReadsQueryFilesBesideTheConfiguration(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "snowferry.yaml")
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := Load(path, env); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("missing configuration: %v", err)
	}
	write("snowferry.yaml", "teradata:\n")
	if got, err := LoadSettings(path, env); err != nil || !cmp.Equal(got, Default()) {
		t.Errorf("settings alone: %+v, %v", got, err)
	}
	write("snowferry.yaml", strings.Replace(orders, "source: shop.public.Orders", "query_file: q.sql", 1))
	if _, err := Load(path, env); err == nil || !strings.HasPrefix(err.Error(), path+":3: query_file q.sql: there is no file") {
		t.Errorf("missing query file: %v", err)
	}
	write("q.sql", "\ufeff-- it's mine\r\nSELECT '${HOST}';\r\n")
	got, err := Load(path, env)
	if err != nil || got.Tables[0].Query != "-- it's mine\r\nSELECT 'td: {a: ${B}}'" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestSelect(t *testing.T) {
	config := &Config{Tables: []Table{{Name: "orders", Wave: 1}, {Name: "Items", Wave: 2}, {Name: "stock", Wave: 1}}}
	for _, c := range []struct {
		names []string
		wave  int
		want  string
	}{
		{nil, 0, "orders Items stock"},
		{nil, 1, "orders stock"},
		{[]string{"STOCK", "items", "stock"}, 0, "Items stock"},
		{[]string{"ordres"}, 0, `no table is named "ordres"; did you mean "orders"?`},
		{[]string{"items"}, 1, `table "Items" is not in wave 1; leave out the name or the wave`},
		{nil, 3, `no table is in wave 3; give some tables "wave: 3"`},
	} {
		tables, err := config.Select(c.names, c.wave)
		var got []string
		for _, table := range tables {
			got = append(got, table.Name)
		}
		if err != nil {
			got = append(got, err.Error())
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("Select(%q, %d) = %q, want %s", c.names, c.wave, got, c.want)
		}
	}
}

// FuzzParse expects either located one-line problems, or a Config that survives publishing.
func FuzzParse(f *testing.F) {
	f.Add([]byte(orders))
	f.Add([]byte(everything))
	f.Add([]byte(star))
	f.Add([]byte(strings.Replace(orders, "source", "query_file", 1)))
	f.Fuzz(func(t *testing.T, text []byte) {
		r := newReader("f", env, true)
		r.readFile = func(string) ([]byte, error) { return []byte("SELECT 1"), nil }
		config, err := r.parse(text)
		if err != nil {
			if !regexp.MustCompile(`^(f:[1-9]\d*: .+\n)+$`).MatchString(err.Error() + "\n") {
				t.Fatalf("problems without a place: %v", err)
			}
			return
		}
		published, err := json.Marshal(config)
		var back *Config
		if err := errors.Join(err, json.Unmarshal(published, &back)); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(config, back); diff != "" {
			t.Fatal(diff)
		}
	})
}
