package inference

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/minimize"
	"github.com/descent/descent/train/internal/start"
)

// ofCurve returns the classical errors of a curve, and says which of its parameters the data
// does not determine.
func ofCurve(d *design.Design, s *minimize.State, from start.Start) (e Errors) {
	spectrum, rows, names := s.Spectrum(), d.Train.Count(), d.Direct.Names()
	if spectrum == nil {
		return e
	}
	loose := undetermined(spectrum, names)
	if len(loose) > 0 {
		e.Notes.Add("The data does not determine %s: other values fit just as well. Fix one of them, simplify the curve, or add data.", basic.List(loose, "and"))
	}
	freedom := rows - float64(spectrum.Rank)
	if freedom <= 0 || d.Train.Rows() <= spectrum.Rank {
		e.Notes.Add("There are no standard errors, because they need more rows than parameters, and the rows count as %.6g.", rows)
		return e
	}
	// The rows' factors are in the Jacobian J too, so the variance is that of a row whose factor is 1.
	variance := s.Loss / d.Structure.Squares / freedom
	root := kernel.New(d.Size(), spectrum.Rank) // of (JᵀJ)⁻¹
	for k := range root.Cols {
		floats.ScaleTo(root.Col(k), 1/spectrum.Values[k], spectrum.Directions[k])
	}
	c := rootCovariance(math.Sqrt(variance), func() kernel.Matrix { return root })
	identity := matrixOf(slices.Clone, d.Size())
	e.Kind, e.StdErrors, e.distribution = Classical, c(&identity), distuv.StudentsT{Sigma: 1, Nu: freedom}
	e.keep(&d.Problem, c)

	const (
		barely = 50 // times its size: the interval then says nothing
		// An error must also be so much larger than if the other parameters were known. If it
		// is not, the value may only be near zero.
		inflation = 30
	)
	var vague []string
	for j, stdError := range e.StdErrors {
		if slices.Contains(loose, names[j]) {
			e.StdErrors[j] = math.NaN()
		} else if stdError > barely*math.Abs(s.W[j]) && stdError/math.Sqrt(variance)*spectrum.Lengths[j] > inflation {
			vague = append(vague, names[j])
		}
	}
	if len(vague) > 0 {
		e.Notes.Add("The data barely determines %s: see the standard errors.", basic.List(vague, "and"))
	}
	e.noteOtherMinima(d, s.W, from, variance)
	return e
}

// undetermined names the parameters that can move without changing the residuals.
func undetermined(spectrum *minimize.Spectrum, all []string) (names []string) {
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
