package config

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// tableSection is the tables of one file and its defaults. They are read last, since either may be written first.
type tableSection struct{ defaults, tables *yaml.Node }

func (s *tableSection) settings() []setting {
	later := func(described schema) kind[*yaml.Node] {
		return kind[*yaml.Node]{described, func(_ *reader, _ string, node *yaml.Node) (*yaml.Node, bool) { return node, true }}
	}
	table := objectSchema("", newTableDraft().settings())
	for name, property := range table.Properties {
		// A null cancels a default.
		switch {
		case slices.Contains(ownSettings, name) || slices.Contains(property.Type, "null"):
		case property.AnyOf != nil:
			property.AnyOf = append(slices.Clone(property.AnyOf), &schema{Type: []string{"null"}})
		default:
			property.Type = append(slices.Clone(property.Type), "null")
		}
	}
	return []setting{
		optional("defaults", later(*objectSchema("", defaultSettings())), &s.defaults, "Settings for every table. A table's own replace them, but exclude adds up."),
		optional("tables", later(schema{Type: []string{"array"}, Items: table, MaxItems: MaxTables}), &s.tables, "The tables to keep equal to their sources."),
	}
}

// ownSettings tell one table from another, and so can have no default.
var ownSettings = []string{"name", "source", "query", "query_file", "target"}

func defaultSettings() []setting {
	return slices.DeleteFunc(newTableDraft().settings(), func(s setting) bool { return slices.Contains(ownSettings, s.name) })
}

// defaults are table settings as they were written.
type defaults []entry

// under returns the entries of a table, or of further defaults, with those of d that they do not replace.
func (d defaults) under(own []entry) []entry {
	merged := slices.Clone(own)
	for _, inherited := range d {
		i := slices.IndexFunc(merged, func(e entry) bool { return strings.EqualFold(e.key.Value, inherited.key.Value) })
		switch {
		case i < 0:
			merged = append(merged, inherited)
		case strings.EqualFold(inherited.key.Value, "exclude"):
			merged[i].value = joinLists(inherited.value, merged[i].value)
		}
	}
	return merged
}

// defaulted tells what a table has from defaults, given the entries that it has itself.
func (t *tableDraft) defaulted(own []entry) Defaulted {
	lines := maps.Clone(t.lines)
	delete(lines, "exclude")
	inherited := len(t.Exclude)
	for _, e := range own {
		name := strings.ToLower(e.key.Value)
		delete(lines, name)
		if name == "exclude" && !isNull(e.value) {
			// The table's own exclusions come last. Exclude is empty if one could not be read.
			inherited = max(0, inherited-len(items(e.value)))
		}
	}
	defaulted := Defaulted{Settings: slices.Sorted(maps.Keys(lines))}
	for _, column := range t.Exclude[:inherited] {
		if !slices.Contains(t.Exclude[inherited:], column) {
			defaulted.Exclude = append(defaulted.Exclude, column)
		}
	}
	return defaulted
}

func joinLists(first, second *yaml.Node) *yaml.Node {
	joined := &yaml.Node{Kind: yaml.SequenceNode, Line: second.Line}
	for _, list := range []*yaml.Node{first, second} {
		if !isNull(list) {
			joined.Content = append(joined.Content, items(list)...)
		}
	}
	return joined
}

// readDefaults checks defaults by themselves, so that a mistake is found even if every table replaces the setting.
func (r *reader) readDefaults(node *yaml.Node) []entry {
	if node == nil {
		return nil
	}
	entries, _ := r.entries("defaults", node, strings.ToLower)
	settings := defaultSettings()
	r.readEntries("defaults", node.Line, entries, settings)
	return slices.DeleteFunc(entries, func(e entry) bool {
		return !slices.ContainsFunc(settings, func(s setting) bool { return strings.EqualFold(s.name, e.key.Value) })
	})
}

// readTables adds a section's tables to the file, and returns the defaults that they had.
func (r *reader) readTables(file *fileDraft, section tableSection, shared defaults) defaults {
	inherited := defaults(shared.under(r.readDefaults(section.defaults)))
	if section.tables == nil {
		return inherited
	}
	tables := items(section.tables)
	if count := len(file.drafts) + len(tables); count > MaxTables {
		r.fail(section.tables.Line, "tables has %d entries; keep to %d", count, MaxTables)
		return inherited
	}
	for _, node := range tables {
		if draft, ok := r.readTable(node, inherited); ok {
			file.drafts = append(file.drafts, draft)
		}
	}
	return inherited
}
