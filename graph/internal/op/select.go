package op

import (
	"fmt"
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/compiler"
	"github.com/descent/descent/graph/internal/tensors"
)

// The kinds that pick places along Axes[0]. The second of each pair is the transpose of the
// first: it adds its operand to zeros, at those places.
var (
	// Take and Spread go by fixed Indices.
	Take   = new(Kind)
	Spread = new(Kind)
	// Gather and Scatter go by their second operand, whose axes take the place of Axes[0].
	Gather  = new(Kind)
	Scatter = new(Kind)
	// GatherElements and ScatterElements go by a second operand that has an id for each element picked.
	GatherElements  = new(Kind)
	ScatterElements = new(Kind)
	// Concat joins its operands. Indices has where each starts, and where the last ends.
	Concat = new(Kind)
)

func init() {
	Take.Define(Kind{Name: "take"}.taking(Spread, byIndices, allBut))
	Spread.Define(Kind{Name: "spread"}.spreading(Take, byIndices, allBut))
	Gather.Define(Kind{Name: "gather", IDs: true}.taking(Scatter, byIDs, gatherLinks))
	Scatter.Define(Kind{Name: "scatter", IDs: true}.spreading(Gather, byIDs, scatterLinks))
	GatherElements.Define(Kind{Name: "take_along_axis", IDs: true}.taking(ScatterElements, byEachID, func(o Op, i int) []int {
		return [...]func(Op, int) []int{allBut, Same}[i](o, i)
	}))
	ScatterElements.Define(Kind{Name: "add_along_axis", IDs: true}.spreading(GatherElements, byEachID, allBut))
	Concat.Define(Kind{
		Name: "concatenate", Finite: true, Links: allBut,
		Value: func(o Op, x ...[]float64) []float64 {
			outer, _, _ := tensors.Around(o.Shape, o.Axes[0])
			joined := make([]float64, 0, tensors.Size(o.Shape))
			for block := range outer {
				for _, part := range x {
					joined = append(joined, part[block*len(part)/outer:][:len(part)/outer]...)
				}
			}
			return joined
		},
		Derive: func(o Op, i int, _, gradient *G.Node) *G.Node {
			return Taken(gradient, o.Axes[0], basic.Range(o.Indices[i], o.Indices[i+1]))
		},
		Lower: func(b *compiler.Builder, o Op, x ...*compiler.Array) *compiler.Array {
			bounds, places := o.Indices, make([]compiler.Selection, len(x))
			for i := range places {
				places[i] = compiler.Along(o.Shape, o.Axes[0], bounds[i], bounds[i+1]-bounds[i], 1)
			}
			return b.Join(x, places)
		},
		Spell: func(o Op, _ string) string {
			return fmt.Sprintf("concatenate([%s], axis=%d)", placeholders(len(o.Operands)), o.Axes[0])
		},
	})
}

// Taken returns x at the indices along an axis.
func Taken(x *G.Node, axis int, indices []int) *G.Node {
	return Op{Kind: Take, Operands: G.Nodes{x}, Axes: []int{axis}, Indices: indices, Shape: tensors.With(x.Shape(), axis, len(indices))}.Node()
}

// SpreadOut returns zeros that have the given length along an axis, with x added at the indices.
func SpreadOut(x *G.Node, axis int, indices []int, length int) *G.Node {
	return Op{Kind: Spread, Operands: G.Nodes{x}, Axes: []int{axis}, Indices: indices, Shape: tensors.With(x.Shape(), axis, length)}.Node()
}

// A picker is one way to name places in an array of the given shape.
type picker struct {
	// place returns the one for element i of the part, whose axis has the given length there.
	place func(o Op, ids []float64, i, along int) int
	lower func(b *compiler.Builder, o Op, shape []int, ids *compiler.Array) compiler.Selection
}

var (
	byIndices = picker{
		func(o Op, _ []float64, _, along int) int { return o.Indices[along] },
		func(b *compiler.Builder, o Op, shape []int, _ *compiler.Array) compiler.Selection {
			return b.Listed(shape, o.Axes[0], o.Indices)
		},
	}
	byIDs = picker{
		func(_ Op, ids []float64, _, along int) int { return int(ids[along]) },
		func(_ *compiler.Builder, o Op, shape []int, ids *compiler.Array) compiler.Selection {
			return compiler.Along(shape, o.Axes[0], 0, 1, 1).From(ids)
		},
	}
	byEachID = picker{
		func(_ Op, ids []float64, i, _ int) int { return int(ids[i]) },
		func(_ *compiler.Builder, o Op, shape []int, ids *compiler.Array) compiler.Selection {
			return compiler.Along(shape, o.Axes[0], 0, 1, 1).ForEach(ids)
		},
	}
)

// pair visits each of the size elements of a part with its place in the whole, which has the given shape.
func (p picker) pair(o Op, shape []int, ids []float64, size int, visit func(part, whole int)) {
	outer, length, inner := tensors.Around(shape, o.Axes[0])
	count := size / (outer * inner)
	for i := range size {
		visit(i, (i/inner/count*length+p.place(o, ids, i, i/inner%count))*inner+i%inner)
	}
}

// taking completes a kind that picks from its first operand.
func (k Kind) taking(transpose *Kind, p picker, links func(Op, int) []int) Kind {
	k.Value = func(o Op, x ...[]float64) []float64 {
		part := make([]float64, tensors.Size(o.Shape))
		p.pair(o, o.from(), x[len(x)-1], len(part), func(i, place int) { part[i] = x[0][place] })
		return part
	}
	k.Lower = func(b *compiler.Builder, o Op, x ...*compiler.Array) *compiler.Array {
		return b.Take(x[0], p.lower(b, o, o.from(), x[len(x)-1]))
	}
	return k.selecting(transpose, links, Op.from)
}

// spreading completes a kind that adds its first operand to zeros.
func (k Kind) spreading(transpose *Kind, p picker, links func(Op, int) []int) Kind {
	k.Value = func(o Op, x ...[]float64) []float64 {
		whole := make([]float64, tensors.Size(o.Shape))
		p.pair(o, o.Shape, x[len(x)-1], len(x[0]), func(i, place int) { whole[place] += x[0][i] })
		return whole
	}
	k.Lower = func(b *compiler.Builder, o Op, x ...*compiler.Array) *compiler.Array {
		return b.Spread(x[0], p.lower(b, o, o.Shape, x[len(x)-1]))
	}
	return k.selecting(transpose, links, func(o Op) []int { return o.Shape })
}

// selecting adds what both sorts have in common. whole returns the shape that the ids name places in.
func (k Kind) selecting(transpose *Kind, links func(Op, int) []int, whole func(Op) []int) Kind {
	k.Finite, k.Links, k.Flat = true, links, []int{1}
	k.Derive = func(o Op, _ int, _, gradient *G.Node) *G.Node {
		return o.as(transpose, o.from(), append(G.Nodes{gradient}, o.Operands[1:]...)...)
	}
	if k.IDs {
		k.Check = func(o Op, x ...[]float64) error { return checkIDs(x[1], whole(o)[o.Axes[0]]) }
	}
	return k
}

func checkIDs(ids []float64, places int) error {
	for _, id := range ids {
		if !(0 <= id && id < float64(places)) || id != math.Trunc(id) {
			return compiler.BadID(id, places)
		}
	}
	return nil
}

func gatherLinks(o Op, i int) []int {
	axis, ids := o.Axes[0], o.Operands[1].Dims()
	if i == 1 {
		return basic.Range(axis, axis+ids)
	}
	return slices.Concat(basic.Range(0, axis), []int{Unlinked}, basic.Range(axis+ids, len(o.from())-1+ids))
}

func scatterLinks(o Op, i int) []int {
	axis, rank := o.Axes[0], len(o.Shape)
	ids := basic.Range(rank, rank+o.Operands[1].Dims())
	if i == 1 {
		return ids
	}
	return slices.Concat(basic.Range(0, axis), ids, basic.Range(axis+1, rank))
}

// Joined returns the op that joins some parts along an axis, to make an array of the given shape.
func Joined(parts G.Nodes, axis int, shape []int) Op {
	outer, _, inner := tensors.Around(shape, axis)
	bounds := []int{0}
	for i, part := range parts {
		bounds = append(bounds, bounds[i]+tensors.Size(part.Shape())/(outer*inner))
	}
	return Op{Kind: Concat, Operands: parts, Axes: []int{axis}, Indices: bounds, Shape: shape}
}
