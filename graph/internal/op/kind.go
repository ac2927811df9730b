// Package op is the table of operations. Each [Kind] says all that is known of one: its
// value, its derivative, its kinks, its rule for axes, its spelling in NumPy and how the
// machine computes it. An [Op] is a kind with operands, and [Op.Node] puts it in a graph.
//
// The kinds here are those that other packages know by name, as the decoder of gorgonia's
// own ops does. Package array adds the rest to the table, beside the functions that use them.
//
// Every derivative is made of ops from the table, so it has a derivative too. Start reading
// at kind.go, and then at any one kind, such as [Sum].
package op

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/caller"
	"github.com/descent/descent/graph/internal/compiler"
	"github.com/descent/descent/graph/kernel"
)

// A Kind is an entry in the table.
type Kind struct {
	// Name is NumPy's or SciPy's, where they have one.
	Name string

	// Value returns the result for the given numbers of the operands, all in row-major order.
	// It does not change those. It is the reference that the machine is tested against.
	Value func(o Op, x ...[]float64) []float64
	// Check, if there is one, refuses the numbers that Value cannot take.
	Check func(o Op, x ...[]float64) error

	// Derive returns the gradient of operand i, given that of the result. It is nil if the
	// result is flat in all operands.
	Derive func(o Op, i int, result, gradient *G.Node) *G.Node
	// Flat lists the operands that get no gradient.
	Flat []int

	// Lower describes the op to the machine. If it is nil or returns nil, that calls Value.
	Lower func(b *compiler.Builder, o Op, x ...*compiler.Array) *compiler.Array

	// Links is the rule for axes. For each axis of operand i, it returns the axis of the
	// result that runs over the same things, or [Unlinked]. A number past the result's axes
	// links those axes of the operands that have it. It returns nil for an operand that the
	// value does not read.
	Links func(o Op, i int) []int
	// Mixes says that an element of the result depends on its neighbours along [Op.Axes].
	Mixes bool

	// Spell returns the op as NumPy, with a %s for each operand, given the text of the result's
	// shape. By default it is a call of Name.
	Spell func(o Op, shape string) string
	// Signature, if there is one, makes the kind a function of formulas, under its name. It is
	// "x" or "a, b" for a Kernel, and "x, axis=None" for an op that keeps its operand's shape.
	Signature string
	// Invisible says that it may be written as its first operand, from which it differs only in
	// an edge case or in its gradient.
	Invisible bool

	// Kernel makes it work on each element, and gives it a Value, a Lower and Links.
	Kernel *kernel.Op
	// Exponent is p for xᵖ, which the machine computes by multiplying.
	Exponent float64
	// Kinks says that the result can have a kink or a jump.
	Kinks bool
	// Finite says that the result and its slopes are finite wherever the operands are.
	Finite bool
	// HandDerived says that Derive is a user's: see [Custom].
	HandDerived bool
	// IDs says that the last operand holds whole numbers, which name places.
	IDs bool

	id uint64 // tells it from all others, in hashes
}

// Unlinked is the link of an axis that the result does not have.
const Unlinked = -1

var (
	table []*Kind
	kinds atomic.Uint64 // how many there are
)

// Table returns every kind that has been defined.
func Table() []*Kind { return table }

// Define fills k in and adds it to the table. Derivatives refer to each other, so each kind
// is declared as new(Kind), and then defined by an init function.
func (k *Kind) Define(as Kind) {
	*k = *Unlisted(as)
	table = append(table, k)
}

// Unlisted returns a kind that is not in the table.
func Unlisted(k Kind) *Kind {
	k.id = kinds.Add(1)
	if k.Kernel != nil {
		k.completeElementwise()
	}
	if k.Spell == nil {
		k.Spell = func(o Op, _ string) string { return o.Name + "(" + placeholders(len(o.Operands)) + ")" }
	}
	return &k
}

// An Op is one use of a kind. Each kind's comment says which of the settings it reads.
type Op struct {
	*Kind
	Operands G.Nodes
	Shape    []int // of the result
	// Like, if there is one, is a node that says where a size comes from. Its numbers are not used.
	Like *G.Node

	Axes    []int
	Indices []int
	Labels  [2][]int
	Sizes   []int
	Windows []compiler.Window
	Numbers []float64
}

// from returns the shape of the first operand.
func (o Op) from() []int { return o.Operands[0].Shape() }

// as returns an op of another kind with the same settings, as a derivative often is.
func (o Op) as(k *Kind, shape []int, operands ...*G.Node) *G.Node {
	o.Kind, o.Shape, o.Operands, o.Like = k, shape, operands, nil
	return o.Node()
}

// Passes reports whether a gradient flows to operand i.
func (k *Kind) Passes(i int) bool { return k.Derive != nil && !slices.Contains(k.Flat, i) }

// Refuse panics with an error that names the caller's line, and the function that it called.
func Refuse(format string, args ...any) { panic(caller.Blame(fmt.Errorf(format, args...))) }

// Same is the rule for axes of an op that keeps them all.
func Same(o Op, i int) []int { return basic.Range(0, o.Operands[i].Dims()) }

// allBut is the rule for axes of an op that changes only those in o.Axes.
func allBut(o Op, i int) []int {
	links := Same(o, i)
	for _, axis := range o.Axes {
		if axis < len(links) {
			links[axis] = Unlinked
		}
	}
	return links
}

func unlinked(o Op, i int) []int { return slices.Repeat([]int{Unlinked}, o.Operands[i].Dims()) }

func placeholders(count int) string { return strings.Join(slices.Repeat([]string{"%s"}, count), ", ") }

// tuple spells numbers as Python does.
func tuple(numbers []int) string {
	text := strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ", ")
	if len(numbers) == 1 {
		return text
	}
	return "(" + text + ")"
}

// SpellAlong spells a function that works along o.Axes.
func SpellAlong(o Op, _ string) string { return o.Name + "(%s, axis=" + tuple(o.Axes) + ")" }
