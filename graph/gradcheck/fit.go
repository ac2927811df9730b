package gradcheck

import (
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/descent/descent/graph/basic"
)

const (
	// maxEquations is plenty to find a few multiples, and to tell if they fit.
	maxEquations = 600
	// mostSlips is how many things may be wrong at once, and still be found.
	mostSlips = 3
)

// An entry is one number of a derivative, at one point.
type entry struct {
	*point
	index int
}

// Evidence is a set of entries. It spans the points, so that a pattern is not
// seen in what one of them shows by chance.
type evidence []entry

// gather returns a part's entries at all the points.
func (c *checker) gather(points []*point, part part) (e evidence) {
	from, to := c.entries(part.param)
	for _, p := range points {
		for i := from; i < to; i++ {
			if basic.Finite(p.autodiff[i]) {
				e = append(e, entry{p, i})
			}
		}
	}
	return e
}

// A column has a number for each entry of some evidence.
type column []float64

// column reads e's entries from the values that at gives for each point, which
// begin with the entry from. It returns nil if a point has too few.
func (e evidence) column(from int, at func(*point) []float64) column {
	col := make(column, len(e))
	var values []float64
	for k, x := range e {
		if k == 0 || x.point != e[k-1].point {
			values = at(x.point)
		}
		if x.index-from >= len(values) {
			return nil
		}
		col[k] = values[x.index-from]
	}
	return col
}

func (e evidence) truth() column { return e.column(0, func(p *point) []float64 { return p.autodiff }) }

// termColumns returns a column for each of a part's terms that has a value, and
// those terms.
func (c *checker) termColumns(e evidence, part part, terms []term) (columns []column, kept []term) {
	from, _ := c.entries(part.param)
	for _, t := range terms {
		if col := e.column(from, func(p *point) []float64 { return c.termAt(t, part.param, p) }); col != nil {
			columns, kept = append(columns, col), append(kept, t)
		}
	}
	return columns, kept
}

func minus(a, b column) column { return floats.SubTo(make(column, len(a)), a, b) }

// fit looks for multiples of the columns that add up to the target, as closely
// as the hand's values and the truth must agree.
func (e evidence) fit(hand, target column, columns ...column) (multiples []float64, ok bool) {
	weights := make([]float64, len(e))
	for k, x := range e {
		if allowance := x.allowance(hand[k], x.autodiff[x.index], x.scales[x.index]); allowance > 0 {
			weights[k] = 1 / allowance
		}
	}
	stride := basic.CeilDiv(len(e), maxEquations) | 1 // odd, to meet every column of most matrices
	rows := basic.CeilDiv(len(e), stride)
	if rows < len(columns) {
		return nil, false
	}
	a, b := mat.NewDense(rows, len(columns), nil), mat.NewVecDense(rows, nil)
	for row := range rows {
		k := row * stride
		b.SetVec(row, target[k]*weights[k])
		for j, col := range columns {
			a.Set(row, j, col[k]*weights[k])
		}
	}
	var solution mat.VecDense
	if !basic.AllFinite(a.RawMatrix().Data) || solution.SolveVec(a, b) != nil {
		return nil, false
	}
	multiples = solution.RawVector().Data
	residual := slices.Clone(target)
	for j, col := range columns {
		floats.AddScaled(residual, -multiples[j], col)
	}
	floats.Mul(residual, weights)
	return multiples, basic.AllFinite(residual) && floats.Norm(residual, math.Inf(1)) <= 1
}

// sparseFits yields the sets of columns that fit the target, by their indices and
// with their multiples, the smallest sets first.
func (e evidence) sparseFits(hand, target column, columns []column) iter.Seq2[[]int, []float64] {
	return func(yield func([]int, []float64) bool) {
		for size := 1; size <= min(mostSlips, len(columns), len(e)-1); size++ {
			for _, chosen := range combin.Combinations(len(columns), size) {
				subset := make([]column, size)
				for j, index := range chosen {
					subset[j] = columns[index]
				}
				if multiples, ok := e.fit(hand, target, subset...); ok && !yield(chosen, multiples) {
					return
				}
			}
		}
	}
}

// near reports whether a fitted number is another.
func near(fitted, exact float64) bool { return math.Abs(fitted-exact) <= tolerance*math.Abs(exact) }

// vanishes reports whether a fitted multiple of something is none of it.
func vanishes(multiple float64) bool { return math.Abs(multiple) < negligible*maxEquations }

// multiple returns c if the hand is c times the truth in all of e.
func (e evidence) multiple() (c float64, ok bool) {
	hand := e.column(0, handOf)
	multiples, ok := e.fit(hand, hand, e.truth())
	if !ok || len(e) < 2 {
		return 0, false
	}
	return multiples[0], true
}
