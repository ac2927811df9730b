package node

import (
	"errors"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/op"
)

// ErrNotElementwise says that [RowSlopes] does not apply.
var ErrNotElementwise = errors.New("the parameters are not all scalars in element-wise arithmetic")

// RowSlopes copies a vector to a fresh graph on which each element has its own
// copy of each scalar parameter. One Grad of the vector's sum then gives the whole
// Jacobian: column k is the Deriv of wide[k]. The wide inputs have no values, and
// stand for their parameters.
func RowSlopes(vector *G.Node, params G.Nodes) (wide G.Nodes, err error) {
	if !elementwiseIn(vector, params) {
		return nil, ErrNotElementwise
	}
	var r replay
	var sum *G.Node
	err = Build(r.start, func() (err error) {
		for _, p := range params {
			if r.copies[p], err = r.input(vector, nil); err != nil {
				return err
			}
		}
		if err = r.copy(G.Nodes{vector}, nil); err == nil {
			sum = op.Total(r.copies[vector])
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	wide = copiesOf(params, r.copies)
	_, err = Grad(sum, wide...)
	return wide, err
}

// elementwiseIn reports whether the parameters are scalars, and all that depends on
// them is plain arithmetic on scalars or on vectors like this one.
func elementwiseIn(vector *G.Node, params G.Nodes) bool {
	moves := map[*G.Node]bool{}
	for _, n := range Sorted(vector) {
		o := Decode(n)
		switch {
		case slices.Contains(params, n):
			moves[n] = true
			if !n.IsScalar() {
				return false
			}
		case slices.ContainsFunc(o.Operands, func(operand *G.Node) bool { return moves[operand] }):
			moves[n] = true
			if o.Kernel == nil || o.Derive == nil || !n.IsScalar() && !slices.Equal(Shape(n), Shape(vector)) {
				return false
			}
		}
	}
	return !slices.ContainsFunc(params, func(p *G.Node) bool { return !moves[p] })
}
