package formula

import (
	"fmt"
	"slices"

	"github.com/descent/descent/graph/internal/syntax"
)

// A Program is a compiled formula.
type Program struct {
	Statements []syntax.Statement

	evaluator *Evaluator
	in        *interpreter
	last      *expr
}

// Last returns the value of the last statement.
func (p *Program) Last() Array { return Array{p.evaluator, p.last} }

// Defined returns the last value of a name that the formula itself defines.
func (p *Program) Defined(name string) (Array, bool) {
	if !slices.Contains(p.in.defined, name) {
		return Array{}, false
	}
	return p.evaluator.array(p.in.names[name].expr)
}

// Of returns the value of a node of the Statements.
func (p *Program) Of(n *syntax.Node) (Array, bool) { return p.evaluator.array(p.in.read[n]) }

// An Array has any number of axes, and may depend on the weights.
type Array struct {
	evaluator *Evaluator
	expr      *expr
}

// Shape returns the length of each axis.
func (a Array) Shape() []int { return a.expr.shape.lengths() }

// Sizes is like Shape, with N, d and K where those apply.
func (a Array) Sizes() []string { return a.expr.shape.symbols() }

// SameShape reports whether the shapes agree, and not by the accident that N equals d.
func (a Array) SameShape(other Array) bool { return a.expr.shape.fits(other.expr.shape) }

// At returns the numbers row by row, for weights that are laid out as the graph's
// are. They are remembered, and must not be changed.
func (a Array) At(weights []float64) (values []float64, err error) {
	defer syntax.Recover(&err)
	ev := a.evaluator
	if len(weights) != ev.graph.Size() {
		return nil, fmt.Errorf("there are %d weights, and the model has %d: give one for each", len(weights), ev.graph.Size())
	}
	ev.scope.checkRoom(a.expr, false)
	return ev.calculator.run(a.expr, weights), nil
}
