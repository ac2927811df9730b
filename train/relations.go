package train

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train/lstsq"
)

// A relation is a weighted sum of features that was all but the same in every
// training row. The data says nothing of a row in which it is not.
type relation struct {
	Equation string    `json:"equation"` // for people, as in "b = 2·a"
	Features []int     `json:"features"`
	Factors  []float64 `json:"factors"`
	Least    float64   `json:"least"`
	Most     float64   `json:"most"`
}

// A Breach is a row that lies outside what the training data determined: other
// weights, which fit that data as well, would give it another prediction.
type Breach struct {
	Row int // counted from 0
	// Equation held in every training row and fails in this one, such as "b = 2·a".
	Equation string
}

// sum returns the weighted sum for a row, and the size of its terms.
func (r *relation) sum(row []float64) (sum, size float64) {
	for k, j := range r.Features {
		term := r.Factors[k] * row[j]
		sum += term
		size += math.Abs(term)
	}
	return sum, size
}

func (r *relation) holds(row []float64) bool {
	const rounding = 1e-14 // a file may have only 15 digits
	sum, size := r.sum(row)
	return r.Least-rounding*size <= sum && sum <= r.Most+rounding*size
}

func (r *relation) check(features int) error {
	outside := func(j int) bool { return j < 0 || j >= features }
	if len(r.Features) == 0 || len(r.Features) != len(r.Factors) || slices.ContainsFunc(r.Features, outside) || r.Least > r.Most {
		return fmt.Errorf("the relation %q does not fit its features", r.Equation)
	}
	return nil
}

// breaches returns the rows of set that break a relation.
func (p *Predictor) breaches(set *datasets.Set) (found []Breach) {
	if len(p.relations) == 0 {
		return nil
	}
	x, d := set.X.Float64s(), set.Cols()
	for i := range set.Rows() {
		broken := slices.IndexFunc(p.relations, func(r relation) bool { return !r.holds(x[i*d:][:d]) })
		if broken >= 0 {
			found = append(found, Breach{i, p.relations[broken].Equation})
		}
	}
	return found
}

func constant(name string, feature int, value float64) relation {
	return relation{fmt.Sprintf("%s = %v", name, value), []int{feature}, []float64{1}, value, value}
}

// scaledAway returns a relation for each feature that the scaler takes for a constant.
func (p *Predictor) scaledAway() (constants []relation) {
	for j, name := range p.schema.Features() {
		if p.scaler.Scale[j] == 0 {
			constants = append(constants, constant(name, j, p.scaler.Center[j]))
		}
	}
	return constants
}

// mostTerms bounds the relations that a model keeps, which cost that many multiply-adds
// a row. Data with more columns than rows has ever so many, and a few of those will catch
// nearly any new row.
const mostTerms, mostIfWide = 10_000, 5

// learnRelations gives the model the constants and the dependent columns of the
// training data, and its reach.
func (p *problem) learnRelations(ctx context.Context) error {
	if p.derived || p.blank.structure.Form != graph.Table {
		return nil
	}
	relations := p.blank.scaledAway()
	x, d := p.train.X.Float64s(), p.train.Cols()
	for j, name := range p.train.Features() {
		if p.blank.scaler.Scale[j] != 0 && p.train.IsConstant(j) {
			relations = append(relations, constant(name, j, x[j]))
		}
	}
	if solution := p.factoredColumns(ctx); solution != nil {
		terms, most := 0, mostTerms
		if rows := p.train.Rows(); d > rows {
			most = min(most, mostIfWide*(rows+1))
		}
		for dependence := range solution.Dependences() {
			if terms += len(dependence.Features); terms > most || ctx.Err() != nil {
				break
			}
			if r := measure(dependence, x, d); basic.Finite(r.Most - r.Least) {
				relations = append(relations, r)
			}
		}
	}
	p.blank.relations, p.blank.reach = relations, p.reach()
	return ctx.Err()
}

// factoredColumns returns nil if the columns are too many to factor, or if the fit of
// a linear model has found no need to.
func (p *problem) factoredColumns(ctx context.Context) *lstsq.Solution {
	const mostWork = 1e10 // multiply-adds: under a second
	rows, cols := float64(p.train.Rows()), float64(p.train.Cols())
	if p.columns.solution != nil || p.blank.structure.Linear || rows*cols*min(rows, cols) > mostWork {
		return p.columns.solution
	}
	solution, _ := lstsq.Columns(ctx, p.train, p.blank.scaler) // the fit itself does not need it
	return solution
}

// measure bounds a dependence by what its sum is in the rows x, of d features, so
// that the rounding of the data and of the factors is allowed for.
func measure(dependence lstsq.Dependence, x []float64, d int) relation {
	const (
		stretch    = 3    // of the sum's range, on each side: a few rows understate their rounding
		negligible = 1e-6 // of the range of the dependent feature
	)
	r := relation{dependence.Equation, dependence.Features, dependence.Factors, math.Inf(1), math.Inf(-1)}
	least, most := math.Inf(1), math.Inf(-1)
	for row := range slices.Chunk(x, d) {
		sum, _ := r.sum(row)
		r.Least, r.Most = min(r.Least, sum), max(r.Most, sum)
		least, most = min(least, row[r.Features[0]]), max(most, row[r.Features[0]])
	}
	margin := stretch*(r.Most-r.Least) + negligible*(most-least)
	r.Least, r.Most = r.Least-margin, r.Most+margin
	return r
}
