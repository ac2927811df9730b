package minimize

import (
	"reflect"

	G "gorgonia.org/gorgonia"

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
	}
	return st.stepOf(solver)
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
		kernel.Apply(times, column, column, scale)
		return step()
	}
}

// splitAdamW returns gorgonia's Adam with the settings of its AdamW, which updates
// only a copy of the weights, and the factor of its weight decay.
func splitAdamW(broken *G.AdamW) (adam G.Solver, decay float64) {
	setting := func(name string) float64 { return reflect.ValueOf(broken).Elem().FieldByName(name).Float() }
	options := []G.SolverOpt{G.WithLearnRate(setting("η")), G.WithBeta1(setting("β1")), G.WithBeta2(setting("β2"))}
	for name, option := range map[string]func(float64) G.SolverOpt{
		"ɛ": G.WithEps, "clip": G.WithClip, "l1reg": G.WithL1Reg, "l2reg": G.WithL2Reg, "batch": G.WithBatchSize,
	} {
		if value := setting(name); value != 0 {
			options = append(options, option(value))
		}
	}
	return G.NewAdamSolver(options...), 1 - setting("η")*setting("λ")
}
