package plan

import (
	"slices"

	"snowferry/shared/column"
	"snowferry/shared/job"
)

// Action is what a row of the change table asks for.
type Action int

const (
	// Same rows are not kept in the change table.
	Same Action = iota
	// Insert adds a key that the target has no live row for.
	Insert
	// Replace writes a changed row under a new surrogate key, and Overwrite under the one that it has.
	Replace
	Overwrite
	// Version closes the open version and opens another.
	Version
	// Fill gives a row values that are no change to it, such as those of a new column.
	Fill
	// Relinked points a row at another member of a looked-up table.
	Relinked
	// Revive clears the mark of a deleted row that has returned.
	Revive
	// Deduplicate leaves one of the target's rows for a key, which is already right.
	Deduplicate
	Delete
	// Retire marks a row as deleted, or closes its open version.
	Retire
	// Keep leaves a row that the source lacks.
	Keep
	// Note changes only the record of unmatched rows.
	Note
	// UnknownMember adds the row that unmatched lookups point at.
	UnknownMember
	// Lost is a row that the last run left and the target lacks, which shows that another writer is at work.
	Lost
)

// The actions by what they do to the target.
var (
	// Adding actions insert a row beside those that are there.
	Adding = []Action{Insert, Version, UnknownMember}
	// Rewriting actions leave one live row in place of those that the key had.
	Rewriting = []Action{Replace, Overwrite, Fill, Relinked, Revive, Deduplicate}
	// Writing actions leave a live row with the change table's values.
	Writing = slices.Concat(Adding, Rewriting)
	// Closing actions end a live row and leave it in the target.
	Closing = []Action{Version, Retire}
	// Losing actions are those that the delete guard counts.
	Losing = []Action{Delete, Retire}
)

// PartsInBatch is how many parts the rows of one batch fall into, by a hash of their key. A transaction writes a range of parts.
const PartsInBatch = 64

// Count adds up the rows of the change table that have one part and one action.
type Count struct {
	Part   int    `json:"part"`
	Action Action `json:"action"`
	// Foreign is set if the target's rows are not known to have been loaded by snowferry.
	Foreign bool  `json:"foreign,omitempty"`
	Rows    int64 `json:"rows"`
	// Old tallies the target's rows that they stand for, and NewSum is the checksum of their own values.
	Old        Tally `json:"old"`
	NewSum     Sum   `json:"new_sum"`
	HighestKey int64 `json:"highest_key,omitempty"`
	NullKeys   int64 `json:"null_keys,omitempty"`
}

// Summary counts some parts of the change table, in the order of the parts.
type Summary []Count

// Of adds up the counts of the actions.
func (s Summary) Of(actions ...Action) (total Count) {
	for _, count := range s {
		if slices.Contains(actions, count.Action) {
			total.Rows += count.Rows
			total.Old = total.Old.Plus(count.Old)
			total.NewSum = total.NewSum.Plus(count.NewSum)
			total.HighestKey = max(total.HighestKey, count.HighestKey)
		}
	}
	return total
}

// Rows is the size of the change table.
func (s Summary) Rows() (rows int64) {
	for _, count := range s {
		rows += count.Rows
	}
	return rows
}

// Has reports whether any row has one of the actions.
func (s Summary) Has(actions ...Action) bool {
	return slices.ContainsFunc(s, func(count Count) bool { return slices.Contains(actions, count.Action) })
}

// HasNullKeys reports whether some row can be matched only by letting NULL equal NULL.
func (s Summary) HasNullKeys() bool {
	return slices.ContainsFunc(s, func(count Count) bool { return count.NullKeys > 0 && count.Action != Keep })
}

// Surplus counts the target's rows past the first of each key that is rewritten.
func (s Summary) Surplus() int64 {
	rewritten := s.Of(Rewriting...)
	return rewritten.Old.Rows - rewritten.Rows
}

// Lose counts the target rows that are deleted, marked or closed for good.
func (s Summary) Lose() int64 { return s.Of(Losing...).Old.Rows + s.Surplus() }

// Foreign counts those of them that are not known to be ours.
func (s Summary) Foreign() int64 {
	return Summary(slices.DeleteFunc(slices.Clone(s), func(count Count) bool { return !count.Foreign })).Lose()
}

// Kept counts the live rows that the source lacks and that stay.
func (s Summary) Kept() int64 { return s.Of(Keep).Old.Rows + s.Of(UnknownMember).Rows }

// HighestKey is the highest surrogate key that the rows are given.
func (s Summary) HighestKey() int64 { return s.Of(Writing...).HighestKey }

// Growth is how many rows the target gains.
func (s Summary) Growth() int64 { return s.Of(Adding...).Rows - s.Of(Delete).Old.Rows - s.Surplus() }

// Changes counts the rows as a run reports them.
func (s Summary) Changes() job.Changes {
	return job.Changes{
		Inserted: s.Of(Insert, Revive).Rows,
		Replaced: s.Of(Replace, Overwrite, Version).Rows,
		Deleted:  s.Lose(),
		Filled:   s.Of(Fill, UnknownMember).Rows,
		Relinked: s.Of(Relinked).Rows,
	}
}

// Differences counts the rows as a verification reports them.
func (s Summary) Differences() job.Tallies {
	return job.Tallies{
		Changed:    s.Of(Replace, Overwrite, Version, Fill, Relinked, Revive).Rows,
		Missing:    s.Of(Insert, UnknownMember).Rows,
		Extra:      s.Of(Losing...).Old.Rows,
		Duplicates: s.Surplus(),
		Kept:       s.Of(Keep).Old.Rows,
	}
}

// Move returns the checksum of the target's live rows once these have been written.
func (s Summary) Move(checksum Tally) Tally {
	// A revived row was not live.
	ended := s.Of(Replace, Overwrite, Fill, Relinked, Deduplicate, Version, Delete, Retire)
	written := s.Of(Writing...)
	return checksum.Minus(ended.Old).Plus(Tally{written.Rows, written.NewSum})
}

// size is the number of target rows that a count's rows touch.
func (c Count) size() int64 {
	if c.Action == Keep || c.Action == Note {
		return 0
	}
	return max(c.Rows, c.Old.Rows)
}

// Transaction is a range of parts of the change table.
type Transaction struct {
	Summary
	// First and End bound the parts. Last is set if no later part has a row.
	First int
	End   int
	Last  bool
}

// NextTransaction takes as many of the parts from first on as hold about batch_rows rows.
func (p *Plan) NextTransaction(total Summary, first, splits int) Transaction {
	var rows int64
	sizes := map[int]int64{}
	for _, count := range total {
		rows += count.size()
		sizes[count.Part] += count.size()
	}
	room := BatchRows(p.Table.BatchRows, rows, splits)
	if p.writesAtOnce() && splits == 0 {
		room = rows
	}
	next := Transaction{First: first, End: first, Last: true}
	var taken int64
	for _, count := range total {
		if count.Part < first {
			continue
		}
		if count.Part >= next.End {
			if taken > 0 && taken+sizes[count.Part] > room {
				next.Last = false
				break
			}
			taken += sizes[count.Part]
			next.End = count.Part + 1
		}
		next.Summary = append(next.Summary, count)
	}
	return next
}

// writesAtOnce reports whether the change needs one transaction: because rows may trade the values of a
// unique index, which no order of transactions allows, or because only writing it shows whether Teradata takes it.
func (p *Plan) writesAtOnce() bool {
	return len(p.UniqueIndexes()) > 0 || len(p.Target.UniqueJoinIndexes) > 0 || p.BrokenReference != ""
}

// UniqueIndexes lists the sets of columns that two source rows with different keys could make the
// target refuse. A SET table with no unique index has all its columns for one.
func (p *Plan) UniqueIndexes() (indexes [][]Column) {
	unique := p.Target.Unique
	if p.Target.Set && len(unique) == 0 {
		unique = [][]string{Names(slices.DeleteFunc(slices.Clone(p.Columns), func(c Column) bool { return c.Type.IsLarge() }))}
	}
	// Teradata takes text that differs only in trailing blanks, and often in case, for the same.
	exactKey := !p.KeepsDuplicates() && p.Table.History == nil && !slices.ContainsFunc(p.KeyColumns(), func(c Column) bool { return c.Type.IsText() || c.Type.IsBinary() })
	for _, names := range unique {
		index := p.ColumnsNamed(names)
		// The periods of one key's versions are the stage's to keep apart.
		safe := slices.ContainsFunc(index, func(c Column) bool {
			return c.Origin == SurrogateKey || c.Identity != column.NoIdentity || c.Origin == ValidFrom || c.Origin == ValidTo
		})
		if !safe && !(exactKey && holdsAll(names, Names(p.KeyColumns())...)) {
			indexes = append(indexes, index)
		}
	}
	return indexes
}

// InPlace lists the rewriting actions that update a row. The others delete it and insert another.
func (p *Plan) InPlace() []Action {
	keepingKey := []Action{Overwrite, Fill, Relinked, Revive}
	key, _ := p.The(SurrogateKey)
	_, numbered := p.Numbered()
	// Deleting a row would renumber an identity of the target's own, and break a foreign key to it.
	mustStay := len(p.Target.Children) > 0 || slices.ContainsFunc(p.From(Carried), func(c Column) bool { return c.Identity != column.NoIdentity })
	tradesValues := slices.ContainsFunc(p.UniqueIndexes(), func(index []Column) bool { return !holdsAll(Names(index), Names(p.KeyColumns())...) })
	switch {
	case p.KeepsDuplicates():
		return nil
	case mustStay && numbered:
		return append(keepingKey, Replace)
	case tradesValues && !mustStay && key.Identity == column.NoIdentity:
		// No source says whether one UPDATE may pass through values that a unique index already holds.
		return nil
	}
	return keepingKey
}
