// Package report writes one self-contained HTML page on where a stack's time and money go.
package report

import (
	"context"
	_ "embed"
	"html/template"
	"io"
	"slices"
	"time"

	"snowferry/shared/config"
	"snowferry/shared/cost"
	"snowferry/shared/stack"
	"snowferry/shared/state"
	"snowferry/shared/usage"
)

var (
	//go:embed page.html
	pageText string
	//go:embed page.css
	styleText string
)

// Facts are all that a page is made from.
type Facts struct {
	Stack string
	// Local is set when the timings are the stand-ins'.
	Local bool
	Now   time.Time
	Books *cost.Books
	// Tables are in the configuration's order.
	Tables []state.Table
	// Run is the latest run, and Attempts are its tables' attempts, in order and all ended.
	Run      string
	Attempts []usage.Attempt
}

// Gather reads the facts for the UTC days from first to last. The state of the tables and the latest run are today's.
func Gather(ctx context.Context, st *stack.Stack, cfg *config.Config, first, last time.Time) (*Facts, error) {
	facts := &Facts{Stack: st.ID, Now: st.Now()}
	var err error
	if facts.Tables, err = st.State.TablesOf(ctx, cfg); err != nil {
		return nil, err
	}
	if facts.Books, err = cost.Read(ctx, st, cfg, facts.Tables, first, last); err != nil {
		return nil, err
	}
	var started, ended time.Time
	for _, table := range facts.Tables {
		if table.Last != nil && table.Last.RunStarted.After(started) {
			facts.Run = table.Last.Run
			started = table.Last.RunStarted
		}
	}
	for _, table := range facts.Tables {
		if table.Last != nil && table.Last.Run == facts.Run && table.Last.Ended.After(ended) {
			ended = table.Last.Ended
		}
	}
	if facts.Run == "" {
		return facts, nil
	}
	// The margin is for clocks that differ.
	attempts, err := st.State.Attempts(ctx, started.Add(-time.Minute), ended.Add(time.Minute))
	facts.Attempts = slices.DeleteFunc(attempts, func(a usage.Attempt) bool { return a.Run != facts.Run || a.Table == "" })
	cost.CloseUnended(facts.Attempts, facts.Now)
	return facts, err
}

// Write renders the page.
func (f *Facts) Write(w io.Writer) error {
	page, err := template.New("page").Funcs(template.FuncMap{
		"dollars": cost.Dollars, "count": count, "percent": percent,
		"style": func() template.CSS { return template.CSS(styleText) },
	}).Parse(pageText)
	if err != nil {
		return err
	}
	return page.Execute(w, f.page())
}
