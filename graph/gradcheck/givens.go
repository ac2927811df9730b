package gradcheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/formula"
)

// One draw of a given can hide a slip, as a negative threshold hides the branch below it. So a typed loss's
// givens are drawn again, and those that are one number take each sign, below 1 and above it.

// redraws is how many more draws there are.
const redraws = 4

// isOneNumber reports whether a given's declaration has neither sizes nor a value.
func isOneNumber(declaration string) bool { return !strings.ContainsAny(declaration, ":=") }

// redraw returns the version of the given kind, or nil if the loss has no givens.
func (s *subject) redraw(k kind) *version {
	spec, d, draw := s.given.g.Spec, s.given.data, int(k-redrawn)
	if spec.Givens == nil {
		return nil
	}
	d.Seed += uint64(1+draw) << 32
	spec.Givens = slices.Clone(spec.Givens)
	numbers := 0
	for i, declaration := range spec.Givens {
		if isOneNumber(declaration) {
			large := draw / 2
			sign := 1 - 2*((draw+large*numbers)%2) // the later draws mix the signs
			spec.Givens[i] = fmt.Sprintf("%s = %d * (%d + uniform(0.2, 0.9))", declaration, sign, large)
			numbers++
		}
	}
	m, err := withSpec(s.given.model, spec)
	if err != nil {
		return nil
	}
	v, err := newVersion(k, m, d, s.until)
	if err != nil {
		return nil
	}
	return v
}

// withSpec returns a typed model with another loss or other declarations.
func withSpec(m graph.Model, spec graph.Spec) (graph.Model, error) {
	other, err := formula.FromSpec(spec)
	m.Build = other.Build
	return m, err
}

// describeGivens says which numbers the givens had at a point, if a formula may well assume otherwise.
func (c *checker) describeGivens(p *point) (sentences []string) {
	var negative []string
	for _, declaration := range c.given.g.Spec.Givens {
		if isOneNumber(declaration) && p.on.number(declaration, p.w) < 0 {
			negative = append(negative, strings.TrimSpace(declaration))
		}
	}
	if p.on.kind >= redrawn {
		sentences = append(sentences, "The table is for another draw of the givens.")
	}
	if negative != nil && (p.on.kind >= redrawn || c.passesOn(c.version(redrawn))) {
		sentences = append(sentences, fmt.Sprintf("There %s is negative: if it cannot be, give it a value, as in %s = 0.5.", basic.List(negative, "and"), negative[0]))
	}
	return sentences
}

// passesOn reports whether the typed formula is right at one usual point of a version.
func (c *checker) passesOn(v *version) bool {
	if v == nil || c.text == "" || c.ofHessian {
		return false
	}
	p, err := visit(v.g, v.g.Forward, c.draw(v, 1, 0), v.scales)
	if err != nil {
		return false
	}
	p.on = v
	values, _ := c.read(c.text).at(p)
	return p.wrongEntries(values) == nil
}
