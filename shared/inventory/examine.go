package inventory

import (
	"context"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"snowferry/shared/column"
	"snowferry/shared/config"
	"snowferry/shared/plan"
)

const (
	// SampleRows is how many rows the first look at a table reads. For most tables that is all of them.
	SampleRows = 100_000
	// A larger table is read in full for so many of the keys that the sample left, so many times at most.
	keysPerScan, mostScans = 3, 3
	// With fewer rows than this, a column is easily unique by accident.
	convincingRows = 100
)

// Probe is one reading of a source.
type Probe struct {
	Source config.SourceName
	// Limit, if set, is the most rows to read.
	Limit int64
	Keys  [][]column.Source
	// Columns are checked for values, and for values that Teradata cannot hold.
	Columns []column.Source
}

// Counts is a probe's result, in the probe's order.
type Counts struct {
	Rows int64
	// Distinct counts each key's different values that have no NULL in them.
	Distinct           []int64
	Filled, Unholdable []int64
}

// Databases is what examining a table asks.
type Databases interface {
	Probe(ctx context.Context, probe Probe) (Counts, error)
	TargetColumns(ctx context.Context, target config.TargetName) ([]column.Target, error)
	// TargetNumbers counts a target's rows, and describes some of its whole-number columns.
	TargetNumbers(ctx context.Context, target config.TargetName, columns []string) (int64, []Numbers, error)
	TargetVersions(ctx context.Context, probe VersionProbe) (Versions, error)
}

// examination is the work on one table.
type examination struct {
	Entry
	table     *Table
	databases Databases
	// sample has a count for each column that can be loaded.
	sample   Counts
	loadable []column.Source
}

// Examine finds a table's key, cursor and wave.
func Examine(ctx context.Context, databases Databases, t Table) (Entry, error) {
	e := &examination{Entry: newEntry(&t), table: &t, databases: databases}
	// The target decides which columns are wanted, so it is read first.
	existing, err := e.readTarget(ctx)
	if err != nil {
		return Entry{}, err
	}
	e.sortColumns(existing)
	if err := e.findKey(ctx); err != nil {
		return Entry{}, err
	}
	e.findCursor()
	e.noteValues()
	if t.View {
		e.note(DeservesALook, "it is a view, so every run evaluates and hashes all of it")
	}
	if !strings.EqualFold(t.Target.Name, string(t.Source.Name)) {
		e.note(DeservesALook, "its name is taken, too long or not allowed in Teradata, so the target is called %s", t.Target.Name)
	}
	if t.TargetIsTable() {
		err = e.adopt(ctx, existing)
	}
	return e.Entry, err
}

// sortColumns sets aside the columns that cannot be loaded as they are.
func (e *examination) sortColumns(existing []column.Target) {
	var semiStructured []config.Identifier
	seen := map[string]config.Identifier{}
	for _, c := range e.table.Columns {
		folded := strings.ToLower(string(c.Name))
		if c.Family == column.Unsupported {
			e.Unsupported = append(e.Unsupported, c.Name)
		}
		switch _, inTarget := targetColumn(existing, c.Name); {
		case e.table.TargetIsTable() && !inTarget:
			e.Existing.Lacking = append(e.Existing.Lacking, c.Name)
		case c.Family == column.Unsupported:
			e.note(NeedsADecision, "column %s has the unsupported type %s: leave it out, as written here, or cast it under `transform`", c.Name, c.Declared)
		case !plan.CanStage(c.Name):
			e.note(NeedsADecision, "Teradata cannot take the name of column %s: leave it out, as written here, or rename it in a `query`", c.Name)
		case seen[folded] != "":
			e.note(NeedsADecision, "columns %s and %s have one name in Teradata, which ignores case: leave one out, as written here, or rename it in a `query`", seen[folded], c.Name)
		default:
			if seen[folded], e.loadable = c.Name, append(e.loadable, c); c.Family == column.JSON {
				semiStructured = append(semiStructured, c.Name)
			}
			continue
		}
		e.Exclude = append(e.Exclude, c.Name)
	}
	if len(semiStructured) > 0 {
		e.note(DeservesALook, "semi-structured values arrive as JSON text of at most %s characters: %s", humanize.Comma(int64(column.JSON.Limit())), joinNames(semiStructured))
	}
	if len(e.loadable) > plan.MostColumns {
		e.note(NeedsADecision, "it has %d columns, and at most %d can be loaded: list some under `exclude`", len(e.loadable), plan.MostColumns)
		e.loadable = e.loadable[:plan.MostColumns]
	}
}

func joinNames(names []config.Identifier) string { return strings.Join(Spell(names), ", ") }

// Spell writes names as a configuration has them.
func Spell(names []config.Identifier) []string {
	spelt := make([]string, len(names))
	for i, name := range names {
		spelt[i] = name.String()
	}
	return spelt
}

// check returns the keys that are unique and never NULL in the rows read, and the others.
func (e *examination) check(ctx context.Context, keys []candidate, probe Probe) (counts Counts, unique, broken []candidate, err error) {
	probe.Source = e.table.Source
	for _, key := range keys {
		probe.Keys = append(probe.Keys, e.table.named(key.columns))
	}
	if counts, err = e.databases.Probe(ctx, probe); err != nil {
		return counts, nil, nil, err
	}
	for i, key := range keys {
		if counts.Distinct[i] == counts.Rows {
			unique = append(unique, key)
		} else {
			broken = append(broken, key)
		}
	}
	if probe.Limit == 0 || counts.Rows < probe.Limit {
		e.Rows = counts.Rows
	}
	return counts, unique, broken, nil
}

// findKey tries every candidate on a sample, since a duplicate anywhere rules a key out, and only the best on the whole table.
func (e *examination) findKey(ctx context.Context) (err error) {
	unique, broken := candidates(e.table), []candidate(nil)
	if e.Rows != 0 {
		if e.sample, unique, broken, err = e.check(ctx, unique, Probe{Limit: SampleRows, Columns: e.loadable}); err != nil {
			return err
		}
	}
	if e.sample.Rows == SampleRows {
		untried := unique
		unique = nil
		for scans := 0; scans < mostScans && len(e.acceptable(unique, broken)) == 0; scans++ {
			if untried = e.acceptable(untried, broken); len(untried) == 0 {
				break
			}
			tried := untried[:min(len(untried), keysPerScan)]
			_, held, failed, err := e.check(ctx, tried, Probe{})
			if err != nil {
				return err
			}
			untried, unique, broken = untried[len(tried):], append(unique, held...), append(broken, failed...)
		}
	}
	e.chooseKey(unique, broken)
	return nil
}

// meant returns the key that the table's maker evidently intended, if it is among the broken ones.
func meant(broken []candidate) (candidate, bool) {
	i := slices.IndexFunc(broken, func(c candidate) bool { return c.basis <= own })
	if i < 0 {
		return candidate{}, false
	}
	return broken[i], true
}

// acceptable leaves out the keys that would only hide a broken key's duplicates, and guesses that no data supports.
func (e *examination) acceptable(keys, broken []candidate) []candidate {
	intended, isBroken := meant(broken)
	return slices.DeleteFunc(slices.Clone(keys), func(key candidate) bool {
		return key.basis == guessed && e.Rows == 0 || isBroken && key.basis > own && !e.table.completes(key.columns, intended.columns)
	})
}

func (e *examination) chooseKey(unique, broken []candidate) {
	intended, isBroken := meant(broken)
	keys := e.acceptable(unique, broken)
	if len(keys) == 0 {
		if e.Key = intended.columns; isBroken {
			e.note(NeedsADecision, "its key (%s) has duplicates or NULLs: correct the source, choose another `key`, or set `duplicates` to `latest` (one row for each key) or `keep` (every row)", joinNames(e.Key))
		} else {
			e.Duplicates = config.KeepDuplicates
			e.note(NeedsADecision, "no key was found: load every row as often as the source has it with `duplicates: keep`, as written here, or set `key` to columns that are unique and never NULL")
		}
		return
	}
	key := keys[0]
	// Among enough rows, a column that is unique by itself needs no scope before it.
	if last := key.columns[len(key.columns)-1:]; key.basis == named && e.Rows >= convincingRows && !e.linksTables(key) {
		if i := slices.IndexFunc(keys, func(c candidate) bool { return c.basis == named && sameSet(c.columns, last) }); i >= 0 {
			key = keys[i]
		}
	}
	e.Key = key.columns
	names := joinNames(e.Key)
	if isBroken && key.basis > intended.basis || isBroken && key.basis == declared {
		e.note(DeservesALook, "(%s) looks like the key but has duplicates or NULLs", joinNames(intended.columns))
	}
	switch {
	case slices.Equal(e.Key, e.table.snapshotKey()):
		e.note(StraightThrough, "it is a dbt snapshot, so each version is a row of its own, with the key (%s)", names)
	case key.basis == declared && e.Rows == 0:
		e.note(StraightThrough, "the key (%s) is declared; the table is empty", names)
	case e.Rows == 0:
		e.note(DeservesALook, "the table is empty, so the key (%s) comes from its name alone", names)
	case key.basis == declared:
		e.note(StraightThrough, "the key (%s) is declared, and unique in the data", names)
	case key.basis == guessed:
		e.note(DeservesALook, "the key (%s) is a guess: it is unique now, but nothing says that it must be", names)
	default:
		e.note(StraightThrough, "the key (%s) is inferred from its name, and unique in the data", names)
	}
}

// linksTables reports whether the table is named for every column of the key, as FILM_ACTOR is.
func (e *examination) linksTables(key candidate) bool {
	subject := wordsOf(e.table.Source.Name).stem()
	return !slices.ContainsFunc(e.table.named(key.columns), func(c column.Source) bool { return !strings.Contains(subject, identifies(c)) })
}

// findCursor needs no certainty: the proof finds whatever a poor cursor misses.
func (e *examination) findCursor() {
	var best int
	var mostFilled int64
	for i, c := range e.loadable {
		var filled int64
		if e.sample.Rows > 0 {
			if filled = e.sample.Filled[i]; filled == 0 {
				continue
			}
		}
		if rank := cursorRank(c); rank > best || rank > 0 && rank == best && filled > mostFilled {
			e.Cursor = c.Name
			best = rank
			mostFilled = filled
		}
	}
	switch {
	case e.Cursor == "" && e.table.Tracked:
		e.note(DeservesALook, "it has no cursor, which matters only when its change tracking does not reach back to the last run")
	case e.Cursor == "":
		e.note(DeservesALook, "it has no cursor, so changes are found by comparing hashes")
	case best < followsChanges:
		e.note(StraightThrough, "the cursor %s may follow only new rows; the proof finds the other changes", e.Cursor)
	default:
		e.note(StraightThrough, "the cursor %s is named for the time of a row's last change", e.Cursor)
	}
}

func (e *examination) noteValues() {
	for i, rows := range e.sample.Unholdable {
		if c := e.loadable[i]; rows > 0 {
			e.note(NeedsADecision, "Teradata cannot hold column %s in %s of the rows read (NaN, too long, or out of range; `plan` names them): correct the source, or list it under `exclude`",
				c.Name, humanize.Comma(rows))
		}
	}
}
