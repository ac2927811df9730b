package gradcheck

import (
	"context"
	"errors"
	"iter"
	"math"
	"slices"

	"github.com/descent/descent/graph/basic"
)

const (
	usualPoints = 3
	// clearShare is the share of a slope, or of the rows, at which a slip in a term
	// or a branch is a thousand times the tolerance. Below faintShare it could pass.
	clearShare = 1e3 * tolerance
	faintShare = 10 * tolerance
	// The search goes to radii of radiusRatio to the power of ±farthest, which is 3e9.
	radiusRatio = 3
	farthest    = 20
	// On more numbers than manyNumbers it takes every seventh try, which still
	// goes through both directions and all the signs.
	manyNumbers  = 1 << 20
	sparseStride = 7
)

// points returns a few usual points, and those that it takes for each goal to
// show. The notes name the goals that did not.
//
// Each version of the data has to meet the goals anew: a branch that is reached
// where its term is too small to show has not been checked.
func (c *checker) points(ctx context.Context, goals []*goal) (points []*point, notes []string, err error) {
	hidden := false // some term, at the last usual points
	all := len(goals)
	for kind := range redrawn + redraws {
		// On shrunk data, the rounding of a term that cancels would outweigh every true slope.
		if kind == shrunkData && (!hidden || len(goals) < all) {
			continue
		}
		v := c.version(kind)
		if v == nil {
			continue
		}
		usual, err := c.usual(ctx, v)
		if err != nil && kind == givenData { // the loss need not be defined on other data
			return nil, nil, err
		}
		if err != nil {
			continue
		}
		if kind == givenData {
			goals = slices.DeleteFunc(slices.Clone(goals), func(g *goal) bool { return c.cancels(g, usual) })
		}
		for _, g := range goals {
			g.share, g.best = 0, nil
		}
		for _, p := range usual {
			c.meet(goals, p)
			p.extra = kind != givenData
		}
		hidden = slices.ContainsFunc(goals, func(g *goal) bool { return g.term != nil && !g.quiet && g.share < clearShare })
		if err := c.explore(ctx, v, goals); err != nil {
			return nil, nil, err
		}
		points = append(points, usual...)
		for _, g := range goals {
			if g.best != nil && !slices.Contains(points, g.best) {
				points = append(points, g.best)
			}
		}
	}
	return points, unmet(goals), ctx.Err()
}

var errUndefined = errors.New("the loss is NaN or infinite at every point tried: look for a log, a root or a division whose argument can be zero or negative")

// usual returns points at which predictions are of order 1.
func (c *checker) usual(ctx context.Context, v *version) (points []*point, err error) {
	// Later tries suit losses that overflow, and those that need positive weights.
	for _, sign := range []float64{0, 1} {
		for _, radius := range []float64{1, 0.3, 3, 0.1, 0.01, 1e-4} {
			p, err := c.visit(ctx, v, c.draw(v, radius, sign), 1)
			if err != nil {
				return nil, err
			}
			if basic.Finite(p.loss) {
				p.radius = radius
				points = append(points, p)
			}
			if len(points) == usualPoints {
				return points, nil
			}
		}
	}
	if len(points) == 0 {
		return nil, errUndefined
	}
	return points, nil
}

// draw returns random weights, all of the given sign unless that is 0.
func (c *checker) draw(v *version, radius, sign float64) []float64 {
	w := make([]float64, len(v.scales))
	for i := range w {
		w[i] = radius * v.scales[i] * c.random.NormFloat64()
		if sign != 0 {
			w[i] = math.Copysign(w[i], sign)
		}
	}
	return w
}

// tries yields radii and signs, the mildest first: far out, even a right formula
// loses its digits.
func tries(stride int) iter.Seq2[float64, float64] {
	return func(yield func(radius, sign float64) bool) {
		signs, ways := []float64{0, 1, -1}, []float64{1, -1}
		perPower := len(signs) * len(ways)
		for i := 0; i < farthest*perPower; i += stride {
			power := float64(1+i/perPower) * ways[i/len(signs)%len(ways)]
			if !yield(math.Pow(radiusRatio, power), signs[i%len(signs)]) {
				return
			}
		}
	}
}

// explore looks for points of v that meet the goals which none has yet.
func (c *checker) explore(ctx context.Context, v *version, goals []*goal) error {
	stride := 1
	if v.data.X.Size()+len(v.scales) > manyNumbers {
		stride = sparseStride
	}
	for radius, sign := range tries(stride) {
		goals = slices.DeleteFunc(slices.Clone(goals), func(g *goal) bool { return g.share >= clearShare })
		if len(goals) == 0 || ctx.Err() != nil {
			break
		}
		w := c.draw(v, radius, sign)
		if !slices.ContainsFunc(goals, func(g *goal) bool { return g.term != nil || v.number(g.text, w) > g.share }) {
			continue
		}
		p, err := c.visit(ctx, v, w, max(1, radius))
		if err != nil {
			return err
		}
		p.extra, p.radius = true, radius
		gains := func(g *goal) bool { return c.share(g, p) > 2*g.share }
		if !basic.Finite(p.loss) || !basic.AllFinite(p.autodiff) || !slices.ContainsFunc(goals, gains) {
			continue
		}
		if p.nudged, err = c.visit(ctx, v, c.nudge(w), max(1, radius)); err != nil {
			return err
		}
		if p.wrongEntries(p.nudged.autodiff) == nil { // else rounding decides, as in sin(1e12)
			c.meet(goals, p)
		}
	}
	return nil
}
