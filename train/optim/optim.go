// Package optim trains functions of tensors. A [Loop] takes the steps, with optimisers such as
// [AdamW] whose learning rates follow schedules such as [Cosine].
//
// Each optimiser takes the same steps as PyTorch's of that name, and a field that is left at
// zero has PyTorch's default. To add one, see [Step].
package optim

import (
	"cmp"
	"math"

	G "gorgonia.org/gorgonia"
)

// None stands for zero in a field whose default is another number.
const None = -1

func or(value, otherwise float64) float64 { return max(0, cmp.Or(value, otherwise)) }

// An Optimizer says how weights move.
type Optimizer interface {
	// Update returns the new weights. It is called once for each step, and must apply the
	// same operations each time.
	Update(s *Step) Vector
}

// SGD is stochastic gradient descent, with any momentum.
type SGD struct {
	Rate     Schedule // 0.001
	Momentum float64
	Nesterov bool
	Decay    float64 // adds this times the weights to the gradient, as it does in the others but AdamW
}

// Update implements [Optimizer].
func (o SGD) Update(s *Step) Vector {
	direction := s.decayed(o.Decay)
	if o.Momentum != 0 {
		velocity := s.Remember("momentum_buffer", func(old Vector) Vector { return old.Scaled(o.Momentum).Plus(direction) })
		if o.Nesterov {
			velocity = direction.Plus(velocity.Scaled(o.Momentum))
		}
		direction = velocity
	}
	return s.Weights.Minus(direction.Scaled(o.Rate.at(s, 1e-3)))
}

// Adam divides a running mean of the gradient by the root of one of its square (Kingma and Ba, 2015).
// If it is [Sparse], it is PyTorch's SparseAdam.
type Adam struct {
	Rate         Schedule // 0.001
	Beta1, Beta2 float64  // 0.9 and 0.999
	Epsilon      float64  // 1e-8
	Decay        float64
}

// Update implements [Optimizer].
func (o Adam) Update(s *Step) Vector { return s.Weights.Minus(o.move(s, s.decayed(o.Decay))) }

func (o Adam) move(s *Step, gradient Vector) Vector {
	beta1, beta2, epsilon := or(o.Beta1, 0.9), or(o.Beta2, 0.999), or(o.Epsilon, 1e-8)
	mean := s.Average("exp_avg", gradient, beta1)
	square := s.Average("exp_avg_sq", gradient.Times(gradient), beta2)
	// Both averages start at zero, and these make up for that.
	ofMean, ofRoot := 1-math.Pow(beta1, float64(s.Number+1)), math.Sqrt(1-math.Pow(beta2, float64(s.Number+1)))
	if !s.Sparse {
		epsilon *= ofRoot
	}
	return mean.Over(square.Sqrt().Shifted(epsilon)).Scaled(o.Rate.at(s, 1e-3) * ofRoot / ofMean)
}

// AdamW is [Adam] with a Decay, 0.01 by default, that shrinks the weights directly (Loshchilov and Hutter, 2019).
type AdamW Adam

// Update implements [Optimizer].
func (o AdamW) Update(s *Step) Vector {
	shrunk := s.Weights.Scaled(1 - o.Rate.at(s, 1e-3)*or(o.Decay, 0.01))
	return shrunk.Minus(Adam(o).move(s, s.Gradient))
}

// RMSProp divides the gradient by the root of a running mean of its square.
type RMSProp struct {
	Rate     Schedule // 0.01
	Alpha    float64  // 0.99
	Epsilon  float64  // 1e-8
	Momentum float64
	Decay    float64
}

// Update implements [Optimizer].
func (o RMSProp) Update(s *Step) Vector {
	gradient := s.decayed(o.Decay)
	square := s.Average("square_avg", gradient.Times(gradient), or(o.Alpha, 0.99))
	direction := gradient.Over(square.Sqrt().Shifted(or(o.Epsilon, 1e-8)))
	if o.Momentum != 0 {
		direction = s.Remember("momentum_buffer", func(old Vector) Vector { return old.Scaled(o.Momentum).Plus(direction) })
	}
	return s.Weights.Minus(direction.Scaled(o.Rate.at(s, 0.01)))
}

// Adadelta sizes each step by those before it (Zeiler, 2012).
type Adadelta struct {
	Rate    Schedule // 1
	Rho     float64  // 0.9
	Epsilon float64  // 1e-6
	Decay   float64
}

// Update implements [Optimizer].
func (o Adadelta) Update(s *Step) Vector {
	gradient, rho, epsilon := s.decayed(o.Decay), or(o.Rho, 0.9), or(o.Epsilon, 1e-6)
	square := s.Average("square_avg", gradient.Times(gradient), rho)
	var move Vector
	s.Remember("acc_delta", func(old Vector) Vector {
		move = old.Shifted(epsilon).Over(square.Shifted(epsilon)).Sqrt().Times(gradient)
		return old.Scaled(rho).Plus(move.Times(move).Scaled(1 - rho))
	})
	return s.Weights.Minus(move.Scaled(o.Rate.at(s, 1)))
}

// Solver lets one of gorgonia's take the steps. Those cannot change their rate, so a new
// rate takes a new solver, which remembers nothing. Nor can what they remember be saved.
type Solver struct {
	New  func(rate float64) G.Solver
	Rate Schedule // 0.001
}

// Update is never called, since a [Loop] hands the weights to the solver itself.
func (Solver) Update(s *Step) Vector { return s.Weights }
