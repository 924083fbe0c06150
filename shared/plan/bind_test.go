package plan

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"snowferry/shared/column"
	"snowferry/shared/config"
)

// underDefaults gives the facts of a first load, whose source has ID and the further columns, as a function reads them from the stored configuration.
func underDefaults(t *testing.T, defaults, own string, columns ...config.Identifier) Facts {
	t.Helper()
	text := "defaults: {" + defaults + "}\ntables: [{name: orders, source: SHOP.PUBLIC.orders, target: dw.orders, key: id, " + own + "}]"
	cfg, err := config.Parse("snowferry.yaml", []byte(text), nil)
	if err != nil {
		t.Fatal(err)
	}
	stored, err := json.Marshal(cfg.Tables[0])
	if err != nil {
		t.Fatal(err)
	}
	facts := Facts{Work: NewWork(cfg, "stack", cfg.Tables[0].Target), Request: Request{Purpose: Load}}
	if err := json.Unmarshal(stored, &facts.Table); err != nil {
		t.Fatal(err)
	}
	facts.Source.Kind = BaseTable
	for _, name := range append([]config.Identifier{"ID"}, columns...) {
		facts.Source.Columns = append(facts.Source.Columns, column.NewSource(name, "fixed", 18, 0, 0))
	}
	return facts
}

// after gives facts the target that an earlier plan made.
func after(earlier *Plan, facts Facts) Facts {
	facts.Target.Description = Description{Kind: "T", Columns: Targets(earlier.Columns), PrimaryIndex: earlier.PrimaryIndex()}
	facts.Target.Shape = earlier.Shape()
	return facts
}

// wantBinding compares with want the loaded columns, or else a part of the refusal.
func wantBinding(t *testing.T, facts Facts, want string) {
	t.Helper()
	p, err := Bind(facts)
	if err != nil {
		if strings.HasPrefix(want, "loads ") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %q, want %q", err, want)
		}
		return
	}
	if got := "loads " + strings.Join(Names(p.From(Loaded)), " "); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDefaultsApplyWhereTheirColumnsExist(t *testing.T) {
	for _, c := range []struct{ name, defaults, own, want string }{
		{"exclusion of a column that is there", "exclude: [_loaded_at, email]", "", "loads ID NAME"},
		{"exclusion of a column that is not", "exclude: _loaded_at", "", "loads ID NAME EMAIL"},
		{"own exclusion beside it", "exclude: _loaded_at", "exclude: email", "loads ID NAME"},
		{"own exclusion of a missing column", "exclude: _loaded_at", "exclude: phone", "no column PHONE, which `exclude` names: "},
		{"own exclusion that repeats the default", "exclude: _loaded_at", "Exclude: [_loaded_at]", "no column _LOADED_AT, which `exclude` names: "},
		{"misspelt exclusion", "exclude: emial", "", "under `defaults`: did you mean EMAIL?"},
		{"exclusion in the wrong case", `exclude: '"email"'`, "", "under `defaults`: did you mean EMAIL?"},
		{"misspelt exclusion of a listed column", "exclude: emial", "columns: [id, email]", "did you mean EMAIL?"},
		{"like a column that is excluded too", "exclude: emial", "exclude: email", "loads ID NAME"},
		{"like a column that is not listed", "exclude: emial", "columns: [id, name]", "loads ID NAME"},
		{"like the key", "exclude: uid", "", "loads ID NAME EMAIL"},
		{"like another column", "exclude: note", "", "`rename: {NAME: NAME}`"},
		{"like another column that the table claims", "exclude: note", "rename: {NAME: NAME}", "loads ID NAME EMAIL"},
		{"like one column that is claimed and one that is not", "exclude: emame", "rename: {NAME: NAME}", "did you mean EMAIL?"},

		{"renames", "rename: {_loaded_at: loaded, email: mail}", "", "loads ID NAME mail"},
		{"misspelt rename", "rename: {emial: mail}", "", "under `defaults`, and the table has no `rename` of its own: did you mean EMAIL?"},
		{"own rename of a missing column", "rename: {email: mail}", "rename: {phone: tel}", "no column PHONE, which `rename` names: "},
		{"accepted mask", "masked: phone", "", "loads ID NAME EMAIL"},
		{"primary index", "primary_index: region", "", "no column REGION, which `primary_index` names under `defaults`"},

		{"cursor in the wrong case", `cursor: '"name"'`, "", "did you mean NAME?"},
		{"cursor that chooses among duplicates", "cursor: updated_at", "duplicates: latest", "no column UPDATED_AT, which `cursor` names under `defaults`"},
		{"own cursor", "cursor: updated_at", "cursor: updated_at", "no column UPDATED_AT, which `cursor` names: "},
	} {
		t.Run(c.name, func(t *testing.T) { wantBinding(t, underDefaults(t, c.defaults, c.own, "NAME", "EMAIL"), c.want) })
	}
}

func TestATableThatLacksTheDefaultCursorHasNoneAndIsWarned(t *testing.T) {
	lacking := bound(t, underDefaults(t, "cursor: updated_at", "", "CREATED_AT"))
	if lacking.Table.Cursor != "" || len(lacking.Warnings) != 1 || !strings.Contains(lacking.Warnings[0], "`cursor: null`") {
		t.Errorf("the cursor is %q, with the warnings %q", lacking.Table.Cursor, lacking.Warnings)
	}
	having := bound(t, underDefaults(t, "cursor: updated_at", "", "UPDATED_AT"))
	if having.Table.Cursor != "UPDATED_AT" || len(having.Warnings) > 0 {
		t.Errorf("the cursor is %q, with the warnings %q", having.Table.Cursor, having.Warnings)
	}
}

func TestDefaultsThatDoNotApplyLeaveNoTrace(t *testing.T) {
	facts := underDefaults(t, "exclude: [_loaded_at, ssn], cursor: updated_at, rename: {phone: tel}", "", "EMAIL")
	with := bound(t, facts)
	plain := bound(t, underDefaults(t, "", "", "EMAIL"))
	if with.sourceSettings() != plain.sourceSettings() {
		t.Error("the settings' digest has changed, so the table would be compared afresh")
	}
	if diff := cmp.Diff(plain.Shape(), with.Shape()); diff != "" {
		t.Error(diff)
	}
	if again := bound(t, with.ForRelink()); again.sourceSettings() != with.sourceSettings() {
		t.Error("a relink has other settings than its load")
	}
	if !slices.Equal(facts.Table.Exclude, []config.Identifier{"_LOADED_AT", "SSN"}) {
		t.Errorf("the configuration now excludes %q", facts.Table.Exclude)
	}

	// A view may show its base table's SSN under another name.
	with.Definition = &Definition{Masks: []Mask{{Object: "SHOP.PUBLIC.PEOPLE", Column: "SSN", Policy: "HIDE"}}}
	with.Target.Rows = 1
	if err := with.CheckMasks(); err == nil {
		t.Error("a new masking policy beneath the source was passed over")
	}
}

func TestADefaultExclusionFollowsTheSourcesColumns(t *testing.T) {
	source := func(columns ...config.Identifier) Facts { return underDefaults(t, "exclude: [phone]", "", columns...) }
	lacking := bound(t, source("NAME"))
	wantBinding(t, after(lacking, source("NAME", "PHONE")), "loads ID NAME")
	wantBinding(t, after(lacking, source("NAME", "CITY")), "loads ID NAME CITY")
	wantBinding(t, after(lacking, source("NAME", "PHONE2")), "did you mean PHONE2?")
	wantBinding(t, after(lacking, source("NAME", "phone")), `did you mean "phone"?`)

	having := bound(t, source("ZONE", "PHONE"))
	wantBinding(t, after(having, source("ZONE", "MOBILE")), "may be the withheld column PHONE")
	dropped := bound(t, after(having, source("ZONE")))
	own := bound(t, underDefaults(t, "", "exclude: [phone]", "ZONE", "PHONE"))
	if having.sourceSettings() != own.sourceSettings() || dropped.sourceSettings() != own.sourceSettings() {
		t.Error("an exclusion's digest depends on where it is written, or on its column's being dropped")
	}
}

func TestAConfigurationStoredWithoutTheOriginOfItsExclusionsIsStrict(t *testing.T) {
	facts := underDefaults(t, "exclude: _loaded_at", "")
	facts.Table.Defaulted = config.Defaulted{}
	wantBinding(t, facts, "no column _LOADED_AT")
}
