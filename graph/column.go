package graph

import (
	"fmt"
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/array"
)

// Column returns the vector of one feature, in the data's own units. A model that
// sees the features only so is trained on them as they are, with no column of ones.
func (s *Scope) Column(name string) *G.Node {
	if s.columns[name] != nil {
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

// byColumns reports whether the model sees X only through [Scope.Column].
func (v *survey) byColumns() bool {
	return len(v.scope.choices) > 0 && !slices.ContainsFunc(v.nodes, func(n *G.Node) bool {
		f := v.facts[n]
		return slices.Contains(f.Operands, v.scope.x) && !slices.Contains(v.scope.choices, n)
	})
}
