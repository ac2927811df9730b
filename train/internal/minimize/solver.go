package minimize

import (
	G "gorgonia.org/gorgonia"
)

// A NewSolver returns a fresh gorgonia solver with the given rate.
type NewSolver func(rate float64) G.Solver

// Vanilla returns gorgonia's VanillaSolver, which subtracts rate times the gradient.
func Vanilla(rate float64) G.Solver { return G.NewVanillaSolver(G.WithLearnRate(rate)) }

// A stepper lets a gorgonia solver move a state.
//
// The solver sees all the weights as one vector. That is faster, and keeps clear
// of what gorgonia's solvers get wrong for scalars.
type stepper struct {
	state     *State
	newSolver NewSolver
	vector    []G.ValueGrad

	solver G.Solver
	rate   float64
	from   Point // the last step's start, if there are corners
}

func newStepper(s *State, newSolver NewSolver) *stepper {
	engine := newVectorEngine(&s.Point)
	// Some solvers accept nothing but a node. This one belongs to no graph.
	node := new(G.Node)
	G.WithType(G.TensorType{Dims: 1, Of: G.Float64})(node)
	G.WithValue(engine.weights.tensor)(node)
	G.WithGrad(engine.gradient.tensor)(node)
	return &stepper{state: s, newSolver: newSolver, vector: []G.ValueGrad{node}}
}

// step moves the state and evaluates it. A new rate takes a new solver, which
// remembers nothing of earlier steps.
func (st *stepper) step(rate float64) {
	if rate != st.rate || st.solver == nil {
		st.solver, st.rate = mend(st.newSolver(rate), rate, st.state.W), rate
	}
	s := st.state
	if s.function.Corners != nil {
		st.from.set(&s.Point)
	}
	s.fail(st.solver.Step(st.vector))
	s.stopAtCorners(s.W, st.from.W, st.from.Gradient)
	s.evaluate(&s.Point)
}
