package design

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/train/internal/minimize"
)

// An Objective is a graph of the training data as a function to minimise.
type Objective struct {
	*graph.Graph
	Basis // which its weights are in

	springs       []spring
	lastHessian   *mat.SymDense
	lastHessianAt []float64
	residuals     *minimize.Squares // kept, since it remembers the last Jacobian
}

// A spring adds (measure·w − rest)² to the loss.
type spring struct {
	measure []float64
	rest    float64
}

// NewObjective returns that of a graph on the design's own columns.
func NewObjective(g *graph.Graph) *Objective { return &Objective{Graph: g, Basis: designBasis{}} }

// Function returns the objective in the form that package minimize takes.
func (o *Objective) Function(ctx context.Context, wholeHessian bool) minimize.Function {
	f := minimize.Function{Eval: o.LossAt, Scales: o.Scales(), Piecewise: o.Piecewise}
	if o.TwiceDifferentiable() {
		f.HessianTimes = o.hessianTimes
	}
	if wholeHessian {
		f.Hessian = func(w []float64) (*mat.SymDense, error) { return o.HessianAt(ctx, w) }
	}
	if o.RowWise {
		f.Magnitude = o.magnitude
	}
	return f
}

// SumOfSquares returns the loss as residuals, if it is [graph.Structure.Squares].
func (o *Objective) SumOfSquares() *minimize.Squares {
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

// LossAt returns the loss at the weights w, and fills in its gradient.
func (o *Objective) LossAt(gradient, w []float64) (float64, error) {
	copy(o.Weights, w)
	loss, err := o.Backward()
	copy(gradient, o.Gradient)
	for _, s := range o.springs {
		stretch := floats.Dot(s.measure, w) - s.rest
		loss += stretch * stretch
		floats.AddScaled(gradient, 2*stretch, s.measure[:len(gradient)])
	}
	return loss, err
}

func (o *Objective) hessianTimes(product, w, v []float64) error {
	copy(o.Weights, w)
	pull := make([]float64, len(v)*min(1, len(o.springs))) // product may be v
	for _, s := range o.springs {
		floats.AddScaled(pull, 2*floats.Dot(s.measure, v), s.measure)
	}
	err := o.HessianTimes(product, v)
	floats.Add(product[:len(pull)], pull)
	return err
}

// HessianAt returns the Hessian at the weights w. It keeps its last result, which the standard errors need again.
func (o *Objective) HessianAt(ctx context.Context, w []float64) (*mat.SymDense, error) {
	if o.lastHessian != nil && slices.Equal(w, o.lastHessianAt) {
		return o.lastHessian, nil
	}
	copy(o.Weights, w)
	h, err := o.Hessian(ctx)
	if err != nil {
		return nil, err
	}
	for _, s := range o.springs {
		h.SymRankOne(h, 2, mat.NewVecDense(len(w), s.measure))
	}
	o.lastHessian, o.lastHessianAt = h, slices.Clone(w)
	return h, nil
}

// magnitude returns the size of the loss if no row's were far above the typical.
func (o *Objective) magnitude(w []float64) (float64, error) {
	const farAbove = 1000 // times the median: ordinary losses have a smaller mean
	copy(o.Weights, w)
	typical, err := o.TypicalLoss()
	return farAbove * typical, err
}
