package train

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/train/internal/minimize"
)

// An objective is a graph of the training data as a function to minimise.
type objective struct {
	*graph.Graph
	start []float64 // the weights that every run begins with
	basis           // which its weights are in

	first *minimize.State // at start, until a run takes it

	lastHessian   *mat.SymDense
	lastHessianAt []float64
	residuals     *minimize.Squares // kept, since it remembers the last Jacobian
}

func newObjective(g *graph.Graph) *objective {
	return &objective{Graph: g, basis: designBasis{}, start: slices.Clone(g.Weights)}
}

// function returns the objective in the form that package minimize takes.
func (o *objective) function(ctx context.Context, wholeHessian bool) minimize.Function {
	f := minimize.Function{Eval: o.eval, Scales: o.Scales(), Piecewise: o.Piecewise}
	if o.TwiceDifferentiable() {
		f.HessianTimes = o.hessianTimes
	}
	if wholeHessian {
		f.Hessian = func(w []float64) (*mat.SymDense, error) { return o.hessian(ctx, w) }
	}
	if o.RowWise {
		f.Magnitude = o.magnitude
	}
	return f
}

// squares returns the loss as residuals, if it is [graph.Structure.Squares].
func (o *objective) squares() *minimize.Squares {
	if o.residuals != nil {
		return o.residuals
	}
	o.residuals = &minimize.Squares{
		Factor: o.Squares,
		Residuals: func(w []float64) ([]float64, error) {
			copy(o.Weights, w)
			return o.Residuals()
		},
		Jacobian: func(w []float64) ([][]float64, error) {
			copy(o.Weights, w)
			return o.Jacobian()
		},
	}
	return o.residuals
}

func (o *objective) eval(gradient, w []float64) (float64, error) {
	copy(o.Weights, w)
	loss, err := o.Backward()
	copy(gradient, o.Gradient)
	return loss, err
}

func (o *objective) hessianTimes(product, w, v []float64) error {
	copy(o.Weights, w)
	return o.HessianTimes(product, v)
}

// hessian keeps its last result, which the standard errors need again.
func (o *objective) hessian(ctx context.Context, w []float64) (*mat.SymDense, error) {
	if o.lastHessian != nil && slices.Equal(w, o.lastHessianAt) {
		return o.lastHessian, nil
	}
	copy(o.Weights, w)
	h, err := o.Hessian(ctx)
	o.lastHessian, o.lastHessianAt = h, slices.Clone(w)
	return h, err
}

// magnitude returns the size of the loss if no row's were far above the typical.
func (o *objective) magnitude(w []float64) (float64, error) {
	const farAbove = 1000 // times the median: ordinary losses have a smaller mean
	copy(o.Weights, w)
	typical, err := o.TypicalLoss()
	return farAbove * typical, err
}
