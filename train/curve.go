package train

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train/internal/minimize"
)

// The most that a Jacobian may hold.
const (
	maxJacobianColumns = 100     // each takes a pass over the rows
	maxJacobianSize    = 1 << 28 // numbers: 2 GB
)

// byResiduals reports whether the curvature is best taken from the Jacobian of the
// residuals. A model that is linear in X has a cheaper Hessian.
func (t *trainer) byResiduals() bool {
	return t.hasJacobian() && !t.blank.model.HasPenalty()
}

func (t *trainer) hasJacobian() bool {
	s := t.blank.structure
	fits := t.size() <= maxJacobianColumns && t.size()*t.train.Rows() <= maxJacobianSize
	return s.Squares > 0 && !s.Linear && !s.Network && fits && t.plain.TwiceDifferentiable()
}

// isCurve reports whether the model is least squares on named columns.
func (t *trainer) isCurve() bool { return t.blank.structure.ByColumns && t.byResiduals() }

// searchRows is the most rows that a search for start values looks at.
const searchRows = 1000

// search replaces the NaNs in a curve's start by the best values that it finds. It
// returns the other minima that it came upon.
func (t *trainer) search(ctx context.Context, start []float64) (others []minimize.End, err error) {
	o, data := t.plain, sample(t.trainData, searchRows)
	if data.X != t.trainData.X || t.blank.model.HasPenalty() {
		g, err := graph.New(t.blank.unpenalised(), data, t.options...)
		if err != nil {
			return nil, err
		}
		defer g.Close()
		o = newObjective(g)
	}
	search := minimize.Search{Function: minimize.Function{Squares: o.squares()}, Start: start, Seed: t.Seed}
	x, cols := data.X.Float64s(), data.X.Shape()[1]
	search.Samples = make([][]float64, cols)
	for i, v := range x {
		search.Samples[i%cols] = append(search.Samples[i%cols], v)
	}
	ends, err := search.Run(ctx)
	if err != nil || len(ends) == 0 {
		return nil, err
	}
	if len(ends) > 1 {
		t.notes = append(t.notes, fmt.Sprintf("The start is the best of %d seeded tries.", len(ends)))
	}
	copy(start, plainest(ends).W)
	return ends, nil
}

// plainest returns, of the ends that tie for the lowest loss, the least contrived
// and then the one with the fewest negative weights. A sign is often arbitrary, as
// under a square.
func plainest(sorted []minimize.End) minimize.End {
	const tie, alike = 1e-6, 1.5
	negatives := func(e minimize.End) int { return floats.Count(math.Signbit, e.W) }
	best := sorted[0]
	for _, e := range sorted {
		plainer := e.Strain*alike < best.Strain || e.Strain < alike*best.Strain && negatives(e) < negatives(best)
		if plainer && e.Loss <= sorted[0].Loss*(1+tie) {
			best = e
		}
	}
	return best
}

// curveErrors adds the classical errors of a curve, and says which of its
// parameters the data does not determine.
func (t *trainer) curveErrors(run *Run, o outcome) {
	spectrum, rows := o.state.Spectrum(), t.train.Count()
	if spectrum == nil {
		return
	}
	loose := t.undetermined(spectrum)
	if len(loose) > 0 {
		run.note("The data does not determine %s: other values fit just as well. Fix one of them, simplify the curve, or add data.", basic.List(loose, "and"))
	}
	spare := rows - float64(spectrum.Rank)
	if spare <= 0 || t.train.Rows() <= spectrum.Rank {
		run.note("There are no standard errors, because they need more rows than parameters, and the rows count as %.6g.", rows)
		return
	}
	// The rows' factors are in the Jacobian too, so the variance is that of a row whose factor is 1.
	variance := o.state.Loss / t.blank.structure.Squares / spare
	errs := make([]float64, t.size())
	for k, direction := range spectrum.Directions[:spectrum.Rank] {
		for j, v := range direction {
			errs[j] = math.Hypot(errs[j], v*math.Sqrt(variance)/spectrum.Values[k])
		}
	}
	const barely = 50 // times its size: the interval then says nothing
	var vague []string
	for j, name := range t.names {
		if slices.Contains(loose, name) {
			errs[j] = math.NaN()
		} else if errs[j] > barely*math.Abs(o.state.W[j]) && t.entangled(spectrum, j, errs[j]/math.Sqrt(variance)) {
			vague = append(vague, name)
		}
	}
	if len(vague) > 0 {
		run.note("The data barely determines %s: see the standard errors.", basic.List(vague, "and"))
	}
	run.setErrors(Classical, errs, distuv.StudentsT{Sigma: 1, Nu: spare})
	t.keepCovariance(run, curveCovariance(spectrum, variance))
	t.noteRival(run, errs, variance)
}

// entangled reports whether a parameter's error is mostly due to the others. If
// not, a large one may only mean that its value is near zero.
func (t *trainer) entangled(spectrum *minimize.Spectrum, j int, unitError float64) bool {
	const inflation = 30
	return unitError*spectrum.Lengths[j] > inflation
}

// undetermined names the parameters that can move without changing the residuals.
func (t *trainer) undetermined(spectrum *minimize.Spectrum) (names []string) {
	const noticeable = 1e-4 // of a direction whose length is 1
	for j, name := range t.names {
		if slices.ContainsFunc(spectrum.Directions[spectrum.Rank:], func(direction []float64) bool {
			return math.Abs(direction[j])*spectrum.Lengths[j] > noticeable
		}) {
			names = append(names, name)
		}
	}
	return names
}
