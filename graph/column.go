package graph

import (
	"fmt"
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/internal/op"
)

// Column returns the vector of one feature, in the data's own units. A model that
// sees the features only so is trained on them as they are, with no column of ones.
func (s *Scope) Column(name string) *G.Node {
	if s.columns[name] != nil {
		return s.columns[name]
	}
	if values := s.data.Columns[name]; values != nil {
		s.columns[name] = s.Input("column "+name, values, s.Rows())
		return s.columns[name]
	}
	j := slices.Index(s.data.Features, name)
	if j < 0 {
		panic(fmt.Errorf("the data has no numeric column %q: it has %s", name, strings.Join(s.data.Features, ", ")))
	}
	// As a product with X, it follows X to other rows.
	center, scale := s.data.unitsOf(j)
	choice := make([]float64, s.Features())
	choice[j] = scale
	column := array.MatMul(s.x, s.Input("column "+name, choice, len(choice)))
	s.choices = append(s.choices, column)
	if center != 0 {
		column = array.Add(column, center)
	}
	s.columns[name] = column
	return column
}

// Column returns the node that [Scope.Column] gave for one of [Structure.Columns].
func (g *Graph) Column(name string) *G.Node { return g.scope.columns[name] }

// Column returns the numbers of one feature, in the data's own units.
func (d Data) Column(name string) []float64 {
	if column := d.Columns[name]; column != nil {
		return column
	}
	j := slices.Index(d.Features, name)
	center, scale := d.unitsOf(j)
	var column []float64
	for row := range slices.Chunk(d.X.Float64s(), len(d.Features)) {
		column = append(column, row[j]*scale+center)
	}
	return column
}

func (d Data) unitsOf(j int) (center, scale float64) {
	if d.Scale == nil {
		return 0, 1
	}
	return d.Center[j], d.Scale[j]
}

// picksColumns reports whether the model takes a single column out of X, or out of some function of it.
func (v *survey) picksColumns() bool {
	return slices.ContainsFunc(v.nodes, func(n *G.Node) bool {
		f := v.facts[n]
		return f.Kind == op.Take && len(f.Indices) == 1 && v.facts[f.Operands[0]].onRows &&
			slices.Contains(v.axes.matching(f.Operands[0], axis{v.scope.x, 1}), f.Axes[0])
	})
}

// byColumns reports whether a model of data sees X only through [Scope.Column], if at all.
func (v *survey) byColumns() bool {
	return (len(v.scope.choices) > 0 || v.facts[v.scope.y] != nil) && !slices.ContainsFunc(v.nodes, func(n *G.Node) bool {
		f := v.facts[n]
		return slices.Contains(f.Operands, v.scope.x) && !slices.Contains(v.scope.choices, n)
	})
}

// apart returns the inputs that the model has been given for [Data.Columns].
func (s *Scope) apart() (inputs G.Nodes) {
	for name := range s.data.Columns {
		if n := s.columns[name]; n != nil {
			inputs = append(inputs, n)
		}
	}
	return inputs
}
