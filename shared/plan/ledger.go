package plan

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"snowferry/shared/fault"
	"snowferry/shared/job"
)

// LedgerFormat is the version of the ledger's tables and rows.
const LedgerFormat = 2

// Entry is a target's row in the ledger. It commits with the target's rows, so it is always right
// about them. It changes only by the transitions in this file.
type Entry struct {
	// Target is the target's canonical name.
	Target string
	Format int
	Stack  string
	Table  string
	// Version rises with every write of the row.
	Version int64

	// Only the holder of the claim may write. Changes counts what its execution has done.
	Claim      string
	Execution  string
	RunStarted time.Time
	job.Changes

	// Change sets are numbered by their claims. Begun is the last that has written to the target,
	// and Finished the last that has written all it had to. NextPart is where the claim's next transaction starts.
	Claimed  int64
	Begun    int64
	Finished int64
	NextPart int
	// InSync means that the target equalled the source at AsOf, and has not been written since.
	InSync bool
	// Comparing is set while a comparison of every row has been written only in part.
	Comparing bool

	// The source as of the last finished change set. AsOf is exact if it is Pinned.
	AsOf           time.Time
	Pinned         bool
	ProvedAt       time.Time
	Source         Tally
	Token          string
	SourceCreated  string
	SourceDDL      string
	SourceColumns  string
	SourceSettings string
	Watermark      string
	// Rejected counts the rows that the claim RejectedBy set aside.
	Rejected   int64
	RejectedBy string

	// The target as of the last transaction. Checksum covers its live rows, if it is Sealed.
	TargetRows    int64
	Checksum      Tally
	Sealed        bool
	CheckedAt     time.Time
	TargetCreated string
	TargetAltered string
	Made          bool
	LastKey       int64
	// IdentityBehind is set once snowferry has numbered rows in place of a BY DEFAULT identity.
	IdentityBehind bool
	// KeptRows counts the live rows that the source lacks.
	KeptRows int64

	// Digests of the settings that the target's rows were written under.
	TargetSettings string
	KeySettings    string
	KeepSettings   string
	SetSettings    string
	Zone           string

	// What the tables that look this one up go by: how often it has been refilled, how many members
	// and versions it has gained, and the keys of its unknown members.
	Refills     int64
	Members     int64
	Versions    int64
	UnknownKeys string
	// Linked is what this table's own lookups were last brought up to date with.
	Linked    Links
	Unmatched int64
	// RelinkDue tells readers that a finished change set has left lookups to be brought up to date.
	RelinkDue bool

	// PostApplyDue is set by a transaction that changed rows, the last of which wrote the Version ChangedAt.
	PostApplyDue bool
	ChangedAt    int64
	// PostApplied lists the statements that have run since it was last not due, each with the Version that it saw.
	PostApplied string
}

// Links digests the members and the versions of the tables that a table looks into.
type Links struct {
	Members  string
	Versions string
}

// Exists reports whether the row has been written.
func (e *Entry) Exists() bool { return e.Format != 0 }

// Loaded reports whether some change set has finished.
func (e *Entry) Loaded() bool { return !e.AsOf.IsZero() }

// Inherited reports whether the row was last finished under format 1, which recorded no checksum and no settings that format 2 can read.
func (e *Entry) Inherited() bool { return e.Format == 1 }

// Summary describes a target that is in sync, for DynamoDB.
func (e *Entry) Summary() *job.InSync {
	return &job.InSync{
		Target: e.Target, Watermark: e.Watermark, Rows: e.TargetRows, AsOf: e.AsOf, ProvedAt: e.ProvedAt,
		LastKey: e.LastKey, Rejected: e.Rejected, Unmatched: e.Unmatched,
	}
}

// Claimant is the execution that wants a table.
type Claimant struct {
	Execution  string
	RunStarted time.Time
}

// Overtakes reports whether a later run than the claimant's has had the table.
func (e *Entry) Overtakes(by Claimant) bool {
	return e.Execution != by.Execution && e.RunStarted.After(by.RunStarted)
}

// ErrOvertaken ends, without failing, an execution whose table a later run has had.
var ErrOvertaken = errors.New("a later run has claimed the table")

// CheckClaim is the fence: it lets the plan go on only if the ledger still has its claim.
func (p *Plan) CheckClaim(ledger Entry) error {
	switch {
	case ledger.Claim == p.Claim:
		return nil
	case ledger.Exists() && ledger.Execution != p.Ledger.Execution:
		return ErrOvertaken
	}
	return fault.Stale.Errorf("the ledger row of %s no longer holds this execution's claim", p.Table.Target)
}

// WithClaim makes the plan the only one that may write.
func (e Entry) WithClaim(p *Plan, by Claimant) Entry {
	e.Target = p.Table.Target.Canonical()
	e.Format = cmp.Or(e.Format, LedgerFormat)
	e.Stack = p.Work.Stack
	e.Table = p.Table.Name
	e.Claim = p.Claim
	e.Claimed++
	e.NextPart = 0
	if e.Execution != by.Execution {
		e.Execution = by.Execution
		e.RunStarted = by.RunStarted
		e.Changes = job.Changes{}
	}
	return e
}

// asKept cuts an instant to the ledger's digits. With more, DynamoDB's copy would be later than the ledger's, which is the sign of a restore.
func asKept(instant time.Time) time.Time { return instant.Truncate(time.Microsecond) }

// WithSourceUnchanged records that the change token has not moved. AsOf moves on, so that change
// tracking starts from inside the source's retention however long the table is quiet.
func (e Entry) WithSourceUnchanged(p *Plan, until time.Time) Entry {
	if until.After(e.AsOf) {
		e.AsOf = asKept(until)
	}
	return e.withTargetChecked(p)
}

func (e Entry) withTargetChecked(p *Plan) Entry {
	if p.Checksum != nil {
		e.CheckedAt = p.Now
	}
	e.TargetAltered = p.Target.Altered
	return e
}

// WithDDL records the target's identity after snowferry has made or altered it.
func (e Entry) WithDDL(p *Plan, target Description) Entry {
	if !p.Target.Exists() {
		e = e.withOtherTarget(target.Created)
		e.Made = true
	}
	e.TargetAltered = target.Altered
	return e
}

// withOtherTarget forgets what was true of a table that has been replaced. Its keys stay spent.
func (e Entry) withOtherTarget(created string) Entry {
	e.TargetCreated = created
	e.Made = false
	e.InSync = false
	e.Comparing = true
	return e
}

// withFirstWrite begins the plan's change set, from the target as the plan found it.
func (e Entry) withFirstWrite(p *Plan, total Summary) Entry {
	if p.Target.Exists() && e.TargetCreated != p.Target.Created {
		e = e.withOtherTarget(p.Target.Created)
	}
	if len(p.Altered()) == 0 {
		e = e.withTargetChecked(p)
	}
	e.Begun = e.Claimed
	e.TargetRows = p.Target.Rows
	e.LastKey = p.LastKey()
	e.IdentityBehind = p.IdentityBehind
	if p.Checksum != nil {
		e.Checksum = p.Checksum.Tally
		e.CheckedAt = p.Now
		e.Sealed = !p.Direct
	}
	if p.Whole() {
		e.Comparing = true
		// Until the set has finished, orphans that are not ours must not come to count as ours.
		e.KeptRows = total.Kept() + total.Foreign()
	}
	if p.Refill && e.Loaded() {
		e.Refills++
	}
	return e
}

// WithWrite records one transaction, which wrote the parts before next. total covers the whole change set.
func (e Entry) WithWrite(p *Plan, written, total Summary, next int) Entry {
	if e.Begun != e.Claimed && p.Request.Purpose != Relink {
		e = e.withFirstWrite(p, total)
	}
	changes := written.Changes()
	e.InSync = false
	e.NextPart = next
	e.Changes = e.Changes.Plus(changes)
	e.TargetRows += written.Growth()
	e.Checksum = written.Move(e.Checksum)
	if _, marks := p.The(DeletedAt); marks && written.Surplus() > 0 {
		// Surplus rows may have been marked, and so not in the checksum, which has to be taken again.
		e.Sealed = false
	}
	e.LastKey = max(e.LastKey, written.HighestKey())
	e.Members += changes.Inserted
	if p.Table.History != nil {
		e.Versions += written.Of(Version).Rows + written.Of(Retire).Rows
	}
	if changes.Changed() > 0 {
		e.Batches++
		e.ChangedAt = e.Version + 1
		e.PostApplyDue = e.PostApplyDue || len(p.Table.PostApply) > 0
	}
	return e
}

// WithFinish records that the last transaction of a plan has been written.
func (e Entry) WithFinish(p *Plan, total Summary) Entry {
	e.InSync = true
	e.NextPart = 0
	if p.Request.Purpose == Relink {
		e.Linked = p.Links(p.Ledger)
		return e
	}
	if p.Whole() {
		e.KeptRows = 0
		e.Linked = p.Links(p.Ledger)
	}
	if p.Request.Purpose == Reload || !e.Loaded() || e.Inherited() || p.Target.Rows == 0 || len(p.Table.Set) == 0 {
		e.SetSettings = p.setSettings()
	}
	e.Format = LedgerFormat
	e.Finished = e.Claimed
	e.Comparing = false
	e.RelinkDue = false
	e.KeptRows += total.Kept()
	e.TargetSettings = p.targetSettings()
	e.KeySettings = p.keySettings()
	e.KeepSettings = p.keepSettings()
	e.Zone = p.Target.Zone
	e.UnknownKeys = strings.Trim(fmt.Sprint(p.Table.UnknownKeys), "[]")
	return e.withSource(p)
}

func (e Entry) withSource(p *Plan) Entry {
	e.AsOf = asKept(p.Snapshot.Instant)
	e.Pinned = p.Snapshot.Pinned
	e.Token = p.Snapshot.Token
	if len(p.Source.RowAccess) > 0 {
		// Dropping the policy brings rows back, and moves no token.
		e.Token = ""
	}
	e.Source = p.Changes.Source
	e.Watermark = p.Changes.Watermark
	e.SourceCreated = p.Source.Created
	e.SourceDDL = p.Definition.LastDDL
	e.SourceColumns = p.sourceColumns()
	e.SourceSettings = p.sourceSettings()
	e.Rejected = p.Changes.Rejected
	e.RejectedBy = p.Claim
	if p.Method != job.ByChanges {
		e.ProvedAt = e.AsOf
	}
	return e
}

// WithUnmatched records how many rows wait for a member of a looked-up table.
func (e Entry) WithUnmatched(p *Plan, rows int64) Entry {
	e.Unmatched = rows
	e.RelinkDue = p.relinkDue(e)
	return e
}

// WithSeal records the checksum of a target whose rows went straight in.
func (e Entry) WithSeal(checksum Tally) Entry {
	e.Checksum = checksum
	e.Sealed = true
	return e
}

// HasWritten reports whether the plan's last transaction has committed.
func (e *Entry) HasWritten(p *Plan) bool {
	if p.Request.Purpose == Relink {
		return e.InSync && e.Linked == p.Links(p.Ledger)
	}
	return e.Finished == e.Claimed
}
