package minimize

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent/graph/basic"
)

// An L1 penalty gives the loss a corner wherever a weight is zero, and between those
// it is smooth. So every method can treat it as smooth if no step crosses a corner:
// a weight that would, stops at exactly zero, and leaves only if its slope outweighs
// the penalty's (Andrew and Gao's orthant-wise method).

// A cornerTurner helps a method that goes by curvature. That holds only between
// corners, so where they cut its step short, plain descent is quicker to find which
// weights belong at zero.
type cornerTurner struct {
	step func(rate float64)
	rule *Secant
}

// after follows a step that went the given share of its way, and reports whether the
// two together have moved s.
func (c *cornerTurner) after(s *State, share float64) (moved bool) {
	const most, calm = 30, 3 // steps: in all, and in a row that change no zero
	if s.function.Corners == nil || share >= 1 {
		return share > 0
	}
	if c.rule == nil {
		c.step, c.rule = s.stepper(Vanilla), NewSecant(s.BestFirstRate(Vanilla))
	}
	before := s.Loss
	for steps, quiet := 0, 0; steps < most && quiet < calm; steps++ {
		if !c.rule.follow(s, c.step) {
			c.rule = nil
			break
		}
		quiet++
		if !slices.EqualFunc(s.W, c.rule.from.W, func(a, b float64) bool { return (a == 0) == (b == 0) }) {
			quiet = 0
		}
	}
	return share > 0 || s.Loss < before
}

// shortenAtCorners gives each weight at zero the shortest slope that it has there.
func (s *State) shortenAtCorners(p *Point) {
	for j, corner := range s.function.Corners {
		if p.W[j] == 0 {
			p.Gradient[j] = math.Copysign(max(0, math.Abs(p.Gradient[j])-corner), p.Gradient[j])
		}
	}
}

// pinned reports whether a weight is at a corner that holds it.
func (s *State) pinned(j int) bool {
	return s.function.Corners[j] > 0 && s.W[j] == 0 && s.Gradient[j] == 0
}

func (s *State) pinnedWeights() []int {
	return slices.DeleteFunc(basic.Range(0, len(s.function.Corners)), func(j int) bool { return !s.pinned(j) })
}

// allowed reports whether weight j may go from one value to another: it keeps its
// sign, or leaves zero downhill.
func (s *State) allowed(j int, from, to, slope float64) bool {
	side := from
	if side == 0 {
		side = -slope
	}
	return s.function.Corners[j] == 0 || side > 0 && to > 0 || side < 0 && to < 0 || math.IsNaN(to)
}

// stopAtCorners sets to zero each weight of a move that is not allowed.
func (s *State) stopAtCorners(to, from, gradient []float64) {
	for j := range s.function.Corners {
		if !s.allowed(j, from[j], to[j], gradient[j]) {
			to[j] = 0
		}
	}
}

// firstCorner drops from a direction the moves that a corner forbids at once, and
// returns how far along it the next corner lies.
func (s *State) firstCorner(direction []float64) (distance float64) {
	distance = math.Inf(1)
	for j := range s.function.Corners {
		switch {
		case s.allowed(j, s.W[j], direction[j], s.Gradient[j]):
		case s.W[j] == 0:
			direction[j] = 0
		case direction[j] != 0:
			distance = min(distance, math.Abs(s.W[j]/direction[j])*(1+4*eps))
		}
	}
	return distance
}

// dropAtCorners zeroes the elements of v whose weights in w lie at a corner.
func (s *State) dropAtCorners(v, w []float64) {
	for j, corner := range s.function.Corners {
		if corner > 0 && w[j] == 0 {
			v[j] = 0
		}
	}
}

// dropPinned zeroes the elements of v whose weights are pinned.
func (s *State) dropPinned(v []float64) {
	for j := range s.function.Corners {
		if s.pinned(j) {
			v[j] = 0
		}
	}
}

// downhillFromCorners is like c.downhill. A weight that is about to leave its corner
// may be pushed back by the others, so it solves again with such weights held.
func (s *State) downhillFromCorners(c curvature) []float64 {
	gradient := slices.Clone(s.Gradient)
	for {
		step := c.downhill(gradient)
		held := slices.DeleteFunc(basic.Range(0, len(s.function.Corners)), func(j int) bool {
			return s.W[j] != 0 || gradient[j] == 0 || s.allowed(j, 0, step[j], gradient[j])
		})
		whole, ok := c.(*dense)
		if !ok || len(held) == 0 {
			return step
		}
		for _, j := range held {
			gradient[j] = 0
		}
		c = newDense(whole.h, whole.scales, held)
	}
}

// withoutPinned returns a Hessian in which the weights that are held at their
// corners have no bearing on the others.
func withoutPinned(h *mat.SymDense, held []int) *mat.SymDense {
	if len(held) == 0 {
		return h
	}
	n := h.SymmetricDim()
	apart := mat.NewSymDense(n, nil)
	apart.CopySym(h)
	for _, j := range held {
		for i := range n {
			apart.SetSym(i, j, 0)
		}
		apart.SetSym(j, j, max(h.At(j, j), math.SmallestNonzeroFloat64*0x1p100))
	}
	return apart
}
