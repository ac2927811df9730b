package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/kernel"
	"github.com/descent/descent/train/internal/cholesky"
)

// An ErrorKind says how standard errors were found.
type ErrorKind string

// The kinds of standard error.
const (
	// Classical errors are those of least squares, for noise of one variance.
	Classical ErrorKind = "classical"
	// InverseHessian errors are those of a likelihood that is taken to be right.
	InverseHessian ErrorKind = "inverse Hessian"
	// Sandwich errors assume only that the rows are independent (Huber and White's HC0).
	Sandwich ErrorKind = "sandwich"
)

// A distribution is that of a weight's error over its standard error.
type distribution interface {
	Quantile(p float64) float64
	CDF(x float64) float64
}

// setErrors gives each weight its standard error, and all that follows from it.
func (r *Run) setErrors(kind ErrorKind, errs []float64, d distribution) {
	reach := d.Quantile(0.975)
	r.Errors, r.reach = kind, reach
	for i, e := range errs {
		w := &r.Weights[i]
		w.StdError, w.Low, w.High = e, w.Value-reach*e, w.Value+reach*e
		if ratio := math.Abs(w.Value / e); !math.IsNaN(ratio) {
			w.P = 2 * d.CDF(-ratio)
		}
	}
}

// classicalErrors adds those of least squares.
func (p *problem) classicalErrors(run *Run) {
	solution := p.squares.solution
	errs, err := solution.StdErrors()
	if err != nil {
		reason := err.Error()
		run.note("%s%s.", strings.ToUpper(reason[:1]), reason[1:])
		return
	}
	if slices.ContainsFunc(errs, math.IsNaN) {
		run.note("Standard errors are undefined for the weights that the data does not determine.")
	}
	run.setErrors(Classical, errs, distuv.StudentsT{Sigma: 1, Nu: p.train.Count() - float64(solution.Rank)})
	p.keepCovariance(run, squaresCovariance(solution, p.train.Count()))
}

// addErrors adds the standard errors of a run that has converged, or a note of why
// they would mislead.
func (t *trainer) addErrors(ctx context.Context, run *Run, o outcome) error {
	switch {
	case run.Status != Converged, t.blank.model.NoData:
		return nil
	case t.squares != nil:
		t.classicalErrors(run)
		return nil
	case t.isCurve() && !o.verdict.AtKink:
		t.curveErrors(run, o)
		return nil
	}
	obstacle := t.obstacleToErrors(o)
	if obstacle == "" {
		var err error
		obstacle, err = t.curvatureErrors(ctx, run, o)
		if err != nil && errors.Is(err, ctx.Err()) {
			obstacle = "the work on them was interrupted"
		} else if err != nil {
			return err
		}
	}
	if obstacle != "" {
		run.note("There are no standard errors, because %s.", obstacle)
	}
	return nil
}

func (t *trainer) obstacleToErrors(o outcome) string {
	switch s := t.blank.structure; {
	case s.Network:
		return "many quite different weights give the same network"
	case s.Detaches:
		return "the model detaches a part of its loss, so its curvature is not the gradient's"
	case t.blank.model.HasPenalty() || s.Penalty || s.Linear && !s.Invariant:
		return "a penalty biases the weights"
	case t.train.Count() <= float64(t.size()) && t.train.Rows() > t.size():
		return "the rows' weights count as rows, and add up to too few: scale them to the number of observations"
	case !s.RowWise:
		return "the loss does not add up a loss for each row"
	case !t.better.TwiceDifferentiable():
		return "an op of the loss has no second derivative"
	case o.verdict.AtKink:
		return "the optimum lies at a kink, where the loss has no curvature"
	case t.dependent():
		return "the data does not determine the weights of dependent columns"
	case t.size() > maxHessian:
		return fmt.Sprintf("they are found for at most %d weights", maxHessian)
	case t.hessianWork() > maxHessianWork:
		return fmt.Sprintf("they would take %.1e multiply-adds, and the limit is %.0e: fewer rows, columns or classes would have them", t.hessianWork(), maxHessianWork)
	}
	return ""
}

// curvatureErrors adds the standard errors that follow from the Hessian H. A weight
// is aᵀw for some a, and its variance is aᵀH⁻¹·S·H⁻¹a, where S is the scatter of
// the rows' gradients. For a likelihood, S is H/N.
func (t *trainer) curvatureErrors(ctx context.Context, run *Run, o outcome) (obstacle string, err error) {
	g, w := t.better, o.state.W
	if o.objective != g {
		w = g.fromDesign(w)
	}
	hessian, err := g.hessian(ctx, w)
	if err != nil {
		return "", err
	}
	first := func(classes []float64) float64 { return classes[0] }
	relative := t.shiftInvariant(o, func(classes []float64) float64 { return classes[0] + 1 })
	report := func(w []float64) []float64 {
		if relative {
			w = relativeToClass(g.Layout, w, first)
		}
		return t.blank.reported(g.onDesign(w))
	}
	a, factor := matrixOf(report, len(w)), cholesky.New(hessian, 0, g.Scales())
	switch {
	case !determined(&a, factor, g.Scales()):
		return "other weights fit just as well, as when a column is redundant or a bias stands beside the column of ones", nil
	case factor.Rank >= t.train.Rows():
		return "they need more rows than weights", nil
	}

	solved := a
	solved.Data = slices.Clone(a.Data)
	factor.SolveRows(&solved)
	kind := InverseHessian
	var scatter *mat.SymDense
	if kindOf(t.blank.structure.Spec).likelihood {
		floats.Scale(1/t.train.Count(), a.Data)
	} else {
		kind = Sandwich
		if scatter, err = t.scatter(ctx, w); err != nil {
			return "", err
		}
		kernel.Mul(&a, &solved, whole(scatter))
	}
	if relative {
		run.Weights = named(t.names, report(w))
		run.note("Only differences between the classes' weights matter, so each class's are given against the first's.")
	}
	run.setErrors(kind, rootsOfRowProducts(&a, &solved), distuv.UnitNormal)
	t.keepCovariance(run, curvatureCovariance(g.basis, factor, scatter, t.train.Count()))
	return "", nil
}

// scatter returns that of the rows' gradients at w, on the better columns.
func (t *trainer) scatter(ctx context.Context, w []float64) (_ *mat.SymDense, err error) {
	g := t.better.Graph
	if t.train.Weights != nil { // a row that counts twice adds twice its square, not four times
		data := g.Data()
		data.Weights = slices.Clone(data.Weights)
		for i, weight := range t.train.Weights {
			data.Weights[i] /= math.Sqrt(weight)
		}
		if g, err = graph.New(t.blank.model, data, t.options...); err != nil {
			return nil, err
		}
		defer g.Close()
	}
	copy(g.Weights, w)
	return g.GradientScatter(ctx)
}
