package plan

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"snowferry/shared/column"
	"snowferry/shared/config"
	"snowferry/shared/fault"
)

// The guard lets a table lose more than max_deletes if that is at most freeDeletes rows, unless it
// is also more than fewDeletes rows and half the table.
const (
	freeDeletes = 100
	fewDeletes  = 10
)

// Objection is a reason to refuse a change set, and the rows of the change table that show it.
type Objection struct {
	Kind    fault.Kind
	Problem string
	Remedy  string
	// Actions picks the rows to name. Surplus narrows them to keys that the target repeats, and Foreign to rows that are not ours.
	Actions []Action
	Surplus bool
	Foreign bool
}

// Error words the objection, with the keys of some of its rows if they are known.
func (o *Objection) Error(keys string) error {
	if keys != "" {
		keys = ", such as " + keys
	}
	return o.Kind.Errorf("%s%s. Nothing was written. %s", o.Problem, keys, o.Remedy)
}

// Object judges a whole change set by its counts. It returns nil if the set may be written.
func (p *Plan) Object(total Summary) *Objection {
	for _, object := range []func(Summary) *Objection{p.objectToSurplus, p.objectToDoubling, p.objectToLosses, p.objectToInserts, p.objectToNumbers} {
		if objection := object(total); objection != nil {
			return objection
		}
	}
	return nil
}

func (p *Plan) objectToSurplus(total Summary) *Objection {
	protected := p.Table.Deletes == config.KeepDeletes || p.Table.KeepWhere != ""
	if total.Surplus() == 0 || p.KeepsDuplicates() || p.Request.AllowDeletes && !protected {
		return nil
	}
	last := "To keep one row of each key, run with --allow-deletes"
	if protected {
		last = "Otherwise delete the extra rows yourself, since this table's settings keep rows"
	}
	return &Objection{
		Kind: fault.DeleteGuard, Actions: Rewriting, Surplus: true,
		Problem: fmt.Sprintf("target %s holds more rows than keys, %s too many", p.Table.Target, rowCount(total.Surplus())),
		Remedy:  "If they are different rows, add columns to `key`. If they are versions of one row, add `history`. " + last,
	}
}

// objectToDoubling catches a new key under which kept rows are no longer recognised, and would be loaded again.
func (p *Plan) objectToDoubling(total Summary) *Objection {
	rekeyed := p.Adopted() && !p.Ledger.Inherited() && p.Ledger.KeySettings != p.keySettings()
	// The count of rows that were kept before is no measure, since some of them may have returned.
	unrecognised := total.Kept() - int64(len(p.Table.UnknownKeys))
	if !rekeyed || unrecognised <= 0 || !total.Has(Insert) || p.Request.Purpose == Reload {
		return nil
	}
	return &Objection{
		Kind: fault.Schema, Actions: []Action{Keep},
		Problem: fmt.Sprintf("under the new `key`, %d rows of %s match no source row, and could be kept beside their new copies", unrecognised, p.Table.Target),
		Remedy:  "Run once under the old `key`, so that the new key's columns are up to date. If those rows have left the source, run with --reload",
	}
}

func (p *Plan) objectToLosses(total Summary) *Objection {
	lose, foreign := total.Lose(), total.Foreign()
	if p.KeepsDuplicates() && !p.Whole() || p.KeepsDuplicates() && len(p.Table.Key) == 0 && foreign == 0 {
		// Without a key a changed row is a delete and an insert, so only the net loss counts.
		lose -= total.Of(Insert).Rows
	}
	if lose <= 0 || p.Request.AllowDeletes {
		return nil
	}
	objection := &Objection{
		Kind: fault.DeleteGuard, Actions: Losing,
		Remedy: "To keep such rows, set `keep_where` or `deletes: keep`. If they should go, run with --allow-deletes",
	}
	if !total.Has(Losing...) {
		objection.Actions = Rewriting
		objection.Surplus = true
	}
	had, target := p.liveRows(total), p.Table.Target
	overShare := float64(lose)*100 > p.Table.MaxDeletes*float64(had)
	switch {
	case foreign > 0:
		objection.Foreign = true
		objection.Problem = fmt.Sprintf("%s holds %s that the source lacks, and that snowferry did not load or once kept", target, rowCount(foreign))
	case len(p.Source.RowAccess) > 0 && p.Table.HiddenRows != config.DeleteHiddenRows:
		objection.Problem = fmt.Sprintf("%s would lose %s that a row access policy on %s may only be hiding", target, rowCount(lose), strings.Join(p.Source.RowAccess, ", "))
		objection.Remedy = "Have the policy show snowferry's role every row. If those rows should go, run with --allow-deletes. " +
			"Once the role sees all that the target should hold, set `hidden_rows: delete`"
	case lose >= had:
		objection.Problem = fmt.Sprintf("%s would lose all %d of its rows", target, lose)
	case overShare && (p.Table.MaxDeletes == 0 || lose > freeDeletes || lose > fewDeletes && 2*lose > had):
		objection.Problem = fmt.Sprintf("%s would lose %d of its %d rows, more than max_deletes (%g%%)", target, lose, had, p.Table.MaxDeletes)
	default:
		return nil
	}
	return objection
}

// liveRows counts the target's live rows, apart from those that no run would delete.
func (p *Plan) liveRows(total Summary) int64 {
	if p.Whole() && p.Checksum != nil {
		return p.Checksum.Rows - total.Of(Keep).Old.Rows
	}
	if p.Ledger.Inherited() {
		return p.Ledger.Source.Rows
	}
	return p.Ledger.Checksum.Rows - p.Ledger.KeptRows
}

// Unfillable names the target's own columns that an insert cannot leave out.
func (p *Plan) Unfillable() []string {
	return Names(slices.DeleteFunc(p.From(Carried), func(c Column) bool { return !c.NeedsValue() }))
}

func (p *Plan) objectToInserts(total Summary) *Objection {
	unfillable := p.Unfillable()
	if len(unfillable) == 0 || !total.Has(Insert) {
		return nil
	}
	return &Objection{
		Kind: fault.Schema, Actions: []Action{Insert},
		Problem: fmt.Sprintf("column %s of %s is NOT NULL, has no default and is not in the source, so new rows cannot be inserted", strings.Join(unfillable, ", column "), p.Table.Target),
		Remedy:  "Give it a value under `set`, or name it as `surrogate_key` or under `lookups`",
	}
}

func (p *Plan) objectToNumbers(total Summary) *Objection {
	key, numbered := p.Numbered()
	if !numbered {
		return nil
	}
	_, text := key.Type.Range()
	if greatest, _ := new(big.Int).SetString(text, 10); big.NewInt(total.HighestKey()).Cmp(greatest) <= 0 {
		return nil
	}
	return &Objection{
		Kind:    fault.Schema,
		Problem: fmt.Sprintf("surrogate key %s of %s has run out of numbers at %d", key.Name, p.Table.Target, p.LastKey()),
		Remedy:  "Widen it: " + Retype(p.Table.Target, key.Target, column.Type{Kind: column.BigInt}),
	}
}
