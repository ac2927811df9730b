package fused

import (
	"errors"
	"fmt"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/compiler"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/op"
)

// call returns what n's own op gives. It is never invariant: the op may be random.
func (l *lowering) call(n *G.Node) *compiler.Array {
	known := l.nodes[n]
	if known.call != nil {
		return known.call
	}
	own := n.Op()
	if known.Kind == op.Size && holdsFloats(n) { // gorgonia's would want its operand's numbers
		own = known.Symbolic(n.Dtype())
	}
	var operands []compiler.Box
	for _, x := range l.inputs(n) {
		operands = append(operands, l.boxed(x))
	}
	known.call = l.Call(n, operands, func() (G.Value, error) {
		outcome, err := do(n, own, operands)
		if err != nil {
			return nil, fmt.Errorf("op %v: %w", own, err)
		}
		return outcome, nil
	})
	return known.call
}

var errIop = errors.New("it takes a gorgonia.Iop to write into, and this machine gives a custom op copies: compute that value by an op of its own")

func do(n *G.Node, own G.Op, operands []compiler.Box) (outcome G.Value, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it panicked: %v", cause)
		}
	}()
	custom, args := node.IsCustom(n), make([]G.Value, len(operands))
	for i, x := range operands {
		if args[i] = x.Value(); !custom {
			continue
		}
		if _, ok := node.Children(n)[i].Op().(G.Iop); ok {
			return nil, errIop
		}
		if args[i], err = G.CloneValue(x.Value()); err != nil { // it may write into them
			return nil, err
		}
	}
	return own.Do(args...)
}

// boxed returns n as a gorgonia value, which may be an input's own.
func (l *lowering) boxed(n *G.Node) compiler.Box {
	box, ok := l.array(n).Original(n)
	switch {
	case ok:
	case n.Dtype() == G.Int: // floats may not hold it exactly
		box, _ = l.call(n).Original(n)
	default:
		box = l.Box(l.array(n), node.Shape(n), n.Dtype())
	}
	return box
}
