package optim

import (
	"fmt"
	"math"
	"runtime"
	"slices"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
	"github.com/descent/descent/train/internal/minimize"
	"github.com/descent/descent/train/internal/update"
)

// A mover applies a loop's optimisers to the slopes of each step.
type mover[T kernel.Float] struct {
	loop    *Loop
	steps   []Step // one for each group
	workers []worker[T]
	targets map[*graph.Tensor]*target[T]
	present []*target[T] // in this step
	pieces  []piece[T]
	factor  kernel.Dense[T] // by which the gradient is clipped
	measure func(thread, threads int)
	apply   func(thread, threads int)
}

// A worker is what one thread has to itself.
type worker[T kernel.Float] struct {
	programs  []*update.Program[T] // one for each group
	view, sum kernel.Dense[T]
}

// A target is a tensor that is trained.
type target[T kernel.Float] struct {
	group   int
	vectors [][]T                // its weights, its gradient, and what its optimiser remembers
	rows    *rows[T]             // if it is sparse
	stepper *minimize.Stepper[T] // if its optimiser is gorgonia's
}

// A piece is a stretch of a target's vectors. The pieces do not depend on the number of
// threads, and so neither does the sum of their squares.
type piece[T kernel.Float] struct {
	*target[T]
	vectors [][]T
	lo, hi  int
	before  int // the numbers in the pieces before it
	squares float64
}

const (
	gradientAt   = 1 // among a target's vectors
	pieceSize    = 1 << 13
	worthThreads = 1 << 15 // weights
)

func newMover[T kernel.Float](l *Loop) *mover[T] {
	m := &mover[T]{loop: l, steps: make([]Step, len(l.groups)), targets: map[*graph.Tensor]*target[T]{}, factor: kernel.NewDense[T](1, 1)}
	m.measure, m.apply = m.onPieces(m.measurePiece), m.onPieces(m.applyPiece)
	return m
}

func (m *mover[T]) move(machine *graph.Machine) error {
	if err := m.record(); err != nil {
		return err
	}
	m.present, m.pieces = m.present[:0], m.pieces[:0]
	size := 0
	for _, slope := range machine.Slopes() {
		t := m.target(slope)
		vectors := t.vectors
		if t.rows != nil {
			vectors = t.rows.collect(slope.Picks)
		}
		m.present = append(m.present, t)
		for lo := 0; lo < len(vectors[0]); lo += pieceSize {
			m.pieces = append(m.pieces, piece[T]{target: t, vectors: vectors, lo: lo, hi: min(lo+pieceSize, len(vectors[0])), before: size + lo})
		}
		size += len(vectors[0])
	}
	share := func(work func(thread, threads int)) {
		if size < worthThreads {
			work(0, 1)
		} else {
			machine.Share(work)
		}
	}
	if m.factor.Data[0] = 1; m.loop.Clip > 0 {
		share(m.measure)
		if err := m.clip(); err != nil {
			return err
		}
	}
	if m.factor.Data[0] != 1 || slices.ContainsFunc(m.present, func(t *target[T]) bool { return t.stepper == nil }) {
		share(m.apply)
	}
	for _, t := range m.present {
		if err := m.solve(t, machine); err != nil {
			return err
		}
	}
	return nil
}

// record has each optimiser note its step, and at first compiles that for each thread.
func (m *mover[T]) record() error {
	if m.workers == nil {
		m.workers = make([]worker[T], runtime.GOMAXPROCS(0))
	}
	for i, g := range m.loop.groups {
		s := &m.steps[i]
		if s.Sparse = g.sparse; g.Optimizer == nil {
			g.Optimizer = Solver{}
		}
		s.record(g.Optimizer, m.loop.steps)
		switch {
		case len(s.tape) > maxOperations || len(m.workers[0].programs) > i && !m.workers[0].programs[i].Fits(s.tape):
			return fmt.Errorf("the optimiser %T must apply the same operations in each step, and at most %d: put what changes in their numbers", g.Optimizer, maxOperations)
		case slices.ContainsFunc(s.tape, func(in update.Instruction) bool { return !basic.Finite(in.Number) }):
			return fmt.Errorf("the optimiser %T has a number that is not finite at step %d: check its settings and its schedule", g.Optimizer, m.loop.steps)
		}
		if err := s.check(g.Optimizer); err != nil {
			return err
		}
		for j := range m.workers {
			if w := &m.workers[j]; len(w.programs) == i {
				w.programs, w.sum = append(w.programs, update.Compile[T](s.tape, pieceSize)), kernel.NewDense[T](1, 1)
			}
		}
	}
	return nil
}

func (m *mover[T]) target(slope graph.Slope) *target[T] {
	if t := m.targets[slope.Tensor]; t != nil {
		return t
	}
	weights := slope.Tensor.Data().([]T)
	gradient, dense := slope.Gradient.([]T)
	t := &target[T]{group: m.loop.groupFor(slope.Tensor), vectors: [][]T{weights, gradient}}
	s := &m.steps[t.group]
	for _, value := range s.tape.Remembered() {
		name := s.remembered[slices.IndexFunc(s.remembered, func(r remembered) bool { return r.value == value })].name
		key := slot{slope.Tensor.Name, name}
		if m.loop.memory[key] == nil {
			m.loop.memory[key] = make([]T, len(weights))
		}
		t.vectors = append(t.vectors, m.loop.memory[key].([]T))
	}
	if !dense {
		t.rows = newRows[T](slope.Tensor, len(t.vectors))
	}
	if solver, ok := m.loop.groups[t.group].Optimizer.(Solver); ok {
		t.stepper = minimize.NewStepper(weights, gradient, solver.New)
	}
	m.targets[slope.Tensor] = t
	return t
}

// onPieces returns the work that does something to each piece. A thread always gets the
// same stretch of the weights, which then stays in its cache.
func (m *mover[T]) onPieces(do func(*worker[T], *piece[T])) func(thread, threads int) {
	return func(thread, threads int) {
		last := &m.pieces[len(m.pieces)-1] // a copy would read what another thread writes
		lo, hi := update.Share(last.before+last.hi-last.lo, thread, min(threads, len(m.workers)))
		for i := range m.pieces {
			if p := &m.pieces[i]; lo <= p.before && p.before < hi {
				do(&m.workers[thread], p)
			}
		}
	}
}

func (w *worker[T]) gradient(p *piece[T]) *kernel.Dense[T] {
	w.view = kernel.Dense[T]{Data: p.vectors[gradientAt][p.lo:p.hi], Rows: p.hi - p.lo, Cols: 1, Stride: p.hi - p.lo}
	return &w.view
}

func (*mover[T]) measurePiece(w *worker[T], p *piece[T]) {
	gradient := w.gradient(p)
	w.sum.Data[0] = 0
	kernel.DotsAdd(&w.sum, gradient, gradient)
	p.squares = float64(w.sum.Data[0])
}

func (m *mover[T]) clip() error {
	const margin = 1e-6 // PyTorch's
	squares := 0.0
	for _, p := range m.pieces {
		squares += p.squares
	}
	if !basic.Finite(squares) {
		return ErrNotFinite
	}
	m.factor.Data[0] = T(min(1, m.loop.Clip/(math.Sqrt(squares)+margin)))
	return nil
}

func (m *mover[T]) applyPiece(w *worker[T], p *piece[T]) {
	if m.factor.Data[0] != 1 {
		gradient := w.gradient(p)
		kernel.Apply(kernel.Times, gradient, gradient, &m.factor)
	}
	if p.rows != nil {
		p.rows.gather(p.target.vectors, p.lo, p.hi)
		defer p.rows.scatter(p.target.vectors, p.lo, p.hi)
	}
	if p.stepper == nil {
		w.programs[p.group].Run(m.steps[p.group].tape, p.vectors, p.lo, p.hi)
	}
}

// solve lets gorgonia's solver take its step, if the target has one.
func (m *mover[T]) solve(t *target[T], machine *graph.Machine) error {
	if t.stepper == nil {
		return nil
	}
	if len(t.vectors[0]) >= 2*worthThreads {
		t.stepper.Share = machine.Share
	}
	return t.stepper.Step(m.loop.groups[t.group].Optimizer.(Solver).Rate.at(&m.steps[t.group], 1e-3))
}

// forgets reports whether a checkpoint would lack something that a solver remembers.
func (m *mover[T]) forgets() bool {
	for _, t := range m.targets {
		if t.stepper != nil && t.stepper.Remembers() {
			return true
		}
	}
	return false
}
