package inference

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
	"github.com/descent/descent/train/internal/cholesky"
)

// The sandwich finds the variance of a value aᵀw as the sum of the squares of the rows' slopes
// along H⁻¹a. A fit bends towards each row by its leverage h, which hides that row's error, so
// each slope is divided by 1 − h (HC3). And where a few rows decide a value, their squares say little of
// its variance: Bell and McCaffrey's degrees of freedom allow for that.

// rowSums gathers what some rows show of one value.
type rowSums struct {
	variance float64
	// A row's curvature along H⁻¹a is its expected part of the variance, up to a factor.
	curvature, squares float64
	unseen             float64 // the curvature of the rows that the fit passes through
}

// rowFactors turn each row's slope and curvature into its parts of the sums.
type rowFactors struct{ variance, squares, unseen []float64 }

// newRowFactors takes the rows' leverages. A row that stands for several shares its leverage, its
// slope and its curvature among them. counts may be nil.
func newRowFactors(leverages, counts []float64) rowFactors {
	const passesThrough = 1e-6
	n := len(leverages)
	f := rowFactors{make([]float64, n), make([]float64, n), make([]float64, n)}
	for i, leverage := range leverages {
		count := 1.0
		if counts != nil {
			count = counts[i]
		}
		if rest := 1 - max(leverage, 0)/count; rest > passesThrough {
			f.variance[i], f.squares[i] = 1/(count*rest*rest), 1/(count*rest)
		} else {
			f.unseen[i] = 1
		}
	}
	return f
}

func (s *rowSums) add(slopes, curvatures []float64, f rowFactors) {
	sums := *s
	for i, slope := range slopes {
		curvature := max(curvatures[i], 0)
		sums.variance += slope * slope * f.variance[i]
		sums.curvature += curvature
		sums.squares += curvature * curvature * f.squares[i]
		sums.unseen += curvature * f.unseen[i]
	}
	*s = sums
}

// spread is unknown if it depends on rows that the fit passes through. The degrees of freedom are a
// lower bound on Bell and McCaffrey's, which is exact for the mean of a group and needs no pairs of rows.
func (s rowSums) spread() spread {
	const negligible = 1e-3
	switch {
	case s.curvature == 0: // the value does not depend on the weights
		return spread{0, math.Inf(1)}
	case !(s.unseen <= negligible*s.curvature):
		return unknown
	}
	return spread{math.Sqrt(s.variance), max(1, s.curvature/s.squares*s.curvature)}
}

// sandwich returns the covariance at the weights w of an objective, whose Hessian is factored.
func sandwich(g *graph.Graph, w []float64, hessian *cholesky.Factor, counts []float64) covariance {
	byRows := alongDirections
	if g.HasLinearPredictor() {
		byRows = throughPredictor
	}
	var mutex sync.Mutex // it moves the graph
	return func(ctx context.Context, slopes *kernel.Matrix) (spreads []spread, _ error) {
		mutex.Lock()
		defer mutex.Unlock()
		copy(g.Weights, w)
		sums, err := byRows(ctx, g, hessian, slopes, counts)
		for _, s := range sums {
			spreads = append(spreads, s.spread())
		}
		return spreads, err
	}
}

// alongDirections works for any model. It takes the rows' slopes along each direction from autodiff,
// and their curvatures from differences of those.
func alongDirections(ctx context.Context, g *graph.Graph, hessian *cholesky.Factor, values *kernel.Matrix, counts []float64) ([]rowSums, error) {
	rowSlopes, err := g.RowSlopes()
	if err != nil {
		return nil, err
	}
	w, scales, rows := slices.Clone(g.Weights), g.Scales(), g.Data().X.Shape()[0]
	slopes, curvatures := make([]float64, rows), make([]float64, rows)
	along := func(direction []float64) error {
		const share = 1e-7 // of the weights' sizes
		reach := 0.0
		for j, v := range direction {
			reach = max(reach, math.Abs(v)/cmp.Or(math.Abs(w[j])+share*scales[j], 1))
		}
		step := share / cmp.Or(reach, 1)
		floats.AddScaledTo(g.Weights, w, step, direction)
		beyond, beyondErr := rowSlopes(direction)
		copy(curvatures, beyond)
		copy(g.Weights, w)
		here, err := rowSlopes(direction)
		copy(slopes, here)
		floats.Sub(curvatures, slopes)
		floats.Scale(1/step, curvatures)
		return cmp.Or(beyondErr, err, ctx.Err())
	}

	// A row's leverage is the sum of its curvatures along directions that make the Hessian the identity.
	leverages, root := make([]float64, rows), hessian.Root()
	directions := solveRows(hessian, &root)
	for k := range directions.Rows {
		if err := along(rowOf(directions, k)); err != nil {
			return nil, err
		}
		floats.Add(leverages, curvatures)
	}
	factors, sums := newRowFactors(leverages, counts), make([]rowSums, values.Rows)
	directions = solveRows(hessian, values)
	for k := range sums {
		if err := along(rowOf(directions, k)); err != nil {
			return nil, err
		}
		sums[k].add(slopes, curvatures, factors)
	}
	return sums, nil
}

func rowOf(m *kernel.Matrix, i int) []float64 {
	row := make([]float64, m.Cols)
	for j := range row {
		row[j] = m.Col(j)[i]
	}
	return row
}

// throughPredictor is quicker, for a loss of z = X·w. All that it needs follows from X·H⁻¹, which it
// makes a few rows at a time.
func throughPredictor(ctx context.Context, g *graph.Graph, hessian *cholesky.Factor, values *kernel.Matrix, counts []float64) ([]rowSums, error) {
	const tileRows, chunks = 256, 8
	loss, err := g.PredictorLoss()
	if err != nil {
		return nil, err
	}
	rows, cols := len(loss.Z), g.Size()
	transposed := kernel.Matrix{Data: g.Data().X.Float64s(), Rows: cols, Cols: rows, Stride: cols}
	kernel.DotsAdd(kernel.Column(loss.Z), &transposed, kernel.Column(g.Weights))
	_, zSlopes, slopesErr := loss.Rows()
	zCurvatures, err := loss.Curvatures()
	if err := cmp.Or(slopesErr, err); err != nil {
		return nil, err
	}
	inverse := matrixOf(slices.Clone, cols)
	hessian.SolveRows(&inverse)
	byValue := kernel.New(cols, values.Rows)
	kernel.Transpose(&byValue, values)

	size := basic.CeilDiv(rows, chunks*tileRows) * tileRows
	parts := make([][]rowSums, basic.CeilDiv(rows, size))
	basic.InChunks(rows, size, func(first, end int) {
		sums, room := make([]rowSums, values.Rows), kernel.New(min(rows, tileRows), 2*cols+3)
		for lo := first; lo < end && ctx.Err() == nil; lo += tileRows {
			n := min(tileRows, end-lo)
			part, x, solved := transposed.Block(0, lo, cols, n), room.Block(0, 0, n, cols), room.Block(0, cols, n, cols)
			kernel.Transpose(&x, &part)
			kernel.Mul(&solved, &x, &inverse)
			moves, slopes, curvatures := room.Col(2 * cols)[:n], room.Col(2*cols + 1)[:n], room.Col(2*cols + 2)[:n]

			kernel.Times.Apply(&x, &x, &solved)
			clear(moves)
			for j := range cols {
				floats.Add(moves, x.Col(j))
			}
			factors := newRowFactors(times(moves, moves, zCurvatures[lo:]), partOf(counts, lo))
			for k := range sums {
				clear(moves) // of each row's z, along H⁻¹a
				for j, a := range byValue.Col(k) {
					if a != 0 { // most are, for a weight
						floats.AddScaled(moves, a, solved.Col(j))
					}
				}
				times(curvatures, times(curvatures, moves, moves), zCurvatures[lo:])
				sums[k].add(times(slopes, moves, zSlopes[lo:]), curvatures, factors)
			}
		}
		parts[first/size] = sums
	})
	for _, part := range parts[1:] {
		for k, s := range part {
			total := &parts[0][k]
			*total = rowSums{total.variance + s.variance, total.curvature + s.curvature, total.squares + s.squares, total.unseen + s.unseen}
		}
	}
	return parts[0], ctx.Err()
}

// times sets c to the products of a's elements with b's, and returns it.
func times(c, a, b []float64) []float64 {
	kernel.Times.Apply(kernel.Column(c), kernel.Column(a), kernel.Column(b[:len(a)]))
	return c
}

// partOf returns the counts from a row on, if there are any.
func partOf(counts []float64, row int) []float64 { return counts[min(row, len(counts)):] }
