package inference

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/kernel"
	"github.com/descent/descent/train/internal/cholesky"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/journal"
)

// obstacle returns why errors from the Hessian would mislead or take too long, or "".
func obstacle(d *design.Design, o journal.Outcome) string {
	switch s := d.Structure; {
	case s.Network:
		return "many quite different weights give the same network"
	case s.Detaches:
		return "the model detaches a part of its loss, so its curvature is not the gradient's"
	case d.Model.HasPenalty() || s.Penalty || s.Linear && !s.Invariant:
		return "a penalty biases the weights"
	case d.Train.Count() <= float64(d.Size()) && d.Train.Rows() > d.Size():
		return "the rows' weights count as rows, and add up to too few: scale them to the number of observations"
	case !s.RowWise:
		return "the loss does not add up a loss for each row"
	case !d.Conditioned.TwiceDifferentiable():
		return "an op of the loss has no second derivative"
	case o.Verdict.AtKink:
		return "the optimum lies at a kink, where the loss has no curvature"
	case design.AreDependent(d.Dependences()):
		return "the data does not determine the weights of dependent columns"
	case d.Size() > design.MaxHessian:
		return fmt.Sprintf("they are found for at most %d weights", design.MaxHessian)
	case d.HessianWork() > design.MaxHessianWork:
		return fmt.Sprintf("they would take %.1e multiply-adds, and the limit is %.0e: fewer rows, columns or classes would have them", d.HessianWork(), design.MaxHessianWork)
	}
	return ""
}

// ofHessian returns the errors that follow from the curvature of the loss.
func ofHessian(ctx context.Context, d *design.Design, o journal.Outcome) (e Errors, err error) {
	g, w := d.Conditioned, o.State.W
	if o.Objective != g {
		w = g.FromDesign(w)
	}
	hessian, err := g.HessianAt(ctx, w)
	if err != nil {
		return e, err
	}
	relative := isShiftInvariant(o, func(classes []float64) float64 { return classes[0] + 1 })
	report := func(w []float64) []float64 {
		if relative {
			w = relativeToClass(g.Layout, w, func(classes []float64) float64 { return classes[0] })
		}
		return d.InOwnUnits(g.OnDesign(w))
	}
	reported, factor := matrixOf(report, len(w)), cholesky.New(hessian, 0, g.Scales())
	switch {
	case !determined(&reported, factor, g.Scales()):
		return withheld("other weights fit just as well, as when a column is redundant or a bias stands beside the column of ones"), nil
	case factor.Rank >= d.Train.Rows():
		return withheld("they need more rows than weights"), nil
	}

	c := inverseHessian(factor, d.Train.Count())
	e.Kind, e.distribution = InverseHessian, distuv.UnitNormal
	if !d.IsLikelihood() {
		s, err := scatter(ctx, d, w)
		if err != nil {
			return Errors{}, err
		}
		e.Kind, c = Sandwich, sandwich(factor, s)
	}
	e.StdErrors = c(&reported)
	for j, stdError := range e.StdErrors {
		if stdError == 0 { // the weight is fixed by definition, as the first class's are
			e.StdErrors[j] = math.NaN()
		}
	}
	if relative {
		e.Weights = report(w)
		e.Notes.Add("Only differences between the classes' weights matter, so each class's are given against the first's.")
	}
	e.keep(&d.Problem, c.onDesign(g.Basis))
	return e, nil
}

// scatter returns that of the rows' gradients at w, on the conditioned columns.
func scatter(ctx context.Context, d *design.Design, w []float64) (_ *mat.SymDense, err error) {
	g := d.Conditioned.Graph
	if d.Train.Weights != nil { // a row that counts twice adds twice its square, not four times
		data := g.Data()
		data.Weights = slices.Clone(data.Weights)
		for i, weight := range d.Train.Weights {
			data.Weights[i] /= math.Sqrt(weight)
		}
		if g, err = graph.New(d.Model, data, d.Machine...); err != nil {
			return nil, err
		}
		defer g.Close()
	}
	copy(g.Weights, w)
	return g.GradientScatter(ctx)
}

// determined reports whether no row of a changes along the directions in which the
// factored Hessian has no curvature.
func determined(a *kernel.Matrix, factor *cholesky.Factor, scales []float64) bool {
	const rounding = 1e-6
	random, seed := rand.New(rand.NewPCG(1, 1)), make([]float64, a.Cols)
	for j := range seed {
		seed[j] = scales[j] * random.NormFloat64()
	}
	weak := factor.Weak(seed)
	if weak == nil {
		return true
	}
	reach := floats.Norm(floats.DivTo(seed, weak, scales), math.Inf(1))
	change, most := make([]float64, a.Rows), make([]float64, a.Rows)
	for j, v := range weak {
		for i, entry := range a.Col(j) {
			change[i] += entry * v
			most[i] += math.Abs(entry) * scales[j] * reach
		}
	}
	for i := range change {
		if math.Abs(change[i]) > rounding*most[i] {
			return false
		}
	}
	return true
}

// noteDispersion warns if counts vary far more than Poisson's likelihood assumes. It goes
// by Pearson's χ².
func (e *Errors) noteDispersion(d *design.Design, o journal.Outcome) error {
	const deviations, least = 5, 1.5 // beyond chance, and enough to matter
	copy(o.Objective.Weights, o.State.W)
	means, err := o.Objective.Eval(o.Objective.Prediction)
	if err != nil {
		return err
	}
	freedom, dispersion := d.Train.Count()-float64(d.Size()), 0.0
	for i, y := range d.Train.Y.Float64s() {
		dispersion += d.Train.Weight(i) * (y - means[i]) * (y - means[i]) / means[i] / freedom
	}
	if dispersion > max(least, 1+deviations*math.Sqrt(2/freedom)) {
		e.Notes.Add("The target varies %.3g times as much as Poisson counts would, so the standard errors are about %.2g times too small. "+
			"The typed loss mean(exp(X @ w) - y * (X @ w)) gives the same weights, with errors that allow for it.", dispersion, math.Sqrt(dispersion))
	}
	return nil
}
