package formula

import (
	"cmp"
	"slices"
)

// A calculator works out the numbers of exprs, with no graph and no machine. It
// remembers them, so that a formula that differs little from the last costs little.
type calculator struct {
	fixed  memory // what does not depend on the weights
	points []*point
	held   int // numbers in all of those
}

type memory map[*expr][]float64

type point struct {
	weights []float64
	values  memory
}

const (
	maxPoints     = 16       // more than a check goes back and forth between
	maxRemembered = 16 << 20 // numbers: 128 MB
)

// run returns the numbers of e, which must not be changed.
func (c *calculator) run(e *expr, weights []float64) []float64 {
	at := c.at(weights)
	memoryOf := func(e *expr) memory {
		if e.learned {
			return at.values
		}
		return c.fixed
	}
	missing := e.needs(func(e *expr) bool { return memoryOf(e)[e] != nil })
	lastUse := map[*expr]*expr{}
	for _, step := range missing {
		for _, operand := range step.operands {
			lastUse[operand.expanded()] = step
		}
	}
	for _, step := range missing {
		operands := each(step.operands, func(x *expr) []float64 { return memoryOf(x)[x.expanded()] })
		if len(operands) == 0 {
			operands = [][]float64{at.weights}
		}
		values := step.compute(operands...)
		memoryOf(step)[step] = values
		c.held += step.footprint()
		for _, x := range step.operands {
			if x = x.expanded(); c.held > maxRemembered && lastUse[x] == step && memoryOf(x)[x] != nil {
				c.held -= x.footprint()
				delete(memoryOf(x), x)
			}
		}
	}
	return memoryOf(e)[e.expanded()]
}

// footprint returns how many numbers a primitive's values take that the data does not.
func (e *expr) footprint() int {
	if len(e.operands) == 0 && !e.known {
		return 0
	}
	return int(e.shape.count())
}

// at returns the memory for some weights, having forgotten all if that is full.
func (c *calculator) at(weights []float64) *point {
	i := slices.IndexFunc(c.points, func(p *point) bool { return slices.Equal(p.weights, weights) })
	if c.fixed == nil || c.held > maxRemembered || i < 0 && len(c.points) == maxPoints {
		*c, i = calculator{fixed: memory{}}, -1
	}
	if i < 0 {
		i, c.points = len(c.points), append(c.points, &point{slices.Clone(weights), memory{}})
	}
	return c.points[i]
}

// values returns the numbers of an expr that is known.
func (b *builder) values(e *expr) []float64 {
	if e.number != nil {
		return []float64{*e.number}
	}
	b.checkRoom(e, false)
	return new(calculator).run(e, nil)
}

// checkRoom refuses e if it needs too large an array. In a graph, which is run a
// few rows at a time, an array may have any number of rows of moderate width.
func (b *builder) checkRoom(e *expr, inGraph bool) {
	limit := max(maxElements, b.dataSize)
	for _, step := range e.needs(nil) {
		for _, x := range append([]*expr{step}, step.operands...) {
			if x.shape.count() <= limit || inGraph && !step.stored && x.shape.isTiled() {
				continue
			}
			at := cmp.Or(x.span, b.spans[x], b.at)
			panic(at.Errorf("%s would be %s, and the limit is %d numbers: use smaller arrays, or multiply by a vector first, as in X @ (X.T @ y)",
				at.Quote(), x.shape.describe(), maxElements))
		}
	}
}

func (s shape) isTiled() bool {
	return len(s) >= 2 && s[0].symbol == "N" && !s[1:].has("N") && s[1:].count() <= maxTiledWidth
}
