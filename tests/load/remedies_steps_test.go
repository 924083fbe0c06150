package load_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"snowferry/local"
	"snowferry/local/localtest"
	"snowferry/shared/job"
	"snowferry/shared/plan"
	"snowferry/shared/question"
)

// operator meets the errors and warnings of the table orders, and does as they say.
type operator struct {
	world
	// settings and transforms hold whole YAML entries, by their names.
	settings, transforms map[string]string
	// site and others are YAML: the entries of the top level, and the tables beside orders.
	site, others string
	// message is the last error, warning or hazard.
	message string
}

type step func(*operator)

type steps []step

// problem is a situation with several ways out, each of which is taken in a world of its own. Worlds and
// loads cost more than refusals, so a situation often has several faults, which a way mends in turn.
type problem struct {
	site  local.Site
	given steps
	ways  map[string]steps
}

func solve(t *testing.T, problems map[string]problem) {
	t.Parallel()
	for name, p := range problems {
		for way, remedy := range p.ways {
			t.Run(name+", "+way, func(t *testing.T) {
				t.Parallel()
				o := &operator{world: world{localtest.NewAt(t, p.site), t}, settings: map[string]string{}, transforms: map[string]string{}}
				set("source: "+orders, "target: dw.orders", "key: id")(o)
				for _, do := range slices.Concat(p.given, remedy) {
					do(o)
				}
			})
		}
	}
}

func entries(byName map[string]string) string {
	return strings.Join(slices.Sorted(maps.Values(byName)), ", ")
}

func (o *operator) publish() {
	o.t.Helper()
	settings := entries(o.settings)
	if len(o.transforms) > 0 {
		settings += ", transform: {" + entries(o.transforms) + "}"
	}
	o.Configure("{" + o.site + "tables: [{name: orders, " + settings + "}, " + o.others + "]}")
}

// attempt runs under the present settings. It returns the error of the first table that failed, or else all warnings.
func (o *operator) attempt(request job.RunRequest) (failure string, warnings []string) {
	o.t.Helper()
	o.publish()
	for _, report := range o.Follow(o.Start(request)).Tables {
		if report.Status == job.Failed {
			return report.Error, nil
		}
		warnings = append(warnings, report.Warnings...)
	}
	return "", warnings
}

// hear keeps the message that has each of the phrases.
func (o *operator) hear(messages, phrases []string) {
	o.t.Helper()
	for _, message := range messages {
		if !slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(message, phrase) }) {
			o.t.Log(message)
			o.message = message
			return
		}
	}
	o.t.Fatalf("got %q, want a message with %q", messages, phrases)
}

func inSource(script string) step { return func(o *operator) { o.Source(script) } }
func inTarget(script string) step { return func(o *operator) { o.Target(script) } }

// source makes the table from a query.
func source(query string) step { return inSource("CREATE OR REPLACE TABLE " + orders + " AS " + query) }

// sourceRows makes the table from column definitions and tuples.
func sourceRows(columns, tuples string) step {
	return inSource("CREATE TABLE " + orders + " (" + columns + "); INSERT INTO " + orders + " VALUES " + tuples)
}

// target makes a table for snowferry to adopt, with its primary index on id.
func target(columns string) step {
	return inTarget("CREATE MULTISET TABLE dw.orders (" + columns + ") PRIMARY INDEX (id)")
}

func put(byName map[string]string, entries []string) {
	for _, entry := range entries {
		name, _, _ := strings.Cut(entry, ": ")
		byName[strings.ToLower(name)] = entry
	}
}

func set(settings ...string) step      { return func(o *operator) { put(o.settings, settings) } }
func transform(columns ...string) step { return func(o *operator) { put(o.transforms, columns) } }
func unset(name string) step           { return func(o *operator) { delete(o.settings, name) } }
func beside(tables string) step        { return func(o *operator) { o.others = tables } }
func atSite(settings string) step      { return func(o *operator) { o.site = settings + ", " } }

func setOffered(name string) step {
	return func(o *operator) { put(o.settings, []string{o.offered(o.message, name)}) }
}

func transformAsOffered(o *operator) {
	entry := strings.TrimPrefix(o.offered(o.message, "transform"), "transform: {")
	put(o.transforms, []string{strings.TrimSuffix(entry, "}")})
}

func runOfferedSQL(o *operator) { o.follow(o.message) }

// between returns the part of the message that follows one phrase, up to another or else to its end.
func (o *operator) between(from, to string) string {
	o.t.Helper()
	_, rest, found := strings.Cut(o.message, from)
	if !found {
		o.t.Fatalf("%q lacks %q", o.message, from)
	}
	if to != "" {
		rest, _, _ = strings.Cut(rest, to)
	}
	return rest
}

// rebuildAsOffered copies the target into a table of the offered column and the others.
func rebuildAsOffered(otherColumns string) step {
	return func(o *operator) {
		o.Target("CREATE MULTISET TABLE dw.orders_new (" + o.between("but with ", ", and then") + ", " + otherColumns + ") PRIMARY INDEX (id)")
		o.follow(o.message)
	}
}

// refused expects a run to fail with each of the phrases.
func refused(phrases ...string) step { return refusedIn(job.RunRequest{}, phrases...) }

func refusedIn(request job.RunRequest, phrases ...string) step {
	return func(o *operator) {
		failure, _ := o.attempt(request)
		o.hear([]string{failure}, phrases)
	}
}

func withoutOffering(phrase string) step {
	return func(o *operator) {
		if strings.Contains(o.message, phrase) {
			o.t.Fatalf("%q offers %s, which cannot work", o.message, phrase)
		}
	}
}

// loadsIn expects a run to succeed with no warning.
func loadsIn(request job.RunRequest) step {
	return func(o *operator) {
		if failure, warnings := o.attempt(request); failure != "" || len(warnings) > 0 {
			o.t.Fatalf("the run ended with the error %q and the warnings %q", failure, warnings)
		}
	}
}

var loads = loadsIn(job.RunRequest{})

// warned expects a run to succeed, and to give a warning with each of the phrases.
func warned(phrases ...string) step {
	return func(o *operator) {
		failure, warnings := o.attempt(job.RunRequest{})
		if failure != "" {
			o.t.Fatal(failure)
		}
		o.hear(warnings, phrases)
	}
}

func (o *operator) hazards(kind plan.HazardKind) (messages []string) {
	o.t.Helper()
	o.publish()
	request := question.About(o.Config, o.Config.Tables[0])
	request.Plan = &question.Plan{}
	reply, err := o.Client().Ask(o.t.Context(), request)
	if err != nil || reply.Plan.Error != "" {
		o.t.Fatalf("planning gave %+v, %v", reply.Plan, err)
	}
	for _, hazard := range reply.Plan.Hazards {
		if hazard.Kind == kind {
			messages = append(messages, hazard.Message)
		}
	}
	return messages
}

func foreseen(kind plan.HazardKind, phrases ...string) step {
	return func(o *operator) { o.hear(o.hazards(kind), phrases) }
}

func notForeseen(kind plan.HazardKind) step {
	return func(o *operator) {
		if messages := o.hazards(kind); messages != nil {
			o.t.Fatalf("the plan still says %q", messages)
		}
	}
}

// holds expects the rows of a query, in any order, each with bars between its values.
func holds(query string, want ...string) step {
	return func(o *operator) {
		var got []string
		for _, values := range o.Target(query) {
			got = append(got, strings.Join(values, "|"))
		}
		slices.Sort(got)
		if !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			o.t.Fatalf("%s gave %q, want %q", query, got, want)
		}
	}
}

const everything = "SELECT * FROM dw.orders"
