package plan

import (
	"regexp"
	"slices"

	"snowferry/shared/column"
)

// What a new target's multi-value compression is chosen by. Teradata allows 255 values and 8,188
// characters a column, within the room of the table's header.
const (
	SampleRows = 10_000
	// MostCompressedValues fills four presence bits; each further bit costs every row.
	MostCompressedValues = 15
	leastShare           = 0.02
	longestValue         = 255
	mostCompressed       = 200
	headerBudget         = 32_000
)

// Frequency is a value, or a combination of them, and the share of the rows that have it.
// Values are row values: only `plan` and a new target's definition may show them.
type Frequency struct {
	Values []*string
	Share  float64
}

// compressible leaves out control characters, emoji, and trailing blanks, which a list cannot tell apart.
var compressible = regexp.MustCompile(`^([\x20-\x7E\x{A0}-\x{D7FF}]*[\x21-\x7E\x{A1}-\x{D7FF}])?$`)

// CompressionCandidates lists the inputs whose common values a new target might compress.
func (p *Plan) CompressionCandidates() (inputs []int) {
	if p.Target.Exists() || p.Changes.Rows.Rows < SampleRows {
		return nil
	}
	for _, c := range p.From(Loaded) {
		in := p.Inputs[c.Input]
		if !p.isFixed(c) && !in.Flawed && in.Width <= longestValue && (in.Family == column.Text || in.Family == column.Number) {
			inputs = append(inputs, c.Input)
		}
	}
	return inputs[:min(len(inputs), mostCompressed)]
}

// Compress picks, for each of the inputs, the values that together save the average row at least a byte.
func (p *Plan) Compress(inputs []int, frequencies [][]Frequency) {
	budget := headerBudget
	for i, input := range inputs {
		c := &p.Columns[p.Inputs[input].Column]
		var values []string
		var size int
		var saved float64
		for _, f := range frequencies[i] {
			if value := f.Values[0]; value != nil && f.Share >= leastShare && compressible.MatchString(*value) {
				bytes := c.Type.Bytes(len([]rune(*value)))
				values = append(values, *value)
				size += bytes
				saved += float64(bytes) * f.Share
			}
		}
		if saved >= 1 && size <= budget {
			slices.Sort(values)
			c.Compress = values
			budget -= size
		}
	}
}

// CompressesText reports whether Compress has picked any text.
func (p *Plan) CompressesText() bool {
	return slices.ContainsFunc(p.Columns, func(c Column) bool { return c.Type.IsText() && len(c.Compress) > 0 })
}

// UncompressText leaves only the numbers compressed.
func (p *Plan) UncompressText() {
	for i, c := range p.Columns {
		if c.Type.IsText() {
			p.Columns[i].Compress = nil
		}
	}
}

// A smaller table, or a smaller share, does an AMP no harm.
const leastSkewedRows, leastSkew = 1000, 0.05

// MaySkew reports whether so many rows could crowd one AMP. An index that holds a unique key cannot be skewed.
func (p *Plan) MaySkew(rows int64) bool {
	index := p.PrimaryIndex()
	unique := !p.KeepsDuplicates() && holdsAll(index, Names(p.KeyColumns())...) || holdsAll(index, p.Table.SurrogateKey)
	return len(index) > 0 && !unique && rows >= leastSkewedRows
}

// IndexedInputs lists the inputs of the primary index, or nothing if the source does not fill all its columns.
func (p *Plan) IndexedInputs() (inputs []int) {
	loaded := p.From(Loaded)
	for _, name := range p.PrimaryIndex() {
		i := slices.IndexFunc(loaded, func(c Column) bool { return holdsAll([]string{name}, c.Name) })
		if i < 0 {
			return nil
		}
		inputs = append(inputs, loaded[i].Input)
	}
	return inputs
}

// WarnOfSkew notes a primary index whose commonest value too many rows share.
func (p *Plan) WarnOfSkew(commonest Frequency) {
	if hazard, skewed := p.SkewHazard(Frequency{Share: commonest.Share}); skewed {
		p.warn("%s", hazard.Message)
	}
}
