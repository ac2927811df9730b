package table

import (
	"math"
	"slices"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/basic/message"
)

// leaveOutSparseColumns removes the inputs that are missing in most rows that
// have a target, and would take those rows with them, unless that is all of them.
func (p *plan) leaveOutSparseColumns(g *grid, unused *unusedColumns) {
	labelled := g.rows - p.target.gapCount()
	var dense, sparse []*encoder
	for _, e := range p.inputs {
		if !e.source.isPicked && 2*e.gapCount() > labelled && 2*p.labelledGaps(g, e) > labelled {
			sparse = append(sparse, e)
		} else {
			dense = append(dense, e)
		}
	}
	if len(dense) == 0 {
		return
	}
	p.inputs = dense
	for _, e := range sparse {
		unused.add(e.source, message.New("mostly missing (Options.Missing = Fill or Options.Features would keep that)"))
	}
}

// labelledGaps counts the rows that have a target, and no value for e.
func (p *plan) labelledGaps(g *grid, e *encoder) (gaps int) {
	for _, b := range g.blocks {
		for i := range b.rows() {
			row := g.row(b, i)
			hasTarget := !math.IsNaN(p.target.meaning(row[p.target.source.slot]))
			gaps += basic.OneIf(hasTarget && math.IsNaN(e.meaning(row[e.source.slot])))
		}
	}
	return gaps
}

// learn leaves out the incomplete rows of a training file, and takes the levels
// and the fills from the others.
func (p *plan) learn(g *grid, report *draft) error {
	leftOut := p.leaveOutRows(g)
	if leftOut.count == g.rows {
		return message.Errorf("no row is complete, for lack of a usable value in %s: use Options.Missing = Fill or Options.Drop", list(p.incomplete(), quotedName))
	}
	encoders := append(slices.Clip(p.inputs), p.target)
	basic.InChunks(len(encoders), 1, func(k, _ int) {
		if e := encoders[k]; e.Fill != nil || e.Levels != nil && leftOut.count > 0 {
			e.Column = e.Learn(g.usedMeanings(e))
		}
	})
	p.describeGaps(leftOut, report)
	p.suggestFill(leftOut.count, report)

	baselines := 0
	for _, e := range encoders {
		if e.Levels != nil {
			*e = *categoryEncoder(e.source, e.Column) // its levels may have moved up
		}
		baselines += basic.OneIf(e.Baseline)
		if e.Baseline && baselines <= mostListed {
			report.notes.Add("The baseline of %s is %s.", quote(e.Name), quote(e.Levels[0]))
		}
	}
	if baselines > mostListed {
		report.notes.Add("In all, %d categories have their first level as the baseline.", baselines)
	}
	return nil
}

// usedMeanings returns what e makes of each row that is not left out.
func (g *grid) usedMeanings(e *encoder) []float64 {
	meanings := make([]float64, 0, g.rows)
	for _, b := range g.blocks {
		for i, out := range b.leftOut {
			if !out {
				meanings = append(meanings, e.meaning(g.row(b, i)[e.source.slot]))
			}
		}
	}
	return meanings
}

// suggestFill names the cure if gaps in the inputs cost many rows: several, and
// more than one in twenty.
func (p *plan) suggestFill(leftOut int, report *draft) {
	lost := leftOut - p.target.gapCount()
	if lost < 2 || 20*lost <= report.Rows {
		return
	}
	inputs := slices.DeleteFunc(p.incomplete(), func(e *encoder) bool { return e == p.target })
	report.notes.Add("The gaps are in %s: use Options.Missing = Fill to keep those rows, or put a column in Options.Drop.", list(inputs, nameAndGaps))
}
