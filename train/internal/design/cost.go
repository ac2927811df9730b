package design

// Limits go by counts of multiply-adds and never by time, so results are the same on any machine.

// The limits of a whole Hessian.
const (
	MaxHessian     = 2500 // weights: 50 MB, factored in a tenth of a second
	MaxHessianWork = 2e12 // multiply-adds: about a quarter of a minute on two cores
)

// StepCost estimates the multiply-adds in one step of a model with so many weights.
func StepCost(p *Problem, squares *LeastSquares, weights int) float64 {
	const perRow = 20 // for what a loss other than the square does with a prediction
	switch {
	case squares.Compresses(p.Train):
		return float64(weights+1) * float64(weights)
	case !p.Structure.LeastSquares:
		weights += perRow
	}
	for _, param := range p.Structure.Layout {
		if param.Picked > 0 && p.Structure.Network {
			weights -= max(0, param.Size-param.Picked)
		}
	}
	return float64(p.Train.Rows()) * float64(weights)
}

// StepCost estimates the multiply-adds in one step on all the rows.
func (d *Design) StepCost() float64 { return StepCost(&d.Problem, &d.Squares, d.Size()) }

// HessianWork estimates the multiply-adds in the Hessian of a model that is linear in the columns.
// Each pair of its outputs, such as classes, takes a second derivative of every row's loss.
func (d *Design) HessianWork() float64 {
	const perDerivative = 250 // measured on softmax, beside the speed of a matrix product
	weights := float64(d.Size())
	outputs := weights / float64(d.Data.X.Shape()[1])
	return float64(d.Data.X.Shape()[0]) * (weights*weights/2 + perDerivative*outputs*outputs)
}

// HasJacobian reports whether the loss is a sum of squared residuals whose Jacobian is worth
// its cost. A model that is linear in X has a cheaper Hessian.
func (d *Design) HasJacobian() bool {
	const (
		mostColumns = 100     // each takes a pass over the rows
		mostNumbers = 1 << 28 // 2 GB
	)
	s, fits := d.Structure, d.Size() <= mostColumns && d.Size()*d.Train.Rows() <= mostNumbers
	return s.Squares > 0 && !s.Linear && !s.Network && fits && d.Direct.TwiceDifferentiable()
}
