package tape

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/tensors"
)

// maxBatches bounds the size of gorgonia's graph.
const maxBatches = 5000

// A Gradient holds the slope of one cell in each of those before it.
type Gradient []float64

// Of returns the slopes in some cells.
func (g Gradient) Of(cells []Cell) []float64 {
	slopes := make([]float64, len(cells))
	for i, c := range cells {
		if int(c.ID) < len(g) {
			slopes[i] = g[c.ID]
		}
	}
	return slopes
}

// A batch is all the items that one primitive can do at once. So a loop whose passes do
// not depend on one another becomes a few nodes, however long it is.
type batch struct {
	primitive
	depth, items int
	operands     [][]Cell
	ids          []int32 // of the results

	results *G.Node
	probe   *G.Node // zeros that are added to the results, since gorgonia differentiates only in inputs
}

// A slot is a place among the results of a batch.
type slot struct {
	batch *batch
	index int
}

// Gradient builds gorgonia's graph of the steps that made the loss, and differentiates it.
func (t *Tape) Gradient(loss Cell) (Gradient, error) {
	slopes := make(Gradient, t.last+1)
	if loss.ID == 0 {
		return slopes, nil
	}
	batches, slots := t.batches(loss)
	if len(batches) > maxBatches {
		return nil, fmt.Errorf("the loss takes more than %d operations, one after another: use fewer examples or steps", maxBatches)
	}
	if routing(batches, slots) > 2*MaxWork {
		return nil, errors.New("the loss's gradient has too many pieces to add up: use fewer examples or steps, or smaller arrays")
	}
	var g *G.ExprGraph
	var cost *G.Node
	probes := make(G.Nodes, len(batches))
	err := node.Build(func() *G.ExprGraph { g = G.NewGraph(); return g }, func() error {
		for i, b := range batches {
			b.probe = G.NewVector(g, G.Float64, G.WithShape(len(b.ids)), G.WithName(fmt.Sprint("probe", i)))
			operands := make(G.Nodes, len(b.operands))
			for j, cells := range b.operands {
				operands[j] = gathered(b.probe, cells, slots)
			}
			b.results, probes[i] = op.Add.Of(b.node(b.items, operands...), b.probe), b.probe
		}
		cost = op.Total(gathered(probes[0], []Cell{loss}, slots))
		return nil
	})
	derivatives, fault := node.Grad(cost, probes...)
	if err := errors.Join(err, fault); err != nil {
		return nil, fmt.Errorf("gorgonia cannot differentiate the loss: %w", err)
	}
	known := map[*G.Node][]float64{}
	for _, b := range batches {
		known[b.probe] = make([]float64, len(b.ids))
	}
	for i, b := range slices.Backward(batches) {
		for j, slope := range evaluate(derivatives[i], known) {
			slopes[b.ids[j]] = slope
		}
	}
	return slopes, nil
}

// evaluate is [op.Evaluate] for a graph that has some of gorgonia's own ops in it.
func evaluate(n *G.Node, known map[*G.Node][]float64) []float64 {
	if known[n] != nil {
		return known[n]
	}
	o := node.Decode(n)
	if o.Value == nil {
		return tensors.Float64s(n.Value())
	}
	operands := make([][]float64, len(o.Operands))
	for i, x := range o.Operands {
		operands[i] = evaluate(x, known)
	}
	known[n] = o.Value(o, operands...)
	return known[n]
}

// batches returns those that the loss's gradient flows through, in order, and the slot
// of each ID in them. What has no effect on the loss is left out, since it may be NaN.
func (t *Tape) batches(loss Cell) ([]*batch, []slot) {
	type key struct {
		primitive
		depth int
	}
	flows := func(s *step, _, _ int) bool { return s.kind.Derive != nil }
	sources, slots := t.trace([]Cell{loss}, flows), make([]slot, t.last+1)
	var batches []*batch
	byKey := map[key]*batch{}
	for i := range t.steps {
		s := &t.steps[i]
		if !flows(s, 0, 0) || !slices.Contains(sources.of(s), true) {
			continue
		}
		k := key{s.primitive, s.depth(slots)}
		b := byKey[k]
		if b == nil {
			b = &batch{primitive: s.primitive, depth: k.depth, operands: make([][]Cell, len(s.operands))}
			byKey[k], batches = b, append(batches, b)
		}
		for item := range s.items {
			if sources.hasItem(s, item) {
				b.add(s, item, slots)
			}
		}
	}
	slices.SortStableFunc(batches, func(a, b *batch) int { return a.depth - b.depth })
	return batches, slots
}

// routing returns the work of taking each operand's cells from the batches that made them, and of the way back.
func routing(batches []*batch, slots []slot) (work int) {
	for _, b := range batches {
		for _, cells := range b.operands {
			seen := map[*batch]bool{nil: true}
			for _, c := range cells {
				if from := slots[c.ID].batch; !seen[from] {
					seen[from] = true
					work += nodeWork + len(cells) + len(from.ids)
				}
			}
		}
	}
	return work
}

// depth returns one more than that of the deepest operand.
func (s *step) depth(slots []slot) (depth int) {
	for _, operand := range s.operands {
		for _, c := range operand {
			if from := slots[c.ID].batch; from != nil {
				depth = max(depth, from.depth+1)
			}
		}
	}
	return depth
}

func (b *batch) add(s *step, item int, slots []slot) {
	for i, operand := range s.operands {
		b.operands[i] = append(b.operands[i], part(operand, item, s.items)...)
	}
	size := len(s.results) / s.items
	for i := range size {
		id := s.first + int32(item*size+i)
		slots[id] = slot{b, len(b.ids)}
		b.ids = append(b.ids, id)
	}
	b.items++
}

// gathered returns a vector of the cells, each taken from its batch or else a constant.
func gathered(like *G.Node, cells []Cell, slots []slot) *G.Node {
	type route struct{ from, to []int }
	routes, constants := map[*batch]route{}, Numbers(cells)
	for i, c := range cells {
		if s := slots[c.ID]; s.batch != nil {
			r := routes[s.batch]
			routes[s.batch], constants[i] = route{append(r.from, s.index), append(r.to, i)}, 0
		}
	}
	sum := array.Constant(like, constants, len(cells))
	for _, b := range slices.SortedFunc(maps.Keys(routes), func(a, b *batch) int { return cmp.Compare(a.ids[0], b.ids[0]) }) {
		taken := op.Taken(b.results, 0, routes[b].from)
		if len(routes[b].to) == len(cells) {
			return taken
		}
		sum = op.Add.Of(sum, op.SpreadOut(taken, 0, routes[b].to, len(cells)))
	}
	return sum
}
