package homework

import (
	"context"
	"maps"
	"slices"

	"github.com/descent/descent/graph/internal/python"
	"github.com/descent/descent/graph/internal/syntax"
	"github.com/descent/descent/graph/internal/tape"
)

// An intermediate is an array that a statement has just assigned, written into or returned.
type intermediate struct {
	number    int // in the run
	name      string
	statement *syntax.Node
	array     *python.Array
	cells     []tape.Cell
}

// isResult reports whether n is what a statement assigns to or returns, or an item of that.
func isResult(n, statement *syntax.Node) bool {
	results := statement.Args
	switch {
	case n == statement: // an update, or the body of a lambda
		return true
	case statement.Kind == syntax.Assignment && statement.Op == "=":
		results = results[:len(results)-1]
	case statement.Kind != syntax.Keyword:
		return false
	}
	return slices.ContainsFunc(results, func(result *syntax.Node) bool {
		return result == n || result != nil && result.Kind == syntax.Tuple && slices.Contains(result.Args, n)
	})
}

// onIntermediates makes a machine show each one.
func onIntermediates(m *python.Machine, show func(intermediate)) {
	owners, count := map[*syntax.Node]python.Value{}, 0
	m.Evaluated = func(n *syntax.Node, v python.Value, _ *python.Scope) {
		statement, name := m.Statement, n
		if statement.Kind == syntax.Assignment {
			target := statement.Args[0]
			if target.Kind == syntax.Index && n == target.Args[0] {
				owners[statement] = v
			}
			if n == statement {
				name = target
			}
			if owner, ok := owners[statement].(*python.Array); ok && name == target {
				name, v = target.Args[0], owner
			}
		}
		if a, ok := v.(*python.Array); ok && isResult(n, statement) {
			count++
			show(intermediate{number: count, name: name.Quote(), statement: statement, array: a})
		}
	}
}

// intermediates runs a draw again, and returns the last state in which each statement left each array.
func (p *program) intermediates(d draw) (*run, []intermediate) {
	const mostEach = 8 // for a statement in a loop, whose last is always among them
	kept := map[*syntax.Node][]intermediate{}
	d.prepare = func(m *python.Machine) {
		onIntermediates(m, func(x intermediate) {
			others := slices.DeleteFunc(kept[x.statement], func(other intermediate) bool { return other.array == x.array })
			x.cells = x.array.Cells()
			kept[x.statement] = append(others[:min(len(others), mostEach-1)], x)
		})
	}
	r, fault := p.run(d)
	if r.prepare = nil; fault != nil || r.differentiate() != nil {
		return r, nil
	}
	all := slices.Concat(slices.Collect(maps.Values(kept))...)
	slices.SortFunc(all, func(a, b intermediate) int { return a.number - b.number })
	return r, all
}

// firstWrong returns the first intermediate that is no gradient, though a wrong claim comes
// right when some value's true gradient is put in its place. It also names that value.
func (c *checker) firstWrong(ctx context.Context, failed *run, wrong []*claim) (first *intermediate, of string) {
	r, all := c.intermediates(failed.draw)
	var wrongCells []tape.Cell
	for _, claim := range wrong {
		wrongCells = append(wrongCells, claim.hand.cells...)
	}
	forward, feeding := r.machine.Sources([]tape.Cell{r.loss}), r.machine.Sources(wrongCells)
	values := slices.DeleteFunc(slices.Clone(all), func(x intermediate) bool { return !forward.HasAny(x.cells) })
	for _, claim := range r.claims {
		values = slices.Insert(values, 0, intermediate{name: claim.of.name, cells: claim.of.cells})
	}
	allowance := searchWork / 2
	for _, x := range all {
		if !c.inFile(x.statement) || !feeding.HasAny(x.cells) || slices.ContainsFunc(values, func(v intermediate) bool { return slices.Equal(v.cells, x.cells) }) {
			continue
		}
		alike := slices.DeleteFunc(slices.Clone(values), func(v intermediate) bool { return len(v.cells) != len(x.cells) })
		alike = slices.CompactFunc(alike, func(a, b intermediate) bool { return slices.Equal(a.cells, b.cells) })
		if slices.ContainsFunc(alike, func(v intermediate) bool { return r.isGradient(x.cells, v.cells) }) {
			continue
		}
		if allowance -= 2 * len(alike) * (failed.work + trialWork); allowance < 0 || ctx.Err() != nil {
			break
		}
		if i := slices.Index(inParallel(alike, func(v intermediate) bool { return r.heals(x, r.gradient.Of(v.cells), failed.off()) }), true); i >= 0 {
			return &x, alike[i].name
		}
	}
	return nil, ""
}

// isGradient reports whether hand is a multiple of the gradient for some cells. Constants
// among those, such as padding, have no gradient to compare.
func (r *run) isGradient(hand, of []tape.Cell) bool {
	numbers := tape.Numbers(hand)
	for i, c := range of {
		if c.ID == 0 {
			numbers[i] = 0
		}
	}
	_, ok := multiple(r.gradient.Of(of), numbers)
	return ok
}

// heals reports whether some multiple of the slopes, in place of an intermediate, makes the
// claim for one of some variables right. A multiple will do, since 1/N may come later.
func (r *run) heals(x intermediate, slopes []float64, variables []string) bool {
	with := func(factor float64) *run {
		d := r.draw
		d.unrecorded, d.allowance = true, r.allowanceForEdits()
		d.prepare = func(m *python.Machine) {
			onIntermediates(m, func(now intermediate) {
				if now.number == x.number && now.array.Size() == len(slopes) {
					cells := make([]tape.Cell, len(slopes))
					for i, slope := range slopes {
						cells[i].X = factor * slope
					}
					now.array.SetCells(cells)
				}
			})
		}
		if tried, fault := r.run(d); fault == nil && tried.adopt(r) {
			return tried
		}
		return nil
	}
	tried, twice := with(1), with(2)
	if tried == nil || twice == nil {
		return false
	}
	if by, ok := extrapolate(tried, twice, variables); ok && !slices.ContainsFunc(variables, tried.isRight) {
		tried = with(1 + by)
	}
	return tried != nil && slices.ContainsFunc(variables, tried.isRight)
}

func (r *run) isRight(variable string) bool { return !slices.Contains(r.off(), variable) }
