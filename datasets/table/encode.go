package table

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/descent/descent/datasets"
)

var errNoRows = errors.New("the file has no rows of data")

// A plan says how a grid becomes a set.
type plan struct {
	inputs []field
	target field // its source is nil if the file lacks it
	// optionalTarget keeps the rows that have no target.
	optionalTarget bool
	// ownLevels says that the levels come from this file, not from a schema.
	ownLevels bool
}

func (p *plan) apply(g *grid, report *Report) (*datasets.Set, error) {
	rows, cause := p.leaveOutRows(g, report)
	switch {
	case rows == 0 && p.optionalTarget:
		return nil, nil
	case rows == 0:
		return nil, fmt.Errorf("no row is complete, for lack of a usable value in %s: fill it in, or leave it out with --drop", cause)
	case p.ownLevels:
		p.settleLevels(g, report)
	}

	schema := datasets.Schema{Target: p.target.Column}
	starts := make([]int, len(p.inputs)) // the first feature of each input
	width := 0
	for k, f := range p.inputs {
		schema.Inputs = append(schema.Inputs, f.Column)
		if starts[k] = width; width <= maxFeatures {
			width += len(f.Features())
		}
	}
	switch {
	case width == 0:
		return nil, errors.New("no input varies across the complete rows: add rows or columns")
	case width > maxFeatures:
		return nil, fmt.Errorf("the columns make more than %d features: choose fewer with --features or --drop", maxFeatures)
	case rows > maxValues/width:
		return nil, errTooManyValues
	}

	x, y := make([]float64, rows*width), make([]float64, rows)
	g.eachChunk(func(ch *chunk) {
		at := ch.firstKept
		for row := range g.keptRows(ch) {
			p.encode(x[at*width:][:width], row, starts)
			if y[at] = math.NaN(); p.target.source != nil {
				y[at] = p.target.value(row[p.target.source.slot])
			}
			at++
		}
	})
	set, err := datasets.New(x, y)
	if err != nil {
		return nil, err
	}
	set.Schema = schema
	return set, nil
}

// encode writes the features of a complete row into the zeroed x.
func (p *plan) encode(x []float64, row []cell, starts []int) {
	for k, start := range starts {
		f := &p.inputs[k]
		c := row[f.source.slot]
		if f.Levels == nil {
			x[start] = c.number()
		} else if feature := f.levelOf[c.word()] - oneIf(f.Baseline); feature >= 0 {
			x[start+feature] = 1
		}
	}
}

// required returns the fields that a row must have a value for.
func (p *plan) required() []*field {
	var fields []*field
	for k := range p.inputs {
		fields = append(fields, &p.inputs[k])
	}
	if !p.optionalTarget {
		fields = append(fields, &p.target)
	}
	return fields
}

// leaveOutRows marks and reports the rows that lack a value. It returns how
// many rows remain, and names the columns at fault, the worst first.
func (p *plan) leaveOutRows(g *grid, report *Report) (kept int, cause string) {
	suspects := slices.DeleteFunc(p.required(), func(f *field) bool { return f.gaps(g.rows) == 0 })
	g.eachChunk(func(ch *chunk) {
		ch.leftOut = make([]bool, len(ch.lines))
		for _, f := range suspects {
			for i := range ch.lines {
				if !f.has(ch.cells[i*len(g.columns)+f.source.slot]) {
					ch.leftOut[i] = true
				}
			}
		}
	})
	var lines []int
	for _, ch := range g.chunks {
		ch.firstKept = kept
		for i, out := range ch.leftOut {
			if out {
				report.Skipped = append(report.Skipped, kept+len(lines))
				lines = append(lines, int(ch.lines[i]))
			} else {
				kept++
			}
		}
	}
	slices.SortStableFunc(suspects, func(a, b *field) int { return b.gaps(g.rows) - a.gaps(g.rows) })
	cause = list(suspects, func(f *field) string { return quote(f.Name) })
	if len(lines) > 0 {
		what := "missing"
		if slices.ContainsFunc(suspects, func(f *field) bool { return len(f.unseenWords()) > 0 }) {
			what = "missing or unseen"
		}
		report.notef("Left out %d of %s for a %s value in %s: %s.", len(lines), count(g.rows, "row"), what, cause, lineList(lines))
	}
	return kept, cause
}

// settleLevels drops the levels that only rows left out had, and names the baselines.
func (p *plan) settleLevels(g *grid, report *Report) {
	for _, f := range p.required() {
		if f.Levels != nil && len(report.Skipped) > 0 {
			used := make([]bool, len(f.Levels))
			for _, ch := range g.chunks {
				for row := range g.keptRows(ch) {
					used[f.levelOf[row[f.source.slot].word()]] = true
				}
			}
			f.keepLevels(used)
		}
		if f.Baseline {
			report.notef("The baseline of %s is %s.", quote(f.Name), quote(f.Levels[0]))
		}
	}
}
