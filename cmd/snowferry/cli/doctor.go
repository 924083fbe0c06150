package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"snowferry/local"
	"snowferry/shared/client"
	"snowferry/shared/config"
	"snowferry/shared/conformance"
	"snowferry/shared/question"
)

// tablesPerQuestion shares a pair of logins among some tables, well within a function's time.
const tablesPerQuestion = 20

// checkup is doctor's report.
type checkup struct {
	Status question.Status `json:"status"`
	// StandIns is set when no real service was checked.
	StandIns bool                      `json:"stand_ins"`
	Checks   []question.Finding        `json:"checks"`
	Tables   []question.TableDiagnosis `json:"tables"`
}

func (c *checkup) all() []question.Finding {
	findings := slices.Clone(c.Checks)
	for _, table := range c.Tables {
		findings = append(findings, table.Checks...)
	}
	return findings
}

func (a *app) doctorCommand() *cobra.Command {
	var quick, verbose bool
	command := &cobra.Command{
		Use:   "doctor [TABLE...]",
		Short: "Check access, grants and every assumption about the services",
		Long: `Signs in to both databases, probes each grant and each table, and then runs the conformance suite:
every behaviour that snowferry relies on, and a round trip of every type. Each failure comes with its fix.

It reads the configuration file, which need not be published. It changes none of your data. The suite
wakes the warehouse, and works on scratch objects that it removes. Warnings leave the exit status 0.`,
		Example: `  snowferry doctor --stack snowferry
  snowferry doctor orders --quick --stack snowferry`,
		ValidArgsFunction: a.completeTables,
		RunE: func(cmd *cobra.Command, names []string) (err error) {
			cfg, err := a.loadConfig()
			if err != nil {
				return err
			}
			if cfg.Tables, err = cfg.Select(names, 0); err != nil {
				return err
			}
			conn, err := a.connect(cmd.Context(), cfg, local.Options{})
			if err != nil {
				return err
			}
			defer conn.close(&err)
			report, err := a.examine(cmd.Context(), conn.client(), cfg, quick)
			if err != nil {
				return err
			}
			if report.StandIns = conn.Local != nil; a.json {
				err = a.printJSON(report)
			} else {
				err = a.printCheckup(report, verbose)
			}
			if err == nil && report.Status == question.Failed {
				return errReported
			}
			return err
		},
	}
	command.Flags().BoolVar(&quick, "quick", false, "leave out the conformance suite and masking by tags, and so wake no warehouse")
	command.Flags().BoolVar(&verbose, "verbose", false, "list the checks that pass too, with their sources")
	return command
}

var errNoDiagnosis = errors.New("the stack did not answer: use the snowferry command of the release that is deployed")

func diagnosisOf(reply question.Reply, err error) (*question.Diagnosis, error) {
	if err == nil && reply.Doctor == nil {
		err = errNoDiagnosis
	}
	return reply.Doctor, err
}

// examine asks doctor's questions in turn. One that the stack fails to answer becomes a failed check.
func (a *app) examine(ctx context.Context, stack *client.Client, cfg *config.Config, quick bool) (*checkup, error) {
	asking := question.Doctor{Methods: conformance.Methods(cfg), MayWake: !quick}
	for _, table := range cfg.Tables {
		if !slices.Contains(asking.Warehouses, table.Warehouse) {
			asking.Warehouses = append(asking.Warehouses, table.Warehouse)
		}
	}
	request := func(part question.DoctorPart, tables ...config.Table) question.Request {
		r, ask := question.About(cfg, tables...), asking
		ask.Part = part
		r.Doctor = &ask
		return r
	}
	report := &checkup{}
	ask := func(part question.DoctorPart) (answered bool) {
		diagnosis, err := diagnosisOf(stack.Ask(ctx, request(part)))
		if err != nil {
			report.Checks = append(report.Checks, unanswered(err))
			return false
		}
		report.Checks = append(report.Checks, diagnosis.Checks...)
		asking.Access = diagnosis.Access
		return true
	}

	a.notef("Checking access and grants...")
	answered := ask(question.CheckAccess)
	for _, table := range cfg.Tables {
		report.Tables = append(report.Tables, question.TableDiagnosis{Name: table.Name, Status: question.Skipped, Checks: []question.Finding{}})
	}
	if asking.Access.SignedIn() {
		a.notef("Checking %s...", english.Plural(len(cfg.Tables), "table", ""))
		var requests []question.Request
		for group := range slices.Chunk(cfg.Tables, tablesPerQuestion) {
			requests = append(requests, request(question.CheckTables, group...))
		}
		// Only the context can stop it, and that is looked at below.
		_ = stack.AskEach(ctx, requests, cfg.Concurrency, func(i int, reply question.Reply, err error) error {
			group := report.Tables[i*tablesPerQuestion:][:len(requests[i].Config.Tables)]
			diagnosis, err := diagnosisOf(reply, err)
			if err == nil {
				copy(group, diagnosis.Tables)
				return nil
			}
			for t := range group {
				group[t].Status = question.Failed
				group[t].Checks = []question.Finding{unanswered(err)}
			}
			return nil
		})
	}
	for _, asking.Area = range conformance.Areas() {
		if quick || !answered || ctx.Err() != nil {
			break
		}
		a.notef("Running the conformance suite: %s...", asking.Area)
		answered = ask(question.CheckConformance)
	}
	report.Status = question.Worst(report.all())
	return report, ctx.Err()
}

func unanswered(err error) question.Finding {
	return question.Finding{Area: "AWS", Name: "the stack's command function answers", Status: question.Failed, Detail: err.Error()}
}
