package config

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// loadFiles loads main.yaml from a folder whose name looks like a pattern.
func loadFiles(t *testing.T, files map[string]string) (*Config, error) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "[x]")
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Load(filepath.Join(dir, "main.yaml"), func(name string) (string, bool) {
		value, set := map[string]string{"DB": "prod", "EMPTY": ""}[name]
		return value, set
	})
}

func TestDefaultsAndIncludedFilesGiveWhatOneFileWould(t *testing.T) {
	got, err := loadFiles(t, map[string]string{
		"main.yaml": `tables:
  - {name: a, source: s.p.a, target: "${DB:-dev}.a", cursor: null, exclude: null}
include: [more/*.yaml, "*.yaml", more/b.yaml]
defaults: {key: id, cursor: at, exclude: ssn, stale_after: 2h}`,
		"more/b.yaml": `defaults: {Cursor: seq, exclude: [pin]}
tables:
  - {name: b, query_file: b.sql, target: "${UNSET:-dev}.b", exclude: note, after: c}`,
		"more/b.sql":      "SELECT 1${UNSET:-}",
		"more/c.yaml":     `tables: [{name: c, source: s.p.c, target: "${EMPTY:-dev}.c", key: [x, y], stale_after: 5m}]`,
		"more/empty.yaml": "# none yet",
		"more/._b.yaml":   "\x00\x05\x16\x07",
		"more/.#b.yaml":   "me@host.1",
	})
	if err != nil {
		t.Fatal(err)
	}
	want := mustParse(t, `tables:
  - {name: a, source: s.p.a, target: prod.a, key: id, exclude: ssn, stale_after: 2h}
  - {name: b, query: SELECT 1, target: dev.b, key: id, cursor: seq, exclude: [ssn, pin, note], after: c, stale_after: 2h}
  - {name: c, source: s.p.c, target: dev.c, key: [x, y], cursor: at, exclude: ssn, stale_after: 5m}`)
	want.Tables[0].Defaulted = Defaulted{Settings: []string{"key", "stale_after"}, Exclude: []Identifier{"SSN"}}
	want.Tables[1].Defaulted = Defaulted{Settings: []string{"cursor", "key", "stale_after"}, Exclude: []Identifier{"SSN", "PIN"}}
	want.Tables[2].Defaulted = Defaulted{Settings: []string{"cursor"}, Exclude: []Identifier{"SSN"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if own, shared := got.StaleAfterOf(got.Tables[2]), got.StaleAfterOf(Table{}); own != 5*time.Minute || shared != got.StaleAfter {
		t.Errorf("tables are stale after %v and %v", own, shared)
	}
}

func TestMistakesArePlacedInTheirOwnFiles(t *testing.T) {
	const main, table = "include: b.yaml\n", "tables:\n  - name: b\n    source: s.p.b\n    target: dw.b\n    key: id\n"
	for _, c := range []struct{ main, included, want string }{
		{main, table + "    curser: x", `b.yaml:6: .*did you mean "cursor"\?$`},
		{main, table + "    watermark: x", `b.yaml:6: .*did you mean "cursor"\?$`},
		{main, table + "    colour: x", `b.yaml:6: .*; docs/configuration.md lists the settings[^\n]*$`},
		{main, table + "    key: x", `b.yaml:6: .*already set on line 5;`},
		{main, table + "\tcursor: x", `b.yaml:6: `},
		{main, table + "concurrency: 2", `b.yaml:6: .*belongs at the top level of the main file$`},
		{main + table, table, `b.yaml:2: .*line 3 of .*main.yaml has the same name`},
		{main + "defaults:\n  duplicates: latest", table, `main.yaml:3: table "b": .*add a cursor$`},
		{main + "defaults:\n  target: dw.x", table, `main.yaml:3: defaults has no setting "target"; it belongs in a table$`},
		{main + "defaults:\n  key: []", table, `main.yaml:3: key is an empty list`},
		{main + "host: x", table, `main.yaml:2: .*belongs under "teradata:"$`},
		{"include: tables/*.yaml", table, `main.yaml:1: include: no file matches`},
		{"include: '**/b.yaml'", table, `main.yaml:1: .*is not a pattern`},
		{"include: .", table, `main.yaml:1: include: .*is a directory; .*as in tables/\*.yaml$`},
		{`include: tables\*.yaml`, table, `main.yaml:1: .*put / between folders`},
		{"include: a.yaml, b.yaml", table, `main.yaml:1: .*several patterns as a list`},
		{"include: *.yaml", table, `main.yaml:1: .*read as an alias; quote it`},
		{"include: [${DB:-dev}/*.yaml]", table, `main.yaml:1: .*quote a value that holds a variable`},
		{main, "tables:\n  - {name: 'b', target: ${DB:-dev}.b}", `b.yaml:2: .*quote a value that holds a variable`},
		{main, "tables:\n  - {target: '${DB}.b' name: b}", `b.yaml:2: .*check the indentation`},
		{main, "# Sales\n- name: b", `b.yaml:2: .*put "tables:" on a line above it$`},
		{main, table + "    where: region = '${ DB:-eu }'", `b.yaml:6: .*a space comes before the variable's name`},
		{main, table + "    cursor: ${A:-${B}}", `b.yaml:6: .*no brace in the fallback`},
	} {
		_, err := loadFiles(t, map[string]string{"main.yaml": c.main, "b.yaml": c.included})
		if err == nil || !regexp.MustCompile(`^[^\n]*`+c.want).MatchString(err.Error()) {
			t.Errorf("%q with %q: got %v, want %s", c.main, c.included, err, c.want)
		}
	}
}
