package table

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gorgonia.org/tensor"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph/basic/message"
)

var errNoRows = errors.New("the file has no rows of data")

// A plan says how the rows of a grid become those of a set.
type plan struct {
	inputs []*encoder
	target *encoder // its source is nil if the file lacks it
	// optionalTarget keeps the rows that have no target.
	optionalTarget bool

	// These are set by arrange.
	schema datasets.Schema
	starts []int // the first feature of each input
	width  int   // the number of features
}

// incomplete returns the encoders whose gaps cost rows, the worst first.
func (p *plan) incomplete() []*encoder {
	required := slices.Clone(p.inputs)
	if !p.optionalTarget {
		required = append(required, p.target)
	}
	required = slices.DeleteFunc(required, func(e *encoder) bool { return e.Fill != nil || e.gapCount() == 0 })
	slices.SortStableFunc(required, func(a, b *encoder) int { return b.gapCount() - a.gapCount() })
	return required
}

// leaveOutRows marks the rows that lack a value, and returns their lines.
func (p *plan) leaveOutRows(g *grid) (lines lineList) {
	incomplete := p.incomplete()
	g.eachBlock(func(b *block) {
		b.leftOut = zeroed(b.leftOut, b.rows())
		for _, e := range incomplete {
			for i := range b.leftOut {
				if math.IsNaN(e.meaning(g.row(b, i)[e.source.slot])) {
					b.leftOut[i] = true
				}
			}
		}
	})
	for _, b := range g.blocks {
		for i, out := range b.leftOut {
			if out {
				lines.add(b.line(i))
			}
		}
	}
	return lines
}

// describeGaps reports the values that were filled in, and the rows that were left out.
func (p *plan) describeGaps(leftOut lineList, report *draft) {
	filled := slices.DeleteFunc(slices.Clone(p.inputs), func(e *encoder) bool { return e.Fill == nil || e.gapCount() == 0 })
	if len(filled) > 0 {
		report.notes.Add("Filled the gaps in %s with the training rows' median, or their commonest level.", list(filled, nameAndGaps))
	}
	if leftOut.count == 0 {
		return
	}
	incomplete := p.incomplete()
	what, where := "missing", "every column"
	if slices.ContainsFunc(incomplete, func(e *encoder) bool { return len(e.unseen()) > 0 }) {
		what = "missing or unseen"
	}
	if len(incomplete) > 0 {
		where = list(incomplete, quotedName)
	}
	report.notes.Add("Left out %d of %s for a %s value in %s: %s.", leftOut.count, count(report.Rows, "row"), what, where, leftOut)
}

func quotedName(e *encoder) string { return quote(e.Name) }

func nameAndGaps(e *encoder) string {
	return fmt.Sprintf("%s (%s)", quote(e.Name), count(e.gapCount(), "row"))
}

// arrange gives each input its place among the features.
func (p *plan) arrange(na codes) error {
	p.schema = datasets.Schema{Inputs: []datasets.Column{}, Target: p.target.Column, NA: na}
	for _, e := range p.inputs {
		p.schema.Inputs = append(p.schema.Inputs, e.Column)
		p.starts = append(p.starts, p.width)
		p.width += len(e.Features())
		if p.width > maxFeatures {
			return message.Errorf("the columns make more than %d features: choose fewer with Options.Features or Options.Drop", maxFeatures)
		}
	}
	return nil
}

// encode writes the rows of b from lo up to hi, but for those left out, into
// the zeroed x and into y.
func (p *plan) encode(x, y []float64, g *grid, b *block, lo, hi int) {
	for i := lo; i < hi; i++ {
		if b.leftOut[i] {
			continue
		}
		row := g.row(b, i)
		for k, e := range p.inputs {
			if v := row[e.source.slot]; v.isNumber() {
				x[p.starts[k]] = v.number() // what Encode would do, without the call
			} else {
				e.Encode(x[p.starts[k]:], e.meanings[v.word()])
			}
		}
		y[0] = math.NaN()
		if p.target.source != nil {
			y[0] = p.target.meaning(row[p.target.source.slot])
		}
		x, y = x[p.width:], y[1:]
	}
}

// set wraps encoded rows.
func (p *plan) set(x, y []float64) *datasets.Set {
	matrix := func(data []float64) *tensor.Dense {
		if len(data) == 0 { // a tensor cannot be backed by an empty slice
			return tensor.New(tensor.WithShape(len(y), 0), tensor.Of(tensor.Float64))
		}
		return tensor.New(tensor.WithShape(len(y), len(data)/len(y)), tensor.WithBacking(data))
	}
	return &datasets.Set{X: matrix(x), Y: matrix(y), Schema: p.schema}
}

// apply encodes the whole of g. The set is nil if every row is left out.
func (p *plan) apply(g *grid, report *draft) (*datasets.Set, error) {
	firstRow := map[*block]int{} // in the set
	rows := 0
	for _, b := range g.blocks {
		firstRow[b] = rows
		for _, out := range b.leftOut {
			if out {
				report.Skipped = append(report.Skipped, rows+len(report.Skipped))
			} else {
				rows++
			}
		}
	}
	if rows == 0 {
		return nil, nil
	}
	if err := p.arrange(g.layout.na); err != nil {
		return nil, err
	}
	if rows > maxValues/max(1, p.width) {
		return nil, errTooManyValues
	}
	x, y := make([]float64, rows*p.width), make([]float64, rows)
	g.eachBlock(func(b *block) { p.encode(x[firstRow[b]*p.width:], y[firstRow[b]:], g, b, 0, b.rows()) })
	return p.set(x, y), nil
}
