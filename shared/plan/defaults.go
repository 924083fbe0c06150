package plan

import (
	"slices"

	"snowferry/shared/config"
	"snowferry/shared/fault"
)

// fitDefaults takes out of the plan's table the defaults that name a column which its source lacks. The table
// is then digested and recorded as if they had not been written, and each run looks at them afresh.
func (p *Plan) fitDefaults() error {
	t := &p.Table
	for _, name := range t.Defaulted.Exclude {
		if p.offers(name) || p.vanished(name) {
			continue
		}
		if like, found := config.Nearest(string(name), p.unclaimed()); found {
			return fault.Configuration.Errorf("%s has no column %s, which `exclude` names under `defaults`: did you mean %s? "+
				"If that is another column, and may leave Snowflake, say so in this table with `rename: {%[3]s: %[3]s}`", p.sourceName(), name, config.Identifier(like))
		}
		t.Exclude = without(t.Exclude, name)
	}
	if t.Defaulted.Has("rename") {
		for _, rename := range t.Rename {
			// checkNamed refuses what may be a misspelling, which would give the target a column of the wrong name.
			if _, alike := config.Nearest(string(rename.From), p.unclaimed()); !alike && !p.offers(rename.From) && !p.inAnyCase(rename.From) {
				t.Rename = without(t.Rename, rename)
			}
		}
	}
	// A cursor only saves work, unless it chooses among duplicates.
	if t.Defaulted.Has("cursor") && !p.offers(t.Cursor) && !p.inAnyCase(t.Cursor) && t.Duplicates != config.LatestDuplicate {
		p.warn("%s has no column %s, which `cursor` names under `defaults`, so the table has no cursor: give it its own, or `cursor: null`", p.sourceName(), t.Cursor)
		t.Cursor = ""
	}
	return nil
}

// without returns a copy, since the configuration shares its lists with the plan. An empty one is nil, as that of a setting which is not set.
func without[T comparable](list []T, unwanted T) (rest []T) {
	for _, member := range list {
		if member != unwanted {
			rest = append(rest, member)
		}
	}
	return rest
}

// unclaimed lists the columns that a misspelt default could have meant: those that are loaded, and that no setting needs.
func (p *Plan) unclaimed() (names []string) {
	t := p.Table
	needed := slices.Concat(t.Key, t.PrimaryIndex, []config.Identifier{t.Cursor})
	for _, rename := range t.Rename {
		needed = append(needed, rename.From)
	}
	for _, in := range p.Inputs {
		if in.Column != None && !slices.Contains(needed, in.Name) {
			names = append(names, string(in.Name))
		}
	}
	return names
}
