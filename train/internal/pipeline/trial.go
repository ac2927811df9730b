package pipeline

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/fused"
)

// A graph shows most ways in which a model can combine its rows, but not that a number in
// it is the count of the rows, or that an input holds their places. A trial finds those: it
// runs the model on some rows, and again on only the last few of them.

// TrialRows and fewerRows are the numbers of rows in those two runs.
const TrialRows, fewerRows = 8, 5

// A Trial says how a model treats its rows.
type Trial struct {
	// ByRow says that no row's prediction can depend on another row, and Mixes that one was seen to.
	ByRow, Mixes bool
	// Sums says that the loss is more like the sum of the rows' losses than like their mean.
	Sums bool
	// Splits says that it is exactly that sum or mean, plus a part that no row affects.
	Splits bool
}

// Try makes a trial on data that has [TrialRows] rows. build returns the model's graph on some of them.
func Try(data graph.Data, build func(graph.Data) (*graph.Graph, error)) (t Trial, err error) {
	few, fewErr := evaluate(build(Take(data, basic.Range(TrialRows-fewerRows, TrialRows))))
	all, allErr := evaluate(build(data))
	if err := cmp.Or(fewErr, allErr); err != nil {
		return t, err
	}
	t.Mixes = !agree(few.predicted, all.predicted[len(all.predicted)-len(few.predicted):], 1)
	t.ByRow = few.byRow && !t.Mixes
	if few.losses == nil || all.losses == nil {
		return t, nil
	}
	const inMean = float64(fewerRows) / TrialRows // a row counts for so much less among more rows
	same := all.losses[TrialRows-fewerRows:]
	ratio, factor := finiteSize(same)/finiteSize(few.losses), 1/inMean
	if t.Sums = ratio > (1+inMean)/2; t.Sums {
		factor = 1
	}
	t.Splits = basic.Positive(ratio) && few.rest == all.rest && agree(few.losses, same, factor)
	return t, nil
}

// SumsRows reports whether the loss on some data is the sum of the rows' losses, and not their mean.
func (p *Pipeline) SumsRows(data graph.Data) bool {
	const near = 0.1 // the start, in scales: off it, fewer losses are zero or undefined
	if p.IsBuiltIn() {
		return false
	}
	data.Weights = nil
	rows := slices.Repeat(basic.Sample(data.X.Shape()[0], TrialRows), TrialRows)[:TrialRows] // there may be too few
	t, _ := Try(Take(data, rows), func(part graph.Data) (*graph.Graph, error) {              // the real graph will report any fault
		g, err := graph.New(p.Unpenalised(), part, fused.Threads(1))
		if err == nil {
			floats.AddScaled(g.Weights, near, g.Scales())
		}
		return g, err
	})
	return t.Sums
}

// An evaluation is what a graph gives for its rows.
type evaluation struct {
	byRow     bool
	predicted []float64
	losses    []float64 // each row's part of the loss, or nil if that does not add up such parts
	rest      float64   // of the loss
}

func evaluate(g *graph.Graph, buildErr error) (e evaluation, err error) {
	if buildErr != nil {
		return e, buildErr
	}
	e.byRow = g.PredictsByRow()
	if e.predicted, err = g.Eval(g.Prediction); err != nil || !g.RowWise {
		return e, err
	}
	loss, err := g.SplitLoss()
	if err != nil {
		return e, err
	}
	losses, err := g.Eval(loss.Rows)
	e.losses, e.rest = floats.ScaleTo(make([]float64, len(losses)), loss.Factor, losses), loss.Rest
	return e, err
}

// finiteSize adds up the sizes of the numbers that are finite.
func finiteSize(numbers []float64) (size float64) {
	for _, v := range numbers {
		if basic.Finite(v) {
			size += math.Abs(v)
		}
	}
	return size
}

// agree reports whether a is factor times b, but for rounding.
func agree(a, b []float64, factor float64) bool {
	const rounding = 1e-9
	cancelled := 1e-12 * finiteSize(a) // what rounding may leave of a number that should be zero
	return slices.EqualFunc(a, b, func(a, b float64) bool {
		return scalar.Same(a, factor*b) || scalar.EqualWithinAbsOrRel(a, factor*b, cancelled, rounding)
	})
}
