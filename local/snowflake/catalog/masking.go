package catalog

import (
	"slices"

	"snowferry/local/snowflake/syntax"
)

// Mask is a masking policy in force on a column. Tag is nil if the policy was set directly.
type Mask struct {
	Policy, Tag *Object
	// Using names the columns that are the policy's arguments.
	Using []string
}

// Tagging is a tag that a column has, and the level at which it was set.
type Tagging struct {
	Tag          *Object
	Value, Level string
}

// Named returns the object with a full name, or nil.
func (c Catalog) Named(class syntax.Class, name syntax.Name) *Object {
	return c[Place{}.Key(class, name)]
}

// TagsOf returns a column's own tags, then those it inherits from where its table now is, nearest first.
func (c Catalog) TagsOf(table *Object, column Column) (taggings []Tagging) {
	add := func(tags []syntax.TagValue, level syntax.Class) {
		for _, set := range tags {
			tag := c.Named(syntax.Tag, set.Tag)
			if tag != nil && !slices.ContainsFunc(taggings, func(nearer Tagging) bool { return nearer.Tag == tag }) {
				taggings = append(taggings, Tagging{Tag: tag, Value: set.Value, Level: string(level)})
			}
		}
	}
	add(column.Tags, "COLUMN")
	add(table.Tags, syntax.Table)
	for key, contained := table.Parent(); contained; key, contained = key.Parent() {
		add(c.Get(key).Tags, key.Class)
	}
	return taggings
}

// MaskOf returns a column's own policy or else that of its nearest tag with one for its type. It is nil if there is none.
func (c Catalog) MaskOf(table *Object, column Column) *Mask {
	if direct := column.Masking; direct != nil {
		mask := &Mask{Policy: c.Get(Place{}.Key(syntax.MaskingPolicy, direct.Policy)), Using: []string{column.Name}}
		if len(direct.Using) > 1 {
			mask.Using = append(mask.Using, direct.Using[1:]...)
		}
		return mask
	}
	for _, tagging := range c.TagsOf(table, column) {
		for _, key := range tagging.Tag.Members {
			policy := c.Get(key)
			if parameters := policy.Policy.Parameters; parameters[0].Type.Kind == column.Type.Kind {
				mask := &Mask{Policy: policy, Tag: tagging.Tag, Using: []string{column.Name}}
				for _, parameter := range parameters[1:] {
					mask.Using = append(mask.Using, parameter.Name)
				}
				return mask
			}
		}
	}
	return nil
}

// InUse reports whether a policy is on an object, a column or a tag, or a tag has a policy.
func (c Catalog) InUse(o *Object) bool {
	if o.Class == syntax.RowPolicy {
		return c.Select(func(user *Object) bool { return user.RowAccess != nil && slices.Equal(user.RowAccess.Policy, o.Path()) }) != nil
	}
	if o.Class != syntax.MaskingPolicy {
		return o.Class == syntax.Tag && len(o.Members) > 0
	}
	masks := func(column Column) bool {
		return column.Masking != nil && slices.Equal(column.Masking.Policy, o.Path())
	}
	return c.Select(func(user *Object) bool {
		return slices.Contains(user.Members, o.Key) || slices.ContainsFunc(user.Columns, masks)
	}) != nil
}
