package plan

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"snowferry/shared/column"
)

func hazard(kind HazardKind, format string, args ...any) Hazard {
	return Hazard{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

func rowCount(rows int64) string {
	return humanize.Comma(rows) + " " + english.PluralWord(int(rows), "row", "")
}

// Hazards names what the catalogs and the decision show to be worth knowing before a run.
func (p *Plan) Hazards() (hazards []Hazard) {
	add := func(kind HazardKind, format string, args ...any) {
		hazards = append(hazards, hazard(kind, format, args...))
	}
	target, source := p.Table.Target, p.Table.Source
	switch {
	case p.Target.Rows > 0 && p.Ledger.TargetCreated != p.Target.Created:
		add(Adoption, "%s holds %s that snowferry did not load. Every source row is read and compared, equal rows keep their surrogate keys, and the table is never altered. `snowferry verify` counts what would be kept, replaced, inserted and deleted",
			target, rowCount(p.Target.Rows))
	case p.Refill && p.Target.Exists():
		add(OtherWriter, "%s, so the run compares every row of %s and rewrites those that differ", p.whyDoubted(), target)
	}
	index, keys := p.PrimaryIndex(), Names(p.KeyColumns())
	if len(p.Table.Key) > 0 && !sameNames(index, keys) {
		has := "has no primary index"
		if len(index) > 0 {
			has = "has the primary index (" + strings.Join(index, ", ") + ")"
		}
		add(PrimaryIndex, "%s %s, not the raw key (%s), so Teradata may scan or redistribute the whole target for each change. A primary index on the key keeps that work in step with the change",
			target, has, strings.Join(keys, ", "))
	}
	if columns := p.Target.PartitionColumns; !holdsAll(keys, columns...) {
		add(Partitioning, "%s is partitioned by %s, which the key (%s) lacks, so Teradata may look for each changed row in every partition, or sort the whole target. If a row's value there never changes, add it to `key`",
			target, strings.Join(columns, ", "), strings.Join(keys, ", "))
	}
	switch {
	case p.Source.Kind != BaseTable:
	case p.Table.Volatile():
		add(FullScan, "`where` or `transform` reads something that can change by itself, such as the clock or another table, so every run copies and hashes all the rows of %s", source)
	case len(p.Source.RowAccess) > 0:
		add(FullScan, "a row access policy can hide or show rows by itself, so every run hashes all the rows of %s", source)
	case !p.Source.Tracked:
		add(FullScan, "each run that finds %s changed hashes all its rows. With change tracking it would read only the changes; the table's owner can run: %s CHANGE_TRACKING = TRUE", source, keepHistory(source))
	case p.Source.RetentionDays < 2:
		add(Retention, "%s keeps one day of history, so a nightly run that starts later than the last one loses change tracking and hashes every row. The table's owner can run: %s", source, keepHistory(source))
	}
	if changes := strings.Join(p.SchemaChanges, "; "); changes != "" && p.Whole() {
		add(SchemaChange, "%s; every row is read again, and rows whose other values are the same keep their surrogate keys", changes)
	} else if changes != "" {
		add(SchemaChange, "%s", changes)
	}
	return hazards
}

// SkewHazard describes a primary index whose commonest value too many rows share.
func (p *Plan) SkewHazard(commonest Frequency) (Hazard, bool) {
	value := "one value"
	if len(commonest.Values) > 0 && !p.Site.HideKeys {
		texts := make([]string, len(commonest.Values))
		for i, text := range commonest.Values {
			texts[i] = *cmp.Or(text, new("NULL"))
		}
		value = fmt.Sprintf("the value (%.200s)", cmp.Or(strings.Join(texts, ", "), "empty text"))
	}
	remedy := "a DBA can rebuild the table with its primary index on the key"
	if !p.Target.Exists() {
		remedy = "choose other columns under `primary_index`, whose default is the key"
	}
	return hazard(Skew, "%.0f%% of the rows have %s in the primary index (%s), so one AMP holds them all: %s",
		100*commonest.Share, value, strings.Join(p.PrimaryIndex(), ", "), remedy), commonest.Share >= leastSkew
}

// CutHazard names the inputs that lose digits, given the number of such rows for each.
func (p *Plan) CutHazard(cut []int64) (Hazard, bool) {
	var affected []string
	for i, rows := range cut {
		if rows > 0 {
			affected = append(affected, fmt.Sprintf("%s (%s)", p.Inputs[i].Name, rowCount(rows)))
		}
	}
	return hazard(DigitsCut, "Teradata holds %d digits below the second, so further digits are cut, not rounded, in %s. To keep them, load the value as text with `transform`",
		column.FractionDigits, strings.Join(affected, ", ")), affected != nil
}

// ColumnPreviews lists every column's way into the target. measured says whether the stage's types are known.
func (p *Plan) ColumnPreviews(measured bool) []ColumnPreview {
	shown := func(t column.Type) string { return strings.TrimSuffix(t.String(), " CHARACTER SET UNICODE") }
	previews := []ColumnPreview{}
	for i, in := range p.Inputs {
		preview := ColumnPreview{Source: in.Name.String(), SourceType: in.Declared}
		if measured {
			preview.StageType = shown(p.StageType(i))
		}
		if in.Column != None {
			preview.Target = p.Columns[in.Column].Name
			preview.TargetType = shown(p.Columns[in.Column].Type)
		}
		switch {
		case in.Column == None:
			preview.Note = "for a lookup only"
		case p.IsKey(i):
			preview.Note = "key"
		case in.Name == p.Table.Cursor:
			preview.Note = "cursor"
		case p.Columns[in.Column].New:
			preview.Note = "new"
		case in.Expression != "":
			preview.Note = "transform"
		}
		previews = append(previews, preview)
	}
	for _, c := range p.Source.Columns {
		if p.InputNamed(c.Name) == None {
			previews = append(previews, ColumnPreview{Source: c.Name.String(), SourceType: c.Declared, Note: "excluded"})
		}
	}
	for _, c := range p.Columns {
		if c.Origin == LookedUp {
			previews = append(previews, ColumnPreview{Target: c.Name, TargetType: shown(c.Type), Note: "lookup in " + c.Lookup.Table})
		} else if c.Origin != Loaded {
			previews = append(previews, ColumnPreview{Target: c.Name, TargetType: shown(c.Type), Note: string(c.Origin)})
		}
	}
	return previews
}

// RowBytes is the most room that the inputs take in the stage, and with their declared sizes, as far as a VARCHAR allows those.
func (p *Plan) RowBytes() (staged, naive int) {
	for i, in := range p.Inputs {
		declared := in.Precision - in.Scale
		if in.Family.Limit() > 0 {
			declared = min(cmp.Or(in.Length, column.LongestVarChar), column.LongestVarChar)
		}
		lean, wide := p.StageType(i), p.Travels(i).StageType(max(declared, in.Width))
		staged += lean.Bytes(lean.Size)
		naive += wide.Bytes(wide.Size)
	}
	return staged, naive
}
