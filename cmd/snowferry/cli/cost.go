package cli

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"snowferry/local"
	"snowferry/shared/config"
	"snowferry/shared/cost"
	"snowferry/shared/stack"
)

type costOptions struct {
	dates       dateRange
	by          string
	csv, settle bool
}

func (a *app) costCommand() *cobra.Command {
	var options costOptions
	command := &cobra.Command{
		Use:   "cost",
		Short: "Show what each table, cost center, day or run has cost",
		Long: `Shows metered usage at the configuration's prices. A day's figures are estimates until the stack's
daily job has settled them from Snowflake's account usage views and Teradata's query log.`,
		Example: `  snowferry cost                      the last 30 days, by table
  snowferry cost --by run --from 2027-01-01
  snowferry cost --by cost-center --from 2027-01-01 --to 2027-01-31 --csv > january.csv`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return a.showCost(cmd, options) },
	}
	options.dates.register(command)
	command.Flags().StringVar(&options.by, "by", string(cost.ByTable), "one row for each `THING`: "+strings.Join(groupingNames(), ", "))
	command.Flags().BoolVar(&options.csv, "csv", false, "print the result as CSV")
	command.Flags().BoolVar(&options.settle, "settle", false, "first settle the days that are due, as the daily job does")
	// This fails only for a flag that is not defined.
	_ = command.RegisterFlagCompletionFunc("by", cobra.FixedCompletions(groupingNames(), cobra.ShellCompDirectiveNoFileComp))
	return command
}

func groupingNames() []string {
	var names []string
	for _, by := range cost.Groupings() {
		names = append(names, string(by))
	}
	return names
}

func (a *app) showCost(cmd *cobra.Command, options costOptions) (err error) {
	if !slices.Contains(groupingNames(), options.by) {
		return usageErrorf("--by %q is not known: give one of %s", options.by, strings.Join(groupingNames(), ", "))
	}
	if options.csv && a.json {
		return usageErrorf("give --csv or --json, not both")
	}
	first, last, err := options.dates.days(time.Now())
	if err != nil {
		return err
	}
	ctx := cmd.Context()
	conn, cfg, err := a.connectForAccounts(cmd)
	if err != nil {
		return err
	}
	defer conn.close(&err)
	if options.settle {
		settled, err := conn.client().Settle(ctx)
		if err != nil {
			return fmt.Errorf("settling: %w", err)
		}
		a.notef("Days settled now: %d for Snowflake, %d for Teradata.", len(settled.Snowflake), len(settled.Teradata))
	}
	tables, err := conn.Stack.State.Tables(ctx)
	if err != nil {
		return err
	}
	books, err := cost.Read(ctx, conn.Stack, cfg, tables, first, last)
	if err != nil {
		return err
	}
	by := cost.Grouping(options.by)
	if a.json {
		return a.printJSON(costDocument(books, by, conn.Local != nil))
	}
	if options.csv {
		err = a.printCostCSV(books, by)
	} else {
		err = a.printCostTable(books, by)
	}
	for _, note := range books.Notes() {
		a.notef("%s", printable(note))
	}
	if conn.Local != nil && len(books.Days) > 0 {
		a.notef("These costs follow from the stand-ins' timings, not the real services'.")
	}
	return err
}

// connectForAccounts also gives the prices and cost centers: the file's or, with no file, the published ones.
func (a *app) connectForAccounts(cmd *cobra.Command) (*connection, *config.Config, error) {
	cfg, err := a.loadSettings(cmd)
	if err != nil {
		return nil, nil, err
	}
	conn, err := a.connect(cmd.Context(), nil, local.Options{})
	if err != nil || a.hasConfigFile() {
		return conn, cfg, err
	}
	cfg, err = conn.Stack.CurrentConfig(cmd.Context())
	if errors.Is(err, stack.ErrUnpublished) {
		err = usageErrorf("there is no %s to take prices from, and the stack has no configuration: name one with --config", a.configPath)
	}
	if err != nil {
		conn.close(&err)
	}
	return conn, cfg, err
}

func (a *app) hasConfigFile() bool {
	_, err := os.Stat(a.configPath)
	return err == nil
}

// costResult always has the tables. Another grouping adds its own rows.
type costResult struct {
	From string `json:"from"`
	To   string `json:"to"`
	cost.Money
	Shared         float64       `json:"shared"`
	Settled        bool          `json:"settled"`
	TeradataPriced bool          `json:"teradata_priced"`
	Local          bool          `json:"local"`
	Notes          []string      `json:"notes"`
	Prices         config.Prices `json:"prices"`
	Tables         []cost.Row    `json:"tables"`
	By             cost.Grouping `json:"by"`
	Groups         []cost.Row    `json:"groups,omitzero"`
	Ungrouped      *float64      `json:"ungrouped,omitempty"`
}

func costDocument(books *cost.Books, by cost.Grouping, isLocal bool) costResult {
	total := books.Total()
	tables, shared := books.Rows(cost.ByTable)
	result := costResult{
		From: books.First.Format(time.DateOnly), To: books.Last.Format(time.DateOnly), Money: total.Money, Shared: shared.Total,
		Settled: total.Settled, TeradataPriced: cost.TeradataPriced(books.Config.Prices), Local: isLocal,
		Notes: books.Notes(), Prices: books.Config.Prices, Tables: tables, By: by,
	}
	if by != cost.ByTable {
		groups, rest := books.Rows(by)
		result.Groups = groups
		result.Ungrouped = &rest.Total
	}
	return result
}

// costRows ends with what belongs to no row, if there is any, so that a column adds up to the total.
func costRows(books *cost.Books, by cost.Grouping) []cost.Row {
	rows, rest := books.Rows(by)
	if rest.Name = "(shared)"; rest.Total > 0 {
		rows = append(rows, rest)
	}
	return rows
}

func (a *app) printCostTable(books *cost.Books, by cost.Grouping) error {
	dates := books.First.Format(time.DateOnly) + " to " + books.Last.Format(time.DateOnly)
	if len(books.Days) == 0 {
		a.notef("Nothing ran from %s (UTC). Choose other days with --from and --to.", dates)
		return nil
	}
	cells := func(row cost.Row) []string {
		teradata, perMillion, saving := cost.Dollars(row.Teradata), "", ""
		if !cost.TeradataPriced(books.Config.Prices) {
			teradata = fmt.Sprintf("%.1f CPU s", row.Usage.TeradataCPU)
		}
		if row.PerMillionRows != nil {
			perMillion = cost.Dollars(*row.PerMillionRows)
		}
		if row.Saving != nil {
			saving = row.Saving.String()
		}
		line := []string{row.Name, humanize.Comma(int64(row.Runs)), humanize.Comma(row.RowsChanged),
			cost.Dollars(row.Snowflake), teradata, cost.Dollars(row.AWS), cost.Dollars(row.Total), perMillion}
		if by == cost.ByTable {
			line = append(line, saving)
		}
		return append(line, row.Basis())
	}
	g := grid{header: []string{strings.ReplaceAll(string(by), "-", " "), "table runs", "rows changed", "Snowflake", "Teradata", "AWS", "total", "per million"}}
	if by == cost.ByTable {
		g.header = append(g.header, "saving")
		g.header[1] = "runs"
	}
	for i := 1; i < len(g.header); i++ {
		g.numeric = append(g.numeric, i)
	}
	g.header = append(g.header, "basis")
	for _, row := range costRows(books, by) {
		g.add(cells(row)...)
	}
	g.footer = cells(books.Total())
	g.footer[0] = "total"
	a.notef("Cost from %s (UTC)", dates)
	return a.printTable(g)
}

func (a *app) printCostCSV(books *cost.Books, by cost.Grouping) error {
	number := func(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }
	header := []string{strings.ReplaceAll(string(by), "-", "_"), "runs", "rows_changed", "total", "snowflake", "teradata", "aws", "per_million_rows",
		"warehouse_seconds", "credits", "teradata_cpu_seconds", "teradata_ios", "lambda_gb_seconds", "snowflake_settled", "teradata_settled"}
	if by == cost.ByTable {
		header = append(header, "cost_center", "full_load", "saving")
	}
	records := [][]string{header}
	for _, row := range costRows(books, by) {
		var teradata, perMillion, fullLoad, saving string
		if cost.TeradataPriced(books.Config.Prices) {
			teradata = number(row.Teradata)
		}
		if row.PerMillionRows != nil {
			perMillion = number(*row.PerMillionRows)
		}
		if row.Saving != nil {
			fullLoad, saving = number(row.Saving.FullLoad), number(row.Saving.Amount)
		}
		record := []string{spreadsheetText(row.Name), strconv.Itoa(row.Runs), strconv.FormatInt(row.RowsChanged, 10),
			number(row.Total), number(row.Snowflake), teradata, number(row.AWS), perMillion, number(row.WarehouseSeconds),
			number(row.Usage.Credits), number(row.Usage.TeradataCPU), number(row.Usage.TeradataIOs), number(row.Usage.GBSeconds),
			strconv.FormatBool(row.SnowflakeSettled), strconv.FormatBool(row.TeradataSettled)}
		if by == cost.ByTable {
			record = append(record, spreadsheetText(row.CostCenter), fullLoad, saving)
		}
		records = append(records, record)
	}
	return csv.NewWriter(a.Stdout).WriteAll(records)
}

// spreadsheetText keeps a spreadsheet from taking a name for a formula.
func spreadsheetText(text string) string {
	if strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
		text = "'" + text
	}
	return printable(text)
}

// dateRange is the flags --from and --to.
type dateRange struct{ from, to string }

func (r *dateRange) register(command *cobra.Command) {
	command.Flags().StringVar(&r.from, "from", "", "the first UTC `DAY`, as 2027-01-31 (default: 30 days in all)")
	command.Flags().StringVar(&r.to, "to", "", "the last UTC `DAY` (default: today)")
}

func (r dateRange) days(now time.Time) (first, last time.Time, err error) {
	const defaultDays = 30
	parse := func(flag, text string, otherwise time.Time) (time.Time, error) {
		day, err := time.Parse(time.DateOnly, cmp.Or(text, otherwise.UTC().Format(time.DateOnly)))
		if err != nil {
			return day, usageErrorf("%s %q is not a date: write it as 2027-01-31", flag, text)
		}
		return day, nil
	}
	if last, err = parse("--to", r.to, now); err != nil {
		return first, last, err
	}
	if first, err = parse("--from", r.from, last.AddDate(0, 0, 1-defaultDays)); err != nil {
		return first, last, err
	}
	switch {
	case first.After(last):
		err = usageErrorf("--from %s is after the last day, %s: give an earlier day, or a later --to", r.from, last.Format(time.DateOnly))
	case !first.AddDate(0, 0, cost.MostDays).After(last):
		err = usageErrorf("the range is longer than %d days: give a later --from, and ask for the rest separately", cost.MostDays)
	}
	return first, last, err
}
