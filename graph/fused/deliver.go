package fused

import (
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/ops"
)

// This file hands results over to the nodes and variables that a program reads.

// deliveries lowers the loss, if there is one, the gradients and the Reads.
func deliveries(o *options, loss *G.Node, params G.Nodes) (*lowering, []*value) {
	var required G.Nodes
	if loss != nil {
		required = append(required, loss)
	}
	for _, p := range params {
		required = append(required, p.Deriv())
	}
	reads, optional := possibleReads(o, loss, required)
	for _, read := range reads {
		required = append(required, read.Operands[0])
	}
	l := newLowering(o, required)
	for _, n := range optional {
		unbound := o.started && n.Value() == nil
		l.assume(func() bool { return (n.Value() == nil) == unbound })
	}

	var outputs []*value
	if loss != nil {
		outputs = append(outputs, l.deliver(loss, new(G.Value)))
	}
	for _, read := range reads {
		outputs = append(outputs, l.deliver(read.Operands[0], read.Into))
	}
	for _, p := range params {
		outputs = append(outputs, l.deliverGradient(p))
	}
	return l, outputs
}

// possibleReads returns the Reads of loss's graph, and the inputs that only they need.
// Once the machine has started, it leaves out those that an input has no value for.
func possibleReads(o *options, loss *G.Node, required G.Nodes) (reads []node.Op, optional G.Nodes) {
	if loss == nil {
		return nil, nil
	}
	var read G.Nodes
	for _, n := range loss.Graph().AllNodes() {
		if node.IsRead(n) {
			reads, read = append(reads, node.Decode(n)), append(read, node.Operands(n)[0])
		}
	}
	if len(reads) == 0 {
		return nil, nil
	}
	lacking := map[*G.Node]bool{}
	for _, n := range node.Sorted(slices.Concat(required, read)...)[len(node.Sorted(required...)):] {
		lacking[n] = slices.ContainsFunc(node.Operands(n), func(x *G.Node) bool { return lacking[x] })
		if n.Op() == nil && o.substitutes[n] == nil {
			optional, lacking[n] = append(optional, n), o.started && n.Value() == nil
		}
	}
	return slices.DeleteFunc(reads, func(op node.Op) bool { return lacking[op.Operands[0]] }), optional
}

// deliver copies n into a variable after each run, and makes that n's value. It is a
// copy, since the caller may feed it back in as an input.
func (l *lowering) deliver(n *G.Node, into *G.Value) *value {
	v := l.boxed(n)
	if n.Op() == nil && n.Dtype() == l.dtype() { // another delivery may overwrite an input
		v = l.box(l.view(n), node.Shape(n), n.Dtype())
	}
	var bound G.Value
	l.after = append(l.after, func() (err error) {
		if *into == nil {
			*into, err = G.CloneValue(v.boxed)
		} else {
			err = assign(*into, v.boxed)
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
	return v
}

// assign copies from into to, whose shapes may differ.
func assign(to, from G.Value) error {
	if to.Dtype() != from.Dtype() || ops.Size(to.Shape()) != ops.Size(from.Shape()) {
		return fmt.Errorf("%v of shape %v does not fit into %v of shape %v: use a variable that is nil, or of that size",
			from.Dtype(), from.Shape(), to.Dtype(), to.Shape())
	}
	if t, ok := to.(*tensor.Dense); ok && !isRowMajor(t) || to.Dtype() != G.Float32 && to.Dtype() != G.Float64 {
		_, err := G.Copy(to, from)
		return err
	}
	ops.Copy(to, from)
	return nil
}

// deliverGradient has a parameter's gradient written to memory of its own, because
// solvers overwrite the gradients that they are given.
func (l *lowering) deliverGradient(param *G.Node) *value {
	if n := param.Deriv(); n.Dtype() != l.dtype() {
		v := l.boxed(n)
		l.after = append(l.after, func() error {
			gradient, err := gradientOf(param)
			if err != nil {
				return err
			}
			return assign(gradient, v.boxed)
		})
		return v
	}
	x := l.view(param.Deriv())
	v := l.dense(x).of
	if !v.computed() || v.invariant || v.borrowed || v.shown {
		v = l.value(x.size(), l.copyOf(x))
	}
	v.borrowed, v.invariant = true, false
	l.before = append(l.before, l.lend(v, param))
	return v
}

// gradientOf returns the value that holds a parameter's gradient, which it first gives
// one if need be.
func gradientOf(param *G.Node) (G.Value, error) {
	gradient, err := param.Grad()
	if err == nil && gradient != nil && gradient != param.Deriv().Value() && rowMajor(gradient) == gradient {
		return gradient, nil
	}
	if param.Value() == nil {
		return nil, fmt.Errorf("parameter %s has no value: give it one with Let", param.Name())
	}
	if gradient, err = G.CloneValue(rowMajor(param.Value())); err == nil {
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
	for _, x := range node.Operands(n) {
		if p := differentiated(x, params, seen); p != nil {
			return p
		}
	}
	return nil
}
