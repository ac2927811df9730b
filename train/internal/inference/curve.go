package inference

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/journal"
	"github.com/descent/descent/train/internal/minimize"
	"github.com/descent/descent/train/internal/start"
)

// ofCurve returns the classical errors of a curve, and says which of its parameters the data
// does not determine.
func ofCurve(ctx context.Context, d *design.Design, run journal.Outcome, from start.Start, o Options) (e Errors, err error) {
	squares, names := d.Direct.SumOfSquares(), d.Direct.Names()
	s := minimize.NewState(ctx, minimize.Function{Squares: squares}, run.Weights)
	spectrum := s.Spectrum()
	if spectrum == nil {
		return e, s.Err()
	}
	loose := unidentified(spectrum, names)
	if len(loose) > 0 {
		e.Notes.Add("The data does not determine %s: other values fit just as well. Fix one of them, simplify the curve, or add data.", basic.List(loose, "and"))
	}
	if run.Verdict.AtKink && d.Structure.Branches {
		return Errors{Notes: append(e.Notes, withheld(atKink).Notes...)}, nil
	}
	// The rows' factors are in the residuals and their Jacobian J too.
	factors := float64(d.Train.Rows())
	if d.Data.Weights != nil {
		factors = floats.Sum(d.Data.Weights)
	}
	noise, ok := e.noise(d.Train, s.Loss/squares.Factor/factors, spectrum.Rank, o)
	if !ok {
		return e, nil
	}
	noise.stdError *= math.Sqrt(factors)        // that of a row whose factor is 1
	root := kernel.New(d.Size(), spectrum.Rank) // of (JᵀJ)⁻¹
	for k := range root.Cols {
		floats.ScaleTo(root.Col(k), 1/spectrum.Values[k], spectrum.Directions[k])
	}
	c, identity := rootCovariance(noise, func() kernel.Matrix { return root }), matrixOf(slices.Clone, d.Size())
	spreads, _ := c(ctx, &identity)
	for j, name := range names {
		if slices.Contains(loose, name) {
			spreads[j] = unknown
		}
	}
	e.Kind = Classical
	e.estimate(s.W, spreads)
	e.keep(&d.Problem, c)

	p := profiler{squares: squares, best: s, noise: noise, root: root}
	if err := e.profile(p, names); err != nil {
		return Errors{}, err
	}
	e.noteOtherMinima(d, p, from)
	return e, nil
}

// unidentified names the parameters that can move without changing the residuals.
func unidentified(spectrum *minimize.Spectrum, all []string) (names []string) {
	const noticeable = 1e-4 // of a direction whose length is 1
	for j, name := range all {
		if slices.ContainsFunc(spectrum.Directions[spectrum.Rank:], func(direction []float64) bool {
			return math.Abs(direction[j])*spectrum.Lengths[j] > noticeable
		}) {
			names = append(names, name)
		}
	}
	return names
}
