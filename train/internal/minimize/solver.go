package minimize

import (
	"errors"
	"runtime"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/kernel"
	"github.com/descent/descent/train/internal/update"
)

// A NewSolver returns a fresh gorgonia solver with the given rate.
type NewSolver func(rate float64) G.Solver

// Vanilla returns gorgonia's VanillaSolver, which subtracts rate times the gradient.
func Vanilla(rate float64) G.Solver { return G.NewVanillaSolver(G.WithLearnRate(rate)) }

// OrVanilla returns solver, or [Vanilla] if that is nil.
func OrVanilla(solver NewSolver) NewSolver {
	if solver == nil {
		return Vanilla
	}
	return solver
}

// A Stepper lets a gorgonia solver move some weights against their gradient.
//
// The solver sees all the weights as one vector. That is faster, and keeps clear
// of what gorgonia's solvers get wrong for scalars.
type Stepper[T kernel.Float] struct {
	// Share may be set, to spread the arithmetic over threads. It must call work once for each.
	Share func(work func(thread, threads int))

	w, gradient []T
	newSolver   NewSolver
	recorder    *recorder
	vectors     [][]T                // the weights, the gradient and what the solver remembers
	programs    []*update.Program[T] // one for each thread
	work        func(thread, threads int)

	step func() error // of the solver that has this rate
	rate float64
}

// NewStepper returns one that works in the memory of w and gradient.
func NewStepper[T kernel.Float](w, gradient []T, newSolver NewSolver) *Stepper[T] {
	st := &Stepper[T]{w: w, gradient: gradient, newSolver: newSolver, recorder: newRecorder(), vectors: [][]T{w, gradient}}
	st.work = func(thread, threads int) {
		lo, hi := update.Share(len(w), thread, min(threads, len(st.programs)))
		if lo < hi {
			st.programs[thread].Run(st.recorder.tape, st.vectors, lo, hi)
		}
	}
	return st
}

// Remembers reports whether the solver may carry anything from one step to the next.
func (st *Stepper[T]) Remembers() bool { return st.programs == nil || len(st.vectors) > 2 }

// Step moves the weights, and may overwrite the gradient. A new rate takes a new
// solver, which remembers nothing of earlier steps.
func (st *Stepper[T]) Step(rate float64) error {
	if rate != st.rate || st.step == nil {
		st.step, st.rate = st.mended(st.newSolver(rate), rate), rate
	}
	return st.step()
}

// stepOf returns the function that has a fresh solver take its next step.
func (st *Stepper[T]) stepOf(solver G.Solver) func() error {
	twin := twinOf(solver)
	if twin == nil {
		model := modelOf(vectorOf(st.w), vectorOf(st.gradient))
		return func() error { return solver.Step(model) }
	}
	for _, remembered := range st.vectors[2:] {
		clear(remembered)
	}
	return func() error {
		if err := st.recorder.record(solver); err != nil {
			return err
		}
		if st.programs == nil || !st.programs[0].Fits(st.recorder.tape) {
			if err := st.compile(twin); err != nil {
				return err
			}
		}
		if st.Share == nil {
			st.work(0, 1)
		} else {
			st.Share(st.work)
		}
		return nil
	}
}

// compile makes the programs from a solver's second step, which shows what it
// remembers of the first.
func (st *Stepper[T]) compile(solver G.Solver) error {
	rehearsal := newRecorder()
	for range 2 {
		if err := rehearsal.record(solver); err != nil {
			return err
		}
	}
	st.programs, st.vectors = make([]*update.Program[T], 1), st.vectors[:2]
	if st.Share != nil {
		st.programs = make([]*update.Program[T], runtime.GOMAXPROCS(0))
	}
	for i := range st.programs {
		st.programs[i] = update.Compile[T](rehearsal.tape, len(st.w))
	}
	for range rehearsal.tape.Remembered() {
		st.vectors = append(st.vectors, kernel.NewDense[T](len(st.w), 1).Data)
	}
	if !st.programs[0].Fits(st.recorder.tape) {
		return errors.New("the solver's options changed between steps: return a fresh solver each time, and leave it alone")
	}
	return nil
}

// twinOf returns a copy of a fresh solver, if it is one that can be recorded: it
// must do the same operations in each step, and never look at a number.
func twinOf(solver G.Solver) G.Solver {
	switch solver := solver.(type) {
	case *G.VanillaSolver:
		return new(*solver)
	case *G.Momentum:
		return new(*solver)
	case *G.RMSPropSolver:
		return new(*solver)
	case *G.AdamSolver:
		return new(*solver)
	}
	return nil
}

func vectorOf[T kernel.Float](v []T) *tensor.Dense {
	return tensor.New(tensor.WithShape(len(v)), tensor.WithBacking(v))
}

// modelOf returns a node that belongs to no graph. Some solvers accept nothing else.
func modelOf(w, gradient *tensor.Dense) []G.ValueGrad {
	node := new(G.Node)
	G.WithType(G.TensorType{Dims: 1, Of: w.Dtype()})(node)
	G.WithValue(w)(node)
	G.WithGrad(gradient)(node)
	return []G.ValueGrad{node}
}
