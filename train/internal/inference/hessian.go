package inference

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/basic/message"
	"github.com/descent/descent/graph/kernel"
	"github.com/descent/descent/train/internal/cholesky"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/journal"
)

var atKink = message.New("the optimum lies at a kink, where the loss has no curvature")

// obstacle returns why errors from the Hessian would mislead or take too long, if they would.
func obstacle(d *design.Design, run journal.Outcome, o Options) message.Text {
	switch s := d.Structure; {
	case s.Network:
		return message.New("many quite different weights give the same network")
	case s.Detaches:
		return message.New("the model detaches a part of its loss, so its curvature is not the gradient's")
	case d.Model.HasPenalty() || s.Penalty || s.Linear && !s.Invariant:
		return message.New("a penalty biases the weights")
	case o.observations(d.Train) <= float64(d.Size()) && d.Train.Rows() > d.Size():
		return tooFewRows(d.Train, d.Size())
	case !s.RowWise:
		return message.New("the loss does not add up a loss for each row")
	case !d.Conditioned.TwiceDifferentiable():
		return message.New("an op of the loss has no second derivative")
	case run.Verdict.AtKink:
		return atKink
	case design.AreDependent(d.Dependences()):
		return message.New("the data does not determine the weights of dependent columns")
	case d.Size() > design.MaxHessian:
		return message.New("they are found for at most %d weights", design.MaxHessian)
	case d.HessianWork() > design.MaxHessianWork:
		return message.New("they would take %.1e multiply-adds, and the limit is %.0e: fewer rows, columns or classes would have them", d.HessianWork(), design.MaxHessianWork)
	}
	return message.Text{}
}

// ofHessian returns the errors that follow from the curvature of the loss.
func ofHessian(ctx context.Context, d *design.Design, run journal.Outcome, o Options) (e Errors, err error) {
	if reason := obstacle(d, run, o); !reason.IsEmpty() {
		return withheld(reason), nil
	}
	g, w := d.Conditioned, run.State.W
	if run.Objective != g {
		w = g.FromDesign(w)
	}
	hessian, err := g.HessianAt(ctx, w)
	if err != nil {
		return e, err
	}
	report, relative := d.InOwnUnits, isShiftInvariant(run, func(classes []float64) float64 { return classes[0] + 1 })
	if relative {
		report = func(w []float64) []float64 {
			return d.InOwnUnits(relativeToClass(d.Direct.Layout, w, func(classes []float64) float64 { return classes[0] }))
		}
	}
	reported := matrixOf(func(w []float64) []float64 { return report(g.OnDesign(w)) }, len(w))
	factor := cholesky.New(hessian, 0, g.Scales())
	loose := undetermined(&reported, factor, g.Scales())
	switch {
	case slices.Contains(loose, true) && (!g.HasLinearPredictor() || !slices.Contains(loose, false)):
		return withheld(message.New("other weights fit just as well, as when a column is redundant or a bias stands beside the column of ones")), nil
	case factor.Rank >= d.Train.Rows() && (d.Train.Weights == nil || !d.IsLikelihood()): // trials or exposure tell a likelihood enough
		return withheld(tooFewRows(d.Train, factor.Rank)), nil
	}

	c, err := e.chooseCovariance(d, w, factor, o)
	if err != nil || c == nil {
		return e, err
	}
	spreads, err := c(ctx, &reported)
	if err != nil {
		return Errors{}, err
	}
	held := heldWeights(d, report)
	e.withholdSome(d.Direct.Names(), spreads, loose, held)
	if relative {
		e.Notes.Add("Only differences between the classes' weights matter, so each class's are given against the first's.")
	}
	e.estimate(report(run.Weights), spreads)
	if !slices.Contains(loose, true) && !slices.Contains(held, true) {
		e.keep(&d.Problem, c.onDesign(g.Basis))
	}
	return e, nil
}

// chooseCovariance sets the kind of errors. A likelihood is taken at its word, unless the caller or its
// own residuals say otherwise. It returns nil, with a note, if the errors would take too long.
func (e *Errors) chooseCovariance(d *design.Design, w []float64, hessian *cholesky.Factor, o Options) (covariance, error) {
	g := d.Conditioned
	trusted := o.Kind == Classical
	if d.IsLikelihood() && o.Kind != Sandwich {
		fits, err := e.checkDispersion(d, w, hessian.Rank, o)
		if err != nil {
			return nil, err
		}
		trusted = trusted || fits
	}
	if trusted {
		e.Kind = InverseHessian
		return inverseHessian(hessian, d.RowsInMean()), nil
	}
	const passesPerWeight = 32 // each of a few passes along a direction is far slower than a part of a product
	if !g.HasLinearPredictor() && passesPerWeight*float64(d.Size())*d.StepCost() > design.MaxHessianWork {
		*e = withheld(message.New("robust ones would take too long for so many rows and weights: if the loss is a likelihood, use Settings.Errors = Classical"))
		return nil, nil
	}
	e.Kind = Sandwich
	var counts []float64
	if o.Weighting == Counts {
		counts = d.Train.Weights
	}
	return sandwich(g.Graph, slices.Clone(w), hessian, counts), nil
}

// withholdSome makes unknown the spreads of the weights that are loose or held, and names those that
// have lost theirs for want of rows.
func (e *Errors) withholdSome(names []string, spreads []spread, loose, held []bool) {
	var lost []string
	for j, s := range spreads {
		if !held[j] && (loose[j] || math.IsNaN(s.stdError)) {
			lost = append(lost, names[j])
		}
		if held[j] || loose[j] || s.stdError == 0 { // that last is fixed by definition, as the first class's weights are
			spreads[j] = unknown
		}
	}
	if len(lost) > 0 {
		e.Notes.Add("There is no standard error for %s, because too few rows decide that for their scatter to show.", basic.ListSome(lost))
	}
}

// heldWeights marks the reported weights that have no finite optimum.
func heldWeights(d *design.Design, report func([]float64) []float64) []bool {
	held := make([]bool, d.Size())
	for _, direction := range d.Held {
		changes := report(direction)
		noticeable := 1e-9 * floats.Norm(changes, math.Inf(1))
		for j, change := range changes {
			held[j] = held[j] || math.Abs(change) > noticeable
		}
	}
	return held
}

// undetermined marks the rows of a that change along the directions in which the factored Hessian
// has no curvature.
func undetermined(a *kernel.Matrix, factor *cholesky.Factor, scales []float64) []bool {
	const rounding = 1e-6
	random, seed, loose := rand.New(rand.NewPCG(1, 1)), make([]float64, a.Cols), make([]bool, a.Rows)
	for j := range seed {
		seed[j] = scales[j] * random.NormFloat64()
	}
	weak := factor.Weak(seed)
	if weak == nil {
		return loose
	}
	reach := floats.Norm(floats.DivTo(seed, weak, scales), math.Inf(1))
	change, most := make([]float64, a.Rows), make([]float64, a.Rows)
	for j, v := range weak {
		for i, entry := range a.Col(j) {
			change[i] += entry * v
			most[i] += math.Abs(entry) * scales[j] * reach
		}
	}
	for i := range loose {
		loose[i] = math.Abs(change[i]) > rounding*most[i]
	}
	return loose
}
