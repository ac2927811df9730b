package graph

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/tensors"
)

var errFloat32 = errors.New("a float32 graph gives only the loss, its gradient and its Hessian: build one without Data.Float32 for this")

// Size returns the number of weights.
func (g *Graph) Size() int { return g.scope.size }

// CopyWeights returns a copy of Weights, or of Weights32.
func (g *Graph) CopyWeights() []float64 { return slices.Clone(tensors.Float64s(g.weights)) }

// SetWeights overwrites Weights, or Weights32.
func (g *Graph) SetWeights(weights []float64) error {
	if len(weights) != g.Size() {
		return fmt.Errorf("the model needs %d weights, and there are %d", g.Size(), len(weights))
	}
	tensors.Assign(g.weights, weights)
	return nil
}

// gatherParams gives the parameters their places in one flat slice, and their gradients in another.
func (g *Graph) gatherParams() error {
	s := g.scope
	g.Params = nodesOf(g.Layout)
	if f := s.store.flat; f != nil {
		g.setWeights(f.weights.Value)
		return cmp.Or(f.checkUsedUp(), s.bindShared())
	}
	g.setWeights(g.newFlat())
	for i, part := range g.split(g.weights) {
		tensors.Copy(part, g.Params[i].Value())
		g.Layout[i].tensor.value = part
		if err := G.Let(g.Params[i], part); err != nil {
			return err
		}
	}
	g.setGradient(g.newFlat())
	return g.applyStart()
}

func (g *Graph) setWeights(flat G.Value) {
	g.weights, g.Weights, g.Weights32 = flat, tensors.Memory[float64](flat), tensors.Memory[float32](flat)
}

func (g *Graph) setGradient(flat G.Value) {
	g.gradient, g.Gradient, g.Gradient32 = flat, tensors.Memory[float64](flat), tensors.Memory[float32](flat)
	for i, part := range g.split(flat) {
		G.WithGrad(part)(g.Params[i])
	}
}

func (g *Graph) applyStart() error {
	for _, name := range slices.Sorted(maps.Keys(g.model.Start)) {
		values := g.model.Start[name]
		i := slices.IndexFunc(g.Layout, func(p Param) bool { return p.Name == name })
		switch {
		case i < 0:
			return fmt.Errorf("there is a start value for %s, which is not a parameter: correct the name", name)
		case len(values) != 1 && len(values) != g.Layout[i].Size:
			return fmt.Errorf("%s has %d start values: give one, or %d", name, len(values), g.Layout[i].Size)
		case !basic.AllFinite(values):
			return fmt.Errorf("a start value of %s is not finite", name)
		}
		tensors.Assign(g.Params[i].Value(), slices.Repeat(values, g.Layout[i].Size/len(values)))
	}
	return nil
}

// newFlat returns a vector of the graph's type, with a zero for each weight.
func (g *Graph) newFlat() G.Value {
	return tensors.Zeros([]int{g.Size()}, g.scope.Type())
}

// split returns a view of each parameter's part of such a vector.
func (g *Graph) split(flat G.Value) []G.Value {
	parts := make([]G.Value, len(g.Layout))
	for i, p := range g.Layout {
		parts[i] = tensors.Part(flat, p.Offset, p.Shape)
	}
	return parts
}
