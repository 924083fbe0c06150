package plan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"snowferry/shared/column"
	"snowferry/shared/config"
	"snowferry/shared/job"
)

// Decision is how a change set is to be found.
type Decision struct {
	Method job.Method `json:"method,omitempty"`
	// Reason says why no cheaper method will do.
	Reason string `json:"reason,omitempty"`
	// Refill is set if another writer may have removed or renumbered the target's rows.
	Refill bool `json:"refill,omitempty"`
	// KeysRepeat is set once the source's row count has shown that some key has several rows.
	KeysRepeat bool `json:"keys_repeat,omitempty"`
}

// Need is a fact that costs a scan or a warehouse, and is gathered only when Decide cannot do without it.
type Need string

const (
	NeedNothing  Need = ""
	NeedChecksum Need = "checksum"
	// NeedConstraints asks for the target's constraints and its highest surrogate key, which share a request.
	NeedConstraints Need = "constraints"
	NeedDefinition  Need = "definition"
	// NeedSnapshot is the first that commits a run to work, so a run claims the ledger for it.
	NeedSnapshot     Need = "snapshot"
	NeedFingerprints Need = "fingerprints"
	// NeedRebuild asks for the fingerprints to be made again from the source as of the last load.
	NeedRebuild Need = "rebuilt fingerprints"
)

// smallTarget is the size up to which a target's checksum is taken on every run.
const smallTarget = 1_000_000

// Decide chooses the cheapest method that is sound, or names the fact that it needs first.
func Decide(p *Plan) (Decision, Need) {
	if p.Request.Purpose == Verify {
		if p.HighestKey == nil {
			return Decision{}, NeedConstraints
		}
		return Decision{Method: job.ByFullRead, Reason: "a verification compares every row"}, p.needOfSource()
	}
	otherWriter := p.whyDoubted()
	compareAll := cmp.Or(p.whyUnvouched(), otherWriter)
	if p.Checksum == nil && (compareAll != "" || p.checksumDue()) {
		return Decision{}, NeedChecksum
	}
	if compareAll == "" && p.whyNotSkipped() == "" {
		return Decision{Method: job.ByToken, Reason: "the source's change token is as last time, so no warehouse is needed"}, NeedNothing
	}
	if p.HighestKey == nil {
		return Decision{}, NeedConstraints
	}
	if p.Definition == nil {
		return Decision{}, NeedDefinition
	}
	if need := p.needOfSource(); need != NeedNothing {
		return Decision{}, need
	}
	whyNotTracked := p.whyNotTracked()
	switch {
	case compareAll != "":
		return Decision{Method: job.ByFullRead, Reason: compareAll, Refill: otherWriter != ""}, NeedNothing
	case !p.Vouched():
		return Decision{Method: job.ByFullRead, Reason: "the fingerprints in Snowflake are missing, or are not those that the ledger records"}, NeedNothing
	case whyNotTracked == "":
		return Decision{Method: job.ByChanges, Reason: "change tracking covers the time since the last run"}, NeedNothing
	}
	return p.withoutTracking(whyNotTracked), NeedNothing
}

func (p *Plan) withoutTracking(reason string) Decision {
	switch {
	case p.Table.Cursor == "":
		return Decision{Method: job.ByProof, Reason: reason + ", and the table has no cursor"}
	case p.Watermark() == "":
		return Decision{Method: job.ByProof, Reason: reason + ", and there is no watermark to start from"}
	}
	return Decision{Method: job.ByCursor, Reason: reason}
}

// FallBack takes the next method, after the plan's has failed to account for the snapshot.
func (p *Plan) FallBack() {
	switch p.Method {
	case job.ByCursor:
		p.Decision = Decision{Method: job.ByProof, Reason: "the rows past the watermark do not account for every change"}
	case job.ByChanges:
		p.Decision = Decision{Method: job.ByProof, Reason: "change tracking does not account for the source's row count"}
	default:
		p.KeysRepeat = true
	}
}

// PairsRows reports whether the whole snapshot is set against the fingerprints row by row. That takes a key to have one
// row on each side. Fingerprints that were rebuilt under a new key may have more, but then every row is read.
func (p *Plan) PairsRows() bool {
	retries := p.Fingerprints.UnfinishedRows > 0 || len(p.Target.Rejects) > 0
	return (p.Method == job.ByProof || p.Request.Purpose == Verify) && !p.KeysRepeat && !p.SumsHashes() && !retries && !p.Ledger.Inherited()
}

// LoseTracking takes the next method, after Snowflake has refused to read the changes.
func (p *Plan) LoseTracking() {
	p.Decision = p.withoutTracking("change tracking does not reach back to the last run")
	p.warn("change tracking did not reach back to the last run, so every row of %s was hashed. It needs more retention than the longest gap between runs: %s",
		p.Table.Source, keepHistory(p.Table.Source))
}

func (p *Plan) needOfSource() Need {
	switch {
	case p.Snapshot == nil:
		return NeedSnapshot
	case p.Fingerprints == nil:
		return NeedFingerprints
	case !p.Vouched() && !p.Fingerprints.Rebuilt && p.Ledger.InSync && p.Ledger.Pinned && p.CanPin() && p.Ledger.SourceCreated == p.Source.Created:
		return NeedRebuild
	}
	return NeedNothing
}

// Vouched reports whether the fingerprints are those of the source that the ledger records.
func (p *Plan) Vouched() bool {
	log, ledger := p.Fingerprints, &p.Ledger
	switch {
	case log == nil, ledger.Inherited() && !ledger.InSync:
		return false
	case ledger.Begun > ledger.Finished && log.UnfinishedRows == 0:
		return false
	}
	return log.Exists && log.Finished.Equal(ledger.Source) && (ledger.Loaded() || ledger.Begun > 0)
}

// HasDelta reports whether the plan compares the snapshot with the fingerprints. A verification does
// so to leave newer changes aside, which it may only if the settings are those of the last load.
func (p *Plan) HasDelta() bool {
	return p.Vouched() && (p.Request.Purpose != Verify || p.Adopted() && !p.settingsChanged())
}

// Adopted reports whether this very target has once been in sync.
func (p *Plan) Adopted() bool {
	return p.Target.Exists() && p.Ledger.Loaded() && p.Ledger.TargetCreated == p.Target.Created
}

// CanPin reports whether Time Travel gives the rows to be loaded as they were at an instant.
func (p *Plan) CanPin() bool {
	return p.Source.Kind == BaseTable && p.Source.RetentionDays > 0 && !p.Table.Volatile()
}

// Watermark is the ledger's, unless the source or its cursor may be another.
func (p *Plan) Watermark() string {
	if p.Ledger.SourceSettings != p.sourceSettings() || len(p.SchemaChanges) > 0 {
		return ""
	}
	return p.Ledger.Watermark
}

// whyUnvouched says why the ledger says nothing of this target under these settings, or nothing if it does.
func (p *Plan) whyUnvouched() string {
	ledger := &p.Ledger
	switch {
	case !p.Target.Exists():
		return "the target does not exist yet"
	case !ledger.Loaded():
		return "the target has not been loaded yet"
	case p.Request.Purpose != Load:
		return "the run was asked to compare every row"
	case ledger.Comparing, ledger.Inherited() && !ledger.InSync, !ledger.Inherited() && !ledger.Sealed:
		return "the last run did not finish comparing every row"
	case p.settingsChanged():
		return "the table's columns or settings have changed"
	case ledger.Zone != p.Target.Zone && p.hasPlainTimes():
		return "plain times were written in another time zone than the session's"
	case ledger.KeepSettings != p.keepSettings() && ledger.KeptRows > 0:
		return "the settings that keep rows have changed"
	case p.TracksUnmatched() && !p.Target.Has(p.UnmatchedTable()):
		return "the record of unmatched rows is missing"
	case p.KeepsDuplicates() && p.LinksStale(*ledger):
		return "a looked-up table has changed, and rows without a unique key cannot be relinked one by one"
	}
	return ""
}

func (p *Plan) settingsChanged() bool {
	lacksColumn := slices.ContainsFunc(p.Columns, func(c Column) bool { return c.Alter == Add && c.Origin != Assigned })
	if p.Ledger.Inherited() {
		t := p.Table
		return lacksColumn || p.Remapped || t.History != nil || t.Deletes == config.MarkDeletes || len(t.Lookups)+len(t.UnknownKeys) > 0
	}
	return lacksColumn || p.Remapped || p.Ledger.TargetSettings != p.targetSettings()
}

// whyDoubted gives the evidence that something else has written the target, or nothing if there is none.
func (p *Plan) whyDoubted() string {
	ledger := &p.Ledger
	_, numbered := p.Numbered()
	switch {
	case !ledger.Loaded():
		return ""
	case ledger.TargetCreated != p.Target.Created:
		return "the target has been replaced"
	case p.Recorded != nil && p.Recorded.AsOf.After(ledger.AsOf):
		return "the ledger is older than the last run, as after a restore"
	case ledger.TargetRows != p.Target.Rows:
		return fmt.Sprintf("the target has %d rows where the last run left %d", p.Target.Rows, ledger.TargetRows)
	case p.Request.Recovery.OtherWriter:
		return "the target's rows are not those that the last run left"
	case p.Checksum != nil && ledger.Sealed && !p.settingsChanged() && !p.Checksum.Equal(ledger.Checksum):
		return "the target's checksum is not the one that the last run left"
	case numbered && p.HighestKey != nil && *p.HighestKey > ledger.LastKey:
		return "the target has a surrogate key that snowferry did not hand out"
	}
	return ""
}

// OwnsTarget reports whether every live row of the target is one that snowferry loaded and would delete.
func (p *Plan) OwnsTarget() bool {
	ledger := &p.Ledger
	return p.Adopted() && ledger.Sealed && ledger.KeptRows == int64(len(strings.Fields(ledger.UnknownKeys))) &&
		ledger.TargetRows == p.Target.Rows && p.Checksum != nil && p.Checksum.Equal(ledger.Checksum)
}

func (p *Plan) checksumDue() bool {
	return p.Target.Rows <= smallTarget || p.Ledger.TargetAltered != p.Target.Altered || p.weeklyDue(p.Ledger.CheckedAt)
}

// weeklyDue gives each table a weekday of its own, so that an estate's checks do not all fall on one night.
func (p *Plan) weeklyDue(last time.Time) bool {
	const day = 24 * time.Hour
	ownDay := time.Weekday(Digest(p.Work.ID)[0] % 7)
	age := p.Now.Sub(last)
	return age > 7*day || age > 3*day && p.Now.UTC().Weekday() == ownDay
}

// whyHashed says why the source may have changed without a commit that shows it, or nothing if it cannot have.
func (p *Plan) whyHashed() string {
	ledger := &p.Ledger
	switch {
	case p.Source.Kind != BaseTable:
		return "the source is not a base table"
	case p.Table.Volatile():
		return "`where` or `transform` can change without the source changing"
	case len(p.Source.RowAccess) > 0:
		return "a row access policy can hide or show rows without the source changing"
	case ledger.SourceSettings != p.sourceSettings():
		return "the table's settings have changed"
	case ledger.SourceCreated != p.Source.Created:
		return "the source has been replaced"
	case ledger.SourceColumns != p.sourceColumns():
		return "the source's columns have changed"
	case p.weeklyDue(ledger.ProvedAt):
		return "the weekly proof is due"
	}
	return ""
}

func (p *Plan) whyNotSkipped() string {
	switch {
	case !p.Ledger.InSync:
		return "the last run did not finish"
	case p.Ledger.Rejected > 0:
		return "rejected rows are tried again"
	case len(p.Altered()) > 0, !p.Shape().with(ExcludedColumn).Equal(p.Target.Shape.with(ExcludedColumn)):
		return "the table's settings have changed"
	case p.Source.Token.Value == "" || p.Source.Token.Value != p.Ledger.Token:
		return "the source has changed"
	}
	return p.whyHashed()
}

func (p *Plan) whyNotTracked() string {
	switch hashed := p.whyHashed(); {
	case hashed != "":
		return hashed
	case !p.Source.Tracked:
		return "change tracking is off"
	case !p.Snapshot.Pinned || p.Snapshot.Copied || !p.Ledger.Pinned:
		return "Time Travel could not be used"
	case p.Definition.LastDDL == "" || p.Definition.LastDDL != p.Ledger.SourceDDL:
		return "the source has been altered"
	case !p.maskEntries().with(MaskedColumn).Equal(p.Target.Shape.with(MaskedColumn)):
		return "the source's masking policies have changed"
	case slices.ContainsFunc(p.Source.Columns, func(c column.Source) bool { return c.Family == column.Spatial }):
		return "Snowflake does not track geospatial columns"
	}
	return ""
}

func (p *Plan) hasPlainTimes() bool {
	return slices.ContainsFunc(p.From(Loaded), func(c Column) bool { return c.Type.Kind == column.StampKind || c.Type.Kind == column.TimeKind })
}

// Adopt takes a decision, and settles what depends on the facts that it needed.
func (p *Plan) Adopt(decision Decision) {
	p.Decision = decision
	p.warnOfUnheeded()
	if p.Request.Purpose == Verify && p.Adopted() && !p.HasDelta() {
		p.warn("changes at the source since the last load count as differences, since %s: run the table first",
			cmp.Or(strings.Join(p.SchemaChanges, "; "), "its settings have changed or its fingerprints are missing"))
	}
	if key, _ := p.The(SurrogateKey); p.IdentityBehind && !p.Ledger.IdentityBehind {
		p.warn("the identity %s of %s gives numbers that are in use, so snowferry numbers new rows itself", key.Name, p.Table.Target)
	}
	if len(p.Table.Set) > 0 && p.Adopted() && !p.Ledger.Inherited() && p.Ledger.SetSettings != p.setSettings() && p.Request.Purpose == Load && p.Target.Rows > 0 {
		p.warn("`set` has changed, and rows keep the values of %s that they were written with: run with --reload to write them afresh", strings.Join(Names(p.From(Assigned)), ", "))
	}
}

// Links digests the looked-up tables as the plan found them. own stands for a table that looks itself up.
func (p *Plan) Links(own Entry) Links {
	var members, versions []string
	for _, lookup := range p.Table.Lookups {
		ledger := p.Dimensions[lookup.Table].Ledger
		if lookup.Table == p.Table.Name {
			ledger = own
		}
		members = append(members, fmt.Sprint(ledger.Members))
		versions = append(versions, fmt.Sprint(ledger.Versions))
	}
	if members == nil {
		return Links{}
	}
	return Links{Members: Digest(members...), Versions: Digest(versions...)}
}

// LinksStale reports whether a looked-up table has gained something that one of the target's rows may be waiting for.
func (p *Plan) LinksStale(own Entry) bool {
	links := p.Links(own)
	waiting := own.Unmatched > 0 || p.KeepsDuplicates()
	return links.Versions != own.Linked.Versions || waiting && links.Members != own.Linked.Members
}

func (p *Plan) relinkDue(ledger Entry) bool { return p.TracksUnmatched() && p.LinksStale(ledger) }

// Due says what is left to do for a target that is in sync.
func (p *Plan) Due(ledger Entry) job.Result {
	switch {
	case !ledger.Sealed:
		return job.ChecksumDue
	case p.relinkDue(ledger):
		return job.RelinkDue
	case ledger.PostApplyDue:
		return job.PostApplyDue
	}
	return job.Complete
}

func digestOf[T any](settings T) string {
	text, _ := json.Marshal(settings) // Settings are plain data.
	return Digest(string(text))
}

// sourceSettings digests what decides which rows and values the source gives.
func (p *Plan) sourceSettings() string {
	t, site := p.Table, p.Site.Snowflake
	return Digest(strings.ToLower(site.Account), string(site.Role), site.Timezone, t.Source.String(), t.Query, t.Where, string(t.Cursor), string(t.Duplicates),
		digestOf(t.Transform), digestOf(t.Columns), digestOf(t.Exclude), digestOf(t.Key))
}

func (p *Plan) sourceColumns() string { return digestOf(p.Source.Columns) }

func (p *Plan) keySettings() string {
	if len(p.Table.Key) == 0 {
		return ""
	}
	return Digest(strings.ToLower(digestOf(slices.Sorted(slices.Values(Names(p.KeyColumns()))))))
}

// targetSettings digests what, apart from the columns that are loaded, every row of the target has been held to.
func (p *Plan) targetSettings() string {
	t := p.Table
	parts := []string{
		p.keySettings(), fmt.Sprint(p.KeepsDuplicates(), t.UnknownKeys), strings.ToLower(t.SurrogateKey), strings.ToLower(t.DeletedAt),
		digestOf(t.Checks), digestOf(t.History), digestOf(t.UnknownMember),
	}
	for _, lookup := range t.Lookups {
		dimension := p.Dimensions[lookup.Table]
		if lookup.Table != t.Name {
			parts = append(parts, dimension.Created, fmt.Sprint(dimension.Ledger.Refills), dimension.Ledger.KeySettings, digestOf(dimension.Table.History))
		}
		lookup.Table = dimension.Table.Target.Canonical()
		parts = append(parts, digestOf(lookup))
	}
	return Digest(parts...)
}

func (p *Plan) keepSettings() string { return Digest(string(p.Table.Deletes), p.Table.KeepWhere) }

func (p *Plan) setSettings() string { return digestOf(p.Table.Set) }

// HasUntriedSQL reports whether the table has Teradata SQL that the last load did not run, or a column whose type such SQL decides.
func (p *Plan) HasUntriedSQL() bool {
	t, ledger := p.Table, &p.Ledger
	if p.Request.Recovery.Restarts > 0 {
		// A column or a table that the SQL names may be what has vanished.
		return true
	}
	return len(t.Set) > 0 && (ledger.SetSettings != p.setSettings() || len(p.Altered()) > 0) ||
		len(t.Checks) > 0 && ledger.TargetSettings != p.targetSettings() ||
		t.KeepWhere != "" && ledger.KeepSettings != p.keepSettings()
}
