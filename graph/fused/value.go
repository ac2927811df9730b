package fused

import (
	"math"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/kernel"
)

// A value is a node of the machine's own, much smaller, language. Most are
// float64 matrices; input, call and box are gorgonia values of any type.
type value struct {
	recipe
	invariant bool // the same in every run

	node *G.Node  // for input, call and box
	args []*value // for call

	pass *pass // the last one that was offered it

	// A value has memory of its own only if something needs all of it at once.
	whole kernel.Matrix
	boxed G.Value
}

// A recipe says how to compute a value. Equal recipes share one value.
type recipe struct {
	kind       kind
	rows, cols int
	op         *kernel.Op
	a, b       *value
	bits       uint64 // of a number
	folder     *folder
	columns    *[]int // of a take or a spread
}

type kind int

const (
	number    kind = iota // 1×1, known while compiling
	ones                  // a column of them
	apply                 // op on each element, repeating an operand's lone row or column
	mul                   // a·b
	dots                  // aᵀ·b
	maxima                // the largest element of each of a's columns, as a column
	fold                  // whatever a folder adds up over the rows of a and b
	across                // the largest element of each of a's rows
	take                  // some of a's columns
	spread                // zeros, with a's columns added to some
	transpose             // aᵀ
	load                  // aᵀ where a is an unbox: the data as the graph sees it
	unbox                 // a's numbers in place: being stored by rows, they read as its transpose
	box                   // the reverse of unbox
	input                 // a leaf of the graph
	call                  // an op without a kernel
)

var (
	plus    = kernel.Lookup("+")
	times   = kernel.Lookup("⊙")
	over    = kernel.Lookup("÷")
	largest = kernel.Lookup("max")
	root    = kernel.Lookup("sqrt")
)

// reduces reports whether v folds the rows of its operands into one result.
func (v *value) reduces() bool { return v.kind == dots || v.kind == maxima || v.kind == fold }

// tiled reports whether a pass computes v.
func (v *value) tiled() bool { return v.kind > number && v.kind <= load }

// height returns the number of rows that the pass computing v loops over.
func (v *value) height() int {
	if v.reduces() {
		return v.a.rows
	}
	return v.rows
}

// operands calls visit with each operand, saying whether v reads it a tile at a
// time or needs it whole.
func (v *value) operands(visit func(operand *value, streamed bool)) {
	for _, arg := range v.args {
		visit(arg, false)
	}
	for i, operand := range []*value{v.a, v.b} {
		if operand != nil {
			visit(operand, v.streams(i))
		}
	}
}

func (v *value) streams(i int) bool {
	if v.kind == apply {
		return []*value{v.a, v.b}[i].rows == v.rows
	}
	return v.reduces() || v.kind == across || v.columns != nil || v.kind == mul && i == 0
}

func (v *value) known() (x float64, ok bool) { return math.Float64frombits(v.bits), v.kind == number }
