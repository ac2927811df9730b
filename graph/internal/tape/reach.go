package tape

import (
	"slices"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/op"
)

// Sources is what some cells were computed from, themselves included.
type Sources struct {
	tape *Tape
	has  []bool // by ID
}

// Sources returns all that the cells were computed from. A factor that was multiplied
// by zero does not count, as it had no effect.
func (t *Tape) Sources(cells []Cell) Sources {
	return t.trace(cells, func(s *step, item, operand int) bool {
		return s.kind != op.Mul || s.operands[1-operand][item].X != 0
	})
}

// trace goes back from the cells, along each operand that follows accepts.
func (t *Tape) trace(cells []Cell, follows func(s *step, item, operand int) bool) Sources {
	sources := Sources{t, make([]bool, t.last+1)}
	mark := func(cells []Cell) {
		for _, c := range cells {
			sources.has[c.ID] = c.ID != 0
		}
	}
	mark(cells)
	for i := range slices.Backward(t.steps) {
		s := &t.steps[i]
		for item := range s.items {
			for j, operand := range s.operands {
				if sources.hasItem(s, item) && follows(s, item, j) {
					mark(part(operand, item, s.items))
				}
			}
		}
	}
	return sources
}

func (sources Sources) of(s *step) []bool { return sources.has[s.first:][:len(s.results)] }

func (sources Sources) hasItem(s *step, item int) bool {
	return slices.Contains(part(sources.of(s), item, s.items), true)
}

// HasAny reports whether any of the cells is among the sources.
func (sources Sources) HasAny(cells []Cell) bool {
	return slices.ContainsFunc(cells, func(c Cell) bool { return int(c.ID) < len(sources.has) && sources.has[c.ID] })
}

// After reports whether every source was made after the cell with the given ID.
func (sources Sources) After(id int32) bool { return !slices.Contains(sources.has[:id+1], true) }

// Places returns where the sources were made, each place once and in order.
func (sources Sources) Places() (places []Place) {
	seen := map[Place]bool{}
	for i := range sources.tape.steps {
		s := &sources.tape.steps[i]
		if int(s.first) < len(sources.has) && !seen[s.Place] && slices.Contains(sources.of(s), true) {
			seen[s.Place] = true
			places = append(places, s.Place)
		}
	}
	return places
}

// FirstNotFinite returns where the first infinity or NaN that reached a cell was made.
func (t *Tape) FirstNotFinite(c Cell) (place Place, ok bool) {
	sources := t.trace([]Cell{c}, always)
	for i := range t.steps {
		s := &t.steps[i]
		for j, reached := range sources.of(s) {
			if reached && !basic.Finite(s.results[j]) {
				return s.Place, true
			}
		}
	}
	return Place{}, false
}

// Depends reports whether any of some cells was computed from any of the inputs.
func (t *Tape) Depends(cells, inputs []Cell) bool {
	t.Spend(int(t.last) / 10)
	return t.trace(cells, always).HasAny(inputs)
}

func always(*step, int, int) bool { return true }
