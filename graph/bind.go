package graph

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/internal/tensors"
)

// Bind moves the graph to other rows, of the same shape, without building it
// again. Tensors of the graph's own type are not copied, and a float32 graph also
// takes float64s. The cheapest way is to overwrite the tensors that are bound, and
// any [Data.Weights] and [Data.Columns], and then bind them again. y is nil if the data had no targets.
//
// From the first call on, the machines for the loss and the gradient are kept.
// Those for Hessians and Jacobians are compiled anew.
func (g *Graph) Bind(x, y *tensor.Dense) error {
	s := g.scope
	if err := cmp.Or(s.checkLike("X", x, s.data.X), s.checkLike("Y", y, s.data.Y)); err != nil {
		return err
	}
	err := errors.Join(g.hessian.close(), g.productHessian.close(), g.jacobian.close())
	g.hessian, g.productHessian, g.jacobian = nil, nil, nil
	if slices.Contains(s.fixed, s.x) { // the machines may hold copies of the old rows
		err = errors.Join(err, g.Close())
		g.machines, g.held = machines{}, nil
		s.fixed = slices.DeleteFunc(s.fixed, func(n *G.Node) bool {
			return n == s.x || n == s.y || n == s.rowWeights || slices.Contains(s.apart(), n)
		})
	}
	err = errors.Join(err, feed(s.x, x, g.bound[0]), feed(s.y, y, g.bound[1]))
	g.bound = [2]*tensor.Dense{x, y}
	if x.Dtype() == tensor.Float64 && (y == nil || y.Dtype() == tensor.Float64) {
		s.data.X, s.data.Y = x, y
	}
	if s.rowWeights != nil {
		tensors.Assign(s.rowWeights.Value(), g.rowWeights)
	}
	for name, column := range g.columns {
		if input := s.columns[name]; input != nil {
			tensors.Assign(input.Value(), column)
		}
	}
	return err
}

// checkLike refuses a tensor that cannot take the place of the one that was built on.
func (s *Scope) checkLike(name string, t, built *tensor.Dense) error {
	switch {
	case t == nil && built == nil:
		return nil
	case built == nil:
		return errors.New("the graph was built without targets: bind nil for Y")
	case !isMatrix(t, tensor.Float64) && !isMatrix(t, s.Type()):
		return fmt.Errorf("%s must be a row-major %v matrix, neither empty nor a view: use Materialize on a view", name, s.Type())
	case !slices.Equal(t.Shape(), built.Shape()):
		return fmt.Errorf("the graph was built on %s of shape %v, and cannot take %v: build another for that", name, built.Shape(), t.Shape())
	}
	return nil
}

// feed gives an input the numbers of t, which takes the place of old.
func feed(input *G.Node, t, old *tensor.Dense) error {
	switch shared := t == nil || t.Dtype() == input.Dtype(); {
	case t == old && shared:
		return nil
	case t == old:
		tensors.Assign(input.Value(), t.Float64s())
		return nil
	case shared:
		return G.Let(input, tensors.Part(t, 0, input.Shape()))
	}
	return G.Let(input, tensors.Value(t.Float64s(), input.Shape(), input.Dtype()))
}
