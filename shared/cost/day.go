package cost

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"snowferry/shared/usage"
)

const oneDay = 24 * time.Hour

// Day is the usage of the attempts that started on one UTC day. Tables and Runs each add up to the whole.
type Day struct {
	Start time.Time `json:"start"`
	// Tables has what belongs to no table under the empty name, and Runs what belongs to no run.
	Tables map[string]*Use    `json:"tables"`
	Runs   map[string]*RunUse `json:"runs"`
	// Special holds the full loads and verifications, which are in Tables and Runs too.
	Special    []*Line  `json:"special,omitempty"`
	Warehouses []string `json:"warehouses,omitempty"`
	Snowflake  Basis    `json:"snowflake"`
	Teradata   Basis    `json:"teradata"`
}

// Basis says where a day's figures for one database come from.
type Basis struct {
	Settled bool `json:"settled,omitempty"`
	// Why is what stopped the last try at settling. Abandoned is set if no later try can do better.
	Why       string `json:"why,omitempty"`
	Abandoned bool   `json:"abandoned,omitempty"`
}

// RunUse is one run's usage.
type RunUse struct {
	Use
	// First and Last bound its tables' work, which may start long after a run that waits for the window.
	First time.Time `json:"first"`
	Last  time.Time `json:"last"`
	// Special is set if the run made a full load or a verification.
	Special bool `json:"special,omitempty"`
}

// add takes lines in order of starting.
func (r *RunUse) add(line *Line) {
	// The first line with seconds is the first table's.
	if r.Seconds == 0 {
		r.First = line.first
		r.Last = line.first
	}
	r.Use.Add(line.Use)
	if line.Table != "" {
		r.Last = later(r.Last, line.last)
		r.Special = r.Special || line.Purpose != ""
	}
}

// Owner is whom usage is charged to. Either name may be empty.
type Owner struct {
	Run   string `json:"run"`
	Table string `json:"table"`
}

// Line is one table's usage in one run.
type Line struct {
	Owner
	Purpose usage.Purpose `json:"purpose"`
	Use

	first, last           time.Time
	rowsBefore, rowsAfter int64
}

// Date is the day as it is written.
func (d *Day) Date() string { return d.Start.Format(time.DateOnly) }

// End is when the next day starts.
func (d *Day) End() time.Time { return d.Start.Add(oneDay) }

// Total is the whole day's usage.
func (d *Day) Total() Use {
	var total Use
	for _, name := range slices.Sorted(maps.Keys(d.Tables)) {
		total.Add(*d.Tables[name])
	}
	return total
}

// sumDay sums the attempts of the day. Those from before it only show how long warehouses were already paid for.
func sumDay(start time.Time, attempts []usage.Attempt, now time.Time) *Day {
	day := &Day{Start: start, Tables: map[string]*Use{}, Runs: map[string]*RunUse{}}
	for _, line := range sumLines(start, attempts, now) {
		entry(day.Tables, line.Table).Add(line.Use)
		entry(day.Runs, line.Run).add(line)
		if line.Purpose != "" {
			day.Special = append(day.Special, line)
		}
	}
	for _, attempt := range attempts {
		for _, span := range attempt.Spans {
			if !attempt.Started.Before(start) && !slices.Contains(day.Warehouses, span.Warehouse) {
				day.Warehouses = append(day.Warehouses, span.Warehouse)
			}
		}
	}
	return day
}

func entry[K comparable, V any](entries map[K]*V, key K) *V {
	if entries[key] == nil {
		entries[key] = new(V)
	}
	return entries[key]
}

// sumLines gives a line for each owner of the attempts that started at or after start. It closes unended attempts in place.
func sumLines(start time.Time, attempts []usage.Attempt, now time.Time) []*Line {
	CloseUnended(attempts, now)
	var lines []*Line
	var claims []claim
	byOwner := map[Owner]*Line{}
	for _, attempt := range attempts {
		var payer *Use
		if !attempt.Started.Before(start) {
			owner := Owner{attempt.Run, attempt.Table}
			line := byOwner[owner]
			if line == nil {
				line = &Line{Owner: owner, first: attempt.Started, last: attempt.Started, rowsBefore: attempt.RowsBefore}
				if owner.Table != "" && !attempt.Since.Before(start) {
					line.Runs = 1
				}
				byOwner[owner], lines = line, append(lines, line)
			}
			line.add(attempt)
			payer = &line.Use
		}
		for _, span := range attempt.Spans {
			claims = append(claims, claim{span, payer})
		}
	}
	shareWarehouses(claims)
	return lines
}

func (l *Line) add(attempt usage.Attempt) {
	// A longer gap than this is not a wait or a retry but the time until someone redrove the run.
	const longestPause = 6 * time.Minute
	use := functionUse(attempt)
	if l.Table != "" {
		use.Seconds = attempt.Ended.Sub(attempt.Started).Seconds()
		if pause := attempt.Started.Sub(l.last); pause > 0 && pause <= longestPause {
			use.Seconds += pause.Seconds()
		}
	}
	if attempt.Bound != nil {
		use.Unended = 1
	}
	l.Use.Add(use)
	l.last = later(l.last, attempt.Ended)
	l.Purpose = cmp.Or(l.Purpose, attempt.Purpose)
	// An attempt whose reply was lost reports the same rows as its retry, so rows are not summed.
	l.rowsAfter = max(l.rowsAfter, attempt.RowsAfter)
	l.RowsChanged = max(0, l.rowsAfter-l.rowsBefore)
}

// CloseUnended charges each attempt that has not reported the most that it can have used: its
// function, and the databases that it can reach, until its deadline, its owner's next attempt or
// now, whichever is first. The attempts are in order of starting.
func CloseUnended(attempts []usage.Attempt, now time.Time) {
	nextStart := map[Owner]time.Time{}
	for i := len(attempts) - 1; i >= 0; i-- {
		attempt := &attempts[i]
		owner := Owner{attempt.Run, attempt.Table}
		if bound := attempt.Bound; bound != nil && attempt.Ended.IsZero() {
			end := earlier(bound.Deadline, now)
			if next, followed := nextStart[owner]; followed {
				end = earlier(end, next)
			}
			attempt.Ended = later(end, attempt.Started)
			seconds := attempt.Ended.Sub(attempt.Started).Seconds()
			if bound.Teradata {
				attempt.TeradataSeconds = seconds
			}
			if bound.Warehouse != "" {
				attempt.Spans = []usage.Span{{Warehouse: bound.Warehouse, From: attempt.Started, Seconds: seconds}}
			}
		}
		nextStart[owner] = attempt.Started
	}
}

// SettleSnowflake replaces the estimated credits with those that were billed.
func (d *Day) SettleSnowflake(billed map[Owner]Billed) {
	d.Snowflake = Basis{Settled: true}
	d.settle(billed, func(b *Billed) { b.Credits = 0 })
}

// SettleTeradata replaces the estimated CPU with the CPU and I/O that were logged.
func (d *Day) SettleTeradata(billed map[Owner]Billed) {
	d.Teradata = Basis{Settled: true}
	d.settle(billed, func(b *Billed) {
		b.TeradataCPU = 0
		b.TeradataIOs = 0
	})
}

// settle gives what the day has no table or run for, such as a doctor's checks, to no table or run.
func (d *Day) settle(billed map[Owner]Billed, forget func(*Billed)) {
	for _, use := range d.Tables {
		forget(&use.Billed)
	}
	for _, run := range d.Runs {
		forget(&run.Billed)
	}
	for _, line := range d.Special {
		forget(&line.Billed)
		line.Billed.add(billed[line.Owner])
	}
	for owner, amount := range billed {
		if d.Tables[owner.Table] == nil || d.Runs[owner.Run] == nil || owner.Run == "" {
			owner.Table = ""
		}
		if d.Runs[owner.Run] == nil {
			owner.Run = ""
		}
		entry(d.Tables, owner.Table).Billed.add(amount)
		entry(d.Runs, owner.Run).Billed.add(amount)
	}
}
