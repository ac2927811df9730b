// Package fused is a gorgonia.VM that compiles a differentiated graph into
// vector kernels.
//
// It cuts the rows of the data into tiles that stay in cache, and runs the
// whole graph, forward and backward, on one tile before the next. It knows
// nothing of models: it runs whatever ops the graph holds, in float32 or float64
// and on tensors of any rank, and calls op.Do for those without a kernel.
// Results are the same on any number of cores.
//
// To switch a program to it, call gorgonia.Grad first and then change one line:
//
//	vm, err := fused.New(loss, params) // was G.NewTapeMachine(g, G.BindDualValues(params...))
package fused

import (
	"errors"
	"fmt"
	"runtime"
	"slices"

	G "gorgonia.org/gorgonia"
)

// A Machine runs one graph, for one goroutine at a time.
type Machine struct {
	options options
	lower   func(*options) (l *lowering, outputs []*value)
	crew    *crew

	setup, steps []step
	assumptions  []func() bool
	stale        bool
	fallbacks    G.Nodes
}

var _ G.VM = (*Machine)(nil)

// New compiles the part of a graph that gives loss, its gradients for params,
// and whatever [G.Read] asks for. Call [G.Grad] first. With no params the
// machine only evaluates, and loss may have any shape.
//
// Like [G.NewTapeMachine], it puts the graph's dropout and batch norm into
// training mode, which resets the running statistics, unless it is given [EvalMode].
func New(loss *G.Node, params G.Nodes, opts ...Option) (*Machine, error) {
	if loss == nil || loss.Graph() == nil {
		return nil, errors.New("the loss is not part of a graph")
	}
	if err := checkGradients(loss, params); err != nil {
		return nil, err
	}
	m := newMachine(opts, func(o *options) (*lowering, []*value) { return deliveries(o, loss, params) })
	for _, n := range loss.Graph().AllNodes() {
		if op, ok := n.Op().(G.TrainModeOp); ok {
			if err := op.SetTraining(!m.options.evalMode); err != nil {
				return nil, fmt.Errorf("setting the mode of %v: %w", op, err)
			}
		}
	}
	return m.compiled()
}

// Gradients is like [New], for a machine that computes the gradients alone. It leaves
// the graph's mode as it is.
func Gradients(params G.Nodes, opts ...Option) (*Machine, error) {
	if err := checkGradients(nil, params); err != nil {
		return nil, err
	}
	return newMachine(opts, func(o *options) (*lowering, []*value) { return deliveries(o, nil, params) }).compiled()
}

func newMachine(opts []Option, lower func(*options) (*lowering, []*value)) *Machine {
	m := &Machine{lower: lower, options: options{threads: runtime.GOMAXPROCS(0), substitutes: map[*G.Node]*G.Node{}}}
	for _, opt := range opts {
		opt(&m.options)
	}
	if m.options.noCopies {
		m.options.fixed = nil
	}
	m.crew = newCrew(m.options.threads)
	return m
}

// compiled returns m, having compiled the graph as it now is.
func (m *Machine) compiled() (_ *Machine, err error) {
	defer func() { // gorgonia's accessors panic on a malformed node
		if cause := recover(); cause != nil {
			err = fmt.Errorf("compiling the graph: %v", cause)
		}
	}()
	l, outputs := m.lower(&m.options)
	p := newPlan(append(outputs, l.kept...), l.lanes())
	if err := p.verify(); err != nil {
		return nil, err
	}
	setup, run := l.assemble(m.options.ctx, p, m.crew)
	m.setup, m.steps = setup, slices.Concat(l.before, run, l.after)
	m.assumptions, m.stale, m.fallbacks = l.assumptions, false, nil
	for _, v := range p.values {
		if l.calls[v.node] == v {
			m.fallbacks = append(m.fallbacks, v.node)
		}
	}
	return m, nil
}

// assume has the graph compiled again before any run at which holds fails.
func (l *lowering) assume(holds func() bool) { l.assumptions = append(l.assumptions, holds) }

// RunAll computes the loss's value and overwrites each parameter's gradient.
// The next run reuses the memory of both, so copy what you keep. If every op
// has a kernel, runs after the first allocate nothing.
func (m *Machine) RunAll() error {
	for _, holds := range m.assumptions {
		m.stale = m.stale || !holds()
	}
	if m.stale {
		m.options.started = true
		if _, err := m.compiled(); err != nil {
			return err
		}
	}
	if err := runSteps(m.setup); err != nil {
		return err
	}
	m.setup = nil
	return runSteps(m.steps)
}

func runSteps(steps []step) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// Let is like [G.Let], but may also be given an input that is [Fixed].
func (m *Machine) Let(n *G.Node, value any) error {
	if n == nil {
		return errNilNode
	}
	m.stale = m.stale || m.setup == nil && slices.Contains(m.options.fixed, n)
	return G.Let(n, value)
}

var errNilNode = errors.New("the node is nil")

// Set makes the input a share the value of b.
func (m *Machine) Set(a, b *G.Node) error {
	if b == nil {
		return errNilNode
	}
	if b.Value() == nil {
		return fmt.Errorf("%s has no value: only inputs, the loss and the nodes given to gorgonia.Read get one", b.Name())
	}
	return m.Let(a, b.Value())
}

// Fallbacks returns the nodes that the machine computes by their op's own Do, at
// gorgonia's speed and with its allocations.
func (m *Machine) Fallbacks() G.Nodes { return slices.Clone(m.fallbacks) }

// Threads returns the most that the machine uses.
func (m *Machine) Threads() int { return m.crew.size() }

// OnEachThread returns a function that calls do with each number below Threads, between
// runs. Each call goes to that thread if it is ready, and otherwise to another.
func (m *Machine) OnEachThread(do func(thread int)) (run func()) {
	j := &job{workers: m.Threads(), brief: true, claims: make([]claim, m.Threads()), do: func(_, chunk int) { do(chunk) }}
	return func() { m.crew.run(j) }
}

// Reset does nothing, since every run starts afresh.
func (m *Machine) Reset() {}

// Close waits for the machine's goroutines to end.
func (m *Machine) Close() error {
	m.crew.dismiss()
	return nil
}
