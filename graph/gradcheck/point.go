package gradcheck

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
)

const (
	// tolerance is the relative error up to which two slopes are the same.
	tolerance = 1e-6
	// negligible is the share of the largest slope that rounding may account for.
	negligible = 1e-12
	// roughness allows for kinks to both sides of a point, whose bends may cancel.
	roughness = 10

	rule = "Two slopes agree if they differ by at most 1e-6 of the larger, or by rounding alone. " +
		"Autodiff must agree with the central difference at some step, or lie within the uncertainty of the best step. " +
		"The hand gradient must agree with autodiff or, at a kink, lie between the slopes on either side."
)

// A point is a place in a graph's weights, with the loss and gradients there.
type point struct {
	g      *graph.Graph
	run    func() (float64, error) // gives the loss at the graph's weights
	w      []float64
	scales []float64 // one for each entry of autodiff

	loss           float64
	autodiff, hand []float64 // hand may be nil
	noise          float64   // a slope that is negligible, in units of the scales

	weightScales []float64 // if autodiff is the Hessian

	on         *version
	nudged     *point  // one within rounding of it, if it is far out
	extra      bool    // it is not a usual point on the given data
	overflowed bool    // the hand did, and was excused
	radius     float64 // its weights' size over the usual, or 0 if it was given
	branch     string  // the one that it was chosen to reach
}

func visit(g *graph.Graph, run func() (float64, error), w, scales []float64) (*point, error) {
	copy(g.Weights, w)
	loss, err := g.Backward()
	if err != nil {
		return nil, err
	}
	p := &point{g: g, run: run, w: w, scales: scales, loss: loss, autodiff: slices.Clone(g.Gradient)}
	p.measureNoise()
	return p, nil
}

func (p *point) measureNoise() {
	// Where every slope cancels to nothing, only the loss tells how large the
	// terms were: as large as itself, or as its root if it is a mean square.
	largest := min(math.Abs(p.loss), math.Sqrt(math.Abs(p.loss)))
	for i, slope := range p.autodiff {
		if basic.Finite(slope) {
			largest = max(largest, math.Abs(slope)*p.scales[i])
		}
	}
	p.noise = negligible * largest
}

// A direction moves a run of the weights, and leaves the others.
type direction struct {
	name  string
	from  int
	along []float64
	unit  float64 // the step that the ladder's steps are multiples of
}

func (p *point) direction(random *rand.Rand, from, count int) direction {
	along := make([]float64, count)
	for i := range along {
		along[i] = random.NormFloat64() * p.scales[from+i]
	}
	return direction{name: "direction", from: from, along: along, unit: 1}
}

// slope returns the derivative along v that a gradient implies, or NaN for none.
func (v direction) slope(gradient []float64) float64 {
	if gradient == nil {
		return math.NaN()
	}
	return floats.Dot(v.along, gradient[v.from:][:len(v.along)])
}

// allowance returns by how much two slopes may differ and still agree, given the
// unit step of their direction.
func (p *point) allowance(a, b, unit float64) float64 {
	return tolerance*max(math.Abs(a), math.Abs(b)) + p.noise/unit
}

// misfit returns the difference of two slopes as a multiple of their allowance.
func (p *point) misfit(a, b, unit float64) float64 {
	switch {
	case !basic.Finite(a) || !basic.Finite(b):
		return math.Inf(1)
	case a == b:
		return 0
	}
	return math.Abs(a-b) / p.allowance(a, b, unit)
}

// differs reports whether the i-th of some values is not autodiff's.
func (p *point) differs(values []float64, i int) bool {
	return p.misfit(values[i], p.autodiff[i], p.scales[i]) > 1
}

// suspects returns the weights in a run where the hand gradient is not
// autodiff's, the worst first.
func (p *point) suspects(from, count int) []int {
	misfit := func(i int) float64 { return p.misfit(p.hand[i], p.autodiff[i], p.scales[i]) }
	var wrong []int
	for i := from; i < min(from+count, len(p.hand)); i++ {
		if misfit(i) > 1 {
			wrong = append(wrong, i)
		}
	}
	slices.SortStableFunc(wrong, func(i, j int) int { return cmp.Compare(misfit(j), misfit(i)) })
	return wrong
}

// judge applies the rule along v.
func (p *point) judge(ctx context.Context, v direction) (Coordinate, error) {
	c := Coordinate{Name: v.name, Autodiff: v.slope(p.autodiff), Hand: v.slope(p.hand)}
	agree := func(a, b float64) bool { return p.misfit(a, b, v.unit) <= 1 }
	handAgrees := p.hand == nil || agree(c.Hand, c.Autodiff) || len(p.suspects(v.from, len(v.along))) == 0
	confirmed := false
	e, err := p.estimate(ctx, v, func(d difference) bool {
		confirmed = confirmed || agree(c.Autodiff, d.slope)
		// Only the whole ladder can tell whether a kink excuses the hand gradient.
		return agree(c.Autodiff, d.slope) && (handAgrees || !(math.Abs(c.Hand-d.slope) <= 2*d.bend))
	})
	if err != nil {
		return c, err
	}
	covers := func(slope float64) bool {
		return basic.Finite(slope) && math.Abs(slope-e.slope) <= e.uncertainty+p.allowance(slope, e.slope, v.unit)
	}
	c.Numeric, c.Uncertainty, c.Kink = e.slope, e.uncertainty, e.kink
	unseen := math.IsNaN(e.slope) // as at the edge of the loss's domain
	rough := !e.kink && math.Abs(c.Autodiff-e.slope) <= roughness*e.uncertainty && basic.Finite(c.Autodiff)
	c.AutodiffOK = confirmed || covers(c.Autodiff) || rough || unseen && basic.Finite(c.Autodiff)
	c.AutodiffError = p.relativeError(c.Autodiff, c.Numeric, v.unit)
	if c.AutodiffOK {
		c.HandOK = handAgrees || e.kink && covers(c.Hand)
		c.HandError = p.relativeError(c.Hand, c.Autodiff, v.unit)
	} else {
		c.HandOK = p.hand == nil || covers(c.Hand)
		c.HandError = p.relativeError(c.Hand, c.Numeric, v.unit)
	}
	return c, nil
}

// relativeError is |a − b| over the larger of the two, or over the least slope
// that rounding leaves meaningful.
func (p *point) relativeError(a, b, unit float64) float64 {
	if !basic.Finite(a) || !basic.Finite(b) {
		return math.NaN()
	}
	return tolerance * p.misfit(a, b, unit)
}

// wrongEntries returns those in which values are not autodiff's: all, if there are none.
func (p *point) wrongEntries(values []float64) (wrong []int) {
	for i := range p.autodiff {
		if values == nil || p.differs(values, i) {
			wrong = append(wrong, i)
		}
	}
	return wrong
}
