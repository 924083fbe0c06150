package exactness

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// cursorType writes a number of ticks as a value that both databases print alike.
type cursorType struct {
	declared string
	text     func(ticks int) string
}

// farFuture is thousands of years of ticks.
const farFuture = 2_000_000

func day(ticks int) time.Time { return time.Date(2020, 1, 1+ticks, 7, 8, 9, 123456000, time.UTC) }

var cursorTypes = []cursorType{
	{"TIMESTAMP_NTZ", func(n int) string { return day(n).Format("2006-01-02T15:04:05.000000") }},
	{"TIMESTAMP_TZ", func(n int) string { return day(n).Format("2006-01-02T15:04:05.000000") + "+00:00" }},
	{"DATE", func(n int) string { return day(n).Format(time.DateOnly) }},
	{"NUMBER(12,0)", strconv.Itoa},
	{"VARCHAR", func(n int) string { return fmt.Sprintf("v%08d", n) }},
}

// The ways in which a table can name its source. All but the first leave out rows whose note is hidden.
const (
	fromTable  = "source: SHOP.PUBLIC.BASE"
	fromFilter = fromTable + `, where: "` + isShown + `"`
	fromView   = "source: SHOP.PUBLIC.SHOWN"
	fromQuery  = `query: "` + shownRows + `"`

	hidden    = "hidden"
	isShown   = "COALESCE(note, '') <> '" + hidden + "'"
	shownRows = "SELECT * FROM SHOP.PUBLIC.base WHERE " + isShown
)

// The values of `deletes`.
const (
	mirror = "mirror"
	keep   = "keep"
	mark   = "mark"
)

// A row with the unholdable note fits no target, and one with the failing amount fails the check.
const (
	unholdable    = "a\uffff"
	failingAmount = 7
)

var firstColumns = []string{"changed", "note", "amount"}

type settings struct {
	key                    keying
	cursor                 cursorType
	usesCursor             bool
	name, source, load     string
	batchRows              int
	deletes                string
	maxDeletes, maxRejects int
	preservesKeys, checks  bool
	// factor multiplies the amount, by a transform unless it is 1.
	factor int
	// listsColumns keeps the columns that the source gains out of the target.
	listsColumns bool
}

// choices each draw one setting that may be edited on a loaded table.
var choices = []func(*settings, *rand.Rand){
	func(s *settings, r *rand.Rand) { s.name = pick(r, "copy", "renamed") },
	func(s *settings, r *rand.Rand) { s.usesCursor = r.IntN(5) > 0 },
	func(s *settings, r *rand.Rand) {
		s.source = pick(r, fromTable, fromTable, fromTable, fromFilter, fromFilter, fromView, fromQuery)
	},
	func(s *settings, r *rand.Rand) { s.load = pick(r, "auto", "nos", "batch", "fastload") },
	func(s *settings, r *rand.Rand) { s.batchRows = pick(r, 6, 15, 5_000_000, 5_000_000) },
	func(s *settings, r *rand.Rand) { s.preservesKeys = r.IntN(4) == 0 },
	func(s *settings, r *rand.Rand) { s.maxDeletes = pick(r, 0, 10, 10, 10, 100) },
	func(s *settings, r *rand.Rand) { s.maxRejects = pick(r, 0, 2, 100, 100) },
	func(s *settings, r *rand.Rand) { s.checks = r.IntN(3) == 0 },
	func(s *settings, r *rand.Rand) { s.factor = pick(r, 1, 1, 2, 3) },
	func(s *settings, r *rand.Rand) { s.listsColumns = s.listsColumns && r.IntN(2) == 0 },
	func(s *settings, r *rand.Rand) {
		// The marks would stay behind as a column of the target's own, which the model does not have.
		if s.deletes != mark {
			s.deletes = pick(r, mirror, mirror, keep, mark)
		}
	},
}

func randomSettings(random *rand.Rand) settings {
	s := settings{key: pick(random, byID, byCode, byBoth), cursor: pick(random, cursorTypes...), listsColumns: random.IntN(2) == 0}
	for _, choose := range choices {
		choose(&s, random)
	}
	return s
}

// show applies the settings to the source's rows.
func (s settings) show(source rows, columns []string) offer {
	shown := offer{rows{}, columns, map[key]bool{}}
	if s.listsColumns {
		shown.columns = firstColumns
	}
	for k, row := range source {
		if s.source != fromTable && row["note"] == hidden {
			continue
		}
		row = maps.Clone(row)
		maps.DeleteFunc(row, func(column, _ string) bool { return !slices.Contains(shown.columns, column) })
		amount, err := strconv.Atoi(row["amount"])
		if err == nil {
			row["amount"] = strconv.Itoa(amount * s.factor)
		}
		if row["note"] == unholdable || s.checks && amount == failingAmount {
			shown.bad[k] = true
		}
		shown.rows[k] = row
	}
	return shown
}

func (s settings) yaml() string {
	fields := []string{
		"name: " + s.name, s.source, "target: dw.copy", "key: [" + string(s.key) + "]",
		"surrogate_key: sk", "load: " + s.load, "deletes: " + s.deletes,
		fmt.Sprintf("batch_rows: %d, max_deletes: %d%%, max_rejects: %d", s.batchRows, s.maxDeletes, s.maxRejects),
	}
	add := func(applies bool, field string) {
		if applies {
			fields = append(fields, field)
		}
	}
	add(s.usesCursor, "cursor: changed")
	add(s.preservesKeys, "surrogate_keys: preserve")
	add(s.checks, fmt.Sprintf(`checks: ["amount IS NULL OR amount < %d"]`, failingAmount))
	add(s.factor != 1, fmt.Sprintf(`transform: {amount: "amount * %d"}`, s.factor))
	add(s.listsColumns, "columns: ["+strings.Join(slices.Concat(keyColumns, firstColumns), ", ")+"]")
	return "tables: [{" + strings.Join(fields, ", ") + "}]"
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
