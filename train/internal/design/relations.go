package design

import (
	"context"
	"math"
	"slices"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train/internal/pipeline"
	"github.com/descent/descent/train/lstsq"
)

// mostTerms bounds the relations that a model keeps, which cost that many multiply-adds
// a row. Data with more columns than rows has ever so many, and a few of those will catch
// nearly any new row.
const mostTerms, mostIfWide = 10_000, 5

// Relations returns the constants and the dependent columns of a problem's training set. The
// solution is that of its columns, or nil if the fit has not factored them.
func Relations(ctx context.Context, p Problem, solution *lstsq.Solution) ([]pipeline.Relation, error) {
	const mostWork = 1e10 // multiply-adds: under a second
	if p.Structure.Form != graph.Table || p.Train.Cols() == p.Scaler.Omit {
		return nil, nil
	}
	relations := p.ScaledAway()
	x, rows, cols := p.Train.X.Float64s(), p.Train.Rows(), p.Train.Cols()
	for j, name := range p.Train.Features() {
		if p.Scaler.Scale[j] != 0 && p.Train.IsConstant(j) {
			relations = append(relations, pipeline.Constant(name, j, x[j]))
		}
	}
	// The fit of a linear model would have factored the columns if they were dependent.
	if solution == nil && !p.Structure.Linear && float64(rows)*float64(cols)*float64(min(rows, cols)) <= mostWork {
		solution, _ = p.factorColumns(ctx) // the fit itself does not need it
	}
	if solution == nil {
		return relations, ctx.Err()
	}
	terms, most := 0, mostTerms
	if cols > rows {
		most = min(most, mostIfWide*(rows+1))
	}
	for dependence := range solution.Dependences() {
		if terms += len(dependence.Features); terms > most || ctx.Err() != nil {
			break
		}
		if r := measure(dependence, x, cols); basic.Finite(r.Most - r.Least) {
			relations = append(relations, r)
		}
	}
	return relations, ctx.Err()
}

// measure bounds a dependence by what its sum is in the rows x, of d features, so
// that the rounding of the data and of the factors is allowed for.
func measure(dependence lstsq.Dependence, x []float64, d int) pipeline.Relation {
	const (
		stretch    = 3    // of the sum's range, on each side: a few rows understate their rounding
		negligible = 1e-6 // of the range of the dependent feature
	)
	r := pipeline.Relation{Equation: dependence.Equation, Features: dependence.Features, Factors: dependence.Factors, Least: math.Inf(1), Most: math.Inf(-1)}
	least, most := math.Inf(1), math.Inf(-1)
	for row := range slices.Chunk(x, d) {
		sum, _ := r.Sum(row)
		r.Least, r.Most = min(r.Least, sum), max(r.Most, sum)
		least, most = min(least, row[r.Features[0]]), max(most, row[r.Features[0]])
	}
	margin := stretch*(r.Most-r.Least) + negligible*(most-least)
	r.Least, r.Most = r.Least-margin, r.Most+margin
	return r
}
