package formula

import (
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/syntax"
)

// An expr is a value in a formula. It has a shape and no numbers, so faults are
// found before anything is allocated. It never changes, and equal calls give the same one.
//
// An array is a primitive, or a call that stands for the body it expands to. An
// [emitter] turns primitives into gorgonia's nodes, and a [calculator] into numbers.
type expr struct {
	id    int
	form  form
	items []*expr // of a tuple, a list or a slice
	text  string  // the name of an input or a word
	shape shape
	facts

	function string
	args     []*expr
	body     *expr

	operands []*expr
	emit     func(m *emitter, operands ...*G.Node) *G.Node
	compute  func(operands ...[]float64) []float64 // row by row; a parameter is given the weights
	span     syntax.Span                           // the text that first needed it
}

// A form is one of Python's types.
type form int

const (
	numeric form = iota // an array of any number of axes
	tuple
	list
	slice
	word // None, ..., float or a string
)

type facts struct {
	number *float64 // its value, if it is a plain number
	length *size    // the axis whose length it is

	boolean bool // it is True or False, in NumPy
	classes bool // it is y, as the index of each row's class
	pair    bool // in PyTorch it is values and their indices
	stored  bool // the graph's machine needs all of it at once

	// These pass on to whatever is made of it.
	known          bool // it depends on no data and no parameter
	learned        bool // it depends on a parameter
	differentiable bool // it has a derivative in one
	fragile        bool // it, or its derivative, may be infinite or NaN for finite inputs
}

func (e *expr) is(x float64) bool { return e.number != nil && *e.number == x }

func (e *expr) isWord(text string) bool { return e.form == word && e.text == text }

func (e *expr) isNone() bool { return e.isWord("None") }

func (e *expr) isSequence() bool { return e.form == tuple || e.form == list }

func (e *expr) isScalar() bool { return e.form == numeric && len(e.shape) == 0 }

// expanded returns the primitive that e stands for.
func (e *expr) expanded() *expr {
	for e.body != nil {
		e = e.body
	}
	return e
}

// needs returns the primitives that e is made of, each after its operands. It
// leaves out those that skip accepts, and what only they need.
func (e *expr) needs(skip func(*expr) bool) (sorted []*expr) {
	seen := map[*expr]bool{}
	var visit func(*expr)
	visit = func(e *expr) {
		e = e.expanded()
		if seen[e] || skip != nil && skip(e) {
			return
		}
		seen[e] = true
		for _, operand := range e.operands {
			visit(operand)
		}
		sorted = append(sorted, e)
	}
	visit(e)
	return sorted
}

// differentiableIn returns the parameters in which e has a derivative.
func (e *expr) differentiableIn() []*expr {
	differentiable := e.needs(func(e *expr) bool { return !e.differentiable })
	return slices.DeleteFunc(differentiable, func(e *expr) bool { return len(e.operands) > 0 })
}
