package teradata

import (
	"slices"

	"snowferry/shared/config"
	"snowferry/shared/fault"
	"snowferry/shared/plan"
)

// forbidTriggerChanges adds a check that the rows which a transaction has written hold what they were given.
func (r *request) forbidTriggerChanges(p *plan.Plan, parts plan.Transaction) {
	w := writer{p, parts, keyOf(p)}
	intact := []string{w.key.match("c", "t")}
	for _, c := range comparedColumns(p) {
		intact = append(intact, sameAsStored(p, c, "c"))
	}
	written := hasAction("c", slices.Concat(plan.Rewriting, []plan.Action{plan.Insert, plan.Version})...)
	changed := all(w.inParts(), written, "NOT EXISTS (SELECT 1 FROM "+Name(p.Table.Target)+" AS t WHERE "+all(intact...)+")")
	r.forbid(p, sampleChanges(p, plan.KeysInError, changed), func(keys string) error {
		disable := "run"
		if len(p.Target.Triggers) > 1 {
			disable = "run whichever of these names that trigger"
		}
		statements := list(p.Target.Triggers, "; ", func(trigger config.TargetName) string { return "ALTER TRIGGER " + Name(trigger) + " DISABLED" })
		return fault.Schema.Errorf("a trigger of %s (%s) changes the values that are loaded, as in the rows with %s, so the transaction was undone. Make the same change with `transform`, or %s: %s",
			p.Table.Target, list(p.Target.Triggers, ", ", config.TargetName.String), keys, disable, statements)
	})
}
