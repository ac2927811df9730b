package formula

import (
	"math"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/syntax"
)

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
	oneHot        *expr      // nil unless the target is classes
	random        *rand.Rand // nil outside a given's value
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
		e.differentiable = e.differentiable || x.differentiable
		e.fragile = e.fragile || x.fragile
	}
	return &e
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
			e.differentiable, e.fragile = e.differentiable || item.differentiable, e.fragile || item.fragile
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
