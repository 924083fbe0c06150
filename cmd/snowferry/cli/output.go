package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
	"golang.org/x/term"
)

// printJSON writes a command's result for --json.
func (a *app) printJSON(result any) error {
	encoder := json.NewEncoder(a.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}

// notef writes a line of progress or advice to standard error.
func (a *app) notef(format string, args ...any) {
	fmt.Fprintf(a.Stderr, format+"\n", args...)
}

// grid is a result laid out for a person.
type grid struct {
	header []string
	rows   [][]string
	// footer, if set, holds totals.
	footer []string
	// numeric lists the columns, counted from zero, that are aligned to the right.
	numeric []int
}

func (g *grid) add(cells ...string) { g.rows = append(g.rows, cells) }

// addNumeric adds columns that are aligned to the right.
func (g *grid) addNumeric(titles ...string) {
	for _, title := range titles {
		g.numeric = append(g.numeric, len(g.header))
		g.header = append(g.header, title)
	}
}

// counted writes a count with its noun, as in "1,200 rows".
func counted(count int64, noun string) string {
	return humanize.Comma(count) + " " + english.PluralWord(int(count), noun, "")
}

// printTable writes a grid to standard output.
func (a *app) printTable(g grid) error {
	writer := table.NewWriter()
	style := table.StyleLight
	style.Format.Header = text.FormatDefault
	style.Format.Footer = text.FormatDefault
	style.Options.DrawBorder = false
	style.Options.SeparateColumns = false
	writer.SetStyle(style)
	writer.SuppressTrailingSpaces()
	var columns []table.ColumnConfig
	for _, i := range g.numeric {
		columns = append(columns, table.ColumnConfig{Number: i + 1, Align: text.AlignRight, AlignHeader: text.AlignRight, AlignFooter: text.AlignRight})
	}
	writer.SetColumnConfigs(columns)
	writer.AppendHeader(tableRow(g.header))
	for _, cells := range g.rows {
		writer.AppendRow(tableRow(cells))
	}
	if g.footer != nil {
		writer.AppendFooter(tableRow(g.footer))
	}
	_, err := fmt.Fprintln(a.Stdout, writer.Render())
	return err
}

func tableRow(cells []string) table.Row {
	row := make(table.Row, len(cells))
	for i, cell := range cells {
		row[i] = printable(cell)
	}
	return row
}

// printable keeps stored text from sending control codes to the terminal.
func printable(stored string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, stored)
}

// isTerminal reports whether a person is at the other end of a standard stream.
func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
