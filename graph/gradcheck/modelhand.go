package gradcheck

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/graph/internal/syntax"
)

// modelGradient returns the model's own hand gradient at p, with the penalties'.
func (c *checker) modelGradient(p *point) (gradient []float64, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the hand gradient panicked: %v", cause)
		}
	}()
	m, d := p.on.model, p.on.data
	x := mat.NewDense(d.X.Shape()[0], d.X.Shape()[1], d.X.Float64s())
	gradient = slices.Clone(m.Hand.Gradient(x, targetsOf(d), slices.Clone(p.w)))
	if len(gradient) != len(p.w) {
		fault := &formula.Error{Message: fmt.Sprintf("it has %d numbers, and needs one for each of the %d weights", len(gradient), len(p.w))}
		return nil, syntax.OfKind(formula.ErrShape, fault)
	}
	if c.overflows(gradient, p, "") {
		p.overflowed = true
		return p.autodiff, nil
	}
	l1, l2 := p.on.penalties()
	for i, penalised := range p.g.Penalised() {
		if penalised && p.w[i] != 0 {
			gradient[i] += math.Copysign(l1, p.w[i]) + 2*l2*p.w[i]
		}
	}
	return gradient, nil
}

// modelFormula returns the text of the model's own hand gradient, if it has one.
func (v *version) modelFormula() string {
	text := strings.TrimSpace(v.model.Hand.Formula)
	if text == "" {
		return text
	}
	mask := ""
	if slices.Contains(v.g.Penalised(), false) {
		mask = "penalised * "
	}
	l1, l2 := v.penalties()
	if l1 > 0 {
		text += fmt.Sprintf(" + %v * %ssign(%s)", l1, mask, v.g.Layout[0].Name)
	}
	if l2 > 0 {
		text += fmt.Sprintf(" + %v * %s%s", 2*l2, mask, v.g.Layout[0].Name)
	}
	return text
}

// penalties returns their strengths as the loss has them, which may be in the target's units.
func (v *version) penalties() (l1, l2 float64) {
	l1, l2 = v.model.Penalties()
	unit := v.g.PenaltyUnit()
	return l1 * unit, l2 * unit * unit
}
