package plan

import (
	"slices"
	"time"

	"snowferry/shared/config"
	"snowferry/shared/fault"
	"snowferry/shared/job"
)

// ChangeSet describes every new, changed and deleted key between the last load and the snapshot.
type ChangeSet struct {
	// Rows tallies the source rows to unload. Keys counts those that travel without a row.
	Rows Tally `json:"rows"`
	Keys int64 `json:"keys,omitempty"`
	// Pending is how many of the keys a verification leaves aside.
	Pending int64 `json:"pending,omitempty"`
	// Missed is how many of the rows were not past the watermark.
	Missed   int64 `json:"missed,omitempty"`
	Rejected int64 `json:"rejected,omitempty"`
	// Source tallies the whole snapshot.
	Source    Tally  `json:"source"`
	Watermark string `json:"watermark,omitempty"`
	Batches   int    `json:"batches,omitempty"`
}

// Size is the number of records in the unloaded files.
func (c ChangeSet) Size() int64 { return c.Rows.Rows + c.Keys }

// Kind says what a record of the unloaded files stands for.
type Kind int

const (
	// Row is a source row. KnownRow is one whose key the target must have, going by the fingerprints.
	Row Kind = iota
	KnownRow
	// Gone is a key that has left the source.
	Gone
	// Pending is a key that has changed since the last load, which a verification leaves aside.
	Pending
)

// Delta counts the records that differ from the fingerprints.
type Delta struct {
	// Net is what the snapshot has more than the fingerprints, going by these records.
	Net Tally
	// Rows and Gone count the records of each kind, and Missed the changed rows that are not past the watermark.
	Rows   int64
	Gone   int64
	Missed int64
}

// SnapshotAt reads the source through Time Travel if it can. One that has lost its history twice in an
// execution is being rebuilt under the run, and a copy survives that.
func (p *Plan) SnapshotAt(instant time.Time) Snapshot {
	if instant.Before(p.Ledger.AsOf) && p.Ledger.SourceCreated == p.Source.Created {
		instant = p.Ledger.AsOf
	}
	pinned := p.CanPin() && p.Request.Recovery.Restarts < 2
	return Snapshot{Instant: instant, Token: p.Source.Token.Value, Pinned: pinned, Copied: !pinned}
}

// SharedSnapshot reads the source at the instant of its related tables, unless it cannot or has already been loaded past it.
func (p *Plan) SharedSnapshot(instant time.Time, token string) (Snapshot, bool) {
	recovery := p.Request.Recovery
	view := p.Source.Kind == View && !p.Table.Volatile()
	usable := (p.CanPin() || view) && !instant.Before(p.Ledger.AsOf) && recovery.Restarts < 2 && !recovery.OwnInstant
	return Snapshot{Instant: instant, Token: token, Pinned: true, Copied: view}, usable
}

// Unpin gives up the shared instant, at which Snowflake cannot read the source.
func (p *Plan) Unpin() {
	p.Snapshot.Pinned = false
	p.Snapshot.Instant = p.Now
	p.warn("%s cannot be read as of an earlier instant, so it may be newer than the tables that are related to it", p.sourceName())
}

// NoteDelta starts the change set from what differs between the snapshot and the fingerprints.
func (p *Plan) NoteDelta(delta Delta) {
	p.Changes = ChangeSet{Rows: Tally{Rows: delta.Rows}, Keys: delta.Gone, Missed: delta.Missed, Source: p.Fingerprints.Begun.Plus(delta.Net)}
	if p.Request.Purpose == Verify {
		p.Changes.Keys += delta.Rows
		p.Changes.Pending = p.Changes.Keys
	}
}

// NoteRows adds the tally of the rows to unload, and their highest cursor.
func (p *Plan) NoteRows(rows Tally, watermark string) {
	p.Changes.Rows = rows
	if p.Whole() && p.Changes.Pending == 0 {
		p.Changes.Source = rows
	}
	if p.Whole() || p.Method == job.ByChanges && watermark != "" {
		p.Changes.Watermark = watermark
	}
}

// Skipped is the failure of a batch of which Teradata has read only so many records.
func (p *Plan) Skipped(batch Batch, read int64) error {
	return fault.Data.Errorf("Teradata read %d of the %d rows that were unloaded, so it skipped records or files: check that it can read s3://%s/%s, or set `load: batch` to see its error",
		read, batch.Rows, p.Site.Bucket, batch.Folder)
}

// DirectSummary counts the batches that go straight into a new target, each as one part.
func (p *Plan) DirectSummary(manifest *Manifest) (total Summary) {
	var highest int64
	_, numbered := p.Numbered()
	for part, batch := range manifest.Batches {
		if numbered {
			highest = max(highest, p.LastKey()) + batch.Rows
		}
		total = append(total, Count{Part: part, Action: Insert, Rows: batch.Rows, HighestKey: highest})
	}
	return total
}

// Expected is what the change table would hold, as far as counts alone show it. deletable is the number
// of the target's rows that a run could delete.
func (p *Plan) Expected(deletable int64) (expected Summary) {
	add := func(action Action, rows int64, foreign bool) {
		count := Count{Action: action, Rows: rows, Foreign: foreign}
		if action != Insert {
			count.Old.Rows = rows
		}
		if rows > 0 {
			expected = append(expected, count)
		}
	}
	changes := p.Changes
	added := changes.Source.Rows + changes.Keys - p.Ledger.Source.Rows
	gone := min(changes.Keys, deletable)
	if p.Whole() {
		added = changes.Source.Rows + gone - p.Target.Rows
		if !p.KeepsDuplicates() {
			add(p.Loss(), deletable-changes.Source.Rows-gone, !p.OwnsTarget())
		}
	}
	added = min(max(added, 0), changes.Rows.Rows)
	add(p.Loss(), gone, false)
	add(Insert, added, false)
	switch changed := changes.Rows.Rows - added; {
	case p.Table.History != nil:
		add(Version, changed, false)
	case p.Renews() || p.KeepsDuplicates():
		add(Replace, changed, false)
	default:
		add(Overwrite, changed, false)
	}
	return expected
}

// Loss is the action for a live row whose key has left the source.
func (p *Plan) Loss() Action {
	switch {
	case p.Table.Deletes == config.KeepDeletes:
		return Keep
	case p.Table.Deletes == config.MarkDeletes, p.Table.History != nil:
		return Retire
	}
	return Delete
}

// ForRelink returns the facts that a relink starts from. Those of the target are to be read again.
func (p *Plan) ForRelink() Facts {
	facts := p.Facts
	facts.Request.Purpose = Relink
	facts.Checksum = nil
	facts.Snapshot = &Snapshot{Instant: p.Now}
	return facts
}

// AsBuilt returns the plan with the target as its DDL has left it.
func (p *Plan) AsBuilt() *Plan {
	built := *p
	built.Columns = slices.Clone(p.Columns)
	for i := range built.Columns {
		built.Columns[i].Alter = ""
	}
	built.Target.Columns = Targets(built.Columns)
	return &built
}
