package report

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"snowferry/shared/cost"
)

// fewRuns is the most runs that are drawn one by one when they span less than a week.
const fewRuns = 60

type trends struct {
	Unit        string
	First, Last string
	Charts      []chart
	// Special is set if any period is.
	Special bool
}

type chart struct {
	Title, Peak string
	Columns     []column
}

// column is a rectangle of a chart, placed in fractions of its size. Label is set when there is room.
type column struct {
	Title, Label                string
	X, Middle, Y, Width, Height float64
	Special                     bool
}

// period is a day or a run.
type period struct {
	label string
	place int
	// seconds is the time that runs took from start to end, and longest the most that one took.
	seconds, longest float64
	use              cost.Use
	// special is set if the period has a full load or a verification.
	special bool
}

// elapsed is how long a run took. Its tables' own times bound it, which leaves out the wait for a redrive.
func elapsed(run *cost.RunUse) float64 { return min(run.Last.Sub(run.First).Seconds(), run.Seconds) }

func (p *period) add(run *cost.RunUse) {
	p.use.Add(run.Use)
	p.special = p.special || run.Special
	p.seconds += elapsed(run)
	p.longest = max(p.longest, elapsed(run))
}

func (f *Facts) trends() trends {
	days := f.Books.Days
	runs, _ := f.Books.Rows(cost.ByRun)
	if len(runs) == 0 {
		return trends{}
	}
	result, timeTitle := trends{Unit: "day"}, "Longest run"
	var periods []period
	if len(days) < 7 && len(runs) <= fewRuns {
		result.Unit = "run"
		timeTitle = "Time taken"
		periods = byRun(days, runs, zoneOf(f.Books.Config.Window))
	} else {
		periods = byDay(days)
	}
	result.First = periods[0].label
	result.Last = periods[len(periods)-1].label
	result.Special = slices.ContainsFunc(periods, func(p period) bool { return p.special })
	result.Charts = []chart{
		plot("Rows changed", periods, brief, func(p period) float64 { return float64(p.use.RowsChanged) }),
		plot("Rows a second", periods, brief, func(p period) float64 { return ratio(float64(p.use.RowsChanged), p.seconds) }),
		plot(timeTitle, periods, duration, func(p period) float64 { return p.longest }),
		plot("Cost", periods, cost.Dollars, func(p period) float64 { return p.use.Price(f.Books.Config.Prices).Total }),
	}
	return result
}

func byRun(days []*cost.Day, runs []cost.Row, zone *time.Location) []period {
	periods := make([]period, len(runs))
	for i, row := range runs {
		periods[i].place = i
		for _, day := range slices.Backward(days) {
			if run := day.Runs[row.Name]; run != nil {
				periods[i].add(run)
				periods[i].label = run.First.In(zone).Format(clockLayout)
			}
		}
	}
	return periods
}

func byDay(days []*cost.Day) []period {
	periods := make([]period, len(days))
	for i, day := range days {
		periods[i] = period{label: day.Start.Format("2 Jan"), place: int(day.Start.Sub(days[0].Start) / (24 * time.Hour))}
		for _, name := range slices.Sorted(maps.Keys(day.Runs)) {
			if name == "" {
				periods[i].use.Add(day.Runs[name].Use)
			} else {
				periods[i].add(day.Runs[name])
			}
		}
	}
	return periods
}

func plot(title string, periods []period, write func(float64) string, value func(period) float64) chart {
	const labelled, headroom = 4, 0.85
	peak := 0.0
	for _, p := range periods {
		peak = max(peak, value(p))
	}
	result := chart{Title: title}
	places, tallest := float64(periods[len(periods)-1].place+1), headroom
	if places > labelled {
		result.Peak = write(peak)
		tallest = 1
	}
	for _, p := range periods {
		height, middle, width := tallest*ratio(value(p), peak), (float64(p.place)+0.5)/places, min(0.75/places, 0.2)
		if height > 0 {
			height = max(height, 0.01)
		}
		bar := column{Title: fmt.Sprintf("%s: %s", p.label, write(value(p))), X: middle - width/2, Middle: middle, Y: 1 - height, Width: width, Height: height, Special: p.special}
		if places <= labelled {
			bar.Label = write(value(p))
		}
		result.Columns = append(result.Columns, bar)
	}
	return result
}
