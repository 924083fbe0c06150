package plan

import (
	"slices"

	"snowferry/shared/fault"
)

func (m Mask) entry() ShapeEntry {
	return ShapeEntry{Role: MaskedColumn, Source: m.Column, Target: Digest(m.Object, m.Policy)}
}

func (m Mask) bodyEntry() ShapeEntry {
	entry := m.entry()
	entry.Role = MaskBody
	entry.Type = m.Body
	return entry
}

// edited reports whether the shape records another body for the same policy on the same column.
func (m Mask) edited(recorded Shape) bool {
	return m.Body != "" && slices.ContainsFunc(recorded, func(was ShapeEntry) bool {
		return was.Role == MaskBody && was.Source == m.Column && was.Target == m.entry().Target && was.Type != m.Body
	})
}

// label names the masked column for a message.
func (m Mask) label() string {
	if m.Object != "" {
		return m.Column.String() + " of " + m.Object
	}
	return m.Column.String()
}

// masks returns the policies that can change a value which is loaded.
func (p *Plan) masks() []Mask {
	if p.Definition == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(p.Definition.Masks), func(mask Mask) bool {
		if p.InputNamed(mask.Column) != None || p.Table.Mentions(mask.Column) {
			return false
		}
		// Beneath a view or a query, nothing says which of our columns a masked one feeds.
		return mask.Object == "" || slices.Contains(p.Table.Exclude, mask.Column)
	})
}

func (p *Plan) maskEntries() Shape {
	var entries Shape
	for _, mask := range p.masks() {
		entries = append(entries, mask.entry())
		if mask.Body != "" {
			entries = append(entries, mask.bodyEntry())
		}
	}
	return entries
}

// CheckMasks refuses a masking policy that would overwrite values which were loaded without it.
func (p *Plan) CheckMasks() error {
	for _, mask := range p.masks() {
		name, atStake := mask.label(), p.Target.Rows > 0 && p.Request.Purpose != Reload
		if atStake && mask.edited(p.Target.Shape) {
			return fault.Schema.Errorf("the masking policy of column %s (%s) has been edited, and could now overwrite the target with masked values, so nothing was written. If the values that the role now sees are wanted, run once with --reload", name, mask.Policy)
		}
		listed := slices.Contains(p.Table.Masked, mask.Column)
		acceptedAnother := atStake && slices.Contains(p.Target.Shape, ShapeEntry{Role: AcceptedMask, Source: mask.Column})
		if listed && !acceptedAnother || slices.Contains(p.Target.Shape, mask.entry()) {
			continue
		}
		if listed {
			return fault.Schema.Errorf("column %s has another masking policy (%s) than the one that `masked` accepted, so nothing was written. If the values that the role now sees are wanted, run once with --reload", name, mask.Policy)
		}
		if p.Target.Rows == 0 {
			p.warn("column %s has a masking policy (%s), so the target gets the values that the role sees", name, mask.Policy)
			continue
		}
		return fault.Schema.Errorf("column %s has a new masking policy (%s), which could overwrite the target with masked values, so nothing was written. "+
			"Have the policy exempt snowferry's role, or decide that masked values are wanted; then list %s under `masked`. To stop loading the column, list it under `exclude`",
			name, mask.Policy, mask.Column)
	}
	return nil
}
