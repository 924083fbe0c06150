package exactness

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"snowferry/shared/job"
)

const base = "SHOP.PUBLIC.base"

// events are what can happen between two runs, each listed as often as it is likely.
var events = slices.Concat(
	slices.Repeat([]func(*history){(*history).insert, (*history).update, (*history).update, (*history).delete}, 4),
	[]func(*history){
		(*history).reinsert, (*history).changeKey, (*history).exchangeValues, (*history).refill,
		(*history).replace, (*history).swap, (*history).swap, (*history).toggleTracking, (*history).setRetention,
		(*history).passTime, (*history).addColumn, (*history).widenColumn, (*history).meddle, (*history).meddle,
		(*history).brokenRun, (*history).brokenRun, (*history).brokenRun, (*history).meddle, (*history).spoil, (*history).spoil,
		(*history).reconfigure, (*history).reconfigure, (*history).reconfigure, (*history).reconfigure,
		(*history).editKey, (*history).editKey, (*history).editKey, (*history).changeKey,
	},
)

func (h *history) inSource(format string, args ...any) {
	h.t.Helper()
	script := fmt.Sprintf(format, args...)
	h.t.Log(script)
	h.world.Source(script)
}

func (h *history) inTarget(format string, args ...any) {
	h.t.Helper()
	script := fmt.Sprintf(format, args...)
	h.t.Log("in the target:", script)
	h.world.Target(script)
}

// some picks up to that many of the rows' keys.
func (h *history) some(of rows, most int) []key {
	keys := sorted(of)
	h.random.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	return keys[:min(len(keys), 1+h.random.IntN(most))]
}

func literal(row values, column string) string {
	if text, present := row[column]; present {
		return quote(text)
	}
	return null
}

// stamp gives the row a cursor that is on time, tied, late, NULL or in the future.
func (h *history) stamp(row values) {
	switch h.random.IntN(10) {
	case 0:
		delete(row, "changed")
	case 1:
		row["changed"] = h.cursor.text(farFuture + h.random.IntN(3))
	case 2:
		row["changed"] = h.cursor.text(h.random.IntN(h.ticks + 1))
	case 3:
		row["changed"] = h.cursor.text(h.ticks)
	default:
		h.ticks++
		row["changed"] = h.cursor.text(h.ticks)
	}
}

// edit changes a column other than the cursor, perhaps to the value that it has.
func (h *history) edit(row values, column string) {
	text := pick(h.random, "a", "A", "a ", "", "it's", "Zoë", hidden, strings.Repeat("w", h.noteLength), strconv.Itoa(h.random.IntN(1000)))
	if column != "note" {
		text = strconv.Itoa(h.random.IntN(4) - 1)
	}
	if row[column] = text; h.random.IntN(8) == 0 {
		delete(row, column)
	}
}

func (h *history) write(table string, written rows) {
	var tuples []string
	for k, row := range written {
		cells := k.literals()
		for _, column := range h.columns {
			cells = append(cells, literal(row, column))
		}
		tuples = append(tuples, "("+strings.Join(cells, ", ")+")")
	}
	if slices.Sort(tuples); len(tuples) > 0 {
		h.inSource("INSERT INTO %s VALUES %s", table, strings.Join(tuples, ", "))
	}
}

func (h *history) newRows(tries int) rows {
	added := rows{}
	for range tries {
		if k := h.key.draw(h.random); !h.key.has(h.rows, k) && !h.key.has(added, k) {
			added[k] = values{}
			for _, column := range h.columns[1:] {
				h.edit(added[k], column)
			}
			h.stamp(added[k])
		}
	}
	return added
}

func (h *history) add(added rows) {
	h.write(base, added)
	maps.Copy(h.rows, added)
}

func (h *history) insert() { h.add(h.newRows(1 + h.random.IntN(8))) }

func (h *history) save(k key) {
	var assignments []string
	for _, column := range h.columns {
		assignments = append(assignments, column+" = "+literal(h.rows[k], column))
	}
	h.inSource("UPDATE %s SET %s WHERE %s", base, strings.Join(assignments, ", "), k.condition())
}

func (h *history) update() {
	for _, k := range h.some(h.rows, 3) {
		if h.edit(h.rows[k], pick(h.random, h.columns[1:]...)); h.random.IntN(3) > 0 {
			h.stamp(h.rows[k])
		}
		h.save(k)
	}
}

func (h *history) take(most int) rows { return h.remove(h.some(h.rows, most)) }

func (h *history) remove(keys []key) rows {
	taken, conditions := rows{}, []string{"FALSE"}
	for _, k := range keys {
		taken[k] = h.rows[k]
		conditions = append(conditions, k.condition())
		delete(h.rows, k)
	}
	h.inSource("DELETE FROM %s WHERE %s", base, strings.Join(conditions, " OR "))
	return taken
}

// removeDuplicates leaves the source one row for each raw key.
func (h *history) removeDuplicates(by keying) {
	groups := by.group(h.rows)
	h.remove(slices.DeleteFunc(sorted(h.rows), func(k key) bool { return groups[by.raw(k)][0] == k }))
}

func (h *history) delete()   { h.take(pick(h.random, 3, 7, 7, 25)) }
func (h *history) reinsert() { h.add(h.take(4)) }

// changeKey gives a row another id, another code, or both.
func (h *history) changeKey() {
	drawn := h.key.draw(h.random)
	for _, from := range h.some(h.rows, 1) {
		to := pick(h.random, drawn, key{from.id, drawn.code}, key{drawn.id, from.code})
		if h.rows[to] == nil && (h.key.raw(to) == h.key.raw(from) || !h.key.has(h.rows, to)) {
			h.inSource("UPDATE %s SET id = %s, code = %s WHERE %s", base, to.id, quote(to.code), from.condition())
			h.rows[to] = h.rows[from]
			delete(h.rows, from)
		}
	}
}

func (h *history) exchangeValues() {
	if keys := h.some(h.rows, 9); len(keys) > 1 {
		h.rows[keys[0]], h.rows[keys[1]] = h.rows[keys[1]], h.rows[keys[0]]
		h.save(keys[0])
		h.save(keys[1])
	}
}

// rebuilt is the source as an upstream job might make it again: most rows as they were.
func (h *history) rebuilt() rows {
	next := h.newRows(3)
	for k, row := range h.rows {
		next[k] = maps.Clone(row)
	}
	for _, k := range h.some(next, 3) {
		h.edit(next[k], "note")
	}
	for _, k := range h.some(next, 3) {
		delete(next, k)
	}
	return next
}

func (h *history) refill() {
	next := pick(h.random, h.rebuilt(), h.rebuilt(), rows{})
	h.inSource("TRUNCATE TABLE %s", base)
	h.rows = rows{}
	h.add(next)
}

func (h *history) create(table string, content rows) {
	types := map[string]string{"id": "NUMBER(38,0)", "code": "VARCHAR(10)", "changed": h.cursor.declared, "note": fmt.Sprintf("VARCHAR(%d)", h.noteLength)}
	var definitions []string
	for _, column := range slices.Concat(keyColumns, h.columns) {
		definitions = append(definitions, column+" "+cmp.Or(types[column], "NUMBER(9,0)"))
	}
	h.inSource("CREATE OR REPLACE TABLE %s (%s) CHANGE_TRACKING = %t", table, strings.Join(definitions, ", "), h.tracked)
	h.write(table, content)
}

func (h *history) replace() {
	h.rows = h.rebuilt()
	h.create(base, h.rows)
}

// swap brings in a twin that has history of its own, if there is one with the same columns.
func (h *history) swap() {
	if h.twin == nil {
		h.twin = h.rebuilt()
		h.create(base+"_twin", h.twin)
	}
	h.inSource("ALTER TABLE %s SWAP WITH %[1]s_twin", base)
	h.rows, h.twin = h.twin, h.rows
}

func (h *history) toggleTracking() {
	h.tracked = !h.tracked
	h.inSource("ALTER TABLE %s SET CHANGE_TRACKING = %t", base, h.tracked)
}

func (h *history) setRetention() {
	h.inSource("ALTER TABLE %s SET DATA_RETENTION_TIME_IN_DAYS = %d", base, pick(h.random, 0, 0, 1, 30))
}

func (h *history) passTime() {
	by := pick(h.random, 5*time.Hour, 50*time.Hour, 200*time.Hour)
	h.t.Log(by, "pass")
	h.world.Advance(by)
}

func (h *history) alter(change string) {
	h.twin = nil
	h.inSource("ALTER TABLE %s %s", base, change)
	h.createView()
}

func (h *history) createView() {
	h.inSource("CREATE OR REPLACE VIEW SHOP.PUBLIC.shown AS %s", shownRows)
}

func (h *history) addColumn() {
	column := fmt.Sprint("extra", len(h.columns))
	h.columns = append(h.columns, column)
	h.alter("ADD COLUMN " + column + " NUMBER(9,0)")
	for _, k := range h.some(h.rows, 3) {
		h.edit(h.rows[k], column)
		h.save(k)
	}
}

func (h *history) widenColumn() {
	h.noteLength += 150
	h.alter(fmt.Sprintf("ALTER COLUMN note SET DATA TYPE VARCHAR(%d)", h.noteLength))
}

// spoil gives some rows a value that cannot be loaded, or that fails the check if there is one.
func (h *history) spoil() {
	for _, k := range h.some(h.rows, 3) {
		if h.checks && h.random.IntN(3) > 0 || h.random.IntN(4) == 0 {
			h.rows[k]["amount"] = strconv.Itoa(failingAmount)
		} else {
			h.rows[k]["note"] = unholdable
		}
		h.save(k)
	}
}

// mend corrects some or all of the rows that cannot be loaded.
func (h *history) mend() {
	bad := h.show(h.rows, h.columns).bad
	for _, k := range sorted(h.rows) {
		if bad[k] && h.random.IntN(5) > 0 {
			h.edit(h.rows[k], "note")
			h.edit(h.rows[k], "amount")
			h.save(k)
		}
	}
}

func (h *history) reconfigure() {
	for before := h.yaml(); h.yaml() == before; {
		pick(h.random, choices...)(&h.settings, h.random)
	}
	h.configure()
}

// editKey widens, narrows, reorders or exchanges the key. The source may have been made to suit the
// new key or not, and the target may have been loaded since or not.
func (h *history) editKey() {
	next := h.key
	for next == h.key {
		next = pick(h.random, byID, byCode, byBoth, byBothReversed)
	}
	if h.random.IntN(4) > 0 {
		h.removeDuplicates(next)
	}
	if h.random.IntN(2) == 0 {
		h.run(job.RunRequest{AllowDeletes: true})
	}
	for range h.random.IntN(3) {
		h.changeKey()
	}
	h.setKey(next)
}

func (h *history) setKey(by keying) {
	h.key = by
	h.configure()
}

// meddle is another writer of the target, which adds a row, removes some or edits some.
func (h *history) meddle() {
	if len(h.model.rows) == 0 {
		return
	}
	h.model.disturbed = true
	switch stranger := h.key.draw(h.random); h.random.IntN(3) {
	case 0:
		// A row under a key that snowferry has seen cannot be told from its own.
		if h.key.has(h.model.rows, stranger) || h.key.has(h.seen, stranger) {
			return
		}
		surrogate := slices.Max(slices.Collect(maps.Keys(h.model.spent))) + 1 + h.random.Int64N(3)
		h.inTarget("INSERT INTO dw.copy (sk, %s, note) VALUES (%d, %s, 'a')", strings.Join(keyColumns, ", "), surrogate, strings.Join(stranger.literals(), ", "))
		h.model.rows[stranger] = values{"note": "a"}
		h.model.surrogates[stranger] = surrogate
		h.model.spent[surrogate] = true
	case 1:
		for _, k := range h.some(h.model.rows, 3) {
			h.inTarget("DELETE FROM dw.copy WHERE sk = %d", h.model.surrogates[k])
			h.model.remove(k)
		}
	default:
		for _, k := range h.some(h.model.rows, 3) {
			h.inTarget("UPDATE dw.copy SET note = 'theirs' WHERE sk = %d", h.model.surrogates[k])
			h.model.rows[k]["note"] = "theirs"
		}
	}
}
