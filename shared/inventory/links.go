package inventory

import (
	"slices"
	"strings"

	"snowferry/shared/column"
	"snowferry/shared/config"
	"snowferry/shared/plan"
)

// Link is a guess that a column of one target holds the surrogate keys of another.
type Link struct {
	Fact      config.TargetName `json:"fact"`
	Column    column.Target     `json:"column"`
	Dimension config.TargetName `json:"dimension"`
	Surrogate column.Target     `json:"surrogate"`
	// Named is set if the column is named for the dimension.
	Named bool `json:"named,omitempty"`
	// By holds the source columns that may match the dimension's Key, and Held the fact's copies of them, if it has them.
	By   []config.Identifier `json:"by,omitempty"`
	Held []column.Target     `json:"held,omitempty"`
	Key  []column.Target     `json:"key"`
	// Validity is set if the dimension has history. Moments are then the columns that may pick the version.
	Validity *plan.Validity `json:"validity,omitempty"`
	Moments  []Input        `json:"moments,omitempty"`
}

// Evidence is what a sample of the fact's rows says of a Link.
type Evidence struct {
	// Pointing counts the rows that hold a positive key, and Found those whose key the dimension has.
	Pointing int64 `json:"pointing"`
	Found    int64 `json:"found"`
	// Agreeing counts the found rows whose Held values are their member's key.
	Agreeing int64 `json:"agreeing"`
	// Covered counts, for each of Moments, the found rows whose version was valid then.
	Covered []int64 `json:"covered,omitempty"`
	// Null counts the rows that hold no key.
	Null int64 `json:"null"`
	// Missing is the highest key that stands for no member, if a row holds one.
	Missing *int64 `json:"missing,omitempty"`
	// Error says why the tables could not be read.
	Error string `json:"error,omitempty"`
}

// Propose chooses each target's surrogate key, and lists the links that names and types allow.
func Propose(entries []Entry) (links []Link) {
	subjects := make([]string, len(entries))
	for i := range entries {
		subjects[i] = subjectOf(entries[i].Source.Name)
	}
	var dimensions []dimension
	for i := range entries {
		e := &entries[i]
		if e.Existing == nil {
			continue
		}
		e.chooseSurrogateKey(subjects)
		if e.SurrogateKey != "" {
			dimensions = append(dimensions, dimension{e, held(e.Existing.Inputs[:len(e.Key)]), []string{subjects[i], thingOf(e.SurrogateKey)}})
		}
	}
	for i := range entries {
		if fact := &entries[i]; fact.Existing != nil {
			for _, c := range fact.Existing.Own {
				if name := wordsOf(c.Name); c.Name != fact.SurrogateKey && isWhole(c) && c.Identity == column.NoIdentity && name.anyOf(surrogateWords) {
					links = append(links, fact.linksOf(c, dimensions)...)
				}
			}
		}
	}
	return links
}

// dimension is a table that could be looked up.
type dimension struct {
	*Entry
	key []column.Target
	// things are what a column that points at it would be named for.
	things []string
}

// role returns what a name has before the dimension's: for SHIP_CUSTOMER_SK, ship.
func (d dimension) role(thing string) (role string, named bool) {
	for _, own := range d.things {
		if role, named := strings.CutSuffix(thing, own); named && own != "" {
			return role, true
		}
	}
	return "", false
}

// names reports whether the column is named for the thing, as CUSTOMER_ID is for a customer.
func (in Input) names(thing string) bool {
	return thing != "" && (identifies(in.Source) == thing || wordsOf(in.Source.Name).stem() == thing)
}

// linksOf lists a column's possible links, the likeliest first.
func (e *Entry) linksOf(c column.Target, dimensions []dimension) []Link {
	const mostTried = 12
	thing := thingOf(c.Name)
	var exact, inRole, own, others []Link
	for _, d := range dimensions {
		role, named := d.role(thing)
		link := Link{Fact: e.Target, Column: c, Dimension: d.Target, Surrogate: d.Existing.own(d.SurrogateKey), Named: named, Key: d.key, Validity: d.Existing.Validity}
		var found []Link
		for _, by := range e.matches(d, thing, role, named) {
			link.By = nil
			link.Held = held(by)
			for _, in := range by {
				link.By = append(link.By, in.Source.Name)
			}
			if link.Validity != nil {
				link.Moments = e.moments()
			}
			if d.Entry != e || !slices.Equal(link.By, e.Key) {
				found = append(found, link)
			}
		}
		if named && found == nil {
			link.By = nil
			link.Held = nil
			found = append(found, link)
		}
		switch {
		case named && role == "":
			exact = append(exact, found...)
		case named:
			inRole = append(inRole, found...)
		case d.Entry == e:
			own = found
		default:
			others = append(others, found...)
		}
	}
	links := slices.Concat(exact, inRole, own, others)
	return links[:min(len(links), mostTried)]
}

// matches lists the source columns that could be a dimension's key. Those that names suggest come
// first. The others are listed only if the target holds them, since only its rows can confirm them.
func (e *Entry) matches(d dimension, thing, role string, named bool) (options [][]Input) {
	var suggested []Input
	for i, theirs := range d.key {
		usable := e.comparableWith(theirs)
		keyName := wordsOf(theirs.Name).stem()
		last := i == len(d.key)-1
		// A bare ID is each table's own.
		telling := thingOf(theirs.Name) != ""
		for _, suggests := range []func(Input) bool{
			func(in Input) bool {
				return named && (telling || role != "") && wordsOf(in.Source.Name).stem() == role+keyName
			},
			func(in Input) bool { return last && in.names(thing) },
			func(in Input) bool { return !last && telling && wordsOf(in.Source.Name).stem() == keyName },
		} {
			if at := slices.IndexFunc(usable, suggests); at >= 0 {
				suggested = append(suggested, usable[at])
				break
			}
		}
	}
	complete := len(d.key) > 0 && len(suggested) == len(d.key)
	if complete && (named || held(suggested) != nil) {
		options = append(options, suggested)
	}
	if named && len(d.key) == 1 && !complete {
		for _, in := range e.comparableWith(d.key[0]) {
			if in.Target != nil {
				options = append(options, []Input{in})
			}
		}
	}
	return options
}

func (e *Entry) comparableWith(key column.Target) []Input {
	return slices.DeleteFunc(slices.Clone(e.Existing.Inputs), func(in Input) bool {
		ours := in.Source.TargetType(0, false)
		if in.Target != nil {
			ours = in.Target.Type
		}
		return ours.Family() != key.Type.Family() || ours.IsLarge()
	})
}

// moments lists the loaded dates and timestamps, with those of events before those of a row's upkeep.
func (e *Entry) moments() []Input {
	const mostTried = 8
	var events, upkeep []Input
	for _, in := range e.Existing.Inputs {
		switch name := wordsOf(in.Source.Name); {
		case in.Target == nil || !in.Target.Type.IsMoment():
		case name.anyOf(changed) || name.anyOf(loaded):
			upkeep = append(upkeep, in)
		default:
			events = append(events, in)
		}
	}
	moments := append(events, upkeep...)
	return moments[:min(len(moments), mostTried)]
}
