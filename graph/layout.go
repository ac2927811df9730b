package graph

import (
	"math"
	"slices"
	"strconv"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/tensors"
)

// A Param describes one of a model's parameters.
type Param struct {
	Name  string
	Shape []int // empty for a scalar
	// Its weights are Size of [Graph.Weights] from Offset on, row by row.
	Offset, Size int
	// FeatureAxis is the axis that runs over X's columns, or -1 if none does.
	FeatureAxis int
	// Picked is how many of its weights each row of data uses, if it is only a table whose rows
	// are picked by ids. Otherwise it is 0.
	Picked int

	node      *G.Node
	tensor    *Tensor
	bias      bool
	intercept bool // X's first column is the intercept's
}

// layout returns the scope's parameters, with the axes of features found.
func (v *survey) layout() []Param {
	layout := slices.Clone(v.scope.params)
	for i, p := range layout {
		if slices.Contains(v.axes.matching(p.node, axis{v.scope.x, 1}), 0) {
			layout[i].FeatureAxis = 0
		}
		layout[i].Picked = v.picked(p.node)
	}
	for _, n := range v.nodes {
		w := v.weightsOnX(n)
		if w.node == nil {
			continue
		}
		if i := slices.IndexFunc(layout, func(p Param) bool { return p.node == w.node }); i >= 0 {
			layout[i].FeatureAxis = w.index
		}
	}
	return layout
}

func (v *survey) picked(table *G.Node) (weights int) {
	for _, n := range v.nodes {
		switch f := v.facts[n]; {
		case !slices.Contains(f.Operands, table):
		case f.Kind == op.Gather && f.Axes[0] == 0 && f.Operands[0] == table && f.onRows:
			weights += basic.CeilDiv(tensors.Size(f.Shape), v.scope.Rows())
		default:
			return 0
		}
	}
	return weights
}

// Alone returns s without its ties to the graph, which would keep that and its weights in memory.
func (s Structure) Alone() Structure {
	s.Layout = slices.Clone(s.Layout)
	for i := range s.Layout {
		s.Layout[i].node, s.Layout[i].tensor = nil, nil
	}
	return s
}

// stride returns the distance between neighbours along an axis.
func (p Param) stride(axis int) int { return tensors.Size(p.Shape[axis+1:]) }

// feature returns the column of X that the parameter's i-th weight belongs to,
// or -1.
func (p Param) feature(i int) int {
	if p.FeatureAxis < 0 {
		return -1
	}
	return i / p.stride(p.FeatureAxis) % p.Shape[p.FeatureAxis]
}

// Penalised reports whether a penalty covers the parameter's i-th weight. It
// spares the biases and the weights of the intercept.
func (p Param) Penalised(i int) bool { return !p.bias && (!p.intercept || p.feature(i) != 0) }

// MapFeatures returns the weights of a model with each vector that runs over the
// features replaced by what change makes of it. The rest are copied.
func (s Structure) MapFeatures(weights []float64, change func([]float64) []float64) []float64 {
	mapped := slices.Clone(weights)
	for _, p := range s.Layout {
		if p.FeatureAxis < 0 {
			continue
		}
		own, stride := mapped[p.Offset:], p.stride(p.FeatureAxis)
		vector := make([]float64, p.Shape[p.FeatureAxis])
		for i := range p.Size {
			if p.feature(i) != 0 {
				continue
			}
			for j := range vector {
				vector[j] = own[i+j*stride]
			}
			for j, w := range change(vector) {
				own[i+j*stride] = w
			}
		}
	}
	return mapped
}

// eachWeight returns what describe says of each weight, given its parameter and
// its index there.
func eachWeight[T any](g *Graph, describe func(p Param, i int) T) []T {
	all := make([]T, 0, g.Size())
	for _, p := range g.Layout {
		for i := range p.Size {
			all = append(all, describe(p, i))
		}
	}
	return all
}

// Penalised reports, for each weight, whether a penalty covers it.
func (g *Graph) Penalised() []bool { return eachWeight(g, Param.Penalised) }

// Names returns a name for each weight: the feature's, as in "age" or
// "age:setosa", where that is enough, and otherwise a place, as in "W2[3,1]".
func (g *Graph) Names() []string {
	features, classes := g.scope.data.Features, g.scope.data.Classes
	onFeatures := 0
	for _, p := range g.Layout {
		if p.FeatureAxis >= 0 {
			onFeatures++
		}
	}
	return eachWeight(g, func(p Param, i int) string {
		place := make([]string, len(p.Shape))
		for axis, length := range p.Shape {
			place[axis] = strconv.Itoa(i / p.stride(axis) % length)
		}
		named := p.FeatureAxis >= 0 && len(features) == g.scope.Features()
		if named {
			place[p.FeatureAxis] = features[p.feature(i)]
		}
		switch {
		case len(p.Shape) == 0:
			return p.Name
		case named && len(p.Shape) == 1 && onFeatures == 1:
			return place[0]
		case named && len(g.Layout) == 1 && slices.Equal(p.Shape, []int{len(features), len(classes)}):
			return place[0] + ":" + classes[i%len(classes)]
		}
		return p.Name + "[" + strings.Join(place, ",") + "]"
	})
}

// Scales returns, for each weight, a change that matters but does not swamp the
// model: if all the weights move so far at random, predictions move by about 1.
func (g *Graph) Scales() []float64 {
	magnitudes := g.scope.data.magnitudes()
	return eachWeight(g, func(p Param, i int) float64 {
		switch {
		case p.FeatureAxis >= 0:
			return 1 / math.Sqrt(float64(len(magnitudes))) / magnitudes[p.feature(i)]
		case len(p.Shape) > 0:
			return 1 / math.Sqrt(float64(p.Shape[0]))
		}
		return 1
	})
}
