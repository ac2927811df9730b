package minimize

import (
	"reflect"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
)

// adaGradRate is the rate of every AdaGrad solver, since [G.WithLearnRate] passes
// it over.
const adaGradRate = 0.001

// mended returns the function that takes the step that a solver should.
func (st *Stepper[T]) mended(solver G.Solver, rate float64) func() error {
	switch solver := solver.(type) {
	case *G.AdaGradSolver:
		return rescaled(st.stepOf(solver), st.w, T(rate/adaGradRate))
	case *G.AdamW:
		adam, decay := splitAdamW(solver)
		return decaying(st.stepOf(adam), st.w, T(decay))
	case *G.Momentum: // it would penalise its velocity
		return st.penalising(new(*solver))
	case *G.RMSPropSolver: // it would subtract the penalty's slope whatever the rate
		return st.penalising(new(*solver))
	}
	return st.stepOf(solver)
}

// penalising takes a solver's penalties from it, and adds their slopes to the gradient before each step.
func (st *Stepper[T]) penalising(solver G.Solver) func() error {
	l1, l2 := T(setting(solver, "l1reg")), T(setting(solver, "l2reg"))
	if l1 == 0 && l2 == 0 {
		return st.stepOf(solver)
	}
	G.WithL1Reg(0)(solver)
	G.WithL2Reg(0)(solver)
	step := st.stepOf(solver)
	return func() error {
		for i, w := range st.w {
			st.gradient[i] += l1*T(basic.OneIf(w > 0)-basic.OneIf(w < 0)) + l2*w
		}
		return step()
	}
}

// setting returns a private field of one of gorgonia's solvers, or 0 if it has none of that name.
func setting(solver G.Solver, name string) float64 {
	if field := reflect.ValueOf(solver).Elem().FieldByName(name); field.IsValid() {
		return field.Float()
	}
	return 0
}

// rescaled multiplies each move of the weights w by a factor.
func rescaled[T kernel.Float](step func() error, w []T, factor T) func() error {
	before := make([]T, len(w))
	return func() error {
		copy(before, w)
		err := step()
		for i, old := range before {
			w[i] += (factor - 1) * (w[i] - old)
		}
		return err
	}
}

// decaying multiplies the weights w by a factor before each step.
func decaying[T kernel.Float](step func() error, w []T, factor T) func() error {
	column, scale := kernel.Column(w), kernel.Column([]T{factor})
	return func() error {
		kernel.Apply(kernel.Times, column, column, scale)
		return step()
	}
}

// splitAdamW returns gorgonia's Adam with the settings of its AdamW, which updates
// only a copy of the weights, and the factor of its weight decay.
func splitAdamW(broken *G.AdamW) (adam G.Solver, decay float64) {
	options := []G.SolverOpt{G.WithLearnRate(setting(broken, "η")), G.WithBeta1(setting(broken, "β1")), G.WithBeta2(setting(broken, "β2"))}
	for name, option := range map[string]func(float64) G.SolverOpt{
		"ɛ": G.WithEps, "clip": G.WithClip, "l1reg": G.WithL1Reg, "l2reg": G.WithL2Reg, "batch": G.WithBatchSize,
	} {
		if value := setting(broken, name); value != 0 {
			options = append(options, option(value))
		}
	}
	return G.NewAdamSolver(options...), 1 - setting(broken, "η")*setting(broken, "λ")
}
