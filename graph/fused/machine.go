// Package fused is a gorgonia.VM that compiles a differentiated graph into
// vector kernels.
//
// It cuts the rows of the data into tiles that stay in cache, and runs the
// whole graph, forward and backward, on one tile before the next. It knows
// nothing of models: it runs whatever ops the graph holds, and calls op.Do for
// those without a kernel and for anything but float64 scalars, vectors and
// matrices. Results are the same on any number of cores.
package fused

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/node"
)

// A Machine runs one graph, for one goroutine at a time.
type Machine struct {
	setup, steps []step
	crew         *crew
}

var _ G.VM = (*Machine)(nil)

// An Option configures a machine.
type Option func(*options)

type options struct {
	fixed       G.Nodes
	threads     int
	substitutes map[*G.Node]*G.Node
	noCopies    bool
	ctx         context.Context
}

// Fixed promises that these inputs will not change after the first run, so the
// machine may keep a copy in the layout that suits it. Any other input, changed
// in place or by [G.Let], is seen by the next run.
func Fixed(nodes ...*G.Node) Option {
	return func(o *options) { o.fixed = append(o.fixed, nodes...) }
}

// NoCopies overrules [Fixed], so that the machine keeps no copy of any input.
func NoCopies() Option {
	return func(o *options) { o.noCopies = true }
}

// Substitute makes the machine compute a node, which may be of another graph,
// wherever it needs the given input.
func Substitute(input, node *G.Node) Option {
	return func(o *options) { o.substitutes[input] = node }
}

// Until makes a long run give up once ctx has ended, and return the cause of that.
func Until(ctx context.Context) Option {
	return func(o *options) { o.ctx = ctx }
}

// Threads limits the machine to n threads. The default is GOMAXPROCS.
func Threads(n int) Option {
	return func(o *options) { o.threads = max(1, min(n, o.threads)) }
}

// New compiles the part of a graph that gives loss, its gradients for params,
// and whatever [G.Read] asks for. Call [G.Grad] first. With no params the
// machine only evaluates, and loss may have any shape.
func New(loss *G.Node, params G.Nodes, opts ...Option) (*Machine, error) {
	if loss == nil || loss.Graph() == nil {
		return nil, errors.New("the loss is not part of a graph")
	}
	return compile(opts, func(l *lowering) ([]*value, []step, error) { return l.deliveries(loss, params) })
}

// Gradients is like [New], for a machine that computes the gradients alone.
func Gradients(params G.Nodes, opts ...Option) (*Machine, error) {
	return compile(opts, func(l *lowering) ([]*value, []step, error) { return l.deliveries(nil, params) })
}

// compile returns the machine that computes the outputs that lower gives, and
// then takes its steps.
func compile(opts []Option, lower func(*lowering) (outputs []*value, after []step, err error)) (m *Machine, err error) {
	defer func() { // gorgonia's accessors panic on a malformed node
		if cause := recover(); cause != nil {
			m, err = nil, fmt.Errorf("compiling the graph: %v", cause)
		}
	}()
	o := options{threads: runtime.GOMAXPROCS(0), substitutes: map[*G.Node]*G.Node{}}
	for _, opt := range opts {
		opt(&o)
	}
	if o.noCopies {
		o.fixed = nil
	}
	outputs, after, err := lower(&lowering{algebra: algebra{}, options: o, values: map[*G.Node]*value{}})
	if err != nil {
		return nil, err
	}
	m = &Machine{crew: newCrew(o.threads)}
	m.setup, m.steps = schedule(o.ctx, outputs, m.crew)
	m.steps = append(m.steps, after...)
	return m, nil
}

// deliveries returns the values of the loss, if there is one, the gradients and
// the Reads, and the steps that hand them over.
func (l *lowering) deliveries(loss *G.Node, params G.Nodes) (outputs []*value, steps []step, err error) {
	deliver := func(n *G.Node, to func(G.Value) error) {
		v := l.result(n)
		outputs = append(outputs, v)
		steps = append(steps, func() error { return to(v.boxed) })
	}
	var everyNode G.Nodes
	if loss != nil {
		var value G.Value // a copy, since the caller may feed it back in as an input
		keep := copier(&value)
		deliver(loss, func(v G.Value) error { return cmp.Or(keep(v), setValue(loss, value)) })
		everyNode = loss.Graph().AllNodes()
	}
	for _, p := range params {
		if p == nil || p.Deriv() == nil {
			return nil, nil, fmt.Errorf("parameter %v has no gradient: call gorgonia.Grad(loss, params...) first", p)
		}
		deliver(p.Deriv(), func(v G.Value) error { return setGradient(p, v) })
	}
	for _, n := range everyNode {
		if op := node.Decode(n); op.Kind == node.Read {
			deliver(op.Operands[0], copier(op.Into))
		}
	}
	return outputs, steps, nil
}

// RunAll computes the loss's value and overwrites each parameter's gradient.
// The next run reuses the memory of both, so copy what you keep. If every op
// has a kernel, runs after the first allocate nothing.
func (m *Machine) RunAll() error {
	if err := runSteps(m.setup); err != nil {
		return err
	}
	m.setup = nil
	return runSteps(m.steps)
}

// Reset does nothing, since every run starts afresh.
func (m *Machine) Reset() {}

// Close waits for the machine's goroutines to end.
func (m *Machine) Close() error {
	m.crew.dismiss()
	return nil
}

func runSteps(steps []step) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func setValue(n *G.Node, v G.Value) error {
	if n.Op() == nil || n.Value() == v {
		return nil
	}
	return G.UnsafeLet(n, v)
}

// setGradient copies v into memory of the parameter's own, because solvers
// overwrite the gradients that they are given.
func setGradient(param *G.Node, v G.Value) error {
	gradient, err := param.Grad()
	if err != nil || gradient == param.Deriv().Value() {
		if param.Value() == nil {
			return fmt.Errorf("parameter %s has no value: give it one with Let", param.Name())
		}
		if gradient, err = G.CloneValue(dense(param.Value())); err != nil {
			return err
		}
		G.WithGrad(gradient)(param)
	}
	return assign(gradient, v)
}

// copier returns a function that copies values into a variable.
func copier(into *G.Value) func(G.Value) error {
	var own G.Value
	return func(v G.Value) (err error) {
		if own == nil {
			own, err = G.CloneValue(v)
		} else {
			err = assign(own, v)
		}
		*into = own
		return err
	}
}
