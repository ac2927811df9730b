package graph

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/internal/tensors"
)

// These may stand for the strength of a penalty.
const (
	// None forbids the penalty, where zero leaves training free to add one to a
	// classifier that has no optimum without it.
	None = -1
	// Validated lets training choose the strength by cross-validation.
	Validated = -2
)

// Penalties returns the strengths that m fixes. One that it does not is zero.
func (m Model) Penalties() (l1, l2 float64) { return max(0, m.L1), max(0, m.L2) }

// HasL1 reports whether the loss gets an L1 penalty, of any strength.
func (m Model) HasL1() bool { return m.L1 > 0 || m.L1 == Validated }

// HasL2 reports whether the loss gets an L2 penalty, of any strength.
func (m Model) HasL2() bool { return m.L2 > 0 || m.L2 == Validated }

// HasPenalty reports whether it gets either.
func (m Model) HasPenalty() bool { return m.HasL1() || m.HasL2() }

func checkStrength(name string, strength float64) error {
	if strength == None || strength == Validated || strength >= 0 && !math.IsInf(strength, 0) {
		return nil
	}
	return fmt.Errorf("the %s penalty is %v: it must be zero or more, and finite", name, strength)
}

// PenaltyUnit returns what L1 is multiplied by, and L2 twice. That is 1, unless the loss
// has the square of the target's unit and the weights, unlike a linear model's, have none.
func (g *Graph) PenaltyUnit() float64 {
	if g.TargetUnits && g.Squares > 0 {
		return cmp.Or(g.scope.data.Units.Scale, 1)
	}
	return 1
}

// PenaltyValue returns the part of the loss that the model's fixed penalties make, at the current weights.
func (g *Graph) PenaltyValue() (penalty float64) {
	if !g.model.HasPenalty() {
		return 0
	}
	l1, l2 := g.model.Penalties()
	for i, penalised := range g.Penalised() {
		if w := g.PenaltyUnit() * g.Weights[i]; penalised {
			penalty += l1*math.Abs(w) + l2*w*w
		}
	}
	return penalty
}

// penalise adds the model's penalties to the loss.
func (g *Graph) penalise(m Model) {
	s, unit := g.scope, g.PenaltyUnit()
	if m.HasL1() {
		g.addPenalty(s.strength("l1", m.L1, &s.tuning.L1, unit), array.Abs)
	}
	if m.HasL2() {
		g.addPenalty(s.strength("l2", m.L2, &s.tuning.L2, unit*unit), array.Square)
	}
}

// strength returns the node for a factor times a penalty's, fixed or else tuned.
func (s *Scope) strength(name string, fixed float64, tuned *float64, factor float64) *G.Node {
	if fixed == Validated {
		return array.Mul(s.tunable(name+" strength", tuned), factor)
	}
	return s.Constant(fixed * factor)
}

func (g *Graph) addPenalty(strength *G.Node, size func(*G.Node) *G.Node) {
	for _, p := range g.Layout {
		if p.bias {
			continue
		}
		sizes := size(p.node)
		if !p.Penalised(0) {
			sizes = array.Mul(g.scope.mask(p), sizes)
		}
		g.Loss = array.Add(g.Loss, array.Mul(strength, array.Sum(sizes)))
	}
}

// mask returns the input that says which of p's weights are penalised. It has no
// numbers until [Scope.fillMasks].
func (s *Scope) mask(p Param) *G.Node {
	if s.masks[p.Name] == nil {
		name := "penalised"
		if len(s.masks) > 0 {
			name += "_" + p.Name
		}
		s.masks[p.Name] = s.Input(name, make([]float64, p.Size), p.Shape...)
	}
	return s.masks[p.Name]
}

func (s *Scope) fillMasks(layout []Param) {
	for _, p := range layout {
		if s.masks[p.Name] == nil {
			continue
		}
		mask := make([]float64, p.Size)
		for i := range mask {
			if p.Penalised(i) {
				mask[i] = 1
			}
		}
		tensors.Assign(s.masks[p.Name].Value(), mask)
	}
}

// PenalisedOf returns a node shaped like the parameter of the given name, with a zero
// for each weight that an L2 penalty spares and a one for the rest. If the parameter
// has as many rows as X has columns, this declares them to be the features.
func (s *Scope) PenalisedOf(name string) *G.Node {
	i := slices.IndexFunc(s.params, func(p Param) bool { return p.Name == name })
	if i < 0 {
		panic(fmt.Errorf("there is no parameter %q to penalise: ask for it with Param first", name))
	}
	p := &s.params[i]
	if len(p.Shape) > 0 && p.Shape[0] == s.Features() {
		p.FeatureAxis = 0
	}
	return s.mask(*p)
}
