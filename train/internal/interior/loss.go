// Package interior minimises a loss that is made of straight pieces, such as the absolute error, a
// quantile's or a support-vector machine's hinge, with or without L1 and L2 penalties.
//
// [Find] takes a graph, and reads its kinks from the values and slopes that autodiff gives. [New] then
// gives Mehrotra's primal-dual interior-point method. That takes some 20 of Newton's steps whatever the
// number of kinks, and its duality gap proves how near the loss is to the least.
package interior

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
)

// A Loss is Σ max(leftᵢ·rᵢ, rightᵢ·rᵢ) + linear·w + constant, plus a penalty, where rᵢ = xᵢ·w − placeᵢ.
type Loss struct {
	graph     *graph.Graph
	predictor *graph.PredictorLoss
	tiles     []tile
	linear    []float64 // from the rows that have no kink
}

// A kink is where the slope of a row's loss goes up from left to right.
type kink struct{ place, left, right float64 }

// A tile holds some kinks, few enough to stay in a cache, with the row of X for each.
type tile struct {
	x     kernel.Matrix
	kinks []kink
}

const tileRows = 512

// A tangent touches a row's loss.
type tangent struct{ at, value, slope float64 }

// meets returns where two tangents cross, and their value there.
func (a tangent) meets(b tangent) (at, value float64) {
	at = a.at + (b.value-a.value-b.slope*(b.at-a.at))/(a.slope-b.slope)
	return at, a.value + a.slope*(at-a.at)
}

// Find returns the loss of a graph that has a linear predictor. It is nil unless each row's part
// is seen to be convex, and made of a few straight pieces.
func Find(g *graph.Graph) (l *Loss, err error) {
	l = &Loss{graph: g, linear: make([]float64, g.Size())}
	if l.predictor, err = g.PredictorLoss(); err != nil {
		return nil, err
	}
	left, right, err := l.outerTangents()
	if left == nil {
		return nil, err
	}
	x, cols := g.Data().X.Float64s(), g.Size()
	for i := range left {
		if left[i].slope == right[i].slope {
			floats.AddScaled(l.linear, left[i].slope, x[i*cols:][:cols])
		}
	}
	rows, kinks, err := l.findKinks(left, right)
	if len(kinks) == 0 {
		return nil, err
	}

	l.tiles = make([]tile, basic.CeilDiv(len(kinks), tileRows))
	basic.InChunks(len(kinks), tileRows, func(lo, hi int) {
		t, gathered := tile{kernel.New(hi-lo, cols), kinks[lo:hi]}, kernel.Matrix{Data: x[rows[lo]*cols:], Rows: cols, Cols: hi - lo, Stride: cols}
		if !slices.IsSorted(rows[lo:hi]) || rows[hi-1]-rows[lo] != hi-lo-1 {
			gathered = kernel.New(cols, hi-lo)
			for k, row := range rows[lo:hi] {
				copy(gathered.Col(k), x[row*cols:])
			}
		}
		kernel.Transpose(&t.x, &gathered)
		l.tiles[lo/tileRows] = t
	})
	return l, nil
}

// touch sets each row's tangent, at the place that it already has.
func (l *Loss) touch(tangents []tangent) error {
	for i, t := range tangents {
		l.predictor.Z[i] = t.at
	}
	values, slopes, err := l.predictor.Rows()
	for i := range values {
		tangents[i].value, tangents[i].slope = values[i], slopes[i]
	}
	return err
}

// outerTangents returns those of each row's first and last pieces, or nil if it has none. They touch no
// farther out than they must, since a far tangent has lost the digits that would place a kink.
func (l *Loss) outerTangents() (left, right []tangent, err error) {
	const farthest, growth, tries = 1e150, 16, 40
	rows := len(l.predictor.Z)
	left, right = slices.Repeat([]tangent{{at: -farthest}}, rows), slices.Repeat([]tangent{{at: farthest}}, rows)
	atZero := make([]tangent, rows)
	if err := cmp.Or(l.touch(left), l.touch(right), l.touch(atZero)); err != nil {
		return nil, nil, err
	}
	var sizes, jumps float64
	for i, t := range atZero {
		if jump := right[i].slope - left[i].slope; !(jump >= 0) || !basic.Finite(left[i].value+right[i].value) {
			return nil, nil, nil
		}
		sizes, jumps = sizes+math.Abs(t.value), jumps+right[i].slope-left[i].slope
	}
	reach := make([]float64, rows)
	for i, t := range atZero {
		if reach[i] = math.Pi * math.Abs(t.value) / (right[i].slope - left[i].slope); !basic.Positive(reach[i]) {
			reach[i] = cmp.Or(sizes/jumps, 1)
		}
	}
	for side, tangents := range [][]tangent{left, right} {
		slopes := make([]float64, rows)
		for i, t := range tangents {
			slopes[i], tangents[i].at = t.slope, float64(2*side-1)*reach[i]
		}
		for try, outside := 0, false; !outside; try++ {
			if err := l.touch(tangents); err != nil || try == tries {
				return nil, nil, err
			}
			outside = true
			for i := range tangents {
				if tangents[i].slope != slopes[i] {
					tangents[i].at, outside = growth*tangents[i].at, false
				}
			}
		}
	}
	return left, right, nil
}

// findKinks works along each row from the left. Where two tangents cross on the loss itself, there is a
// kink. If the loss lies above them, it has a tangent between the two, which is tried next.
func (l *Loss) findKinks(left, last []tangent) (rows []int, kinks []kink, err error) {
	const rounds, rounding = 12, 1e-12
	rows, kinks = make([]int, 0, len(left)), make([]kink, 0, len(left))
	right, middle, counted := slices.Clone(last), make([]tangent, len(left)), make([]float64, len(left))
	isOpen := func(i int) bool { return left[i].slope != right[i].slope }
	for range rounds {
		open := false
		for i := range left {
			if middle[i].at = 0; isOpen(i) {
				middle[i].at, _ = left[i].meets(right[i])
				open = true
			}
		}
		if !open {
			return rows, kinks, nil
		}
		if err := l.touch(middle); err != nil {
			return nil, nil, err
		}
		for i, m := range middle {
			a, b := left[i], right[i]
			if !isOpen(i) {
				continue
			}
			_, value := a.meets(b)
			switch slack := rounding * (math.Abs(a.value) + math.Abs(b.value)); {
			case math.Abs(m.value-value) <= slack:
				// A row's first kink carries its slope so far, and each later one only its own rise.
				rows, kinks = append(rows, i), append(kinks, kink{m.at, a.slope - counted[i], b.slope - counted[i]})
				left[i], right[i], counted[i] = b, last[i], b.slope
			case m.value > value && a.slope < m.slope && m.slope < b.slope:
				right[i] = m
			default:
				return nil, nil, nil
			}
		}
	}
	return nil, nil, nil
}
