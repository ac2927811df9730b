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

	"github.com/descent/descent/graph/internal/compiler"
	"github.com/descent/descent/graph/internal/node"
)

// A Machine runs one graph, for one goroutine at a time.
type Machine struct {
	options options
	lower   func(*Machine) *lowering
	crew    *compiler.Crew
	program *compiler.Program
	stale   bool // a Fixed input has changed
}

var _ G.VM = (*Machine)(nil)

// New compiles the part of a graph that gives loss, its gradients for params,
// and whatever [G.Read] asks for. Call [G.Grad] first. With no params the
// machine only evaluates, and loss may have any shape. It refuses the graphs that
// gorgonia is known to build wrongly, and names the function of package array to use.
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
	_, read := readsOf(loss)
	if err := node.Check(append(read, loss)...); err != nil {
		return nil, err
	}
	m := newMachine(opts, func(m *Machine) *lowering { return m.deliveries(loss, params) })
	for _, n := range loss.Graph().AllNodes() {
		if mode, ok := n.Op().(G.TrainModeOp); ok {
			if err := mode.SetTraining(!m.options.evalMode); err != nil {
				return nil, fmt.Errorf("setting the mode of %v: %w", mode, err)
			}
		}
	}
	return m.compiled()
}

// Gradients is like [New], for a machine that computes the gradients alone. It leaves
// the graph's mode as it is.
func Gradients(params G.Nodes, opts ...Option) (*Machine, error) {
	return Reading(nil, params, opts...)
}

// A Read is a node whose value a machine copies into a variable after each run, as [G.Read] has it do.
type Read struct {
	Node *G.Node
	Into *G.Value
}

// Reading is like [Gradients], for a machine that computes some reads too. There may be no params.
func Reading(reads []Read, params G.Nodes, opts ...Option) (*Machine, error) {
	if err := checkGradients(nil, params); err != nil {
		return nil, err
	}
	return newMachine(opts, func(m *Machine) *lowering { return m.deliveries(nil, params, reads...) }).compiled()
}

func newMachine(opts []Option, lower func(*Machine) *lowering) *Machine {
	m := &Machine{lower: lower, options: options{threads: runtime.GOMAXPROCS(0), substitutes: map[*G.Node]*G.Node{}}}
	for _, opt := range opts {
		opt(&m.options)
	}
	if m.options.noCopies {
		m.options.fixed = nil
	}
	m.crew = compiler.NewCrew(m.options.threads)
	return m
}

// compiled returns m, having compiled the graph as it now is.
func (m *Machine) compiled() (_ *Machine, err error) {
	defer func() { // gorgonia's accessors panic on a malformed node
		if cause := recover(); cause != nil {
			err = fmt.Errorf("compiling the graph: %v", cause)
		}
	}()
	program, err := m.lower(m).Compile(m.options.ctx, m.crew)
	if err != nil {
		return nil, err
	}
	m.program, m.stale = program, false
	return m, nil
}

// RunAll computes the loss's value and overwrites each parameter's gradient.
// The next run reuses the memory of both, so copy what you keep. If every op
// has a kernel, runs after the first allocate nothing.
func (m *Machine) RunAll() error {
	if m.stale || !m.program.Valid() {
		if _, err := m.compiled(); err != nil {
			return err
		}
	}
	return m.program.Run()
}

// Let is like [G.Let], but may also be given an input that is [Fixed].
func (m *Machine) Let(n *G.Node, value any) error {
	if n == nil {
		return errNilNode
	}
	m.stale = m.stale || m.program.Started() && slices.Contains(m.options.fixed, n)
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
func (m *Machine) Fallbacks() G.Nodes { return slices.Clone(m.program.Fallbacks) }

// Threads returns the most that the machine uses.
func (m *Machine) Threads() int { return m.crew.Size() }

// OnEachThread returns a function that calls do with each number below Threads, between
// runs. Each call goes to that thread if it is ready, and otherwise to another.
func (m *Machine) OnEachThread(do func(thread int)) (run func()) { return m.crew.OnEach(do) }

// Reset does nothing, since every run starts afresh.
func (m *Machine) Reset() {}

// Close waits for the machine's goroutines to end.
func (m *Machine) Close() error {
	m.crew.Dismiss()
	return nil
}
