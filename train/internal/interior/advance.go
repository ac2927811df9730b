package interior

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/kernel"
)

// Once the steps are short, most rows lie too far from their kinks ever to cross them. Such a row's
// loss is as good as linear, so it is dropped from the later steps. The review of each step would
// show if it did cross.

// advance moves the pairs by those shares of their steps. It returns the loss there, and the size of its terms.
func (m *Method) advance(primal, dual float64) (loss, size float64) {
	const value, sizes, gap, kinks, constant, slopes = 0, 1, 2, 3, 4, 5
	const fewRows = tileRows / 8 // they cost too little to be worth the risk
	sums := m.sum(slopes+len(m.w), func(p *part, sums []float64, room *kernel.Matrix) {
		var squares float64
		for i, d := range p.steps {
			q := &p.pairs[i]
			*q = pair{q.above + primal*d.above, q.below + primal*d.below, q.toRight + dual*d.toRight, q.toLeft + dual*d.toLeft}
			squares += (d.above - d.below) * (d.above - d.below)
		}
		if !m.keepsAll && len(p.pairs) > fewRows {
			sums[constant] += p.dropFar(math.Sqrt(squares/float64(len(p.steps))), sums[slopes:], room)
		}
		var own [kinks]float64
		for i, q := range p.pairs {
			k, r := p.kinks[i], q.above-q.below
			own[value] += k.value(r)
			own[sizes] += (k.right - k.left) * (math.Abs(r) + math.Abs(k.place))
			own[gap] += q.above*q.toRight + q.below*q.toLeft
		}
		floats.Add(sums[:kinks], own[:])
		sums[kinks] += float64(len(p.pairs))
	})
	floats.Add(m.linear, sums[slopes:])
	m.gap, m.kinks, m.constant = sums[gap], sums[kinks], m.constant+sums[constant]
	return sums[value] + m.smooth() + m.constant, sums[sizes]
}

// dropFar drops the kinks that are many steps away, given the typical step, if that is worth a copy of the rest.
// It adds the slope of their loss to linear, and returns its constant.
func (p *part) dropFar(typical float64, linear []float64, room *kernel.Matrix) (constant float64) {
	const steps, mostKept = 8, 0.6
	var memory [tileRows]int
	kept, slopes := memory[:0], room.Col(0)
	for i, q := range p.pairs {
		r, move, k := q.above-q.below, p.steps[i].above-p.steps[i].below, p.kinks[i]
		switch {
		case math.Abs(r) <= steps*typical || math.Abs(r) <= steps*math.Abs(move):
			kept, slopes[i] = append(kept, i), 0
		case r > 0:
			slopes[i] = k.right
		default:
			slopes[i] = k.left
		}
		constant -= slopes[i] * k.place
	}
	if float64(len(kept)) > mostKept*float64(len(p.pairs)) {
		return 0
	}
	p.addTransposed(linear, *kernel.Column(slopes))
	rest := tile{kernel.New(len(kept), p.x.Cols), make([]kink, len(kept))} // the tile itself serves other runs too
	for j := range p.x.Cols {
		from, to := p.x.Col(j), rest.x.Col(j)
		for k, i := range kept {
			to[k] = from[i]
		}
	}
	for k, i := range kept {
		rest.kinks[k], p.pairs[k] = p.kinks[i], p.pairs[i]
	}
	*p = part{rest, p.pairs[:len(kept)], p.steps[:len(kept)], p.stiffness[:len(kept)]}
	return constant
}
