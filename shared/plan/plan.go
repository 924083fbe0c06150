// Package plan is the model of one table's load, and does no input or output. Bind turns facts into a
// mapping, Decide chooses how the change set is found, and Entry records what has been written.
// `run`, `plan`, `verify` and `doctor` all work from the Plan that comes of it.
package plan

import (
	"fmt"
	"slices"

	"snowferry/shared/column"
	"snowferry/shared/config"
	"snowferry/shared/job"
)

// Format is the version of stored plans and manifests.
const Format = 2

// Plan is everything that the steps need to carry one change set into the target.
type Plan struct {
	Format int `json:"format"`
	// Claim names the plan's files and work tables.
	Claim string `json:"claim"`
	Facts
	Mapping
	Decision
	Changes ChangeSet `json:"changes"`
	// Direct means that the rows go from their files straight into a new target.
	Direct bool `json:"direct,omitempty"`
	// Queries holds the id of each Snowflake statement that the work in hand has submitted, by a digest of its text.
	Queries map[string]string `json:"queries,omitempty"`
	// SourceLeftovers lists the work tables in Snowflake that earlier claims have left.
	SourceLeftovers []config.SourceName `json:"source_leftovers,omitempty"`
	// Unload is the S3 folder that the files are being written to.
	Unload string `json:"unload,omitempty"`
	// Checked counts the change table as it was when it passed its checks.
	Checked Summary `json:"checked,omitempty"`
	// BrokenReference describes rows that a foreign key will refuse, if Teradata enforces it.
	BrokenReference string `json:"broken_reference,omitempty"`
	// Pass is the progress of a pass over the target that follows the batches.
	Pass     Pass     `json:"pass,omitzero"`
	Warnings []string `json:"warnings,omitempty"`
}

// Pass is a reading of the whole target, slice by slice.
type Pass struct {
	Next Slice `json:"next"`
	// Checksum is for a target that is being sealed.
	Checksum Tally `json:"checksum,omitzero"`
	// Balance holds, for each loaded column and measure of a verification, the source's total less the target's so far.
	Balance [][]Amount `json:"balance,omitempty"`
}

func (p *Plan) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(p.Warnings, warning) {
		p.Warnings = append(p.Warnings, warning)
	}
}

// Whole reports whether every source row is compared with the target, so that the target's other rows are orphans.
func (p *Plan) Whole() bool { return p.Method == job.ByFullRead }

// MayHaveOrphans reports whether the target has to be searched for rows whose keys no batch has staged.
func (p *Plan) MayHaveOrphans() bool { return p.Whole() && p.Target.Rows > 0 }

// KeepsDuplicates reports whether a key may repeat or be NULL.
func (p *Plan) KeepsDuplicates() bool { return p.Table.Duplicates == config.KeepDuplicates }

// LastKey is the highest surrogate key that has ever been used, as far as anything records.
func (p *Plan) LastKey() int64 {
	last := max(p.Ledger.LastKey, p.Target.InheritedKey)
	if p.Recorded != nil {
		last = max(last, p.Recorded.LastKey)
	}
	for _, key := range p.Table.UnknownKeys {
		last = max(last, key)
	}
	if p.HighestKey != nil {
		last = max(last, *p.HighestKey)
	}
	return last
}

// BatchRows is how many of so many rows go in a batch, once it has been halved for each split. Halving
// the configured size alone would never reach a change that is far below it.
func BatchRows(configured, rows int64, splits int) int64 {
	return max(1, min(configured, rows)>>splits)
}

func shares(rows, rowsEach int64, splits, most int) int {
	each := BatchRows(rowsEach, rows, splits)
	return int(min(int64(most), (rows+each-1)/each))
}

// Split divides the change set into batches.
func (p *Plan) Split() {
	// Each batch is a partition of the unload, and adds to every count of the change table.
	const mostBatches = 700
	p.Changes.Batches = shares(p.Changes.Size(), p.Table.BatchRows, p.Request.Recovery.Splits, mostBatches)
}

// FirstSlice starts a pass over so many rows of a target. Reading is lighter than staging, so a slice is several batches.
func (p *Plan) FirstSlice(rows int64) Slice {
	const batchesInSlice, mostSlices = 4, 64
	return Slice{Of: shares(rows, batchesInSlice*p.Table.BatchRows, p.Request.Recovery.Splits, mostSlices)}
}

// fastLoadRows is the batch size from which FastLoad repays its set-up and its load slot.
const fastLoadRows = 100_000

// LoadMethod picks the way into Teradata. Where the site has NOS no row passes through a function.
func (p *Plan) LoadMethod() config.LoadMethod {
	// FastLoad takes no large object, and is not known to accept the function call that the driver binds bytes through.
	fastLoadable := true
	for i := range p.Inputs {
		t := p.StageType(i)
		fastLoadable = fastLoadable && !t.IsLarge() && !t.IsBinary()
	}
	switch {
	case p.Table.Load != config.LoadAuto:
		return p.Table.Load
	case p.Site.Teradata.NOS:
		return config.LoadNOS
	case p.Changes.Size() >= fastLoadRows*int64(max(1, p.Changes.Batches)) && fastLoadable:
		return config.LoadFastLoad
	}
	return config.LoadBatch
}

// WorthStatistics reports whether a change is big enough to mislead the optimiser.
func WorthStatistics(changed, targetRows int64) bool {
	const leastRows, leastShare = 10_000, 10
	return changed >= leastRows && changed*leastShare >= targetRows
}

// The work tables in Teradata. The names of those that outlast a claim change with their columns.

// ChangeTable holds the rows that differ from the target's, each with what is to be done about it.
func (p *Plan) ChangeTable() config.TargetName {
	if p.Request.Purpose == Relink {
		return p.Work.Table(p.Claim + "_relinks")
	}
	return p.Work.Table(p.Claim + "_changes")
}

// SeenTable holds every key that a comparison of every row has staged.
func (p *Plan) SeenTable() config.TargetName { return p.Work.Table(p.Claim + "_keys") }

// ClaimTables lists those that last from the first batch to the last transaction.
func (p *Plan) ClaimTables() []config.TargetName {
	if p.MayHaveOrphans() {
		return []config.TargetName{p.ChangeTable(), p.SeenTable()}
	}
	return []config.TargetName{p.ChangeTable()}
}

// StageTable names a stage that is an attempt's own, so that an earlier attempt which is still running cannot write to it.
func (p *Plan) StageTable(attempt string) config.TargetName {
	return p.Work.Table(p.Claim + "_stage_" + attempt)
}

// ChangeLog holds the keys that have changed since post_apply last ran to its end.
func (p *Plan) ChangeLog() config.TargetName {
	return p.Work.Table("log_" + layout(Targets(p.KeyColumns())))
}

// ChangedKeys is the table that {changed_keys} stands for.
func (p *Plan) ChangedKeys() config.TargetName {
	return p.Work.Table("keys_" + layout(Targets(p.KeyColumns())))
}

// UnmatchedTable holds the key and the lookup values of each row that some lookup found no member for.
func (p *Plan) UnmatchedTable() config.TargetName {
	columns := Targets(p.KeyColumns())
	for _, input := range p.LookupInputs() {
		columns = append(columns, column.Target{Name: string(p.Inputs[input].Name), Type: p.UnmatchedType(input)})
	}
	return p.Work.Table("unmatched_" + layout(columns))
}

// UnmatchedType is the type of a lookup's value in work tables, whatever becomes of its column's length.
func (p *Plan) UnmatchedType(input int) column.Type {
	t := p.Destination(input).Type
	if t.IsText() {
		return column.Type{Kind: column.VarChar, Size: longestLookupText}
	}
	return t
}

// TracksUnmatched reports whether late members are found through the table of unmatched rows, which goes by key.
func (p *Plan) TracksUnmatched() bool { return p.HasLookups() && !p.KeepsDuplicates() }

// Leftovers lists the target's work tables in Teradata that are of no use to this plan or to a later one.
func (p *Plan) Leftovers() []config.TargetName {
	var lasting []string
	if p.Table.UsesChangedKeys() {
		lasting = append(lasting, p.ChangeLog().Name, p.ChangedKeys().Name)
	}
	if p.TracksUnmatched() {
		lasting = append(lasting, p.UnmatchedTable().Name)
	}
	var leftovers []config.TargetName
	for _, name := range p.Target.WorkTables {
		if !holdsAll(lasting, name) && !p.stillInherits(name) {
			leftovers = append(leftovers, p.Work.Named(name))
		}
	}
	return leftovers
}

// The work tables in Snowflake.

// CopyTable holds a source that is not read through Time Travel.
func (p *Plan) CopyTable() config.SourceName { return p.Work.SourceTable("_" + p.Claim + "_copy") }

// DeltaTable holds the change set's keys and, unless every row is read, its rows.
func (p *Plan) DeltaTable() config.SourceName { return p.Work.SourceTable("_" + p.Claim + "_delta") }

// SourceTables lists those of the two that the plan makes.
func (p *Plan) SourceTables() (tables []config.SourceName) {
	if p.Snapshot.Copied {
		tables = append(tables, p.CopyTable())
	}
	if p.HasDelta() {
		tables = append(tables, p.DeltaTable())
	}
	return tables
}

// FingerprintTable is the log of keys and row hashes. Its name changes with the key, and not with the other columns.
func (p *Plan) FingerprintTable() config.SourceName {
	parts := []string{fmt.Sprint(p.SumsHashes())}
	for _, input := range p.Key {
		in := p.Inputs[input]
		parts = append(parts, fmt.Sprint(in.Name, in.Expression, in.Family, in.Precision, in.Scale))
	}
	return p.Work.SourceTable("_prints_" + Digest(parts...)[:8])
}

// SumsHashes reports whether one key can stand for several rows, whose hashes then add up to more than 18 digits.
func (p *Plan) SumsHashes() bool { return p.KeepsDuplicates() || p.Table.MaxRejects > 0 }
