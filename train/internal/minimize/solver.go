package minimize

import (
	G "gorgonia.org/gorgonia"
)

// A NewSolver returns a fresh gorgonia solver with the given rate.
type NewSolver func(rate float64) G.Solver

// Vanilla returns gorgonia's VanillaSolver, which subtracts rate times the gradient.
func Vanilla(rate float64) G.Solver { return G.NewVanillaSolver(G.WithLearnRate(rate)) }

// A Stepper lets a gorgonia solver move some weights against their gradient.
//
// The solver sees all the weights as one vector. That is faster, and keeps clear
// of what gorgonia's solvers get wrong for scalars.
type Stepper struct {
	w         []float64
	newSolver NewSolver
	vector    []G.ValueGrad

	solver G.Solver
	rate   float64
}

// NewStepper returns one that works in the memory of w and gradient.
func NewStepper(w, gradient []float64, newSolver NewSolver) *Stepper {
	engine := newVectorEngine(&Point{W: w, Gradient: gradient})
	// Some solvers accept nothing but a node. This one belongs to no graph.
	node := new(G.Node)
	G.WithType(G.TensorType{Dims: 1, Of: G.Float64})(node)
	G.WithValue(engine.weights.tensor)(node)
	G.WithGrad(engine.gradient.tensor)(node)
	return &Stepper{w: w, newSolver: newSolver, vector: []G.ValueGrad{node}}
}

// Step moves the weights, and may overwrite the gradient. A new rate takes a new
// solver, which remembers nothing of earlier steps.
func (st *Stepper) Step(rate float64) error {
	if rate != st.rate || st.solver == nil {
		st.solver, st.rate = mend(st.newSolver(rate), rate, st.w), rate
	}
	return st.solver.Step(st.vector)
}
