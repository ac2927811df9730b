package node

import (
	"errors"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/op"
)

// HessianTimes builds, on a fresh graph, the product of the loss's Hessian in
// params with directions, which has a value of each parameter's shape, or of one
// row that all its rows share. cuts is as for [Replay], so a parameter may be any
// node that it cuts at.
//
// The result maps the old nodes to their copies, if those are needed. The Deriv of a
// parameter's copy is its part of the product. If that part is zero whatever the
// direction, the parameter has no copy or the copy no Deriv. Like a model's
// Build, HessianTimes may panic.
func HessianTimes(loss *G.Node, cuts map[*G.Node]G.Value, params G.Nodes, directions []G.Value) (map[*G.Node]*G.Node, error) {
	first, err := Replay(G.Nodes{loss}, cuts)
	if err != nil {
		return nil, err
	}
	params = copiesOf(params, first)
	second, err := gradOfSlope(first[loss], params, directions, params)
	if err != nil {
		return nil, err
	}
	copies := map[*G.Node]*G.Node{}
	for old, between := range first {
		if n := second[between]; n != nil {
			copies[old] = n
		}
	}
	return copies, nil
}

// JacobianTimes builds, on a fresh graph, the product of a vector's Jacobian J in
// params with directions. Reverse mode gives only Jᵀ·mix, for an input mix. But
// the product of that with the directions is linear in mix, and its gradient there
// is what is wanted. So mix's value does not matter, and it is given none.
func JacobianTimes(vector *G.Node, params G.Nodes, directions []G.Value) (product, mix *G.Node, err error) {
	var r replay
	var mixed *G.Node
	err = Build(r.start, func() (err error) {
		if err = r.copy(G.Nodes{vector}, nil); err == nil {
			mix, err = r.input(vector, nil)
		}
		if err == nil {
			mixed = op.Total(op.Mul.Of(r.copies[vector], mix))
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	second, err := gradOfSlope(mixed, copiesOf(params, r.copies), directions, G.Nodes{mix})
	if err != nil {
		return nil, nil, err
	}
	if mix = second[mix]; mix == nil || mix.Deriv() == nil {
		return nil, nil, errors.New("they have none in any parameter")
	}
	return mix.Deriv(), mix, nil
}

// gradOfSlope differentiates a cost in params, copies its slope along the directions
// to a fresh graph, and differentiates that in the copies of inputs. It returns the
// copy of each node.
func gradOfSlope(cost *G.Node, params G.Nodes, directions []G.Value, inputs G.Nodes) (map[*G.Node]*G.Node, error) {
	if err := gradUnlessFlat(cost, params); err != nil {
		return nil, err
	}
	var r replay
	var slope *G.Node
	err := Build(r.start, func() (err error) {
		slope, err = r.slopeAlong(params, directions)
		return err
	})
	if err != nil || slope == nil {
		return nil, err
	}
	inputs = copiesOf(inputs, r.copies)
	if err := checkSecondDerivatives(slope, inputs, cost); err != nil {
		return nil, err
	}
	return r.copies, gradUnlessFlat(slope, inputs)
}

// copiesOf has nil for each node that was not copied.
func copiesOf(nodes G.Nodes, copies map[*G.Node]*G.Node) G.Nodes {
	found := make(G.Nodes, len(nodes))
	for i, n := range nodes {
		found[i] = copies[n]
	}
	return found
}

// slopeAlong copies the parameters' gradients, and returns their inner product
// with the directions, or nil if none has a gradient.
func (r *replay) slopeAlong(params G.Nodes, directions []G.Value) (slope *G.Node, err error) {
	for i, p := range params {
		if p == nil || p.Deriv() == nil {
			continue
		}
		if err := r.copy(G.Nodes{p.Deriv()}, nil); err != nil {
			return nil, err
		}
		gradient := op.Reshaped(r.copies[p.Deriv()], Shape(p)) // they may differ in axes of length 1
		if len(directions[i].Shape()) < len(Shape(p)) {
			gradient = op.Sum.Along(gradient, []int{0})
		}
		direction, err := r.input(gradient, directions[i])
		if err != nil {
			return nil, err
		}
		term := op.Total(op.Mul.Of(gradient, direction))
		if slope != nil {
			term = op.Add.Of(slope, term)
		}
		slope = term
	}
	return slope, nil
}
