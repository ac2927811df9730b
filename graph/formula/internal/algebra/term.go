// Package algebra simplifies array expressions as they are built, and prints
// them as NumPy or LaTeX. It knows identities, and no rule of differentiation.
//
// Terms broadcast as NumPy's arrays do, and simplifying may shrink a shape, as
// when x − x becomes 0. So an operation that does not work element by element
// takes an [Array], which says what shape the term stands for.
package algebra

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/descent/descent/graph/basic"
)

// A Shape holds the length of each axis, with nil for an axis that broadcasts.
type Shape []*Term

// AllAxes is the axis of a reduction to one number.
const AllAxes = -1

// A Term is an expression. Equal terms of one Algebra are the same pointer.
type Term struct {
	op      string // an operator or a function
	name    string // of a variable, a size or a custom op; the text of an index
	args    []*Term
	factors []factor // a product's args, with their powers
	number  float64  // a number's value, a product's coefficient, or an axis
	shape   Shape
	id      int
	weight  float64 // how many names, numbers and functions it takes to write it in full
	fragile bool    // it may be NaN or infinite, though its variables are finite
}

// An Algebra makes terms.
type Algebra struct {
	terms      map[string]*Term
	expansions map[expansion][]*Term
	transposes map[*Term]*Term
	effort     int // how many terms were asked for

	taken    map[string]bool // the names that mean something
	names    map[*Term]string
	named    []*Term // the keys of names, in order
	authored int     // the terms with lower ids are the loss's
}

// New returns an Algebra that has no terms yet.
func New() *Algebra {
	return &Algebra{
		terms: map[string]*Term{}, expansions: map[expansion][]*Term{}, transposes: map[*Term]*Term{},
		taken: map[string]bool{}, names: map[*Term]string{},
	}
}

// maxEffort is some seven times what the hardest of the textbook's Hessians needs.
const maxEffort = 100_000

// searches reports whether the rules still apply that try several forms or call
// themselves. Without them the work grows in step with the graph.
func (a *Algebra) searches() bool { return a.effort < maxEffort }

// key is the same for equal terms, whatever the order of a sum or a product.
func (t *Term) key() string {
	operands := make([]factor, len(t.args))
	for i, arg := range t.args {
		operands[i].base = arg
		if t.op == "*" {
			operands[i].power = t.factors[i].power
		}
	}
	if t.op == "+" || t.op == "*" || t.op == "dot" {
		slices.SortFunc(operands, func(f, g factor) int { return cmp.Compare(f.base.id, g.base.id) })
	}
	key := binary.AppendUvarint([]byte(t.op+"\x00"+t.name+"\x00"), math.Float64bits(t.number))
	for _, f := range operands {
		key = binary.AppendUvarint(key, uint64(f.base.id))
		key = binary.AppendUvarint(key, math.Float64bits(f.power))
	}
	return string(key)
}

func (t *Term) weigh() float64 {
	weight := 1
	switch t.op {
	case "named":
		return 1
	case "+", "plus", "times", "over", "neg", "index":
		weight = 0
	case "*":
		weight = basic.OneIf(math.Abs(t.number) != 1)
		for _, f := range t.factors {
			weight += basic.OneIf(math.Abs(f.power) != 1)
		}
	}
	return float64(weight) + totalWeight(t.args)
}

func totalWeight(terms []*Term) (weight float64) {
	for _, t := range terms {
		weight += t.weight
	}
	return weight
}

// intern returns the one term that equals t. Sums and products keep the order
// in which they were first seen, which is the author's.
func (a *Algebra) intern(t Term) *Term {
	a.effort++
	key := t.key()
	if known := a.terms[key]; known != nil {
		return known
	}
	t.id, t.weight = len(a.terms), t.weigh()
	t.fragile = !t.isMask() && (t.fragile || slices.ContainsFunc(t.args, (*Term).Fragile))
	a.terms[key] = &t
	return &t
}

// Number returns a constant.
func (a *Algebra) Number(x float64) *Term {
	switch {
	case x == 0:
		x = 0 // not −0
	case math.IsInf(x, 0):
		return a.apart(x)
	}
	return a.intern(Term{op: "number", number: x})
}

// Variable returns an array that is known only by its name.
func (a *Algebra) Variable(name string, shape Shape) *Term {
	return a.intern(Term{op: "variable", name: name, shape: shape})
}

// Size returns a length that has a name, such as N.
func (a *Algebra) Size(name string) *Term {
	return a.intern(Term{op: "size", name: name})
}

// Count returns the length n, for a [Shape]. It stays apart from other numbers
// until it is printed, so that a mean can be told from a multiple of a sum.
func (a *Algebra) Count(n int) *Term {
	if n == 1 {
		return nil
	}
	return a.intern(Term{op: "size", number: float64(n)})
}

// Length returns the length of an axis of a [Shape].
func (a *Algebra) Length(size *Term) *Term {
	if size == nil {
		return a.Number(1)
	}
	return size
}

// Call returns a function of which nothing is known but the shape of its result.
// Its format has a %s for each argument.
func (a *Algebra) Call(format string, shape Shape, args ...*Term) *Term {
	function, _, _ := strings.Cut(format, "(")
	fragile := !slices.Contains(finite, function) && !strings.HasPrefix(format, "%s[")
	return a.intern(Term{op: "call", name: format, args: args, shape: shape, fragile: fragile})
}

func (a *Algebra) term(op string, shape Shape, args ...*Term) *Term {
	return a.intern(Term{op: op, args: args, shape: shape})
}

// finite lists the functions, besides comparisons, that keep finite numbers finite.
var finite = strings.Fields(`abs sign side sin cos tanh arctan arcsinh erf erfc sigmoid softplus logcosh logaddexp
	relu maximum minimum clip where`)

// Apply returns a function that works element by element.
func (a *Algebra) Apply(name string, args ...*Term) *Term {
	if t := a.exponential(name, args[0]); t != nil {
		return t
	}
	if vectors := a.insideColumns(args); vectors != nil && opposite[name] == "" {
		return a.column(a.Apply(name, vectors...))
	}
	return a.intern(Term{op: name, args: args, shape: spanned(args), fragile: !slices.Contains(finite, name)})
}

// isScalar reports whether t is one number.
func (t *Term) isScalar() bool { return len(t.shape) == 0 }

// Fragile reports whether t may be NaN or infinite, though its variables are finite.
func (t *Term) Fragile() bool { return t.fragile }

func (t *Term) is(x float64) bool { return t.op == "number" && t.number == x }

func (t *Term) isCount() bool { return t != nil && t.op == "size" && t.number > 0 }

func mapped[T, U any](items []T, change func(T) U) []U {
	changed := make([]U, len(items))
	for i, item := range items {
		changed[i] = change(item)
	}
	return changed
}

func all[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}

func spanned(terms []*Term) (s Shape) {
	for _, t := range terms {
		s = Broadcast(s, t.shape)
	}
	return s
}

// Broadcast returns the shape of an operation on each element of a and b.
func Broadcast(a, b Shape) Shape {
	if len(a) < len(b) {
		a, b = b, a
	}
	s := slices.Clone(a)
	for i, size := range b {
		if at := len(a) - len(b) + i; s[at] == nil || s[at].isCount() && size != nil { // a symbol holds for any data
			s[at] = size
		}
	}
	return s
}
