// Package fullbatch minimises the loss of all the training rows at once. A [Trainer] takes a
// design and a start, and gives the outcome of gradient descent, Newton's method or L-BFGS.
// A [Refitter] fits the same graphs again and again under different penalties.
//
// The methods themselves are in package minimize. This one chooses which to use, and when to stop.
package fullbatch

import (
	"context"
	"sync"

	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/interior"
	"github.com/descent/descent/train/internal/journal"
	"github.com/descent/descent/train/internal/minimize"
)

// Options say how to fit.
type Options struct {
	// Method is named as in an outcome, or is empty for whichever of Newton's and L-BFGS should be done soonest.
	Method string
	// Solver takes the steps of descent. It is nil for plain descent.
	Solver minimize.NewSolver
	// A run ends after Steps, or within the share Tol of the least loss, unless that is [graph.None].
	Steps int
	Tol   float64
	// AllSteps says that a run goes on even if the loss is found to have no minimum.
	AllSteps bool
	// Polish takes the digits that Tol leaves, where they cost next to nothing.
	Polish bool
	// Errors says that the whole Hessian may be wanted afterwards, for standard errors.
	Errors bool
}

// A Trainer makes runs on a design, one at a time, and all from one start.
type Trainer struct {
	options   Options
	design    *design.Design
	objective *design.Objective // which it steps on
	start     []float64         // in that objective's basis
	verified  *minimize.State   // at the start, until a run takes it

	// byResiduals says that the curvature comes from the Jacobian of the residuals, and
	// wholeHessian that Newton's equations are solved with the Hessian, and not with its products.
	byResiduals, wholeHessian bool
	// kinks returns the loss as a sum of kinks, or nil if it is none or that is of no use. It looks once.
	kinks func() (*interior.Loss, error)
}

// New returns a trainer whose runs begin at the given weights on the design.
func New(d *design.Design, start []float64, o Options) *Trainer {
	t := &Trainer{options: o, design: d, objective: d.Conditioned}
	if o.Method == journal.Descent {
		t.objective = d.Direct
	}
	t.start = t.objective.FromDesign(start)
	t.byResiduals = d.HasJacobian() && !d.Model.HasPenalty()
	t.wholeHessian = affordsHessian(d, o.Errors)
	t.kinks = sync.OnceValues(t.findKinks)
	return t
}

func affordsHessian(d *design.Design, forErrors bool) bool {
	const (
		worthwhile = 200 // weights: conjugate gradients would cost no less
		ofNetwork  = 50  // it takes a product for each weight, and is seldom needed
	)
	switch {
	case !d.Conditioned.TwiceDifferentiable(), d.HessianWork() > design.MaxHessianWork:
		return false
	case d.Structure.Network:
		return d.Size() <= ofNetwork
	case !forErrors || d.Model.HasPenalty() || d.Size() > d.Train.Rows(): // no standard errors will need it
		return d.Size() <= worthwhile
	}
	return d.Size() <= design.MaxHessian
}

// Verify refuses a model whose loss is undefined at the start, or whose gradient is wrong.
func (t *Trainer) Verify(ctx context.Context) error {
	t.verified = t.Begin(ctx)
	return design.VerifyStart(ctx, t.objective.Graph, t.verified)
}

// Begin returns the state at the start of a run.
func (t *Trainer) Begin(ctx context.Context) (s *minimize.State) {
	if s, t.verified = t.verified, nil; s != nil {
		return s
	}
	return minimize.NewState(ctx, t.function(ctx, t.objective), t.start)
}

// function returns o with all that is known to help its minimisation.
func (t *Trainer) function(ctx context.Context, o *design.Objective) minimize.Function {
	d, f := t.design, o.Function(ctx, t.wholeHessian)
	f.Exact = d.Model.NoData
	if t.byResiduals {
		f.Squares = o.SumOfSquares()
	}
	if t.byResiduals && t.options.Method != journal.Descent { // the Jacobian gives the gradient too
		f.Eval = nil
	}
	if d.Model.HasL1() {
		f.Corners = onPenalised(o.Penalised(), d.L1()*o.PenaltyUnit())
	} else if o == d.Direct { // it would mix weights that corners hold with the others
		f.Precondition = d.Preconditioner()
	}
	return f
}

// onPenalised returns a strength for each weight that is penalised, and 0 for the rest.
func onPenalised(penalised []bool, strength float64) []float64 {
	all := make([]float64, len(penalised))
	for j := range all {
		if penalised[j] {
			all[j] = strength
		}
	}
	return all
}

// HasConverged puts the usual test to a state that other steps have reached, on the design.
func (t *Trainer) HasConverged(ctx context.Context, other *minimize.State) bool {
	s := minimize.NewState(ctx, t.function(ctx, t.objective), other.W)
	s.Step, s.Start = other.Step, other.Start
	return t.newStopper(ctx, t.objective, t.options.Tol, true).Check(s) == minimize.Converged
}
