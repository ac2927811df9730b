package homework

import (
	"maps"
	"math"
	"slices"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/python"
	"github.com/descent/descent/graph/internal/syntax"
	"github.com/descent/descent/graph/internal/tape"
)

// A branch is a comparison, a maximum or a minimum.
type branch struct {
	node *syntax.Node
	kind *op.Kind
}

func (b branch) isBound() bool { return b.kind == op.Maximum || b.kind == op.Minimum }

// sides says what has been seen of a branch.
type sides struct {
	taken [2]bool
	drawn bool // some of its numbers were drawn
	idle  bool // it is a guard, a bound that only keeps numbers in range, or a test of floats for equality
}

func (s *sides) both() bool { return s.taken[0] && s.taken[1] }

// A coverage is what some runs have reached.
type coverage struct {
	branches []branch // in the order in which they were met
	sides    map[branch]*sides
	forward  expressions // the expressions that fed the loss
	fed      expressions // those that fed a claim
}

func newCoverage() *coverage {
	return &coverage{sides: map[branch]*sides{}, forward: expressions{}, fed: expressions{}}
}

// observe makes a machine report its branches to c.
func (c *coverage) observe(m *python.Machine) {
	m.Compared = func(kind *op.Kind, a, b, results []tape.Cell) {
		at := branch{m.Expression, kind}
		if c.sides[at] == nil {
			c.branches, c.sides[at] = append(c.branches, at), &sides{}
		}
		s := c.sides[at]
		for i, result := range results {
			x, limit := a[i], b[i]
			if !x.Drawn {
				x, limit = limit, x
			}
			side := result.X == 1
			if at.isBound() {
				side = result.X == x.X
			}
			s.taken[basic.OneIf(side)] = true
			s.drawn, s.idle = s.drawn || x.Drawn, s.idle || x.Drawn && at.isIdle(x.X, limit)
		}
	}
}

func (b branch) isIdle(x float64, limit tape.Cell) bool {
	const near, far = 0.01, 10
	switch offset := min(math.Abs(limit.X), math.Abs(limit.X-1)); {
	case b.kind == op.Equal || b.kind == op.NotEqual:
		return x != math.Trunc(x) || limit.X != math.Trunc(limit.X)
	case limit.Drawn:
		return false
	case b.isBound():
		return offset > far || 0 < offset && offset < near
	}
	return tape.IsGuard(limit.X) || !basic.Finite(limit.X)
}

// add takes in a run, and what another coverage has seen of it.
func (c *coverage) add(r *run, seen *coverage) {
	for _, b := range seen.branches {
		if c.sides[b] == nil {
			c.branches, c.sides[b] = append(c.branches, b), seen.sides[b]
		}
		own, other := c.sides[b], seen.sides[b]
		own.taken = [2]bool{own.taken[0] || other.taken[0], own.taken[1] || other.taken[1]}
		own.drawn, own.idle = own.drawn || other.drawn, own.idle || other.idle
	}
	maps.Copy(c.forward, r.feeding(r.loss))
	maps.Copy(c.fed, r.feeding(r.handCells()...))
}

func (r *run) handCells() (cells []tape.Cell) {
	for _, c := range r.claims {
		cells = append(cells, c.hand.cells...)
	}
	return cells
}

// isSought reports whether both sides of a branch should be tried. A bound on the gradient
// itself is clipping, which is meant to make it differ.
func (c *coverage) isSought(b branch) bool {
	return c.sides[b].drawn && !c.sides[b].idle && (!b.isBound() || c.forward[b.node])
}

// open returns the branches of which only one side has been seen.
func (c *coverage) open() []branch {
	return slices.DeleteFunc(slices.Clone(c.branches), func(b branch) bool { return c.sides[b].both() || !c.isSought(b) })
}

// gains reports whether another run took the other side of an open branch, and of no
// bound that is best left alone.
func (c *coverage) gains(seen *coverage) (gains bool) {
	for b, other := range seen.sides {
		if own := c.sides[b]; own != nil && !own.both() && own.taken != other.taken {
			if b.isBound() && !c.isSought(b) {
				return false
			}
			gains = gains || c.isSought(b)
		}
	}
	return gains
}

// hides reports whether the side of a branch that no draw took holds gradient arithmetic.
// To find out, it makes a run take that side.
func (c *coverage) hides(b branch, base *run) bool {
	if b.isBound() {
		return false
	}
	d := base.draw
	d.allowance = base.allowanceForEdits()
	d.prepare = func(m *python.Machine) {
		m.Compared = func(kind *op.Kind, _, _, results []tape.Cell) {
			for i := range results {
				if (branch{m.Expression, kind}) == b {
					results[i].X = 1 - results[i].X
				}
			}
		}
	}
	forced, err := base.run(d)
	if err != nil { // it is a path for errors
		return false
	}
	forward := forced.feeding(forced.loss)
	for n := range forced.feeding(forced.handCells()...) {
		if !c.fed[n] && !forward[n] && n != b.node {
			return true
		}
	}
	// A constant slope takes no arithmetic, and is as unchecked unless it is zero.
	before, after := base.handCells(), forced.handCells()
	for i := range min(len(before), len(after)) {
		if forced.loss.X == base.loss.X && after[i].X != before[i].X && after[i].X != 0 {
			return true
		}
	}
	return false
}
