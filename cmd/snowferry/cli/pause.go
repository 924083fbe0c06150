package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"snowferry/local"
)

func (a *app) pauseCommand() *cobra.Command {
	return a.holdCommand(true, "Paused %s. A table that is running stops after its current batch.\n", &cobra.Command{
		Use:   "pause TABLE...",
		Short: "Hold tables until they are resumed",
		Long: `A paused table stops after its current batch. Runs skip it, and the tables that come after it,
without failing.`,
		Example: "  snowferry pause orders order_lines --stack snowferry",
	})
}

func (a *app) resumeCommand() *cobra.Command {
	return a.holdCommand(false, "Resumed %s, from the next run on.\n", &cobra.Command{
		Use:     "resume TABLE...",
		Short:   "Let runs take paused tables again",
		Example: "  snowferry resume orders --stack snowferry",
	})
}

func (a *app) holdCommand(paused bool, done string, command *cobra.Command) *cobra.Command {
	type entry struct {
		Name   string `json:"name"`
		Paused bool   `json:"paused"`
	}
	command.Args = cobra.MinimumNArgs(1)
	command.ValidArgsFunction = a.completeTables
	command.RunE = func(cmd *cobra.Command, names []string) (err error) {
		op, err := a.operate(cmd.Context(), local.Options{})
		if err != nil {
			return err
		}
		defer op.close(&err)
		if names, err = op.client.SetPaused(cmd.Context(), op.published.Config, names, paused); err != nil {
			return err
		}
		if !a.json {
			_, err = fmt.Fprintf(a.Stdout, done, strings.Join(names, ", "))
			return err
		}
		tables := make([]entry, len(names))
		for i, name := range names {
			tables[i] = entry{name, paused}
		}
		return a.printJSON(struct {
			Tables []entry `json:"tables"`
		}{tables})
	}
	return command
}
