package compiler

import (
	"cmp"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/kernel"
)

// A value is an array of numbers, with the terms that compute it. It has no shape:
// views give it one.
type value struct {
	id        int // values are numbered as they are made
	size      int
	terms     []*term // none for a number
	start     float64 // the number, or what the terms add to
	cleared   bool    // it must be filled with start before its first term
	invariant bool    // the same in every run
	outer     bool    // it is made of smaller values repeated, as a one-hot matrix is
	borrowed  bool    // its memory is a tensor's, which may move between runs
	shown     bool    // a tensor shows its memory, which therefore may not move

	node   *G.Node // of an input, or of an op that has no kernel
	called bool    // it is the latter
	boxed  G.Value // as gorgonia sees it, if something needs that

	needed bool // by the outputs
	period int  // tiles cut each run of so many numbers alike; 0 if it has no tiles
	stored bool // it has memory of its own, and does not only live for a tile
	packed bool // that memory holds one tile after another

	// What [plan.verify] has seen so far.
	written   int   // how many of its terms
	writtenIn *pass // the last of those

	float32s []float32
	float64s []float64
}

// memory returns where v keeps its numbers.
func memory[T kernel.Float](v *value) *[]T {
	if numbers, ok := any(&v.float32s).(*[]T); ok {
		return numbers
	}
	return any(&v.float64s).(*[]T)
}

func (v *value) isNumber() bool { return v.terms == nil }

// last returns the term that finishes v, or nil for a number.
func (v *value) last() *term {
	if v.isNumber() {
		return nil
	}
	return v.terms[len(v.terms)-1]
}

// computed reports whether kernels make v.
func (v *value) computed() bool { return v.terms != nil && v.terms[0].kind != host }

// A term is a nest of loops that writes a result from one or two operands. It is
// the only statement of the machine's language.
type term struct {
	kind     kind
	op       *kernel.Op
	adds     bool // it combines with the result by op, and does not overwrite it
	final    bool // nothing else reads its operand
	loops    nest
	at       [slots]place
	previous *term // of the same value
	order    int   // terms run in this order where they can

	folder *Folder  // of a fold
	step   step     // of a host term
	needs  []*value // likewise

	class   class // of the terms that must be cut into the same rows
	cut     int   // the loop that tiles cut, or none
	streams [slots]bool
	pass    *pass  // the last that took it
	waits   []wait // for it
	waiting int    // for how many others
}

type kind int

const (
	apply   kind = iota // result = op(left, right)
	move                // result = left; right holds the ids of an indexed loop
	product             // result = Σ left·right, over the loops that the result ignores
	fold                // whatever a folder adds up over the rows of left and right
	host                // a step that runs on the caller's goroutine
)

// A term's result and its operands each have a slot.
const (
	result = iota
	left
	right
	slots
)

// A place is where a term's loops start in a value.
type place struct {
	of     *value // nil for an unused slot
	offset int
}

// operands calls visit with each value that t reads, saying whether a tile of it
// will do for a tile of t.
func (t *term) operands(visit func(operand *value, streamed bool)) {
	for _, v := range t.needs {
		visit(v, false)
	}
	for slot := left; slot < slots; slot++ {
		if v := t.at[slot].of; v != nil {
			visit(v, t.streams[slot])
		}
	}
}

// work estimates t's cost in multiply-adds.
func (t *term) work() int {
	const perElement = 2
	switch t.kind {
	case product:
		return t.loops.volume()
	case fold:
		return t.folder.Work * t.loops[0].size
	}
	return perElement * t.loops.volume()
}

// leading returns the term whose layout and tiles the others of a sum follow: the first
// of those that read the most.
func leading(terms []*term) *term {
	reads := func(t *term) int { return t.loops.touched(left) + t.loops.touched(right) }
	return slices.MaxFunc(terms, func(a, b *term) int { return cmp.Compare(reads(a), reads(b)) })
}

// A view is a tensor: the numbers of a value that its axes visit, the last axis
// moving fastest. The axes need not be those of any node's shape, so a reshape
// changes nothing.
type view struct {
	of     *value
	offset int
	axes   []axis
}

// An axis with a stride of 0 repeats what it shows.
type axis struct{ size, stride int }

// whole returns the view of v's numbers in their own order.
func whole(v *value) view { return view{of: v, axes: []axis{{v.size, 1}}} }

func (v view) size() int {
	size := 1
	for _, a := range v.axes {
		size *= a.size
	}
	return size
}

func (v view) repeats() bool {
	return slices.ContainsFunc(v.axes, func(a axis) bool { return a.stride == 0 && a.size > 1 })
}

func (v view) isWhole() bool {
	return v.size() == v.of.size && (v.of.size == 1 || len(v.axes) == 1 && v.axes[0].stride == 1)
}

// known returns the number that v repeats, if it does.
func (v view) known() (x float64, ok bool) { return v.of.start, v.of.isNumber() }
