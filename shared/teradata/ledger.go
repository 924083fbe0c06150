package teradata

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"snowferry/shared/config"
	"snowferry/shared/fault"
	"snowferry/shared/plan"
	"snowferry/shared/resultset"
)

// LongestWatermark is the most characters that the ledger keeps of a text cursor.
const LongestWatermark = 1000

// ledgerField ties a column of the ledger to a field of plan.Entry.
type ledgerField struct {
	name, definition string
	field            resultset.Field
	literal          string
}

func (f ledgerField) quoted() string { return config.Quote(f.name) }

func ledgerFields(e *plan.Entry) []ledgerField {
	// Each has a default, so that a migration can add it to rows that exist.
	text := func(name string, size int, value *string) ledgerField {
		return ledgerField{name, textType(size).Definition() + " DEFAULT '' NOT NULL", resultset.As(name, value), Literal(*value)}
	}
	digest := func(name string, value *string) ledgerField { return text(name, 32, value) }
	count := func(name string, value *int64) ledgerField {
		return ledgerField{name, "BIGINT DEFAULT 0 NOT NULL", resultset.As(name, value), strconv.FormatInt(*value, 10)}
	}
	small := func(name string, value *int) ledgerField {
		return ledgerField{name, "INTEGER DEFAULT 0 NOT NULL", resultset.As(name, value), strconv.Itoa(*value)}
	}
	flag := func(name string, value *bool) ledgerField {
		return ledgerField{name, "BYTEINT DEFAULT 0 NOT NULL", resultset.As(name, value), map[bool]string{false: "0", true: "1"}[*value]}
	}
	sum := func(name string, value *plan.Sum) ledgerField {
		return ledgerField{name, "DECIMAL(38,0) DEFAULT 0 NOT NULL", resultset.As(name, value), value.String()}
	}
	moment := func(name string, value *time.Time) ledgerField {
		f := ledgerField{name, zonedType.Definition(), resultset.As(name, value), "NULL"}
		if !value.IsZero() {
			f.literal = instant(*value)
		}
		return f
	}
	return []ledgerField{
		text("target_name", 520, &e.Target), small("format_version", &e.Format), text("stack_id", 256, &e.Stack), text("table_name", 256, &e.Table),
		count("batch_number", &e.Version),

		digest("claim_id", &e.Claim), text("execution_name", 80, &e.Execution), moment("run_started", &e.RunStarted),
		count("run_inserted", &e.Inserted), count("run_replaced", &e.Replaced), count("run_deleted", &e.Deleted),
		count("run_filled", &e.Filled), count("run_relinked", &e.Relinked), count("run_batches", &e.Batches),

		count("claimed_set", &e.Claimed), count("begun_set", &e.Begun), count("finished_set", &e.Finished), small("next_part", &e.NextPart),
		flag("is_level", &e.InSync), flag("is_comparing", &e.Comparing),

		moment("as_of", &e.AsOf), flag("is_pinned", &e.Pinned), moment("proved_at", &e.ProvedAt),
		count("fingerprint_rows", &e.Source.Rows), sum("hash_sum", &e.Source.Sum),
		text("change_token", 64, &e.Token), text("source_created", 64, &e.SourceCreated), text("source_altered", 64, &e.SourceDDL),
		digest("columns_hash", &e.SourceColumns), digest("settings_hash", &e.SourceSettings), text("watermark", 2*LongestWatermark, &e.Watermark),
		count("rejected_rows", &e.Rejected), digest("rejected_by", &e.RejectedBy),

		count("target_rows", &e.TargetRows), count("live_rows", &e.Checksum.Rows), sum("live_checksum", &e.Checksum.Sum), flag("is_sealed", &e.Sealed),
		moment("reconciled_at", &e.CheckedAt), text("target_created", 64, &e.TargetCreated), text("target_altered", 64, &e.TargetAltered),
		flag("made_here", &e.Made), count("last_key", &e.LastKey), flag("identity_behind", &e.IdentityBehind), count("kept_rows", &e.KeptRows),

		digest("target_settings", &e.TargetSettings), digest("key_settings", &e.KeySettings), digest("keep_settings", &e.KeepSettings),
		digest("set_settings", &e.SetSettings), digest("session_zone", &e.Zone),

		count("refills", &e.Refills), count("members_added", &e.Members), count("versions_added", &e.Versions), text("unknown_keys", 1000, &e.UnknownKeys),
		digest("linked_members", &e.Linked.Members), digest("linked_versions", &e.Linked.Versions), count("unmatched_rows", &e.Unmatched),

		flag("relink_due", &e.RelinkDue), flag("post_apply_due", &e.PostApplyDue), count("changed_at", &e.ChangedAt), text("post_applied", 16000, &e.PostApplied),
	}
}

func isTarget(target config.TargetName) string {
	return `"target_name" = ` + Literal(target.Canonical())
}

// readEntry adds the reading of a target's row. It takes whatever columns the ledger has, so that
// commands which write nothing can read one that has not been migrated.
func (r *request) readEntry(work plan.Work, target config.TargetName, locking string, into *plan.Entry) {
	r.each(locking+"SELECT * FROM "+Name(work.Ledger())+" WHERE "+isTarget(target), func(row resultset.Row) error {
		err := readFields(row, into)
		*into = into.Upgraded()
		return err
	})
}

// readClaim adds the reading of only those fields of a target's row that say who holds it and who wrote it last.
func (r *request) readClaim(p *plan.Plan, into *plan.Entry) {
	r.each(`SELECT "format_version", "claim_id", "execution_name", "batch_number" FROM `+Name(p.Work.Ledger())+" WHERE "+isTarget(p.Table.Target), func(row resultset.Row) error {
		return readFields(row, into)
	})
}

func readFields(row resultset.Row, into *plan.Entry) error {
	for _, f := range ledgerFields(into) {
		if !row.Has(f.field) {
			continue
		}
		if err := row.Read(f.field); err != nil {
			return err
		}
	}
	return nil
}

// ReadEntry reads a target's row, which is zero if the ledger has none or does not exist.
func (s *Session) ReadEntry(ctx context.Context, p *plan.Plan) (entry plan.Entry, err error) {
	var r request
	r.readEntry(p.Work, p.Table.Target, "", &entry)
	if err = s.send(ctx, r); Code(err) == CodeNoObject {
		err = nil
	}
	return entry, err
}

// saveEntry adds the writing of a row that has not been written since it was read as before, and returns it as saved.
func (r *request) saveEntry(work plan.Work, before, after plan.Entry) plan.Entry {
	after.Version = before.Version + 1
	var s selection
	was := ledgerFields(&before)
	for i, f := range ledgerFields(&after) {
		// An inherited row was read with values that it does not hold.
		if !before.Exists() || f.literal != was[i].literal || before.Inherited() && f.name != "target_name" {
			s.add(f.quoted(), f.literal)
		}
	}
	if !before.Exists() {
		r.run("INSERT INTO " + Name(work.Ledger()) + " (" + strings.Join(s.names, ", ") + ")\nVALUES (" + strings.Join(s.values, ", ") + ")")
		return after
	}
	r.run(fmt.Sprintf(`UPDATE %s SET %s`+"\n"+`WHERE "target_name" = %s AND "claim_id" = %s AND "batch_number" = %d`,
		Name(work.Ledger()), s.assignments(), Literal(before.Target), Literal(before.Claim), before.Version))
	return after
}

// SaveEntry replaces a target's row, and reads its claim back to see that no other writer came between.
func (s *Session) SaveEntry(ctx context.Context, p *plan.Plan, before, after plan.Entry) (plan.Entry, error) {
	var r request
	var saved plan.Entry
	after = r.saveEntry(p.Work, before, after)
	r.readClaim(p, &saved)
	if err := s.send(ctx, r); err != nil && Code(err) != CodeDuplicateKey {
		return before, err
	}
	if saved.Claim != after.Claim || saved.Version != after.Version {
		return before, fault.Transient.Errorf("another attempt wrote the ledger row of %s at the same moment", p.Table.Target)
	}
	return after, nil
}

// Fence is what a transaction knows once it holds the ledger's row.
type Fence struct {
	Ledger plan.Entry
	// Changes counts the rows of the plan's change table, if it was asked for.
	Changes    int64
	WorkTables []string
}

// Fenced runs work in a transaction that holds the target's row of the ledger. It fails, without
// running work, unless the row still has the plan's claim.
func (s *Session) Fenced(ctx context.Context, p *plan.Plan, countChanges bool, work func(Fence) error) error {
	return s.Transact(ctx, func() error {
		var fence Fence
		ask := func(countChanges bool) error {
			var r request
			r.readEntry(p.Work, p.Table.Target, "LOCKING ROW FOR WRITE ", &fence.Ledger)
			r.readWorkTables(p.Work, &fence.WorkTables)
			if countChanges {
				r.read(CountRows(p.ChangeTable()), resultset.As("row_count", &fence.Changes))
			}
			return s.send(ctx, r)
		}
		err := ask(countChanges)
		// The change table goes once it has been written, or when another claim is made.
		if countChanges && Code(err) == CodeNoObject && ask(false) == nil && (fence.Ledger.Claim != p.Claim || fence.Ledger.HasWritten(p)) {
			err = nil
		}
		if err != nil {
			return Vanished(err)
		}
		if err := p.CheckClaim(fence.Ledger); err != nil {
			return err
		}
		return work(fence)
	})
}

func shapeTable(work plan.Work) config.TargetName { return work.Named("snowferry_columns") }

func rejectTable(work plan.Work) config.TargetName { return work.Named("snowferry_rejected_rows") }

// deleteRejects removes the target's rejects. More conditions may follow.
func deleteRejects(p *plan.Plan) string {
	return "DELETE FROM " + Name(rejectTable(p.Work)) + " WHERE " + isTarget(p.Table.Target)
}

// ForgetRejects removes the target's rejects, whichever claim set them aside.
func (s *Session) ForgetRejects(ctx context.Context, p *plan.Plan) error {
	return s.Exec(ctx, deleteRejects(p))
}

func (r *request) readShape(work plan.Work, target config.TargetName, into *plan.Shape) {
	r.each("SELECT * FROM "+Name(shapeTable(work))+" WHERE "+isTarget(target), func(row resultset.Row) error {
		entry := plan.ShapeEntry{Role: plan.LoadedColumn}
		fields := []resultset.Field{
			resultset.As("source_column", (*string)(&entry.Source)), resultset.As("source_type", &entry.Type), resultset.As("target_column", &entry.Target),
			resultset.As("entry_kind", (*string)(&entry.Role)), resultset.As("source_position", &entry.Position),
		}
		err := row.Read(slices.DeleteFunc(fields, func(field resultset.Field) bool { return !row.Has(field) })...)
		*into = append(*into, entry)
		return err
	})
}

// SaveShape replaces the record of the columns that a target is filled with. Call it in a transaction.
func (s *Session) SaveShape(ctx context.Context, p *plan.Plan, shape plan.Shape) error {
	table := Name(shapeTable(p.Work))
	if err := s.Exec(ctx, "DELETE FROM "+table+" WHERE "+isTarget(p.Table.Target)); err != nil || len(shape) == 0 {
		return err
	}
	rows := make([][]any, len(shape))
	for i, entry := range shape {
		rows[i] = []any{p.Table.Target.Canonical(), string(entry.Source), entry.Type, entry.Target, string(entry.Role), strconv.Itoa(entry.Position)}
	}
	return s.ExecBatch(ctx, "INSERT INTO "+table+` ("target_name", "source_column", "source_type", "target_column", "entry_kind", "source_position") VALUES (?, ?, ?, ?, ?, ?)`, rows)
}
