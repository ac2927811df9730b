package graph

import (
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/op"
)

// A Form is a way to prepare the features for a model.
type Form int

const (
	// Table is for columns that have units of their own. Each may be standardised, and
	// a column of ones added.
	Table Form = iota
	// Grid is for the pixels of an image or the steps of a sequence. They may share a
	// centre and a scale, and no column may be added.
	Grid
	// Raw is for features that must stay as they are, such as an embedding's ids.
	Raw
)

// form returns what m asks for, or else what its layers do with X.
func (v *survey) form(m Model) Form {
	if m.Raw {
		return Raw
	}
	if v.scope.record.spec.Kind == "formula" { // its X is the same whatever it does with it
		return Table
	}
	form := Table
	ofX := map[*G.Node]bool{v.scope.x: true} // made from X without any weights
	for _, n := range v.nodes {
		f := v.facts[n]
		if f.IDs && ofX[f.Operands[1]] {
			return Raw
		}
		if !f.learned && slices.ContainsFunc(f.Operands, func(operand *G.Node) bool { return ofX[operand] }) {
			ofX[n] = true
		}
		if _, own := op.Of(n); own && f.Kind == op.Reshape && ofX[n] && n.Dims() > 2 {
			form = Grid
		}
	}
	return form
}
