package exactness

import (
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"snowferry/shared/job"
)

const null = "NULL"

// values holds a row's other columns by name, with no entry for NULL.
type values map[string]string

type rows map[key]values

type counts struct{ Inserted, Replaced, Deleted, Filled int64 }

// offer is the source as the settings show it to a run.
type offer struct {
	rows    rows
	columns []string
	// bad rows do not fit, or fail a check.
	bad map[key]bool
}

// target is what the real target holds.
type target struct {
	rows       rows
	surrogates map[key]int64
	marked     map[key]bool
}

// model says what a target should hold, knowing nothing of cursors, hashes or batches.
// Its surrogates lack the rows that are due a new surrogate key.
type model struct {
	target
	spent map[int64]bool
	// ours are the rows that a run has loaded, and that none has kept since.
	ours map[key]bool
	// columns are those that the target has been filled with.
	columns []string
	// key is that of the last run that finished, and rekeyed is set if a run has had another since.
	key     keying
	rekeyed bool
	// disturbed is set if another writer or a failed run may have changed the target since then.
	disturbed bool
}

func newModel() model {
	return model{target: target{rows{}, map[key]int64{}, map[key]bool{}}, spent: map[int64]bool{}, ours: map[key]bool{}}
}

// The words by which the refusals are known.
const (
	byGuard      = "--allow-deletes"
	byRejects    = "max_rejects"
	byDuplicates = "more than one row"
	bySurplus    = "more rows than keys"
	byDoubling   = "beside their new copies"
)

func (m *model) begin(by keying) { m.rekeyed = m.rekeyed || m.key != "" && by != m.key }

// standing counts the target's rows by what a source means for them.
type standing struct {
	live, notOurs int
	// lost rows are live, and have a key that the source lacks. Those of them that are not ours are foreign.
	lost, foreign int
	// surplus rows repeat a key that is to be loaded. Missing rows are the source's, and have no row in the target.
	surplus, missing int
}

func (m *model) stand(source offer, by keying) (n standing) {
	offered, held := by.group(source.rows), by.group(m.rows)
	for k := range source.rows {
		switch copies := len(held[by.raw(k)]); {
		case source.bad[k]:
		case copies == 0:
			n.missing++
		default:
			n.surplus += copies - 1
		}
	}
	for k := range m.rows {
		if m.marked[k] {
			continue
		}
		n.live++
		if !m.ours[k] {
			n.notOurs++
		}
		if offered[by.raw(k)] == nil {
			n.lost++
			if !m.ours[k] {
				n.foreign++
			}
		}
	}
	return n
}

// refusals lists the checks of which one must stop a run, and those that may if none must.
func (m *model) refusals(source offer, s settings, request job.RunRequest) (due, allowed []string) {
	if len(s.key.group(source.rows)) < len(source.rows) {
		due = append(due, byDuplicates)
	}
	if len(source.bad) > s.maxRejects {
		due = append(due, byRejects)
	}
	switch n := m.stand(source, s.key); {
	case due != nil:
		return due, nil
	case n.surplus > 0 && (s.deletes == keep || !request.AllowDeletes):
		return []string{bySurplus}, nil
	case n.lost == 0:
	case s.deletes == keep:
		return m.doubling(n, s.key, request)
	case !request.AllowDeletes:
		return m.guard(n, s.maxDeletes)
	}
	return nil, nil
}

// doubling is due if the first run under a new key would both keep rows and insert some.
func (m *model) doubling(n standing, by keying, request job.RunRequest) (due, allowed []string) {
	if m.key == "" || by.sameColumns(m.key) || n.missing == 0 || request.Reload {
		return nil, nil
	}
	return []string{byDoubling}, nil
}

func (m *model) guard(n standing, maxDeletes int) (due, allowed []string) {
	tooMany := n.lost*100 > maxDeletes*n.live && (maxDeletes == 0 || n.lost > 100 || n.lost > 10 && 2*n.lost > n.live)
	switch {
	case n.foreign > 0 || n.lost == n.live || tooMany:
		return []string{byGuard}, nil
	case m.rekeyed && (m.disturbed || n.notOurs > 0):
		// Fingerprints go by the key. Without them a row is known to be ours only if every row is.
		return nil, []string{byGuard}
	}
	return nil, nil
}

// load makes the model's target what a run should make of the source.
func (m *model) load(source offer, s settings) (want counts) {
	offered, held := s.key.group(source.rows), s.key.group(m.rows)
	for k, now := range source.rows {
		if source.bad[k] {
			continue
		}
		copies := held[s.key.raw(k)]
		old := k
		if copies != nil {
			old = m.survivor(copies, k, now)
			want.Deleted += int64(len(copies) - 1)
		}
		was, surrogate, keepsKey := m.rows[old], m.surrogates[old], copies != nil
		switch {
		case copies == nil || m.marked[old]:
			want.Inserted++
		case old != k || slices.ContainsFunc(m.columns, func(c string) bool { return differ(was, now, c) }):
			want.Replaced++
			keepsKey = s.preservesKeys
		case !maps.Equal(was, now):
			want.Filled++
		}
		m.remove(copies...)
		m.rows[k] = maps.Clone(now)
		m.ours[k] = true
		if keepsKey {
			m.surrogates[k] = surrogate
		}
	}
	for k := range m.rows {
		if offered[s.key.raw(k)] != nil || m.marked[k] {
			continue
		}
		delete(m.ours, k)
		switch s.deletes {
		case mirror:
			want.Deleted++
			m.remove(k)
		case mark:
			want.Deleted++
			m.marked[k] = true
		}
	}
	m.columns = slices.Clone(source.columns)
	m.key = s.key
	m.rekeyed = false
	m.disturbed = false
	return want
}

// survivor picks the row that stays of those with one raw key: a live one, then one that is right, then the oldest.
func (m *model) survivor(copies []key, k key, now values) key {
	rank := func(held key) []int64 {
		order := []int64{0, 0, m.surrogates[held]}
		if m.marked[held] {
			order[0] = 1
		}
		if held != k || !maps.Equal(m.rows[held], now) {
			order[1] = 1
		}
		return order
	}
	return slices.MinFunc(copies, func(a, b key) int { return slices.Compare(rank(a), rank(b)) })
}

// loadPart is load for a run that failed: each raw key that the real target holds as a whole run would leave it is taken as loaded.
func (m *model) loadPart(source offer, s settings, got target) {
	whole := model{target: target{maps.Clone(m.rows), maps.Clone(m.surrogates), maps.Clone(m.marked)}, ours: map[key]bool{}, columns: m.columns}
	whole.load(source, s)
	before, after, found := s.key.group(m.rows), s.key.group(whole.rows), s.key.group(got.rows)
	for raw, keys := range before {
		if after[raw] == nil && found[raw] == nil {
			m.remove(keys...)
		}
	}
	for raw, keys := range after {
		isIn := func(other target, held []key) bool {
			return slices.Equal(keys, held) && !slices.ContainsFunc(keys, func(k key) bool {
				return !maps.Equal(whole.rows[k], other.rows[k]) || whole.marked[k] != other.marked[k]
			})
		}
		if !isIn(got, found[raw]) || isIn(m.target, before[raw]) {
			continue
		}
		m.remove(before[raw]...)
		for _, k := range keys {
			m.rows[k] = whole.rows[k]
			m.marked[k] = whole.marked[k]
			m.ours[k] = whole.ours[k]
			if surrogate, kept := whole.surrogates[k]; kept {
				m.surrogates[k] = surrogate
			}
		}
	}
	m.disturbed = true
}

func differ(a, b values, column string) bool {
	x, inA := a[column]
	y, inB := b[column]
	return x != y || inA != inB
}

func (m *model) remove(keys ...key) {
	for _, k := range keys {
		delete(m.rows, k)
		delete(m.surrogates, k)
		delete(m.marked, k)
		delete(m.ours, k)
	}
}

// differsFromModel starts the failure that a missed change causes.
const differsFromModel = "the target differs from the model"

// check compares the real target with the model's, and learns the new surrogate keys.
func (m *model) check(t *testing.T, got target) {
	t.Helper()
	if !maps.EqualFunc(m.rows, got.rows, maps.Equal) {
		t.Fatalf("%s (-want +got):\n%s", differsFromModel, cmp.Diff(m.rows, got.rows))
	}
	for k, surrogate := range got.surrogates {
		switch want, kept := m.surrogates[k]; {
		case m.marked[k] != got.marked[k]:
			t.Fatalf("%s: row %v is marked as deleted: %t", differsFromModel, k, got.marked[k])
		case kept && surrogate != want:
			t.Fatalf("row %v should have kept surrogate key %d, and has %d", k, want, surrogate)
		case !kept && m.spent[surrogate]:
			t.Fatalf("row %v has surrogate key %d, which had been used", k, surrogate)
		}
		m.surrogates[k] = surrogate
		m.spent[surrogate] = true
	}
}
