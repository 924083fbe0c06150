package cost

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"snowferry/shared/config"
	"snowferry/shared/stack"
	"snowferry/shared/state"
	"snowferry/shared/usage"
)

// Grouping is what the rows of a summary are.
type Grouping string

const (
	ByTable      Grouping = "table"
	ByCostCenter Grouping = "cost-center"
	ByDay        Grouping = "day"
	ByRun        Grouping = "run"
)

// Groupings lists every Grouping.
func Groupings() []Grouping { return []Grouping{ByTable, ByCostCenter, ByDay, ByRun} }

// Books are a range of days, and what is needed to put them in terms of money.
type Books struct {
	First, Last time.Time
	Days        []*Day
	Config      *config.Config
	// FullLoads is the usage of each table's latest full load, whether or not that is in the range.
	FullLoads map[string]Use
}

// Read opens the books for the UTC days from first to last.
func Read(ctx context.Context, st *stack.Stack, cfg *config.Config, tables []state.Table, first, last time.Time) (*Books, error) {
	days, err := ReadDays(ctx, st, first, last)
	if err != nil {
		return nil, err
	}
	books := &Books{First: DayOf(first), Last: DayOf(last), Days: days, Config: cfg, FullLoads: map[string]Use{}}
	latest, outside := map[Owner]bool{}, map[time.Time]bool{}
	for _, table := range tables {
		if full := table.FullLoad; full != nil {
			latest[Owner{full.Run, table.Name}] = true
			for day := DayOf(full.Started); !day.After(full.Ended); day = day.Add(oneDay) {
				if day.Before(books.First) || day.After(books.Last) {
					outside[day] = true
				}
			}
		}
	}
	for _, day := range slices.SortedFunc(maps.Keys(outside), time.Time.Compare) {
		more, err := ReadDays(ctx, st, day, day)
		if err != nil {
			return nil, err
		}
		days = append(slices.Clip(days), more...)
	}
	for _, day := range days {
		for _, line := range day.Special {
			if line.Purpose == usage.FullLoad && latest[line.Owner] {
				use := books.FullLoads[line.Table]
				use.Add(line.Use)
				books.FullLoads[line.Table] = use
			}
		}
	}
	return books, nil
}

// Row is priced usage.
type Row struct {
	Name string `json:"name,omitempty"`
	// Runs counts executions of a table.
	Runs int `json:"runs"`
	Money
	WarehouseSeconds float64 `json:"warehouse_seconds"`
	RowsChanged      int64   `json:"rows_changed"`
	// PerMillionRows is null if no row changed.
	PerMillionRows *float64 `json:"per_million_rows"`
	// Settled is set when both databases' figures are.
	Settled          bool    `json:"settled"`
	SnowflakeSettled bool    `json:"snowflake_settled"`
	TeradataSettled  bool    `json:"teradata_settled"`
	CostCenter       string  `json:"cost_center,omitempty"`
	Saving           *Saving `json:"saving,omitempty"`
	Usage            Use     `json:"usage"`
}

// Saving compares a table's routine runs with making its latest full load each time.
type Saving struct {
	FullLoad float64 `json:"full_load"`
	PerRun   float64 `json:"per_run"`
	Runs     int     `json:"runs"`
	Amount   float64 `json:"amount"`
	Fraction float64 `json:"fraction"`
}

// tally is usage on its way to being a Row.
type tally struct {
	Use
	snowflakeEstimated, teradataEstimated bool
}

func (t *tally) add(day *Day, use Use) {
	t.Add(use)
	t.snowflakeEstimated = t.snowflakeEstimated || !day.Snowflake.Settled
	t.teradataEstimated = t.teradataEstimated || !day.Teradata.Settled
}

func (t *tally) row(name string, prices config.Prices) Row {
	row := Row{
		Name: name, Runs: t.Runs, Money: t.Price(prices), RowsChanged: t.RowsChanged, Usage: t.Use,
		SnowflakeSettled: t.Attempts > 0 && !t.snowflakeEstimated, TeradataSettled: t.Attempts > 0 && !t.teradataEstimated,
	}
	row.Settled = row.SnowflakeSettled && row.TeradataSettled
	for _, size := range slices.Sorted(maps.Keys(t.SecondsBySize)) {
		row.WarehouseSeconds += t.SecondsBySize[size]
	}
	if t.RowsChanged > 0 {
		row.PerMillionRows = new(row.Total / float64(t.RowsChanged) * 1e6)
	}
	return row
}

// Rows returns the rows of a grouping, and what belongs to none of them. Together they make the Total.
// Tables and cost centers come dearest first, days and runs in order of time.
func (b *Books) Rows(by Grouping) (rows []Row, rest Row) {
	centers := map[string]string{}
	for _, table := range b.Config.Tables {
		centers[table.Name] = table.CostCenter
	}
	tallies, started := map[string]*tally{}, map[string]time.Time{}
	for _, day := range b.Days {
		switch by {
		case ByDay:
			entry(tallies, day.Date()).add(day, day.Total())
		case ByRun:
			for run, use := range day.Runs {
				entry(tallies, run).add(day, use.Use)
				started[run] = cmp.Or(started[run], use.First)
			}
		default:
			for _, name := range slices.Sorted(maps.Keys(day.Tables)) {
				group := name
				if by == ByCostCenter && name != "" {
					group = cmp.Or(centers[name], "(no cost center)")
				}
				entry(tallies, group).add(day, *day.Tables[name])
			}
		}
	}
	rest = entry(tallies, "").row("", b.Config.Prices)
	delete(tallies, "")
	rows = make([]Row, 0, len(tallies))
	routine := b.Routine()
	for name, sum := range tallies {
		row := sum.row(name, b.Config.Prices)
		if by == ByTable {
			row.CostCenter = centers[name]
			row.Saving = b.saving(name, routine[name])
		}
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(x, y Row) int {
		if by == ByDay || by == ByRun {
			return cmp.Or(started[x.Name].Compare(started[y.Name]), cmp.Compare(x.Name, y.Name))
		}
		return cmp.Or(cmp.Compare(y.Total, x.Total), cmp.Compare(x.Name, y.Name))
	})
	return rows, rest
}

// Total is the whole range.
func (b *Books) Total() Row {
	var sum tally
	for _, day := range b.Days {
		sum.add(day, day.Total())
	}
	return sum.row("", b.Config.Prices)
}

// Routine is a table's runs other than full loads and verifications.
type Routine struct {
	Runs        int
	RowsChanged int64
	Seconds     float64
	Money
}

func (r *Routine) add(use Use, prices config.Prices, sign int) {
	money, by := use.Price(prices), float64(sign)
	r.Runs += sign * use.Runs
	r.RowsChanged += int64(sign) * use.RowsChanged
	r.Seconds += by * use.Seconds
	r.Money = Money{r.Total + by*money.Total, r.Snowflake + by*money.Snowflake, r.Teradata + by*money.Teradata, r.AWS + by*money.AWS}
}

// Routine returns each table's routine runs over the whole range.
func (b *Books) Routine() map[string]*Routine { return RoutineOf(b.Config.Prices, b.Days...) }

// RoutineOf returns each table's routine runs on some days.
func RoutineOf(prices config.Prices, days ...*Day) map[string]*Routine {
	tables := map[string]*Routine{}
	for _, day := range days {
		for name, use := range day.Tables {
			entry(tables, name).add(*use, prices, 1)
		}
		for _, line := range day.Special {
			entry(tables, line.Table).add(line.Use, prices, -1)
		}
	}
	return tables
}

func (b *Books) saving(table string, routine *Routine) *Saving {
	full := b.FullLoads[table].Price(b.Config.Prices).Total
	if full <= 0 || routine.Runs <= 0 {
		return nil
	}
	perRun := routine.Total / float64(routine.Runs)
	return &Saving{FullLoad: full, PerRun: perRun, Runs: routine.Runs, Amount: (full - perRun) * float64(routine.Runs), Fraction: 1 - perRun/full}
}

// TeradataPriced reports whether the prices give Teradata's usage a cost.
func TeradataPriced(prices config.Prices) bool {
	return prices.TeradataCPUHour > 0 || prices.TeradataMillionIOs > 0
}

// Notes say what a reader must know about the figures: which are estimates, and why.
func (b *Books) Notes() []string {
	notes := []string{}
	for _, database := range []struct {
		estimate, pending string
		basis             func(*Day) Basis
	}{
		{"Snowflake is an estimate from statement times, idle time and the 60-second minimum", "the account usage views settle a day 9 hours after it ends", func(d *Day) Basis { return d.Snowflake }},
		{"Teradata CPU is an estimate from request times", "the query log settles a day once it has ended", func(d *Day) Basis { return d.Teradata }},
	} {
		estimated, why := 0, ""
		for _, day := range b.Days {
			if basis := database.basis(day); !basis.Settled {
				estimated, why = estimated+1, cmp.Or(basis.Why, why)
			}
		}
		if estimated > 0 {
			notes = append(notes, fmt.Sprintf("%s, on %d of %d days: %s.", database.estimate, estimated, len(b.Days), cmp.Or(why, database.pending)))
		}
	}
	total := b.Total().Usage
	if len(b.Days) > 0 && !TeradataPriced(b.Config.Prices) {
		notes = append(notes, fmt.Sprintf("Teradata is unpriced (%.1f CPU seconds, %d requests): set prices.teradata_cpu_hour to include it.", total.TeradataCPU, total.TeradataRequests))
	}
	if total.Unended > 0 {
		notes = append(notes, fmt.Sprintf("Attempts that are still running or were killed (%d) are charged up to their deadline, their retry or now, whichever is first.", total.Unended))
	}
	if seconds := total.SecondsBySize[unknownSize]; seconds > 0 {
		notes = append(notes, fmt.Sprintf("Snowflake gave no size for %.0f warehouse seconds; they are estimated as X-Small.", seconds))
	}
	return notes
}
