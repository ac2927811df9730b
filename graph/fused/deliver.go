package fused

import (
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/tensors"
)

// This file hands results over to the nodes and variables that a program reads.

// deliveries lowers the loss, if there is one, the gradients and the Reads.
func (m *Machine) deliveries(loss *G.Node, params G.Nodes, given ...Read) *lowering {
	var required G.Nodes
	if loss != nil {
		required = append(required, loss)
	}
	for _, p := range params {
		required = append(required, p.Deriv())
	}
	marked, optional := m.possibleReads(loss, required)
	reads := slices.Clone(given)
	for _, read := range marked {
		reads = append(reads, Read{node.Children(read)[0], node.ReadInto(read)})
	}
	for _, read := range reads {
		required = append(required, read.Node)
	}
	l := m.newLowering(required)
	for _, n := range optional {
		unbound := m.lacks(n)
		l.Assume(func() bool { return (n.Value() == nil) == unbound })
	}
	if loss != nil {
		l.deliver(loss, new(G.Value))
	}
	for _, read := range reads {
		l.deliver(read.Node, read.Into)
	}
	for _, p := range params {
		l.deliverGradient(p)
	}
	return l
}

// readsOf returns the nodes that [G.Read] has made in loss's graph, and those that they read.
func readsOf(loss *G.Node) (reads, read G.Nodes) {
	if loss == nil {
		return nil, nil
	}
	for _, n := range loss.Graph().AllNodes() {
		if node.ReadInto(n) != nil {
			reads, read = append(reads, n), append(read, node.Children(n)[0])
		}
	}
	return reads, read
}

// possibleReads returns the Reads of loss's graph, and the inputs that only they need. It
// leaves out the Reads of what the machine lacks an input for.
func (m *Machine) possibleReads(loss *G.Node, required G.Nodes) (reads, optional G.Nodes) {
	reads, read := readsOf(loss)
	if len(reads) == 0 {
		return nil, nil
	}
	lacking := map[*G.Node]bool{}
	for _, n := range node.SortedAbove(node.Sorted(required...), read...) {
		lacking[n] = slices.ContainsFunc(node.Children(n), func(x *G.Node) bool { return lacking[x] })
		if n.Op() == nil && m.options.substitutes[n] == nil {
			optional, lacking[n] = append(optional, n), m.lacks(n)
		}
	}
	return slices.DeleteFunc(reads, func(read *G.Node) bool { return lacking[node.Children(read)[0]] }), optional
}

// lacks reports whether an input has no value. At the first compilation it may yet get one.
func (m *Machine) lacks(input *G.Node) bool { return m.program != nil && input.Value() == nil }

// deliver copies n into a variable after each run, and makes that n's value. It is a
// copy, since the caller may feed it back in as an input.
func (l *lowering) deliver(n *G.Node, into *G.Value) {
	box := l.boxed(n)
	if n.Op() == nil && n.Dtype() == l.Dtype() { // another delivery may overwrite an input
		box = l.Box(l.array(n), node.Shape(n), n.Dtype())
	}
	l.Output(box)
	var bound G.Value
	l.After(func() (err error) {
		if *into == nil {
			*into, err = G.CloneValue(box.Value())
		} else {
			err = assign(*into, box.Value())
		}
		if err != nil {
			return fmt.Errorf("reading %s: %w", n.Name(), err)
		}
		if n.Op() != nil && (bound != *into || n.Value() != bound) {
			bound = *into
			_ = G.UnsafeLet(n, bound) // it refuses a variable of another shape, which is no harm
		}
		return nil
	})
}

// assign copies from into to, whose shapes may differ.
func assign(to, from G.Value) error {
	if to.Dtype() != from.Dtype() || tensors.Size(to.Shape()) != tensors.Size(from.Shape()) {
		return fmt.Errorf("%v of shape %v does not fit into %v of shape %v: use a variable that is nil, or of that size",
			from.Dtype(), from.Shape(), to.Dtype(), to.Shape())
	}
	if t, ok := to.(*tensor.Dense); ok && !tensors.IsRowMajor(t) || to.Dtype() != G.Float32 && to.Dtype() != G.Float64 {
		_, err := G.Copy(to, from)
		return err
	}
	tensors.Copy(to, from)
	return nil
}

// deliverGradient has a parameter's gradient written to memory of its own, because
// solvers overwrite the gradients that they are given.
func (l *lowering) deliverGradient(param *G.Node) {
	n := param.Deriv()
	if n.Dtype() == l.Dtype() {
		l.OutputGradient(l.array(n), param, func() (G.Value, error) { return gradientOf(param) })
		return
	}
	box := l.boxed(n)
	l.Output(box)
	l.After(func() error {
		gradient, err := gradientOf(param)
		if err != nil {
			return err
		}
		return assign(gradient, box.Value())
	})
}

// gradientOf returns the value that holds a parameter's gradient, which it first gives
// one if need be.
func gradientOf(param *G.Node) (G.Value, error) {
	gradient, err := param.Grad()
	if err == nil && gradient != nil && gradient != param.Deriv().Value() && tensors.RowMajor(gradient) == gradient {
		return gradient, nil
	}
	if param.Value() == nil {
		return nil, fmt.Errorf("parameter %s has no value: give it one with Let", param.Name())
	}
	if gradient, err = G.CloneValue(tensors.RowMajor(param.Value())); err == nil {
		G.WithGrad(gradient)(param)
	}
	return gradient, err
}

// checkGradients refuses parameters whose gradients are missing, or those of another loss.
func checkGradients(loss *G.Node, params G.Nodes) error {
	for _, p := range params {
		if p == nil || p.Deriv() == nil {
			return fmt.Errorf("parameter %v has no gradient: call gorgonia.Grad(loss, params...) first", p)
		}
	}
	if loss == nil || len(params) == 0 {
		return nil
	}
	costs := node.Costs(loss)
	if costs == nil {
		return fmt.Errorf("the gradients are not those of %s: pass the loss that gorgonia.Grad was given, and Read any other", loss.Name())
	}
	// A node keeps the first gradient that it is given.
	for _, earlier := range costs[:slices.Index(costs, loss)] {
		if p := differentiated(earlier, params, map[*G.Node]bool{}); p != nil {
			return fmt.Errorf("parameter %s has the gradient of %s, for which gorgonia.Grad was called first: build each loss on a graph of its own",
				p.Name(), earlier.Name())
		}
	}
	return nil
}

// differentiated returns one of the parameters that gradients have reached from n, or nil.
func differentiated(n *G.Node, params G.Nodes, seen map[*G.Node]bool) *G.Node {
	if seen[n] || n.Deriv() == nil {
		return nil
	}
	seen[n] = true
	if n.Op() == nil && slices.Contains(params, n) {
		return n
	}
	for _, x := range node.Children(n) {
		if p := differentiated(x, params, seen); p != nil {
			return p
		}
	}
	return nil
}
