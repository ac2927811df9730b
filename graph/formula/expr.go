package formula

import (
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/ops"
	"github.com/descent/descent/graph/internal/syntax"
)

// An expr is a value in a formula. It has a shape and no numbers, so faults are
// found before anything is allocated. It never changes, and equal calls give the same one.
//
// An array is a primitive, or a call that stands for the body it expands to. An
// [emitter] turns primitives into gorgonia's nodes, and a [machine] into numbers.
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
	array form = iota // of any number of axes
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
	stored  bool // the graph's machine needs all of it at once

	// These pass on to whatever is made of it.
	known   bool // it depends on no data and no parameter
	learned bool // it depends on a parameter
	sloped  bool // it has a derivative in one
	fragile bool // it, or its derivative, may be infinite or NaN for finite inputs
}

// A builder makes exprs. It panics with an *Error.
type builder struct {
	count, limit  int // of primitives
	indices       int // that the text holds
	dataSize      float64
	made          map[string]*expr
	gated         map[[2]*expr]*expr
	at            syntax.Span           // the text being read
	spans         map[*expr]syntax.Span // where each value was last typed
	target        *expr
	oneHot        *expr // nil unless the target is classes
	language      int
	plainProducts bool
}

func newBuilder(language int) *builder {
	return &builder{
		made: map[string]*expr{}, gated: map[[2]*expr]*expr{}, spans: map[*expr]syntax.Span{},
		limit: maxOperations, language: language,
	}
}

// once returns the expr with the given key, which is made if there is none.
func (b *builder) once(key string, create func() *expr) *expr {
	if b.made[key] == nil {
		e := create()
		e.id = len(b.made) + 1
		b.made[key] = e
	}
	return b.made[key]
}

// primitive completes e with what follows from its operands.
func (b *builder) primitive(e expr, operands ...*expr) *expr {
	b.count++
	if b.count > b.limit {
		panic(b.at.Errorf("the formula takes more than %d operations, which is the limit: write this model in Go", maxOperations))
	}
	e.id, e.operands, e.span = -b.count, operands, b.at
	e.known = !slices.ContainsFunc(operands, func(x *expr) bool { return !x.known })
	for _, x := range operands {
		e.learned = e.learned || x.learned
		e.sloped = e.sloped || x.sloped
		e.fragile = e.fragile || x.fragile
	}
	return &e
}

// fromOp returns the primitive for one of this project's own ops.
func (b *builder) fromOp(op *ops.Op, s shape, operands ...*expr) *expr {
	emit := func(_ *emitter, x ...*G.Node) *G.Node { return op.Apply(x...) }
	e := b.primitive(expr{shape: s, emit: emit, compute: op.Compute}, operands...)
	e.sloped = e.sloped && slices.Contains(op.DiffWRT(len(operands)), true)
	return e
}

func (b *builder) number(x float64) *expr {
	return b.once(formatNumber(x), func() *expr {
		return b.primitive(expr{
			facts:   facts{number: &x, fragile: math.IsInf(x, 0)},
			emit:    func(m *emitter, _ ...*G.Node) *G.Node { return m.number(x) },
			compute: func(...[]float64) []float64 { return []float64{x} },
		})
	})
}

// truth returns True or False.
func (b *builder) truth(name string) *expr {
	return b.once(name, func() *expr {
		e := *b.number(map[string]float64{"True": 1}[name])
		e.boolean, e.text = true, name
		return &e
	})
}

func (b *builder) word(text string) *expr {
	return b.once("word "+text, func() *expr { return &expr{form: word, text: text} })
}

func (b *builder) none() *expr { return b.word("None") }

// sequence returns a tuple, a list or a slice.
func (b *builder) sequence(f form, items ...*expr) *expr {
	return b.once(key(string(rune(f)), items), func() *expr {
		e := &expr{form: f, items: items}
		for _, item := range items {
			e.sloped, e.fragile = e.sloped || item.sloped, e.fragile || item.fragile
		}
		return e
	})
}

// length returns the length of an axis, as a number that remembers its symbol.
func (b *builder) length(s size) *expr {
	if s.symbol == "" {
		return b.number(float64(s.n))
	}
	return b.once("length "+s.symbol, func() *expr {
		return b.primitive(expr{
			facts:   facts{length: &s},
			emit:    func(m *emitter, _ ...*G.Node) *G.Node { return m.length(s) },
			compute: func(...[]float64) []float64 { return []float64{float64(s.n)} },
		})
	})
}

// input returns the scope's input of the given name. If the scope has none, it
// is given one with these values.
func (b *builder) input(name string, s shape, values func() []float64) *expr {
	e := b.primitive(expr{text: name, shape: s, compute: func(...[]float64) []float64 { return values() }})
	e.known, e.stored = false, true
	e.emit = func(m *emitter, _ ...*G.Node) *G.Node {
		if n := m.scope.Lookup(name); n != nil {
			return n
		}
		return m.scope.Input(name, values(), s.lengths()...)
	}
	return e
}

// constant returns the array that has element(i) at i. Its name is a formula for it.
func (b *builder) constant(name string, s shape, element func(i int) float64) *expr {
	return b.once("constant "+name, func() *expr {
		e := b.input(name, s, func() []float64 {
			values := make([]float64, int(s.count()))
			for i := range values {
				values[i] = element(i)
			}
			return values
		})
		e.known = true
		return e
	})
}

func (e *expr) is(x float64) bool { return e.number != nil && *e.number == x }

func (e *expr) isWord(text string) bool { return e.form == word && e.text == text }

func (e *expr) isNone() bool { return e.isWord("None") }

func (e *expr) isSequence() bool { return e.form == tuple || e.form == list }

func (e *expr) isScalar() bool { return e.form == array && len(e.shape) == 0 }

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

// slopedIn returns the parameters in which e has a derivative.
func (e *expr) slopedIn() []*expr {
	sloped := e.needs(func(e *expr) bool { return !e.sloped })
	return slices.DeleteFunc(sloped, func(e *expr) bool { return len(e.operands) > 0 })
}

// quote returns the text that gave e, for a message.
func (b *builder) quote(e *expr) string {
	if span, ok := b.spans[e]; ok {
		return span.Quote()
	}
	return "the argument"
}

// errorAt returns an error that points at e if that is part of the text being read.
func (b *builder) errorAt(e *expr, format string, args ...any) *Error {
	span, ok := b.spans[e]
	if !ok || span.Source != b.at.Source || span.From < b.at.From || span.To > b.at.To {
		span = b.at
	}
	return span.Errorf(format, args...)
}

func (b *builder) shapeErrorf(format string, args ...any) *Error {
	return syntax.OfKind(ErrShape, b.at.Errorf(format, args...))
}

// wrongShape returns the error for an argument that is not what it must be.
func (b *builder) wrongShape(x *expr, needed string) *Error {
	return b.shapeErrorf("%s %s, but must be %s here", b.quote(x), x.shape.predicate(), needed)
}
