package gradcheck

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/gradcheck/internal/edit"
	"github.com/descent/descent/graph/internal/syntax"
)

// saturating are the functions that overflow, or round to a limit, past saturation.
var saturating = []string{"exp", "expm1", "sigmoid", "expit", "tanh", "sinh", "cosh", "softplus", "softmax"}

const saturation = 19 // where tanh rounds to 1

// overflows reports whether values are not finite only because p is far out, where
// the right formula exp(z) / (1 + exp(z)) is not either.
func (c *checker) overflows(values []float64, p *point, text string) (excused bool) {
	if !p.extra || basic.AllFinite(values) {
		return false
	}
	for _, text := range []string{c.answer.lossText, text} {
		statements, _ := syntax.Parse(text)
		for _, s := range statements {
			syntax.Walk(s.Value, func(n *syntax.Node) {
				if edit.IsCall(n) && slices.Contains(saturating, n.Op) && len(n.Args) > 0 {
					excused = excused || p.on.number(text[:s.From]+"max(abs("+n.Args[0].Text()+"))", p.w) > saturation
				}
			})
		}
	}
	return excused
}

// forgiveRounding overlooks the errors that a nudge changes by much of their size.
// Far out, a right formula may take a small number as the difference of huge ones.
func (p *point) forgiveRounding(hand derivation) {
	const margin = 10
	nudged, err := hand(p.nudged)
	if err != nil {
		return
	}
	p.hand = slices.Clone(p.hand)
	for i, truth := range p.autodiff {
		if basic.Finite(p.hand[i]) && math.Abs(p.hand[i]-truth) <= margin*math.Abs(p.hand[i]-nudged[i]) {
			p.hand[i] = truth
		}
	}
}

// cancels reports whether a goal is a term that is zero but for rounding, as that of a bias before batch norm is.
// No point can show such a term.
func (c *checker) cancels(g *goal, points []*point) bool {
	return g.term != nil && slices.ContainsFunc(points, func(p *point) bool {
		if c.share(g, p) >= faintShare {
			return false
		}
		nudged := *p
		nudged.w = c.nudge(p.w)
		here, there := c.termAt(*g.term, g.param, p), c.termAt(*g.term, g.param, &nudged)
		return here != nil && there != nil && floats.Distance(here, there, 2) > 1e-3*floats.Norm(here, 2)
	})
}

// nudge returns w with its last few digits changed.
func (c *checker) nudge(w []float64) []float64 {
	const share = 1e-13
	w = slices.Clone(w)
	for i := range w {
		w[i] *= 1 + share*c.random.NormFloat64()
	}
	return w
}
