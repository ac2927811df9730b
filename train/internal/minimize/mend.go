package minimize

import (
	"reflect"

	"gonum.org/v1/gonum/floats"
	G "gorgonia.org/gorgonia"
)

// adaGradRate is the rate of every AdaGrad solver, since [G.WithLearnRate] passes
// it over.
const adaGradRate = 0.001

// mend returns a solver of the weights w that does what the given one should.
func mend(solver G.Solver, rate float64, w []float64) G.Solver {
	switch solver := solver.(type) {
	case *G.AdaGradSolver:
		return &rescaled{Solver: solver, w: w, factor: rate / adaGradRate}
	case *G.AdamW:
		return newAdamW(solver, w)
	}
	return solver
}

// A rescaled solver multiplies each move of the weights w by a factor.
type rescaled struct {
	G.Solver
	w, move []float64
	factor  float64
}

func (r *rescaled) Step(model []G.ValueGrad) error {
	r.move = append(r.move[:0], r.w...)
	err := r.Solver.Step(model)
	floats.SubTo(r.move, r.w, r.move)
	floats.AddScaled(r.w, r.factor-1, r.move)
	return err
}

// A decaying solver shrinks the weights w before each step.
type decaying struct {
	G.Solver
	w      []float64
	factor float64
}

func (d decaying) Step(model []G.ValueGrad) error {
	floats.Scale(d.factor, d.w)
	return d.Solver.Step(model)
}

// newAdamW returns gorgonia's Adam with the settings and the weight decay of its
// AdamW, which updates only a copy of the weights.
func newAdamW(broken *G.AdamW, w []float64) G.Solver {
	setting := func(name string) float64 { return reflect.ValueOf(broken).Elem().FieldByName(name).Float() }
	options := []G.SolverOpt{G.WithLearnRate(setting("η")), G.WithBeta1(setting("β1")), G.WithBeta2(setting("β2"))}
	for name, option := range map[string]func(float64) G.SolverOpt{
		"ɛ": G.WithEps, "clip": G.WithClip, "l1reg": G.WithL1Reg, "l2reg": G.WithL2Reg, "batch": G.WithBatchSize,
	} {
		if value := setting(name); value != 0 {
			options = append(options, option(value))
		}
	}
	return decaying{G.NewAdamSolver(options...), w, 1 - setting("η")*setting("λ")}
}
