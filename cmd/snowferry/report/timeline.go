package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"snowferry/shared/config"
	"snowferry/shared/job"
	"snowferry/shared/usage"
)

// longestPause is the most that a run idles by itself. Longer gaps, before a redrive, are left out of the timeline.
const longestPause = 10 * time.Minute

var steps = []job.Step{job.ComputeDelta, job.Extract, job.Stage, job.Apply, job.PostApply}

type timeline struct {
	Run, Started string
	// Paused is the time left out, if there is any.
	Paused string
	Window *windowUse
	Ticks  []tick
	Lanes  folded[*lane]
	Steps  []job.Step
	// Failed is set if an attempt failed.
	Failed bool

	seconds float64
	rows    int64
}

type windowUse struct {
	Text, Hours, Share string
	Overran            bool
	// X and Width place the run in the window.
	X, Width float64
}

type tick struct {
	X     float64
	Label string
}

type lane struct {
	Table, Took string
	Bar         []segment
	// Closes is where the window closed, if that is in sight.
	Closes float64

	from, to float64
	failed   bool
}

// placed is an attempt with its times in seconds from the run's start.
type placed struct {
	usage.Attempt
	from, to float64
}

// place lays the attempts out. An attempt that left a statement running lasts as long as that.
func place(attempts []usage.Attempt) (laid []placed, end float64, paused time.Duration) {
	start := attempts[0].Started
	reached := start
	for _, attempt := range attempts {
		if gap := attempt.Started.Sub(reached); gap > longestPause {
			paused += gap
		}
		ended := attempt.Ended
		for _, statement := range attempt.Spans {
			if statement.To().After(ended) {
				ended = statement.To()
			}
		}
		if ended.After(reached) {
			reached = ended
		}
		laid = append(laid, placed{attempt, (attempt.Started.Sub(start) - paused).Seconds(), (ended.Sub(start) - paused).Seconds()})
	}
	return laid, (reached.Sub(start) - paused).Seconds(), paused
}

func (f *Facts) timeline() *timeline {
	if len(f.Attempts) == 0 {
		return nil
	}
	laid, end, paused := place(f.Attempts)
	start, window := f.Attempts[0].Started, f.Books.Config.Window
	line := &timeline{Run: f.Run, Started: start.In(zoneOf(window)).Format(clockLayout), Ticks: ticks(end), seconds: end}
	if paused > 0 {
		line.Paused = duration(paused.Seconds())
	}
	closes := 0.0
	if window != nil {
		line.Window, closes = useOfWindow(*window, start, end)
	}
	var lanes []*lane
	byTable, rows := map[string]*lane{}, map[string]int64{}
	for _, attempt := range laid {
		l := byTable[attempt.Table]
		if l == nil {
			l = &lane{Table: attempt.Table, from: attempt.from, Closes: closes}
			byTable[attempt.Table], lanes = l, append(lanes, l)
		}
		part := segment{attempt.Step, attempt.Step + ", " + duration(attempt.to-attempt.from), ratio(attempt.from, end), max(ratio(attempt.to-attempt.from, end), 0.001)}
		if l.failed = attempt.Failed || attempt.Bound != nil; l.failed {
			part.Class = "failed"
			part.Title += ", failed"
			line.Failed = true
		}
		l.Bar = append(l.Bar, part)
		l.to = attempt.to
		l.Took = duration(attempt.to - l.from)
		line.rows += max(0, attempt.RowsAfter-rows[attempt.Table])
		rows[attempt.Table] = max(rows[attempt.Table], attempt.RowsAfter)
	}
	line.Steps = slices.DeleteFunc(slices.Clone(steps), func(step job.Step) bool {
		return !slices.ContainsFunc(laid, func(a placed) bool { return a.Step == string(step) })
	})
	// The failed and the longest stay in sight; each part of the list is then put in order of starting.
	urgency := func(l *lane) float64 {
		if l.failed {
			return math.Inf(1)
		}
		return l.to - l.from
	}
	slices.SortStableFunc(lanes, func(a, b *lane) int { return cmp.Compare(urgency(b), urgency(a)) })
	line.Lanes = fold(lanes, longList)
	for _, part := range [][]*lane{line.Lanes.Shown, line.Lanes.More} {
		slices.SortStableFunc(part, func(a, b *lane) int { return cmp.Compare(a.from, b.from) })
	}
	return line
}

func zoneOf(window *config.Window) *time.Location {
	if window != nil {
		if zone, err := time.LoadLocation(window.Zone); err == nil {
			return zone
		}
	}
	return time.UTC
}

// useOfWindow also returns the fraction of the run at which the window closed, or zero.
func useOfWindow(window config.Window, start time.Time, seconds float64) (*windowUse, float64) {
	opens, closes := window.Next(start)
	length, left := closes.Sub(opens).Seconds(), closes.Sub(start).Seconds()
	use := &windowUse{Hours: window.Start + " to " + window.End, Share: share(seconds, length), Width: min(1, max(seconds/length, 0.003))}
	name := fmt.Sprintf("the window (%s to %s %s)", window.Start, window.End, window.Zone)
	if start.Before(opens) {
		use.Text = fmt.Sprintf("It was started outside %s, and would have taken %s of it.", name, use.Share)
		use.Overran = seconds > length
		return use, 0
	}
	use.X = 1 - left/length
	use.Width = min(use.Width, 1-use.X)
	if seconds > left {
		use.Text = fmt.Sprintf("It overran %s by %s.", name, duration(seconds-left))
		use.Overran = true
		return use, left / seconds
	}
	use.Text = fmt.Sprintf("It took %s of %s, and ended with %s to spare.", use.Share, name, duration(left-seconds))
	return use, 0
}

func ticks(seconds float64) []tick {
	const most, lastLabel = 6, 0.9
	every := 86400.0
	for _, round := range []float64{0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600} {
		if seconds/round <= most {
			every = round
			break
		}
	}
	var marks []tick
	for i := 0.0; i*every < seconds*lastLabel; i++ {
		marks = append(marks, tick{i * every / seconds, duration(i * every)})
	}
	return marks
}
